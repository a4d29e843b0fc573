#include "emu/memory/segment.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/memory/address_space.h"
#include <string.h>
#include <wchar.h>

_Static_assert(sizeof(wchar_t) == 4, "wmemset fills words");

enum {
  TAINTS_AT = 24 * SHARED_WINDOW,
  SEGMENT_SIZE = 28 * SHARED_WINDOW,
  /* Unchecked code that reaches below its array must neither crash nor hit another mapping. */
  MARGIN = SHARED_WINDOW
};

void segment_create(Region *segment) {
  char *start = address_space_reserve(MARGIN + SEGMENT_SIZE, "a block's shared memory");
  char *base = start + MARGIN;
  *segment = (Region){
      .fast = {.base = base,
               .writes = (Stamp *)(base + SHARED_WRITES_AT),
               .reads = (Stamp *)(base + SHARED_READS_AT)},
      .size = SHARED_WINDOW,
      .kind = MEMORY_SHARED,
      .byte_writes = (Stamp *)(base + SHARED_BYTE_WRITES_AT),
      .byte_reads = (Stamp *)(base + SHARED_BYTE_READS_AT),
      .taints = (Taint *)(base + TAINTS_AT),
  };
}

void segment_destroy(Region *segment) {
  os_unreserve(segment->fast.base - MARGIN, MARGIN + SEGMENT_SIZE);
}

void segment_clear_shadow(Region *segment) {
  os_discard(segment->fast.base + SHARED_WINDOW, SEGMENT_SIZE - SHARED_WINDOW);
}

static void fill(char *start, size_t size, SharedFill how, uint64_t *random) {
  uint32_t *words = (uint32_t *)start;
  size_t count = (size + 3) / 4;
  if (how == FILL_ZERO)
    memset(words, 0, count * 4);
  else if (how == FILL_RANDOM)
    for (size_t i = 0; i < count; i++) words[i] = random_next(random);
  else
    wmemset((wchar_t *)words, (wchar_t)POISON, count);
}

void segment_fill(Region *segment, const Launch *launch, SharedFill how, uint64_t seed) {
  char *base = segment->fast.base;
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++) {
    const CuemuVariable *variable = &launch->module->variables[*number];
    if (variable->kind == VARIABLE_SHARED)
      fill(base + variable->offset, variable->size, how, &seed);
  }
  fill(base + launch->kernel->dynamic_offset, launch->dynamic_shared, how, &seed);
}

const CuemuVariable *segment_array_near(const Launch *launch, int64_t offset) {
  const CuemuKernel *kernel = launch->kernel;
  int64_t reach = offset + SHARED_GAP / 2;
  const CuemuVariable *nearest = NULL;
  for (const uint32_t *number = kernel->shared_variables; *number; number++) {
    const CuemuVariable *next = &launch->module->variables[*number];
    if (nearest && reach < (next->kind == VARIABLE_SHARED ? next->offset : kernel->dynamic_offset))
      break;
    nearest = next;
  }
  return nearest;
}
