// WMMA in every shape and type: which lane holds which element, and a product of exact values.
#include <cstdio>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <class Fragment, class T, class... Layout> __device__ void show(const char *name, T *tile, bool by_row, Layout... layout) {
  Fragment fragment[2];
  for (int axis = 0; axis < 2; axis++) {
    for (int i = threadIdx.x; i < 32 * 32; i += 32) tile[i] = T(float(axis == by_row ? i % 32 : i / 32));
    __syncwarp();
    load_matrix_sync(fragment[axis], tile, 32, layout...);
    __syncwarp();
  }
  unsigned hash = 0;
  if (threadIdx.x == 13) printf("  %s, lane 13:", name);
  for (int i = 0; i < Fragment::num_elements; i++) {
    int row = int(float(fragment[0].x[i])), column = int(float(fragment[1].x[i]));
    if (threadIdx.x == 13) printf(" %d,%d", row, column);
    hash = hash * 1009 + (row * 32 + column) * (threadIdx.x * threadIdx.x + 1);
  }
  hash = __reduce_add_sync(~0u, hash);
  if (threadIdx.x == 13) printf("; all %08x\n", hash);
}

template <int M, int N, int K, class In, class Stored, class Sum, class LayoutA, class LayoutB> __global__ void run(bool a_by_row, bool b_by_row) {
  __shared__ __align__(32) Stored in[32 * 32];
  __shared__ __align__(32) Sum out[32 * 32];
  fragment<matrix_a, M, N, K, In, LayoutA> a;
  fragment<matrix_b, M, N, K, In, LayoutB> b;
  fragment<accumulator, M, N, K, Sum> c;
  show<decltype(a)>("a", in, a_by_row);
  show<decltype(b)>("b", in, b_by_row);
  show<decltype(c)>("c", out, true, mem_row_major);
  for (int i = threadIdx.x; i < 32 * 32; i += 32) in[i] = Stored(float(i * i % 11));
  __syncwarp();
  load_matrix_sync(a, in, 32);
  load_matrix_sync(b, in, 32);
  fill_fragment(c, Sum(3.0f));
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 32, mem_col_major);
  __syncwarp();
  unsigned hash = 0;
  for (int i = 0; i < M * N; i++) hash = hash * 31 + int(float(out[i / M * 32 + i % M]));
  if (threadIdx.x == 0) printf("  product %08x\n", hash);
}

#define RUN(M, N, K, In, Stored, Sum, A, B) \
  printf("%dx%dx%d %s to %s, %s %s\n", M, N, K, #In, #Sum, #A, #B); \
  run<M, N, K, In, Stored, Sum, A##_major, B##_major><<<1, 32>>>(#A[0] == 'r', #B[0] == 'r'); \
  cudaDeviceSynchronize();

int main() {
  RUN(16, 16, 16, half, half, float, row, col)
  RUN(16, 16, 16, half, half, half, col, row)
  RUN(32, 8, 16, half, half, float, row, row)
  RUN(8, 32, 16, half, half, half, col, col)
  RUN(16, 16, 16, nv_bfloat16, nv_bfloat16, float, row, col)
  RUN(32, 8, 16, nv_bfloat16, nv_bfloat16, float, col, row)
  RUN(8, 32, 16, nv_bfloat16, nv_bfloat16, float, row, col)
  RUN(16, 16, 16, signed char, signed char, int, row, col)
  RUN(32, 8, 16, unsigned char, unsigned char, int, col, row)
  RUN(8, 32, 16, signed char, signed char, int, row, col)
  RUN(16, 16, 8, precision::tf32, float, float, row, col)
  RUN(8, 8, 4, double, double, double, row, col)
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
