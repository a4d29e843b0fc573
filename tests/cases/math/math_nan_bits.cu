// Arithmetic gives one NaN, whatever way the result takes. A NaN that is only copied keeps its bits.
// math_nan_bits.out is what an H200 printed, built by nvcc 13.0 for sm_90.
#include <cstdio>

__device__ float3 scaled(float3 v, float by) { return make_float3(v.x * by, v.y * by, v.z / by); }

__global__ void compute(float *out, float zero, float odd, int count) {
  float sums[2] = {0, 0}, copies[2];
  for (int i = 0; i < count; i++) sums[i % 2] += zero / zero, copies[i % 2] = odd;
  out[0] = sums[count % 2], out[1] = copies[count % 2];
  *(float3 *)&out[2] = scaled(make_float3(odd, zero, zero), zero);
  out[5] = sinf(1 / zero), out[6] = acosf(zero + 2), out[7] = sqrtf(zero - 1);
}

int main() {
  unsigned *bits, pattern = 0xffc01234;
  float odd;
  memcpy(&odd, &pattern, sizeof odd);
  cudaMallocManaged(&bits, 8 * sizeof *bits);
  compute<<<1, 1>>>((float *)bits, 0, odd, 5);
  cudaDeviceSynchronize();
  for (int i = 0; i < 8; i++) printf("%08x\n", bits[i]);
  cudaFree(bits);
}
