// Kernels for tests/test_replay.py. This must stay text: </script><img src=x id=injected><!--
__global__ void clean(float *out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = threadIdx.x + 0.5f * blockIdx.x;
  __syncthreads();
  out[1024 * blockIdx.x + 32 * threadIdx.y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void faulty(int *out) {
  __shared__ int cell[8];
  if (threadIdx.x < 6) cell[threadIdx.x] = 10 + threadIdx.x;
  __syncthreads();
  if (blockIdx.x != 2) return;
  int unset = cell[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) cell[1] = -5;
  if (threadIdx.x == 3) out[0] = cell[1];
  out[1 + threadIdx.x] = unset + 1;
}

__global__ void carved() {
  extern __shared__ double storage[];
  __shared__ float2 points[2];
  storage[0] = 0.25;
  ((int *)(storage + 1))[0] = 7;
  points[1] = {1.5f, -2.0f};
}

__global__ void busy() {
  __shared__ int ring[1024];
  for (int round = 0; round < 50; round++) {
    ring[threadIdx.x] = round;
    __syncthreads();
    round = ring[1023 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void tally() {
  __shared__ int bins[2];
  atomicExch(&bins[0], 5);
  atomicAdd(&bins[0], 1);
  atomicAdd(&bins[1], 1);
}

struct Point { float x, y; };
__device__ float matrix[16][40];

// Odd lanes skip the first round, so a lane's first access need not be in its warp's first step.
__global__ void tiles(const Point *__restrict__ points, unsigned rounds) {
  __shared__ float tile[4][16], xs[64];
  __shared__ int count;
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  for (unsigned round = 0; round < rounds; round++) {
    float half = 0.5f * round - x;
    if (round > 0 || x % 2 == 0) tile[y][x] = round < 2 ? matrix[y][16 * round + x] : 0;
    atomicAdd(&count, half < 9);
  }
  xs[threadIdx.x] = 2 * points[threadIdx.x].x;
  __syncthreads();
}

int main() {
  float *out;
  cudaMalloc(&out, 8192);
  clean<<<1, dim3(32, 32)>>>(out);
  clean<<<2, dim3(32, 32)>>>(out);
  faulty<<<4, 8>>>((int *)out);
  carved<<<1, 1, 16>>>();
  busy<<<1, 1024>>>();
  tally<<<1, 1>>>();
  tiles<<<1, 64>>>((Point *)out, 3);
  return cudaFree(out);
}
