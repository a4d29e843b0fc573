// --use_fast_math: subnormal floats count as zero, and functions have the fast forms' domains.
// flags: --use_fast_math
#include <cstdio>
#include <cuda_bf16.h>

#define SHOW(...) printf("%s = %.3g\n", #__VA_ARGS__, double(__VA_ARGS__))
#define BITS(...) printf("%s = %08x\n", #__VA_ARGS__, __float_as_uint(__VA_ARGS__))

__global__ void show(float tiny, float least, float one, float huge, float infinite, double wide) {
  BITS(tiny); BITS(-tiny); BITS(fabsf(-tiny)); BITS(copysignf(tiny, -one)); BITS(one > 0 ? tiny : one);
  BITS(tiny + tiny); BITS(tiny + least); BITS(tiny * huge); BITS(least * -0.5f); BITS(least * 0.25f * huge);
  BITS(1.5f * least - least); BITS(fmaf(tiny, huge, least)); BITS(tiny * one);
  BITS(__fadd_rn(tiny, least)); BITS(__fmul_ru(tiny, huge)); BITS(__fmaf_rn(tiny, huge, least)); BITS(__fmaf_ieee_rn(tiny, one, tiny));
  BITS(__fdiv_rn(tiny, least)); BITS(__fsqrt_rn(tiny)); BITS(__frcp_rn(huge)); BITS(__saturatef(tiny));
  BITS(fmaxf(tiny, 0)); BITS(fminf(-tiny, one)); BITS(ceilf(tiny)); BITS(floorf(-tiny));
  SHOW(tiny); SHOW(tiny == 0); SHOW(tiny > 0); SHOW(bool(tiny)); SHOW(signbit(-tiny) != 0); SHOW(__float2int_ru(tiny));
  BITS(float(wide)); SHOW(wide * 1e-280); BITS(__double2float_ru(wide));
  SHOW(one / tiny); SHOW(tiny / tiny); SHOW(one / huge); SHOW(huge / (huge - one)); SHOW(4 * one / huge); SHOW(infinite / huge); SHOW(least / (4 * one));
  SHOW(sqrtf(tiny)); SHOW(rsqrtf(tiny)); SHOW(sqrtf(-one)); SHOW(logf(tiny)); SHOW(log2f(tiny)); SHOW(__logf(tiny));
  SHOW(expf(-95 * one)); SHOW(exp2f(-130 * one)); SHOW(__expf(-95 * one)); SHOW(sinf(tiny)); SHOW(tanhf(tiny)); SHOW(ldexpf(one, -130));
  SHOW(powf(-2 * one, 2)); SHOW(powf(-2 * one, 2 * one)); SHOW(powf(-2 * one, 3)); SHOW(pow(-2 * one, 2)); SHOW(pow(-2 * one, 3 * one)); SHOW(pow(-2 * one, 3));
  SHOW(powf(0 * one, 0 * one)); SHOW(powf(one, infinite)); SHOW(powf(2 * one, 10)); SHOW(__powf(-2 * one, 2));
  SHOW(__bfloat16_as_ushort(__float2bfloat16(tiny * one))); SHOW(__bfloat16_as_ushort(__float2bfloat16(tiny)));
  SHOW(__bfloat16_as_ushort(__hadd(__float2bfloat16(tiny), __float2bfloat16(tiny)))); SHOW(__half_as_ushort(__float2half_ru(tiny)));
  SHOW(__half_as_ushort(__hmul(__float2half(1e-6f * one), __float2half(one))));
}

int main() {
  show<<<1, 1>>>(1e-39f, 0x1p-126f, 1, 0x1p127f, INFINITY, 1e-39);
  cudaDeviceSynchronize();
}
