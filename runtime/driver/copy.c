/* The driver API for copies and memsets. Below, a null `stream` means the synchronous form. */
#include "runtime/core/context.h"
#include "runtime/driver/driver.h"
#include "runtime/memory/transfer.h"

typedef struct {
  CUmemorytype type;
  const void *host;
  CUdeviceptr device;
  CUarray array;
  size_t pitch, height;
} Side;

/* The driver counts an array's width in bytes, so it is passed on as plain memory. */
static cudaError_t resolve(Side side, cudaPos at, cudaExtent bytes, cudaPitchedPtr *memory) {
  REQUIRE(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED,
          CUDA_ERROR_INVALID_VALUE, "%d is not a CUmemorytype", (int)side.type);
  void *start = side.type == CU_MEMORYTYPE_HOST ? (void *)side.host : as_pointer(side.device);
  *memory = (cudaPitchedPtr){start, side.pitch ? side.pitch : at.x + bytes.width, 0,
                             side.height ? side.height : at.y + bytes.height};
  if (side.type != CU_MEMORYTYPE_ARRAY) return cudaSuccess;
  ArrayView view;
  TRY(array_view((cudaArray_const_t)side.array, &view));
  REQUIRE(at.x + bytes.width <= view.memory.xsize && at.y + bytes.height <= view.memory.ysize &&
              at.z + bytes.depth <= view.depth,
          CUDA_ERROR_INVALID_VALUE, "the copy leaves the array");
  *memory = view.memory;
  return cudaSuccess;
}

cudaError_t driver_convert_box(const CUDA_MEMCPY3D *copy, cudaMemcpy3DParms *box) {
  REQUIRE_POINTER(copy);
  *box = (cudaMemcpy3DParms){.srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
                             .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
                             .extent = {copy->WidthInBytes, copy->Height, copy->Depth},
                             .kind = cudaMemcpyDefault};
  Side from = {copy->srcMemoryType, copy->srcHost,  copy->srcDevice,
               copy->srcArray,      copy->srcPitch, copy->srcHeight};
  Side to = {copy->dstMemoryType, copy->dstHost,  copy->dstDevice,
             copy->dstArray,      copy->dstPitch, copy->dstHeight};
  TRY(resolve(from, box->srcPos, box->extent, &box->srcPtr));
  return resolve(to, box->dstPos, box->extent, &box->dstPtr);
}

static cudaError_t copy_box(const CUDA_MEMCPY3D *copy, const CUstream *stream) {
  cudaMemcpy3DParms box;
  TRY(driver_convert_box(copy, &box));
  cudaError_t code = stream ? cudaMemcpy3DAsync(&box, *stream) : cudaMemcpy3D(&box);
  return code == cudaErrorInvalidPitchValue ? cudaErrorInvalidValue : code;
}

static cudaError_t copy_rows(const CUDA_MEMCPY2D *copy, const CUstream *stream) {
  REQUIRE_POINTER(copy);
#define SAME(field) .src##field = copy->src##field, .dst##field = copy->dst##field
  CUDA_MEMCPY3D box = {
      SAME(XInBytes),         SAME(Y),     SAME(MemoryType), SAME(Host),
      SAME(Device),           SAME(Array), SAME(Pitch),      .WidthInBytes = copy->WidthInBytes,
      .Height = copy->Height, .Depth = 1};
#undef SAME
  return copy_box(&box, stream);
}

static cudaError_t copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                             CUcontext from_context, size_t bytes, const CUstream *stream) {
  int to_device, from_device;
  TRY(context_device(to_context, &to_device));
  TRY(context_device(from_context, &from_device));
  return stream ? cudaMemcpyPeerAsync(as_pointer(to), to_device, as_pointer(from), from_device,
                                      bytes, *stream)
                : cudaMemcpyPeer(as_pointer(to), to_device, as_pointer(from), from_device, bytes);
}

static cudaError_t fill(CUdeviceptr to, size_t pitch, uint32_t value, unsigned size, size_t width,
                        size_t height, const CUstream *stream) {
  REQUIRE(width <= SIZE_MAX / size, CUDA_ERROR_INVALID_VALUE, "%zu elements are too many", width);
  Transfer transfer = transfer_of_fill((cudaPitchedPtr){as_pointer(to), pitch, width, height},
                                       value, size, (cudaExtent){width * size, height, 1});
  transfer.is_async = stream;
  transfer.stream = stream ? *stream : NULL;
  return transfer_submit(transfer);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  FORWARD(cudaMemcpy(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDefault));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  FORWARD(cudaMemcpyAsync(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDefault, stream));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  FORWARD(cudaMemcpy(as_pointer(to), from, bytes, cudaMemcpyHostToDevice));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  FORWARD(cudaMemcpyAsync(as_pointer(to), from, bytes, cudaMemcpyHostToDevice, stream));
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  FORWARD(cudaMemcpy(to, as_pointer(from), bytes, cudaMemcpyDeviceToHost));
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  FORWARD(cudaMemcpyAsync(to, as_pointer(from), bytes, cudaMemcpyDeviceToHost, stream));
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  FORWARD(cudaMemcpy(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDeviceToDevice));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  FORWARD(
      cudaMemcpyAsync(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDeviceToDevice, stream));
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  FORWARD(copy_peer(to, to_context, from, from_context, bytes, NULL));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  FORWARD(copy_peer(to, to_context, from, from_context, bytes, &stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy) { FORWARD(copy_rows(copy, NULL)); }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) { FORWARD(copy_rows(copy, NULL)); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
  FORWARD(copy_rows(copy, &stream));
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy) { FORWARD(copy_box(copy, NULL)); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
  FORWARD(copy_box(copy, &stream));
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, NULL));
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, NULL));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, &stream));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, &stream));
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, NULL));
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                       size_t height) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, NULL));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, &stream));
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, &stream));
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, NULL));
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, NULL));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  FORWARD(fill(to, 0, value, sizeof value, count, 1, &stream));
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  FORWARD(fill(to, pitch, value, sizeof value, width, height, &stream));
}
