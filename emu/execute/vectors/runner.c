#include "emu/execute/vectors/runner.h"
#include "abi/vectors.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/check/groups/speculation.h"
#include "emu/execute/fibers/abort.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/tasks/run.h"
#include "emu/execute/vectors/sums.h"
#include "emu/execute/vectors/trial.h"
#include "emu/memory/address_space.h"
#include "emu/memory/arena.h"
#include "emu/memory/segment.h"
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
  /* Idle lanes read beside their arrays, and faulty programs reach further. */
  MARGIN = SHARED_WINDOW,
  /* Keeps shared memory, frames and locals from starting in the same cache set. */
  STAGGER = 1088
};

/* The groups of a block, or of several that are fused. */
typedef struct {
  CuemuDim shape;
  uint32_t lanes, streams;
} Layout;

typedef struct {
  Layout layout;
  uint32_t count;
  CuemuGroup groups[MAX_THREADS];
} Grouping;

struct FastRunner {
  CuemuFastBlock block;
  Grid *grid;
  const CuemuFastKernel *kernel;
  Speculation *speculation; /* NULL unless it runs code with checks */
  uint64_t launch;          /* the one that `block` is set up for, plus 1 */
  uint64_t rank;
  char *memory;
  size_t memory_size;
  jmp_buf abandon;
  Trials trials;
  Grouping groupings[2][2]; /* by whether it is scalar, and whether it ends a row or a claim */
  CuemuGroup lists[2][MAX_THREADS];
  uint32_t indices[3][MAX_THREADS];
  SumSpace sum_space;
};

static _Thread_local FastRunner *current_runner;

static bool spans_rows(const Launch *launch, const CuemuFastKernel *kernel) {
  return kernel->needs_warps && launch->block_dim.x % WARP_SIZE;
}

static bool fuses(const Launch *launch, const CuemuFastKernel *kernel) {
  int32_t width = kernel->fusing_width;
  return width == FUSES_ANY_WIDTH || width == (int32_t)launch->block_dim.x;
}

static CuemuFastForm usual_form(const Launch *launch, const CuemuFastKernel *kernel) {
  uint64_t row = (uint64_t)launch->block_dim.x * (fuses(launch, kernel) ? launch->grid_dim.x : 1);
  if (row < kernel->narrowest_row) return FORM_SCALAR;
  return spans_rows(launch, kernel) ? FORM_ACROSS_ROWS : FORM_VECTORS;
}

const char *vector_obstacle(const Grid *grid, const CuemuFastKernel *kernel) {
  const Launch *launch = &grid->launch;
  if (emu_options.fibers) return "--fibers was given";
  if (!kernel) return "it was built with -G, or by another compiler";
  if (kernel->obstacle) return kernel->obstacle;
  if (launch->cooperative || cluster_size(launch) > 1) return "its blocks run together";
  if (emu_options.shared_fill > FILL_POISON) return "--shared-fill was given";
  if (launch->grid_dim.x > kernel->widest_grid) return "a thread's index might overflow an int";
  if (kernel->forms[usual_form(launch, kernel)].run) return NULL;
  return spans_rows(launch, kernel)
             ? "it works warp by warp, and blockDim.x is not a multiple of 32"
             : "blockDim.x is too small to fill a vector";
}

FastRunner *fast_runner_new(bool is_checked) {
  FastRunner *runner = emu_alloc(sizeof *runner);
  if (is_checked) runner->speculation = speculation_new();
  return runner;
}

void fast_runner_free(FastRunner *runner) {
  if (!runner) return;
  if (runner->memory) os_unreserve(runner->memory, runner->memory_size);
  speculation_free(runner->speculation);
  free(runner);
}

static void form_groups(Grouping *grouping, Layout layout) {
  if (memcmp(&grouping->layout, &layout, sizeof layout) == 0) return;
  CuemuDim shape = layout.shape;
  uint32_t columns = (shape.x + layout.lanes - 1) / layout.lanes, rows = shape.y * shape.z;
  grouping->layout = layout;
  grouping->count = columns * rows;
  for (uint32_t row = 0; row < rows; row++) {
    uint16_t y = row % shape.y, z = row / shape.y;
    for (uint32_t column = 0, x = 0; column < columns; column++, x += layout.lanes) {
      uint32_t at = layout.streams ? row * columns + column : column * rows + row;
      grouping->groups[at] = (CuemuGroup){
          .lanes = UINT32_MAX >> (32 - smaller(layout.lanes, shape.x - x)), .place = {at, x, y, z}};
    }
  }
}

/* Only what is touched costs anything, so there is room for the worst case. */
static void lay_out_memory(FastRunner *runner, const CuemuFastKernel *kernel,
                           const CuemuFastCode *code) {
  CuemuFastBlock *block = &runner->block;
  size_t threads = runner->grid->thread_count;
  size_t frames = code->frame_bytes * threads + STAGGER;
  uint32_t width = runner->grid->launch.block_dim.x;
  size_t groups = threads / width * ((width + code->lanes - 1) / code->lanes);
  size_t locals = kernel->local_bytes * (kernel->barrier_count ? groups : 1);
  size_t size = 4 * (size_t)MARGIN + SHARED_WINDOW + STAGGER + locals + 2 * frames;
  if (size > runner->memory_size) {
    if (runner->memory) os_unreserve(runner->memory, runner->memory_size);
    runner->memory = address_space_reserve(runner->memory_size = size, "a block's threads");
  }
  block->shared = runner->memory + MARGIN;
  block->locals = block->shared + SHARED_WINDOW + MARGIN + STAGGER;
  block->frames[0] = block->locals + locals + MARGIN + STAGGER;
  block->frames[1] = block->frames[0] + frames;
}

static void set_registers(CuemuFastBlock *block, unsigned first, CuemuDim dim) {
  block->registers[first] = dim.x;
  block->registers[first + 1] = dim.y;
  block->registers[first + 2] = dim.z;
}

static void number_threads(FastRunner *runner, CuemuDim shape) {
  for (uint32_t rank = 0; rank < dim_volume(shape); rank++) {
    CuemuDim index = dim_unrank(shape, rank);
    runner->indices[0][rank] = index.x;
    runner->indices[1][rank] = index.y;
    runner->indices[2][rank] = index.z;
  }
}

static void set_up(FastRunner *runner, Grid *grid) {
  const Launch *launch = &grid->launch;
  const CuemuFastKernel *kernel = runner->kernel =
      runner->speculation ? launch->kernel->grouped : launch->kernel->fast;
  if (spans_rows(launch, runner->kernel)) number_threads(runner, launch->block_dim);
  runner->grid = grid;
  runner->launch = grid->number + 1;
  runner->block =
      (CuemuFastBlock){.indices = {runner->indices[0], runner->indices[1], runner->indices[2]},
                       .parameters = grid->parameters,
                       .lists = {runner->lists[0], runner->lists[1]}};
  set_registers(&runner->block, CUEMU_BLOCK_DIM, launch->block_dim);
  set_registers(&runner->block, CUEMU_GRID_DIM, launch->grid_dim);
  runner->block.registers[CUEMU_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared;
  lay_out_memory(runner, kernel, &kernel->forms[usual_form(launch, runner->kernel)]);
}

static void poison(char *start, size_t bytes) {
  _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset fills words");
  if (bytes) wmemset((wchar_t *)start, (wchar_t)POISON, (bytes + 3) / 4);
}

static void poison_shared(char *shared, const Launch *launch) {
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++) {
    const CuemuVariable *variable = &launch->module->variables[*number];
    if (variable->kind == VARIABLE_SHARED) poison(shared + variable->offset, variable->size);
  }
  poison(shared + launch->kernel->dynamic_offset, launch->dynamic_shared);
}

/* As many as there is room for in one list of groups. */
static uint32_t most_fused(const FastRunner *runner, const CuemuFastCode *code) {
  const Launch *launch = &runner->grid->launch;
  CuemuDim shape = launch->block_dim;
  return fuses(launch, runner->kernel) ? MAX_THREADS / (shape.y * shape.z) * code->lanes / shape.x
                                       : 1;
}

static void choose_groups(FastRunner *runner, CuemuFastForm form, uint32_t blocks, bool is_rest) {
  const Launch *launch = &runner->grid->launch;
  const CuemuFastKernel *kernel = runner->kernel;
  CuemuDim shape =
      form == FORM_ACROSS_ROWS ? (CuemuDim){runner->grid->thread_count, 1, 1} : launch->block_dim;
  shape.x *= blocks;
  Grouping *grouping = &runner->groupings[form == FORM_SCALAR][is_rest];
  form_groups(grouping, (Layout){shape, kernel->forms[form].lanes,
                                 kernel->streams || !fuses(launch, runner->kernel)});
  runner->block.row_length = shape.x;
  runner->block.groups = grouping->groups;
  runner->block.group_count = grouping->count;
}

static void run_blocks(FastRunner *runner, CuemuFastForm form, uint64_t first, uint64_t end) {
  const Launch *launch = &runner->grid->launch;
  const CuemuFastCode *code = &runner->kernel->forms[form];
  CuemuDim index = dim_unrank(launch->grid_dim, first);
  bool has_shared = *launch->kernel->shared_variables || launch->dynamic_shared;
  uint32_t most = most_fused(runner, code), count = 0;
  for (runner->rank = first; runner->rank < end && !runner->grid->abandoned;
       runner->rank += count) {
    uint32_t fused = smaller(most, smaller(end - runner->rank, launch->grid_dim.x - index.x));
    if (fused != count) choose_groups(runner, form, count = fused, fused < most);
    set_registers(&runner->block, CUEMU_BLOCK_IDX, index);
    if (has_shared) poison_shared(runner->block.shared, launch);
    code->run(&runner->block);
    if ((index.x += count) == launch->grid_dim.x)
      index = dim_unrank(launch->grid_dim, runner->rank + count);
  }
}

static void run_faster_form(FastRunner *runner, uint64_t first, uint64_t end) {
  const Grid *grid = runner->grid;
  Trial *trial = trial_of(&runner->trials, runner->kernel);
  for (uint64_t count; first < end && !grid->abandoned; first += count) {
    count = smaller(end - first, trial_most_threads(trial) / grid->thread_count);
    uint64_t start = os_nanoseconds();
    run_blocks(runner, trial_form(trial), first, first + count);
    trial_record(trial, count * grid->thread_count, os_nanoseconds() - start);
  }
}

static void run_unless_aborted(FastRunner *runner, uint64_t first, uint64_t end) {
  if (setjmp(runner->abandon)) return;
  const Launch *launch = &runner->grid->launch;
  CuemuFastForm form = usual_form(launch, runner->kernel);
  if (form == FORM_VECTORS && runner->kernel->forms[FORM_SCALAR].run)
    run_faster_form(runner, first, end);
  else
    run_blocks(runner, form, first, end);
}

void fast_run(FastRunner *runner, Grid *grid, uint64_t first, uint64_t count) {
  if (runner->launch != grid->number + 1) set_up(runner, grid);
  current_runner = runner;
  runner->block.sums = sums_begin(&runner->sum_space, grid, count);
  run_unless_aborted(runner, first, first + count);
  sums_end(runner->block.sums, grid);
}

/* ---- With checks ---- */

static bool is_alone(void *executor) {
  return task_is_alone(&((FastRunner *)executor)->grid->task);
}

static void give_up(void *executor) { longjmp(((FastRunner *)executor)->abandon, 1); }

static void set_up_checks(FastRunner *runner, Grid *grid) {
  set_up(runner, grid);
  choose_groups(runner, usual_form(&grid->launch, runner->kernel), 1, false);
  runner->block.shortcuts = speculation_shortcuts(runner->speculation);
  speculation_begin_launch(runner->speculation,
                           &(SpeculativeLaunch){.task = &grid->task.order,
                                                .launch = &grid->launch,
                                                .parameters = grid->parameters,
                                                .view_table = runner->kernel->view_table,
                                                .shared = runner->block.shared,
                                                .finest_access = runner->kernel->finest_access,
                                                .executor = runner,
                                                .is_alone = is_alone,
                                                .give_up = give_up});
}

/* Shared memory is not filled, since a read of what the block has not written gives it up. */
bool fast_try_block(FastRunner *runner, Grid *grid, uint64_t rank) {
  if (runner->launch != grid->number + 1) set_up_checks(runner, grid);
  current_runner = runner;
  set_registers(&runner->block, CUEMU_BLOCK_IDX, dim_unrank(grid->launch.grid_dim, rank));
  speculation_begin_block(runner->speculation, rank);
  if (setjmp(runner->abandon)) {
    speculation_roll_back(runner->speculation);
    return false;
  }
  runner->kernel->forms[usual_form(&grid->launch, runner->kernel)].run(&runner->block);
  speculation_commit(runner->speculation);
  return true;
}

void cuemu_fast_meet(const CuemuGroup *waiting, uint32_t count, uint32_t arrived) {
  const Grid *grid = current_runner->grid;
  bool is_whole = arrived == grid->thread_count && !grid->abandoned;
  for (uint32_t i = 1; i < count; i++) is_whole &= waiting[i].barrier == waiting->barrier;
  if (!is_whole) cuemu_give_up();
  cuemu_check_block_barrier();
}

void cuemu_fast_is_long(void) {
  speculation_pause(current_runner->speculation);
  tasks_note_long(&current_runner->grid->task);
}

/* ---- Calls from vector code ---- */

uint32_t cuemu_fast_space(const char *pointer) {
  const FastRunner *runner = current_runner;
  if ((uintptr_t)pointer - (uintptr_t)runner->memory < runner->memory_size)
    return pointer < runner->block.locals ? CUEMU_SPACE_SHARED : CUEMU_SPACE_LOCAL;
  return arena_holds_constant(pointer) ? CUEMU_SPACE_CONSTANT : CUEMU_SPACE_GLOBAL;
}

void cuemu_fast_abort(const char *condition, uint32_t rank, uint32_t site) {
  FastRunner *runner = current_runner;
  if (runner->speculation) cuemu_give_up();
  const Launch *launch = &runner->grid->launch;
  uint32_t row = rank / runner->block.row_length, x = rank % runner->block.row_length;
  uint32_t width = fuses(launch, runner->kernel) ? launch->block_dim.x : runner->block.row_length;
  abort_report(place_in_launch(&runner->grid->task.record, runner->rank + x / width,
                               row * width + x % width, site, "abort"),
               condition);
  runner->grid->abandoned = true;
  longjmp(runner->abandon, 1);
}
