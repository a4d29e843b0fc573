/* The stacks of one block lie in one slab. Guard pages would run out of mappings, and a large frame
 * would jump over them, so function prologues test a limit instead. */
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/fibers/block.h"
#include "emu/memory/address_space.h"

enum {
  MACHINE_ROOM = 48 << 10, /* for the machine's own calls, printf among them */
  STEP = 64 << 10,
  STAGGER = 5 * 64, /* spreads the stacks' tops over the cache sets */
  /* Our frames are larger than a GPU's, so recursion gets a multiple of cudaLimitStackSize. */
  RECURSION_FACTOR = 32,
  LEAST_RECURSION_ROOM = 256 << 10
};

void stacks_prepare(Stacks *stacks, const Grid *grid) {
  const CuemuKernel *kernel = grid->launch.kernel;
  size_t usable = kernel->stack_bytes;
  if (kernel->recursive)
    usable += larger(LEAST_RECURSION_ROOM, (size_t)RECURSION_FACTOR * grid->launch.stack_limit);
  stacks->headroom = MACHINE_ROOM + kernel->largest_frame;
  stacks->stride = round_up(stacks->headroom + usable, STEP) + STAGGER;
  stacks->used = 0;
  size_t needed = stacks->stride * grid->thread_count;
  if (needed <= stacks->slab_size) return;
  stacks_destroy(stacks);
  stacks->slab = address_space_reserve(needed, "the stacks of a block");
  stacks->slab_size = needed;
}

void stacks_destroy(Stacks *stacks) {
  if (stacks->slab) os_unreserve(stacks->slab, stacks->slab_size);
}
