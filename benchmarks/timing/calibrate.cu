// Microbenchmarks, each of which isolates one constant of the model. calibrate.tsv has an H100's
// times, and docs/timing.md says which constant comes from which rows.
#include "harness.h"

constexpr int SMS = 132, ROUNDS = 4096, MEGA = 1 << 20;

__global__ void empty() {}

// ---- Arithmetic: CHAINS independent chains of one operation in each thread ----

template <class T, int CHAINS, class Step> __global__ void chains(T *out, T seed, Step step) {
  T values[CHAINS];
  for (int c = 0; c < CHAINS; c++) values[c] = seed + (T)(threadIdx.x + c);
#pragma unroll 16
  for (int i = 0; i < ROUNDS / CHAINS; i++)
    for (int c = 0; c < CHAINS; c++) values[c] = step(values[c], seed);
  T sum = 0;
  for (int c = 0; c < CHAINS; c++) sum += values[c];
  if (sum == (T)-12345) *out = sum;
}

// One warp shows the latency of an operation, and a full GPU its throughput.
template <class T, class Step> static void operation(const std::string &name, T seed, Step step) {
  MEASURE("latency/" + name, chains<T, 1><<<1, 32>>>((T *)out, seed, step));
  MEASURE("rate/" + name, chains<T, 4><<<SMS, 1024>>>((T *)out, seed, step));
}
#define OPERATION(name, T, seed, result) operation<T>(name, seed, [] __device__(T v, T s) { return (T)(result); })

static void arithmetic() {
  OPERATION("fma", float, 0.5f, v * s + s);
  OPERATION("fma64", double, 0.5, v * s + s);
  OPERATION("imad", unsigned, 3, v * v + s);
  OPERATION("shift_xor", unsigned, 3, v ^ v >> s);
  OPERATION("imad_shift_xor", unsigned, 3, (v * v + s) ^ v >> s);
  OPERATION("divide_unsigned", unsigned, 7, 0xfffffff0u / (v | s));
  OPERATION("divide_int", int, 7, 0x7ffffff0 / (v | s));
  OPERATION("divide_long", long long, 7, 0x7ffffffffffff0 / (v | s));
  OPERATION("convert", float, 0.5f, (float)(int)v + s);
  OPERATION("widen", float, 0.5f, v * 0.999 + 1.0);
  OPERATION("shuffle", float, 0.5f, __shfl_xor_sync(~0u, v, 1) + s);
  OPERATION("fast_exp", float, 0.5f, __expf(-v));
  OPERATION("rsqrtf", float, 0.5f, rsqrtf(v));
#define IN_BOTH(name, result)                                                                      \
  OPERATION(name "f", float, 0.5f, result);                                                        \
  OPERATION(name, double, 0.5, result)
  IN_BOTH("divide", s / v);
  IN_BOTH("sqrt", sqrt(v));
  IN_BOTH("exp", exp(-v));
  IN_BOTH("log", log(v) + 4 * s);
  IN_BOTH("sin", sin(v));
  IN_BOTH("pow", pow(v, s));
  IN_BOTH("tanh", tanh(v));
  IN_BOTH("atan", atan(v));
  IN_BOTH("erf", erf(v));
  auto fma = [] __device__(float v, float s) { return v * s + s; };
  MEASURE("latency/independent", chains<float, 8><<<1, 32>>>(out, 0.5f, fma));
}

// ---- Control ----

__global__ void barriers() {
#pragma unroll 16
  for (int i = 0; i < ROUNDS; i++) __syncthreads();
}

__global__ void rolled_loop(float *out, int n) {
  float v = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < n; i++) v = v * 0.5f + 1;
  if (v < 0) *out = v;
}

__global__ void fences(float *out) {
  for (int i = 0; i < 256; i++) {
    out[threadIdx.x] = i;
    __threadfence();
  }
}

static void control() {
  MEASURE("launch/nothing", );
  MEASURE("launch/one", empty<<<1, 32>>>());
  MEASURE("launch/hundred", for (int i = 0; i < 100; i++) empty<<<1, 32>>>());
  MEASURE("launch/hundred_awaited", for (int i = 0; i < 100; i++) empty<<<1, 32>>>(), cudaDeviceSynchronize());
  MEASURE("launch/one_long", rolled_loop<<<1, 32>>>(out, 1024));
  MEASURE("launch/hundred_long", for (int i = 0; i < 100; i++) rolled_loop<<<1, 32>>>(out, 1024));
  for (int threads : {32, 128, 256, 512, 1024}) MEASURE(named("blocks/", threads), empty<<<65536, threads>>>());
  MEASURE("blocks/four_resident", empty<<<65536, 32, 48 << 10>>>());
  MEASURE("blocks/four_resident_long", rolled_loop<<<65536, 32, 48 << 10>>>(out, 64));
  for (int threads : {32, 128, 256, 1024}) MEASURE(named("barrier/", threads), barriers<<<1, threads>>>());
  MEASURE("barrier/full", barriers<<<SMS * 8, 256>>>());
  MEASURE("latency/loop", rolled_loop<<<1, 32>>>(out, ROUNDS));
  MEASURE("latency/fence", fences<<<1, 32>>>(out));
}

// ---- The latency of memory: each load's address depends on the load before ----

__global__ void chase(const unsigned *zeros, unsigned *out, unsigned step, unsigned mask, int rounds) {
  unsigned at = blockIdx.x;
  for (int i = 0; i < rounds; i++) at = (at + step + zeros[at]) & mask;
  if (at == ~0u) *out = at;
}

__global__ void chase_shared(unsigned *out) {
  __shared__ unsigned next[32];
  next[threadIdx.x] = threadIdx.x ^ 1;
  __syncthreads();
  unsigned at = threadIdx.x;
  for (int i = 0; i < ROUNDS; i++) at = next[at];
  if (at == ~0u) *out = at;
}

__global__ void chase_atomic(unsigned *zeros) {
  unsigned at = 0;
  for (int i = 0; i < ROUNDS; i++) at = atomicOr(zeros + at + threadIdx.x, at);
}

// Independent loads, which overlap as far as the compiler unrolls the loop.
template <int LENGTH> __global__ void sum_unrolled(const float *in, float *out, int length, int pitch) {
  float sum = 0;
  for (int i = 0; i < length; i += LENGTH ? LENGTH : 1)
    for (int j = 0; j < (LENGTH ? LENGTH : 1); j++) sum += in[(i + j) * pitch + threadIdx.x];
  if (sum < 0) *out = sum;
}

template <class Step> __global__ void sum_by_steps(const float *in, float *out, int end, Step step) {
  float sum = 0;
  for (int i = threadIdx.x; i < end; i += step) sum += in[i];
  if (sum < 0) *out = sum;
}

__global__ void copy_unrolled(const float *in, float *out, int length) {
  for (int i = 0; i < length; i++) out[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x];
}

// Each thread walks along a row of its own, so that every lane keeps a line of L1 in use.
__global__ void walk_rows(const float *in, float *out, int length) {
  const float *row = in + (blockIdx.x % 16 * blockDim.x + threadIdx.x) * (length + 33);
  float sum = 0;
  for (int i = 0; i < length; i++) sum += row[i];
  if (sum < 0) *out = sum;
}

static void overlaps() {
  MEASURE("overlap/unknown_length", sum_unrolled<0><<<1, 32>>>(x, out, ROUNDS, 32));
  MEASURE("overlap/length_64", sum_unrolled<64><<<1, 32>>>(x, out, ROUNDS, 32));
  MEASURE("overlap/int_step", sum_by_steps<<<1, 32>>>(x, out, 32 * ROUNDS, 32));
  MEASURE("overlap/unsigned_step", sum_by_steps<<<1, 32>>>(x, out, 32 * ROUNDS, 32u));
  MEASURE("overlap/with_stores", copy_unrolled<<<1, 32>>>(x, y, ROUNDS));
  for (int blocks : {1, 2, 4, 8}) MEASURE(named("rows/", blocks), walk_rows<<<SMS * blocks, 256>>>(x, out, 256));
}

static void latencies() {
  unsigned *zeros = (unsigned *)out;
  MEASURE("latency/shared", chase_shared<<<1, 32>>>(keys));
  MEASURE("latency/l1", chase<<<1, 1>>>(zeros, keys, 32, 255, ROUNDS));
  MEASURE("latency/l2", chase<<<1, 1>>>(zeros, keys, 96, MEGA - 1, ROUNDS));
  int part = 0;
  MEASURE("latency/dram", cudaMemset(zeros + 64 * MEGA, 0, 128 * MEGA); chase<<<1, 1>>>(zeros + part++ % 8 * MEGA, keys, 96, MEGA - 1, ROUNDS));
  MEASURE("latency/dram_flush", cudaMemset(zeros + 64 * MEGA, 0, 128 * MEGA); empty<<<1, 1>>>());
  MEASURE("latency/atomic", chase_atomic<<<1, 1>>>(zeros));
}

// ---- The throughput of memory ----

// All warps read the same few lines, `stride` words apart from lane to lane.
template <class T> __global__ void read_l1(const T *in, float *out, int stride, int zero) {
  const T *own = in + threadIdx.x % 32 * stride;
  float sum = 0;
#pragma unroll 16
  for (int i = 0; i < 512; i++, own += zero) {
    T value = *own;
    for (int part = 0; part < sizeof(T) / 4; part++) sum += ((float *)&value)[part];
  }
  if (sum < 0) *out = sum;
}

__global__ void read_shared(float *out, int stride, int zero) {
  __shared__ float tile[1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  float sum = 0;
#pragma unroll 16
  for (int i = 0; i < 512; i++) sum += tile[threadIdx.x % 32 * stride + i * zero];
  if (sum < 0) *out = sum;
}

__constant__ float table[1024];
__global__ void read_constant(float *out, int different, int zero) {
  float sum = 0;
#pragma unroll 16
  for (int i = 0; i < 512; i++) sum += table[threadIdx.x % different + i * zero];
  if (sum < 0) *out = sum;
}

enum Use { READ, WRITE, COPY };
// Each thread makes `each` accesses, a whole grid apart, which wrap around at `mask`.
template <Use use>
__global__ void sweep(const float *__restrict__ in, float *__restrict__ out, unsigned stride, unsigned mask, int each) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < each; i++, at += threads) {
    if (use == READ) sum += __ldcg(in + (at * stride & mask));
    if (use == WRITE) out[at * stride & mask] = i;
    if (use == COPY) out[at * stride & mask] = in[at * stride & mask];
  }
  if (sum < 0) *out = sum;
}

template <Use use> static void sweeps(const std::string &name) {
  for (int stride : {1, 2, 4, 8, 16, 32, 33, 64, 1024}) {
    MEASURE(named(("l2_" + name + "/").c_str(), stride), sweep<use><<<1024, 256>>>(x, out, stride, 2 * MEGA - 1, 64));
    int count = 128 * MEGA / std::max(stride, 2) / (256 * 8);
    MEASURE(named(("dram_" + name + "/").c_str(), stride), sweep<use><<<count, 256>>>(x, out, stride, ~0u, 8));
  }
  for (int stride : {1, 8, 32})
    MEASURE(named(("one_sm_" + name + "/").c_str(), stride), sweep<use><<<1, 1024>>>(x, out, stride, MEGA - 1, 512));
  for (int megabytes : {4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96})
    MEASURE(named(("resident_" + name + "/").c_str(), megabytes), sweep<use><<<megabytes * 128, 256>>>(x, out, 1, ~0u, 8));
}

__global__ void gather(const float *in, float *out, unsigned mask) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < 8; i++) {
    at = at * 0x9e3779b9u + 1;
    sum += in[(at ^ at >> 15) & mask];
  }
  if (sum < 0) *out = sum;
}

// One load in flight for each warp, so that the number of warps sets the load on memory.
__global__ void copy_in_turn(const float *in, float *out, int n) {
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

template <class T> __global__ void copy_once(const T *in, T *out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}

static void throughputs() {
  for (int stride : {0, 1, 2, 4, 8, 16, 32, 33, 36, 64, 65, 256, 257, 1024, 1025})
    MEASURE(named("l1/", stride), read_l1<<<SMS, 1024>>>(x, out, stride, 0));
  for (int stride : {0, 1}) MEASURE(named("l1_wide/", stride), read_l1<<<SMS, 1024>>>((float4 *)x, out, stride, 0));
  for (int stride : {1, 32}) MEASURE(named("shared/", stride), read_shared<<<SMS, 1024>>>(out, stride, 0));
  for (int different : {1, 4, 32}) MEASURE(named("constant/", different), read_constant<<<SMS, 1024>>>(out, different, 0));
  sweeps<READ>("read");
  sweeps<WRITE>("write");
  sweeps<COPY>("copy");
  for (int words : {1, 4, 16, 128}) MEASURE(named("gather/", words), gather<<<4096, 256>>>(x, out, words * MEGA - 1));
  for (int warps : {2, 8, 16, 32, 64})
    MEASURE(named("in_turn/", warps), copy_in_turn<<<SMS * 2, warps * 16>>>(x, out, 32 * MEGA));
  for (int threads : {32, 64, 128, 256, 1024})
    MEASURE(named("once/", threads), copy_once<<<32 * MEGA / threads, threads>>>(x, out));
  for (int threads : {256, 1024}) MEASURE(named("once_l2/", threads), copy_once<<<2 * MEGA / threads, threads>>>(x, out));
  MEASURE("once/single", copy_once<<<1, 32>>>(x, out));
  MEASURE("once/wide8", copy_once<<<16 * MEGA / 256, 256>>>((float2 *)x, (float2 *)out));
  MEASURE("once/wide16", copy_once<<<8 * MEGA / 256, 256>>>((float4 *)x, (float4 *)out));
}

// ---- Atomics on `bins` neighbouring words, which the lanes take in turn or at random ----

__device__ unsigned bin_of(unsigned number, unsigned bins, bool is_random) {
  unsigned hash = number * 0x9e3779b9u;
  return (is_random ? (hash ^ hash >> 15) * 0x85ebca6bu >> 8 : number) & (bins - 1);
}

template <class T> __global__ void add_global(T *sums, unsigned bins, bool is_random) {
  unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 4; i++) atomicAdd(sums + bin_of(number + i * MEGA, bins, is_random), (T)(number & 3));
}

template <class T, bool by_one> __global__ void add_shared(T *out, unsigned bins, bool is_random) {
  __shared__ T sums[1024];
  sums[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 64; i++)
    atomicAdd(sums + bin_of(threadIdx.x + i * 1024, bins, is_random), by_one ? (T)1 : (T)(threadIdx.x % 4 + 1));
  __syncthreads();
  if (sums[threadIdx.x] == (T)-1) *out = 0;
}

template <class T> __global__ void add_to_one(T *sum) { atomicAdd(sum, (T)(threadIdx.x & 3)); }

static void atomics() {
  unsigned *counts = (unsigned *)out;
  for (int bins : {1, 8, 32, 256, 4096, MEGA}) {
    MEASURE(named("atomic_in_turn/", bins), add_global<<<1024, 256>>>(counts, bins, false));
    MEASURE(named("atomic_random/", bins), add_global<<<1024, 256>>>(counts, bins, true));
    MEASURE(named("atomic_float/", bins), add_global<<<1024, 256>>>(out, bins, true));
  }
  MEASURE("atomic_one/int", add_to_one<<<4096, 256>>>(counts));
  MEASURE("atomic_one/float", add_to_one<<<4096, 256>>>(out));
  MEASURE("atomic_one/float_lane", add_to_one<<<65536, 1>>>(out));
  for (int bins : {1, 8, 32, 1024}) {
    MEASURE(named("shared_count/", bins), add_shared<unsigned, true><<<SMS * 8, 1024>>>(counts, bins, bins > 32));
    MEASURE(named("shared_int/", bins), add_shared<unsigned, false><<<SMS * 8, 1024>>>(counts, bins, bins > 32));
    MEASURE(named("shared_float/", bins), add_shared<float, false><<<SMS, 1024>>>(out, bins, bins > 32));
  }
}

static void transfers() {
  char *pageable = (char *)calloc(64 * MEGA, 1), *pinned;
  CUDA_CHECK(cudaMallocHost(&pinned, 64 * MEGA));
  for (int bytes : {4096, MEGA, 8 * MEGA, 64 * MEGA}) {
    MEASURE(named("transfer/from_pageable_", bytes), cudaMemcpy(out, pageable, bytes, cudaMemcpyDefault));
    MEASURE(named("transfer/to_pageable_", bytes), cudaMemcpy(pageable, out, bytes, cudaMemcpyDefault));
    MEASURE(named("transfer/from_pinned_", bytes), cudaMemcpyAsync(out, pinned, bytes, cudaMemcpyDefault));
    MEASURE(named("transfer/to_pinned_", bytes), cudaMemcpyAsync(pinned, out, bytes, cudaMemcpyDefault));
    MEASURE(named("transfer/within_", bytes), cudaMemcpy(out, x, bytes, cudaMemcpyDefault));
    MEASURE(named("transfer/memset_", bytes), cudaMemset(out, 0, bytes));
  }
  MEASURE("transfer/mapped", copy_once<<<16 * MEGA / 256, 256>>>((float *)pinned, out));
}

int main(int argc, char **argv) {
  start(argc, argv, 128 * MEGA);
  latencies();
  overlaps();
  control();
  arithmetic();
  throughputs();
  atomics();
  transfers();
  free_arrays();
}
