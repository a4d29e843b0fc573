// The checks see the tiles that WMMA loads and stores.
// options: --keep-going
#include <mma.h>
using namespace nvcuda::wmma;
using Left = fragment<matrix_a, 16, 16, 16, half, row_major>;
using Right = fragment<matrix_b, 16, 16, 16, half, col_major>;
using Sums = fragment<accumulator, 16, 16, 16, float>;

__device__ __align__(32) float result[256];

__device__ void square(const Left &a, const Right &b) {
  Sums c;
  fill_fragment(c, 0.0f);
  mma_sync(c, a, b, c);
  if (threadIdx.x < 32) store_matrix_sync(result, c, 16, mem_row_major);
}

__global__ void no_barrier() {
  __shared__ __align__(32) half tile[256];
  Left a;
  tile[threadIdx.x] = 1.0f;      // <- shared-race
  load_matrix_sync(a, tile, 16); // <- shared-race
}

__global__ void past_the_end(half *tile) {
  Left a;
  load_matrix_sync(a, tile, 24); // <- global-oob
}

__global__ void one_unwritten(half *written) {
  __shared__ __align__(32) half tile[256];
  for (int i = threadIdx.x; i < 255; i += 32) tile[i] = 1.0f;
  __syncwarp();
  Left a;
  Right b;
  load_matrix_sync(a, written, 16);
  load_matrix_sync(b, tile, 16); // <- shared-uninit
  square(a, b);
}

__global__ void same_tile() {
  Sums c;
  fill_fragment(c, float(threadIdx.x / 32));
  store_matrix_sync(result, c, 16, mem_row_major); // <- global-race
}

__global__ void odd_stride() {
  __shared__ __align__(32) half tile[16 * 18];
  for (int i = threadIdx.x; i < 16 * 18; i += 32) tile[i] = 1.0f;
  __syncwarp();
  Left a;
  load_matrix_sync(a, tile, 18); // <- misaligned
}

__global__ void half_a_warp(half *tile) {
  Left a;
  if (threadIdx.x < 16)
    load_matrix_sync(a, tile, 16); // <- warp-mask
  __syncthreads();
}

int main() {
  half *tile;
  cudaMalloc(&tile, 256 * sizeof *tile);
  cudaMemset(tile, 0, 256 * sizeof *tile);
  no_barrier<<<1, 256>>>();
  past_the_end<<<1, 32>>>(tile);
  one_unwritten<<<1, 32>>>(tile);
  same_tile<<<1, 64>>>();
  odd_stride<<<1, 32>>>();
  half_a_warp<<<1, 32>>>(tile);
  cudaFree(tile);
}
