// The checks see fetches and surface accesses.
// options: --keep-going
#include <cstdio>

__device__ float sink[64];
__global__ void unwritten(cudaTextureObject_t t) { sink[0] = tex1Dfetch<float>(t, 40) + 1; } // <- global-uninit
__global__ void blended(cudaTextureObject_t t) { sink[0] = tex2D<float>(t, 1.5f, 2.25f) + 1; } // <- global-uninit
__global__ void gathered(cudaTextureObject_t t) { sink[0] = tex2Dgather<float4>(t, 1, 2).x + 1; } // <- global-uninit
__global__ void too_long(cudaTextureObject_t t) { sink[0] = tex1Dfetch<float>(t, 100); } // <- global-oob
__global__ void freed(cudaTextureObject_t t) { sink[0] = tex2D<float>(t, 1, 1); } // <- use-after-free
__global__ void destroyed(cudaTextureObject_t t) { sink[0] = tex1Dfetch<float>(t, 0); } // <- use-after-free
__global__ void missing(cudaTextureObject_t t) { sink[0] = tex2D<float>(t, 0, 0); } // <- global-oob
__global__ void outside(cudaSurfaceObject_t s) { surf2Dwrite(1.0f, s, 16, 0); } // <- global-oob
__global__ void in_elements(cudaSurfaceObject_t s) { surf2Dwrite(1.0f, s, 2, 0); } // <- misaligned

__global__ void in_place(cudaTextureObject_t t, float *data) {
  float right = tex1Dfetch<float>(t, (threadIdx.x + 1) % 32); // <- global-race
  data[threadIdx.x] = right + 1;                              // <- global-race
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureFilterMode filter) {
  cudaTextureDesc how = {{}, filter};
  cudaTextureObject_t made;
  cudaCreateTextureObject(&made, &resource, &how, nullptr);
  return made;
}

int main() {
  float *data;
  cudaMalloc(&data, 64 * sizeof *data);
  cudaMemset(data, 0, 32 * sizeof *data);
  cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaResourceDesc line = {cudaResourceTypeLinear}, plane = {cudaResourceTypeArray};
  line.res.linear = {data, floats, 128 * sizeof *data};
  cudaMallocArray(&plane.res.array.array, &floats, 4, 4, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(plane.res.array.array, 0, 0, data, 16, 16, 2, cudaMemcpyDeviceToDevice);
  cudaTextureObject_t indexed = texture_of(line, cudaFilterModePoint), smooth = texture_of(plane, cudaFilterModeLinear);
  cudaSurfaceObject_t canvas;
  cudaCreateSurfaceObject(&canvas, &plane);

  unwritten<<<1, 1>>>(indexed);
  blended<<<1, 1>>>(smooth);
  gathered<<<1, 1>>>(smooth);
  too_long<<<1, 1>>>(indexed);
  in_place<<<1, 32>>>(indexed, data);
  outside<<<1, 1>>>(canvas);
  in_elements<<<1, 1>>>(canvas);
  missing<<<1, 1>>>(0);
  cudaFreeArray(plane.res.array.array);
  freed<<<1, 1>>>(smooth);
  cudaDestroyTextureObject(indexed);
  destroyed<<<1, 1>>>(indexed);
  cudaFree(data);
}
