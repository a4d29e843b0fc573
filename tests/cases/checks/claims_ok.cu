// Allocations in stream order, and work in the default stream, that their users wait for.
#include <cstdio>
#include <vector>

struct Buffers {
  int *each[2];
};

__global__ void fill(Buffers buffers, int own) { buffers.each[own][threadIdx.x] = own + 1; }
__global__ void add(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }

int main() {
  std::vector<int> values(1 << 16, 10);
  int *sums, *spare, *unused;
  cudaMalloc(&sums, 4 << 16);
  cudaMalloc(&spare, 256);
  cudaMemcpy(sums, values.data(), 4 << 16, cudaMemcpyHostToDevice);
  cudaMemset(spare + 32, 0, 128);

  cudaStream_t streams[2];
  cudaEvent_t filled;
  Buffers buffers;
  cudaEventCreate(&filled);
  for (int i = 0; i < 2; i++) {
    cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
    cudaMallocAsync(&buffers.each[i], 128, streams[i]);
  }
  // Each launch is given the other's buffer too, and leaves it alone.
  for (int i = 0; i < 2; i++) fill<<<1, 32, 0, streams[i]>>>(buffers, i);
  // This half of the buffer is not the one that is being cleared.
  fill<<<1, 32, 0, streams[0]>>>({{spare, nullptr}}, 0);
  cudaStreamSynchronize(0);
  cudaEventRecord(filled, streams[1]);
  cudaStreamWaitEvent(streams[0], filled);
  for (int *buffer : buffers.each) {
    add<<<1, 32, 0, streams[0]>>>(sums, buffer);
    cudaFreeAsync(buffer, streams[0]);
  }
  cudaMallocAsync(&unused, 128, streams[1]);
  cudaFree(unused);
  cudaDeviceSynchronize();
  cudaMemcpy(values.data(), sums, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", values[0]);
}
