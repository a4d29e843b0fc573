// A block arrives at a barrier in the shared memory of a partner that may have ended. Every block
// of the launch still runs: the assert at the end would be a second finding.
// seeds: no
#include <cassert>

__global__ void __cluster_dims__(2, 1, 1) late(int *done) {
  __shared__ unsigned long long barrier;
  unsigned own = __cvta_generic_to_shared(&barrier), remote;
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(own));
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
  if (blockIdx.x % 2) {
    for (int i = 0; i < 8; i++) __nanosleep(100);
    asm volatile("mapa.shared::cluster.u32 %0, %1, 0;" : "=r"(remote) : "r"(own));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote));  // <- shared-oob
  }
  atomicAdd(done, 1);
}

__global__ void check(int *done) { assert(*done == 16); }

int main() {
  int *done;
  cudaMalloc(&done, sizeof *done);
  cudaMemset(done, 0, sizeof *done);
  late<<<16, 1>>>(done);
  check<<<1, 1>>>(done);
  cudaFree(done);
}
