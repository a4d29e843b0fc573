// Rows of A and columns of B that were never written spoil only the sums that nobody reads.
#include <cstdio>
#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N> __global__ void corner() {
  __shared__ __align__(32) half left[M][16], right[16][N];
  __shared__ __align__(32) float sums[M][N];
  for (int i = 0; i < 5 && threadIdx.x < 16; i++) left[i][threadIdx.x] = i, right[threadIdx.x][i] = i + 1;
  __syncwarp();
  fragment<matrix_a, M, N, 16, half, row_major> a;
  fragment<matrix_b, M, N, 16, half, row_major> b;
  fragment<accumulator, M, N, 16, float> c;
  fill_fragment(c, 1.0f);
  load_matrix_sync(a, *left, 16);
  load_matrix_sync(b, *right, N);
  mma_sync(c, a, b, c);
  store_matrix_sync(*sums, c, N, mem_row_major);
  if (threadIdx.x == 0) printf("%g %g %g\n", sums[0][4], sums[4][0], sums[4][4]);
}

int main() {
  corner<16, 16><<<1, 32>>>();
  corner<32, 8><<<1, 32>>>();
  corner<8, 32><<<1, 32>>>();
  cudaDeviceSynchronize();
}
