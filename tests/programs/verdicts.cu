// Scenes for `cuemu verify` and for witnesses. The argument names one.
#include <cstdio>
#include <cstring>
#include <cuda/atomic>
#include <thread>

__device__ int lock;

__global__ void histogram(int *cells) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 4], 1);
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd(&cells[threadIdx.x], atomicExch(&bins[threadIdx.x], 0));
}

__global__ void sum(float *total, float step) { atomicAdd(total, step * threadIdx.x); }

__global__ void locked(int *cells) {
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  cells[0] += blockIdx.x;
  __threadfence();
  atomicExch(&lock, 0);
}

// Only one of the 120 orders leaves the array.
__global__ void unlucky(int *cells) {
  int ticket = atomicAdd(&cells[0], 1);
  cells[1 + blockIdx.x] = ticket == (blockIdx.x * 3 + 2) % 5;
}
__global__ void count_hits(int *cells) {
  cells[cells[1] + cells[2] + cells[3] + cells[4] + cells[5] == 5 ? 8 : 0] = 0;
}

__global__ void counts_tries(int *cells) {
  int tries = 0;
  if (blockIdx.x == 0) atomicExch(&lock, 1);
  while (!atomicAdd(&lock, 0)) tries++;
  cells[blockIdx.x] = tries;
}

__global__ void store_buffering(int *cells) {
  using Word = cuda::atomic_ref<int, cuda::thread_scope_device>;
  Word(cells[blockIdx.x]).store(1, cuda::memory_order_relaxed);
  cells[2 + blockIdx.x] = Word(cells[1 - blockIdx.x]).load(cuda::memory_order_relaxed);
}

__global__ void last_wins(int *cells, int value) { atomicExch(cells, value); }
__global__ void timed(int *cells) { cells[0] = clock64() < 0; }
__global__ void same_value(int *cells) { cells[0] = 1; }

// On a GPU, two blocks may share a multiprocessor.
__global__ void per_multiprocessor(int *cells) {
  unsigned place;
  asm("mov.u32 %0, %%smid;" : "=r"(place));
  cells[place % 8]++;
}

__global__ void absent_lane(int *cells) { cells[__shfl_down_sync(1, 0, 1) & 1] = 1; }

static void allocate_in_stream_order(int *cells) {
  cudaStream_t allocating, other;
  cudaStreamCreate(&allocating);
  cudaStreamCreate(&other);
  int *late;
  last_wins<<<1, 1, 0, allocating>>>(cells, 1);
  cudaMallocAsync(&late, sizeof(int), allocating);
  last_wins<<<1, 1, 0, other>>>(late, 1);
  cudaDeviceSynchronize();
  cudaFree(late);
}

__global__ void one_sided(int *cells) {
  if (blockIdx.x == 0) {
    cells[0] = 1;
    __threadfence();
    atomicExch(&lock, 1);
  } else {
    while (!atomicAdd(&lock, 0)) {}
    cells[1] = cells[0];
  }
}

// The blocks are too far apart for a random schedule to swap them.
__global__ void far_race(int *cells) {
  if (blockIdx.x == 0) cells[1] = 7;
  if (blockIdx.x == 299) cells[0] = cells[1];
}

__global__ void lost_update(int *cells) { cells[0] += 1; }
__global__ void idle_race(int *cells) { cells[7] = threadIdx.x; }

__global__ void late_race(int *cells) {
  __shared__ int own[32];
  own[threadIdx.x] = 0;
  for (int i = 0; i < 4000; i++) own[threadIdx.x] += i & 1;
  cells[0] += own[threadIdx.x] / 2000;
}

int main(int, char **arguments) {
  auto is = [&](const char *scene) { return strcmp(arguments[1], scene) == 0; };
  int *cells;
  cudaMallocManaged(&cells, 8 * sizeof(int));
  memset(cells, 0, 8 * sizeof(int));
  if (is("histogram")) histogram<<<40, 64>>>(cells);
  if (is("exact_sum")) sum<<<40, 64>>>((float *)cells, 0.25f);
  if (is("rounded_sum")) sum<<<40, 64>>>((float *)cells, 0.1f);
  if (is("locked")) locked<<<3, 1>>>(cells);
  if (is("unlucky")) unlucky<<<5, 1>>>(cells), count_hits<<<1, 1>>>(cells);
  if (is("counts_tries")) counts_tries<<<2, 1>>>(cells);
  if (is("store_buffering")) store_buffering<<<2, 1>>>(cells);
  if (is("timed")) timed<<<1, 1>>>(cells);
  if (is("same_value")) same_value<<<1, 2>>>(cells);
  if (is("per_multiprocessor")) per_multiprocessor<<<2, 1>>>(cells);
  if (is("absent_lane")) absent_lane<<<1, 1>>>(cells);
  if (is("early_use")) allocate_in_stream_order(cells);
  if (is("one_sided")) one_sided<<<2, 1>>>(cells);
  if (is("far_race")) far_race<<<300, 1>>>(cells);
  if (is("lost_update")) lost_update<<<2, 1>>>(cells);
  if (is("idle_race")) idle_race<<<1, 2>>>(cells);
  if (is("late_race")) late_race<<<1, 32>>>(cells);
  if (is("host_thread")) std::thread([&] { last_wins<<<1, 1>>>(cells, 1); }).join();
  if (is("host_race")) same_value<<<1, 1>>>(cells), printf("%d ", cells[0]);
  if (is("polls")) last_wins<<<1, 1>>>(cells, 1), (void)cudaStreamQuery(0);
  for (int value = 1; is("streams") && value <= 2; value++) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    last_wins<<<1, 1, 0, stream>>>(cells, value);
    cudaStreamDestroy(stream);
  }
  cudaDeviceSynchronize();
  printf("%d\n", cells[0]);
  cudaFree(cells);
}
