// Accesses to a reservation that cuMemMap and cuMemSetAccess have not allowed.
// options: --keep-going
// seeds: no
// errors: 4
// says: is not mapped
// says: may only be read
// says: is mapped, but may not be accessed
#include <cuda.h>

__global__ void touch(char *start, size_t page) {
  start[page - 1] = start[page];
  start[page] = 1;  // <- global-oob
  start[2 * page] = 1;  // <- global-oob
  start[3 * page] = 1;  // <- global-oob
}

int main() {
  CUmemAllocationProp wanted = {};
  wanted.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  wanted.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  size_t page;
  CUdeviceptr start;
  cudaFree(0);
  cuMemGetAllocationGranularity(&page, &wanted, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  cuMemAddressReserve(&start, 4 * page, 0, 0, 0);
  for (int i = 0; i < 3; i++) {
    CUmemGenericAllocationHandle physical;
    cuMemCreate(&physical, page, &wanted, 0);
    cuMemMap(start + i * page, page, 0, physical, 0);
  }
  CUmemAccessDesc grant = {wanted.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  cuMemSetAccess(start, 2 * page, &grant, 1);
  cuMemsetD8(start, 0, 2 * page);
  cuCtxSynchronize();
  grant.flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
  cuMemSetAccess(start + page, page, &grant, 1);
  touch<<<1, 1>>>((char *)start, page);
  cuMemsetD8(start, 0, 3 * page);  // <- global-oob
  cuCtxSynchronize();
}
