// The classic lessons. Variants with the same name before the slash do the same job.
#include "harness.h"

enum { MEGA = 1 << 20, TILE = 32, BLOCK = 256 };

// ---- Transposes ----

__global__ void transpose_naive(const float *in, float *out, int n) {
  int col = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += 8) out[col * n + row + j] = in[(row + j) * n + col];
}

__global__ void transpose_strided_reads(const float *in, float *out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * n + col] = in[col * n + row];
}

template <int PAD> __global__ void transpose_tiled(const float *in, float *out, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int col = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(row + j) * n + col];
  __syncthreads();
  col = blockIdx.y * TILE + threadIdx.x, row = blockIdx.x * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += 8) out[(row + j) * n + col] = tile[threadIdx.x][threadIdx.y + j];
}

static void transposes(const std::string &family, int n) {
  dim3 grid(n / TILE, n / TILE), block(TILE, 8);
  MEASURE(family + "/naive", transpose_naive<<<grid, block>>>(x, out, n));
  MEASURE(family + "/strided_reads", transpose_strided_reads<<<dim3(n / TILE, n / 8), block>>>(x, out, n));
  MEASURE(family + "/tiled", transpose_tiled<0><<<grid, block>>>(x, out, n));
  MEASURE(family + "/padded", transpose_tiled<1><<<grid, block>>>(x, out, n));
}

// ---- The steps of the reduction ----

template <int STEP> __global__ void reduce(const float *in, float *out) {
  __shared__ float part[BLOCK];
  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x * (STEP >= 4 ? 2 : 1) + t;
  part[t] = STEP >= 4 ? in[i] + in[i + blockDim.x] : in[i];
  __syncthreads();
  if (STEP == 1) {
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
      if (t % (2 * s) == 0) part[t] += part[t + s];
      __syncthreads();
    }
  } else if (STEP == 2) {
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
      unsigned at = 2 * s * t;
      if (at < blockDim.x) part[at] += part[at + s];
      __syncthreads();
    }
  } else {
    for (unsigned s = blockDim.x / 2; s > (STEP == 5 ? 16 : 0); s >>= 1) {
      if (t < s) part[t] += part[t + s];
      __syncthreads();
    }
  }
  if (STEP == 5 && t < 32) {
    float sum = part[t];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
    if (t == 0) out[blockIdx.x] = sum;
  }
  if (STEP < 5 && t == 0) out[blockIdx.x] = part[0];
}

__global__ void reduce_many(const float *in, float *out, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void reduce_atomic(const float *in, float *out) { atomicAdd(out, in[blockIdx.x * blockDim.x + threadIdx.x]); }

static void reductions(int n) {
  MEASURE("reduce/modulo", reduce<1><<<n / BLOCK, BLOCK>>>(x, out));
  MEASURE("reduce/interleaved", reduce<2><<<n / BLOCK, BLOCK>>>(x, out));
  MEASURE("reduce/sequential", reduce<3><<<n / BLOCK, BLOCK>>>(x, out));
  MEASURE("reduce/first_add", reduce<4><<<n / BLOCK / 2, BLOCK>>>(x, out));
  MEASURE("reduce/last_warp", reduce<5><<<n / BLOCK / 2, BLOCK>>>(x, out));
  MEASURE("reduce/many", reduce_many<<<512, BLOCK>>>(x, out, n));
  MEASURE("reduce/atomic", reduce_atomic<<<n / BLOCK, BLOCK>>>(x, out));
}

// ---- Matrix products ----

template <bool COALESCED> __global__ void matmul_naive(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  int row = COALESCED ? j : i, col = COALESCED ? i : j;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

template <int SIDE> __global__ void matmul_tiled(const float *a, const float *b, float *c, int n) {
  __shared__ float left[SIDE][SIDE], right[SIDE][SIDE];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * SIDE + ty, col = blockIdx.x * SIDE + tx;
  float sum = 0;
  for (int m = 0; m < n; m += SIDE) {
    left[ty][tx] = a[row * n + m + tx];
    right[ty][tx] = b[(m + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < SIDE; k++) sum += left[ty][k] * right[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

static void products(int n) {
  dim3 grid(n / 16, n / 16), block(16, 16);
  MEASURE("matmul/uncoalesced", matmul_naive<false><<<grid, block>>>(x, y, out, n));
  MEASURE("matmul/naive", matmul_naive<true><<<grid, block>>>(x, y, out, n));
  MEASURE("matmul/tiled_16", matmul_tiled<16><<<grid, block>>>(x, y, out, n));
  MEASURE("matmul/tiled_32", matmul_tiled<32><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(x, y, out, n));
}

// ---- Coalescing ----

__global__ void add_strided(const float *a, const float *b, float *c, int stride) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) * stride;
  c[i] = a[i] + b[i];
}

__global__ void add_in_loop(const float *a, const float *b, float *c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}

template <bool ROWS> __global__ void line_sums(const float *in, float *out, int n) {
  int line = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < n; i++) sum += ROWS ? in[line * n + i] : in[i * n + line];
  out[line] = sum;
}

static void coalescing() {
  for (int stride : {1, 2, 8}) MEASURE(named("stride/", stride), add_strided<<<2 * MEGA / BLOCK, BLOCK>>>(x, y, out, stride));
  MEASURE("grid/one_warp", add_in_loop<<<1, 32>>>(x, y, out, MEGA));
  MEASURE("grid/one_block", add_in_loop<<<1, 1024>>>(x, y, out, MEGA));
  MEASURE("grid/full", add_in_loop<<<160, 1024>>>(x, y, out, MEGA));
  MEASURE("sums/rows", line_sums<true><<<16, BLOCK>>>(x, out, 4096));
  MEASURE("sums/columns", line_sums<false><<<16, BLOCK>>>(x, out, 4096));
  MEASURE("large/add", add_strided<<<16 * MEGA / BLOCK, BLOCK>>>(x, y, out, 1));
  MEASURE("small/add", add_strided<<<4, BLOCK>>>(x, y, out, 1));
}

// ---- Stencils ----

enum { RADIUS = 7 };

__global__ void stencil_global(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x + RADIUS;
  float sum = 0;
  for (int d = -RADIUS; d <= RADIUS; d++) sum += in[i + d];
  out[i] = sum;
}

__global__ void stencil_shared(const float *in, float *out) {
  __shared__ float window[BLOCK + 2 * RADIUS];
  int i = blockIdx.x * blockDim.x + threadIdx.x + RADIUS, own = threadIdx.x + RADIUS;
  window[own] = in[i];
  if (threadIdx.x < RADIUS) {
    window[own - RADIUS] = in[i - RADIUS];
    window[own + BLOCK] = in[i + BLOCK];
  }
  __syncthreads();
  float sum = 0;
  for (int d = -RADIUS; d <= RADIUS; d++) sum += window[own + d];
  out[i] = sum;
}

// ---- Histograms ----

__global__ void histogram_global(const unsigned *keys, unsigned *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[keys[i] % 256], 1);
}

__global__ void histogram_shared(const unsigned *keys, unsigned *bins, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[keys[i] % 256], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// ---- Divergence ----

__global__ void two_ways(float *out, int group) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i;
  if (i / group % 2)
    for (int k = 0; k < 100; k++) v = v * 0.99f + 1;
  else
    for (int k = 0; k < 100; k++) v = v * v * 1e-9f + 2;
  out[i] = v;
}

int main(int argc, char **argv) {
  start(argc, argv, 16 * MEGA);
  transposes("transpose_1024", 1024);
  transposes("transpose_4096", 4096);
  reductions(4 * MEGA);
  products(768);
  coalescing();
  MEASURE("stencil/global", stencil_global<<<8 * MEGA / BLOCK, BLOCK>>>(x, out));
  MEASURE("stencil/shared", stencil_shared<<<8 * MEGA / BLOCK, BLOCK>>>(x, out));
  MEASURE("histogram/global", histogram_global<<<4 * MEGA / BLOCK, BLOCK>>>(keys, (unsigned *)out, 4 * MEGA));
  MEASURE("histogram/shared", histogram_shared<<<512, BLOCK>>>(keys, (unsigned *)out, 4 * MEGA));
  MEASURE("branch/by_lane", two_ways<<<2 * MEGA / BLOCK, BLOCK>>>(out, 1));
  MEASURE("branch/by_warp", two_ways<<<2 * MEGA / BLOCK, BLOCK>>>(out, 32));
  free_arrays();
}
