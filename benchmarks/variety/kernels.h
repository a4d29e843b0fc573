/* Kernels of many kinds, in the subset of CUDA that opencl_words.h turns into OpenCL C.
 *
 * Each gets WORDS random integers, WORDS floats from 0 to 255, and an output that starts as zeros.
 * launches.h gives its shape and `n`. */
#define KERNEL(name)                                                                               \
  __global__ void name(GLOBAL const unsigned *keys, GLOBAL const float *in, GLOBAL float *out,     \
                       int n)
#define X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define Z ((int)(blockIdx.z * blockDim.z + threadIdx.z))
#define EACH_IN_GRID(i, n) for (int i = X; i < (n); i += blockDim.x * gridDim.x)

/* ---- Streams ---- */

KERNEL(grid_stride) { EACH_IN_GRID(i, n) out[i] = in[i] + keys[i] % 16; }

KERNEL(grey) {
  GLOBAL const unsigned char *rgb = (GLOBAL const unsigned char *)keys;
  if (X >= n || Y >= n) return;
  int i = Y * n + X;
  ((GLOBAL unsigned char *)out)[i] =
      (unsigned char)(0.25f * rgb[3 * i] + 0.5f * rgb[3 * i + 1] + 0.25f * rgb[3 * i + 2]) & 63;
}

KERNEL(particles) {
  if (X >= n) return;
  float4 body = ((GLOBAL const float4 *)in)[X];
  body.x += body.w * 0.5f;
  body.y -= body.w * 0.25f;
  body.z *= 2;
  ((GLOBAL float4 *)out)[X] = body;
}

KERNEL(plain_transpose) {
  if (X < n && Y < n) out[X * n + Y] = in[Y * n + X];
}

/* ---- Stencils ---- */

KERNEL(jacobi_8x8) {
  int i = Y * n + X;
  if (X > 0 && X < n - 1 && Y > 0 && Y < n - 1)
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL(heat_3d) {
  int i = (Z * n + Y) * n + X;
  if (X > 0 && X < n - 1 && Y > 0 && Y < n - 1 && Z > 0 && Z < n - 1)
    out[i] =
        in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

KERNEL(blur) {
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      sum += in[min(max(Y + dy, 0), n - 1) * n + min(max(X + dx, 0), n - 1)] * in[5 * dy + dx + 12];
  out[Y * n + X] = sum;
}

KERNEL(convolve) {
  float sum = 0;
  int radius = n / 512;
  for (int y = Y - radius; y <= Y + radius; y++)
    for (int x = X - radius; x <= X + radius; x++)
      if (x >= 0 && x < n && y >= 0 && y < n) sum += in[y * n + x];
  out[Y * n + X] = sum;
}

KERNEL(life) {
  GLOBAL const unsigned char *cells = (GLOBAL const unsigned char *)keys;
  int around = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (dx || dy) around += cells[(Y + dy + n) % n * n + (X + dx + n) % n] & 1;
  ((GLOBAL unsigned char *)out)[Y * n + X] =
      around == 3 || (around == 2 && cells[Y * n + X] & 1) ? 63 : 0;
}

/* ---- Matrices ---- */

KERNEL(plain_matmul) {
  if (X >= n || Y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += in[Y * n + k] * in[(n + k) * n + X];
  out[Y * n + X] = sum;
}

KERNEL(register_matmul) {
  __shared__ float a[16][64], b[16][64];
  int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  float sums[4][4] = {{0}};
  for (int base = 0; base < n; base += 16) {
    for (int i = threadIdx.x; i < 1024; i += 256) {
      a[i % 16][i / 16] = in[(blockIdx.y * 64 + i / 16) * n + base + i % 16];
      b[i / 64][i % 64] = in[(n + base + i / 64) * n + blockIdx.x * 64 + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += a[k][ty * 4 + i] * b[k][tx * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      out[(blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64 + tx * 4 + j] = sums[i][j];
}

KERNEL(row_sums) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += in[X * n + k] * in[k];
  out[X] = sum;
}

KERNEL(sparse) {
  int first = X * 16 + keys[X] % 16, end = (X + 1) * 16 + keys[X + 1] % 16;
  float sum = 0;
  for (int at = first; at < end; at++) sum += in[at] * in[keys[at] & (n - 1)];
  out[X] = sum;
}

/* ---- Reductions, scans and counts ---- */

KERNEL(dot_product) {
  __shared__ float sums[256];
  float sum = 0;
  EACH_IN_GRID(i, n) sum += in[i] * in[n + i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (unsigned half_size = blockDim.x / 2; half_size > 0; half_size /= 2) {
    if (threadIdx.x < half_size) sums[threadIdx.x] += sums[threadIdx.x + half_size];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

KERNEL(modulo_reduce) {
  __shared__ float sums[256];
  unsigned t = threadIdx.x;
  sums[t] = X < n ? in[X] : 0;
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) sums[t] += sums[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

KERNEL(doubling_scan) {
  __shared__ float sums[512];
  int t = threadIdx.x;
  sums[t] = in[X];
  for (int step = 1; step < (int)blockDim.x; step *= 2) {
    __syncthreads();
    float before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[X] = sums[t];
}

KERNEL(softmax) {
  __shared__ float sums[128];
  int t = threadIdx.x, row = blockIdx.x * n;
  float sum = 0;
  for (int i = t; i < n; i += blockDim.x) sum += expf(in[row + i] / 64);
  sums[t] = sum;
  __syncthreads();
  for (int step = 64; step; step >>= 1) {
    if (t < step) sums[t] += sums[t + step];
    __syncthreads();
  }
  for (int i = t; i < n; i += blockDim.x) out[row + i] = expf(in[row + i] / 64) / sums[0];
}

KERNEL(global_counts) {
  if (X < n) atomicAdd((GLOBAL unsigned *)out + ((GLOBAL const unsigned char *)keys)[X], 1);
}

KERNEL(one_counter) {
  if (X < n && in[X] > 100) atomicAdd((GLOBAL unsigned *)out, 1);
}

/* ---- Sorting and searching ---- */

KERNEL(bitonic_step) {
  int other = X ^ n;
  if (other <= X) return;
  float a = in[X], b = in[other];
  if ((a > b) == ((X & 4 * n) == 0)) {
    out[X] = b;
    out[other] = a;
  }
}

KERNEL(rank_sort) {
  int rank = 0;
  for (int i = 0; i < n; i++)
    if (in[i] < in[X] || (in[i] == in[X] && i < X)) rank++;
  out[rank] = in[X];
}

KERNEL(insertion_sort) {
  float sorted[16];
  for (int i = 0; i < n; i++) {
    float next = in[X * n + i];
    int at = i;
    for (; at > 0 && sorted[at - 1] > next; at--) sorted[at] = sorted[at - 1];
    sorted[at] = next;
  }
  out[X] = sorted[n / 2];
}

KERNEL(bisect) {
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < keys[X])
      low = middle + 1;
    else
      high = middle;
  }
  out[X] = low;
}

/* ---- Arithmetic ---- */

KERNEL(nearest_centre) {
  float least = 1e30f;
  int nearest = 0;
  for (int centre = 0; centre < 32; centre++) {
    float distance = 0;
    for (int axis = 0; axis < n; axis++) {
      float apart = in[X * n + axis] - in[centre * n + axis];
      distance += apart * apart;
    }
    if (distance < least) least = distance, nearest = centre;
  }
  out[X] = nearest;
}

KERNEL(mandelbrot) {
  float real = 3.0f * X / n - 2, imaginary = 3.0f * Y / n - 1.5f, a = 0, b = 0;
  int steps = 0;
  for (; steps < 256 && a * a + b * b < 4; steps++) {
    float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  out[Y * n + X] = steps;
}

KERNEL(options) {
  float price = in[X] + 5, strike = in[n + X] + 5, years = in[2 * n + X] / 32 + 0.25f;
  float spread = 0.3f * sqrtf(years), d = (logf(price / strike) + 0.065f * years) / spread;
  out[X] = price / (1 + expf(-1.7f * d)) -
           strike * expf(-0.02f * years) / (1 + expf(1.7f * (spread - d)));
}

KERNEL(fourier) {
  float real = 0, imaginary = 0;
  for (int k = 0; k < n; k++) {
    float angle = 6.2831853f * (X * k & (n - 1)) / n;
    real += in[k] * cosf(angle);
    imaginary -= in[k] * sinf(angle);
  }
  out[X] = sqrtf(real * real + imaginary * imaginary);
}

KERNEL(double_forces) {
  double x = in[3 * X], y = in[3 * X + 1], z = in[3 * X + 2], sum = 0;
  for (int j = 0; j < n; j++) {
    if (j == X) continue;
    double dx = in[3 * j] - x, dy = in[3 * j + 1] - y, dz = in[3 * j + 2] - z;
    sum += 1 / sqrt(dx * dx + dy * dy + dz * dz + 1);
  }
  out[X] = (float)sum;
}

KERNEL(monte_carlo) {
  unsigned state = keys[X];
  int hits = 0;
  for (int i = 0; i < n; i++) {
    float x = ((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24f;
    float y = ((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24f;
    if (x * x + y * y < 1) hits++;
  }
  out[X] = hits;
}
