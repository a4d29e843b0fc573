// Bounds, lifetimes and never-written values, each by a route of its own.
// options: --keep-going
#include <cstdio>
#include <vector>

struct Span { int *start; __device__ int &operator[](int i) const { return start[i]; } };
struct Pair { int set, unset; };
__constant__ int table[4];
__device__ int *escaped;
__device__ int sink[64];

__device__ __noinline__ int at(const int *array, int i) { return array[i]; }  // <- shared-oob local-oob
__device__ __noinline__ float twice(float x) { return 2 * x; }
__device__ __noinline__ void leak() { int local = 1; escaped = &local; }

__global__ void farAway(int *near, int *other) {
  near[other - near] = 1;  // <- global-oob
}

__global__ void throughCalls(int n) {
  __shared__ int first[32], second[32];
  int local[4] = {};
  first[0] = second[0] = 0;
  sink[0] = at(first, 64) + at(local, n);
  sink[1] = table[n];  // <- global-oob
}

__global__ void swappedBuffers(int rounds) {
  __shared__ int a[8], b[8];
  int *from = a, *to = b;
  for (int i = 0; i < rounds; i++) {
    to[4 * i] = 1;  // <- shared-oob
    int *other = from;
    from = to, to = other;
  }
}

__global__ void deadFrame() {
  leak();
  sink[0] = *escaped;  // <- local-oob
}

__global__ void nullMember(Pair *none) {
  none->unset = 1;  // <- global-oob
}

__global__ void hostInside(Span span) {
  sink[0] = span.start[1];  // <- host-pointer
}

__global__ void wideLoad(float *data) {
  float4 v = *(float4 *)(data + 1);  // <- misaligned
  data[0] = v.x;
}

__global__ void paddedTile(float4 *out, int row) {
  __shared__ float tile[4][33];
  __shared__ char bytes[16];
  float mine[4] = {};
  reinterpret_cast<float4 *>(&tile[row][0])[0] = *(float4 *)mine;  // <- misaligned
  *out = *(float4 *)&tile[row][0];  // <- misaligned
  *(int *)&bytes[row] = 1;  // <- misaligned
}

__global__ void heap() {
  int *p = new int[2];
  p[2] = 1;  // <- global-oob
  sink[0] = p[1] + 1;  // <- global-uninit
  delete[] p;
  p[0] = 1;  // <- use-after-free
}

__global__ void unsetMember(Pair *out) {
  __shared__ Pair pair;
  pair.set = 1;
  *out = pair;  // <- shared-uninit
}

__global__ void usesMember(const Pair *pair) {
  if (pair->unset) sink[0] = 1;
}

__global__ void longWayRound() {
  __shared__ float unset[32], copy[32];
  float local[2];
  local[threadIdx.x % 2] = unset[threadIdx.x];  // <- shared-uninit
  copy[threadIdx.x] = twice(local[threadIdx.x % 2]);
  __syncthreads();
  float passed = __shfl_xor_sync(~0u, copy[31 - threadIdx.x], 1);
  sink[threadIdx.x] = fmaxf(passed, 0);
}

__global__ void readsTail(const int *data) {
  sink[data[7] & 1] = 0;  // <- global-uninit
}

int main() {
  int *a, *b, host[16] = {};
  Pair *pair;
  std::vector<int> vector(4);
  cudaMalloc(&a, 32);
  cudaMalloc(&b, 32);
  cudaMalloc(&pair, sizeof *pair);
  cudaMemcpy(a, host, 8, cudaMemcpyHostToDevice);
  cudaMemcpy(b, a, 32, cudaMemcpyDeviceToDevice);
  readsTail<<<1, 1>>>(b);
  cudaMemset(a, 0, 32);
  farAway<<<1, 1>>>(a, b);
  throughCalls<<<1, 1>>>(4);
  swappedBuffers<<<1, 1>>>(3);
  deadFrame<<<1, 1>>>();
  nullMember<<<1, 1>>>(nullptr);
  hostInside<<<1, 1>>>({vector.data()});
  wideLoad<<<1, 1>>>((float *)a);
  paddedTile<<<1, 1>>>((float4 *)a, 1);
  heap<<<1, 1>>>();
  unsetMember<<<1, 1>>>(pair);
  usesMember<<<1, 1>>>(pair);
  longWayRound<<<1, 32>>>();
  cudaMemcpy(host, a, 64, cudaMemcpyDeviceToHost);  // <- global-oob
  cudaMemset(b + 4, 0, 32);  // <- global-oob
  cudaMemcpyToSymbol(table, host, 20);  // <- global-oob
  memcpy(host, a, vector.size());  // <- device-pointer
  std::copy(b, b + vector.size(), host);  // <- device-pointer
  cudaFree(a);
  cudaMemcpy(a, host, 4, cudaMemcpyHostToDevice);  // <- use-after-free
}
