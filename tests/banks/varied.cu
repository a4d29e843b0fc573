// More kernels as people write them. The model was not fitted to these.
constexpr int kBytes = 1 << 20;

__global__ void blur(const float *in, float *out, int width) {
  __shared__ float tile[18][18];
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int i = ty * 16 + tx; i < 18 * 18; i += 256) tile[i / 18][i % 18] = in[i / 18 * width + i % 18];
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < 3; dy++)
    for (int dx = 0; dx < 3; dx++) sum += tile[ty + dy][tx + dx];
  out[ty * width + tx] = sum / 9;
}

__global__ void heat(const double *in, double *out, int width) {
  __shared__ double u[10][34];
  int x = threadIdx.x + 1, y = threadIdx.y + 1, at = y * width + x;
  u[y][x] = in[at];
  if (x == 1) u[y][0] = in[at - 1];
  if (x == 32) u[y][33] = in[at + 1];
  if (y == 1) u[0][x] = in[at - width];
  if (y == 8) u[9][x] = in[at + width];
  __syncthreads();
  out[at] = u[y][x] + 0.1 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
}

__global__ void matrix_times_vector(const float *a, const float *x, float *y, int n) {
  __shared__ float piece[64];
  float sum = 0;
  for (int start = 0; start < n; start += 64) {
    piece[threadIdx.x] = x[start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 64; k++) sum += a[threadIdx.x * n + start + k] * piece[k];
    __syncthreads();
  }
  y[threadIdx.x] = sum;
}

__global__ void guarded_product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[256], right[256];
  int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0;
  for (int tile = 0; tile < (n + 15) / 16; tile++) {
    left[16 * ty + tx] = 16 * tile + tx < n ? a[ty * n + 16 * tile + tx] : 0;
    right[16 * ty + tx] = 16 * tile + ty < n ? b[(16 * tile + ty) * n + tx] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++) sum += left[16 * ty + k] * right[16 * k + tx];
    __syncthreads();
  }
  c[ty * n + tx] = sum;
}

__global__ void dot(const float *a, const float *b, float *out, int n) {
  __shared__ float cache[256];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = t; i < n; i += 256) sum += a[i] * b[i];
  cache[t] = sum;
  __syncthreads();
  for (int half = 128; half; half /= 2) {
    if (t < half) cache[t] += cache[t + half];
    __syncthreads();
  }
  if (t == 0) *out = cache[0];
}

__global__ void volatile_tail(const int *in, int *out) {
  __shared__ int sums[64];
  int t = threadIdx.x;
  sums[t] = in[t] + in[t + 64];
  __syncthreads();
  volatile int *v = sums;
  for (int half = 32; half && t < 32; half /= 2) {
    int sum = v[t] + v[t + half];
    __syncwarp();
    v[t] = sum;
    __syncwarp();
  }
  if (t == 0) *out = sums[0];
}

__global__ void doubling_scan(const int *in, int *out, int n) {
  extern __shared__ int both[];
  int t = threadIdx.x, from = 0;
  both[t] = in[t];
  __syncthreads();
  for (int gap = 1; gap < n; gap *= 2, from = n - from) {
    if (t >= gap) both[n - from + t] = both[from + t] + both[from + t - gap];
    else both[n - from + t] = both[from + t];
    __syncthreads();
  }
  out[t] = both[from + t];
}

__global__ void rank_sort(int *out, int n) {
  extern __shared__ int keys[];
  int t = threadIdx.x, rank = 0;
  keys[t] = t * 29 % n;
  __syncthreads();
  for (int i = 0; i < n; i++) rank += keys[i] < keys[t];
  out[rank] = keys[t];
}

__global__ void look_up(const unsigned char *in, unsigned char *out) {
  __shared__ unsigned char table[256];
  table[threadIdx.x] = 255 - threadIdx.x;
  __syncthreads();
  for (int i = threadIdx.x; i < 1024; i += 256) out[i] = table[(in[i] + 7 * i) % 256];
}

__global__ void butterflies(const float2 *in, float2 *out) {
  __shared__ float2 z[128];
  int t = threadIdx.x;
  z[t] = in[t], z[t + 64] = in[t + 64];
  for (int span = 1; span < 128; span *= 2) {
    __syncthreads();
    int low = t / span * 2 * span + t % span;
    float2 a = z[low], b = z[low + span];
    z[low] = make_float2(a.x + b.x, a.y + b.y);
    z[low + span] = make_float2(a.x - b.x, a.y - b.y);
  }
  __syncthreads();
  out[t] = z[t], out[t + 64] = z[t + 64];
}

struct Point {
  float x, y, z;
  int label;
};

__global__ void nearest(const Point *points, int *out) {
  __shared__ Point centres[8];
  if (threadIdx.x < 8) centres[threadIdx.x] = points[threadIdx.x];
  __syncthreads();
  Point p = points[threadIdx.x];
  float least = 1e30f;
  int best = 0;
  for (int i = 0; i < 8; i++) {
    float dx = p.x - centres[i].x, dy = p.y - centres[i].y, dz = p.z - centres[i].z;
    float d = dx * dx + dy * dy + dz * dz;
    if (d < least) least = d, best = i;
  }
  out[threadIdx.x] = best;
}

__global__ void grey(const uchar4 *in, unsigned char *out) {
  __shared__ uchar4 pixels[128];
  pixels[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  uchar4 p = pixels[127 - threadIdx.x];
  out[threadIdx.x] = (p.x + p.y + p.z + p.w) / 4;
}

__global__ void vector_copy_then_columns(const float *in, float *out) {
  __shared__ __align__(16) float tile[16][32];
  ((float4 *)tile)[threadIdx.x] = ((const float4 *)in)[threadIdx.x];
  __syncthreads();
  for (int i = 0; i < 4; i++) out[128 * i + threadIdx.x] = tile[threadIdx.x % 16][8 * i + threadIdx.x / 16];
}

__global__ void swizzled_transpose(const float *in, float *out) {
  __shared__ float tile[32][32];
  int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][x ^ y] = in[32 * y + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[32 * y + x] = tile[x][x ^ y];
}

__global__ void private_rows(const int *in, int *out) {
  __shared__ int counts[64][8];
  int t = threadIdx.x;
  for (int i = 0; i < 8; i++) counts[t][i] = 0;
  for (int i = 0; i < 10; i++) counts[t][(in[64 * i + t] + t * i) % 8]++;
  __syncthreads();
  if (t >= 8) return;
  int sum = 0;
  for (int i = 0; i < 64; i++) sum += counts[i][t];
  out[t] = sum;
}

__global__ void sparse_rows(const float *values, float *out) {
  float sum = 0;
  int first = threadIdx.x * 9, end = first + threadIdx.x % 4;
  for (int i = first; i < end; i++) sum += values[i];
  out[threadIdx.x] = sum;
}

__global__ void collatz(int *out) {
  __shared__ int steps[64];
  steps[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int sum = 0;
  for (int n = threadIdx.x + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) sum += steps[n % 64];
  out[threadIdx.x] = sum;
}

__global__ void after_a_counter(const float *in, float *out) {
  __shared__ int count;
  __shared__ float pairs[128];
  if (threadIdx.x == 0) count = in[0];
  pairs[2 * threadIdx.x] = in[threadIdx.x], pairs[2 * threadIdx.x + 1] = 1;
  __syncthreads();
  out[threadIdx.x] = pairs[126 - 2 * threadIdx.x] * pairs[127 - 2 * threadIdx.x] + count;
}

struct Buffer {
  void *bytes;
  Buffer() { cudaMalloc(&bytes, kBytes), cudaMemset(bytes, 0, kBytes); }
  ~Buffer() { cudaFree(bytes); }
  template <typename T> operator T *() { return (T *)bytes; }
};

int main() {
  Buffer a, b, c;
  blur<<<1, dim3(16, 16)>>>(a, c, 100);
  heat<<<1, dim3(32, 8)>>>(a, c, 100);
  matrix_times_vector<<<1, 64>>>(a, b, c, 128);
  guarded_product<<<1, dim3(16, 16)>>>(a, b, c, 40);
  dot<<<1, 256>>>(a, b, c, 700);
  volatile_tail<<<1, 64>>>(a, c);
  doubling_scan<<<1, 128, 1024>>>(a, c, 128);
  rank_sort<<<1, 64, 256>>>(c, 64);
  look_up<<<1, 256>>>(a, c);
  butterflies<<<1, 64>>>(a, c);
  nearest<<<1, 64>>>(a, c);
  grey<<<1, 128>>>(a, c);
  vector_copy_then_columns<<<1, 128>>>(a, c);
  swizzled_transpose<<<1, dim3(32, 8)>>>(a, c);
  private_rows<<<1, 64>>>(a, c);
  sparse_rows<<<1, 64>>>(a, c);
  collatz<<<1, 64>>>(c);
  after_a_counter<<<1, 64>>>(a, c);
  return cudaDeviceSynchronize();
}
