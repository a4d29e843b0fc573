// What async_work_bug.cu and async_work_ok.cu share. Macros keep each finding at its caller's line.
#include <cstdint>
#include <cstdio>
#include <cuda_pipeline_primitives.h>

__device__ inline uint32_t smem(const void *p) { return __cvta_generic_to_shared(p); }
__device__ inline uint64_t describe(const void *p) {
  return smem(p) >> 4 | 8ull << 16 | 16ull << 32;
}

#define PTX(text) asm volatile(text ::: "memory")
#define FENCE() PTX("fence.proxy.async.shared::cta;")
#define STORE(to, from, bytes)                                                                     \
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to),            \
               "r"(smem(from)), "n"(bytes)                                                         \
               : "memory")
#define COMMIT() PTX("cp.async.bulk.commit_group;")
#define WAIT(newest) PTX("cp.async.bulk.wait_group.read " #newest ";")
#define WAIT_FOR_WRITES(newest) PTX("cp.async.bulk.wait_group " #newest ";")
#define ADD(to, from, bytes)                                                                       \
  asm volatile(                                                                                    \
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], %2;" ::"l"(to),      \
      "r"(smem(from)), "n"(bytes)                                                                  \
      : "memory")
#define EXPECT(barrier, bytes)                                                                     \
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(smem(barrier)),           \
               "n"(bytes)                                                                          \
               : "memory")
#define LOAD(to, from, bytes, barrier)                                                             \
  asm volatile(                                                                                    \
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" :: \
          "r"(smem(to)),                                                                           \
      "l"(from), "n"(bytes), "r"(smem(barrier))                                                    \
      : "memory")
#define CAST(to, from, bytes, barrier, receivers)                                                  \
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"                 \
               ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(smem(to)),                    \
               "l"(from), "n"(bytes), "r"(smem(barrier)), "h"((short)(receivers))                  \
               : "memory")
// To the cluster's second block.
#define SEND(to, from, bytes, barrier)                                                             \
  asm volatile(                                                                                    \
      "{ .reg .b32 t, b; mapa.shared::cluster.u32 t, %0, 1; mapa.shared::cluster.u32 b, %3, 1;"    \
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [t], [%1], %2, "     \
      "[b]; }" ::"r"(smem(to)),                                                                    \
      "r"(smem(from)), "n"(bytes), "r"(smem(barrier))                                              \
      : "memory")
#define MEET() PTX("barrier.cluster.arrive; barrier.cluster.wait;")
// A has 512 words and B has 64. With `turned`, B is transposed.
#define MULTIPLY(d, a, b, turned)                                                                  \
  asm volatile("wgmma.fence.sync.aligned;"                                                         \
               "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, "   \
               "1, 0, " #turned ";"                                                                \
               "wgmma.commit_group.sync.aligned;"                                                  \
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                    \
               : "l"(describe(a)), "l"(describe(b))                                                \
               : "memory")
#define WAIT_FOR_PRODUCTS(newest) PTX("wgmma.wait_group.sync.aligned " #newest ";")
#define FILL(array, value)                                                                         \
  for (int i = threadIdx.x; i < sizeof(array) / 4; i += blockDim.x) (array)[i] = (value)
constexpr uint32_t ONES = 0x3c003c00;

__device__ inline void init(uint64_t *barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(smem(barrier)), "r"(count) : "memory");
}
__device__ inline void arrive(uint64_t *barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(smem(barrier)) : "memory");
}
__device__ inline void await(uint64_t *barrier, int parity) {
  asm volatile(
      "{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }" ::
          "r"(smem(barrier)),
      "r"(parity)
      : "memory");
}

template <class... Arguments>
void launch_early(void (*kernel)(Arguments...), int threads, cudaStream_t stream,
                  Arguments... arguments) {
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, (unsigned)threads, 0, stream, &early, 1};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}
