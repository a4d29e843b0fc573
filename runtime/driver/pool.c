/* The driver API for pools, whose handles and structures are the runtime's. */
#include "runtime/driver/driver.h"

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
  FORWARD_EARLY(cudaDeviceGetDefaultMemPool(pool, device));
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
  FORWARD_EARLY(cudaDeviceGetMemPool(pool, device));
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  FORWARD_EARLY(cudaDeviceSetMemPool(device, pool));
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  FORWARD(cudaMemPoolCreate(pool, (const cudaMemPoolProps *)properties));
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) { FORWARD(cudaMemPoolDestroy(pool)); }

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes) {
  FORWARD(cudaMemPoolTrimTo(pool, kept_bytes));
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  FORWARD(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, value));
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  FORWARD(cudaMemPoolSetAttribute(pool, (cudaMemPoolAttr)attribute, value));
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location) {
  FORWARD(cudaMemPoolGetAccess((cudaMemAccessFlags *)flags, pool, (cudaMemLocation *)location));
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *grants, size_t count) {
  FORWARD(cudaMemPoolSetAccess(pool, (const cudaMemAccessDesc *)grants, count));
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  FORWARD(cudaMallocFromPoolAsync((void **)address, bytes, pool, stream));
}
