// PTX that involves memory or other threads, and the corners of cooperative groups. The .out is
// what an H200 printed.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdint>
#include <cstdio>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;

constexpr int Threads = 128, Rows = 12;
__device__ unsigned table[Rows][Threads];
__device__ __align__(16) unsigned source[4 * Threads];
__device__ unsigned shared(const void *p) { return unsigned(__cvta_generic_to_shared(p)); }

#define ROW(text)                                                                                  \
  asm volatile("{ .reg .pred p, q; .reg .b32 r; setp.gt.u32 q, %1, 40;" text "}"                   \
               : "=r"(table[row++][t])                                                             \
               : "r"(v))

__global__ void warps() {
  unsigned t = threadIdx.x, v = t * 37 % 101, row = 0;
  ROW("shfl.sync.down.b32 r|p, %1, 3, 0x181f, -1; selp.u32 %0, r, 999, p;");
  ROW("shfl.sync.bfly.b32 r|p, %1, 9, 20, -1; selp.u32 %0, r, 999, p;");
  ROW("shfl.sync.idx.b32 %0, %1, %1, 0x101f, -1;");
  ROW("vote.sync.all.pred p, !q, -1; vote.sync.ballot.b32 r, q, -1; @p not.b32 r, r; mov.u32 %0, r;");
  ROW("and.b32 r, %1, 3; match.any.sync.b32 %0, r, -1;");
  ROW("sub.s32 r, %1, 50; redux.sync.min.s32 %0, r, -1;");
  ROW("elect.sync r|p, -1; selp.u32 %0, 1, 0, p;");
  ROW("bar.red.popc.u32 %0, 0, q;");
  ROW("mov.u32 r, %%lanemask_ge; mov.u32 %0, %%lanemask_le; xor.b32 %0, %0, r;");
  ROW("mov.u32 r, %%lanemask_gt; mov.u32 %0, %%ntid.x; add.u32 %0, %0, r;");
  // A scope, and the carry flag, may span several statements.
  asm volatile("{ .reg .u32 kept; add.cc.u32 kept, %0, -50;" ::"r"(v));
  asm volatile("addc.u32 %0, kept, 0; }" : "=r"(table[row++][t]));
  ROW("mov.u32 r, 0; { AGAIN: add.u32 r, r, 7; setp.lt.u32 p, r, %1; @p bra AGAIN; }"
      "{ @q bra AGAIN; add.u32 r, r, 1000; AGAIN: mov.u32 %0, r; }");
  for (int i = 0; i < 4; i++) source[4 * t + i] = t * t - 1000 * i;
}

__global__ void memory() {
  __shared__ __align__(16) unsigned cells[4 * Threads], counters[4];
  unsigned t = threadIdx.x, a, b, row = 0;
  if (t < 4) counters[t] = 0;
  asm volatile("ld.global.nc.L1::no_allocate.v2.u32 {%0, %1}, [%2 + 8];" : "=r"(a), "=r"(b) : "l"(source + 4 * t));
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, 7, %1};" ::"r"(shared(cells + 4 * t)), "r"(a), "r"(b) : "memory");
  asm volatile("red.shared.max.s32 [%0], %1; bar.sync 0;" ::"r"(shared(cells + 4 * t)), "r"(0) : "memory");
  asm volatile("ld.s8 %0, [%1 + -3];" : "=r"(table[row++][t]) : "l"(cells + 4 * (t ^ 1) + 2) : "memory");
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 9; mov.u32 %0, 5; @p ld.global.u32 %0, [%1]; }"
               : "=r"(table[row++][t])
               : "l"(source + 50 * t), "r"(t));
  asm volatile("atom.relaxed.cta.shared.inc.u32 %0, [%1], 9;" : "=r"(a) : "r"(shared(counters)) : "memory");
  asm volatile("red.add.noftz.f16x2 [%0], %1;" ::"l"(table[Rows - 1]), "r"(0x3c004000) : "memory");
  asm volatile("red.shared.add.f32 [%0 + 4], 0.5;" ::"r"(shared(counters)) : "memory");
  asm volatile("fence.acq_rel.cta; barrier.sync 0;" ::: "memory");
  table[row++][t] = counters[t % 2];
  asm volatile("atom.cas.b32 %0, [%1], 7, %2;" : "=r"(a) : "l"(cells + 4 * t + 2), "r"(t) : "memory");
  table[row++][t] = a + cells[4 * t + 2] + cells[4 * t];
  asm volatile("{ .reg .pred p; .reg .u64 g; cvt.u64.u32 g, %1; cvta.shared.u64 g, g;"
               "isspacep.shared p, g; ld.u32 %0, [g]; @!p mov.u32 %0, 0; }"
               : "=r"(table[row++][t])
               : "r"(shared(cells + 4 * t + 3)) : "memory");
}

__global__ void copies() {
  __shared__ __align__(16) unsigned first[4 * Threads], second[4 * Threads], third[Threads];
  __shared__ uint64_t full;
  unsigned t = threadIdx.x;
  if (t == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(shared(&full)) : "memory");
  }
  __syncthreads();
  for (unsigned round = 0; round < 3; round++) {
    if (t == 0)
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;"
                   "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 512, [%0];"
                   ::"r"(shared(&full)), "r"(shared(first)), "l"(source + 64 * round) : "memory");
    asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra WAIT; }"
                 ::"r"(shared(&full)), "r"(round % 2) : "memory");
    table[round][t] = first[t];
    __syncthreads();
  }
  __pipeline_memcpy_async(second + 4 * t, source + 4 * t, 16, 4);
  __pipeline_commit();
  __pipeline_memcpy_async(third + t, source + t, 4);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  table[3][t] = second[4 * t + 2] + second[4 * t + 3];
  __pipeline_wait_prior(0);
  __syncthreads();
  table[4][t] = third[Threads - 1 - t];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, (char *)first + 1, (const char *)source + 6, 301);
  cg::wait(block);
  table[5][t] = ((unsigned char *)first)[2 * t + 1];
}

struct Pair {
  short low;
  double high;
};

__global__ void groups() {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  auto wide = cg::tiled_partition<128>(block);
  unsigned t = block.thread_rank(), v = t * 37 % 101, row = 0;
  cg::coalesced_group third = cg::labeled_partition(warp, v % 3), odd = cg::binary_partition(warp, v & 1);
  table[row++][t] = third.size() * 100 + third.thread_rank();
  table[row++][t] = odd.meta_group_size() * 100 + odd.meta_group_rank();
  table[row++][t] = third.meta_group_size() * 100 + third.meta_group_rank();
  table[row++][t] = __float_as_uint(cg::reduce(third, 1.f / (v + 1), cg::plus<float>()));
  table[row++][t] = __float_as_uint(cg::reduce(wide, 1.f / (v + 1), cg::plus<float>()));
  table[row++][t] = __float_as_uint(cg::inclusive_scan(wide, 1.f / (v + 1)));
  table[row++][t] = cg::exclusive_scan(odd, v, cg::greater<unsigned>());
  unsigned up = third.shfl_up(v, 2), down = third.shfl_down(v, 1);
  table[row++][t] = (third.thread_rank() >= 2 ? up : 0) + 100 * (third.thread_rank() + 1 < third.size() ? down : 0);
  table[row++][t] = third.ballot(v > 50) ^ odd.match_any(v % 5);
  Pair pair = cg::tiled_partition<4>(warp).shfl_xor(Pair{short(v), t * 2.0}, 1);
  table[row++][t] = pair.low + 1000 * unsigned(pair.high);
  cg::coalesced_group four = cg::tiled_partition(odd, 4);
  table[row++][t] = four.size() * 100 + four.thread_rank() + 1000 * four.shfl(v, 0);
  table[row++][t] = cg::invoke_one_broadcast(warp, [&] { return t / 32 + 5; });
}

static void run(const char *name, void (*kernel)()) {
  unsigned rows[Rows][Threads] = {};
  cudaMemcpyToSymbol(table, rows, sizeof rows);
  kernel<<<1, Threads>>>();
  cudaError_t status = cudaMemcpyFromSymbol(rows, table, sizeof rows);
  printf("%s: %s\n", name, cudaGetErrorName(status));
  for (int row = 0; row < Rows; row++) {
    unsigned hash = 0, *own = rows[row];
    for (unsigned x : rows[row]) hash = (hash ^ hash >> 15) * 37 + x;
    if (hash) printf("  %2d: %x %x %x %x hash %08x\n", row, own[0], own[1], own[29], own[127], hash);
  }
}

int main() {
  run("warps", warps);
  run("memory", memory);
  run("copies", copies);
  run("groups", groups);
}
