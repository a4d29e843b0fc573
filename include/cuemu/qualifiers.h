/* qualifiers.h: CUDA's keywords. Outside CUDA C++ they mean nothing, so that shared headers
 * compile. */
#ifndef CUEMU_QUALIFIERS_H
#define CUEMU_QUALIFIERS_H

#ifdef __CUDA__
#ifdef __CUDA_ARCH__
/* The second attribute of each changes nothing but shows in the IR, where the first does not. See
 * compiler/compat/checks/functions.h. */
#define __host__ __attribute__((host, no_profile_instrument_function))
#define __device__ __attribute__((device, disable_sanitizer_instrumentation))
#else
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#endif
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, section(".cuemu.managed")))
/* An annotation refuses `policy().threads` as it stands, since that refers to a temporary. */
constexpr long __cuemu_nth(int at, long x = 1, long y = 1, long z = 1) {
  return at == 0 ? x : at == 1 ? y : z;
}
#define __launch_bounds__(...)                                                                     \
  __attribute__((annotate("cuemu.launch_bounds", __cuemu_nth(0, __VA_ARGS__))))
#define __maxnreg__(count) __attribute__((annotate("cuemu.maxnreg", __cuemu_nth(0, count))))
#define __cluster_dims__(...)                                                                      \
  __attribute__((annotate("cuemu.cluster_dims", __cuemu_nth(0, ##__VA_ARGS__),                     \
                          __cuemu_nth(1, ##__VA_ARGS__), __cuemu_nth(2, ##__VA_ARGS__))))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __cluster_dims__(...)
#endif

#ifdef __CUDA_ARCH__
#define __grid_constant__ __attribute__((annotate("cuemu.grid_constant")))
#else
#define __grid_constant__
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

/* Our own functions are always inlined and have no lines, so a report names their caller's. */
#ifdef __clang__
#define CUEMU_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define CUEMU_INLINE __inline__ __attribute__((always_inline))
#endif
#define CUEMU_DEVICE static CUEMU_INLINE __device__
#define CUEMU_HOST_DEVICE static CUEMU_INLINE __host__ __device__

#ifdef __cplusplus
#define CUEMU_DEFAULT(value) = value
#define CUEMU_BEGIN_C extern "C" {
#define CUEMU_END_C }
#else
#define CUEMU_DEFAULT(value)
#define CUEMU_BEGIN_C
#define CUEMU_END_C
#endif

#endif
