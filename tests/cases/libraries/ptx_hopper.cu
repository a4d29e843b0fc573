// Tensor maps, bulk reductions, stores to a peer, and wgmma. The .out is what an H100 printed.
// With a file name as its argument, this also saves every result there.
// flags: -arch=sm_90a -lcuda
#include <cstdint>
#include <cstdio>
#include <cuda.h>

constexpr int Threads = 128, Bytes = 16384, Words = Bytes / 4;
#define TILE                                                                                       \
  __shared__ __align__(1024) uint32_t tile[Words];                                                 \
  for (int i = threadIdx.x; i < Words; i += Threads) tile[i] = in[i];                              \
  asm volatile("fence.proxy.async;");                                                              \
  __syncthreads();                                                                                 \
  uint32_t address = __cvta_generic_to_shared(tile)

__device__ uint32_t new_barrier(uint32_t bytes) {
  __shared__ uint64_t barrier;
  uint32_t address = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  return address;
}

__device__ void wait_and_save(uint32_t barrier, const uint32_t *tile, uint32_t *out, int words) {
  for (uint32_t over = 0, tries = 0; !over; tries++) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], 0, 1000; selp.u32 %0, 1, 0, p; }"
                 : "=r"(over) : "r"(barrier) : "memory");
    if (tries > 1000000) __trap();
  }
  for (int i = threadIdx.x; i < words; i += Threads) out[i] = tile[i];
}

__global__ void load(const __grid_constant__ CUtensorMap map, const uint32_t *in, uint32_t *out, int3 at, int bytes) {
  TILE;
  uint32_t barrier = new_barrier(bytes);
  if (threadIdx.x == 0)
    asm volatile("prefetch.tensormap [%1];"
                 "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5}], [%2];"
                 ::"r"(address + 384), "l"(&map), "r"(barrier), "r"(at.x), "r"(at.y), "r"(at.z) : "memory");
  wait_and_save(barrier, tile, out, Words);
}

__global__ void store(const __grid_constant__ CUtensorMap map, const uint32_t *in, int3 at) {
  TILE;
  if (threadIdx.x) return;
  asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
               "cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.tile.bulk_group [%1, {%2, %3, 1}], [%0 + 1024];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
               ::"r"(address), "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z) : "memory");
}

__global__ void __cluster_dims__(2, 1, 1) peers(const uint32_t *in, uint32_t *out) {
  TILE;
  uint32_t barrier = new_barrier(256 + 8 * Threads + 4), peer, peer_barrier;
  asm("mapa.shared::cluster.u32 %0, %2, %4; mapa.shared::cluster.u32 %1, %3, %4;"
      : "=&r"(peer), "=r"(peer_barrier) : "r"(address), "r"(barrier), "r"(blockIdx.x ^ 1));
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%2, %3}, [%1];"
               ::"r"(peer + 256 + 8 * threadIdx.x), "r"(peer_barrier), "r"(blockIdx.x), "r"(threadIdx.x) : "memory");
  if (threadIdx.x == 5)
    asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0 + 2000], 7, [%1];"
                 ::"r"(peer), "r"(peer_barrier) : "memory");
  if (threadIdx.x == 0 && blockIdx.x == 1)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3;"
                 ::"r"(address), "l"(in + 1000), "r"(barrier), "h"(uint16_t(3)) : "memory");
  wait_and_save(barrier, tile, out + 512 * blockIdx.x, 512);
  if (threadIdx.x == 0)
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1 + 4096], 64;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out + 1024), "r"(address) : "memory");
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A matrix's descriptor: its start, its two strides, and its swizzle.
__device__ uint64_t describe(uint32_t start, uint64_t leading, uint64_t stride, uint64_t swizzle) {
  return (start & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | swizzle << 62;
}

// The second product adds to the first, and starts `step` bytes further on.
#define PRODUCT(name, swizzle, leading, stride, step, text)                                        \
  __global__ void name(const uint32_t *in, uint32_t *out) {                                        \
    TILE;                                                                                          \
    uint32_t d[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, *a = tile + 4 * threadIdx.x;         \
    for (int round = 0; round < 2; round++)                                                        \
      asm volatile("{ .reg .pred p; setp.ne.b32 p, %18, 0; wgmma.fence.sync.aligned;"              \
                   "wgmma.mma_async.sync.aligned." text ";"                                        \
                   "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"           \
                   : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]),       \
                     "+r"(d[6]), "+r"(d[7]), "+r"(d[8]), "+r"(d[9]), "+r"(d[10]), "+r"(d[11])      \
                   : "l"(describe(address + round * step, leading, stride, swizzle)),              \
                     "l"(describe(address + 8192 + round * step, leading, stride, swizzle)),       \
                     "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(round) : "memory");           \
    for (int i = 0; i < 12; i++) out[12 * threadIdx.x + i] = d[i];                                 \
  }
#define D " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11}, "
#define F16 "m64n24k16.f32.f16.f16" D
PRODUCT(plain, 0, 128, 256, 2048, F16 "%12, %13, p, 1, 1, 0, 0")
PRODUCT(swizzle_128, 1, 16, 1024, 32, F16 "%12, %13, p, 1, -1, 0, 0")
PRODUCT(swizzle_64, 2, 16, 512, 32, "m64n24k16.f32.bf16.bf16" D "%12, %13, p, -1, 1, 0, 0")
PRODUCT(swizzle_32, 3, 16, 256, 2048, F16 "{%14,%15,%16,%17}, %13, p, 1, 1, 0")
PRODUCT(turned_plain, 0, 128, 256, 2048, F16 "%12, %13, p, 1, 1, 1, 1")
PRODUCT(turned_128, 1, 4096, 1024, 2048, F16 "%12, %13, p, 1, 1, 1, 1")
PRODUCT(turned_64, 2, 2048, 512, 1024, F16 "%12, %13, p, 1, 1, 1, 0")
PRODUCT(turned_32, 3, 1024, 256, 512, F16 "%12, %13, p, 1, 1, 1, 1")
PRODUCT(f16_sums, 1, 16, 1024, 32, "m64n48k16.f16.f16.f16" D "%12, %13, p, 1, 1, 0, 0")
PRODUCT(tf32, 1, 16, 1024, 32, "m64n24k8.f32.tf32.tf32" D "%12, %13, p, 1, 1")
PRODUCT(s8, 1, 16, 1024, 32, "m64n24k32.s32.s8.u8" D "%12, %13, p")
PRODUCT(e4m3, 1, 16, 1024, 32, "m64n24k32.f32.e4m3.e5m2" D "%12, %13, p, 1, 1")
PRODUCT(e4m3_f16, 1, 16, 1024, 32, "m64n48k32.f16.e4m3.e4m3" D "%12, %13, p, 1, 1")

static uint32_t *in, *out;
static FILE *file;

static void show(const char *name) {
  cudaError_t status = cudaDeviceSynchronize();
  uint32_t hash = 0;
  for (int i = 0; i < Words; i++) hash = (hash ^ hash >> 15) * 31 + out[i];
  printf("%-14s %08x hash %08x %s\n", name, out[300], hash, cudaGetErrorName(status));
  if (file) fwrite(out, 1, Bytes, file);
  cudaMemset(out, 0, Bytes);
}

// 3 planes of 10 rows of 70 elements of two bytes.
static CUresult encode(CUtensorMap *map, void *data, uint32_t width, CUtensorMapSwizzle swizzle, uint32_t row_step = 1,
                       bool nans = false, cuuint64_t pitch = 160) {
  const cuuint64_t sizes[] = {70, 10, 3}, pitches[] = {pitch, 1920};
  const cuuint32_t box[] = {width, 9, 2}, steps[] = {1, row_step, 1};
  return cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3, data, sizes, pitches, box, steps,
                                CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                CUtensorMapFloatOOBfill(nans));
}

int main(int count, char **arguments) {
  cudaMallocManaged(&in, Bytes);
  cudaMallocManaged(&out, Bytes);
  cudaMemset(out, 0, Bytes);
  cudaDeviceSynchronize();
  // Every byte, pair of bytes and word is a moderate number in each format.
  for (uint32_t i = 0, bits = 1; i < Words; i++) in[i] = ((bits = bits * 1664525 + 1013904223) >> 3 ^ bits << 13) & 0x8f8f8f8f | 0x30303030;
  file = count > 1 ? fopen(arguments[1], "wb") : nullptr;
  if (file) fwrite(in, 1, Bytes, file);
#define RUN(name, blocks) name<<<blocks, Threads>>>(in, out), show(#name)
  RUN(plain, 1), RUN(swizzle_128, 1), RUN(swizzle_64, 1), RUN(swizzle_32, 1);
  RUN(turned_plain, 1), RUN(turned_128, 1), RUN(turned_64, 1), RUN(turned_32, 1);
  RUN(f16_sums, 1), RUN(tf32, 1), RUN(s8, 1);
  // Wider exponents, so that the sums of eight-bit numbers have to be cut.
  for (int i = 0; i < Words; i++) in[i] ^= in[(i + 1) % Words] << 3 & 0x10101010;
  RUN(e4m3, 1), RUN(e4m3_f16, 1);

  CUtensorMap map;
  printf("refused %d %d %d %d\n", encode(&map, in, 12, CU_TENSOR_MAP_SWIZZLE_NONE), encode(&map, in, 32, CU_TENSOR_MAP_SWIZZLE_32B),
         encode(&map, in + 1, 8, CU_TENSOR_MAP_SWIZZLE_NONE), encode(&map, in, 8, CU_TENSOR_MAP_SWIZZLE_NONE, 1, false, 150));
  auto fetch = [&](const char *name, uint32_t width, CUtensorMapSwizzle swizzle, int3 at, uint32_t step = 1, bool nans = false) {
    encode(&map, in, width, swizzle, step, nans);
    load<<<1, Threads>>>(map, in, out, at, 2 * width * ((9 + step - 1) / step) * 2);
    show(name);
  };
  fetch("box", 24, CU_TENSOR_MAP_SWIZZLE_NONE, {8, 1, 0});
  fetch("box at edges", 64, CU_TENSOR_MAP_SWIZZLE_128B, {16, -2, 2});
  fetch("box 64", 32, CU_TENSOR_MAP_SWIZZLE_64B, {-8, 4, 1});
  fetch("box 32", 16, CU_TENSOR_MAP_SWIZZLE_32B, {0, 0, 0});
  fetch("narrow box", 16, CU_TENSOR_MAP_SWIZZLE_128B, {0, 0, 0});
  fetch("every 2nd row", 16, CU_TENSOR_MAP_SWIZZLE_NONE, {64, 3, 0}, 2, true);
  const cuuint64_t sizes[] = {40, 10, 3}, pitches[] = {160, 1920};
  const cuuint32_t box[] = {32, 8, 2}, steps[] = {1, 1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, 3, in, sizes, pitches, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CUtensorMapFloatOOBfill(1));
  in[4] = 0x3f801000, in[5] = 0x3f803000, in[6] = 0x7f800001, in[7] = 0x00003000;
  load<<<1, Threads>>>(map, in, out, {4, 0, 2}, 2048), show("tf32 at edge");
  load<<<1, Threads>>>(map, in, out, {4, 0, 0}, 2048), show("tf32 rounded");
  encode(&map, out, 32, CU_TENSOR_MAP_SWIZZLE_64B);
  store<<<1, Threads>>>(map, in, {24, 2, 0});
  show("store");
  store<<<1, Threads>>>(map, in, {48, 2, 0});
  show("store at edge");
  RUN(peers, 2);
  if (file) fclose(file);
  cudaFree(in);
  cudaFree(out);
}
// slow: yes
