/* driver_old_signatures.h: calls whose parameters have changed, as they were before. */
#ifndef CUEMU_DRIVER_OLD_SIGNATURES_H
#define CUEMU_DRIVER_OLD_SIGNATURES_H
#include "driver_device.h"
#include "driver_graph.h"

#define CU_DEVICE_CPU ((CUdevice) - 1)
#define CU_DEVICE_INVALID ((CUdevice) - 2)

#define CUEMU_OLD(instead) CUEMU_REMOVED(instead) static CUEMU_INLINE CUresult
CUEMU_OLD("pass NULL as the second argument")
cuemuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, NULL, flags, device);
}
#define cuCtxCreate_v2 cuemuCtxCreate

#ifdef __cplusplus
namespace __cuemu {
static CUEMU_INLINE CUmemLocation driver_location_of(CUdevice device) {
  CUmemLocation location = {
      device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
  return location;
}
} // namespace __cuemu

CUEMU_OLD("pass NULL as the second argument")
cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
  return ::cuCtxCreate(context, NULL, flags, device);
}
CUEMU_OLD("pass a CUmemLocation in place of the device")
cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUdevice device, CUstream stream) {
  return ::cuMemPrefetchAsync(start, bytes, __cuemu::driver_location_of(device), 0, stream);
}
CUEMU_OLD("pass a CUmemLocation in place of the device")
cuMemAdvise(CUdeviceptr start, size_t bytes, CUmem_advise advice, CUdevice device) {
  return ::cuMemAdvise(start, bytes, advice, __cuemu::driver_location_of(device));
}
CUEMU_OLD("pass flags in place of the last three arguments")
cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *, char *, size_t) {
  return ::cuGraphInstantiate(exec, graph, 0);
}
#elif !defined(CUEMU_NO_PLAIN_C)
/* C has no overloads, so the number of arguments tells the old form from the new. */
#define CUEMU_FIFTH(a, b, c, d, e, ...) e
#define cuCtxCreate(...) CUEMU_FIFTH(__VA_ARGS__, cuCtxCreate, cuCtxCreate_v2, 0)(__VA_ARGS__)
#endif
#undef CUEMU_OLD

#endif
