// Each kernel has one mistake. The comments above it give the cause of its only error, and a part of
// each text. "line +2" counts from the kernel's first line.
#include <cstdio>

constexpr int THREADS = 128;

// missing-barrier: without waiting until thread 64 has written it at line +2
// help: add __syncthreads() after line +2
__global__ void reverse(int *out) {
  __shared__ int cells[THREADS];
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = cells[THREADS - 1 - threadIdx.x] > 3 ? 1 : 2;
}

// missing-barrier: reads
// help: add __syncthreads() between the two accesses at line +2
__global__ void on_one_line(int *out) {
  __shared__ int cells[THREADS];
  cells[threadIdx.x] = threadIdx.x; out[threadIdx.x] = cells[(threadIdx.x + 1) % THREADS];
}

// missing-barrier: reads
// help: add __syncthreads() after the 'if' at line +4
__global__ void halo(const int *in, int *out) {
  __shared__ int tile[THREADS + 1];
  int t = threadIdx.x;
  tile[t] = in[t];
  if (t == 0)
    tile[THREADS] = in[THREADS];
  int sum = tile[t];
  sum += tile[t + 1];
  out[t] = sum;
}

// missing-barrier: reads
// help: so end the 'if' at line +3 there, and begin it again after the barrier
__global__ void under_a_guard(int *out, int n) {
  __shared__ int cells[THREADS];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    cells[i] = i;
    out[i] = cells[n - 1 - i];
  }
}

// missing-barrier: reads
// help: add __syncthreads() after line +4, and another at the end of each round of the loop at line +3
__global__ void tiles_without_barriers(const int *in, int *out) {
  __shared__ int tile[THREADS];
  int sum = 0;
  for (int round = 0; round < 2; round++) {
    tile[threadIdx.x] = in[round * THREADS + threadIdx.x];
    for (int k = 0; k < THREADS; k++) sum += tile[k];
  }
  out[threadIdx.x] = sum;
}

// reuse-before-barrier: is already in the next round of the loop at line +3, and overwrites
// help: add __syncthreads() after the loop at line +7
__global__ void two_tiles(const int *in, int *out) {
  __shared__ int left[THREADS], right[THREADS];
  int sum = 0;
  for (int round = 0; round < 2; round++) {
    left[threadIdx.x] = in[round * THREADS + threadIdx.x];
    right[threadIdx.x] = in[round + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < THREADS; k++)
      sum += left[k] * right[k];
  }
  out[threadIdx.x] = sum;
}

__device__ int from_the_mirror(int *cells, int value) {
  cells[threadIdx.x] = value;
  __syncthreads();
  return cells[THREADS - 1 - threadIdx.x];
}

// reuse-before-barrier: is already in the call at line +3
// help: add __syncthreads() after line +2
__global__ void called_twice(int *out) {
  __shared__ int cells[THREADS];
  int first = from_the_mirror(cells, threadIdx.x);
  out[threadIdx.x] = from_the_mirror(cells, first + 1000);
}

// missing-barrier: nothing separates the rounds of the loop at line +5
// help: add __syncthreads() after the 'if' at line +6
__global__ void reduction(const int *in, int *out) {
  __shared__ int part[THREADS];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (int gap = THREADS / 2; gap; gap /= 2) {
    if (t < gap) part[t] += part[t + gap];
  }
  if (t == 0) *out = part[0];
}

// missing-barrier: nothing separates the rounds of the loop at line +4
// help: add __syncthreads() after the 'if' at line +6
__global__ void interleaved_reduction(const int *in, int *out) {
  __shared__ int part[THREADS];
  part[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int gap = 1; gap < THREADS; gap *= 2) {
    int at = 2 * gap * threadIdx.x;
    if (at < THREADS) part[at] += part[at + gap];
  }
  if (threadIdx.x == 0) *out = part[0];
}

// missing-barrier: nothing separates the rounds of the loop at line +4
// help: after the 'if' at line +5, and put both in braces as the body of the loop at line +4
__global__ void loop_without_braces(const int *in) {
  __shared__ int part[THREADS];
  part[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int gap = THREADS / 2; gap; gap /= 2)
    if (threadIdx.x < gap) { part[threadIdx.x] += part[threadIdx.x + gap]; }
  __syncthreads();
}

// in-place-update: one statement reads other threads' elements and writes its own
// help: split line +6 in two
__global__ void scan(const int *in, int *out) {
  __shared__ int sums[THREADS];
  int t = threadIdx.x;
  sums[t] = in[t];
  __syncthreads();
  for (int gap = 1; gap < THREADS; gap *= 2) {
    if (t >= gap) sums[t] += sums[t - gap];
    __syncthreads();
  }
  out[t] = sums[t];
}

// warp-synchronous: volatile does not change that
// help: call __syncwarp()
__global__ void warp_tail(const int *in, int *out) {
  __shared__ volatile int part[THREADS];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  if (t < 32) {
    part[t] += part[t + 32];
    part[t] += part[t + 16];
    part[t] += part[t + 8];
    part[t] += part[t + 4];
    part[t] += part[t + 2];
    part[t] += part[t + 1];
  }
  if (t == 0) *out = part[0];
}

// warp-synchronous: as if the lanes of a warp ran in step
// help: add __syncwarp() after line +3
__global__ void slice_per_warp(int *out) {
  __shared__ int slices[THREADS / 32][32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  slices[warp][lane] = lane;
  out[threadIdx.x] = slices[warp][31 - lane];
}

// needs-atomic: both update
// help: with atomicMax or atomicMin
__global__ void maximum(const int *in, int *out) {
  int value = in[threadIdx.x];
  if (value > *out)
    *out = value;
}

// needs-atomic: both update
// help: make the update at line +1 with atomicAdd
__global__ void append(int *count, int *list) {
  int slot = (*count)++;
  list[slot % 2] = threadIdx.x;
}

// needs-atomic: every thread of a block adds the same value
// help: let only its first thread do that, with atomicAdd
__global__ void add_block_sum(const int *in, int *total) {
  *total += in[blockIdx.x + 1];
}

// several-writers: since the index does not depend on threadIdx.y
// help: give each element only one thread
__global__ void one_row_for_all(int *out) {
  out[threadIdx.x] = threadIdx.y;
}

// across-blocks: blocks run in any order
// help: write the results to a second array
__global__ void smooth_in_place(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0) data[i] = data[i - 1] + 7;
}

// across-blocks: since the index does not depend on blockIdx.x
// help: give each block its own elements
__global__ void forgets_the_block(int *out) {
  out[threadIdx.x] = blockIdx.x;
}

// across-blocks: updates it at line +2
// help: set the starting value before the launch
__global__ void clears_in_the_kernel(int *total) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;
  if (blockIdx.x == 1) atomicAdd(total, 1);
}

// missing-fence: line +2 tells another block
// help: call __threadfence() just before line +2
__global__ void last_block(int *sums, unsigned *tickets, int *out) {
  sums[blockIdx.x] = blockIdx.x + 5;
  bool is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
  if (is_last) *out = sums[0] + sums[1];
}

// missing-fence: the loop at line +6 waits for element 0 of 'flag', which line +3 sets
// help: set the flag with atomicExch
__global__ void volatile_flag(volatile int *flag, int *data, int *out) {
  if (threadIdx.x == 0) {
    *data = 5;
    *flag = 1;
  }
  if (threadIdx.x == 32) {
    while (!*flag) continue;
    *out = *data;
  }
}

// narrow-scope: the atomic at line +1 has the scope of one block
// help: the device's scope
__global__ void atomic_for_one_block(int *total) {
  atomicAdd_block(total, 1);
}

// grid-index: the index 'i' counts through the whole grid, and is 128 in thread 0 of block 1, but each block has its own 'cache' of 128 elements
// help: index shared memory with threadIdx alone
__global__ void grid_index(const int *in, int *out) {
  __shared__ int cache[THREADS];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  cache[i] = in[i];
  __syncthreads();
  out[i] = cache[i];
}

// dynamic-size: gives 128 bytes of dynamic shared memory, and the kernel writes 512 bytes: 128 elements of 4 bytes each
// help: is in bytes, not in elements
__global__ void size_in_elements(int *out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = cells[THREADS - 1 - threadIdx.x];
}

// dynamic-size: gives 512 bytes of dynamic shared memory, and the kernel writes 1024 bytes
// help: this launch needs 1024
__global__ void room_for_one_array(int *out) {
  extern __shared__ int pool[];
  int *keys = pool, *values = pool + THREADS;
  keys[threadIdx.x] = 1;
  values[threadIdx.x] = 2;
  out[threadIdx.x] = keys[threadIdx.x] + values[threadIdx.x];
}

// negative-index: the index 'threadIdx.x - 1' is -1 in thread 0 of block 0, which an unsigned type turns into 4294967295
// help: test them before you subtract
__global__ void left_edge(const int *in, int *out) {
  out[threadIdx.x] = in[threadIdx.x - 1];
}

// missing-guard: the launch has 256 threads for the 200 elements
// help: only if the index is less than 'n'
__global__ void no_guard(const int *a, int *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  b[i] = a[i] + 1;
}

// block-too-large: which has 64, but the block has 128 threads
// help: from one constant
__global__ void small_array(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  out[threadIdx.x] = cells[threadIdx.x];
}

// inner-bound: the row has 8 elements
// help: check this index against the row's length
__global__ void small_tile() {
  __shared__ int tile[8][8];
  tile[threadIdx.y][threadIdx.x] = threadIdx.x;
}

// thread-index: but each thread has its own 'items' of 4 elements
// help: declare it __shared__
__global__ void not_shared(int *out) {
  int items[4] = {};
  items[threadIdx.x] = 1;
  out[threadIdx.x] = items[0];
}

// loop-overrun: the index 'k' reaches 256 in the loop at line +2, but 'in' has only 256 elements
// help: compare the bound of that loop with
__global__ void one_round_too_many(const int *in, int *out) {
  int sum = 0;
  for (int k = 0; k <= 2 * THREADS; k++) sum += in[k];
  out[threadIdx.x] = sum;
}

// size-in-elements: 'n' is 128, and 'out' was allocated with 128 bytes, which hold only 32
// help: sizes are in bytes
__global__ void allocated_in_elements(int *out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = 1;
}

// uncleared-accumulator: 'total' has no starting value
// help: before the first update
__global__ void uncleared(int *out) {
  __shared__ int total;
  atomicAdd(&total, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = total;
}

// uncleared-accumulator: the block had set only 128 of the array's 256 elements
// help: set them all in a loop
__global__ void half_cleared(int *out) {
  __shared__ int bins[2 * THREADS];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 7], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x] + bins[THREADS + threadIdx.x];
}

// partly-written: the block had written 128 of the array's 130 elements, but not 'tile[0]'
// help: such as a halo
__global__ void halo_not_loaded(const int *in, int *out) {
  __shared__ int tile[THREADS + 2];
  tile[threadIdx.x + 1] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = 2 * tile[threadIdx.x];
  out[threadIdx.x] += tile[threadIdx.x + 2];
}

// short-stride: its loop steps by less than the grid has threads
// help: step by blockDim.x * gridDim.x
__global__ void block_stride(const int *in, int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x) out[i] += in[i];
}

// needs-atomic: both update
// help: make the update at line +2 with atomicAdd
__global__ void spread(const int *in, int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += THREADS)
    for (int k = 0; k < 3; k++) out[i + k] += in[i];
}

// repeated-index: come to the same index at line +2
// help: with an atomic, the change would still be made twice
__global__ void forgets_block_size(const int *in, int *out) {
  int i = blockIdx.x + threadIdx.x;
  out[i] += in[i];
}

// repeated-index: and make the same change to
// help: give each element to one thread
__global__ void serial_loop(const int *in, int *out) {
  for (int i = 0; i < 4; i++) out[i] += 2 * in[i + 1];
}

// needs-atomic: both update
// help: make the update at line +3 with atomicAdd
__global__ void merge_bins(const int *in, int *out) {
  __shared__ int bins[THREADS];
  bins[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  out[threadIdx.x] += bins[threadIdx.x];
}

// needs-atomic: is counted up at line +2, and read as an index at line +1
// help: take the index from the old value that it returns
__global__ void store_then_count(int *count, int *list) {
  list[*count] = threadIdx.x;
  ++*count;
}

// slot-read-apart: is counted up at line +1, and read as an index at line +2
// help: in place of the read at line +2
__global__ void count_then_store(int *count, int *list) {
  atomicAdd(count, 1);
  list[*count - 1] = threadIdx.x;
}

// missing-fence: the lock that line +1 takes is given back at line +5 with a plain store
// help: give the lock back with atomicExch
__global__ void plain_unlock(int *lock, int *total) {
  while (atomicCAS(lock, 0, 1)) continue;
  __threadfence();
  *total += 1;
  __threadfence();
  *lock = 0;
}

__device__ void exchange(int &a, int &b) {
  int old = a;
  a = b;
  b = old;
}

// missing-barrier: nothing separates the rounds of the loop at line +5
// help: add __syncthreads() after the 'if' at line +6
__global__ void bitonic_merge(const int *in) {
  __shared__ int keys[THREADS];
  int t = threadIdx.x;
  keys[t] = in[t] * 37 % THREADS;
  __syncthreads();
  for (int gap = THREADS / 2; gap; gap /= 2) {
    if ((t ^ gap) > t) {
      if (t & 1 && keys[t] > keys[t ^ gap]) exchange(keys[t], keys[t ^ gap]);
      else if (keys[t] > keys[t ^ gap]) exchange(keys[t], keys[t ^ gap]);
    }
  }
}

// reuse-before-barrier: is already in the next round
// help: add __syncthreads() as the first statement in the body of the loop at line +6
__global__ void tested_at_the_end() {
  __shared__ int left;
  int round = 0;
  do {
    if (threadIdx.x == 0) left = 1 + round;
    __syncthreads();
  } while (left + ++round < 5 || round < 3);
}

// several-writers: both write 'value'
// help: use a local variable
__global__ void shared_temporary(const int *in, int *out) {
  __shared__ int value;
  value = in[threadIdx.x];
  out[threadIdx.x] = 2 * value;
}

// missing-barrier: updates 'total' at line +3
// help: add __syncthreads() after line +2
__global__ void cleared_by_all(const int *in) {
  __shared__ int total;
  total = 0;
  atomicAdd(&total, in[threadIdx.x]);
}

// missing-guard: the launch has 16 x 16 threads for the 12 x 10 elements
// help: is less than 12 and its y is less than 10
__global__ void no_guard_in_2d(const int *in, int *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * width + x] = in[y * width + x] + x;
}

// wrong-sizeof: 'n' is 128, and 'out' was allocated with 128 times 4 bytes
// help: use sizeof their type
__global__ void doubles_for_floats(double *out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = 1;
}

// size-in-elements: the allocation has 128 elements, and only its first 128 bytes were written
// help: cudaMemcpy and cudaMemset count bytes
__global__ void filled_in_elements(const int *in, int *out) {
  out[threadIdx.x] = in[threadIdx.x] + 1;
}

// partly-written: the block had written 100 of the array's 128 elements
// help: beyond the end of the input
__global__ void short_last_block(const int *in, int *out, int n) {
  __shared__ int part[THREADS];
  int t = threadIdx.x;
  if (t < n) part[t] = in[t];
  for (int gap = THREADS / 2; gap; gap /= 2) {
    __syncthreads();
    if (t < gap) part[t] += part[t + gap];
  }
  if (t == 0) *out = part[0];
}

int *numbers(int count, int step = 1) {
  int *values;
  cudaMallocManaged(&values, count * sizeof(int));
  for (int i = 0; i < count; i++) values[i] = i * step;
  return values;
}

int main() {
  auto in = [] { return numbers(2 * THREADS); };
  auto out = [] { return numbers(2 * THREADS, 0); };
  reverse<<<1, THREADS>>>(out());
  on_one_line<<<1, THREADS>>>(out());
  halo<<<1, THREADS>>>(in(), out());
  under_a_guard<<<1, THREADS>>>(out(), 100);
  tiles_without_barriers<<<1, THREADS>>>(in(), out());
  two_tiles<<<1, THREADS>>>(in(), out());
  called_twice<<<1, THREADS>>>(out());
  reduction<<<1, THREADS>>>(in(), out());
  interleaved_reduction<<<1, THREADS>>>(in(), out());
  loop_without_braces<<<1, THREADS>>>(in());
  scan<<<1, THREADS>>>(in(), out());
  warp_tail<<<1, THREADS>>>(in(), out());
  slice_per_warp<<<1, THREADS>>>(out());
  maximum<<<1, THREADS>>>(in(), out());
  append<<<1, THREADS>>>(out(), out());
  add_block_sum<<<2, THREADS>>>(in(), out());
  one_row_for_all<<<1, dim3(32, 4)>>>(out());
  smooth_in_place<<<2, THREADS>>>(in());
  forgets_the_block<<<2, THREADS>>>(out());
  clears_in_the_kernel<<<2, THREADS>>>(out());
  last_block<<<2, 1>>>(out(), (unsigned *)out(), out());
  volatile_flag<<<1, THREADS>>>(out(), out(), out());
  atomic_for_one_block<<<2, THREADS>>>(out());
  grid_index<<<2, THREADS>>>(in(), out());
  size_in_elements<<<1, THREADS, THREADS>>>(out());
  room_for_one_array<<<1, THREADS, THREADS * sizeof(int)>>>(out());
  left_edge<<<1, THREADS>>>(in(), out());
  no_guard<<<2, THREADS>>>(numbers(200), numbers(200), 200);
  small_array<<<1, THREADS>>>(out());
  small_tile<<<1, dim3(16, 9)>>>();
  not_shared<<<1, 8>>>(out());
  one_round_too_many<<<1, 1>>>(in(), out());
  allocated_in_elements<<<1, THREADS>>>(numbers(THREADS / sizeof(int)), THREADS);
  uncleared<<<1, THREADS>>>(out());
  half_cleared<<<1, THREADS>>>(out());
  halo_not_loaded<<<1, THREADS>>>(in(), out());
  block_stride<<<2, THREADS / 2>>>(in(), out(), 2 * THREADS);
  spread<<<2, THREADS / 2>>>(in(), out(), 200);
  forgets_block_size<<<2, THREADS>>>(in(), out());
  serial_loop<<<1, THREADS>>>(in(), out());
  merge_bins<<<2, THREADS>>>(in(), out());
  store_then_count<<<2, THREADS / 2>>>(out(), out());
  count_then_store<<<2, THREADS / 2>>>(out(), out());
  plain_unlock<<<4, 1>>>(out(), out());
  bitonic_merge<<<1, THREADS>>>(in());
  tested_at_the_end<<<1, THREADS>>>();
  shared_temporary<<<1, THREADS>>>(in(), out());
  cleared_by_all<<<1, THREADS>>>(in());
  no_guard_in_2d<<<dim3(2, 2), dim3(8, 8)>>>(numbers(120), numbers(120), 12, 10);
  doubles_for_floats<<<1, THREADS>>>((double *)numbers(THREADS), THREADS);
  int *partly_set;
  cudaMalloc(&partly_set, THREADS * sizeof(int));
  cudaMemset(partly_set, 0, THREADS);
  filled_in_elements<<<1, THREADS>>>(partly_set, out());
  short_last_block<<<1, THREADS>>>(in(), out(), 100);
  return cudaDeviceSynchronize();
}
