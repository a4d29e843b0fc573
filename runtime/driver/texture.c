/* The driver API for arrays, textures and surfaces, in terms of the runtime's. */
#include "cuemu/texture_driver.h"
#include "runtime/driver/driver.h"
#include "runtime/texture/array.h"
#include <string.h>

static const struct {
  CUarray_format format;
  cudaChannelFormatKind kind;
  int bits;
} formats[] = {{CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
               {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
               {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
               {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
               {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
               {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
               {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
               {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32}};

static cudaError_t describe(cudaChannelFormatDesc *described, CUarray_format format,
                            unsigned channels) {
  REQUIRE(channels == 1 || channels == 2 || channels == 4, CUDA_ERROR_INVALID_VALUE,
          "a texel has 1, 2 or 4 channels, not %u", channels);
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
    if (formats[i].format != format) continue;
    int bits = formats[i].bits;
    *described = (cudaChannelFormatDesc){bits, bits * (channels > 1), bits * (channels > 2),
                                         bits * (channels > 3), formats[i].kind};
    return cudaSuccess;
  }
  return api_fail(CUDA_ERROR_INVALID_VALUE, "0x%x is not a supported CUarray_format", format);
}

/* ---- Arrays ---- */

static cudaExtent extent_of(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  return (cudaExtent){shape->Width, shape->Height, shape->Depth};
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(shape);
  cudaChannelFormatDesc format;
  TRY(describe(&format, shape->Format, shape->NumChannels));
  return (CUresult)cudaMalloc3DArray((cudaArray_t *)array, &format, extent_of(shape), shape->Flags);
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(shape);
  return cuArray3DCreate(array, &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0,
                                                           shape->Format, shape->NumChannels, 0});
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(shape);
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  TRY(cudaArrayGetInfo(&format, &extent, &flags, (cudaArray_t)array));
  size_t at = 0;
  while (formats[at].kind != format.f || formats[at].bits != format.x) at++;
  *shape = (CUDA_ARRAY3D_DESCRIPTOR){
      extent.width, extent.height, extent.depth, formats[at].format, format_channels(&format),
      flags};
  return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(shape);
  CUDA_ARRAY3D_DESCRIPTOR whole = {0};
  TRY(cuArray3DGetDescriptor(&whole, array));
  *shape = (CUDA_ARRAY_DESCRIPTOR){whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) { FORWARD(cudaFreeArray((cudaArray_t)array)); }

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(shape);
  cudaChannelFormatDesc format;
  TRY(describe(&format, shape->Format, shape->NumChannels));
  return (CUresult)cudaMallocMipmappedArray((cudaMipmappedArray_t *)mipmap, &format,
                                            extent_of(shape), levels, shape->Flags);
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned level) {
  FORWARD(cudaGetMipmappedArrayLevel((cudaArray_t *)array, (cudaMipmappedArray_t)mipmap, level));
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  FORWARD(cudaFreeMipmappedArray((cudaMipmappedArray_t)mipmap));
}

/* ---- Copies ---- */

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void *from, size_t bytes) {
  FORWARD(cudaMemcpyToArray((cudaArray_t)to, offset, 0, from, bytes, cudaMemcpyHostToDevice));
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void *from, size_t bytes,
                           CUstream stream) {
  FORWARD(cudaMemcpyToArrayAsync((cudaArray_t)to, offset, 0, from, bytes, cudaMemcpyHostToDevice,
                                 stream));
}

CUresult cuMemcpyAtoH(void *to, CUarray from, size_t offset, size_t bytes) {
  FORWARD(cudaMemcpyFromArray(to, (cudaArray_t)from, offset, 0, bytes, cudaMemcpyDeviceToHost));
}

CUresult cuMemcpyAtoHAsync(void *to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  FORWARD(cudaMemcpyFromArrayAsync(to, (cudaArray_t)from, offset, 0, bytes, cudaMemcpyDeviceToHost,
                                   stream));
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  FORWARD(cudaMemcpyToArray((cudaArray_t)to, offset, 0, as_pointer(from), bytes,
                            cudaMemcpyDeviceToDevice));
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  FORWARD(cudaMemcpyFromArray(as_pointer(to), (cudaArray_t)from, offset, 0, bytes,
                              cudaMemcpyDeviceToDevice));
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                      size_t bytes) {
  FORWARD(cudaMemcpyArrayToArray((cudaArray_t)to, to_offset, 0, (cudaArray_t)from, from_offset, 0,
                                 bytes, cudaMemcpyDeviceToDevice));
}

/* ---- Objects ---- */

/* Also sets `format` to that of the texels, whichever kind of resource holds them. */
static cudaError_t translate(const CUDA_RESOURCE_DESC *from, cudaResourceDesc *to,
                             cudaChannelFormatDesc *format) {
  REQUIRE_POINTER(from);
  *to = (cudaResourceDesc){.resType = (cudaResourceType)from->resType};
  if (from->resType < CU_RESOURCE_TYPE_LINEAR) {
    to->res.array.array = (cudaArray_t)from->res.array.hArray;
    return cudaGetChannelDesc(format, to->res.array.array);
  }
  TRY(describe(format, from->res.linear.format, from->res.linear.numChannels));
  to->res.linear.devPtr = as_pointer(from->res.linear.devPtr);
  to->res.linear.desc = *format;
  if (from->resType == CU_RESOURCE_TYPE_LINEAR) {
    to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
  } else {
    to->res.pitch2D.width = from->res.pitch2D.width;
    to->res.pitch2D.height = from->res.pitch2D.height;
    to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
  }
  return cudaSuccess;
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(sampling);
  cudaResourceDesc storage;
  cudaChannelFormatDesc format = {0};
  TRY(translate(resource, &storage, &format));
  /* The driver reads small integers as fractions unless it is told otherwise. */
  bool as_fraction = !(sampling->flags & CU_TRSF_READ_AS_INTEGER) && format.x < 32 &&
                     format.f != cudaChannelFormatKindFloat;
  cudaTextureDesc how = {
      .filterMode = (cudaTextureFilterMode)sampling->filterMode,
      .readMode = as_fraction ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
      .sRGB = (sampling->flags & CU_TRSF_SRGB) != 0,
      .normalizedCoords = (sampling->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
      .maxAnisotropy = sampling->maxAnisotropy,
      .mipmapFilterMode = (cudaTextureFilterMode)sampling->mipmapFilterMode,
      .mipmapLevelBias = sampling->mipmapLevelBias,
      .minMipmapLevelClamp = sampling->minMipmapLevelClamp,
      .maxMipmapLevelClamp = sampling->maxMipmapLevelClamp,
      .seamlessCubemap = (sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0};
  memcpy(how.addressMode, sampling->addressMode, sizeof how.addressMode);
  memcpy(how.borderColor, sampling->borderColor, sizeof how.borderColor);
  return (CUresult)cudaCreateTextureObject(texture, &storage, &how,
                                           (const cudaResourceViewDesc *)view);
}

CUresult cuTexObjectDestroy(CUtexObject texture) { FORWARD(cudaDestroyTextureObject(texture)); }

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
  DRIVER_BEGIN();
  cudaResourceDesc storage;
  cudaChannelFormatDesc format;
  TRY(translate(resource, &storage, &format));
  return (CUresult)cudaCreateSurfaceObject(surface, &storage);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) { FORWARD(cudaDestroySurfaceObject(surface)); }
