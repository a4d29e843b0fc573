// A product with a result of 16 bits has the very bits that a kernel gets from the tensor cores.
// flags: -lcublas
// seeds: no
#include <cstdio>
#include <cublas_v2.h>
#include <initializer_list>
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int N = 96, K = 512;

template <class E> __global__ void multiply(const E *a, const E *b, float *c) {
  fragment<matrix_a, 16, 16, 16, E, row_major> left;
  fragment<matrix_b, 16, 16, 16, E, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  for (int k = 0; k < K; k += 16) {
    load_matrix_sync(left, a + blockIdx.x * 16 * K + k, K);
    load_matrix_sync(right, b + blockIdx.y * 16 * K + k, K);
    mma_sync(sums, left, right, sums);
  }
  store_matrix_sync(c + blockIdx.y * 16 * N + blockIdx.x * 16, sums, N, mem_col_major);
}

template <class E> void compare(cublasHandle_t handle, cudaDataType type) {
  E *a, *b, *c;
  float *sums, one = 1, zero = 0;
  for (E **matrix : {&a, &b, &c}) cudaMallocManaged(matrix, N * K * sizeof(E));
  cudaMallocManaged(&sums, N * N * sizeof(float));
  unsigned state = 1;
  for (int i = 0; i < N * K; i++)
    for (E *matrix : {a, b}) matrix[i] = E(int(state = state * 1664525 + 1013904223) * 0x1p-30f);
  multiply<<<dim3(N / 16, N / 16), 32>>>(a, b, sums);
  cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, N, N, K, &one, a, type, K, b, type, K, &zero, c, type, N, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  cudaDeviceSynchronize();
  int differing = 0;
  for (int i = 0; i < N * N; i++) differing += float(c[i]) != float(E(sums[i]));
  printf("%d differ\n", differing);
}

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  compare<__half>(handle, CUDA_R_16F);
  compare<__nv_bfloat16>(handle, CUDA_R_16BF);
}
