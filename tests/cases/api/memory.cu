// Pitched, three-dimensional, registered, managed and stream-ordered memory, used well and badly.
#include "show.h"
#include <cstdlib>

__global__ void number(cudaPitchedPtr box) {
  int *row = (int *)((char *)box.ptr + (blockIdx.y * box.ysize + blockIdx.x) * box.pitch);
  row[threadIdx.x] = 100 * blockIdx.y + 10 * blockIdx.x + threadIdx.x;
}
__global__ void increment(int *v) { v[threadIdx.x]++; }

static void pitched() {
  int *d, rows[3][5], back[3][7] = {};
  size_t pitch;
  for (int i = 0; i < 15; i++) rows[i / 5][i % 5] = i;
  OK(cudaMallocPitch(&d, &pitch, sizeof rows[0], 3));
  printf("pitch %zu\n", pitch);
  OK(cudaMemcpy2DAsync(d, pitch, rows, sizeof rows[0], sizeof rows[0], 3, cudaMemcpyHostToDevice));
  rows[2][4] = -5; // Pageable memory has been read by now.
  OK(cudaMemset2D(d + 1, pitch, 0xff, sizeof(int), 2));
  OK(cudaMemcpy2D(back, sizeof back[0], d, pitch, sizeof rows[0], 3, cudaMemcpyDeviceToHost));
  for (auto &row : back) printf("%d %d %d %d %d %d\n", row[0], row[1], row[2], row[3], row[4], row[5]);
  SHOW(cudaMemcpy2D(d, pitch, rows, 8, 20, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(d, pitch, rows, 8, 20, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(d, pitch, rows, 20, 0, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(d, 8, 0, 20, 3));
  OK(cudaFree(d));
  SHOW(cudaMallocPitch(&d, &pitch, 1 << 30, size_t(1) << 20));
}

static void box() {
  cudaPitchedPtr d;
  int part[2][2][3] = {};
  OK(cudaMalloc3D(&d, make_cudaExtent(6 * sizeof(int), 4, 3)));
  number<<<dim3(4, 3), 6>>>(d);
  OK(cudaMemset3D(d, 0, make_cudaExtent(3 * sizeof(int), 3, 2)));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = d;
  copy.srcPos = make_cudaPos(2 * sizeof(int), 2, 1);
  copy.dstPtr = make_cudaPitchedPtr(part, sizeof part[0][0], 3, 2);
  copy.extent = make_cudaExtent(sizeof part[0][0], 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  for (auto &layer : part)
    for (auto &row : layer) printf("%d %d %d\n", row[0], row[1], row[2]);
  copy.dstPtr.pitch = 4;
  SHOW(cudaMemcpy3D(&copy));
  copy.dstPtr.ptr = nullptr;
  SHOW(cudaMemcpy3D(&copy));
  OK(cudaFree(d.ptr));
}

static void visible_to_both() {
  int *plain = (int *)calloc(4096, 4), *pinned, *managed, *device, *view;
  unsigned flags;
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, missing = {cudaMemLocationTypeDevice, 99};
  OK(cudaHostAlloc(&pinned, 4096, cudaHostAllocPortable));
  OK(cudaMallocManaged(&managed, 4096));
  OK(cudaMalloc(&device, 4096));
  OK(cudaHostGetFlags(&flags, pinned));
  printf("flags %u\n", flags);
  cudaPointerAttributes about;
  OK(cudaPointerGetAttributes(&about, plain));
  printf("plain: device %d, pointers %d %d\n", about.device, !!about.devicePointer, !!about.hostPointer);
  SHOW(cudaHostAlloc(&view, 4096, 64));
  SHOW(cudaHostGetDevicePointer(&view, plain, 0));
  SHOW(cudaHostUnregister(plain));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostRegister(pinned, 4096, 0));
  SHOW(cudaHostRegister(plain, 0, 0));
  managed[3] = 7;
  SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseSetPreferredLocation, gpu));
  SHOW(cudaMemAdvise(device, 4096, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemPrefetchAsync(managed, 4096, gpu, 0));
  SHOW(cudaMemPrefetchAsync(managed, 4096, missing, 0));
  SHOW(cudaMemPrefetchAsync(device, 4096, gpu, 0));
  SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, managed));
  increment<<<1, 4, 0, cudaStreamPerThread>>>(managed);
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  printf("managed %d\n", managed[3]);
  SHOW(cudaStreamAttachMemAsync(0, managed));
  OK(cudaFree(device));
  OK(cudaFree(managed));
  OK(cudaFreeHost(pinned));
  free(plain);
}

static void show_books(cudaMemPool_t pool) {
  unsigned long long used, high, reserved;
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &high));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  printf("used %llu, at most %llu, reserved %llu\n", used, high, reserved);
}

static void pools() {
  cudaMemPoolProps wanted = {};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool, initial;
  cudaStream_t first, second;
  cudaEvent_t ready;
  unsigned long long keep_all = ~0ULL;
  int *a, *b;
  OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&ready));
  OK(cudaMemPoolCreate(&pool, &wanted));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
  OK(cudaMallocAsync(&a, 4096, pool, first));
  OK(cudaMemsetAsync(a, 0, 4096, first));
  OK(cudaEventRecord(ready, first));
  OK(cudaStreamWaitEvent(second, ready));
  increment<<<1, 32, 0, second>>>(a);
  show_books(pool);
  OK(cudaFreeAsync(a, second));
  OK(cudaDeviceSynchronize());
  show_books(pool);
  OK(cudaMemPoolTrimTo(pool, 0));
  show_books(pool);
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &keep_all));
  SHOW(cudaMemPoolDestroy(pool));
  OK(cudaDeviceGetDefaultMemPool(&initial, 0));
  SHOW(cudaMemPoolDestroy(initial));
  OK(cudaMalloc(&a, 64));
  OK(cudaMallocAsync(&b, 64, first));
  SHOW(cudaFreeAsync(a, first));
  SHOW(cudaFreeAsync(b + 1, first));
  SHOW(cudaFree(b));
  SHOW(cudaMallocAsync(&b, size_t(1) << 44, first));
}

int main() {
  pitched();
  box();
  visible_to_both();
  pools();
  SHOW(cudaDeviceSynchronize());
}
