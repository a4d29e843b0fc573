// An mbarrier orders what came before a thread's last arrival, and only for those who wait.
#include <cuda_pipeline_primitives.h>

__device__ void wait_for(__mbarrier_t *barrier, __mbarrier_token_t token) {
  while (!__mbarrier_test_wait(barrier, token)) {
  }
}

__global__ void late_store(const int *in, int *out) {
  __shared__ int copied[3][64], between[64], late[64];
  __shared__ __mbarrier_t full;
  int t = threadIdx.x;
  if (t == 0) __mbarrier_init(&full, 64);
  late[t] = 0;
  __syncthreads();
  for (int row = 0; row < 3; row++) {
    __pipeline_memcpy_async(&copied[row][t], in + t, 4);
    __pipeline_arrive_on(&full);
  }
  between[t] = t;
  __mbarrier_token_t token = __mbarrier_arrive(&full);
  late[t] = t + 1; // <- shared-race
  wait_for(&full, token);
  out[t] = copied[0][63 - t] + copied[2][63 - t] + between[63 - t];
  out[t] += late[63 - t]; // <- shared-race
}

__global__ void no_wait(int *out) {
  __shared__ int early[64];
  __shared__ __mbarrier_t full;
  int t = threadIdx.x;
  if (t == 0) __mbarrier_init(&full, 64);
  __syncthreads();
  early[t] = t; // <- shared-race
  __mbarrier_token_t token = __mbarrier_arrive(&full);
  if (t == 63) *out = early[0]; // <- shared-race
  wait_for(&full, token);
}

// One thread can arrive for the next phase before the other has seen this one end.
__global__ void one_wait_per_round() {
  __shared__ int cells[2];
  __shared__ __mbarrier_t round;
  int own = threadIdx.x / 32;
  if (threadIdx.x == 0) __mbarrier_init(&round, 2), cells[0] = cells[1] = 0;
  __syncthreads();
  for (int i = 0; threadIdx.x % 32 == 0 && i < 2; i++) {
    int theirs = cells[1 - own]; // <- shared-race
    wait_for(&round, __mbarrier_arrive(&round));
    cells[own] = theirs + 1; // <- shared-race
  }
}

int main() {
  int *in, *out;
  cudaMalloc(&in, 256), cudaMalloc(&out, 256), cudaMemset(in, 0, 256);
  late_store<<<1, 64>>>(in, out);
  no_wait<<<1, 64>>>(out);
  one_wait_per_round<<<1, 64>>>();
  cudaFree(in), cudaFree(out);
}
