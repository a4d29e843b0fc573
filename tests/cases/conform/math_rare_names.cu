// Device functions that few programs use.
#include <cstdio>

#define SHOW(...) printf("%s = %.17g\n", #__VA_ARGS__, double(__VA_ARGS__))
struct __align__(16) Pair { long long first, second; };
__device__ Pair pair = {1, 2};
__device__ int counter;
__device__ float total;

__global__ void count() {
  __nv_atomic_add(&total, 0.5f, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_fetch_max(&counter, int(threadIdx.x), __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  for (Pair seen = {}, expected = {-1}; seen.first != expected.first;)
    expected = seen, seen = atomicCAS(&pair, expected, Pair{expected.first + 1, expected.second + 3});
}

__global__ void show(double tenth, float infinite) {
  SHOW(dadd(tenth, 1, cudaRoundMinInf)); SHOW(dmul(tenth, 3)); SHOW(dsub(1, tenth, cudaRoundZero));
  SHOW(double2int(-tenth)); SHOW(double2int(-tenth, cudaRoundMinInf)); SHOW(ull2double(~0ULL, cudaRoundZero));
  SHOW(__isnanf(infinite - infinite)); SHOW(!!__isinf(-infinite)); SHOW(__finitef(infinite)); SHOW(!!__signbit(-tenth));
  SHOW(__nv_bswap16(0x102)); SHOW(__nv_bswap32(0x1020304));
  SHOW(total); SHOW(__nv_atomic_load_n(&counter, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_BLOCK));
  int expected = 7;
  SHOW(__nv_atomic_compare_exchange_n(&counter, &expected, 9, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE));
  SHOW(expected); SHOW(atomicExch_block(&pair, Pair{5, 6}).second); SHOW(pair.first);
}

int main() {
  count<<<2, 40>>>();
  show<<<1, 1>>>(0.1, INFINITY);
  cudaDeviceSynchronize();
}
