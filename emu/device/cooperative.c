/* What cooperative groups ask about a launch. */
#include "emu/execute/fibers/block.h"

unsigned long long __cuemu_cooperative_launch(void) {
  const Grid *grid = current_block->grid;
  return grid->launch.cooperative ? grid->number + 1 : 0;
}
