// Small tests of what a random schedule may and may not do. Each is launched many times, and the
// program prints how often it ended in the outcome that the test is about.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda_pipeline.h>

constexpr int ROUNDS = 200;

struct Memory {
  int x, y;
  int seen[2];
};

#define LOAD(how, word)                                                                            \
  ({                                                                                               \
    int value;                                                                                     \
    asm volatile("ld." how ".s32 %0, [%1];" : "=r"(value) : "l"(&m->word) : "memory");             \
    value;                                                                                         \
  })
#define STORE(how, word, value)                                                                    \
  asm volatile("st." how ".s32 [%0], %1;" ::"l"(&m->word), "r"(value) : "memory")
#define FENCE(how) asm volatile("fence." how ";" ::: "memory")

// ---- Message passing: the reader sees the flag, and misses the data ----

#define MESSAGE(name, send, receive)                                                               \
  __global__ void name(Memory *m) {                                                                \
    if (blockIdx.x == 0) {                                                                         \
      m->x = 1;                                                                                    \
      send;                                                                                        \
    } else {                                                                                       \
      receive;                                                                                     \
      m->seen[0] = m->x == 0;                                                                      \
    }                                                                                              \
  }
MESSAGE(message_relaxed, STORE("relaxed.gpu", y, 1), while (!LOAD("relaxed.gpu", y)))
MESSAGE(message_narrow, STORE("release.cta", y, 1), while (!LOAD("acquire.cta", y)))
MESSAGE(message_released, STORE("release.gpu", y, 1), while (!LOAD("acquire.gpu", y)))
MESSAGE(message_fenced, __threadfence(); atomicExch(&m->y, 1), while (!atomicAdd(&m->y, 0));
        __threadfence())
MESSAGE(message_by_idiom, __threadfence(); atomicExch(&m->y, 1), while (!atomicAdd(&m->y, 0)))

// ---- Store buffering: each thread misses the other's store ----

#define BUFFERING(name, between)                                                                   \
  __global__ void name(Memory *m) {                                                                \
    if (blockIdx.x == 0) {                                                                         \
      STORE("relaxed.gpu", x, 1);                                                                  \
      between;                                                                                     \
      m->seen[0] = LOAD("relaxed.gpu", y) == 0;                                                    \
    } else {                                                                                       \
      STORE("relaxed.gpu", y, 1);                                                                  \
      between;                                                                                     \
      m->seen[1] = LOAD("relaxed.gpu", x) == 0;                                                    \
    }                                                                                              \
  }
BUFFERING(buffering_acq_rel, FENCE("acq_rel.gpu"))
BUFFERING(buffering_narrow, __threadfence_block())
BUFFERING(buffering_sc, FENCE("sc.gpu"))
BUFFERING(buffering_threadfence, __threadfence())

__global__ void buffering_seq_cst(Memory *m) {
  __atomic_store_n(blockIdx.x ? &m->x : &m->y, 1, __ATOMIC_SEQ_CST);
  m->seen[blockIdx.x] = __atomic_load_n(blockIdx.x ? &m->y : &m->x, __ATOMIC_SEQ_CST) == 0;
}

// One thread of each block stores and fences, and another loads after a barrier.
__global__ void buffering_across_barrier(Memory *m) {
  if (threadIdx.x == 0) {
    atomicExch(blockIdx.x ? &m->x : &m->y, 1);
    __threadfence();
  }
  __syncthreads();
  if (threadIdx.x == 1)
    m->seen[blockIdx.x] = (blockIdx.x ? LOAD("relaxed.gpu", y) : LOAD("relaxed.gpu", x)) == 0;
}

// ---- Coherence: a later read goes back to the older value ----

__global__ void back_plain(Memory *m) {
  if (blockIdx.x == 0)
    m->x = 1;
  else
    m->seen[0] = m->x == 1 && m->x == 0;
}

__global__ void back_relaxed(Memory *m) {
  if (blockIdx.x == 0)
    STORE("relaxed.gpu", x, 1);
  else
    m->seen[0] = LOAD("relaxed.gpu", x) == 1 && LOAD("relaxed.gpu", x) == 0;
}

// The second read is by a third thread, which the first reader has told.
__global__ void back_after_message(Memory *m) {
  if (blockIdx.x == 0) STORE("relaxed.gpu", x, 1);
  if (blockIdx.x == 1) STORE("release.gpu", y, LOAD("relaxed.gpu", x));
  if (blockIdx.x == 2) m->seen[0] = LOAD("acquire.gpu", y) == 1 && LOAD("relaxed.gpu", x) == 0;
}

// Each block leaves its shared memory as the next one finds it under --shared-fill=zero.
__global__ void back_to_earlier_block(Memory *m) {
  __shared__ int word;
  word = 1;
  if (word != 1) atomicExch(&m->seen[0], 1);
  word = 0;
}

// ---- Asynchronous copies, of a word that holds 0 over one that holds 1 ----

template <class Use> __global__ void copy(Memory *m, Use use) {
  __shared__ int word;
  word = 1;
  __pipeline_memcpy_async(&word, &m->x, sizeof word);
  __pipeline_commit();
  m->seen[0] = use(word);
  __pipeline_wait_prior(0);
}
#define COPY(name, ...)                                                                            \
  struct name {                                                                                    \
    __device__ bool operator()(int &word) const { __VA_ARGS__; }                                   \
  };
COPY(copy_lands_early, return word == 0)
COPY(copy_lands_late, return word == 1)
COPY(copy_lands_over_store, word = 2; __pipeline_wait_prior(0); return word == 0)
COPY(copy_is_undone, return word == 0 && word == 1)
COPY(copy_outlasts_wait, __pipeline_wait_prior(0); return word == 1)

// ---- Lanes: __activemask() leaves some out ----

__device__ int loop(unsigned from) {
  int steps = 0;
  for (; from > 1; from /= 2) steps++;
  return steps;
}

#define LANES(name, ...)                                                                           \
  __global__ void name(Memory *m) {                                                                \
    __shared__ int own[32];                                                                        \
    int &mine = own[threadIdx.x];                                                                  \
    __VA_ARGS__;                                                                                   \
    if (__activemask() != ~0u) atomicExch(&m->seen[0], 1);                                         \
  }
LANES(apart_after_loop, mine = loop(threadIdx.x))
LANES(apart_after_branch, if (threadIdx.x % 2) mine = 1)
LANES(apart_on_one_path, mine = loop(blockDim.x))
LANES(apart_after_syncwarp, mine = loop(threadIdx.x); __syncwarp())
LANES(apart_after_barrier, mine = loop(threadIdx.x); __syncthreads())

// This is right for any mask, so it must neither lose a lane nor be reported.
__global__ void aggregate_loses_lanes(Memory *m) {
  __shared__ int own[32];
  own[threadIdx.x] = loop(threadIdx.x);
  auto group = cooperative_groups::coalesced_threads();
  int first = group.thread_rank() == 0 ? atomicAdd(&m->x, group.size()) : 0;
  atomicOr(&m->y, 1u << (group.shfl(first, 0) + group.thread_rank()));
  __syncthreads();
  if (threadIdx.x == 0) m->seen[0] = m->y != -1;
}

__global__ void butterfly_loses_lanes(Memory *m) {
  int sum = loop(threadIdx.x) >= 0;
  unsigned mask = __activemask();
  for (int step = 16; step > 0; step /= 2) {
    int theirs = __shfl_xor_sync(mask, sum, step);
    if (mask >> (threadIdx.x ^ step) & 1) sum += theirs;
  }
  if (threadIdx.x == 0) m->seen[0] = sum != 32;
}

__global__ void broadcast_loses_lanes(Memory *m) {
  int first = loop(threadIdx.x) + 1;
  if (__shfl_sync(__activemask(), first, 0) != 1) atomicExch(&m->seen[0], 1);
}

__global__ void reduction_loses_lanes(Memory *m) {
  int one = loop(threadIdx.x) >= 0, sum = __reduce_add_sync(__activemask(), one);
  if (threadIdx.x % 32 == 0) m->seen[0] = sum != 32;
}

__global__ void vote_loses_lanes(Memory *m) {
  bool is_leader = !(threadIdx.x & 31), is_long = loop(threadIdx.x) == 4;
  bool any = __any_sync(__activemask(), is_long);
  if (is_leader && !any) m->seen[0] = 1;
}

// Each part of the warp has a leader of its own, or every lane uses the result.
__global__ void leaders_lose_lanes(Memory *m) {
  int steps = loop(threadIdx.x);
  unsigned mask = __activemask();
  int sum = __reduce_add_sync(mask, steps >= 0);
  if (threadIdx.x == __ffs(mask) - 1) atomicAdd(&m->x, sum);
  if (__any_sync(mask, steps >= 0)) atomicAdd(&m->x, 1);
  __syncthreads();
  if (threadIdx.x == 0) m->seen[0] = m->x != 64;
}

// Lane 0 takes the sum only if the whole warp is there.
__global__ void tested_mask_loses_lanes(Memory *m) {
  int one = loop(threadIdx.x) >= 0;
  unsigned mask = __activemask();
  int sum = __reduce_add_sync(mask, one);
  if (__popc(mask) < 32) atomicAdd(&m->x, one);
  else if (threadIdx.x % 32 == 0) atomicAdd(&m->x, sum);
  __syncthreads();
  if (threadIdx.x == 0) m->seen[0] = m->x != 32;
}

// The outcome is that the first `parts` entries of `seen` are all set.
template <class Launch> void count(const char *name, Memory *m, int parts, Launch launch) {
  int times = 0;
  for (int round = 0; round < ROUNDS; round++) {
    Memory result;
    cudaMemset(m, 0, sizeof *m);
    launch();
    cudaMemcpy(&result, m, sizeof result, cudaMemcpyDeviceToHost);
    times += result.seen[0] && result.seen[parts - 1];
  }
  printf("%s %d\n", name, times);
}
#define RUN(name, blocks, threads, parts) count(#name, m, parts, [=] { name<<<blocks, threads>>>(m); })
#define RUN_COPY(name) count(#name, m, 1, [=] { copy<<<1, 1>>>(m, name{}); })

int main() {
  Memory *m;
  cudaMalloc(&m, sizeof *m);
  RUN(message_relaxed, 2, 1, 1);
  RUN(message_narrow, 2, 1, 1);
  RUN(message_released, 2, 1, 1);
  RUN(message_fenced, 2, 1, 1);
  RUN(message_by_idiom, 2, 1, 1);
  RUN(buffering_acq_rel, 2, 1, 2);
  RUN(buffering_narrow, 2, 1, 2);
  RUN(buffering_sc, 2, 1, 2);
  RUN(buffering_threadfence, 2, 1, 2);
  RUN(buffering_seq_cst, 2, 1, 2);
  RUN(buffering_across_barrier, 2, 2, 2);
  RUN(back_plain, 2, 1, 1);
  RUN(back_relaxed, 2, 1, 1);
  RUN(back_after_message, 3, 1, 1);
  RUN(back_to_earlier_block, 8, 1, 1);
  RUN_COPY(copy_lands_early);
  RUN_COPY(copy_lands_late);
  RUN_COPY(copy_lands_over_store);
  RUN_COPY(copy_is_undone);
  RUN_COPY(copy_outlasts_wait);
  RUN(apart_after_loop, 1, 32, 1);
  RUN(apart_after_branch, 1, 32, 1);
  RUN(apart_on_one_path, 1, 32, 1);
  RUN(apart_after_syncwarp, 1, 32, 1);
  RUN(apart_after_barrier, 1, 32, 1);
  RUN(aggregate_loses_lanes, 1, 32, 1);
  RUN(reduction_loses_lanes, 1, 32, 1);
  RUN(vote_loses_lanes, 1, 32, 1);
  RUN(tested_mask_loses_lanes, 1, 32, 1);
  RUN(leaders_lose_lanes, 1, 32, 1);
  RUN(butterfly_loses_lanes, 1, 32, 1);
  RUN(broadcast_loses_lanes, 1, 32, 1);
  cudaFree(m);
}
