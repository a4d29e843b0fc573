// The teacher's half of the assignment: it launches the student's kernel, and prints some results.
#include <cstdio>

__global__ void transpose(const int *in, int *out);

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 32 * 32 * sizeof(int));
  cudaMallocManaged(&out, 32 * 32 * sizeof(int));
  for (int i = 0; i < 32 * 32; i++) in[i] = i;
  transpose<<<1, dim3(32, 32)>>>(in, out);
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", out[0], out[1], out[32], out[1022]);
  cudaFree(in);
  cudaFree(out);
}
