#include "emu/execute/vectors/sums.h"
#include "base/util.h"
#include "emu/memory/arena.h"
#include <string.h>

/* Looking through the sums must not cost more than it saves. */
enum { BYTES_PER_THREAD = 4 };

static char *parameter_at(const Grid *grid, size_t word) {
  char *pointer;
  memcpy((void *)&pointer, grid->parameters + word * sizeof pointer, sizeof pointer);
  return pointer;
}

static const Region *region_near(const void *pointer) {
  return arena_contains(pointer) ? arena_entry(pointer) : NULL;
}

CuemuPendingSums sums_begin(SumSpace *space, const Grid *grid, uint64_t blocks) {
  const CuemuFastSums *wanted = &grid->launch.kernel->fast->sums;
  if (!wanted->bytes) return (CuemuPendingSums){0};
  char *counters = parameter_at(grid, wanted->parameter);
  const Region *region = region_near(counters);
  bool suits = region && !region->variable && region_holds(region, counters, 0) &&
               (region->kind == MEMORY_DEVICE || region->kind == MEMORY_MANAGED) &&
               (uintptr_t)counters % wanted->bytes == 0;
  for (uint64_t rest = wanted->others; suits && rest; rest &= rest - 1)
    suits = region_near(parameter_at(grid, __builtin_ctzll(rest))) != region;
  if (!suits) return (CuemuPendingSums){0};
  uint64_t size =
      smaller(region->fast.base + region->size - counters,
              smaller(MOST_PENDING_BYTES, blocks * grid->thread_count * BYTES_PER_THREAD));
  return (CuemuPendingSums){counters, (char *)space->words, size - size % wanted->bytes};
}

#define HAND_IN(Type, sums)                                                                        \
  for (size_t i = 0; i < (sums).size / sizeof(Type); i++) {                                        \
    Type sum = ((Type *)(sums).pending)[i];                                                        \
    if (sum) __atomic_fetch_add((Type *)(sums).counters + i, sum, __ATOMIC_RELAXED);               \
  }

void sums_end(CuemuPendingSums sums, const Grid *grid) {
  if (!sums.size) return;
  if (grid->launch.kernel->fast->sums.bytes == sizeof(uint32_t)) {
    HAND_IN(uint32_t, sums)
  } else {
    HAND_IN(uint64_t, sums)
  }
  memset(sums.pending, 0, sums.size + sizeof(uint64_t)); /* a misaligned addition reaches further */
}
