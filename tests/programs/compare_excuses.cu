// Results that tempt `cuemu compare` to excuse a wrong one. The argument chooses a case, and
// -DWRONG=1 makes it go wrong. Most kernels get the same input, so only their results can tell.
#include <chrono>
#include <cstdio>
#include <cstring>

constexpr int N = 256, wrong = WRONG;

__device__ int me() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void beside_huge(float *out) { out[me()] = me() < 20 ? 1.f + me() + 500 * wrong : 1e9f; }

// Every result is off by 1e-4, as after other rounding in terms of about 100. One result is small.
__global__ void cancel(float *out) { out[me()] = (me() == 7 ? 0.5f : 100.f) + 1e-4f * wrong; }

// The large results differ by rounding, and the small one because its parameter does.
__global__ void store(float *out, float small, float large) { out[me()] = me() == 7 ? small : large; }

// Only the first store takes its place from the atomic.
__global__ void rank(int *out, int *next) {
  out[atomicAdd(next, 1)] = me();
  out[64 + (wrong ? 63 - me() : me())] = me();
}

__global__ void print_pairs(int *next) {
  if (atomicAdd(next, 1) >= 0) printf("%d goes with %d\n", me(), wrong ? 3 - me() : me());
}

// The error bound of so long a sum is wider than the mistake.
__global__ void long_sum(float *sum) { atomicAdd(sum, wrong ? 0.1002f : 0.1f); }

__global__ void print_counts() { printf("cycles: %d\n", 12 + 87 * wrong); }

__global__ void print_tickets(int *next, int shift) {
  int ticket = atomicAdd(next, threadIdx.x == 0);
  if (threadIdx.x == 0) printf("block %d has %d\n", blockIdx.x, ticket + shift * wrong);
}

__global__ void print_time() {
  long long start = clock64();
  printf("at %lld the sum is %d\n", start, 7 + wrong);
}

__global__ void compact(int *kept, int *count) {
  if (me() % 4 == 0) kept[atomicAdd(count, 1)] = me();
}

__global__ void scale(int *out, const int *kept) { out[me()] = kept[me()] * me() + wrong; }

__global__ void reserve(int *starts, int *next, int all, int one) {
  int start = atomicAdd(next, 1 + me() % 5) + all * wrong;
  starts[me()] = me() == 9 ? 3 + one * wrong : start;
}

__global__ void count_by_swaps(int *count) {
  for (int old = 0, seen; (seen = atomicCAS(count, old, old + 1 + wrong)) != old;) old = seen;
}

__global__ void count_in_float(float *sum) { atomicAdd(sum, me() < 100 ? 1 + wrong : 1); }

template <class T> T *zeros() {
  T *memory;
  cudaMalloc(&memory, N * sizeof(T));
  cudaMemset(memory, 0, N * sizeof(T));
  return memory;
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  auto start = std::chrono::steady_clock::now();
  int *a = zeros<int>(), *b = zeros<int>(), *c = zeros<int>();
  float *f = zeros<float>();
  if (is("huge")) beside_huge<<<4, 64>>>(f);
  if (is("cancel")) cancel<<<4, 64>>>(f);
  if (is("store")) store<<<4, 64>>>(f, 1 + 500 * wrong, 1e9f + 512 * wrong);
  if (is("rank")) rank<<<2, 32>>>(a, b);
  if (is("pairs")) print_pairs<<<4, 1>>>(a);
  if (is("long")) long_sum<<<256, 256>>>(f);
  if (is("counts")) print_counts<<<1, 1>>>();
  if (is("line") || is("order") || is("tickets")) print_tickets<<<16, 1>>>(a, is("tickets"));
  if (is("clock")) print_time<<<1, 1>>>();
  if (is("later")) compact<<<8, 32>>>(a, b);
  if (is("later")) scale<<<4, 64>>>(c, a);
  if (is("far") || is("element")) reserve<<<8, 32>>>(a, b, 100000 * is("far"), is("element"));
  if (is("swaps")) count_by_swaps<<<2, 32>>>(a);
  if (is("float")) count_in_float<<<256, 256>>>(f);
  cudaDeviceSynchronize();
  std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  if (is("line") && wrong) puts("Test FAILED");
  if (is("order")) puts(wrong ? "b\na" : "a\nb");
  if (is("timing")) printf("took %.0f ns, simulated time %.2f s\n", took.count(), 3.25 + wrong);
  return cudaDeviceReset();
}
