// Spellings that nvcc takes and clang refuses.
struct Counter {
  int value;
  __device__ Counter() : value(5) {}
};
__managed__ int total;

__global__ void kernel(const __grid_constant__ int step) {
  __device__ __shared__ int plain;
  static __shared__ Counter constructed, more[2];
  register int t = threadIdx.x;
  if (t == 0) plain = 1, constructed.value = 2, more[1].value = 3;
  __syncthreads();
  atomicAdd(&total, plain + constructed.value + more[1].value + min(t, 1u) * step);
}

struct Policy {
  int threads;
};
template <int A, int B> constexpr Policy policy() { return {A * B}; }
__global__ void __launch_bounds__(policy<8, 8>().threads, 2) bounded() {}

main() {
  kernel<<<1, 2>>>(10);
  cudaDeviceSynchronize();
  printf("%d %g %d\n", total, max(1.5f, 2.0), time(NULL) > 0);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, bounded);
  printf("%d\n", attributes.maxThreadsPerBlock);
}
