// Work that nothing orders, though it may well run in order.
// may: global-uninit
#include <cstdio>
#include <unistd.h>

__global__ void produce(int *data) { data[threadIdx.x] = 1; }  // <- stream-race
__global__ void consume(const int *data, int *out) { out[threadIdx.x] = data[threadIdx.x]; }  // <- stream-race

static void CUDART_CB peek(void *data) { printf("%d\n", *(int *)data); }  // <- stream-race

// The race must be found although the readers are long done when the writer is submitted.
__global__ void many_readers(const int *from, int *to) { to[threadIdx.x] = *from; }  // <- stream-race
__global__ void unrelated() {}
__global__ void late_writer(int *to) { *to = 1; }  // <- stream-race
void overwrite_much_later() {
  int *memory;
  cudaStream_t reading, writing;
  cudaMalloc(&memory, 65 * sizeof(int));
  cudaMemset(memory, 0, sizeof(int));
  cudaStreamCreate(&reading);
  cudaStreamCreate(&writing);
  cudaDeviceSynchronize();
  many_readers<<<1, 64, 0, reading>>>(memory, memory + 1);
  unrelated<<<1, 1, 0, reading>>>();
  usleep(50000);
  late_writer<<<1, 1, 0, writing>>>(memory);
  cudaFree(memory);
}

// A flag does not cover the kernels that come after it.
__global__ void raise_flag(int *flag) {
  __threadfence();
  atomicExch(flag, 1);
}
__global__ void after_the_flag(int *to) { *to = 1; }  // <- stream-race
__global__ void trusts_the_flag(int *flag, int *value) {
  while (!atomicAdd(flag, 0)) {}
  __threadfence();
  *value = 2;  // <- stream-race
}
void flag_comes_too_early() {
  int *memory;
  cudaStream_t sender, receiver;
  cudaMalloc(&memory, 2 * sizeof(int));
  cudaMemset(memory, 0, 2 * sizeof(int));
  cudaStreamCreate(&sender);
  cudaStreamCreate(&receiver);
  raise_flag<<<1, 1, 0, sender>>>(memory);
  after_the_flag<<<1, 1, 0, sender>>>(memory + 1);
  trusts_the_flag<<<1, 1, 0, receiver>>>(memory, memory + 1);
  cudaFree(memory);
}

int main() {
  flag_comes_too_early();
  overwrite_much_later();
  int *device, *out, *pinned, *managed, pageable[32];
  cudaStream_t one, two;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreate(&two);
  cudaEventCreate(&event);
  cudaMalloc(&device, 128);
  cudaMalloc(&out, 128);
  cudaMallocHost(&pinned, 128);
  cudaMallocManaged(&managed, 128);

  // A memset of device memory returns at once, and a non-blocking stream does not wait for it.
  cudaMemset(device, 0, 128);  // <- stream-race
  consume<<<1, 32, 0, one>>>(device, out);
  cudaDeviceSynchronize();

  produce<<<1, 32, 0, one>>>(device);
  cudaMemcpy(pageable, device, 128, cudaMemcpyDeviceToHost);  // <- stream-race
  cudaDeviceSynchronize();

  cudaMemcpyAsync(device, pinned, 128, cudaMemcpyHostToDevice, two);  // <- stream-race
  pinned[3] = 7;  // <- stream-race
  cudaDeviceSynchronize();

  cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, two);  // <- stream-race
  cudaStreamSynchronize(one);
  printf("%d\n", pinned[0]);  // <- stream-race
  cudaDeviceSynchronize();

  cudaEventRecord(event, two);
  produce<<<1, 32, 0, two>>>(managed);
  cudaStreamWaitEvent(one, event);
  cudaLaunchHostFunc(one, peek, managed);
  cudaDeviceSynchronize();
}
