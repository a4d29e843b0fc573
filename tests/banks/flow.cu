// Branches, loops and calls that decide which lanes share a request. The arrays are volatile and
// the loops stay rolled, so that a GPU's compiler keeps the accesses as they are written.
#define TILE                                                                                       \
  __shared__ volatile int tile[2048];                                                              \
  int lane = threadIdx.x % 32

__global__ void alternate_iterations(int n) {
  TILE;
#pragma unroll 1
  for (int i = 0; i < n; i++)
    if (lane % 2 == i % 2) tile[32 * lane] = i;
}

__global__ void uneven_trips(int n) {
  TILE;
#pragma unroll 1
  for (int i = 0; i < lane % n; i++) tile[32 * lane + i] = i;
  tile[2 * lane + 1024] = 0;
}

__global__ void nested_uneven(int n) {
  TILE;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
#pragma unroll 1
    for (int j = 0; j < (lane + i) % 3; j++) tile[16 * lane + j] = i;
  }
}

__global__ void early_break(int n) {
  TILE;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    tile[8 * lane] = i;
    if (lane < 8 * i) break;
    tile[4 * lane + 1024] = i;
  }
}

__global__ void while_continue(int n) {
  TILE;
  int i = 0;
#pragma unroll 1
  while (i < n) {
    tile[2 * lane] = i++;
    if ((lane + i) % 4 == 0) continue;
    tile[32 * lane + 65] = i;
  }
}

__device__ __noinline__ void put(volatile int *cell) { *cell = 1; }

__global__ void two_callers(int n) {
  TILE;
  if (lane < n) put(&tile[32 * lane]);
  put(&tile[32 * lane + 1]);
}

__global__ void interleaved_reduction(int) {
  __shared__ volatile int tile[256];
  int t = threadIdx.x;
  tile[t] = t;
  __syncthreads();
#pragma unroll 1
  for (int step = 1; step < blockDim.x; step *= 2) {
    int at = 2 * step * t;
    if (at < blockDim.x) tile[at] += tile[at + step];
    __syncthreads();
  }
}

template <int kPad> __global__ void transpose(float *data) {
  __shared__ float tile[32][32 + kPad];
  float *mine = data + 1024 * blockIdx.x + 32 * threadIdx.y + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = *mine;
  __syncthreads();
  *mine = tile[threadIdx.x][threadIdx.y];
}

__global__ void three_floats(float3 *data) {
  __shared__ float3 tile[48];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[47 - threadIdx.x];
}

int main() {
  float *data;
  cudaMalloc(&data, 2048 * sizeof(float));
  cudaMemset(data, 0, 2048 * sizeof(float));
  alternate_iterations<<<1, 32>>>(4);
  uneven_trips<<<1, 32>>>(4);
  nested_uneven<<<1, 32>>>(4);
  early_break<<<1, 32>>>(4);
  while_continue<<<1, 32>>>(4);
  two_callers<<<1, 32>>>(4);
  interleaved_reduction<<<1, 256>>>(0);
  transpose<0><<<2, dim3(32, 32)>>>(data);
  transpose<1><<<2, dim3(32, 32)>>>(data);
  three_floats<<<1, 48>>>((float3 *)data);
  return cudaFree(data);
}
