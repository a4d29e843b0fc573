/* Looking up the allocations in a kernel's view table. See "Views" in abi/abi.h. */
#include "emu/check/races/shadow.h"
#include "emu/check/state.h"
#include "emu/memory/arena.h"
#include <string.h>

/* With VIEWS_READ_ONLY, reads of what the launch never writes get no stamps. */
typedef enum { VIEWS_CLOSED, VIEWS_OPEN, VIEWS_READ_ONLY, VIEW_STATES } ViewState;

static Region *region_of(const CheckedBlock *block, uint32_t view) {
  uint32_t variable = block->view_table->sources[view].variable;
  const void *pointer;
  if (variable)
    pointer = *block->launch.launch->module->variables[variable].address;
  else
    memcpy((void *)&pointer, block->launch.parameters + block->view_table->sources[view].offset,
           sizeof pointer);
  return arena_contains(pointer) ? arena_entry(pointer) : NULL;
}

static bool is_only_read(const CheckedBlock *block, const Region *region) {
  if (block->view_table->written == UINT32_MAX) return false;
  EACH_BIT(view, block->view_table->written) {
    if (region_of(block, view) == region) return false;
  }
  return true;
}

static CuemuView view_of(const CheckedBlock *block, Region *region, ViewState state) {
  if (!region || state == VIEWS_CLOSED) return (CuemuView){0};
  return shadow_view(region, state == VIEWS_READ_ONLY && is_only_read(block, region));
}

void views_publish(const CheckedBlock *block) {
  ViewState state = block->slow_path_only ? VIEWS_CLOSED
                    : block->is_alone     ? VIEWS_READ_ONLY
                                          : VIEWS_OPEN;
  uint64_t version = (block->launch.number + 1) * VIEW_STATES + state;
  cuemu_now.view_table = block->view_table;
  if (!block->view_table || cuemu_now.views_version == version) return;
  cuemu_now.views_version = version;
  for (uint32_t view = 0; view < block->view_table->count; view++)
    cuemu_now.views[view] = view_of(block, region_of(block, view), state);
}

/* A launch is alone only once the host waits for it, so this asks again at growing intervals. */
void views_begin_block(CheckedBlock *block) {
  const CuemuViewTable *table = block->view_table;
  if (!table || block->is_alone || block->blocks_begun & (block->blocks_begun - 1)) return;
  bool some_are_only_read = ~table->written & ((1U << table->count) - 1);
  block->is_alone = some_are_only_read && block->launch.is_alone(block->launch.executor);
}

void cuemu_open_views(const CuemuViewTable *table) {
  CheckedBlock *block = cuemu_now.checked;
  block->view_table = table;
  views_begin_block(block);
  views_publish(block);
}
