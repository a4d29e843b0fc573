// Atomics on bytes and shorts whose neighbours are unwritten, plainly written, or outside the array.
// needs: cuda/atomic
#include <cstdio>
#include <cuda/atomic>

template <class T> using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;

struct Slot {
  unsigned char plain, unwritten, count, ready;
};

__device__ void add_short(unsigned short *address, unsigned short value) {
  unsigned *word = (unsigned *)((char *)address - ((size_t)address & 2)), old = *word, assumed;
  unsigned shift = ((size_t)address & 2) * 8;
  do {
    assumed = old;
    unsigned sum = ((old >> shift) + value) & 0xffff;
    old = atomicCAS(word, assumed, (old & ~(0xffffu << shift)) | sum << shift);
  } while (old != assumed);
}

__global__ void fill(Slot *slot, unsigned short *shorts) {
  slot->count = slot->ready = 0;
  Ref<unsigned short>(shorts[2]).store(0x100, cuda::memory_order_relaxed);
}

__global__ void work(Slot *slot, unsigned short *shorts, int *data) {
  __shared__ unsigned char three[3];
  if (threadIdx.x == 0) three[2] = 0;
  __syncthreads();
  Ref<unsigned char>(three[2]).fetch_add(1);
  Ref<unsigned char>(slot->count).fetch_add(1, cuda::memory_order_relaxed);
  Ref<unsigned short>(shorts[2]).fetch_add(100, cuda::memory_order_relaxed);
  add_short(shorts + 2, 1);
  if (threadIdx.x) return;
  if (blockIdx.x == 0) {
    slot->plain = 7;
    *data = 5;
    Ref<unsigned char>(slot->ready).store(1, cuda::memory_order_release);
  } else {
    while (!Ref<unsigned char>(slot->ready).load(cuda::memory_order_acquire)) {}
    *data += 1;
  }
}

__global__ void show(Slot *slot, unsigned short *shorts, int *data) {
  printf("%d %d %d %d\n", slot->plain, slot->count, shorts[2], *data);
}

int main() {
  Slot *slot;
  unsigned short *shorts;
  int *data;
  cudaMalloc(&slot, sizeof *slot);
  cudaMalloc(&shorts, 3 * sizeof *shorts);
  cudaMalloc(&data, sizeof *data);
  fill<<<1, 1>>>(slot, shorts);
  work<<<2, 5>>>(slot, shorts, data);
  show<<<1, 1>>>(slot, shorts, data);
  cudaFree(slot);
  cudaFree(shorts);
  cudaFree(data);
}
