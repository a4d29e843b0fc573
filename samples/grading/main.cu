// The teacher's half of the assignment: it launches the student's kernel, and checks the result.
#include <cstdio>

__global__ void transpose(const int *in, int *out);

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 32 * 32 * sizeof(int));
  cudaMallocManaged(&out, 32 * 32 * sizeof(int));
  for (int i = 0; i < 32 * 32; i++) in[i] = i;
  transpose<<<1, dim3(32, 32)>>>(in, out);
  cudaDeviceSynchronize();
  int right = 0;
  for (int i = 0; i < 32 * 32; i++) right += out[i] == i % 32 * 32 + i / 32;
  printf("%d of 1024 elements are in their place\n", right);
  cudaFree(in);
  cudaFree(out);
}
