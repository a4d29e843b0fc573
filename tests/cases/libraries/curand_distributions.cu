// cuRAND's distributions, with states kept in global memory as its manual does.
// The .out is what an H100 printed.
// needs: curand_kernel.h
#include "show.h"
#include <curand_kernel.h>

constexpr int Threads = 64, Draws = 20, Kinds = 8;

template <class State> __global__ void seed(State *states) { curand_init(42, threadIdx.x, 0, &states[threadIdx.x]); }

template <class State> __global__ void draw(State *states, double *sums) {
  State state = states[threadIdx.x];
  double own[Kinds] = {};
  for (int i = 0; i < Draws; i++) {
    own[0] += curand_uniform(&state);
    own[1] += curand_uniform_double(&state);
    own[2] += curand_normal(&state);
    own[3] += curand_normal_double(&state);
    own[4] += curand_log_normal(&state, 0.f, .5f);
    own[5] += curand_normal2(&state).y;
    own[6] += curand_poisson(&state, 4.5);
    own[7] += curand_poisson(&state, 5000.);
  }
  for (int kind = 0; kind < Kinds; kind++) atomicAdd(&sums[kind], own[kind]);
  states[threadIdx.x] = state;
}

__global__ void quasirandom(unsigned *directions) {
  for (int bit = 0; bit < 32; bit++) directions[bit] = 1u << (31 - bit);
  curandStateSobol32_t plain;
  curandStateScrambledSobol32_t scrambled;
  curand_init(directions, 5, &plain);
  curand_init(directions, 0x12345678u, 5, &scrambled);
  unsigned first = curand(&plain);
  printf("Sobol    %08x %.6f %.3f\n", first, curand_uniform(&plain), curand_normal(&scrambled));
}

template <class State> void run(const char *name) {
  State *states;
  double *sums;
  cudaMalloc(&states, Threads * sizeof(State));
  cudaMallocManaged(&sums, Kinds * sizeof *sums);
  cudaMemset(sums, 0, Kinds * sizeof *sums);
  seed<<<1, Threads>>>(states);
  for (int round = 0; round < 2; round++) draw<<<1, Threads>>>(states, sums);
  cudaDeviceSynchronize();
  printf("%-8s", name);
  for (int kind = 0; kind < Kinds; kind++) printf(" %.*f", kind < 2 ? 8 : 4, sums[kind] / (2 * Threads * Draws));
  puts("");
  cudaFree(states);
  cudaFree(sums);
}

int main() {
  run<curandState>("XORWOW");
  run<curandStatePhilox4_32_10_t>("Philox");
  run<curandStateMRG32k3a>("MRG32k3a");
  unsigned *directions = unwritten<unsigned>(32);
  quasirandom<<<1, 1>>>(directions);
  cudaFree(directions);
}
// slow: yes
