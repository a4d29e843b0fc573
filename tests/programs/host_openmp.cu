// OpenMP's threads take turns with one buffer. With an argument, one round has no turns.
#include <cstdio>
#include <omp.h>
__global__ void add_one(int *to) { to[threadIdx.x]++; }
int *m;
void use() {
  add_one<<<1, 4, 0, cudaStreamPerThread>>>(m);
  cudaStreamSynchronize(cudaStreamPerThread);
}
int main(int argc, char **) {
  cudaMallocManaged(&m, 16);
  cudaMemset(m, 0, 16);
  cudaDeviceSynchronize();
#pragma omp parallel num_threads(2)
  {
#pragma omp critical
    use();
#pragma omp barrier
#pragma omp single
    use();
    for (int turn = 0; turn < 2; turn++) {
      if (omp_get_thread_num() == turn || argc > 1) use();
#pragma omp barrier
    }
#pragma omp for ordered
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
      use();
    }
#pragma omp single
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(inout : m)
      use();
    }
  }
  printf("%d\n", m[0]);
  cudaFree(m);
}
