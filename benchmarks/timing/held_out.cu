// Kernels that were kept unseen to test the model; docs/measurements.md says until when. Variants
// with the same name before the slash do the same job. To test a changed model, write others.
#include "harness.h"

enum { MEGA = 1 << 20 };

// ---- Transposes of doubles, with one element for each thread ----

__global__ void flip_naive(const double *in, double *out, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  if (row < n && col < n) out[col * n + row] = in[row * n + col];
}

template <class T, int SIDE, int PAD> __global__ void flip_tiled(const T *in, T *out, int n) {
  __shared__ T tile[SIDE][SIDE + PAD];
  int left = blockIdx.x * SIDE, top = blockIdx.y * SIDE, tx = threadIdx.x, ty = threadIdx.y;
  if (top + ty < n && left + tx < n) tile[tx][ty] = in[(top + ty) * n + left + tx];
  __syncthreads();
  if (left + ty < n && top + tx < n) out[(left + ty) * n + top + tx] = tile[ty][tx];
}

// ---- The steps of a reduction of integers, in blocks of 128 ----

__global__ void sum_modulo(const unsigned *in, unsigned *out, int n) {
  extern __shared__ unsigned cells[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  cells[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) cells[t] += cells[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = cells[0];
}

__global__ void sum_halving(const unsigned *in, unsigned *out, int n, int each) {
  extern __shared__ unsigned cells[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x * each + t;
  unsigned sum = 0;
  for (int k = 0; k < each; k++) sum += in[i + k * blockDim.x];
  cells[t] = sum;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) cells[t] += cells[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = cells[0];
}

__global__ void sum_in_global(unsigned *data, unsigned *out) {
  unsigned *own = data + blockIdx.x * blockDim.x, t = threadIdx.x;
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) own[t] += own[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = own[0];
}

__global__ void sum_shuffles(const uint4 *in, unsigned *out) {
  __shared__ unsigned warps[4];
  uint4 four = in[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned sum = four.x + four.y + four.z + four.w;
  for (int s = 16; s > 0; s >>= 1) sum += __shfl_xor_sync(~0u, sum, s);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = warps[0] + warps[1] + warps[2] + warps[3];
}

// ---- Products with a transposed matrix, and with a vector ----

__global__ void gram_naive(const float *a, float *c, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * a[col * n + k];
  c[row * n + col] = sum;
}

template <int PAD> __global__ void gram_tiled(const float *a, float *c, int n) {
  __shared__ float rows[32][32], columns[32][32 + PAD];
  int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0;
  for (int m = 0; m < n; m += 32) {
    rows[ty][tx] = a[(blockIdx.y * 32 + ty) * n + m + tx];
    columns[ty][tx] = a[(blockIdx.x * 32 + ty) * n + m + tx];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += rows[ty][k] * columns[tx][k];
    __syncthreads();
  }
  c[(blockIdx.y * 32 + ty) * n + blockIdx.x * 32 + tx] = sum;
}

__global__ void product_naive(const float *a, const float *b, float *c, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// Each thread computes EACH by EACH results.
template <int EACH> __global__ void product_tiled(const float *a, const float *b, float *c, int n) {
  constexpr int SIDE = 16 * EACH;
  __shared__ float left[SIDE][16], right[16][SIDE];
  int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * SIDE, first = blockIdx.x * SIDE;
  float sums[EACH][EACH] = {};
  for (int m = 0; m < n; m += 16) {
    for (int e = 0; e < EACH; e++) {
      left[ty + 16 * e][tx] = a[(top + ty + 16 * e) * n + m + tx];
      right[ty][tx + 16 * e] = b[(m + ty) * n + first + tx + 16 * e];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) sums[i][j] += left[ty + 16 * i][k] * right[k][tx + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < EACH; i++)
    for (int j = 0; j < EACH; j++) c[(top + ty + 16 * i) * n + first + tx + 16 * j] = sums[i][j];
}

__global__ void gemv_thread(const float *a, const float *v, float *out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * v[k];
  out[row] = sum;
}

__global__ void gemv_warp(const float *a, const float *v, float *out, int n) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * v[k];
  for (int s = 16; s > 0; s >>= 1) sum += __shfl_down_sync(~0u, sum, s);
  if (threadIdx.x % 32 == 0) out[row] = sum;
}

// ---- Layouts ----

struct Body {
  float position[3], velocity[3], mass, charge;
};
__global__ void heat_structs(Body *bodies) { bodies[blockIdx.x * blockDim.x + threadIdx.x].mass *= 1.01f; }
__global__ void heat_arrays(float *masses) { masses[blockIdx.x * blockDim.x + threadIdx.x] *= 1.01f; }

template <bool CHUNKS> __global__ void scale(const float *in, float *out, int each) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  for (int k = 0; k < each; k++) {
    int i = CHUNKS ? t * each + k : t + k * threads;
    out[i] = 2 * in[i];
  }
}

__global__ void look_up(const unsigned *keys, const float *in, float *out, unsigned mask, bool is_random) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[(is_random ? keys[i] : i + (keys[i] >> 31)) & mask];
}

// ---- Stencils ----

template <bool BY_ROW> __global__ void laplace(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
  int at = BY_ROW ? j * n + i : i * n + j;
  out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}

__constant__ float weights[7][7];

__global__ void filter_global(const float *in, float *out, int n) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int r = 0; r < 7; r++)
    for (int c = 0; c < 7; c++) sum += weights[r][c] * in[(row + r) * (n + 6) + col + c];
  out[row * n + col] = sum;
}

__global__ void filter_shared(const float *in, float *out, int n) {
  __shared__ float tile[22][22];
  int left = blockIdx.x * 16, top = blockIdx.y * 16;
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) tile[i / 22][i % 22] = in[(top + i / 22) * (n + 6) + left + i % 22];
  __syncthreads();
  float sum = 0;
  for (int r = 0; r < 7; r++)
    for (int c = 0; c < 7; c++) sum += weights[r][c] * tile[threadIdx.y + r][threadIdx.x + c];
  out[(top + threadIdx.y) * n + left + threadIdx.x] = sum;
}

// ---- Atomics ----

__global__ void letters_global(const unsigned char *text, unsigned *bins) {
  atomicAdd(&bins[text[blockIdx.x * blockDim.x + threadIdx.x] % 26], 1);
}

__global__ void letters_shared(const unsigned char *text, unsigned *bins, int each) {
  __shared__ unsigned own[26];
  if (threadIdx.x < 26) own[threadIdx.x] = 0;
  __syncthreads();
  for (int k = 0; k < each; k++) atomicAdd(&own[text[(blockIdx.x * each + k) * blockDim.x + threadIdx.x] % 26], 1);
  __syncthreads();
  if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void dot_atomic(const float *a, const float *b, float *sum) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(sum, a[i] * b[i]);
}

__global__ void dot_block(const float *a, const float *b, float *sum) {
  __shared__ float products[512];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  products[t] = a[i] * b[i];
  for (int s = 256; s > 0; s /= 2) {
    __syncthreads();
    if (t < s) products[t] += products[t + s];
  }
  if (t == 0) atomicAdd(sum, products[0]);
}

// ---- Arithmetic ----

template <class T> __global__ void attract(const float4 *bodies, float *out, int n) {
  float4 own = bodies[blockIdx.x * blockDim.x + threadIdx.x];
  T pull = 0;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    T dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    T inverse = rsqrt(dx * dx + dy * dy + dz * dz + (T)0.01);
    pull += other.w * dx * inverse * inverse * inverse;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = pull;
}

template <bool FAST> __global__ void waves(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i] / 256, sum = 0;
  for (int k = 1; k <= 16; k++) sum += FAST ? __sinf(k * v) * __expf(-k * v) : sinf(k * v) * expf(-k * v);
  out[i] = sum;
}

__global__ void collatz(unsigned *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned long long v = i + 1; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
  out[i] = steps;
}

// ---- Scans, sorting and norms ----

__global__ void scan_doubling(const float *in, float *out) {
  __shared__ float cells[1024];
  int t = threadIdx.x;
  cells[t] = in[blockIdx.x * 1024 + t];
  for (int d = 1; d < 1024; d *= 2) {
    __syncthreads();
    float before = t >= d ? cells[t - d] : 0;
    __syncthreads();
    cells[t] += before;
  }
  out[blockIdx.x * 1024 + t] = cells[t];
}

__global__ void scan_shuffles(const float *in, float *out) {
  __shared__ float totals[32];
  int t = threadIdx.x, lane = t % 32;
  float sum = in[blockIdx.x * 1024 + t];
  for (int d = 1; d < 32; d *= 2) {
    float before = __shfl_up_sync(~0u, sum, d);
    if (lane >= d) sum += before;
  }
  if (lane == 31) totals[t / 32] = sum;
  __syncthreads();
  float earlier = lane < t / 32 ? totals[lane] : 0;
  for (int s = 16; s > 0; s >>= 1) earlier += __shfl_xor_sync(~0u, earlier, s);
  out[blockIdx.x * 1024 + t] = sum + earlier;
}

__global__ void odd_even_sort(const unsigned *in, unsigned *out) {
  __shared__ unsigned cells[256];
  int t = threadIdx.x;
  for (int k = t; k < 256; k += 128) cells[k] = in[blockIdx.x * 256 + k];
  for (int round = 0; round < 256; round++) {
    __syncthreads();
    int at = 2 * t + round % 2;
    if (at < 255 && cells[at] > cells[at + 1]) {
      unsigned larger = cells[at];
      cells[at] = cells[at + 1];
      cells[at + 1] = larger;
    }
  }
  __syncthreads();
  for (int k = t; k < 256; k += 128) out[blockIdx.x * 256 + k] = cells[k];
}

__global__ void normalise(const float *in, float *out, int width) {
  const float *row = in + blockIdx.x * width;
  float squares = 0;
  for (int k = threadIdx.x; k < width; k += 32) squares += row[k] * row[k];
  for (int s = 16; s > 0; s >>= 1) squares += __shfl_xor_sync(~0u, squares, s);
  for (int k = threadIdx.x; k < width; k += 32) out[blockIdx.x * width + k] = row[k] / sqrtf(squares + 1);
}

__global__ void running_total(const float *in, float *out, int n) {
  for (int i = 1; i < n; i++) out[i] = out[i - 1] + in[i];
}

static void matrices() {
  dim3 square(32, 32), small(16, 16);
  double *in = (double *)x, *flipped = (double *)out;
  MEASURE("flip/naive", flip_naive<<<dim3(80, 80), square>>>(in, flipped, 2560));
  MEASURE("flip/tiled", flip_tiled<double, 32, 0><<<dim3(80, 80), square>>>(in, flipped, 2560));
  MEASURE("flip/padded", flip_tiled<double, 32, 1><<<dim3(80, 80), square>>>(in, flipped, 2560));
  MEASURE("flip_floats/tiled", flip_tiled<float, 32, 0><<<dim3(47, 47), square>>>(x, out, 1500));
  MEASURE("flip_floats/padded", flip_tiled<float, 32, 1><<<dim3(47, 47), square>>>(x, out, 1500));
  MEASURE("gram/naive", gram_naive<<<dim3(16, 16), square>>>(x, out, 512));
  MEASURE("gram/tiled", gram_tiled<0><<<dim3(16, 16), square>>>(x, out, 512));
  MEASURE("gram/padded", gram_tiled<1><<<dim3(16, 16), square>>>(x, out, 512));
  MEASURE("product/naive", product_naive<<<dim3(32, 128), dim3(32, 8)>>>(x, y, out, 1024));
  MEASURE("product/tiled", product_tiled<1><<<dim3(64, 64), small>>>(x, y, out, 1024));
  MEASURE("product/registers", product_tiled<4><<<dim3(16, 16), small>>>(x, y, out, 1024));
  MEASURE("gemv/thread", gemv_thread<<<3072 / 128, 128>>>(x, y, out, 3072));
  MEASURE("gemv/warp", gemv_warp<<<3072 / 4, 128>>>(x, y, out, 3072));
  MEASURE("laplace/by_column", laplace<false><<<dim3(96, 384), dim3(32, 8)>>>(x, out, 3072));
  MEASURE("laplace/by_row", laplace<true><<<dim3(96, 384), dim3(32, 8)>>>(x, out, 3072));
  MEASURE("filter/global", filter_global<<<dim3(96, 96), small>>>(x, out, 1536));
  MEASURE("filter/shared", filter_shared<<<dim3(96, 96), small>>>(x, out, 1536));
  MEASURE("tiny/product", product_naive<<<dim3(4, 4), small>>>(x, y, out, 64));
}

static void vectors() {
  unsigned *sums = (unsigned *)out;
  int n = 6 * MEGA;
  MEASURE("sum/modulo", sum_modulo<<<n / 128, 128, 512>>>(keys, sums, n));
  MEASURE("sum/in_global", sum_in_global<<<n / 128, 128>>>((unsigned *)y, sums));
  CUDA_CHECK(cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyDeviceToDevice));
  MEASURE("sum/halving", sum_halving<<<n / 128, 128, 512>>>(keys, sums, n, 1));
  MEASURE("sum/two_each", sum_halving<<<n / 256, 128, 512>>>(keys, sums, n, 2));
  MEASURE("sum/sixteen_each", sum_halving<<<n / 2048, 128, 512>>>(keys, sums, n, 16));
  MEASURE("sum/shuffles", sum_shuffles<<<n / 512, 128>>>((uint4 *)keys, sums));
  MEASURE("layout/structs", heat_structs<<<2 * MEGA / 256, 256>>>((Body *)out));
  MEASURE("layout/arrays", heat_arrays<<<2 * MEGA / 256, 256>>>(out));
  MEASURE("share/chunks", scale<true><<<1024, 256>>>(x, out, 32));
  MEASURE("share/interleaved", scale<false><<<1024, 256>>>(x, out, 32));
  MEASURE("look_up/random", look_up<<<4 * MEGA / 256, 256>>>(keys, x, out, 16 * MEGA - 1, true));
  MEASURE("look_up/in_order", look_up<<<4 * MEGA / 256, 256>>>(keys, x, out, 16 * MEGA - 1, false));
  MEASURE("letters/global", letters_global<<<2 * MEGA / 256, 256>>>((unsigned char *)keys, sums));
  MEASURE("letters/shared", letters_shared<<<2 * MEGA / 256 / 16, 256>>>((unsigned char *)keys, sums, 16));
  MEASURE("dot/atomic", dot_atomic<<<MEGA / 512, 512>>>(x, y, out));
  MEASURE("dot/block", dot_block<<<MEGA / 512, 512>>>(x, y, out));
  MEASURE("attract/double", attract<double><<<128, 128>>>((float4 *)x, out, 4096));
  MEASURE("attract/float", attract<float><<<128, 128>>>((float4 *)x, out, 4096));
  MEASURE("waves/exact", waves<false><<<MEGA / 256, 256>>>(x, out));
  MEASURE("waves/fast", waves<true><<<MEGA / 256, 256>>>(x, out));
  MEASURE("collatz/steps", collatz<<<1024, 256>>>(sums));
  MEASURE("scan/doubling", scan_doubling<<<4096, 1024>>>(x, out));
  MEASURE("scan/shuffles", scan_shuffles<<<4096, 1024>>>(x, out));
  MEASURE("sort/odd_even", odd_even_sort<<<1024, 128>>>(keys, sums));
  MEASURE("normalise/rows", normalise<<<8192, 32>>>(x, out, 768));
  MEASURE("serial/total", running_total<<<1, 1>>>(x, out, 20000));
  MEASURE("one_block/scan", scan_doubling<<<1, 1024>>>(x, out));
}

int main(int argc, char **argv) {
  start(argc, argv, 16 * MEGA);
  matrices();
  vectors();
  free_arrays();
}
