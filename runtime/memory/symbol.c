/* The calls through which the host accesses __device__ and __constant__ variables. */
#include "runtime/core/registry.h"
#include "runtime/memory/transfer.h"
#include "runtime/memory/variables.h"

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
  API_BEGIN();
  const CuemuVariable *variable;
  REQUIRE_POINTER(pointer);
  TRY(find_variable(symbol, &variable));
  *pointer = variable_storage(variable);
  return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  API_BEGIN();
  const CuemuVariable *variable;
  REQUIRE_POINTER(bytes);
  TRY(find_variable(symbol, &variable));
  *bytes = variable->size;
  return cudaSuccess;
}

cudaError_t transfer_resolve_symbol(Transfer *transfer, const void *symbol, size_t offset,
                                    bool to_symbol) {
  const CuemuVariable *variable;
  TRY(find_variable(symbol, &variable));
  bool backwards = transfer->kind == (to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);
  REQUIRE(!backwards && transfer->kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection,
          "the symbol is on the device, and the direction says otherwise");
  REQUIRE(offset <= variable->size, cudaErrorInvalidValue,
          "offset %zu is beyond the %llu bytes of '%s'", offset, (unsigned long long)variable->size,
          variable->name);
  if (to_symbol)
    transfer->to = (char *)variable_storage(variable) + offset;
  else
    transfer->from = (char *)variable_storage(variable) + offset;
  return cudaSuccess;
}

static cudaError_t copy(Transfer transfer, const void *symbol, size_t offset, bool to_symbol) {
  if (!transfer.bytes) return cudaSuccess;
  TRY(transfer_resolve_symbol(&transfer, symbol, offset, to_symbol));
  return transfer_submit(transfer);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  API_BEGIN();
  return copy((Transfer){.from = from, .bytes = bytes, .kind = kind}, symbol, offset, true);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  API_BEGIN();
  return copy((Transfer){.to = to, .bytes = bytes, .kind = kind}, symbol, offset, false);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  API_BEGIN();
  return copy(
      (Transfer){.from = from, .bytes = bytes, .kind = kind, .is_async = true, .stream = stream},
      symbol, offset, true);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  API_BEGIN();
  return copy(
      (Transfer){.to = to, .bytes = bytes, .kind = kind, .is_async = true, .stream = stream},
      symbol, offset, false);
}
