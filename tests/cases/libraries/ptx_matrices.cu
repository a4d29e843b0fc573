// ldmatrix, stmatrix, movmatrix and mma.sync on random values. The .out is what an H100 printed.
// With a file name as its argument, this also saves every input and result there.
#include <cstdint>
#include <cstdio>

constexpr int Warps = 8, Threads = 32 * Warps, Words = 10;
enum Format { Half, Bfloat, Float, Double, Bytes, Quarter, Formats };
struct Lane {
  unsigned words[Words];
};
using Inputs = Lane[Formats][Threads];

#define MMA(name, factors, sums, text)                                                             \
  __global__ void name(const Inputs *in, uint4 *out) {                                             \
    const unsigned *a = (*in)[factors][threadIdx.x].words, *c = (*in)[sums][threadIdx.x].words + 6; \
    uint4 d = {};                                                                                  \
    asm("{ .reg .f64 a, b, c, d; .reg .b32 e, f, g, h; mov.b64 a, {%4, %5}; mov.b64 b, {%8, %9};"  \
        "mov.b64 c, {%10, %11}; mov.b64 d, {%12, %13}; mma.sync.aligned." text "; }"               \
        : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                               \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(a[4]), "r"(a[5]), "r"(c[0]), "r"(c[1]),  \
          "r"(c[2]), "r"(c[3]));                                                                   \
    out[threadIdx.x] = d;                                                                          \
  }
#define FULL " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13}"
#define SHALLOW " {%0,%1,%2,%3}, {%4,%5}, {%8}, {%10,%11,%12,%13}"
MMA(f16_k16, Half, Float, "m16n8k16.row.col.f32.f16.f16.f32" FULL)
MMA(f16_k8, Half, Float, "m16n8k8.row.col.f32.f16.f16.f32" SHALLOW)
MMA(f16_sums, Half, Half, "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11}")
MMA(bf16_k16, Bfloat, Float, "m16n8k16.row.col.f32.bf16.bf16.f32" FULL)
MMA(tf32_k8, Float, Float, "m16n8k8.row.col.f32.tf32.tf32.f32" FULL)
MMA(tf32_k4, Float, Float, "m16n8k4.row.col.f32.tf32.tf32.f32" SHALLOW)
MMA(s8_k32, Bytes, Bytes, "m16n8k32.row.col.s32.s8.u8.s32" FULL)
MMA(s8_m8, Bytes, Bytes, "m8n8k16.row.col.satfinite.s32.s8.s8.s32 {%0,%1}, {%4}, {%8}, {%10,%11}")
MMA(f64_m8, Double, Double,
    "m8n8k4.row.col.f64.f64.f64.f64 {c,d}, {a}, {b}, {c,d}; mov.b64 {%0,%1}, c; mov.b64 {%2,%3}, d")
MMA(s4_k64, Bytes, Bytes, "m16n8k64.row.col.s32.s4.u4.s32" FULL)
MMA(s4_m8, Bytes, Bytes, "m8n8k32.row.col.s32.u4.s4.s32 {%0,%1}, {%4}, {%8}, {%10,%11}")
MMA(b1_and, Bytes, Bytes, "m16n8k256.row.col.s32.b1.b1.s32.and.popc" FULL)
MMA(b1_xor, Bytes, Bytes, "m16n8k128.row.col.s32.b1.b1.s32.xor.popc" SHALLOW)
MMA(e4m3_k32, Quarter, Float, "m16n8k32.row.col.f32.e4m3.e4m3.f32" FULL)
MMA(e5m2_k32, Quarter, Float, "m16n8k32.row.col.f32.e5m2.e4m3.f32" FULL)
MMA(f64_k8, Double, Double,
    "m16n8k8.row.col.f64.f64.f64.f64 {a,b,c,d}, {a,b,d,c}, {b,c}, {c,d,a,b};"
    "add.f64 a, a, c; sub.f64 b, b, d; mov.b64 {%0,%1}, a; mov.b64 {%2,%3}, b")
// The form of Volta's tensor cores: four products at once.
#define EIGHT " {%0,%1,%2,%3,e,f,g,h}, {%4,%5}, {%8,%9}, {%10,%11,%12,%13,%13,%12,%11,%10};" \
              "xor.b32 %0, %0, e; xor.b32 %1, %1, f; xor.b32 %2, %2, g; xor.b32 %3, %3, h"
MMA(quads, Half, Float, "m8n8k4.row.col.f32.f16.f16.f32" EIGHT)
MMA(quads_turned, Half, Float, "m8n8k4.col.row.f32.f16.f16.f32" EIGHT)
MMA(quads_f16, Half, Half, "m8n8k4.row.row.f16.f16.f16.f16 {%0,%1,%2,%3}, {%4,%5}, {%8,%9}, {%10,%11,%12,%13}")

// `row` is the address of 16 bytes that another lane filled.
#define MOVE(name, text)                                                                           \
  __global__ void name(const Inputs *in, uint4 *out) {                                             \
    __shared__ uint4 rows[Threads];                                                                \
    const unsigned *own = (*in)[Bytes][threadIdx.x].words;                                         \
    uint4 d = rows[threadIdx.x] = {own[0], own[1], own[2], own[3]};                                \
    __syncwarp();                                                                                  \
    unsigned row = unsigned(__cvta_generic_to_shared(&rows[threadIdx.x ^ 5]));                     \
    asm volatile(text : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w) : "r"(row) : "memory");         \
    __syncwarp();                                                                                  \
    uint4 e = rows[threadIdx.x];                                                                   \
    out[threadIdx.x] = {d.x + 3 * e.x, d.y + 3 * e.y, d.z + 3 * e.z, d.w + 3 * e.w};               \
  }
MOVE(load_x4, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];")
MOVE(load_x2_trans, "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%4];")
MOVE(store_x1, "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%4], {%2};")
MOVE(store_x4_trans, "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%4], {%0,%1,%2,%3};")
MOVE(transpose, "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;")

static unsigned random_word(Format format) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  unsigned bits = unsigned(state >> 32);
  // The masks keep each exponent within a few binades of 1.
  if (format == Half) return (bits & 0x8fff8fff) | 0x30003000;
  if (format == Bfloat) return (bits & 0x83ff83ff) | 0x3c003c00;
  if (format == Quarter) return bits & 0xbfbfbfbf;
  if (format == Float) return (bits & 0x83ffffff) | 0x3c000000;
  return format == Double ? (bits & 0x807fffff) | 0x3f800000 : bits;
}

int main(int count, char **arguments) {
  Inputs *in;
  uint4 *out;
  cudaMallocManaged(&in, sizeof *in);
  cudaMallocManaged(&out, Threads * sizeof *out);
  for (int format = 0; format < Formats; format++)
    for (Lane &lane : (*in)[format])
      for (unsigned &word : lane.words) word = random_word(Format(format));
  FILE *file = count > 1 ? fopen(arguments[1], "wb") : nullptr;
  if (file) fwrite(in, sizeof *in, 1, file);
  auto run = [&](const char *name, void (*kernel)(const Inputs *, uint4 *)) {
    kernel<<<1, Threads>>>(in, out);
    cudaError_t status = cudaDeviceSynchronize();
    unsigned hash = 0;
    for (int i = 0; i < 4 * Threads; i++) hash = (hash ^ hash >> 15) * 31 + ((unsigned *)out)[i];
    printf("%-14s %08x %08x hash %08x %s\n", name, out->x, out[37].y, hash, cudaGetErrorName(status));
    if (file) fwrite(out, sizeof *out, Threads, file);
  };
#define RUN(name) run(#name, name)
  RUN(f16_k16), RUN(f16_k8), RUN(f16_sums), RUN(bf16_k16), RUN(tf32_k8), RUN(tf32_k4);
  RUN(s8_k32), RUN(s8_m8), RUN(f64_m8), RUN(s4_k64), RUN(s4_m8), RUN(b1_and), RUN(b1_xor);
  RUN(e4m3_k32), RUN(e5m2_k32), RUN(f64_k8), RUN(quads), RUN(quads_turned), RUN(quads_f16);
  RUN(load_x4), RUN(load_x2_trans), RUN(store_x1), RUN(store_x4_trans), RUN(transpose);
  if (file) fclose(file);
  cudaFree(in);
  cudaFree(out);
}
