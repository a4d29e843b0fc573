// Transposing a tile: written by rows, read by columns.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__device__ float result[32][32];

__global__ void transpose() {
#ifdef FIXED
  __shared__ float tile[32][33];
#else
  __shared__ float tile[32][32];
#endif
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = 32 * y + x;
  __syncthreads();
  result[y][x] = tile[x][y];
}

int main() {
  float host[32][32];
  transpose<<<1, dim3(32, 32)>>>();
  cudaMemcpyFromSymbol(host, result, sizeof host);
  printf("result[0][1] is %g\n", host[0][1]);
}
