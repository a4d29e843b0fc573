// cuBLAS touches only the elements that its arguments name, so none of this is a fault.
// flags: -lcublas
#include <cstdio>
#include <cublas_v2.h>

constexpr auto N = CUBLAS_OP_N;
static const float one = 1, zero = 0;

static float *fresh(int count) {
  float *memory;
  cudaMalloc(&memory, count * sizeof(float));
  return memory;
}

__global__ void set_above_diagonal(float *a) {
  if (threadIdx.x < threadIdx.y) a[threadIdx.x + 4 * threadIdx.y] = 1;
}
__global__ void set_every(float *x, int step) { x[threadIdx.x * step] = threadIdx.x + 1; }

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  // The last column needs no padding, and a unit triangle no diagonal.
  float *a = fresh(15), *x = fresh(7), *c = fresh(64), *unset = fresh(64), sum;
  set_above_diagonal<<<1, dim3(4, 4)>>>(a);
  set_every<<<1, 4>>>(x, 2);
  cublasStrmv(handle, CUBLAS_FILL_MODE_UPPER, N, CUBLAS_DIAG_UNIT, 4, a, 4, x, 2);
  cublasSasum(handle, 4, x, 2, &sum);
  printf("%g\n", sum);

  // A factor of 0 keeps its operand from being read.
  cublasSgemm(handle, N, N, 8, 8, 8, &zero, unset, 8, unset, 8, &zero, c, 8);
  cublasSgeam(handle, N, N, 1, 4, &one, x, 2, &zero, nullptr, 1, c, 8);
  // Blocks of one matrix interleave without overlapping.
  cublasSgemm(handle, CUBLAS_OP_T, N, 4, 4, 1, &one, c, 8, c, 8, &one, c + 4, 8);
  // So do the results of a batch, and of two streams.
  cublasSgemmStridedBatched(handle, N, N, 1, 4, 1, &one, x, 1, 2, x, 2, 0, &zero, c + 1, 8, 1, 3);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) {
    cudaStreamCreate(&streams[i]);
    cublasSetStream(handle, streams[i]);
    cublasSaxpy(handle, 4, &one, x, 2, c + 32 + i, 2);
  }
  cublasSetStream(handle, nullptr);
  float *managed;
  cudaMallocManaged(&managed, sizeof(float));
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSasum(handle, 64, c, 1, managed);
  // This waits for the device.
  cublasDestroy(handle);
  printf("%g\n", *managed);
}
