/* Counts the stack that recursion would take on a GPU, where it is far smaller than ours. */
#include "abi/hazards.h"
#include "emu/execute/fibers/abort.h"

static void warn_of_overflow(const Block *block, uint32_t bytes, uint32_t site) {
  Finding *finding =
      finding_open(KIND_STACK_OVERFLOW, SEVERITY_WARNING,
                   place_in_block(block, current_thread(), site, "call"), NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("this recursion probably overflows a GPU's stack of %u bytes",
                                block->grid->launch.stack_limit);
  finding->places[0].label =
      emu_format("%s is %u calls deep, which takes an estimated %u bytes",
                 place_who(&finding->places[0]).text, cuemu_now.thread->depth + 1, bytes);
  explain_deep_recursion(finding, block, cuemu_now.thread->depth + 1);
  finding_close(finding);
}

void cuemu_push_frame(uint32_t least, uint32_t likely, uint32_t site) {
  Block *block = current_block;
  GpuStack *stack = &block->gpu_stacks[cuemu_now.thread->rank];
  uint32_t limit = block->grid->launch.stack_limit;
  stack->least += least;
  stack->likely += likely;
  if (stack->least > limit) cuemu_stack_overflow(site);
  if (stack->likely <= limit || stack->likely - likely > limit) return;
  stack->overflow_site = site;
}

/* The warning waits for the deepest call to return, since until then it may become an error. */
void cuemu_pop_frame(uint32_t least, uint32_t likely) {
  Block *block = current_block;
  GpuStack *stack = &block->gpu_stacks[cuemu_now.thread->rank];
  if (stack->overflow_site) warn_of_overflow(block, stack->likely, stack->overflow_site);
  stack->overflow_site = 0;
  stack->least -= least;
  stack->likely -= likely;
}
