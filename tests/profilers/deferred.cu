// Repeated launches, and what a program may do after it has waited for them.
#include <cstdio>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

const int blocks = 512, count = blocks * 256, rounds = 6;

// One block of the grid, which the sample does not have, can be made to write past the end.
__global__ void add(int *array, int step, int stray) {
  array[blockIdx.x * blockDim.x + threadIdx.x] += step;
  if (blockIdx.x == stray && threadIdx.x == 0) array[count] = 0;
}

__global__ void speaking(int *array) {
  if (++array[blockIdx.x * blockDim.x + threadIdx.x] == rounds && blockIdx.x == 2 && !threadIdx.x) printf("spoke\n");
}

// The last block is in the sample, and waits for one that is not.
__global__ void waiting(volatile int *flag) {
  if (blockIdx.x == 2 && !threadIdx.x) *flag = 1;
  while (blockIdx.x == gridDim.x - 1 && !*flag) continue;
}

// It stands for a library that cuemu has not compiled, such as MPI.
int read_unseen(const int *address) {
  int value;
#ifdef __x86_64__
  asm volatile("movl (%1), %0" : "=r"(value) : "r"(address) : "memory");
#else
  asm volatile("ldr %w0, [%1]" : "=r"(value) : "r"(address) : "memory");
#endif
  return value;
}

void print_sum(const int *array) {
  static int copy[count];
  long sum = 0;
  cudaMemcpy(copy, array, sizeof copy, cudaMemcpyDefault);
  for (int value : copy) sum += value;
  printf("sum %g\n", (double)sum / count);
}

void repeat(const std::string &then, pthread_barrier_t *meeting) {
  int *array, *flag;
  cudaMalloc(&flag, sizeof(int));
  cudaMemset(flag, 0, sizeof(int));
  if (then == "managed") cudaMallocManaged(&array, count * sizeof(int));
  else cudaMalloc(&array, count * sizeof(int));
  cudaMemset(array, 0, count * sizeof(int));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  if (meeting) pthread_barrier_wait(meeting);
  cudaEventRecord(start);
  for (int i = 0; i < rounds; i++) {
    if (then == "speak") speaking<<<blocks, 256>>>(array);
    else add<<<blocks, 256>>>(array, 1, then == "stray" ? 2 : -1);
    cudaDeviceSynchronize();
  }
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float time;
  cudaEventElapsedTime(&time, start, stop);
  printf("time %.6f\n", time);
  if (then == "other") add<<<blocks, 256>>>(array, 10, -1);
  if (then == "pool") cudaFreeAsync(flag, 0), flag = nullptr;
  if (then == "pool" || then == "copy" || then == "other" || then == "stray") print_sum(array);
  if (then == "managed") printf("element %d\n", array[600]);
  if (then == "beside") waiting<<<blocks, 32>>>(flag);
  if (then == "library" || then == "beside") printf("element %d\n", read_unseen(array + 600));
  cudaFree(flag);
  cudaFree(array);
  if (then == "twice") cudaFree(array);
  if (then == "freed") add<<<blocks, 256>>>(array, 1, -1);
  if (then == "reset") cudaDeviceReset();
}

// Both processes have begun to use CUDA before either ends.
void share() {
  auto *meeting = (pthread_barrier_t *)mmap(nullptr, sizeof(pthread_barrier_t), PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_barrierattr_t shared;
  pthread_barrierattr_init(&shared);
  pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(meeting, &shared, 2);
  bool is_parent = fork();
  repeat("nothing", meeting);
  if (is_parent) wait(nullptr);
}

int main(int, char **argv) {
  if (std::string(argv[1]) == "share") share();
  else repeat(argv[1], nullptr);
}
