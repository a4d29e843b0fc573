#include "emu/check/races/flags.h"
#include "base/util.h"

enum { POLLED = 1, FENCED = 2 };

static atomic_uchar *uses_of(const void *address) {
  static atomic_uchar uses[1 << 16];
  return &uses[mix_bits((uintptr_t)address) % COUNT_OF(uses)];
}

/* Reading first keeps the workers that spin on one flag from fighting over the cache line. */
static void add_uses(const void *address, unsigned uses) {
  if (uses & ~*uses_of(address)) *uses_of(address) |= uses;
}

void flag_note_access(ThreadOrder *thread, const void *address) {
  thread->flag = address;
  add_uses(address, POLLED | (thread->released[CUEMU_SCOPE_BLOCK].strong ? FENCED : 0));
}

void flag_note_fence(const ThreadOrder *thread) {
  if (thread->flag) add_uses(thread->flag, FENCED);
}

bool flag_is_polled(const void *address) { return *uses_of(address) & POLLED; }
bool flag_is_fenced(const void *address) { return *uses_of(address) & FENCED; }
