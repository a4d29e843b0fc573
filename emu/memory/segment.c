/* A block's own shared memory. Its shadow is never cleared: stamps from before the block's first
 * tick count as "never written". */
#include "base/os.h"
#include "base/util.h"
#include "emu/check/races/shadow.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/address_space.h"
#include "emu/memory/object.h"
#include <string.h>
#include <wchar.h>

_Static_assert(sizeof(wchar_t) == 4, "wmemset fills words");

enum {
  ORIGINS_AT = 24 * SHARED_WINDOW,
  LANE_SYNCS_AT = 28 * SHARED_WINDOW,
  SEGMENT_SIZE = 29 * SHARED_WINDOW,
  /* Unchecked code that reaches below its array should hit neither a neighbour nor nothing. */
  MARGIN = SHARED_WINDOW
};

void segment_create(Block *block) {
  char *start = address_space_reserve(MARGIN + SEGMENT_SIZE, "a block's shared memory");
  char *base = start + MARGIN;
  block->lane_syncs = (void *)(base + LANE_SYNCS_AT);
  block->segment = (Region){
      .fast = {.base = base,
               .writes = (Stamp *)(base + SHARED_WRITES_AT),
               .reads = (Stamp *)(base + SHARED_READS_AT)},
      .size = SHARED_WINDOW,
      .kind = MEMORY_SHARED,
      .byte_writes = (Stamp *)(base + SHARED_BYTE_WRITES_AT),
      .byte_reads = (Stamp *)(base + SHARED_BYTE_READS_AT),
      .origins = (Taint *)(base + ORIGINS_AT),
  };
}

void segment_destroy(Block *block) {
  os_unreserve(block->segment.fast.base - MARGIN, MARGIN + SEGMENT_SIZE);
}

void segment_clear_marks(Block *block) {
  memset(block->segment.fast.base + SHARED_MARKS_AT, 0, block->marked_bytes);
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

void segment_prepare(Block *block) {
  const Grid *grid = block->grid;
  char *base = block->segment.fast.base;
  if (block->first_tick < block->tick) /* the ticks have started over */
    os_discard(base + SHARED_WINDOW, SEGMENT_SIZE - SHARED_WINDOW);
  bool inherits = emu_options.schedule == SCHEDULE_DEVICEEMU;
  if (block->blocks_begun == 1) {
    shadow_join_words(&block->segment);
    block->marked_bytes = larger(block->marked_bytes,
                                 grid->launch.kernel->dynamic_offset + grid->launch.dynamic_shared);
  } else if (inherits) {
    return;
  }

  SharedFill how = emu_options.shared_fill ? emu_options.shared_fill
                   : inherits              ? FILL_ZERO
                                           : FILL_POISON;
  uint64_t random = mix_bits(grid->seed + block->rank);
  for (const uint32_t *number = grid->launch.kernel->shared_variables; *number; number++) {
    const CuemuVariable *variable = &grid->launch.module->variables[*number];
    if (variable->kind == VARIABLE_SHARED)
      fill(base + variable->offset, variable->size, how, &random);
  }
  fill(base + grid->launch.kernel->dynamic_offset, grid->launch.dynamic_shared, how, &random);
}
