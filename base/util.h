/* util.h: small things that every part uses. */
#ifndef CUEMU_UTIL_H
#define CUEMU_UTIL_H
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
/* Visits the positions of the set bits of a 32-bit mask, lowest first. */
#define EACH_BIT(bit, mask)                                                                        \
  for (uint32_t bit##_rest = (mask), bit; bit##_rest && (bit = __builtin_ctz(bit##_rest), true);   \
       bit##_rest &= bit##_rest - 1)

enum { EXIT_CUEMU_FAILURE = 2, EXIT_FINDINGS = 66 };

/* Ends the run as cuemu's own failure: bad usage, something unsupported, or a limit. */
_Noreturn void emu_fail(const char *format, ...) PRINTF_LIKE(1);

/* These call emu_fail rather than return NULL. */
void *emu_alloc(size_t bytes); /* zeroed */
void *emu_resize(void *memory, size_t bytes);
char *emu_format(const char *format, ...) PRINTF_LIKE(1);
char *emu_format_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

static inline uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}
static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline int three_way(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static inline uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 29) * 0xd1342543de82ef95U;
  return bits ^ bits >> 32;
}

/* Seeds must replay on every platform, which rules out the C library's generators. */
static inline uint64_t random_next(uint64_t *state) {
  return mix_bits(*state += 0x9e3779b97f4a7c15U);
}
static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
  return (random_next(state) >> 32) * bound >> 32;
}

/* For locks that are held for nanoseconds, and exist by the thousand. */
typedef struct {
  _Alignas(64) atomic_bool held;
} SpinLock;

static inline void spin_lock(SpinLock *lock) {
  for (unsigned tries = 1; atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
       tries++)
    if (tries % 64 == 0) sched_yield();
}
static inline void spin_unlock(SpinLock *lock) {
  atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
