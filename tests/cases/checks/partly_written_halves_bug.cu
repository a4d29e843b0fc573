// A half2 of which one half was written passes through temporaries; only using the other is a fault.
#include <cuda_fp16.h>

__device__ half2 swapped(half2 pair) { return __halves2half2(__high2half(pair), __low2half(pair)); }

__global__ void convert(float *out) {
  __shared__ half2 pairs[32];
  pairs[threadIdx.x].x = __float2half(1);
  out[threadIdx.x] = __high2float(swapped(pairs[threadIdx.x]));
  out[threadIdx.x] = __low2float(swapped(pairs[threadIdx.x])); // <- shared-uninit
}

int main() {
  float *out;
  cudaMalloc(&out, 32 * sizeof(float));
  convert<<<1, 32>>>(out);
  cudaFree(out);
}
