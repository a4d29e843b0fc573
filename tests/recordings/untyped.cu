// Floats behind pointers whose types don't say so. An argument spoils the launch with that number.
#include <cstdlib>

constexpr int N = 128;

union Cell {
  int bits;
  float value;
};

__device__ float wave(float shift) { return __expf(threadIdx.x * 0.013f) + (threadIdx.x == 9) * shift; }

__global__ void pitched(cudaPitchedPtr out, float shift) {
  static_cast<float *>(out.ptr)[threadIdx.x] = wave(shift);
}

__global__ void carved(char *bytes, float shift) {
  reinterpret_cast<double *>(bytes)[threadIdx.x] = lgamma(3 + threadIdx.x * 0.013) + (threadIdx.x == 9) * shift;
}

__global__ void united(Cell *cells, float shift) { cells[threadIdx.x].value = wave(shift); }

int main(int argc, char **argv) {
  int spoiled = argc > 1 ? atoi(argv[1]) : -1;
  cudaPitchedPtr plane;
  char *bytes;
  Cell *cells;
  cudaMalloc3D(&plane, make_cudaExtent(N * sizeof(float), 1, 1));
  cudaMalloc(&bytes, N * sizeof(double));
  cudaMalloc(&cells, N * sizeof(Cell));
  pitched<<<1, N>>>(plane, spoiled == 0);
  carved<<<1, N>>>(bytes, spoiled == 1);
  united<<<1, N>>>(cells, spoiled == 2);
  cudaDeviceSynchronize();
  return cudaDeviceReset();
}
