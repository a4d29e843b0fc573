#include "emu/check/views.h"
#include "emu/check/races/shadow.h"
#include "emu/check/state.h"
#include "emu/memory/arena.h"
#include <string.h>

/* With VIEWS_READ_ONLY, reads of what the launch never writes get no stamps. */
typedef enum { VIEWS_CLOSED, VIEWS_OPEN, VIEWS_READ_ONLY, VIEW_STATES } ViewState;

Region *view_region(const ViewSource *source, uint32_t view) {
  uint32_t variable = source->table->sources[view].variable;
  const void *pointer;
  if (variable)
    pointer = *source->module->variables[variable].address;
  else
    memcpy((void *)&pointer, source->parameters + source->table->sources[view].offset,
           sizeof pointer);
  return arena_contains(pointer) ? arena_entry(pointer) : NULL;
}

bool view_is_only_read(const ViewSource *source, const Region *region) {
  if (source->table->written == UINT32_MAX) return false;
  EACH_BIT(view, source->table->written) {
    if (view_region(source, view) == region) return false;
  }
  return true;
}

static CuemuView view_of(const CheckedBlock *block, uint32_t view, ViewState state) {
  ViewSource source = {block->view_table, block->launch.launch->module, block->launch.parameters};
  Region *region = view_region(&source, view);
  if (!region || state == VIEWS_CLOSED) return (CuemuView){0};
  return shadow_view(region, state == VIEWS_READ_ONLY && view_is_only_read(&source, region));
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
    cuemu_now.views[view] = view_of(block, view, state);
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
