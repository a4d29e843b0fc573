/* The many forms of copies and memsets, each turned into a Transfer. */
#include "runtime/core/device.h"
#include "runtime/core/stream.h"
#include "runtime/memory/transfer.h"

/* One side of a three-dimensional copy. */
typedef struct {
  const char *name;
  cudaArray_const_t array;
  cudaPos position;
  ArrayView view;
} Side;

static cudaError_t resolve(Side *side) {
  REQUIRE(!side->array != !side->view.memory.ptr, cudaErrorInvalidValue,
          "the %s must be either an array or a pointer", side->name);
  if (!side->array) return cudaSuccess;
  REQUIRE(array_view, cudaErrorInvalidResourceHandle, "the %s is no array", side->name);
  TRY(array_view(side->array, &side->view));
  side->position.x *= side->view.element_size;
  return cudaSuccess;
}

static bool fits(size_t start, size_t count, size_t limit) {
  return start <= limit && count <= limit - start;
}

static cudaError_t check_fit(const Side *side, cudaExtent bytes) {
  cudaPitchedPtr memory = side->view.memory;
  cudaPos at = side->position;
  if (side->array) {
    REQUIRE(fits(at.x, bytes.width, memory.xsize) && fits(at.y, bytes.height, memory.ysize) &&
                fits(at.z, bytes.depth, side->view.depth),
            cudaErrorInvalidValue,
            "the copy leaves the %s array, which has %zu x %zu x %zu elements", side->name,
            memory.xsize / side->view.element_size, memory.ysize, side->view.depth);
    return cudaSuccess;
  }
  bool has_layers = bytes.depth > 1 || at.z, has_rows = has_layers || bytes.height > 1 || at.y;
  REQUIRE(!has_rows || fits(at.x, bytes.width, memory.pitch), cudaErrorInvalidPitchValue,
          "rows of %zu bytes do not fit the %s's pitch of %zu", at.x + bytes.width, side->name,
          memory.pitch);
  REQUIRE(!has_layers || fits(at.y, bytes.height, memory.ysize), cudaErrorInvalidValue,
          "%zu rows do not fit the %s's height of %zu", at.y + bytes.height, side->name,
          memory.ysize);
  return cudaSuccess;
}

static Pitch pitch_of(cudaPitchedPtr memory) {
  return (Pitch){memory.pitch, memory.pitch * memory.ysize};
}

static void *start_of(const Side *side) {
  Pitch pitch = pitch_of(side->view.memory);
  return (char *)side->view.memory.ptr + side->position.z * pitch.layer +
         side->position.y * pitch.row + side->position.x;
}

cudaError_t transfer_of_box(const cudaMemcpy3DParms *copy, Transfer *transfer) {
  REQUIRE_POINTER(copy);
  Side to = {"destination", copy->dstArray, copy->dstPos, {copy->dstPtr, 0, 1}};
  Side from = {"source", copy->srcArray, copy->srcPos, {copy->srcPtr, 0, 1}};
  cudaExtent bytes = copy->extent;
  *transfer = (Transfer){.kind = copy->kind};
  if (!bytes.width || !bytes.height || !bytes.depth) return cudaSuccess;
  TRY(resolve(&to));
  TRY(resolve(&from));
  REQUIRE(!to.array || !from.array || to.view.element_size == from.view.element_size,
          cudaErrorInvalidValue, "the arrays' elements differ in size");
  bytes.width *= larger(to.view.element_size, from.view.element_size);
  TRY(check_fit(&to, bytes));
  TRY(check_fit(&from, bytes));
  *transfer = (Transfer){.to = start_of(&to),
                         .from = start_of(&from),
                         .bytes = bytes.width,
                         .kind = copy->kind,
                         .is_box = true,
                         .rows = bytes.height,
                         .layers = bytes.depth,
                         .to_pitch = pitch_of(to.view.memory),
                         .from_pitch = pitch_of(from.view.memory)};
  return cudaSuccess;
}

Transfer transfer_of_fill(cudaPitchedPtr to, uint32_t value, unsigned size, cudaExtent bytes) {
  return (Transfer){.to = to.ptr,
                    .bytes = bytes.width,
                    .fill_size = size,
                    .value = value,
                    .is_box = true,
                    .rows = bytes.height,
                    .layers = bytes.depth,
                    .to_pitch = pitch_of(to)};
}

static cudaError_t submit(Transfer transfer, bool is_async, cudaStream_t stream) {
  transfer.is_async = is_async;
  transfer.stream = stream;
  return transfer_submit(transfer);
}

static cudaError_t copy_box(const cudaMemcpy3DParms *copy, bool is_async, cudaStream_t stream) {
  Transfer transfer;
  TRY(transfer_of_box(copy, &transfer));
  return submit(transfer, is_async, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  API_BEGIN();
  return transfer_submit((Transfer){.to = to, .from = from, .bytes = bytes, .kind = kind});
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  API_BEGIN();
  return submit((Transfer){.to = to, .from = from, .bytes = bytes, .kind = kind}, true, stream);
}

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             cudaExtent bytes, cudaMemcpyKind kind, bool is_async,
                             cudaStream_t stream) {
  /* A single row needs no pitch. */
  REQUIRE(bytes.height != 1 || (bytes.width <= (to_pitch ? to_pitch : SIZE_MAX) &&
                                bytes.width <= (from_pitch ? from_pitch : SIZE_MAX)),
          cudaErrorInvalidValue, "a row of %zu bytes does not fit pitches of %zu and %zu",
          bytes.width, to_pitch, from_pitch);
  cudaMemcpy3DParms copy = {.srcPtr = {(void *)from, from_pitch, 0, 0},
                            .dstPtr = {to, to_pitch, 0, 0},
                            .extent = bytes,
                            .kind = kind};
  return copy_box(&copy, is_async, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  API_BEGIN();
  return copy_rows(to, to_pitch, from, from_pitch, (cudaExtent){width, height, 1}, kind, false,
                   NULL);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  API_BEGIN();
  return copy_rows(to, to_pitch, from, from_pitch, (cudaExtent){width, height, 1}, kind, true,
                   stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
  API_BEGIN();
  return copy_box(copy, false, NULL);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
  API_BEGIN();
  return copy_box(copy, true, stream);
}

cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *bytes,
                                 size_t count, cudaMemcpyAttributes *attributes,
                                 size_t *first_copies, size_t attribute_count,
                                 cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  REQUIRE(to && from && bytes && count && attributes && first_copies && attribute_count,
          cudaErrorInvalidValue, "a list is null or empty");
  TRY(stream_find(handle, &stream));
  REQUIRE(!stream->is_legacy, cudaErrorInvalidValue, "a batch cannot go to the legacy stream");
  for (size_t i = 0, group = 0; i < count; i++) {
    while (group + 1 < attribute_count && first_copies[group + 1] <= i) group++;
    cudaMemcpySrcAccessOrder order = attributes[group].srcAccessOrder;
    REQUIRE(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny,
            cudaErrorInvalidValue, "%d is not a cudaMemcpySrcAccessOrder", (int)order);
    TRY(submit((Transfer){to[i], from[i], bytes[i], cudaMemcpyDefault,
                          .reads_at_once = order == cudaMemcpySrcAccessOrderDuringApiCall},
               true, handle));
  }
  return cudaSuccess;
}

/* ---- Memsets ---- */

cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
  API_BEGIN();
  return transfer_submit((Transfer){.to = to, .bytes = bytes, .fill_size = 1, .value = byte});
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
  API_BEGIN();
  return submit((Transfer){.to = to, .bytes = bytes, .fill_size = 1, .value = byte}, true, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) {
  API_BEGIN();
  return transfer_submit(transfer_of_fill(to, byte, 1, extent));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
  API_BEGIN();
  return submit(transfer_of_fill(to, byte, 1, extent), true, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
  API_BEGIN();
  return cudaMemset3D((cudaPitchedPtr){to, pitch, width, height}, byte,
                      (cudaExtent){width, height, 1});
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  API_BEGIN();
  return cudaMemset3DAsync((cudaPitchedPtr){to, pitch, width, height}, byte,
                           (cudaExtent){width, height, 1}, stream);
}

/* ---- Between devices ---- */

static cudaError_t copy_peer(const cudaMemcpy3DPeerParms *peer, bool is_async,
                             cudaStream_t stream) {
  REQUIRE_POINTER(peer);
  TRY(device_check_number(peer->srcDevice));
  TRY(device_check_number(peer->dstDevice));
  cudaMemcpy3DParms copy = {peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                            peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
  return copy_box(&copy, is_async, stream);
}

static cudaMemcpy3DPeerParms peer_row(void *to, int to_device, const void *from, int from_device,
                                      size_t bytes) {
  return (cudaMemcpy3DPeerParms){.srcPtr.ptr = (void *)from,
                                 .srcDevice = from_device,
                                 .dstPtr.ptr = to,
                                 .dstDevice = to_device,
                                 .extent = {bytes, 1, 1}};
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *copy) {
  API_BEGIN();
  return copy_peer(copy, false, NULL);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *copy, cudaStream_t stream) {
  API_BEGIN();
  return copy_peer(copy, true, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t bytes) {
  API_BEGIN();
  cudaMemcpy3DPeerParms copy = peer_row(to, to_device, from, from_device, bytes);
  return copy_peer(&copy, false, NULL);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  API_BEGIN();
  cudaMemcpy3DPeerParms copy = peer_row(to, to_device, from, from_device, bytes);
  return copy_peer(&copy, true, stream);
}
