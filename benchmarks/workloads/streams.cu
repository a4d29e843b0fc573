// Launches once in each of many live streams, waits for them all, and does it again.
#include <cstdlib>
#include <vector>

__global__ void mark(int *flag) { *flag = 1; }

int main(int argc, char **argv) {
  std::vector<cudaStream_t> streams(argc > 1 ? atoi(argv[1]) : 1);
  int *flags;
  cudaMalloc(&flags, streams.size() * sizeof *flags);
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < streams.size(); i++) mark<<<1, 1, 0, streams[i]>>>(flags + i);
    cudaDeviceSynchronize();
  }
  return cudaFree(flags);
}
