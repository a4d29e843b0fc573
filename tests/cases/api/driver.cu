// The driver API: contexts, memory, copies, virtual memory, and living beside the runtime API.
// flags: -lcuda
#include "show.h"
#include <cuda.h>

static const char *name(CUresult code) {
  const char *text = nullptr;
  cuGetErrorName(code, &text);
  return text;
}
#undef SHOW
#define SHOW(call) printf("%s: %s\n", #call, name(call))

__global__ void increment(unsigned *v) { v[threadIdx.x]++; }

static void contexts() {
  CUdevice device;
  CUcontext first, second, current;
  CUdeviceptr d;
  SHOW(cuDeviceGet(&device, 0));
  SHOW(cuInit(0));
  SHOW(cuDeviceGet(&device, 99));
  SHOW(cuDeviceGet(&device, 0));
  SHOW(cuMemAlloc(&d, 64));
  SHOW(cuCtxPopCurrent(&current));
  OK(cuCtxCreate(&first, nullptr, 0, device));
  OK(cuCtxCreate(&second, nullptr, CU_CTX_SCHED_YIELD, device));
  unsigned flags;
  OK(cuCtxGetFlags(&flags));
  OK(cuMemAlloc(&d, 64));
  OK(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, d));
  printf("flags %u, allocated in the second %d\n", flags, current == second);
  OK(cuCtxDestroy(second));
  OK(cuCtxGetCurrent(&current));
  printf("back to the first %d\n", current == first);
  SHOW(cuMemFree(d));
  OK(cuCtxDestroy(first));
  int is_active;
  OK(cuDevicePrimaryCtxGetState(device, &flags, &is_active));
  printf("primary active %d\n", is_active);
  SHOW(cuDevicePrimaryCtxRelease(device));
  OK(cudaFree(nullptr));
  OK(cuDevicePrimaryCtxRetain(&first, device));
  OK(cuCtxGetCurrent(&current));
  printf("the runtime uses the primary %d\n", current == first);
  SHOW(cuDevicePrimaryCtxRelease(device));
}

static void memory() {
  CUdeviceptr d, start;
  CUstream stream;
  CUevent event;
  size_t pitch, bytes;
  SHOW(cuMemAlloc(&d, 0));
  SHOW(cuMemAllocPitch(&d, &pitch, 16, 2, 3));
  printf("the runtime's last error: %d\n", cudaGetLastError());
  OK(cuMemAllocPitch(&d, &pitch, 16, 2, 4));
  OK(cuMemGetAddressRange(&start, &bytes, d + 100));
  printf("range from the start %d, %zu bytes\n", start == d, bytes);
  OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  OK(cuMemsetD2D32(d, pitch, 0x01020304, 4, 2));
  OK(cuMemsetD16Async(d + 4, 0xabcd, 3, stream));
  increment<<<1, 4, 0, stream>>>((unsigned *)(d + pitch));
  OK(cuEventRecord(event, stream));
  OK(cuEventSynchronize(event));
  SHOW(cuMemsetD32(d + 2, 0, 1));
  unsigned back[2][3];
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = d, copy.srcPitch = pitch, copy.srcXInBytes = 4;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = back, copy.dstPitch = sizeof back[0];
  copy.WidthInBytes = sizeof back[0], copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  for (auto &row : back) printf("%x %x %x\n", row[0], row[1], row[2]);
  copy.dstPitch = 4;
  SHOW(cuMemcpy2D(&copy));
  SHOW(cuPointerGetAttribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, (CUdeviceptr)back));
  OK(cuMemFree(d));
  OK(cuEventDestroy(event));
  OK(cuStreamDestroy(stream));
}

static void virtual_memory() {
  CUmemAllocationProp wanted = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc grant = {wanted.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle physical;
  CUdeviceptr start;
  size_t page;
  OK(cuMemGetAllocationGranularity(&page, &wanted, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  SHOW(cuMemCreate(&physical, page + 1, &wanted, 0));
  OK(cuMemCreate(&physical, page, &wanted, 0));
  OK(cuMemAddressReserve(&start, 2 * page, 0, 0, 0));
  printf("page %zu, aligned %d\n", page, start % page == 0);
  SHOW(cuMemSetAccess(start, page, &grant, 1));
  OK(cuMemMap(start, page, 0, physical, 0));
  OK(cuMemSetAccess(start, page, &grant, 1));
  OK(cuMemsetD32(start, 41, 8));
  OK(cuCtxSynchronize());
  OK(cuMemUnmap(start, page));
  OK(cuMemMap(start + page, page, 0, physical, 0));
  OK(cuMemRelease(physical));
  OK(cuMemSetAccess(start + page, page, &grant, 1));
  increment<<<1, 8>>>((unsigned *)(start + page));
  printf("the contents moved: %u\n", fetch((unsigned *)(start + page) + 7));
  OK(cuMemUnmap(start + page, page));
  SHOW(cuMemAddressFree(start, 2 * page));
}

int main() {
  contexts();
  memory();
  virtual_memory();
}
