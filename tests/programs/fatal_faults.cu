// Launches that a GPU refuses or stops. The first argument picks one, and the program prints the
// errors that it gets: from the launch, from waiting for it, and from a later, innocent call.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void scale(float *v, int *blocks_begun) {
  if (threadIdx.x == 0) atomicAdd(blocks_begun, 1);
  v[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

__global__ void misaligned_shared(int *out, int offset) {
  __shared__ int cells[8];
  cells[1] = cells[0] = 1;
  *out = *(int *)((char *)cells + offset);
}

template <int BYTES> __global__ void frame(int *out, int at) {
  volatile char bytes[BYTES];
  bytes[at] = 1;
  *out = bytes[at];
}

__device__ void *from_heap;
__global__ void allocate() { from_heap = memset(malloc(64), 0, 64); }
__global__ void release() { free(from_heap); }

// Block 1 waits for a flag that only block 2 would set, and block 0 faults before that one starts.
__global__ void wait_for_a_later_block(int *flag, int *null) {
  if (blockIdx.x == 0) *null = 1;
  if (blockIdx.x == gridDim.x - 1) atomicExch(flag, 1);
  while (!atomicAdd(flag, 0)) {
  }
}

__global__ void find_zero(const int *cells, int *length) {
  while (cells[*length] != 0) ++*length;
}

int main(int, char **argv) {
  auto is = [&](const char *scene) { return !strcmp(argv[1], scene); };
  static float on_host[64 * 32];
  float *cells;
  int *count;
  cudaMallocManaged(&cells, sizeof on_host + 4);
  cudaMallocManaged(&count, sizeof *count);
  *count = 0;
  if (is("null")) scale<<<64, 32>>>(nullptr, count);
  if (is("host")) scale<<<64, 32>>>(on_host, count);
  if (is("misaligned")) scale<<<64, 32>>>((float *)((char *)cells + 2), count);
  if (is("misaligned-shared")) misaligned_shared<<<1, 1>>>(count, 2);
  if (is("waiting")) wait_for_a_later_block<<<64, 1>>>(count, nullptr);
  if (is("searching")) find_zero<<<1, 1>>>(nullptr, count);
  if (is("frame-200k")) frame<200000><<<1, 1>>>(count, 7);
  if (is("frame-500k")) frame<500000><<<1, 1>>>(count, 7);
  if (is("frame-600k")) frame<600000><<<1, 1>>>(count, 7);
  if (is("pointer")) {
    void (*volatile kernel)(float *, int *) = scale;
    kernel(cells, count);
  }
  if (is("heap")) {
    void *pointer;
    allocate<<<1, 1>>>();
    cudaMemcpyFromSymbol(&pointer, from_heap, sizeof pointer);
    cudaMemcpy(on_host, pointer, 64, cudaMemcpyDeviceToHost);
    release<<<1, 1>>>();
  }
  cudaError_t launched = argv[2] ? cudaSuccess : cudaGetLastError(), waited = cudaDeviceSynchronize();
  void *later;
  cudaError_t allocated = cudaMalloc(&later, 4);
  printf("%s %s %s %d\n", cudaGetErrorName(launched), cudaGetErrorName(waited),
         cudaGetErrorName(allocated), *count);
}
