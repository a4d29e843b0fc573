// The checks see tensor copies and matrix products.
#include <cstdint>
#include <cuda.h>

__device__ float out[128];

__device__ void expect(uint32_t barrier) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;" ::"r"(barrier));
}
#define FETCH "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];"

__global__ void no_wait(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) float tile[128];
  __shared__ uint64_t barrier;
  uint32_t to = __cvta_generic_to_shared(tile), full = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) expect(full);
  if (threadIdx.x == 0) asm volatile(FETCH ::"r"(to), "l"(&map), "r"(full)); // <- shared-race
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x]; // <- shared-race
}

__global__ void tile_too_small(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) float tile[120];
  __shared__ uint64_t barrier;
  uint32_t to = __cvta_generic_to_shared(tile), full = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) expect(full);
  if (threadIdx.x == 0) asm volatile(FETCH ::"r"(to), "l"(&map), "r"(full)); // <- shared-oob
}

// The lower half of A is never written.
__global__ void half_a_matrix() {
  __shared__ uint32_t a[2][32];
  a[0][threadIdx.x] = 0;
  uint32_t upper = a[0][threadIdx.x];
  uint32_t lower = a[1][threadIdx.x]; // <- shared-uninit
  float d[4] = {};
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%4}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(upper), "r"(lower));
  out[threadIdx.x] = d[2];
}

__global__ void wrong_byte_count(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) float tile[128];
  __shared__ uint64_t barrier;
  uint32_t to = __cvta_generic_to_shared(tile), full = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(full));
  asm volatile(FETCH ::"r"(to), "l"(&map), "r"(full));
  asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra WAIT; }" ::"r"(full)); // <- deadlock
}

int main() {
  float *in;
  cudaMalloc(&in, 512);
  cudaMemset(in, 0, 512);
  CUtensorMap map;
  const cuuint64_t size = 128, no_pitch = 0;
  const cuuint32_t box = 128, step = 1;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, in, &size, &no_pitch, &box, &step, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  half_a_matrix<<<1, 32>>>();
  no_wait<<<1, 128>>>(map);
  tile_too_small<<<1, 128>>>(map);
  wrong_byte_count<<<1, 1>>>(map);
  cudaDeviceSynchronize();
}
