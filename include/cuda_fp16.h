/* cuda_fp16.h: half and pairs of it. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#include "vector_types.h"

typedef struct __align__(2) __half_raw {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) __half2_raw {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#include "cuemu/narrow_common.h"

#define CUEMU_ONE __half
#define CUEMU_TWO __half2
#define CUEMU_OTHER __nv_bfloat16
#define CUEMU_FORMAT CUEMU_HALF
#define CUEMU_NAMED(before, after) before##half##after
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define CUEMU_CONVERSIONS 1
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUEMU_OPERATORS 1
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUEMU_PAIR_OPERATORS 1
#endif
#include "cuemu/narrow_scalar.h"

#include "cuemu/narrow_pair.h"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif

#endif
