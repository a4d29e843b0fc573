// What looks like a fault and is none: texels without weight, channels and corners that are not used,
// and an object that is destroyed while its launch is still queued. Arrays come from the driver API.
// flags: -lcuda
#include <cstdio>
#include <cuda.h>

__global__ void paint(CUsurfObject canvas) {
  surf2Dwrite((unsigned char)(51 * threadIdx.x), canvas, 2 * threadIdx.x, 0);
  surf2Dwrite((unsigned char)0, canvas, 100, 0, cudaBoundaryModeZero);
}

__global__ void fetch(CUtexObject pairs) {
  printf("%.3f %.3f\n", tex2D<float2>(pairs, 2, 0.5f).x, tex2Dgather<float4>(pairs, 2, 1).z);
}

int main() {
  cudaFree(nullptr);
  CUDA_ARRAY3D_DESCRIPTOR shape = {4, 2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 2, CUDA_ARRAY3D_SURFACE_LDST};
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  CUDA_TEXTURE_DESC how = {{}, CU_TR_FILTER_MODE_LINEAR};
  CUsurfObject canvas;
  CUtexObject pairs;
  cuArray3DCreate(&resource.res.array.hArray, &shape);
  cuSurfObjectCreate(&canvas, &resource);
  cuTexObjectCreate(&pairs, &resource, &how, nullptr);
  paint<<<1, 4>>>(canvas);
  fetch<<<1, 1>>>(pairs);
  cuTexObjectDestroy(pairs);
  cuSurfObjectDestroy(canvas);
  unsigned char third;
  cuMemcpyAtoH(&third, resource.res.array.hArray, 4, 1);
  CUDA_ARRAY_DESCRIPTOR told;
  cuArrayGetDescriptor(&told, resource.res.array.hArray);
  printf("%d in %zu x %zu x %u: %d\n", third, told.Width, told.Height, told.NumChannels, cuArrayDestroy(resource.res.array.hArray));
}
