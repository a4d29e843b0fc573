// Everything that legitimately differs between a GPU and the emulator. An argument spoils the
// launch with that number.
#include <chrono>
#include <cstdio>
#include <cstdlib>

constexpr int N = 256;

struct Particle {
  char tag;  // padding follows
  double mass;
  float3 position;
  int *cell;
};

__device__ short table[4][8];
__managed__ unsigned total;

__global__ void waves(float *out, double *wide, float shift) {
  int i = threadIdx.x;
  out[i] = sinf(i * 0.37f) * expf(i * 0.01f) + (i == 70 ? shift : 0);
  wide[i] = exp(i * 0.013);
}

__global__ void place(Particle *particles, int *cells, int stray) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  particles[i] = {char(i), i * 0.5, make_float3(i, -i, 0), cells + i + (i == 100 ? stray : 0)};
}

__global__ void fill_table(int extra) {
  table[threadIdx.y][threadIdx.x] = threadIdx.x - 10 * threadIdx.y - (threadIdx.y == 2) * extra;
  atomicAdd(&total, 1);
}

__global__ void compact(int *kept, int *count, int bias) {
  int i = N - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  if (i % 3 == 0) kept[atomicAdd(count, 1)] = i + (i == 30 ? bias : 0);
}

__global__ void weigh(int *weighted, const int *kept, const int *count, int factor) {
  if (threadIdx.x < *count) weighted[threadIdx.x] = kept[threadIdx.x] * threadIdx.x * factor;
}

__global__ void sum(float *result, float scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(result, scale * (i % 2 ? 1e4f : -1e4f) + scale * 0.37f * (i % 7));
}

__global__ void grow(int **blocks) {
  blocks[threadIdx.x] = static_cast<int *>(malloc(16));
  free(blocks[threadIdx.x]);
  printf("thread %d\n", 63 - threadIdx.x);
}

template <class T> T *allocate(int count) {
  T *memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

int main(int argc, char **argv) {
  int spoiled = argc > 1 ? atoi(argv[1]) : -1;
  auto start = std::chrono::steady_clock::now();
  float *out = allocate<float>(2 * N), *result = allocate<float>(1);
  double *wide = allocate<double>(N);
  int *cells = allocate<int>(N), *kept = allocate<int>(N), *count = allocate<int>(1);
  Particle *particles = allocate<Particle>(N);
  int **blocks = allocate<int *>(64);
  cudaMemset(count, 0, sizeof *count);
  cudaMemset(result, 0, sizeof *result);

  waves<<<1, N>>>(out, wide, spoiled == 0 ? 0.001f : 0);
  place<<<N / 64, 64>>>(particles, cells, spoiled == 1);
  fill_table<<<1, dim3(8, 4)>>>(spoiled == 2);
  compact<<<N / 32, 32>>>(kept, count, spoiled == 3);
  weigh<<<1, N>>>(cells, kept, count, spoiled == 4 ? 3 : 2);
  sum<<<N / 32, 32>>>(result, spoiled == 5 ? 1000 : 1);
  grow<<<1, 64>>>(blocks);
  if (spoiled == 7) waves<<<1, N>>>(out, wide, 0);

  float last;
  cudaMemcpy(&last, out + N - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  printf("%u threads, last %.6f, at %p, in %.3f ms\n", total + (spoiled == 8), last, out, took.count());
  for (void *memory : std::initializer_list<void *>{out, result, wide, cells, kept, count, particles, blocks})
    cudaFree(memory);
  return spoiled == 9;
}
