// The code that each kind of misuse gets.
// may: api-error global-oob
#include "show.h"
#include <cstdlib>
#include <initializer_list>

__device__ int table[4];
__constant__ int constants[4];
__managed__ int everywhere;
__global__ void idle() {}
__global__ void takes(int) {}
__global__ void roomy(int *out) {
  __shared__ int cells[1024];
  cells[threadIdx.x] = 1;
  __syncthreads();
  *out = cells[*out];
}
static void onHost() {}

static int *device, *managed, *pinned, plain[64];

static void allocations() {
  int *p = plain;
  size_t pitch = 1;
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMalloc(&p, 0));
  printf("null %d\n", !p);
  SHOW(cudaMalloc(&p, size_t(-4)));
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 4, 0));
  SHOW(cudaMallocManaged(&p, size_t(-4)));
  SHOW(cudaMallocHost(&p, 0));
  SHOW(cudaMallocHost(&p, size_t(-4)));
  SHOW(cudaMallocAsync(&p, 0, 0));
  SHOW(cudaMallocPitch(&p, &pitch, 0, 4));
  printf("pitch %zu\n", pitch);
  SHOW(cudaMallocPitch(&p, nullptr, 4, 4));
  SHOW(cudaFree(plain));
  SHOW(cudaFree(pinned));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(&everywhere));
  SHOW(cudaFreeHost(plain));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFreeHost(pinned + 1));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeAsync(plain, 0));
  SHOW(cudaFreeAsync(pinned, 0));
  SHOW(cudaFreeAsync(nullptr, 0));
  OK(cudaGetSymbolAddress((void **)&p, table));
  SHOW(cudaFree(p));
  OK(cudaMalloc(&p, 4));
  OK(cudaFree(p));
  SHOW(cudaFree(p));
  OK(cudaMallocManaged(&p, 4));
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaMemGetInfo(nullptr, nullptr));
  p = (int *)aligned_alloc(4096, 8192);
  OK(cudaHostRegister(p, 4096, 0));
  SHOW(cudaHostRegister(p, 4096, 0));
  SHOW(cudaHostRegister(p + 512, 4096, 0));
  SHOW(cudaHostRegister(managed, 4, 0));
  SHOW(cudaHostRegister(device, 4, 0));
  SHOW(cudaFreeHost(p));
  SHOW(cudaHostUnregister(p + 1));
  SHOW(cudaHostUnregister(p));
  SHOW(cudaHostUnregister(nullptr));
  SHOW(cudaHostGetDevicePointer(&p, managed, 0));
  SHOW(cudaHostGetDevicePointer(&p, device, 0));
  SHOW(cudaHostGetDevicePointer(&p, pinned, 1));
}

static void directions() {
  const char *names[] = {"plain", "pinned", "managed", "device"};
  int *places[] = {plain, pinned, managed, device};
  for (int to = 0; to < 4; to++)
    for (int from = 0; from < 4; from++) {
      printf("%s from %s:", names[to], names[from]);
      for (int kind = 0; kind <= 5; kind++) printf(" %d", cudaMemcpy(places[to], places[from] + 8, 4, cudaMemcpyKind(kind)));
      printf("\n");
    }
  for (int to = 0; to < 4; to++) printf("memset of %s: %d\n", names[to], cudaMemset(places[to], 0, 4));
}

static void copies() {
  size_t size;
  void *address;
  SHOW(cudaMemcpy(nullptr, plain, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, plain, 0, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(device + 1, plain, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(plain, device + 1, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(table, plain, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device + 1, 0, 256));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyToSymbol(table, plain, 20));
  SHOW(cudaMemcpyToSymbol(table, plain, 4, 16));
  SHOW(cudaMemcpyToSymbol(table, plain, 0, 20));
  SHOW(cudaMemcpyToSymbol(constants, device, 16));
  SHOW(cudaMemcpyToSymbol(constants, device, 16, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol(constants, plain, 16, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol(constants, plain, 16, 0, cudaMemcpyHostToHost));
  SHOW(cudaMemcpyToSymbol(everywhere, plain, 4));
  SHOW(cudaMemcpyToSymbol("table", plain, 4));
  SHOW(cudaMemcpyToSymbol(&table, plain, 4));
  SHOW(cudaMemcpyToSymbol(plain, plain, 0));
  SHOW(cudaMemcpyToSymbol((const void *)nullptr, plain, 4));
  SHOW(cudaMemcpyFromSymbol(plain, table, 20));
  SHOW(cudaGetSymbolAddress(&address, plain));
  SHOW(cudaGetSymbolSize(&size, plain));
  SHOW(cudaMemcpyPeer(device, 0, device + 8, 0, 4));
  SHOW(cudaMemcpyPeer(device, 0, device + 8, 99, 4));
  SHOW(cudaMemcpy2D(device, 4, plain, 16, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, plain, 16, 8, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 0, plain, 0, 8, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 256, plain, 16, 8, 2, cudaMemcpyHostToDevice));
}

static void events() {
  cudaEvent_t fresh, done, untimed;
  cudaStream_t stream;
  float time;
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
  SHOW(cudaEventCreate(nullptr));
  SHOW(cudaEventCreateWithFlags(&fresh, 8));
  SHOW(cudaEventCreateWithFlags(&fresh, cudaEventInterprocess));
  OK(cudaEventCreate(&fresh));
  OK(cudaEventCreate(&done));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  OK(cudaEventRecord(done));
  OK(cudaEventRecord(untimed));
  OK(cudaDeviceSynchronize());
  SHOW(cudaEventQuery(fresh));
  SHOW(cudaEventSynchronize(fresh));
  SHOW(cudaStreamWaitEvent(0, fresh));
  SHOW(cudaStreamWaitEvent(0, done, 2));
  SHOW(cudaStreamWaitEvent(0, done, cudaEventWaitExternal));
  SHOW(cudaStreamWaitEvent(0, nullptr));
  SHOW(cudaEventElapsedTime(&time, fresh, done));
  SHOW(cudaEventElapsedTime(&time, done, untimed));
  SHOW(cudaEventElapsedTime(nullptr, done, done));
  SHOW(cudaEventElapsedTime(&time, nullptr, done));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventQuery(nullptr));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaLaunchHostFunc(0, nullptr, nullptr));
  SHOW(cudaStreamAddCallback(0, nullptr, nullptr, 0));
}

static void kernels() {
  cudaFuncAttributes about;
  int blocks;
  SHOW(cudaLaunchKernel(onHost, 1, 1, nullptr));
  SHOW(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel(idle, 1, 1, nullptr, 49153));
  SHOW(cudaLaunchKernel(takes, 1, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, 0, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel(idle, 1, 2000, nullptr));
  SHOW(cudaFuncGetAttributes(&about, onHost));
  SHOW(cudaFuncGetAttributes(nullptr, idle));
  SHOW(cudaFuncSetCacheConfig(onHost, cudaFuncCachePreferL1));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, onHost, 32, 0));
  SHOW(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448));
  SHOW(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
  SHOW(cudaLaunchKernel(idle, 1, 1, nullptr, 32));
}

static void limits() {
  size_t value;
  int number;
  cudaDeviceProp properties;
  for (int limit : {0, 1, 2, 4, 5, 6, 99}) {
    value = 0;
    cudaError_t code = cudaDeviceGetLimit(&value, cudaLimit(limit));
    printf("limit %d: %s %zu\n", limit, cudaGetErrorName(code), value);
  }
  const size_t wishes[][2] = {{cudaLimitStackSize, 1}, {cudaLimitStackSize, 5001}, {cudaLimitStackSize, 1 << 20}, {cudaLimitMallocHeapSize, 1}, {cudaLimitMallocHeapSize, 20000001},
      {cudaLimitPrintfFifoSize, 20000001}, {cudaLimitDevRuntimePendingLaunchCount, 4096}, {cudaLimitMaxL2FetchGranularity, 32},
      {cudaLimitMaxL2FetchGranularity, 256}, {cudaLimitPersistingL2CacheSize, size_t(1) << 30}};
  for (auto &wish : wishes) {
    value = 0;
    cudaError_t code = cudaDeviceSetLimit(cudaLimit(wish[0]), wish[1]);
    cudaDeviceGetLimit(&value, cudaLimit(wish[0]));
    printf("limit %zu to %zu: %s %zu\n", wish[0], wish[1], cudaGetErrorName(code), value);
  }
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetDeviceProperties(&properties, -1));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceCanAccessPeer(&number, 0, 99));
  SHOW(cudaDeviceEnablePeerAccess(99, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
}

int main() {
  OK(cudaMalloc(&device, 256));
  OK(cudaMallocManaged(&managed, 256));
  OK(cudaMallocHost(&pinned, 256));
  OK(cudaMemset(device, 0, 256));
  allocations();
  directions();
  copies();
  events();
  kernels();
  limits();
  SHOW(cudaDeviceSynchronize());
}
