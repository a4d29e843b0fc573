/* launch_narrow.h: tells launch_line.h of the 16-bit reals. It is included after the user's file,
 * when it is known which of their headers that file has. */
#ifndef CUEMU_LAUNCH_NARROW_H
#define CUEMU_LAUNCH_NARROW_H
#pragma GCC system_header

#ifdef __CUDA_FP16_H__
template <> struct __cuemu_launch::Traits<__half> : __cuemu_launch::Scalar<CUEMU_SCALAR_HALF> {};
#endif
#ifdef __CUDA_BF16_H__
template <>
struct __cuemu_launch::Traits<__nv_bfloat16> : __cuemu_launch::Scalar<CUEMU_SCALAR_BFLOAT16> {};
#endif

#endif
