// Work that is ordered, by each rule that CUDA has.
#include <cstdio>
#include <thread>
#include <vector>

__global__ void add(int *data, int term) { data[threadIdx.x] += term; }

__global__ void signal(volatile int *flag, int *data) {
  *data = 9;
  __threadfence_system();
  *flag = 1;
}

// A flag covers the earlier kernels of its stream too, however late the reader is submitted.
__global__ void store_seven(int *to) { *to = 7; }
__global__ void raise_flag(int *flag) {
  __threadfence();
  atomicExch(flag, 1);
}
__global__ void add_after_flag(int *flag, int *value) {
  while (!atomicAdd(flag, 0)) {}
  __threadfence();
  ++*value;
}
void hand_over_by_flag() {
  int *memory;
  cudaStream_t sender, receiver;
  cudaMalloc(&memory, 3 * sizeof(int));
  cudaMemset(memory, 0, 3 * sizeof(int));
  cudaStreamCreate(&sender);
  cudaStreamCreate(&receiver);
  store_seven<<<1, 1, 0, sender>>>(memory);
  raise_flag<<<1, 1, 0, sender>>>(memory + 1);
  store_seven<<<1, 1, 0, sender>>>(memory + 2);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  add_after_flag<<<1, 1, 0, receiver>>>(memory + 1, memory);
  store_seven<<<1, 1, 0, receiver>>>(memory);
  cudaFree(memory);
}

int main() {
  hand_over_by_flag();
  int *device, *managed, *pinned, pageable[32] = {};
  cudaStream_t one, two;
  cudaEvent_t event;
  cudaStreamCreate(&one);
  cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaMalloc(&device, 128);
  cudaMallocManaged(&managed, 1024);
  cudaMallocHost(&pinned, 128);

  cudaMemcpyAsync(device, pageable, 128, cudaMemcpyHostToDevice, one);
  pageable[0] = 100;  // the copy has taken its bytes already
  add<<<1, 32>>>(device, 1);
  add<<<1, 32, 0, one>>>(device, 2);
  cudaEventRecord(event, one);
  while (cudaEventQuery(event) == cudaErrorNotReady) {}
  add<<<1, 32, 0, two>>>(device, 4);
  cudaMemcpyAsync(pageable, device, 128, cudaMemcpyDeviceToHost, two);
  cudaStreamSynchronize(two);
  printf("%d\n", pageable[0]);

  for (int i = 0; i < 256; i++) managed[i] = 0;
  add<<<1, 32, 0, one>>>(managed, 1);
  add<<<1, 32, 0, two>>>(managed + 32, 2);
  managed[64] = 3;  // no kernel touches this part
  cudaStreamSynchronize(two);
  printf("%d\n", managed[32]);
  cudaFree(device);  // waits for everything
  printf("%d\n", managed[0]);

  pinned[0] = 0;
  signal<<<1, 1, 0, two>>>(pinned, pinned + 1);
  while (!*(volatile int *)pinned) {}
  printf("%d\n", pinned[1]);

  std::vector<std::thread> threads;
  for (int i = 0; i < 4; i++)
    threads.emplace_back([=] {
      int *mine = managed + 128 + 32 * i;
      for (int round = 0; round < 20; round++) {
        mine[0]++;
        add<<<1, 32, 0, cudaStreamPerThread>>>(mine, 1);
        cudaStreamSynchronize(cudaStreamPerThread);
      }
    });
  for (std::thread &thread : threads) thread.join();
  printf("%d\n", managed[128 + 96]);
  cudaFree(managed);
  cudaFreeHost(pinned);
}
