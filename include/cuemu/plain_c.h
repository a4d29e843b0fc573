/* plain_c.h: kernels in plain C, for any C compiler that has -fsanitize=thread. See
 * docs/plain-c.md. */
#ifndef CUEMU_PLAIN_C_H
#define CUEMU_PLAIN_C_H
#include "../cuda_runtime_api.h"
#include "primitives.h"

/* `signature` has a letter for each parameter: p for a pointer; c, s, i and l for integers of 1, 2,
 * 4 and 8 bytes (capitals if unsigned); f and d for float and double; and braces around a struct's.
 */
cudaError_t cuemuLaunchNamed(void (*kernel)(void), const char *name, const char *signature,
                             dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream);
#define cuemuLaunch(kernel, ...) cuemuLaunchNamed((void (*)(void))(kernel), #kernel, __VA_ARGS__)
/* C has no `extern __shared__`. */
void *cuemuDynamicShared(void);

void __cuemu_c_step(void);
unsigned long long __cuemu_c_atomic(volatile void *address, const void *value, const void *expected,
                                    unsigned how, void *old);

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define CUEMU_HAS_HOOKS
#endif
#endif
#if !defined(CUEMU_HAS_HOOKS) && !defined(__SANITIZE_THREAD__)
#undef __global__
#define __global__                                                                                 \
  _Pragma("GCC error \"compile kernels in C with -fsanitize=thread, and link without it\"")
#else
/* A gap before the first array. */
__asm__(".pushsection cuemu_shared,\"aw\"\n.balign 65536\n.zero 1\n.popsection");
#endif

/* The wide alignment leaves a gap after each array. */
#undef __shared__
#define __shared__ static __attribute__((used, section("cuemu_shared"), aligned(1 << 16)))

#define CUEMU_REGISTERS(first)                                                                     \
  ((dim3){__cuemu_register(first), __cuemu_register((first) + 1), __cuemu_register((first) + 2)})
#define threadIdx CUEMU_REGISTERS(CUEMU_THREAD_IDX)
#define blockIdx CUEMU_REGISTERS(CUEMU_BLOCK_IDX)
#define blockDim CUEMU_REGISTERS(CUEMU_BLOCK_DIM)
#define gridDim CUEMU_REGISTERS(CUEMU_GRID_DIM)

#define CUEMU_BARRIER(kind, predicate)                                                             \
  __extension__({                                                                                  \
    int predicate_ = (predicate);                                                                  \
    __cuemu_c_step();                                                                              \
    __cuemu_barrier(kind, predicate_);                                                             \
  })
#define __syncthreads() ((void)CUEMU_BARRIER(CUEMU_BARRIER_SYNC, 0))
#define __syncthreads_count(predicate) CUEMU_BARRIER(CUEMU_BARRIER_COUNT, predicate)
#define __syncthreads_and(predicate) CUEMU_BARRIER(CUEMU_BARRIER_AND, predicate)
#define __syncthreads_or(predicate) CUEMU_BARRIER(CUEMU_BARRIER_OR, predicate)
#define __threadfence() (__cuemu_c_step(), __cuemu_fence(CUEMU_SCOPE_DEVICE, CUEMU_SEQ_CST))
#define __threadfence_block() (__cuemu_c_step(), __cuemu_fence(CUEMU_SCOPE_BLOCK, CUEMU_SEQ_CST))

#define CUEMU_WARP(op, mask, given, operand)                                                       \
  __extension__({                                                                                  \
    union {                                                                                        \
      unsigned long long bits;                                                                     \
      __typeof__((given) + 0) value;                                                               \
    } word_ = {0};                                                                                 \
    unsigned mask_ = (mask), operand_ = (operand);                                                 \
    word_.value = (given);                                                                         \
    __cuemu_c_step();                                                                              \
    word_.bits = __cuemu_warp(op, mask_, word_.bits, operand_, 32);                                \
    word_.value;                                                                                   \
  })
#define __syncwarp() ((void)CUEMU_WARP(CUEMU_WARP_SYNC, ~0U, 0, 0))
#define __ballot_sync(mask, predicate)                                                             \
  CUEMU_WARP(CUEMU_VOTE_BALLOT, mask, (unsigned)!!(predicate), 0)
#define __shfl_sync(mask, value, lane) CUEMU_WARP(CUEMU_SHFL_IDX, mask, value, lane)
#define __shfl_up_sync(mask, value, distance) CUEMU_WARP(CUEMU_SHFL_UP, mask, value, distance)
#define __shfl_down_sync(mask, value, distance) CUEMU_WARP(CUEMU_SHFL_DOWN, mask, value, distance)
#define __shfl_xor_sync(mask, value, lanes) CUEMU_WARP(CUEMU_SHFL_XOR, mask, value, lanes)

#define CUEMU_ATOMIC(op, address, value, expected)                                                 \
  __extension__({                                                                                  \
    __typeof__(*(address) + 0) value_ = (value), expected_ = (expected), old_;                     \
    _Static_assert(sizeof old_ == sizeof *(address), "atomics need 4 or 8 bytes");                 \
    __cuemu_c_atomic(address, &value_, &expected_,                                                 \
                     CUEMU_ATOMIC_HOW(op, sizeof old_, CUEMU_SCOPE_DEVICE), &old_);                \
    old_;                                                                                          \
  })
#define CUEMU_BY_SIGN(address, op)                                                                 \
  _Generic(*(address) + 0,                                                                         \
      int: CUEMU_ATOMIC_##op,                                                                      \
      long long: CUEMU_ATOMIC_##op,                                                                \
      unsigned: CUEMU_ATOMIC_U##op,                                                                \
      unsigned long long: CUEMU_ATOMIC_U##op)
#define atomicAdd(address, value)                                                                  \
  CUEMU_ATOMIC(_Generic(*(address) + 0,                                                            \
                   float: CUEMU_ATOMIC_FADD,                                                       \
                   double: CUEMU_ATOMIC_FADD,                                                      \
                   default: CUEMU_ATOMIC_ADD),                                                     \
               address, value, 0)
#define atomicMin(address, value) CUEMU_ATOMIC(CUEMU_BY_SIGN(address, MIN), address, value, 0)
#define atomicMax(address, value) CUEMU_ATOMIC(CUEMU_BY_SIGN(address, MAX), address, value, 0)
#define atomicExch(address, value) CUEMU_ATOMIC(CUEMU_ATOMIC_EXCH, address, value, 0)
#define atomicCAS(address, expected, value) CUEMU_ATOMIC(CUEMU_ATOMIC_CAS, address, value, expected)

#endif
