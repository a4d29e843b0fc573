// Correct code that reaches past the start of another pointer into the same buffer.
__device__ float sink[64];

__global__ void stencil_with_a_centre() {
  __shared__ float tile[66];
  float *padded = tile, *centre = tile + 1;
  int t = threadIdx.x;
  centre[t] = t;
  if (t < 2) padded[65 * t] = 0;
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    float next = centre[t - 1] + centre[t + 1];
    __syncthreads();
    padded[t + 1] = next;
  }
  sink[t] = centre[t] + padded[t + 1];
}

__noinline__ __device__ void fill(float *to, int count, float value) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) to[i] = value;
}

__global__ void cleared_through_the_buffer() {
  extern __shared__ float sums[];
  float *squares = sums + 64;
  int t = threadIdx.x;
  squares[t] = t;
  __syncthreads();
  fill(sums, 128, 0);
  __syncthreads();
  sums[t] += t, squares[t] += t * t;
  __syncthreads();
  if (t < 32) ((float4 *)sums)[t] = make_float4(0, 0, 0, 0);
  __syncthreads();
  sink[t] = sums[t] + squares[t];
}

__global__ void reloaded_through_the_base() {
  extern __shared__ float pool[];
  float *all = pool, *real = all, *imaginary = all + 64;
  int t = threadIdx.x;
  imaginary[t] = t;
  for (int round = 0; round < 2; round++) {
    __syncthreads();
    for (int i = t; i < 128; i += 64) all[i] = i + round;
    __syncthreads();
    imaginary[t] *= real[t];
  }
  sink[t] = imaginary[t] + all[t];
}

__device__ void load_pairs(float *to) {
  float2 *pairs = (float2 *)to;
  pairs[threadIdx.x].x = threadIdx.x, pairs[threadIdx.x].y = -threadIdx.x;
}

__global__ void loaded_by_a_helper() {
  extern __shared__ float pool[];
  float *left = pool, *right = pool + 64;
  right[threadIdx.x] = threadIdx.x;
  __syncthreads();
  load_pairs(pool);
  __syncthreads();
  sink[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x];
}

__global__ void scanned_as_a_whole() {
  extern __shared__ float pool[];
  float *low = pool, *high = low + 64;
  int t = threadIdx.x;
  low[t] = t, high[t] = 2 * t;
  __syncthreads();
  for (int i = 1; t == 0 && i < 128; i++) low[i] += low[i - 1];
  __syncthreads();
  sink[t] = low[t] + high[t];
}

__global__ void slices_and_stages() {
  extern __shared__ float pool[];
  int t = threadIdx.x;
  float *first = pool, *mine = pool + t / 32 * 32;
  mine[t % 32] = t;
  __syncthreads();
  first[t] = 2 * t;
  __syncthreads();
  sink[t] = mine[t % 32] + first[t];
  for (int k = 0; k < 4; k++) {
    float *stage = pool + k % 2 * 64;
    stage[t] = t;
    __syncthreads();
    first[k % 2 * 64 + t] = k + t;
    __syncthreads();
    sink[t] += stage[63 - t];
    __syncthreads();
  }
}

__global__ void tail_patched() {
  extern __shared__ float pool[];
  float *keys = pool, *padding = pool + 50;
  int t = threadIdx.x;
  keys[t] = t;
  __syncthreads();
  if (t < 14) padding[t] = keys[49 - t];
  __syncthreads();
  sink[t] = keys[63 - t];
}

__global__ void one_name_per_phase() {
  extern __shared__ float values[];
  extern __shared__ int indices[];
  int t = threadIdx.x;
  for (int round = 0; round < 2; round++) {
    values[t] = t;
    __syncthreads();
    float first = values[t / 2];
    __syncthreads();
    indices[t] = 63 - t;
    __syncthreads();
    sink[indices[t / 2 * 2] - t % 2] = first;
    __syncthreads();
  }
}

// The read that starts the loop counts as atomic, although it goes through another name.
__global__ void swapped_under_a_second_name() {
  extern __shared__ float pool[];
  float *largest = pool + 64;
  int *bits = (int *)largest;
  if (threadIdx.x == 0) *largest = 0;
  __syncthreads();
  int seen = __float_as_int(*largest), assumed;
  do {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(threadIdx.x, __int_as_float(assumed))));
  } while (seen != assumed);
}

__global__ void halves_of_local_and_global_memory(float *work) {
  float window[8];
  float *older = window, *newer = window + 4, *low = work + blockIdx.x * 128, *high = low + 64;
  int t = threadIdx.x;
  for (int i = 0; i < 8; i++) window[i] = t + i;
  for (int i = 0; i < 4; i++) older[i] = newer[i], newer[i] = t * i;
  low[t] = older[t % 4], high[t] = newer[t % 4];
  __syncthreads();
  float first = low[2 * t], second = low[2 * t + 1];
  __syncthreads();
  low[2 * t] = first + second, low[2 * t + 1] = first - second;
  __syncthreads();
  low[t] += high[t];
}

// The peer restores what this block has overwritten.
__global__ void __cluster_dims__(2, 1, 1) refilled_by_a_peer(float *out) {
  extern __shared__ float cells[];
  float *staging = cells, *inbox = cells + 32;
  int t = threadIdx.x;
  inbox[t] = t;
  __syncthreads();
  staging[t] = 2 * t;
  float own = staging[t];
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  ((float *)__cluster_map_shared_rank(inbox, 1 - blockIdx.x))[t] = own;
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  out[64 * blockIdx.x + t] = inbox[t];
}

int main() {
  float *work;
  cudaMalloc(&work, 1024);
  halves_of_local_and_global_memory<<<2, 64>>>(work);
  stencil_with_a_centre<<<1, 64>>>();
  cleared_through_the_buffer<<<1, 64, 512>>>();
  reloaded_through_the_base<<<1, 64, 512>>>();
  loaded_by_a_helper<<<1, 64, 512>>>();
  scanned_as_a_whole<<<1, 64, 512>>>();
  slices_and_stages<<<1, 64, 512>>>();
  tail_patched<<<1, 64, 512>>>();
  one_name_per_phase<<<1, 64, 512>>>();
  swapped_under_a_second_name<<<1, 64, 512>>>();
  refilled_by_a_peer<<<2, 64, 512>>>(work);
  return cudaFree(work);
}
