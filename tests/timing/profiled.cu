// Kernels whose counts can be worked out by hand, and pairs whose order on an H100 is known.
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, COUNT = SIDE * SIDE, ROUNDS = 3000 };

__global__ void arithmetic(const float *in, double *out) {
  float v = in[threadIdx.x];
  for (int i = 0; i < 10; i++) v = v * v + 0.25f;
  __syncthreads();
  out[threadIdx.x] = __shfl_xor_sync(~0u, v, 1) * 3.0;
}

__global__ void branching(float *out, int group, int rounds) {
  for (int i = 0; i < rounds; i++)
    if ((threadIdx.x / group + i) % 2) out[threadIdx.x] = i;
}

__global__ void cases(float *out) {
  switch (threadIdx.x % 4) {
  case 0: out[threadIdx.x] = 1;
  case 1: out[threadIdx.x + 32] = 2; break;
  default: out[threadIdx.x] = 3;
  }
}

__global__ void counting(unsigned *total, unsigned *tickets) {
  __shared__ unsigned bins[2];
  if (threadIdx.x < 2) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 2], threadIdx.x);
  atomicAdd(total, 1);
  if (threadIdx.x == 0) tickets[blockIdx.x] = atomicAdd(total + 8, 1);
}

__global__ void long_loop(const float *in, float *out, int rounds) {
  float sum = 0;
  for (int i = 0; i < rounds; i++) sum += in[i * 32 + threadIdx.x];
  out[threadIdx.x] = sum;
}

__global__ void hoarding(float *out) {
  __shared__ float tile[10000];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[threadIdx.x];
}

__global__ void naive(const float *in, float *out) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[col * SIDE + row + j] = in[(row + j) * SIDE + col];
}

template <int PAD> __global__ void tiled(const float *in, float *out) {
  __shared__ float tile[32][32 + PAD];
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(row + j) * SIDE + col];
  __syncthreads();
  col = blockIdx.y * 32 + threadIdx.x, row = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(row + j) * SIDE + col] = tile[threadIdx.x][threadIdx.y + j];
}

// Every block but one stays within bounds.
__global__ void stray(float *out, unsigned block) {
  out[blockIdx.x == block ? COUNT + threadIdx.x : blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

static float host[COUNT];

static void transposes(const float *in, float *out) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (auto kernel : {naive, tiled<0>, tiled<1>}) {
    cudaMemset(out, 0, sizeof host);
    cudaEventRecord(start);
    for (int i = 0; i < 2; i++) kernel<<<dim3(SIDE / 32, SIDE / 32), dim3(32, 8)>>>(in, out);
    cudaEventRecord(stop);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) wrong += host[i] != i % SIDE * SIDE + i / SIDE;
    printf("%d %.0f\n", wrong, 1e6 * milliseconds);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
}

static void overlap(float *in, float *out) {
  float *pinned;
  cudaMallocHost(&pinned, 2 * sizeof host);
  memset(pinned, 0, sizeof host);
  cudaStream_t up, down;
  cudaStreamCreate(&up);
  cudaStreamCreate(&down);
  cudaMemcpyAsync(in, pinned, sizeof host, cudaMemcpyHostToDevice, up);
  cudaMemcpyAsync(pinned + COUNT, out, sizeof host, cudaMemcpyDeviceToHost, down);
  hoarding<<<1, 32, 0, up>>>(in);
  cudaDeviceSynchronize();
  cudaStreamDestroy(up);
  cudaStreamDestroy(down);
  cudaFreeHost(pinned);
}

int main(int, char **argv) {
  float *in, *out;
  for (int i = 0; i < COUNT; i++) host[i] = i;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof host);
  if (!strcmp(argv[1], "small")) {
    counting<<<3, 64>>>((unsigned *)out, (unsigned *)out + 64);
    arithmetic<<<1, 64>>>(in, (double *)out);
    branching<<<1, 64>>>(out, 1, 6);
    branching<<<1, 64>>>(out, 32, 6);
    cases<<<1, 32>>>(out);
    long_loop<<<1, 32>>>(in, out, ROUNDS);
    hoarding<<<1, 128>>>(out);
  }
  if (!strcmp(argv[1], "transposes")) transposes(in, out);
  if (!strcmp(argv[1], "overlap")) overlap(in, out);
  if (!strcmp(argv[1], "stray"))
    for (unsigned block : {500, 501}) stray<<<COUNT / 256, 256>>>(out, block);
  cudaFree(in);
  cudaFree(out);
}
