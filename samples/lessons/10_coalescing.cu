// Transposing a matrix: read along its rows, written down its columns.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

constexpr int N = 512, TILE = 32;
__device__ float in[N][N], out[N][N];

__global__ void transpose() {
  int x = threadIdx.x, y = threadIdx.y;
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
#ifdef FIXED
  __shared__ float tile[TILE][TILE + 1];
  tile[y][x] = in[top + y][left + x];
  __syncthreads();
  out[left + y][top + x] = tile[x][y];
#else
  out[left + x][top + y] = in[top + y][left + x];
#endif
}

int main() {
  static float host[N][N];
  for (int i = 0; i < N * N; i++) host[i / N][i % N] = i;
  cudaMemcpyToSymbol(in, host, sizeof host);
  transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>();
  cudaMemcpyFromSymbol(host, out, sizeof host);
  printf("out[0][1] is %g\n", host[0][1]);
}
