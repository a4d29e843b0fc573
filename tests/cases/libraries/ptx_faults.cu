// The checks see what inline PTX and cooperative groups do.
// may: shared-uninit
// options: --keep-going
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ __align__(16) unsigned out[64];

__global__ void beyond_array() {
  __shared__ unsigned cells[32];
  unsigned address = __cvta_generic_to_shared(&cells[threadIdx.x]);
  asm volatile("st.shared.u32 [%0 + 4], 1;" ::"r"(address)); // <- shared-oob
}

__global__ void misaligned_vector() {
  unsigned a, b;
  asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(out + 1)); // <- misaligned
}

__global__ void misaligned_rows() {
  __shared__ __align__(16) unsigned rows[32][5];
  for (unsigned &word : rows[threadIdx.x]) word = 0;
  __syncwarp();
  unsigned address = __cvta_generic_to_shared(rows[threadIdx.x]), word;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(word) : "r"(address)); // <- misaligned
}

__global__ void unwritten() {
  __shared__ unsigned cells[32];
  unsigned address = __cvta_generic_to_shared(&cells[threadIdx.x]), value;
  asm volatile("ld.shared.u32 %0, [%1]; popc.b32 %0, %0;" : "=r"(value) : "r"(address)); // <- shared-uninit
  out[threadIdx.x] = value;
}

__global__ void tile_too_small() {
  __shared__ unsigned cells[32];
  cells[threadIdx.x] = 1; // <- shared-race
  cg::tiled_partition<16>(cg::this_thread_block()).sync();
  out[threadIdx.x] = cells[threadIdx.x ^ 16]; // <- shared-race
}

__global__ void ordinary_launch() {
  cg::this_grid().sync(); // <- assert
}

int main() {
  for (auto kernel : {beyond_array, misaligned_vector, misaligned_rows, unwritten, tile_too_small,
                      ordinary_launch})
    kernel<<<1, 32>>>();
  cudaDeviceSynchronize();
}
