/* Kernels of kinds that kernels.h lacks, in the same form. They show how cuemu does on code that it
 * was not tuned for, so never tune it on them. Once that has happened, move them there. */

/* Butterflies in shared memory: a Walsh-Hadamard transform of 512 values in each block. */
KERNEL(hadamard) {
  __shared__ float row[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  row[t] = in[first + t];
  row[t + 256] = in[first + t + 256];
  for (int span = 1; span < 512; span *= 2) {
    __syncthreads();
    int low = t / span * 2 * span + t % span;
    float a = row[low], b = row[low + span];
    row[low] = a + b;
    row[low + span] = a - b;
  }
  __syncthreads();
  out[first + t] = row[t];
  out[first + t + 256] = row[t + 256];
}

/* Anti-diagonals: the edit distance of two strings of 32 letters in each block. */
KERNEL(edit_distance) {
  __shared__ int cost[33][33];
  int t = threadIdx.x, first = blockIdx.x * 64;
  unsigned letter = keys[first + t] >> 8 & 3;
  cost[0][t + 1] = cost[t + 1][0] = t + 1;
  if (t == 0) cost[0][0] = 0;
  for (int diagonal = 0; diagonal < 63; diagonal++) {
    __syncthreads();
    int column = diagonal - t;
    if (column >= 0 && column < 32) {
      int differs = letter != (keys[first + 32 + column] >> 8 & 3);
      cost[t + 1][column + 1] =
          min(cost[t][column] + differs, min(cost[t][column + 1], cost[t + 1][column]) + 1);
    }
  }
  out[X] = cost[t + 1][32];
}

/* Gathers: an image, turned and sampled between its pixels. */
KERNEL(rotate_image) {
  float x = 0.75f * X - 0.5f * Y + n / 4, y = 0.5f * X + 0.75f * Y - n / 8, value = 0;
  if (x >= 0 && y >= 0 && x < n - 1 && y < n - 1) {
    int i = (int)y * n + (int)x;
    float right = x - (int)x, down = y - (int)y;
    value = (1 - down) * ((1 - right) * in[i] + right * in[i + 1]) +
            down * ((1 - right) * in[i + n] + right * in[i + n + 1]);
  }
  out[Y * n + X] = value;
}

/* A loop whose length differs by lane, with a division: Euclid's algorithm. */
KERNEL(common_divisor) {
  unsigned a = keys[2 * X], b = keys[2 * X + 1] >> 4;
  int steps = 0;
  for (; b; steps++) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  out[X] = steps + a % 16;
}

/* Look-ups in a shared table: the CRC-32 of `n` words for each thread. */
KERNEL(checksums) {
  __shared__ unsigned table[256];
  unsigned entry = threadIdx.x, sum = 0xffffffff;
  for (int bit = 0; bit < 8; bit++) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
  table[threadIdx.x] = entry;
  __syncthreads();
  for (int i = 0; i < n; i++) {
    sum ^= keys[i * blockDim.x * gridDim.x + X];
    for (int byte = 0; byte < 4; byte++) sum = sum >> 8 ^ table[sum & 255];
  }
  out[X] = sum % 1024;
}

/* Counting by comparisons: the median of each pixel's 3 by 3 neighbours. */
KERNEL(median_filter) {
  if (X < 1 || Y < 1 || X >= n - 1 || Y >= n - 1) return;
  float near[9], median = 0;
  for (int i = 0; i < 9; i++) near[i] = in[(Y + i / 3 - 1) * n + X + i % 3 - 1];
  for (int i = 0; i < 9; i++) {
    int below = 0;
    for (int j = 0; j < 9; j++) below += near[j] < near[i] || (near[j] == near[i] && j < i);
    if (below == 4) median = near[i];
  }
  out[Y * n + X] = median;
}

/* Chasing pointers: a walk along random links among `n` nodes, until it meets a marked one. */
KERNEL(random_walk) {
  unsigned node = X % n;
  float sum = 0;
  for (int step = 0; step < 64 && keys[node] >> 29; step++) {
    sum += in[node];
    node = (keys[node] >> 8) % n;
  }
  out[X] = sum;
}

/* A recurrence through local arrays: a tridiagonal system of `n` equations for each thread. */
KERNEL(tridiagonal) {
  float upper[32], right[32];
  int systems = blockDim.x * gridDim.x;
  upper[0] = 0.25f;
  right[0] = 0.25f * in[X];
  for (int i = 1; i < n; i++) {
    float pivot = 4 + (keys[i * systems + X] >> 30) - upper[i - 1];
    upper[i] = 1 / pivot;
    right[i] = (in[i * systems + X] - right[i - 1]) / pivot;
  }
  float next = 0;
  for (int i = n - 1; i >= 0; i--) out[i * systems + X] = next = right[i] - upper[i] * next;
}
