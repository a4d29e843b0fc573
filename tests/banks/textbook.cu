// Kernels as courses write them, with nothing to keep a GPU's compiler from optimising them.
constexpr int N = 64, kBytes = 1 << 20;

template <int kPad> __global__ void transpose_by_rows(const float *in, float *out, int width) {
  __shared__ float tile[32][32 + kPad];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j];
}

template <typename T, int kPad> __global__ void transpose_16(const T *in, T *out, int width) {
  __shared__ T tile[16][16 + kPad];
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < width) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
  if (x < width && y < width) out[y * width + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void naive_transpose(const float *in, float *out, int width) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  out[x * width + y] = in[y * width + x];
}

__global__ void naive_product(const float *a, const float *b, float *c, int n) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

template <typename T, int kTile, int kPad, bool kByRows>
__global__ void tiled_product(const T *a, const T *b, T *c, int n) {
  __shared__ T left[kTile][kTile + kPad], right[kTile][kTile + kPad];
  int tx = threadIdx.x, ty = threadIdx.y;
  int column = blockIdx.x * kTile + tx, row = blockIdx.y * kTile + ty;
  T sum = 0;
  for (int start = 0; start < n; start += kTile) {
    left[ty][tx] = a[row * n + start + tx];
    right[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += left[ty][k] * (kByRows ? right[tx][k] : right[k][tx]);
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void dynamic_product(const float *a, const float *b, float *c, int n) {
  extern __shared__ float tiles[];
  int tile = blockDim.x, tx = threadIdx.x, ty = threadIdx.y;
  float *left = tiles, *right = tiles + tile * tile, sum = 0;
  int column = blockIdx.x * tile + tx, row = blockIdx.y * tile + ty;
  for (int start = 0; start < n; start += tile) {
    left[ty * tile + tx] = a[row * n + start + tx];
    right[ty * tile + tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; k++) sum += left[ty * tile + k] * right[k * tile + tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void register_tiled_product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[64][8], right[8][64];
  int t = threadIdx.x, row = t / 16 * 4, column = t % 16 * 4;
  float sum[4][4] = {};
  for (int start = 0; start < n; start += 8) {
    for (int i = t; i < 512; i += 256) {
      left[i / 8][i % 8] = a[i / 8 * n + start + i % 8];
      right[i / 64][i % 64] = b[(start + i / 64) * n + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += left[row + i][k] * right[k][column + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(row + i) * n + column + j] = sum[i][j];
}

template <int kStyle> __global__ void reduce(const int *in, int *out) {
  extern __shared__ int sums[];
  unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    unsigned half = blockDim.x / step / 2, at = 2 * step * t;
    if (kStyle == 0 && t % (2 * step) == 0) sums[t] += sums[t + step];
    if (kStyle == 1 && at < blockDim.x) sums[at] += sums[at + step];
    if (kStyle == 2 && t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

__global__ void reduce_by_shuffles(const float *in, float *out, int n) {
  __shared__ float partial[32];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0;
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void reduce_in_one_thread(const float *in, float *out) {
  __shared__ float values[128];
  values[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x) return;
  float sum = 0;
  for (int i = 0; i < 128; i++) sum += values[i];
  *out = sum;
}

__global__ void stencil(const int *in, int *out) {
  __shared__ int window[128 + 6];
  int at = blockIdx.x * 128 + threadIdx.x + 3, own = threadIdx.x + 3, sum = 0;
  window[own] = in[at];
  if (threadIdx.x < 3) window[own - 3] = in[at - 3], window[own + 128] = in[at + 128];
  __syncthreads();
  for (int d = -3; d <= 3; d++) sum += window[own + d];
  out[at] = sum;
}

__global__ void scan_up_and_down(const int *in, int *out, int n) {
  extern __shared__ int tree[];
  int t = threadIdx.x, span = 1;
  tree[2 * t] = in[2 * t];
  tree[2 * t + 1] = in[2 * t + 1];
  for (int active = n / 2; active; active /= 2, span *= 2) {
    __syncthreads();
    if (t < active) tree[span * (2 * t + 2) - 1] += tree[span * (2 * t + 1) - 1];
  }
  if (t == 0) tree[n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    span /= 2;
    __syncthreads();
    if (t >= active) continue;
    int low = span * (2 * t + 1) - 1, high = span * (2 * t + 2) - 1, kept = tree[low];
    tree[low] = tree[high];
    tree[high] += kept;
  }
  __syncthreads();
  out[2 * t] = tree[2 * t];
  out[2 * t + 1] = tree[2 * t + 1];
}

__global__ void float4_whole(const float4 *in, float4 *out) {
  __shared__ float4 tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float4 v = tile[threadIdx.x * 2 % 64];
  out[threadIdx.x] = make_float4(v.w, v.z + 1, v.y, v.x);
}

__global__ void float4_members(const float4 *in, float4 *out) {
  __shared__ float4 tile[64];
  int t = threadIdx.x, other = 63 - t;
  tile[t].x = in[t].x, tile[t].y = in[t].y, tile[t].z = in[t].z, tile[t].w = in[t].w;
  __syncthreads();
  float sum = tile[other].x + tile[other].y + tile[other].z + tile[other].w;
  out[t].x = sum, out[t].y = sum, out[t].z = 0, out[t].w = 1;
}

__global__ void float4_partly_used(const float4 *in, float *out) {
  __shared__ float4 tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float4 v = tile[63 - threadIdx.x];
  out[threadIdx.x] = v.y;
}

__global__ void bodies(const float4 *in, float *out) {
  __shared__ float4 tile[64];
  float4 own = in[threadIdx.x];
  tile[threadIdx.x] = own;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < blockDim.x; i++) {
    float dx = tile[i].x - own.x, dy = tile[i].y - own.y, dz = tile[i].z - own.z;
    sum += dx * dx + dy * dy + dz * dz;
  }
  out[threadIdx.x] = sum;
}

template <int kFloats> struct Record {
  float member[kFloats];
};

template <int kFloats> __global__ void records(const Record<kFloats> *in, Record<kFloats> *out) {
  __shared__ Record<kFloats> tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

struct Particle {
  float x, y, z, mass;
};

__global__ void one_member(const Particle *in, float *out) {
  __shared__ Particle tile[64];
  tile[threadIdx.x].mass = in[threadIdx.x].mass;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x].mass;
}

__global__ void squares(const float *in, float *out) {
  __shared__ float tile[128];
  tile[2 * threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[126 - 2 * threadIdx.x] * tile[126 - 2 * threadIdx.x];
}

__global__ void row_sums(const float *in, float *out) {
  __shared__ float tile[32][32];
  for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = in[32 * row + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int column = 0; column < 32; column++) sum += tile[threadIdx.x][column];
  out[threadIdx.x] = sum;
}

__global__ void triangle(const float *in, float *out) {
  __shared__ float tile[32][32];
  for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = in[32 * row + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int row = 0; row <= threadIdx.x; row++) sum += tile[row][threadIdx.x];
  out[threadIdx.x] = sum;
}

__global__ void binary_search(int *out) {
  __shared__ int keys[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) keys[i] = 3 * i;
  __syncthreads();
  int low = 0, high = 1024, wanted = threadIdx.x * 47 % 3072;
  while (low < high) {
    int middle = (low + high) / 2, key = keys[middle];
    if (key == wanted) break;
    if (key < wanted) low = middle + 1;
    else high = middle;
  }
  out[threadIdx.x] = low;
}

__global__ void bitonic_sort(int *out) {
  __shared__ int keys[128];
  unsigned t = threadIdx.x;
  keys[t] = t * 37 % 128;
  __syncthreads();
  for (unsigned run = 2; run <= 128; run *= 2)
    for (unsigned gap = run / 2; gap; gap /= 2) {
      unsigned other = t ^ gap;
      if (other > t && (keys[t] > keys[other]) == !(t & run)) {
        int kept = keys[t];
        keys[t] = keys[other];
        keys[other] = kept;
      }
      __syncthreads();
    }
  out[t] = keys[t];
}

struct Buffer {
  void *bytes;
  Buffer() { cudaMalloc(&bytes, kBytes), cudaMemset(bytes, 0, kBytes); }
  ~Buffer() { cudaFree(bytes); }
  template <typename T> operator T *() { return (T *)bytes; }
};

int main() {
  Buffer a, b, c;
  dim3 by16(16, 16), by32(32, 32), grid16(N / 16, N / 16), grid32(N / 32, N / 32), two(2, 1);
  transpose_by_rows<0><<<grid32, dim3(32, 8)>>>(a, c, N);
  transpose_by_rows<1><<<grid32, dim3(32, 8)>>>(a, c, N);
  transpose_16<float, 0><<<grid16, by16>>>(a, c, N - 5);
  transpose_16<float, 1><<<grid16, by16>>>(a, c, N);
  transpose_16<double, 0><<<grid16, by16>>>(a, c, N);
  transpose_16<char, 0><<<grid16, by16>>>(a, c, N);
  naive_transpose<<<grid16, by16>>>(a, c, N);
  naive_product<<<two, by16>>>(a, b, c, N);
  tiled_product<float, 16, 0, false><<<two, by16>>>(a, b, c, N);
  tiled_product<float, 32, 0, false><<<1, by32>>>(a, b, c, N);
  tiled_product<float, 16, 1, false><<<two, by16>>>(a, b, c, N);
  tiled_product<float, 16, 2, false><<<two, by16>>>(a, b, c, N);
  tiled_product<float, 16, 0, true><<<two, by16>>>(a, b, c, N);
  tiled_product<float, 32, 1, true><<<1, by32>>>(a, b, c, N);
  tiled_product<double, 16, 0, false><<<two, by16>>>(a, b, c, N);
  dynamic_product<<<two, by16, 2048>>>(a, b, c, N);
  register_tiled_product<<<1, 256>>>(a, b, c, N);
  reduce<0><<<2, 256, 1024>>>(a, c);
  reduce<1><<<2, 256, 1024>>>(a, c);
  reduce<2><<<2, 256, 1024>>>(a, c);
  reduce_by_shuffles<<<2, 256>>>(a, c, 3000);
  reduce_in_one_thread<<<1, 128>>>(a, c);
  stencil<<<2, 128>>>(a, c);
  scan_up_and_down<<<1, 128, 1024>>>(a, c, 256);
  float4_whole<<<1, 64>>>(a, c);
  float4_members<<<1, 64>>>(a, c);
  float4_partly_used<<<1, 64>>>(a, c);
  bodies<<<1, 64>>>(a, c);
  records<2><<<1, 64>>>(a, c);
  records<3><<<1, 64>>>(a, c);
  records<4><<<1, 64>>>(a, c);
  records<6><<<1, 64>>>(a, c);
  one_member<<<1, 64>>>(a, c);
  squares<<<1, 64>>>(a, c);
  row_sums<<<1, 32>>>(a, c);
  triangle<<<1, 32>>>(a, c);
  binary_search<<<1, 64>>>(c);
  bitonic_sort<<<1, 128>>>(c);
  return cudaDeviceSynchronize();
}
