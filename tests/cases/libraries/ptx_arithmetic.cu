// Each scalar PTX instruction on edge values and random ones. The .out is what an H100 printed.
// With a file name as its argument, this also saves every input and result there.
#include <cstdint>
#include <cstdio>
#include <vector>

enum Domain { Int, Half, Bfloat, Float, Double, Domains };
constexpr int Samples = 1024;
struct Inputs {
  uint64_t a, b, c;
};

// The inputs are A, B and C; a, b and c are their low 32 bits, and x, y and z their low 16. The
// results are D, d, w and the predicates p and q.
#define INSTRUCTIONS(X)                                                                            \
  X(Int, "add.sat.s32 d,a,b") X(Int, "sub.sat.s32 d,a,b") X(Int, "sub.s16 w,x,y")                  \
  X(Int, "add.cc.u32 d,a,b; addc.cc.u32 a,c,c; addc.u32 b,0,0; mov.b64 D,{a,b}")                   \
  X(Int, "sub.cc.u32 d,a,b; subc.cc.u32 a,c,b; subc.u32 b,0,0; mov.b64 D,{a,b}")                   \
  X(Int, "mad.lo.cc.u64 A,A,B,C; madc.hi.u64 D,C,B,A")                                             \
  X(Int, "mul.hi.s64 D,A,B") X(Int, "mul.wide.s16 d,x,y") X(Int, "mad.wide.u32 D,a,b,C")           \
  X(Int, "mad.hi.sat.s32 d,a,b,c") X(Int, "mul24.hi.s32 d,a,b") X(Int, "mad24.lo.u32 d,a,b,c")     \
  X(Int, "or.b32 b,b,2; div.s32 d,a,b") X(Int, "or.b64 B,B,1; rem.u64 D,A,B")                      \
  X(Int, "min.u16 w,x,y") X(Int, "max.s64 D,A,B") X(Int, "min.relu.s32 d,a,b")                     \
  X(Int, "abs.s32 d,a") X(Int, "neg.s64 D,A") X(Int, "sad.s32 d,a,b,c")                            \
  X(Int, "dp4a.u32.s32 d,a,b,c") X(Int, "dp2a.hi.s32.u32 d,a,b,c")                                 \
  X(Int, "cnot.b32 d,a") X(Int, "lop3.b32 d,a,b,c,(0xf0 & 0xcc) | 0xaa") X(Int, "xor.b16 w,x,y")   \
  X(Int, "shl.b64 D,A,b") X(Int, "shr.s16 w,x,b") X(Int, "shr.u32 d,a,b")                          \
  X(Int, "shf.l.clamp.b32 d,a,b,c") X(Int, "shf.r.wrap.b32 d,a,b,c")                               \
  X(Int, "popc.b64 d,A") X(Int, "clz.b64 d,A") X(Int, "brev.b64 D,A")                              \
  X(Int, "bfind.s64 d,A") X(Int, "bfind.shiftamt.u32 d,a")                                         \
  X(Int, "bfe.u32 d,a,b,c") X(Int, "bfe.s32 d,a,b,c") X(Int, "bfe.s64 D,A,b,c")                    \
  X(Int, "bfi.b32 d,a,b,c,7") X(Int, "bfi.b64 D,A,B,9,c")                                          \
  X(Int, "bmsk.clamp.b32 d,a,b") X(Int, "bmsk.wrap.b32 d,a,b")                                     \
  X(Int, "szext.clamp.s32 d,a,b") X(Int, "szext.wrap.u32 d,a,b")                                   \
  X(Int, "prmt.b32 d,a,b,c") X(Int, "prmt.b32.f4e d,a,b,c") X(Int, "prmt.b32.b4e d,a,b,c")         \
  X(Int, "prmt.b32.rc8 d,a,b,c") X(Int, "prmt.b32.ecl d,a,b,c") X(Int, "prmt.b32.ecr d,a,b,c")     \
  X(Int, "prmt.b32.rc16 d,a,b,c")                                                                  \
  X(Int, "vabsdiff4.u32.u32.u32.add d,a,b,c") X(Int, "vadd4.s32.s32.s32.sat d,a,b,c")              \
  X(Int, "vsub2.u32.u32.u32.sat d,a,b,c") X(Int, "vavrg4.s32.s32.s32 d,a,b,c")                     \
  X(Int, "vmin2.s32.s32.s32 d,a,b,c") X(Int, "vmax.s32.s32.s32.add d,a,b,c")                       \
  X(Int, "vshr.u32.u32.u32.clamp.add d,a,b,c") X(Int, "vshl.u32.u32.u32.wrap d,a,b")               \
  X(Int, "setp.lt.s32 p|q,a,b") X(Int, "setp.hs.u16 q,x,y; setp.le.xor.u64 p,A,B,!q")              \
  X(Int, "slct.u64.s32 D,A,B,c")                                                                   \
  X(Int, "setp.eq.b32 p,a,b; @p add.u32 d,a,1; @!p sub.u32 d,a,-2")                                \
  X(Int, "mov.b64 {x,y,z,w},A; mov.b32 d,{z,x}")                                                   \
  X(Int, "cvt.s32.s8 d,a") X(Int, "cvt.u64.s16 D,x") X(Int, "cvt.sat.u8.s64 d,A")                  \
  X(Int, "cvt.sat.s64.u64 D,A") X(Int, "cvt.s8.u32 d,a")                                           \
  X(Int, "cvt.rn.f32.s32 d,a") X(Int, "cvt.rp.f32.u32 d,a") X(Int, "cvt.rn.f32.u64 d,A")           \
  X(Int, "cvt.rm.f32.s64 d,A") X(Int, "cvt.rz.f64.u64 D,A") X(Int, "cvt.rm.f64.s64 D,A")           \
  X(Int, "cvt.rz.f16.s32 w,a") X(Int, "cvt.rn.f16x2.e4m3x2 d,x") X(Int, "cvt.rn.f16x2.e5m2x2 d,x") \
  X(Int, "fns.b32 d,a,17,5") X(Int, "and.b32 b,b,31; rem.s32 c,c,9; fns.b32 d,a,b,c")              \
  X(Int, "add.u16x2 d,a,b") X(Int, "min.s16x2 d,a,b") X(Int, "max.relu.s16x2 d,a,b")               \
  X(Int, "cvt.pack.sat.s16.s32 d,a,b") X(Int, "cvt.pack.sat.u8.s32.b32 d,a,b,c")                   \
  X(Int, "cvt.pack.sat.s4.s32.b32 d,a,b,c") X(Int, "vadd.s32.u32.s32.sat d,a.b1,b.h1")             \
  X(Int, "vadd.s32.s32.s32.min d,a,b,c")                                                           \
  X(Int, "vset.s32.u32.lt.add d,a.b0,b.b2,c") X(Int, "vset4.u32.u32.ge d,a,b,c")                   \
  X(Int, "vset2.s32.s32.ne.add d,a,b,c") X(Int, "vadd4.u32.u32.u32.sat d.b20,a.b0527,b.b3614,c")   \
  X(Int, "vmax2.s32.s32.u32.add d.h1,a.h21,b.h03,c") X(Int, "vmad.u32.u32.u32 d,a.b1,b.h0,c")      \
  X(Int, "vmad.s32.s32.u32.sat.shr7 d,a,b.b2,c") X(Int, "vmad.u32.u32.u32.po.shr15 d,a.h1,b.h0,c") \
  X(Int, "setp.lt.u32 q,a,b; lop3.and.b32 d|p,a,b,c,0x80,q") X(Float, "max.xorsign.abs.f32 d,a,b") \
  X(Half, "min.NaN.xorsign.abs.f16x2 d,a,b")                                                       \
  X(Int, "{ .reg .b128 t; mov.b128 t,{A,B}; mov.b128 {C,D},t; } sub.u64 D,D,C")                    \
  X(Int, "vadd.u32.u32.u32 d.b3,a,b,c")                                                            \
  X(Float, "add.f32 d,a,b") X(Float, "sub.rm.f32 d,a,b") X(Float, "mul.rp.ftz.f32 d,a,b")          \
  X(Float, "add.sat.f32 d,a,b") X(Float, "fma.rn.f32 d,a,b,c") X(Float, "fma.rz.f32 d,a,b,-1.5")   \
  X(Float, "div.rn.f32 d,a,b") X(Float, "div.rz.f32 d,a,b") X(Float, "rcp.rp.f32 d,a")             \
  X(Float, "sqrt.rm.f32 d,a") X(Float, "min.f32 d,a,b") X(Float, "max.NaN.f32 d,a,b")              \
  X(Float, "max.ftz.f32 d,a,b") X(Float, "abs.f32 d,a") X(Float, "neg.ftz.f32 d,a")                \
  X(Float, "copysign.f32 d,a,b") X(Float, "testp.normal.f32 p,a; testp.finite.f32 q,a")            \
  X(Float, "setp.ltu.f32 p,a,b; setp.ne.ftz.f32 q,a,b") X(Float, "slct.s32.f32 d,a,b,c")           \
  X(Float, "cvt.rni.s32.f32 d,a") X(Float, "cvt.rzi.u64.f32 D,a") X(Float, "cvt.rpi.u8.f32 d,a")   \
  X(Float, "cvt.rmi.s16.f32 w,a") X(Float, "cvt.rni.f32.f32 d,a") X(Float, "cvt.sat.f32.f32 d,a")  \
  X(Float, "cvt.rn.f16.f32 w,a") X(Float, "cvt.rz.f16.f32 w,a") X(Float, "cvt.rm.f16.f32 w,a")     \
  X(Float, "cvt.rn.relu.f16x2.f32 d,a,b") X(Float, "cvt.rn.bf16x2.f32 d,a,b")                      \
  X(Float, "cvt.rn.satfinite.f16.f32 w,a") X(Float, "cvt.rz.bf16.f32 w,a")                         \
  X(Float, "cvt.rna.tf32.f32 d,a") X(Float, "cvt.rn.tf32.f32 d,a")                                 \
  X(Float, "cvt.rn.satfinite.e4m3x2.f32 w,a,b") X(Float, "cvt.rn.satfinite.e5m2x2.f32 w,a,b")      \
  X(Double, "add.rp.f64 D,A,B") X(Double, "fma.rm.f64 D,A,B,C") X(Double, "div.rn.f64 D,A,B")      \
  X(Double, "sqrt.rz.f64 D,A") X(Double, "min.f64 D,A,B") X(Double, "mul.f64 D,A,0d3FF8000000000000") \
  X(Double, "cvt.rn.f32.f64 d,A") X(Double, "cvt.rp.f32.f64 d,A") X(Double, "cvt.rn.f16.f64 w,A")  \
  X(Double, "cvt.rzi.s32.f64 d,A") X(Double, "cvt.rni.u32.f64 d,A") X(Double, "cvt.rpi.f64.f64 D,A") \
  X(Half, "add.f16 w,x,y") X(Half, "mul.ftz.f16x2 d,a,b") X(Half, "fma.rn.f16x2 d,a,b,c")          \
  X(Half, "fma.rn.relu.f16 w,x,y,z") X(Half, "sub.sat.f16 w,x,y") X(Half, "max.f16x2 d,a,b")       \
  X(Half, "neg.f16x2 d,a") X(Half, "setp.gt.f16x2 p|q,a,b") X(Half, "set.le.f16x2.f16x2 d,a,b")    \
  X(Half, "cvt.f32.f16 d,x") X(Half, "cvt.rzi.s32.f16 d,x")                                        \
  X(Bfloat, "fma.rn.bf16x2 d,a,b,c") X(Bfloat, "add.bf16 w,x,y") X(Bfloat, "min.bf16 w,x,y")       \
  X(Bfloat, "cvt.f32.bf16 d,x")

// A GPU keeps the payload of a double NaN, which is not compared here.
#define RUN(domain, text)                                                                          \
  asm("{ .reg .b64 A, B, C, D; .reg .b32 a, b, c, d; .reg .b16 x, y, z, w; .reg .pred p, q;"       \
      "mov.b64 A, %4; mov.b64 B, %5; mov.b64 C, %6; mov.b64 D, 0; mov.b32 d, 0; mov.b16 w, 0;"     \
      "cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C; mov.pred p, 0; mov.pred q, 0;"        \
      "cvt.u16.u32 x, a; cvt.u16.u32 y, b; cvt.u16.u32 z, c;" text ";"                             \
      "mov.b64 %0, D; mov.b32 %1, d; mov.b16 %2, w; selp.u32 %3, 1, 0, p; @q or.b32 %3, %3, 2; }"  \
      : "=l"(wide), "=r"(word), "=h"(half), "=r"(flags)                                            \
      : "l"(in[domain].a), "l"(in[domain].b), "l"(in[domain].c));                                  \
  keep(out += Samples, domain, wide, word, half, flags);

__device__ __noinline__ void keep(uint64_t *out, Domain domain, uint64_t wide, uint64_t word,
                                  uint64_t half, uint64_t flags) {
  if (domain == Double && wide << 1 > 0xffeull << 52) wide = ~0ull;
  *out = wide ^ word ^ half << 32 ^ flags << 48;
}

__global__ void sweep(const Inputs *all, uint64_t *out) {
  int sample = blockIdx.x * blockDim.x + threadIdx.x;
  Inputs in[Domains];
  for (int domain = 0; domain < Domains; domain++) in[domain] = all[domain * Samples + sample];
  uint64_t wide;
  unsigned word, flags;
  unsigned short half;
  out += sample - Samples;
  INSTRUCTIONS(RUN)
}

static uint64_t random_bits() {
  static uint64_t state = 1;
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 32;
}

// Favours the ends of the exponent's range and its middle, and fractions that are ties.
static uint64_t random_real(int exponent_bits, int fraction_bits) {
  uint64_t top = (1 << exponent_bits) - 1, ones = (1ull << fraction_bits) - 1;
  uint64_t near = top / 2 - 3 + random_bits() % 7, around = top / 2 - 30 + random_bits() % 100;
  uint64_t exponents[] = {0, 1, top - 1, top, near, near, near, around, around, random_bits()};
  uint64_t cut = random_bits(), distance = random_bits() % fraction_bits;
  uint64_t fractions[] = {0, ones, cut, cut << distance, cut << distance};
  uint64_t sign = random_bits() % 2, exponent = exponents[random_bits() % 10] & top;
  return (sign << exponent_bits | exponent) << fraction_bits | (fractions[random_bits() % 5] & ones);
}

static uint64_t random_input(Domain domain) {
  if (domain == Float) return random_real(8, 23);
  if (domain == Double) return random_real(11, 52);
  if (domain != Int) {
    uint64_t low = domain == Half ? random_real(5, 10) : random_real(8, 7);
    return low | (domain == Half ? random_real(5, 10) : random_real(8, 7)) << 16;
  }
  uint64_t bits = random_bits(), power = 1ull << (bits % 8 * 8 + 7);
  uint64_t choices[] = {bits, bits, bits % 70, bits % 70, 0, ~0ull, power, power - 1};
  return choices[random_bits() % 8];
}

#define ROW(domain, text) text,

int main(int count, char **arguments) {
  std::vector<const char *> texts = {INSTRUCTIONS(ROW)};
  Inputs *in;
  uint64_t *out;
  cudaMallocManaged(&in, Domains * Samples * sizeof *in);
  cudaMallocManaged(&out, texts.size() * Samples * sizeof *out);
  for (int i = 0; i < Domains * Samples; i++)
    for (uint64_t *input : {&in[i].a, &in[i].b, &in[i].c}) *input = random_input(Domain(i / Samples));
  sweep<<<Samples / 128, 128>>>(in, out);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (size_t row = 0; row < texts.size(); row++) {
    uint64_t hash = 0;
    for (int i = 0; i < Samples; i++) hash = ((hash ^ hash >> 31) + out[row * Samples + i]) * 0x9e3779b97f4a7c15;
    printf("%08x %s\n", unsigned(hash >> 32), texts[row]);
  }
  if (FILE *file = count > 1 ? fopen(arguments[1], "wb") : nullptr) {
    fwrite(in, sizeof *in, Domains * Samples, file);
    fwrite(out, sizeof *out, texts.size() * Samples, file);
    fclose(file);
  }
  cudaFree(in);
  cudaFree(out);
}
