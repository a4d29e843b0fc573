// Each kernel carves arrays that run into each other. A comment names the overlap on the line that
// the report has to point at.
#include <cstdint>

__device__ int sink[128];

__global__ void buffer_is_first_array() {
  extern __shared__ int keys[];
  int *ranks = keys + 64, t = threadIdx.x;
  if (t < 8) ranks[t] = t;
  __syncthreads();
  keys[t] = 3 * t;  // error: 'keys[64]' is where 'ranks[0]' starts
  __syncthreads();
  sink[t] = keys[127 - t] + ranks[t % 8];
}

__global__ void longer_array_is_written_first(int n) {
  extern __shared__ int pool[];
  int *tile = pool, *taps = tile + n, t = threadIdx.x;
  tile[t] = 3 * t;  // error: 'tile[64]' is where 'taps[0]' starts
  __syncthreads();
  if (t < 8) taps[t] = t;
  __syncthreads();
  sink[t] = tile[127 - t] + taps[t % 8];
}

__noinline__ __device__ void load(float *to, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    to[i] = i;  // error: 'xs[64]' is where 'ys[0]' starts
}

__global__ void through_a_helper() {
  extern __shared__ char bytes[];
  float *xs = (float *)bytes, *ys = (float *)(bytes + blockDim.x / 2 * sizeof(float));
  load(ys, 128);
  __syncthreads();
  load(xs, 128);
  __syncthreads();
  sink[threadIdx.x] = xs[threadIdx.x] + ys[threadIdx.x];
}

template <class T> struct SharedMemory {
  __device__ operator T *() {
    extern __shared__ int raw[];
    return (T *)raw;
  }
};

__global__ void bytes_for_elements(int n) {
  double *sums = SharedMemory<double>();
  int *counts = (int *)(((uintptr_t)sums + n + 15) & ~15), t = threadIdx.x;
  counts[t] = 0;
  __syncthreads();
  if (t < n) sums[t] = t;  // error: 'sums[8]' is where 'counts[0]' starts
  __syncthreads();
  atomicAdd(&counts[t], 1);
  sink[t] = sums[t % 8];
}

__global__ void static_buffer_in_second_round() {
  __shared__ float store[256];
  float *rows = store, *scales = store + 64;
  int t = threadIdx.x;
  scales[t] = t;
  for (int count = 64; count <= 128; count += 64) {
    __syncthreads();
    if (t < count) rows[t] = t + count;  // error: 'rows[64]' is where 'scales[0]' starts
    __syncthreads();
    sink[t] = rows[t % 64] * scales[t];
  }
}

struct Layout {
  int *heads, *tails;
};

__global__ void members_that_race() {
  extern __shared__ int pool[];
  Layout layout;
  layout.heads = pool;
  layout.tails = pool + 100;
  int t = threadIdx.x;
  layout.heads[t] = t;  // error: 'heads[100]' is where 'tails[0]' starts
  layout.tails[t] = 1000 + t;
  __syncthreads();
  sink[t] = layout.heads[t] + layout.tails[t];
}

__global__ void counter_out_of_range() {
  extern __shared__ int pool[];
  int *bins = pool, *limits = pool + 16, t = threadIdx.x;
  if (t < 16) bins[t] = 0, limits[t] = t;
  __syncthreads();
  atomicAdd(&bins[t % 17], 1);  // error: 'bins[16]' is where 'limits[0]' starts
  __syncthreads();
  sink[t] = bins[t % 16] + limits[t % 16];
}

__global__ void sum_out_of_range() {
  extern __shared__ int pool[];
  int *totals = pool, *factors = pool + 64, t = threadIdx.x;
  if (t < 64) totals[t] = 0, factors[t] = t;
  __syncthreads();
  if (t <= 64) totals[t] += t;  // error: 'totals[64]' is where 'factors[0]' starts
  __syncthreads();
  sink[t] = totals[t % 64] * factors[t % 64];
}

__global__ void offset_forgotten() {
  extern __shared__ int pool[];
  int *evens = pool, *odds = pool, t = threadIdx.x;
  evens[t] = 2 * t;
  odds[t] = 2 * t + 1;  // warning: 'odds[0]' is where 'evens[0]' starts
  __syncthreads();
  sink[t] = evens[127 - t] + odds[127 - t];
}

__global__ void extern_names_that_race() {
  extern __shared__ double wide[];
  extern __shared__ int narrow[];
  int t = threadIdx.x;
  if (t == 0) wide[t] = t + 0.5;
  if (t == 1) narrow[t] = t;  // error: 'narrow[0]' is where 'wide[0]' starts
}

__global__ void local_buffer(int n) {
  int scratch[16];
  int *digits = scratch, *carries = scratch + 8, t = threadIdx.x;
  carries[0] = t;
  for (int i = 0; i <= n; i++) digits[i] = t + i;  // error: 'digits[8]' is where 'carries[0]' starts
  sink[t] = digits[t % 8] + carries[0];
}

__global__ void global_workspace(float *work, int n) {
  float *means = work + blockIdx.x * 256, *spreads = means + n;
  int t = threadIdx.x;
  spreads[t] = t;
  __syncthreads();
  means[t] = 2 * t;  // error: 'means[64]' is where 'spreads[0]' starts
  __syncthreads();
  sink[t] = means[t] + spreads[t];
}

__global__ void large_workspace(float *work, int n) {
  float *heads = work, *tails = heads + n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) heads[i] = i;
  for (int i = threadIdx.x; i < n; i += blockDim.x) tails[i] = i;
  __syncthreads();
  heads[n - 127 + threadIdx.x] = 1;  // error: 'heads[20000]' is where 'tails[0]' starts
  __syncthreads();
  sink[threadIdx.x] = heads[threadIdx.x] + tails[threadIdx.x];
}

__global__ void __cluster_dims__(2, 1, 1) in_a_cluster() {
  extern __shared__ int pool[];
  int *keys = pool, *ranks = pool + 96, t = threadIdx.x;
  ranks[t] = t;
  __syncthreads();
  keys[t] = 2 * t;  // error: 'keys[96]' is where 'ranks[0]' starts
  __syncthreads();
  if (blockIdx.x == 0) sink[t] = keys[t] + ranks[t];
}

int main() {
  float *work;
  cudaMalloc(&work, 40000 * sizeof(float));
  local_buffer<<<1, 128>>>(8);
  global_workspace<<<1, 128>>>(work, 64);
  large_workspace<<<1, 128>>>(work, 20000);
  buffer_is_first_array<<<1, 128, 2048>>>();
  longer_array_is_written_first<<<1, 128, 2048>>>(64);
  through_a_helper<<<1, 128, 2048>>>();
  bytes_for_elements<<<1, 128, 2048>>>(64);
  static_buffer_in_second_round<<<1, 128>>>();
  members_that_race<<<1, 128, 2048>>>();
  counter_out_of_range<<<1, 128, 2048>>>();
  sum_out_of_range<<<1, 128, 2048>>>();
  offset_forgotten<<<1, 128, 2048>>>();
  extern_names_that_race<<<1, 2, 2048>>>();
  in_a_cluster<<<2, 128, 2048>>>();
  return cudaFree(work);
}
