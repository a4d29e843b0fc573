/* cuda_awbarrier_primitives.h: barriers in shared memory, as plain functions. */
#ifndef CUEMU_AWBARRIER_PRIMITIVES_H
#define CUEMU_AWBARRIER_PRIMITIVES_H
#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#ifdef __CUDA__
CUEMU_HOST_DEVICE uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }

CUEMU_DEVICE void __mbarrier_init(__mbarrier_t *barrier, uint32_t count) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory");
}
CUEMU_DEVICE void __mbarrier_inval(__mbarrier_t *barrier) {
  asm volatile("mbarrier.inval.b64 [%0];" ::"l"(barrier) : "memory");
}
CUEMU_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory");
  return token;
}
CUEMU_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive_drop.b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory");
  return token;
}
CUEMU_DEVICE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  uint32_t count;
  asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(count) : "l"(token));
  return count;
}
CUEMU_DEVICE bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token) {
  uint32_t over;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
               : "=r"(over)
               : "l"(barrier), "l"(token)
               : "memory");
  return over;
}
CUEMU_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity) {
  uint32_t over;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
               : "=r"(over)
               : "l"(barrier), "r"((uint32_t)parity)
               : "memory");
  return over;
}
CUEMU_DEVICE bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t token, uint32_t) {
  return __mbarrier_test_wait(barrier, token);
}
CUEMU_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity, uint32_t) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
#endif
#endif
