// Carries out a list of steps from a file, for test_race_oracle.py, which tells the arrays apart by
// their names. Prints what each signal's atomic returned.
#include <cstdio>
#include <cstdlib>
#include <cstring>

enum Kind { READ, WRITE, ATOMIC, BARRIER, CLUSTER_BARRIER, SYNCWARP, SHUFFLE, FENCE, UPDATE, LOAD, STORE };
enum { RELAXED, ACQUIRE, RELEASE, ACQ_REL };
enum { BLOCKS = 4, THREADS = 72, WORDS = 8, ARRAYS = 8, FLAGS = 4, MAX_STEPS = 1024 };

struct Step {
  unsigned kind, block, thread, target, offset, size, value, scope, order;
};

#define IN_SCOPE(before, after, ...)                                     \
  switch (step.scope) {                                                  \
  case 0: asm volatile(before ".cta" after __VA_ARGS__); break;          \
  case 1: asm volatile(before ".cluster" after __VA_ARGS__); break;      \
  case 2: asm volatile(before ".gpu" after __VA_ARGS__); break;          \
  default: asm volatile(before ".sys" after __VA_ARGS__);                \
  }
#define ADD(order) IN_SCOPE("atom." order, ".add.u32 %0, [%1], 1;", : "=r"(found) : "l"(flag) : "memory")
#define GET(order) IN_SCOPE("ld." order, ".u32 %0, [%1];", : "=r"(found) : "l"(flag) : "memory")
#define SET(order) IN_SCOPE("st." order, ".u32 [%0], %1;", :: "l"(flag), "r"(step.value + 1) : "memory")

// Returns how many writes the flag had before. A store is told that, since only its thread writes.
__device__ unsigned signal(const Step &step, unsigned *flag) {
  unsigned found = step.value;
  if (step.kind == LOAD && step.order == RELAXED) GET("relaxed")
  if (step.kind == LOAD && step.order == ACQUIRE) GET("acquire")
  if (step.kind == STORE && step.order == RELAXED) SET("relaxed")
  if (step.kind == STORE && step.order == RELEASE) SET("release")
  if (step.kind == UPDATE && step.order == RELAXED) ADD("relaxed")
  if (step.kind == UPDATE && step.order == ACQUIRE) ADD("acquire")
  if (step.kind == UPDATE && step.order == RELEASE) ADD("release")
  if (step.kind == UPDATE && step.order == ACQ_REL) ADD("acq_rel")
  return found;
}

template <class T> __forceinline__ __device__ void move(const Step &step, char *at) {
  T value;
  memset(&value, step.value, sizeof value);
  if (step.kind == WRITE)
    *(T *)at = value;
  else
    value = *(T *)at;
}

__forceinline__ __device__ void touch(const Step &step, void *array) {
  char *at = (char *)array + step.offset;
  if (step.kind == ATOMIC) IN_SCOPE("red.relaxed", ".add.u32 [%0], 0x01010101;", :: "l"(at) : "memory")
  else if (step.size == 1) move<char>(step, at);
  else if (step.size == 2) move<short>(step, at);
  else if (step.size == 4) move<int>(step, at);
  else if (step.size == 8) move<long long>(step, at);
  else move<int4>(step, at);
}

__noinline__ __device__ void touch_far(const Step &step, void *array) {
  touch(step, array);
}

__device__ unsigned flags[FLAGS];

__global__ void run(const Step *steps, int count, unsigned *tickets, int *a, int *b, int *c, int *d) {
  __shared__ __align__(16) int e[WORDS], f[WORDS], g[WORDS];
  extern __shared__ __align__(16) int h[];
  if (threadIdx.x < WORDS) e[threadIdx.x] = f[threadIdx.x] = g[threadIdx.x] = h[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < count; i++) {
    Step step = steps[i];
    if (step.kind == CLUSTER_BARRIER && step.block / 2 == blockIdx.x / 2) {
      step.order ? __cluster_barrier_arrive() : __cluster_barrier_arrive_relaxed();
      __cluster_barrier_wait();
    }
    if (step.block != blockIdx.x) continue;
    bool in_mask = step.thread / 32 == threadIdx.x / 32 && step.value >> threadIdx.x % 32 & 1;
    if (step.kind == BARRIER) __syncthreads();
    if (step.kind == SYNCWARP && in_mask) __syncwarp(step.value);
    if (step.kind == SHUFFLE && in_mask) __shfl_sync(step.value, i, threadIdx.x % 32);
    if (step.thread != threadIdx.x) continue;
    if (step.kind == FENCE) IN_SCOPE("fence.acq_rel", ";", ::: "memory")
    if (step.kind >= UPDATE) tickets[i] = signal(step, flags + step.target);
    if (step.kind > ATOMIC) continue;
    switch (step.target) {
    case 0: touch(step, a); break;
    case 1: touch(step, b); break;
    case 2: touch(step, c); break;
    case 3: touch_far(step, d); break;
    case 4: touch(step, e); break;
    case 5: touch(step, f); break;
    case 6: touch_far(step, g); break;
    case 7: touch(step, h); break;
    }
  }
}

int main(int argc, char **argv) {  // the file, and the blocks in a cluster
  static Step steps[MAX_STEPS];
  static unsigned tickets[MAX_STEPS];
  int count = fread(steps, sizeof(Step), MAX_STEPS, fopen(argv[1], "rb"));
  void *memory[6];
  for (void *&one : memory) {
    cudaMalloc(&one, sizeof steps);
    cudaMemset(one, 0, sizeof steps);
  }
  cudaMemcpy(memory[0], steps, sizeof steps, cudaMemcpyHostToDevice);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {(unsigned)atoi(argv[2]), 1, 1};
  cudaLaunchConfig_t config = {BLOCKS, THREADS, WORDS * 4, 0, &cluster, 1};
  cudaLaunchKernelEx(&config, run, (const Step *)memory[0], count, (unsigned *)memory[1],
                     (int *)memory[2], (int *)memory[3], (int *)memory[4], (int *)memory[5]);
  cudaMemcpy(tickets, memory[1], sizeof tickets, cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; i++) printf("%u\n", tickets[i]);
  for (void *one : memory) cudaFree(one);
}
