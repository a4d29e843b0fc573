// Scenes for test_checked_limits.py, chosen by the first argument. A scene that ends prints "done".
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

// The library keeps its own names behind a prefix.
void ticks_skip_to(uint64_t tick) __asm__("cuemu.ticks_skip_to");
uint64_t ticks_now() __asm__("cuemu.ticks_now");

enum { THREADS = 64, BLOCKS = 300, COUNT = THREADS * BLOCKS };
#define RANK (blockIdx.x * blockDim.x + threadIdx.x)

// ---- Counters that wrap ----

__global__ void rotate(int *data, int rounds, int careless_round) {
  __shared__ int tile[THREADS];
  int value = data[RANK];
  for (int round = 0; round < rounds; round++) {
    tile[threadIdx.x] = value;
    __syncthreads();
    value = tile[(threadIdx.x + 1) % THREADS] + tile[0] % 2;
    if (round != careless_round) __syncthreads();
  }
  data[RANK] = value;
}

__global__ void set_bytes(char *data) { data[RANK] = 1; }
__global__ void set_first(int *data) { *data = RANK; }
__global__ void copy(const int *from, int *to, int shift) { to[RANK] = from[(RANK + shift) % COUNT] + 1; }

static void wrap_ticks(int *a, int *b) {
  for (int lap = 0; lap < 2; lap++) {
    ticks_skip_to((1ULL << 32) - 5000);
    rotate<<<BLOCKS, THREADS>>>(a, 2, -1);
    set_bytes<<<BLOCKS, THREADS>>>((char *)b);
    cudaDeviceSynchronize();
    rotate<<<BLOCKS, THREADS>>>(a, 2, -1);
    rotate<<<BLOCKS / 4, THREADS>>>(b, 2, -1);
    cudaDeviceSynchronize();
    if (ticks_now() > 1 << 30) abort();
  }
}

// ---- Wild writes ----

__noinline__ __device__ void scribble(int *at, long long stride) {
  for (int i = -2000; i < 2000; i++) at[i * stride] = -1;
}

__global__ void write_wildly(int *global, int *host, long long stride) {
  __shared__ int fixed[4];
  extern __shared__ int dynamic[];
  int local[4];
  for (int i = -2000; i < 2000; i++) {
    fixed[i * stride] = dynamic[i * stride] = local[i * stride] = global[i * stride] = -1;
    *(int *)((uintptr_t)fixed + i * stride * 4) = -1;
    *(int *)((uintptr_t)local + i * stride * 4) = -1;
    *(int *)((uintptr_t)global + i * stride * 4) = -1;
    atomicExch(dynamic + i * stride, -1);
  }
  for (int *start : {fixed, dynamic, local, global, host}) scribble(start, stride);
  memset(local, -1, stride + 1000);
  memcpy(fixed, global, stride + 1000);
}

// ---- Long kernels, and spins ----

__global__ void compute_long(int *out, int rounds) {
  unsigned state = threadIdx.x + 1;
  for (int i = 0; i < rounds; i++) state = state * 1664525 + 1013904223;
  while (out[1] < rounds / 8) out[1]++;
  *out = state;
}

// The inner loops repeat their states long before the outer one has a new one.
__global__ void compute_nested(int *out, int side) {
  unsigned state = 1;
  for (int i = 0; i < side; i++)
    for (int j = 0; j < side; j++)
      for (int k = 0; k < side; k++)
        for (int l = 0; l < 50; l++) state = state * 1664525 + out[1];
  *out = state;
}

__global__ void wait_for_slow_block(int *flag, int rounds) {
  unsigned state = 1;
  if (blockIdx.x == 0)
    while (!atomicAdd(flag, 0)) continue;
  else
    for (int i = 0; i < rounds; i++) state = state * 1664525 + 1013904223;
  atomicExch(flag, state | 1);
}

__global__ void spin(int *flag, int how) {
  __shared__ int shared_flag;
  if (threadIdx.x == 0) shared_flag = 0;
  __syncthreads();
  if (how == 0) while (!*(volatile int *)flag) continue;
  if (how == 1) while (!atomicAdd(flag, 0)) continue;
  if (how == 2) while (!*flag) continue;
  if (how == 3) while (atomicCAS(flag, 0, 1)) continue;
  if (how == 4) while (!atomicOr(&shared_flag, 0)) continue;
  if (how == 5) while (!shared_flag) __syncthreads();
  if (how == 6) while (!__any_sync(~0U, *flag)) continue;
  if (how == 7)
    for (int sum = 0; !sum;)
      for (int i = 0; i < 16; i++) sum += flag[i];
  if (how == 8)
    for (int2 seen = {}; !seen.x;) seen = {*(volatile int *)flag, 1};
}

// ---- Inputs, which need no stamps only while nothing can write them ----

struct Pair {
  const int *from;
  int **to;
};

__global__ void copy_indirectly(Pair pair) { (*pair.to)[RANK] = pair.from[(RANK + 1) % COUNT] + 1; }
__global__ void set_half(int *data) {
  if (RANK < COUNT / 2) data[RANK] = 1;
}

int main(int argc, char **argv) {
  auto is = [&](const char *scene) { return strcmp(argv[1], scene) == 0; };
  int number = argc > 2 ? atoi(argv[2]) : 0, *a, *b, *fresh, *managed;
  static int host[4];
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  for (int **array : {&a, &b, &fresh}) cudaMalloc(array, COUNT * 4);
  for (int *array : {a, b}) cudaMemset(array, 0, COUNT * 4);
  cudaMallocManaged(&managed, COUNT * 4);
  cudaDeviceSynchronize();

  if (is("wrap")) wrap_ticks(a, b);
  if (is("wrap") && number == 1) rotate<<<1, THREADS>>>(a, 2, 0);
  if (is("wrap") && number == 2) set_first<<<2, 1>>>(a);
  if (is("wrap") && number == 3) copy<<<BLOCKS, THREADS>>>(fresh, a, 0);
  if (is("epochs")) rotate<<<3, THREADS>>>(a, 300, number);
  if (is("wild")) {
    for (long long stride : {1, 67, 4099, 1 << 18}) write_wildly<<<1, 1, 16>>>(b, host, stride);
    rotate<<<BLOCKS, THREADS>>>(a, 2, -1);
  }
  if (is("long")) compute_long<<<1, 1>>>(a, 50000000);
  if (is("long")) compute_nested<<<1, 1>>>(a, 80);
  if (is("long")) wait_for_slow_block<<<2, 1>>>(b, 30000000);
  if (is("spin")) spin<<<2, THREADS>>>(a, number);
  if (is("alias")) copy<<<BLOCKS, THREADS>>>(a, a, number);
  if (is("indirect")) {
    cudaMemcpy(b, &a, sizeof a, cudaMemcpyHostToDevice);
    copy_indirectly<<<BLOCKS, THREADS>>>({a, (int **)b});
  }
  if (is("streams")) {
    copy<<<BLOCKS, THREADS, 0, streams[0]>>>(a, b, 0);
    set_first<<<1, 1, 0, streams[1]>>>(a + COUNT - 1);
  }
  if (is("host")) {
    copy<<<BLOCKS, THREADS>>>(managed, b, 0);
    managed[COUNT - 1] = 1;
  }
  if (is("half")) {
    set_half<<<BLOCKS, THREADS>>>(fresh);
    copy<<<BLOCKS / 2, THREADS>>>(fresh, a, number);
  }
  cudaDeviceSynchronize();
  int last;
  cudaMemcpy(&last, a + COUNT - 1, 4, cudaMemcpyDeviceToHost);
  printf("done %d %d\n", host[0], is("wild") ? last : 0);
  for (int *array : {a, b, fresh, managed}) cudaFree(array);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}
