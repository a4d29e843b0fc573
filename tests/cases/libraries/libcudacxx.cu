// libcu++'s atomics, semaphores, latches, barriers and pipelines, used as its manual does.
// The .out is what an H100 printed.
// needs: cuda/barrier
#include "show.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/complex>
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int Threads = 64, N = 8 * Threads;
constexpr auto Block = cuda::thread_scope_block;
constexpr auto Device = cuda::thread_scope_device;

__device__ cuda::atomic<float, Device> real_sum;
__device__ cuda::atomic<short, Device> short_sum;
__device__ cuda::std::atomic<long long> long_sum;
__device__ cuda::binary_semaphore<Device> lock(1);
__device__ int guarded, message;
__device__ cuda::atomic<int, Device> flag;

__global__ void atomics(const int *in, int *out) {
  int t = threadIdx.x;
  real_sum += in[t];
  short_sum.fetch_sub(3, cuda::memory_order_relaxed);
  long_sum++;
  cuda::atomic_ref<int, Device>(out[3]).fetch_max(in[t]);
  cuda::atomic_ref<int, Device> total(out[4]);
  cg::reduce_update_async(cg::tiled_partition<32>(cg::this_thread_block()), total, t, cg::plus<int>());
  __syncthreads();
  if (t == 0) out[0] = real_sum, out[1] = short_sum, out[2] = long_sum;
}

__global__ void handoff(const int *in, int *out) {
  if (threadIdx.x % 16 == 0) {
    lock.acquire();
    out[1] = ++guarded;
    lock.release();
  }
  if (threadIdx.x) return;
  if (blockIdx.x == 0) {
    flag.wait(0, cuda::memory_order_acquire);
    out[0] = message;
  } else if (blockIdx.x == gridDim.x - 1) {
    message = in[9];
    flag.store(1, cuda::memory_order_release);
    flag.notify_all();
  }
}

__global__ void completion(const int *in, int *out) {
  __shared__ int cells[Threads], total;
  auto add_up = [] { for (int cell : cells) total += cell; };
  using Barrier = cuda::barrier<Block, decltype(add_up)>;
  __shared__ alignas(Barrier) char room[sizeof(Barrier)];
  __shared__ cuda::latch<Block> *latch;
  if (threadIdx.x == 0) new (room) Barrier(Threads, add_up), total = 0, latch = new cuda::latch<Block>(Threads);
  __syncthreads();
  for (int round = 0; round < 3; round++) {
    cells[threadIdx.x] = in[round * Threads + threadIdx.x] + total % 7;
    ((Barrier *)room)->arrive_and_wait();
  }
  cells[threadIdx.x] = total + threadIdx.x;
  latch->arrive_and_wait();
  out[threadIdx.x] = cells[Threads - 1 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) delete latch;
}

__global__ void own_pipeline(const int *in, int *out) {
  __shared__ int4 stages[2][Threads];
  auto pipeline = cuda::make_pipeline();
  for (int stage = 0; stage < 2; stage++) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stages[stage][threadIdx.x], (const int4 *)in + stage * Threads + threadIdx.x,
                       cuda::aligned_size_t<16>(16), pipeline);
    pipeline.producer_commit();
  }
  cuda::pipeline_consumer_wait_prior<1>(pipeline);
  int first = stages[0][threadIdx.x].y;
  cuda::pipeline_consumer_wait_prior<0>(pipeline);
  __syncthreads();
  out[threadIdx.x] = first + stages[1][threadIdx.x ^ 33].w;
}

__global__ void roles(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<Block, 2> state;
  __shared__ int stages[2][32];
  bool produces = threadIdx.x < 32;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                      produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  int sum = 0;
  for (int batch = 0; batch < 7; batch++) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&stages[batch % 2][threadIdx.x], &in[32 * batch + threadIdx.x], sizeof(int), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      sum = 3 * sum + stages[batch % 2][63 - threadIdx.x];
      pipeline.consumer_release();
    }
  }
  out[threadIdx.x] = sum;
}

__global__ void bulk(const int *in, int *out) {
  __shared__ cuda::barrier<Block> barrier;
  __shared__ alignas(16) int tile[N];
  if (threadIdx.x == 0) init(&barrier, Threads), cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) cuda::memcpy_async(tile, in, cuda::aligned_size_t<16>(sizeof tile), barrier);
  barrier.arrive_and_wait();
  for (int i = threadIdx.x; i < N; i += Threads) tile[i] += i;
  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  __syncthreads();
  if (threadIdx.x) return;
  cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, out, tile, sizeof tile);
  cuda::ptx::cp_async_bulk_commit_group();
  cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
}

__global__ void values(const int *in, int *out) {
  cuda::std::array<cuda::std::complex<float>, 2> z = {{{float(in[threadIdx.x]), 4}, {0, 2}}};
  out[threadIdx.x] = int((z[0] * z[0] / z[1]).imag()) + int(10 * cuda::std::abs(z[1]));
}

int main() {
  int *in = filled<int>(N, 100), *out = filled<int>(N, 2);
#define RUN(name, blocks) name<<<blocks, Threads>>>(in, out), show(#name, out, N)
  RUN(atomics, 1), RUN(handoff, 4), RUN(completion, 1), RUN(own_pipeline, 1), RUN(roles, 1), RUN(bulk, 1), RUN(values, 1);
}
// slow: yes
