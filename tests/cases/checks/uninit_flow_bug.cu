// Uninitialised values in structs, in pure copies, and in stores that race.
#include <cstdio>

struct Reading {
  char unit;
  double value;
};

__device__ __noinline__ float2 add(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ __noinline__ int same(int value) { return value; }

__global__ void sumOfVectors(float2 *out) {
  __shared__ float2 tile[33];
  tile[threadIdx.x] = {1, 2};
  __syncthreads();
  float2 next = tile[threadIdx.x + 1];  // <- shared-uninit
  out[threadIdx.x] = add(tile[threadIdx.x], next);
}

__global__ void accumulate(float4 *sums) {
  float4 sum = sums[threadIdx.x];  // <- global-uninit
  for (int i = 0; i < blockDim.x; i++) sum.y += i;
  sums[threadIdx.x] = sum;
}

__global__ void countOnGarbage(int *out) {
  __shared__ int count;
  atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = count;  // <- shared-uninit
}

__global__ void shiftForKernel(int *out) {
  __shared__ int tile[33];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = same(tile[threadIdx.x + 1]);  // <- shared-uninit
}

__global__ void twice(int *data) { data[threadIdx.x] *= 2; }

template <class T> __device__ void shift(T *out, T value, int line) {
  __shared__ T tile[33];
  tile[threadIdx.x] = value;
  __syncthreads();
  if (line == 0) out[threadIdx.x] = tile[threadIdx.x + 1];  // <- shared-uninit
  if (line == 1) out[threadIdx.x] = tile[threadIdx.x + 1];  // <- shared-uninit
}

__global__ void shiftForCopy(int2 *out) { shift(out, {1, 2}, 0); }
__global__ void shiftForHost(float *out) { shift(out, 1.0f, 1); }

__global__ void forgetMember(Reading *out) {
  __shared__ Reading staged[32];
  staged[threadIdx.x].unit = 'm';
  out[threadIdx.x] = staged[threadIdx.x];  // <- shared-uninit
}

__global__ void sameGarbage(int *out) {
  __shared__ int unset, copy;
  copy = unset;  // <- shared-race
  *out = unset;  // <- global-race
}

template <class T> T *room() {
  T *pointer;
  cudaMalloc(&pointer, 32 * sizeof(T));
  return pointer;
}

template <class T> void fetch(const T *from) {
  T host[32];
  cudaMemcpy(host, from, sizeof host, cudaMemcpyDeviceToHost);
}

struct Tagged {
  int *out;
  union {
    int whole;
    short halves[2];
  };
};
__global__ void halfOfUnion(int *out) {
  Tagged tagged;
  tagged.out = out;
  tagged.halves[0] = 1;
  *tagged.out = tagged.whole + 1;  // <~ local-uninit
}

int main() {
  halfOfUnion<<<1, 1>>>(room<int>());
  sumOfVectors<<<1, 32>>>(room<float2>());
  accumulate<<<1, 32>>>(room<float4>());
  countOnGarbage<<<1, 32>>>(room<int>());
  sameGarbage<<<1, 32>>>(room<int>());

  int *shifted = room<int>();
  shiftForKernel<<<1, 32>>>(shifted);
  twice<<<1, 32>>>(shifted);

  int2 *pairs = room<int2>(), *moved = room<int2>();
  shiftForCopy<<<1, 32>>>(pairs);
  cudaMemcpy(moved, pairs, 32 * sizeof(int2), cudaMemcpyDeviceToDevice);
  fetch(moved);

  Reading *readings = room<Reading>();
  forgetMember<<<1, 32>>>(readings);
  fetch(readings);

  float *managed;
  cudaMallocManaged(&managed, 32 * sizeof(float));
  shiftForHost<<<1, 32>>>(managed);
  cudaDeviceSynchronize();
  printf("%g\n", managed[31]);
}
