/* library.h: what the files of the device library share.
 *
 * compiler/lower/arithmetic/math_library.c inlines LIBRARY(name) wherever device code calls an
 * undefined `name`. So that kernels vectorise, these functions branch only for rare arguments, and
 * never loop. Conversions to integers saturate, as they do in all device code. */
#ifndef CUEMU_LIBRARY_H
#define CUEMU_LIBRARY_H
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Only what is written as fma() is fused, so that every processor gives the same bits. */
#pragma STDC FP_CONTRACT OFF

#define LIBRARY(name) cuemu_library_##name
#define HELPER static inline __attribute__((always_inline))
#define ROOT __builtin_elementwise_sqrt
#define UNROLLED _Pragma("clang loop unroll(full)")

#define REINTERPRET(To, name, From)                                                                \
  HELPER To name(From from) {                                                                      \
    return (union {                                                                                \
             From from;                                                                            \
             To to;                                                                                \
           }){from}                                                                                \
        .to;                                                                                       \
  }
REINTERPRET(uint32_t, float_bits, float)
REINTERPRET(float, float_of, uint32_t)
REINTERPRET(uint64_t, double_bits, double)
REINTERPRET(double, double_of, uint64_t)

/* The one NaN that a GPU's float arithmetic gives. */
#define FLOAT_NAN float_of(0x7fffffff)

/* Unlike `?:`, a call evaluates both sides first, which leaves nothing to branch around. */
HELPER float pick(bool condition, float yes, float no) { return condition ? yes : no; }
HELPER double pick_double(bool condition, double yes, double no) { return condition ? yes : no; }

#endif
