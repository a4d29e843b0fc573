// A chaotic map, in which one rounding error grows from launch to launch until nothing is alike.
// An argument spoils the launch with that number.
#include <cstdio>
#include <cstdlib>

constexpr int N = 64, STEPS = 40;

__global__ void step(float *x, float offset) {
  float value = x[threadIdx.x];
  x[threadIdx.x] = 3.95f * value * (1 - value) * (0.95f + 0.05f * __cosf(value)) + offset;
}

int main(int argc, char **argv) {
  int spoiled = argc > 1 ? atoi(argv[1]) : -1;
  float *x;
  cudaMallocManaged(&x, N * sizeof *x);
  for (int i = 0; i < N; i++) x[i] = 0.1f + 0.8f * i / N;
  for (int i = 0; i < STEPS; i++) step<<<1, N>>>(x, i == spoiled ? 0.001f : 0);
  cudaDeviceSynchronize();
  printf("%.3f\n", x[0]);
  cudaFree(x);
}
