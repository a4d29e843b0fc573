// How the tensor cores round: hashes of products of random tiles, from narrow to extreme ranges.
#include <cstdio>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N, int K, class In, class Stored, class Sum> __global__ void multiply(const Stored *in, Sum *sums) {
  fragment<matrix_a, M, N, K, In, row_major> a;
  fragment<matrix_b, M, N, K, In, col_major> b;
  fragment<accumulator, M, N, K, Sum> c;
  load_matrix_sync(a, in, K);
  load_matrix_sync(b, in + 512, K);
  load_matrix_sync(c, sums, N, mem_row_major);
  mma_sync(c, a, b, c);
  store_matrix_sync(sums, c, N, mem_row_major);
}

static unsigned draw() {
  static unsigned long long state;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
}

// Up to 2^most, and down by as many as `spread` binades.
static float number(int most, int spread) {
  float fraction = int(draw()) * 0x1p-31f;
  return draw() % 8 ? ldexpf(fraction, most - int(draw() % spread)) : 0;
}

template <int M, int N, int K, class In, class Stored, class Sum> void run(const char *name, int limit) {
  Stored *in;
  Sum *sums;
  cudaMallocManaged(&in, 1024 * sizeof *in);
  cudaMallocManaged(&sums, 256 * sizeof *sums);
  const int ranges[][2] = {{0, 1}, {3, 12}, {limit, 3}, {-limit, 8}, {2 * limit + 1, 4 * limit}};
  printf("%s:", name);
  for (const int *range : ranges) {
    int most = range[0], spread = range[1];
    for (int i = 0; i < 1024; i++) in[i] = Stored(number(most, spread));
    for (int i = 0; i < 256; i++) sums[i] = Sum(number(2 * most, spread));
    multiply<M, N, K, In><<<1, 32>>>(in, sums);
    cudaDeviceSynchronize();
    unsigned long long hash = 0;
    for (size_t i = 0; i < 256 * sizeof *sums; i++) hash = (hash ^ hash >> 31 ^ ((unsigned char *)sums)[i]) * 0x9e3779b97f4a7c15;
    printf(" %08llx", hash >> 32);
  }
  printf("\n");
  cudaFree(in);
  cudaFree(sums);
}

#define RUN(limit, ...) run<__VA_ARGS__>(#__VA_ARGS__, limit)
int main() {
  RUN(8, 16, 16, 16, half, half, float);
  RUN(8, 16, 16, 16, half, half, half);
  RUN(8, 32, 8, 16, half, half, float);
  RUN(8, 8, 32, 16, half, half, half);
  RUN(64, 16, 16, 16, nv_bfloat16, nv_bfloat16, float);
  RUN(64, 16, 16, 8, precision::tf32, float, float);
}
