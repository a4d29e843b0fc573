// Inline PTX as tutorials and libraries write it. The .out is what an H100 printed.
#include <cstdint>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int M = 32, N = 32, K = 64, Pad = 8, Words = M * N;

#define CP_ASYNC_CG(dst, src, bytes)                                                               \
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], %2;\n" ::"r"(dst), "l"(src), "n"(bytes))
template <int Groups> __device__ void wait_group() { asm volatile("cp.async.wait_group %0;\n" ::"n"(Groups)); }

__device__ uint32_t shared_address(const void *pointer) {
  uint32_t address;
  asm("{ .reg .u64 u64addr;\n cvta.to.shared.u64 u64addr, %1;\n cvt.u32.u64 %0, u64addr; }\n"
      : "=r"(address) : "l"(pointer));
  return address;
}
__device__ void mma(float (&d)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};\n"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Two warps, two stages, and a last row of A that is padded with zeros. Then a row's softmax.
__global__ void gemm(const half *in, uint32_t *out) {
  __shared__ __align__(16) half a[2][M][16 + Pad], b[2][16][N + Pad];
  int t = threadIdx.x, lane = t % 32, top = t / 32 * 16;
  auto fetch = [&](int step) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(&a[step % 2][t / 2][t % 2 * 8])),
                 "l"(in + t / 2 * K + step * 16 + t % 2 * 8), "r"(t / 2 < M - 1 ? 16 : 0));
    CP_ASYNC_CG(shared_address(&b[step % 2][t / 4][t % 4 * 8]), in + M * K + (step * 16 + t / 4) * N + t % 4 * 8, 16);
  };
  float sums[N / 8][4] = {};
  fetch(0);
  asm volatile("cp.async.commit_group;\n" ::);
  for (int step = 0; step < K / 16; step++) {
    if (step + 1 < K / 16) fetch(step + 1);
    asm volatile("cp.async.commit_group;\n" ::);
    wait_group<1>();
    __syncthreads();
    uint32_t left[4], right[2];
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];\n"
                 : "=r"(left[0]), "=r"(left[1]), "=r"(left[2]), "=r"(left[3])
                 : "r"(shared_address(&a[step % 2][top + lane % 16][lane / 16 * 8])));
    for (int n = 0; n < N / 8; n++) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];\n"
                   : "=r"(right[0]), "=r"(right[1]) : "l"(__cvta_generic_to_shared(&b[step % 2][lane % 16][n * 8])));
      mma(sums[n], left, right);
    }
    __syncthreads();
  }
  float most = -1e30f;
  for (auto &sum : sums) asm("max.ftz.f32 %0, %0, %1; max.f32 %0, %0, %2;" : "+f"(most) : "f"(sum[0]), "f"(sum[1]));
  for (int bit = 1; bit < 4; bit *= 2)
    asm volatile("{ .reg .f32 other; shfl.sync.bfly.b32 other, %0, %1, 0x1f, 0xffffffff; max.f32 %0, %0, other; }"
                 : "+f"(most) : "r"(bit));
  for (int n = 0; n < N / 8; n++) {
    float weight;
    uint32_t packed;
    asm volatile("ex2.approx.ftz.f32 %0, %1;" : "=f"(weight) : "f"(floorf((sums[n][0] - most) / 8)));
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(packed) : "f"(weight), "f"(sums[n][1]));
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(out + 16 * t + 4 * n), "r"(packed),
                 "r"(__float_as_uint(sums[n][0])), "r"(__float_as_uint(sums[n][2])), "r"(__float_as_uint(sums[n][3])));
  }
}

// Guarded loads, and four-bit weights turned into halves by bit tricks.
__global__ void dequantise(const half *in, uint32_t *out) {
  uint32_t t = threadIdx.x, x, y, pair;
  asm volatile("{\n .reg .pred p;\n setp.ne.b32 p, %3, 0;\n @!p mov.b32 %0, 0;\n mov.b32 %1, 0x7654;\n"
               " @p ld.global.nc.L1::no_allocate.L2::128B.v2.u32 {%0, %1}, [%2];\n}\n"
               : "=r"(x), "=r"(y) : "l"(t < 50 ? in + 4 * t : nullptr), "r"((int)(t < 50)));
  asm volatile("lop3.b32 %0, %1, %2, %3, %4;\n" : "=r"(pair) : "r"(x >> 9), "n"(0x000f000f), "n"(0x64006400), "n"((0xf0 & 0xcc) | 0xaa));
  asm volatile("sub.f16x2 %0, %1, %2;\n" : "=r"(pair) : "r"(pair), "r"(0x64086408));
  asm volatile("fma.rn.f16x2 %0, %1, %2, %3;\n" : "=r"(out[t]) : "r"(pair), "r"(0x2c002c00), "r"(y));
  asm("{.reg .f16 low, high;\n mov.b32 {low, high}, %1;\n cvt.f32.f16 %0, high;}\n" : "=f"(*(float *)&out[64 + t]) : "r"(pair));
  asm("{.reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %1; mov.b32 %0, {d, a, c, b};}" : "=r"(out[128 + t]) : "r"(y));
}

// Lane tricks, a loop of labels that is inlined twice, and a sum of 128 bits.
__device__ __forceinline__ uint32_t collatz(uint32_t n) {
  uint32_t steps;
  asm volatile("{\n\t.reg .pred %%odd, done;\n\t.reg .u32 t<2>;\n\tmov.u32 t0, %1;\n\tmov.u32 %0, 0;\n"
               "LOOP:\n\tsetp.le.u32 done, t0, 1;\n\t@done bra DONE;\n\tand.b32 t1, t0, 1;\n"
               "\tsetp.eq.u32 %%odd, t1, 1;\n\t@%%odd mad.lo.u32 t0, t0, 3, 1;\n\t@!%%odd shr.u32 t0, t0, 1;\n"
               "\tadd.u32 %0, %0, 1;\n\tbra LOOP;\nDONE:\n}" : "=r"(steps) : "r"(n));
  return steps;
}
__global__ void lanes(const half *, uint32_t *out) {
  uint32_t t = threadIdx.x, lane, below, sum = t * t;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  for (int distance = 1; distance < 32; distance *= 2)
    asm volatile("{ .reg .u32 r0; .reg .pred p; shfl.sync.up.b32 r0|p, %1, %2, 0, -1; @p add.u32 r0, r0, %1; mov.u32 %0, r0; }"
                 : "=r"(sum) : "r"(sum), "r"(distance));
  out[t] = sum + lane + __popc(__ballot_sync(~0u, t % 3) & below);
  out[64 + t] = 1000 * collatz(27 + t / 32) + collatz(t / 32 + 6);
  uint64_t low = ~0ull - 40, high = 7;
  asm volatile("add.cc.u64 %0, %0, %1;" : "+l"(low) : "l"(uint64_t(t)));
  asm volatile("addc.u64 %0, %0, 0;" : "+l"(high));
  out[128 + t] = uint32_t(low + (high << 16));
}

// One warp fetches and one consumes, with a full and an empty barrier for each stage.
__device__ void wait(uint64_t *barrier, int parity) {
  asm volatile("{\n.reg .pred P1;\nLAB_WAIT:\nmbarrier.try_wait.parity.shared::cta.b64 P1, [%0], %1;\n"
               "@P1 bra.uni DONE;\nbra.uni LAB_WAIT;\nDONE:\n}\n" ::"r"(shared_address(barrier)), "r"(parity) : "memory");
}
__global__ void specialised(const half *in, uint32_t *out) {
  __shared__ __align__(128) uint32_t stages[2][32];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(&full[threadIdx.x])));
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 32;" ::"r"(shared_address(&empty[threadIdx.x])));
    asm volatile("fence.proxy.async.shared::cta;");
  }
  __syncthreads();
  for (int step = 0; step < 8; step++) {
    int stage = step % 2, parity = step / 2 % 2;
    if (threadIdx.x == 32) {
      wait(&empty[stage], parity ^ 1);
      asm volatile("mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [%0], 128;" ::"r"(shared_address(&full[stage])) : "memory");
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 128, [%2];"
                   ::"r"(shared_address(stages[stage])), "l"(in + 64 * step), "r"(shared_address(&full[stage])) : "memory");
    } else if (threadIdx.x < 32) {
      wait(&full[stage], parity);
      out[32 * step + threadIdx.x] = stages[stage][31 - threadIdx.x];
      asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&empty[stage])) : "memory");
    }
  }
}

// Blocks take turns at a sum, as split-K products do.
__global__ void turns(const half *, uint32_t *out) {
  uint32_t *lock = out + 64, seen = ~0u;
  while (threadIdx.x == 0 && seen != blockIdx.x)
    asm volatile("ld.global.acquire.gpu.b32 %0, [%1];\n" : "=r"(seen) : "l"(lock) : "memory");
  __syncthreads();
  out[threadIdx.x] = 5 * out[threadIdx.x] + blockIdx.x + threadIdx.x;
  __syncthreads();
  if (threadIdx.x) return;
  asm volatile("fence.acq_rel.gpu;\n" ::: "memory");
  asm volatile("red.relaxed.gpu.global.add.s32 [%0], %1;\n" : : "l"(lock), "r"(1));
}

int main() {
  half *in;
  uint32_t *out;
  cudaMallocManaged(&in, (M + N) * K * sizeof *in);
  cudaMallocManaged(&out, Words * sizeof *out);
  for (int i = 0; i < (M + N) * K; i++) in[i] = __float2half(int(i * 2654435761u >> 24) / 37.f - 3);
  auto run = [&](const char *name, void (*kernel)(const half *, uint32_t *), int blocks) {
    cudaMemset(out, 0, Words * sizeof *out);
    kernel<<<blocks, 64>>>(in, out);
    cudaError_t status = cudaDeviceSynchronize();
    uint32_t hash = 0;
    for (int i = 0; i < Words; i++) hash = (hash ^ hash >> 15) * 31 + out[i];
    printf("%-12s %08x %08x hash %08x %s\n", name, out[1], out[70], hash, cudaGetErrorName(status));
  };
  run("gemm", gemm, 1);
  run("dequantise", dequantise, 1);
  run("lanes", lanes, 1);
  run("specialised", specialised, 1);
  run("turns", turns, 5);
  cudaFree(in);
  cudaFree(out);
}
