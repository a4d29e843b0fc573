// A matrix product that reads each element from global memory many times.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

constexpr int N = 128, TILE = 16;
__device__ float a[N][N], b[N][N], c[N][N];

__global__ void multiply() {
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
#ifdef FIXED
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  for (int base = 0; base < N; base += TILE) {
    left[y][x] = a[row][base + x];
    right[y][x] = b[base + y][column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
#else
  for (int k = 0; k < N; k++) sum += a[row][k] * b[k][column];
#endif
  c[row][column] = sum;
}

int main() {
  static float host[N][N];
  for (int i = 0; i < N * N; i++) host[i / N][i % N] = i % 7;
  cudaMemcpyToSymbol(a, host, sizeof host);
  cudaMemcpyToSymbol(b, host, sizeof host);
  multiply<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>();
  cudaMemcpyFromSymbol(host, c, sizeof host);
  printf("c[5][9] is %g\n", host[5][9]);
}
