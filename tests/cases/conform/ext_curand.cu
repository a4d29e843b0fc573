// The cuRAND device API: integers from XORWOW, Philox and MRG32k3a, with subsequences and skipping.
// needs: curand_kernel.h
#include <cstdio>
#include <curand_kernel.h>

constexpr int Blocks = 2, Threads = 45, N = Blocks * Threads, Draws = 6;

template <class State> __global__ void seed(State *states, unsigned long long value, unsigned long long offset) {
  int id = blockIdx.x * Threads + threadIdx.x;
  State s = {};
  curand_init(value, id, offset, &s);
  states[id] = s;
}

template <class State> __global__ void draw(State *states, unsigned *out, unsigned long long skip) {
  int id = blockIdx.x * Threads + threadIdx.x;
  State s = states[id];
  if (skip) skipahead(skip, &s);
  for (int i = 0; i < Draws; i++) out[id * Draws + i] = curand(&s);
  states[id] = s;
}

__global__ void fourAtOnce() {
  curandStatePhilox4_32_10_t s;
  curand_init(1234, 0, 1, &s);
  uint4 r = curand4(&s);
  printf("curand4 at offset 1: %08x %08x %08x %08x\n", r.x, r.y, r.z, r.w);
}

template <class State> void run(const char *name) {
  State *states;
  unsigned *d, h[N * Draws];
  cudaMalloc(&states, N * sizeof(State));
  cudaMalloc(&d, sizeof h);
  auto show = [&](const char *label, unsigned long long skip) {
    draw<<<Blocks, Threads>>>(states, d, skip);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    unsigned hash = 0;
    for (unsigned x : h) hash = hash * 31 + x;
    printf("%-8s %-9s %08x %08x %08x %08x hash %08x\n", name, label, h[0], h[1], h[Draws], h[N * Draws - 1], hash);
  };
  seed<<<Blocks, Threads>>>(states, 1234, 0);
  show("fresh", 0);
  show("continued", 0);
  show("skipped", 1000);
  seed<<<Blocks, Threads>>>(states, 1234, 2 * Draws + 1000);
  show("offset", 0);
  seed<<<Blocks, Threads>>>(states, 0xfedcba9876543210ull, 0);
  show("wide seed", 0);
  cudaFree(states);
  cudaFree(d);
}

int main() {
  run<curandStateXORWOW_t>("XORWOW");
  run<curandStatePhilox4_32_10_t>("Philox");
  run<curandStateMRG32k3a_t>("MRG32k3a");
  fourAtOnce<<<1, 1>>>();
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
// slow: yes
