// A cuda::barrier that expects more threads than there are.
// needs: cuda/barrier
#include <cuda/barrier>

__global__ void one_short() {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x + 1);
  __syncthreads();
  barrier.arrive_and_wait(); // <- deadlock
}

int main() {
  one_short<<<1, 64>>>();
  cudaDeviceSynchronize();
}
