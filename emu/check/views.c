/* Looking up the regions of a kernel's plan. See "Views" in abi/abi.h. */
#include "base/util.h"
#include "emu/check/races/shadow.h"
#include "emu/execute/fibers/block.h"
#include <string.h>

typedef enum { VIEWS_CLOSED, VIEWS_OPEN, VIEWS_QUIET } ViewState;

/* What cuemu_now.views were last set for. */
static _Thread_local struct {
  uint64_t launch;
  ViewState state;
} published;

static Region *region_of(const Block *block, uint32_t view) {
  const Grid *grid = block->grid;
  uint32_t variable = block->plan->sources[view].variable;
  const void *pointer;
  if (variable)
    pointer = *grid->launch.module->variables[variable].address;
  else
    memcpy((void *)&pointer, grid->parameters + block->plan->sources[view].offset, sizeof pointer);
  return arena_contains(pointer) ? arena_entry(pointer) : NULL;
}

static bool is_only_read(const Block *block, const Region *region) {
  if (block->plan->written == UINT32_MAX) return false;
  EACH_BIT(view, block->plan->written) {
    if (region_of(block, view) == region) return false;
  }
  return true;
}

static CuemuView view_of(const Block *block, Region *region, ViewState state) {
  if (!region || state == VIEWS_CLOSED) return (CuemuView){0};
  bool quiet = state == VIEWS_QUIET && is_only_read(block, region);
  return shadow_view(region, quiet);
}

void views_publish(const Block *block) {
  ViewState state = block->careful ? VIEWS_CLOSED : block->alone ? VIEWS_QUIET : VIEWS_OPEN;
  cuemu_now.plan = block->plan;
  if (!block->plan || (published.launch == block->launch && published.state == state)) return;
  published.launch = block->launch;
  published.state = state;
  for (uint32_t view = 0; view < block->plan->count; view++)
    cuemu_now.views[view] = view_of(block, region_of(block, view), state);
}

/* The host may not have begun to wait yet, so this asks again at growing intervals. */
void views_begin_block(Block *block) {
  const CuemuViewTable *plan = block->plan;
  if (!plan || block->alone || block->blocks_begun & (block->blocks_begun - 1)) return;
  bool some_are_only_read = ~plan->written & ((1U << plan->count) - 1);
  block->alone = some_are_only_read && task_is_alone(&block->grid->task);
}

void cuemu_open_views(const CuemuViewTable *plan) {
  current_block->plan = plan;
  views_begin_block(current_block);
  views_publish(current_block);
}
