// Every shape of texture and surface, formats, mipmaps, gathers, and the errors of their API.
#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

#define SHOW(value) show(#value, value)
__device__ void show(const char *text, float v) { printf("%s = %g\n", text, v); }
__device__ void show(const char *text, float2 v) { printf("%s = %.3f %.3f\n", text, v.x, v.y); }
__device__ void show(const char *text, float4 v) { printf("%s = %g %g %g %g\n", text, v.x, v.y, v.z, v.w); }
__device__ void show(const char *text, int v) { printf("%s = %d\n", text, v); }
#define STATUS(call) printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError()

struct Textures { cudaTextureObject_t line, plane, border, volume, lines, planes, cube, cubes, mip, nearest_mip, linear, pitched, halves, bytes; };

__global__ void fetch(Textures t) {
  SHOW(tex1D<float>(t.line, 1.3f));
  SHOW(tex1D<float>(t.line, 1.502f));
  SHOW(tex1D<float>(t.line, 1.5019f));
  SHOW(tex1D<float>(t.line, NAN));
  SHOW(tex1D<float>(t.line, 1e30f));
  SHOW(tex2D<float>(t.line, 2.5f, 7));
  SHOW(tex2D<float>(t.plane, 1.75f, 2.25f));
  SHOW(tex2D<float>(t.plane, 1.6f, 2.1f));
  SHOW(tex2D<float4>(t.plane, 1.5f, 2.5f));
  SHOW(tex2D<float>(t.border, -1, 1));
  SHOW(tex2D<float>(t.border, 0.25f, 1.5f));
  SHOW(tex1D<float>(t.border, 2.5f));
  SHOW(tex2Dgather<float4>(t.plane, 1.75f, 2.25f, 0));
  SHOW(tex3D<float>(t.volume, 1.25f, 2, 0.75f));
  SHOW(tex3D<float>(t.volume, 9, -2, 2.5f));
  SHOW(tex1DLayered<float>(t.lines, 2, 1));
  SHOW(tex2DLayered<float>(t.planes, 2, 1.5f, 2));
  SHOW(tex2DLayered<float>(t.planes, 2, 1.5f, 9));
  SHOW(tex2DLayered<float>(t.planes, 2, 1.5f, -1));
  for (float sign : {1.0f, -1.0f}) {
    SHOW(texCubemap<float>(t.cube, 2 * sign, 0.5f, -1));
    SHOW(texCubemap<float>(t.cube, 0.5f, 2 * sign, -1));
    SHOW(texCubemap<float>(t.cube, 0.5f, -1, 2 * sign));
    SHOW(texCubemap<float>(t.cube, 1, sign, 1));
    SHOW(texCubemap<float>(t.cube, 1, sign, 0));
  }
  SHOW(texCubemapLayered<float>(t.cubes, 0.5f, -1, 2, 1));
  for (float level : {-1.0f, 0.25f, 0.5f, 1.0f, 1.75f, 5.0f}) {
    SHOW(tex2DLod<float>(t.mip, 0.375f, 0.625f, level));
    SHOW(tex2DLod<float>(t.nearest_mip, 0.375f, 0.625f, level));
  }
  SHOW(tex2D<float>(t.mip, 0.375f, 0.625f));
  SHOW(tex2DGrad<float>(t.mip, 0.375f, 0.625f, make_float2(0.5f, 0), make_float2(0, 0.25f)));
  SHOW(tex1Dfetch<float>(t.linear, 63));
  SHOW(tex1Dfetch<float>(t.linear, 64));
  SHOW(tex1Dfetch<float>(t.linear, -1));
  SHOW(tex1Dfetch<int>(t.linear, 1));
  SHOW(tex2D<float>(t.pitched, 2.25f, 1.5f));
  SHOW(tex2D<float>(t.pitched, 7, 7));
  SHOW(tex1Dfetch<float>(t.halves, 3));
  SHOW(tex1D<float2>(t.bytes, 0.5f));
  SHOW(tex1D<float2>(t.bytes, 1.25f));
}

__global__ void store(cudaSurfaceObject_t plane, cudaSurfaceObject_t volume) {
  surf2Dwrite(make_float2(-1, -2), plane, 8, 1);
  surf2Dwrite(-3.0f, plane, 16, 1, cudaBoundaryModeZero);
  surf2Dwrite(-4.0f, plane, 40, 9, cudaBoundaryModeClamp);
  surf3Dwrite(-5.0f, volume, 4, 2, 3);
}

__global__ void load(cudaSurfaceObject_t plane, cudaSurfaceObject_t volume, cudaSurfaceObject_t planes, cudaSurfaceObject_t cube) {
  float value;
  surf2Dread(&value, plane, 12, 1);
  SHOW(value);
  SHOW(surf2Dread<float4>(plane, 0, 2));
  SHOW(surf2Dread<float>(plane, 12, 3));
  SHOW(surf2Dread<float>(plane, -4, 1, cudaBoundaryModeZero));
  SHOW(surf2Dread<float>(plane, -4, 1, cudaBoundaryModeClamp));
  SHOW(surf3Dread<float>(volume, 4, 2, 3));
  SHOW(surf2DLayeredread<float>(planes, 4, 2, 1));
  SHOW(surfCubemapread<float>(cube, 4, 2, 5));
}

static const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();

static cudaResourceDesc filled(cudaArray_t array, float first) {
  cudaExtent extent;
  cudaArrayGetInfo(nullptr, &extent, nullptr, array);
  extent.height += !extent.height, extent.depth += !extent.depth;
  std::vector<float> values(extent.width * extent.height * extent.depth);
  for (size_t i = 0; i < values.size(); i++) values[i] = first + i * i % 101;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), extent.width * sizeof(float), extent.width, extent.height);
  copy.dstArray = array, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static cudaResourceDesc array_of(size_t width, size_t height, size_t depth, unsigned flags) {
  cudaArray_t array;
  cudaMalloc3DArray(&array, &floats, make_cudaExtent(width, height, depth), flags);
  return filled(array, 1);
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc how) {
  cudaTextureObject_t made = 0;
  cudaCreateTextureObject(&made, &resource, &how, nullptr);
  return made;
}

static cudaSurfaceObject_t surface_of(cudaResourceDesc resource) {
  cudaSurfaceObject_t made = 0;
  cudaCreateSurfaceObject(&made, &resource);
  return made;
}

static cudaResourceDesc memory_of(const void *values, size_t bytes, cudaChannelFormatDesc format) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {nullptr, format, bytes};
  cudaMalloc(&resource.res.linear.devPtr, bytes);
  cudaMemcpy(resource.res.linear.devPtr, values, bytes, cudaMemcpyHostToDevice);
  return resource;
}

int main() {
  const unsigned writable = cudaArraySurfaceLoadStore;
  cudaTextureDesc point = {}, smooth = {};
  smooth.filterMode = cudaFilterModeLinear;
  cudaTextureDesc border = smooth, mip = smooth, scaled = smooth;
  border.addressMode[0] = border.addressMode[1] = cudaAddressModeBorder, border.borderColor[0] = 1000;
  mip.normalizedCoords = 1, mip.maxMipmapLevelClamp = 9;
  scaled.readMode = cudaReadModeNormalizedFloat;
  cudaResourceDesc plane = array_of(4, 4, 0, writable), volume = array_of(4, 4, 4, writable),
                   planes = array_of(4, 4, 3, cudaArrayLayered | writable), cube = array_of(4, 4, 6, cudaArrayCubemap | writable);
  Textures t;
  t.line = texture_of(array_of(8, 0, 0, 0), smooth);
  t.plane = texture_of(array_of(4, 4, 0, cudaArrayTextureGather), smooth);
  t.border = texture_of(plane, border);
  t.volume = texture_of(volume, smooth);
  t.lines = texture_of(array_of(4, 0, 2, cudaArrayLayered), smooth);
  t.planes = texture_of(planes, smooth);
  t.cube = texture_of(cube, mip);
  t.cubes = texture_of(array_of(4, 4, 12, cudaArrayCubemap | cudaArrayLayered), mip);

  cudaResourceDesc levels = {cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &floats, make_cudaExtent(4, 4, 0), 3);
  cudaArray_t array;
  for (int level = 0; level < 3; level++) cudaGetMipmappedArrayLevel(&array, levels.res.mipmap.mipmap, level), filled(array, 256 * level);
  t.nearest_mip = texture_of(levels, mip);
  mip.mipmapFilterMode = cudaFilterModeLinear;
  t.mip = texture_of(levels, mip);

  float values[64];
  __half halves[4] = {1.0f, 2.0f, 3.0f, -0.375f};
  signed char bytes[4] = {-128, 127, 64, -3};
  for (int i = 0; i < 64; i++) values[i] = i + 0.5f;
  cudaResourceDesc linear = memory_of(values, sizeof values, floats), pitched = {cudaResourceTypePitch2D}, pairs = {};
  pitched.res.pitch2D = {linear.res.linear.devPtr, floats, 5, 4, 64};
  t.linear = texture_of(linear, point);
  t.pitched = texture_of(pitched, smooth);
  t.halves = texture_of(memory_of(halves, sizeof halves, cudaCreateChannelDescHalf()), point);
  cudaChannelFormatDesc two_bytes = cudaCreateChannelDesc<char2>(), three = {32, 32, 32, 0, cudaChannelFormatKindFloat};
  cudaMallocArray(&pairs.res.array.array, &two_bytes, 2);
  cudaMemcpy2DToArray(pairs.res.array.array, 0, 0, bytes, 4, 4, 1, cudaMemcpyHostToDevice);
  t.bytes = texture_of(pairs, scaled);
  fetch<<<1, 1>>>(t);
  store<<<1, 1>>>(surface_of(plane), surface_of(volume));
  load<<<1, 1>>>(surface_of(plane), surface_of(volume), surface_of(planes), surface_of(cube));
  cudaDeviceSynchronize();
  STATUS(cudaGetLastError());

  array = plane.res.array.array;
  STATUS(cudaMemcpyFromArray(values, array, 8, 0, 44, cudaMemcpyDeviceToHost));
  for (int i = 0; i < 12; i++) printf("%g%c", values[i], i == 11 ? '\n' : ' ');
  cudaTextureObject_t unused;
  STATUS(cudaMemcpy2DToArray(array, 4, 0, values, 16, 16, 1, cudaMemcpyHostToDevice));
  STATUS(cudaMemcpyToArray(array, 0, 0, values, 68, cudaMemcpyHostToDevice));
  STATUS(cudaMallocArray(&array, &three, 4, 4));
  STATUS(cudaMallocArray(&array, &floats, 0, 4));
  STATUS(cudaMalloc3DArray(&array, &floats, make_cudaExtent(4, 4, 5), cudaArrayCubemap));
  STATUS(cudaGetMipmappedArrayLevel(&array, levels.res.mipmap.mipmap, 3));
  STATUS(cudaCreateTextureObject(&unused, &pairs, &smooth, nullptr));
  STATUS(cudaCreateTextureObject(&unused, &plane, &scaled, nullptr));
  STATUS(cudaCreateTextureObject(&unused, &linear, &smooth, nullptr));
  STATUS(cudaCreateSurfaceObject(&unused, &pairs));
  STATUS(cudaCreateSurfaceObject(&unused, &linear));
  pitched.res.pitch2D.pitchInBytes = 20;
  STATUS(cudaCreateTextureObject(&unused, &pitched, &point, nullptr));
  linear.res.linear.devPtr = (float *)linear.res.linear.devPtr + 1, linear.res.linear.sizeInBytes = 16;
  STATUS(cudaCreateTextureObject(&unused, &linear, &point, nullptr));
  STATUS(cudaDestroyTextureObject(0));
  STATUS(cudaFreeArray(nullptr));
  cudaDeviceReset();
}
