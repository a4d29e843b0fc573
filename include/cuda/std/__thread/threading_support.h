/* libcu++ waits for barriers, latches and atomics in one loop, which reads the clock to pace
 * itself. A loop that reads the clock never counts as a deadlock, so device code that has no time
 * limit gets one that does not. */
#ifndef CUEMU_CCCL_THREADING_SUPPORT_H
#define CUEMU_CCCL_THREADING_SUPPORT_H
#include <cuda/std/detail/__config>

#if defined(__CUDA_ARCH__) && defined(_CCCL_BEGIN_NAMESPACE_CUDA_STD)
#define CUEMU_IN_CUDA_STD(...)                                                                     \
  _CCCL_BEGIN_NAMESPACE_CUDA_STD __VA_ARGS__ _CCCL_END_NAMESPACE_CUDA_STD
#elif defined(__CUDA_ARCH__) && defined(_LIBCUDACXX_BEGIN_NAMESPACE_STD)
#define CUEMU_IN_CUDA_STD(...)                                                                     \
  _LIBCUDACXX_BEGIN_NAMESPACE_STD __VA_ARGS__ _LIBCUDACXX_END_NAMESPACE_STD
#endif

#ifndef CUEMU_IN_CUDA_STD
#include_next <cuda/std/__thread/threading_support.h>
#else
#define __cccl_thread_poll_with_backoff __cuemu_poll_with_clock
#include_next <cuda/std/__thread/threading_support.h>
#undef __cccl_thread_poll_with_backoff

// clang-format off
CUEMU_IN_CUDA_STD(
/* Inlined, the test's own variables would look like changes that the loop makes. */
template <class Test> __attribute__((noinline)) __host__ __device__ bool __cuemu_test(Test &test) {
  return test();
}

template <class Test> __host__ __device__ bool __cccl_thread_poll_with_backoff(Test &&test) {
  while (!__cuemu_test(test)) __cuemu_sleep(0);
  return true;
}

template <class Test, class Duration>
__host__ __device__ bool __cccl_thread_poll_with_backoff(Test &&test, Duration limit) {
  return limit.count() ? __cuemu_poll_with_clock(test, limit)
                       : __cccl_thread_poll_with_backoff(test);
})
// clang-format on
#endif
#endif
