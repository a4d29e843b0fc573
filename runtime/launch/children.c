/* Dynamic parallelism: the work that a grid launches.
 *
 * Children run one at a time after their parent, each with its own descendants before the next, and
 * tail launches last. They take the parent's place in its queue, so the host waits for all. */
#include "cuemu/launch_primitives.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/new_grid.h"
#include "emu/memory/arena.h"
#include "emu/memory/module.h"
#include "emu/report/finding.h"
#include "runtime/core/device.h"
#include "runtime/memory/transfer.h"
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

/* Far more than a GPU's launch pool holds; only a recursion without end gets there. */
enum { MAX_WAITING = 1 << 20, MAX_DEPTH = 1 << 14 };

typedef struct Child {
  Task *task;
  uint64_t block, number;
  bool is_tail;
  struct Child *next;
} Child;

/* A thread's last error. */
typedef struct Failure {
  uint64_t block;
  uint32_t thread;
  cudaError_t code;
  bool was_seen;
  Place place;
  char *reason;
  struct Failure *next;
} Failure;

typedef struct {
  Child *children; /* newest first */
  Child *later;    /* what runs after the task and its descendants, in order */
  Failure *failures;
  unsigned depth;
} Family;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t waiting, launched;

static Task *next_of_kin(Task *task);

static Family *family_of(Task *task) {
  if (!task->family) task->family = emu_alloc(sizeof(Family));
  task->successor = next_of_kin;
  return task->family;
}

/* Children are ordered by the block that launched them, so that the order does not depend on how
 * many workers ran the parent. */
static int compare_children(const void *a, const void *b) {
  const Child *first = *(const Child *const *)a, *second = *(const Child *const *)b;
  if (first->is_tail != second->is_tail) return first->is_tail ? 1 : -1;
  return first->block != second->block ? three_way(first->block, second->block)
                                       : three_way(first->number, second->number);
}

static Child *sorted_before(Child *children, Child *rest) {
  size_t count = 0;
  for (const Child *child = children; child; child = child->next) count++;
  Child **all = emu_alloc((count + 1) * sizeof(void *));
  for (size_t i = 0; i < count; i++, children = children->next) all[i] = children;
  qsort((void *)all, count, sizeof(void *), compare_children);
  while (count--) {
    all[count]->next = rest;
    rest = all[count];
  }
  free((void *)all);
  return rest;
}

static void report_unseen(const Failure *failure) {
  Finding *finding = finding_open(KIND_API_ERROR, SEVERITY_ERROR, failure->place, NULL, NULL);
  if (!finding) return;
  finding->message =
      emu_format("a launch from device code failed with %s, and the thread never checked",
                 cudaGetErrorName(failure->code));
  finding->places[0].label = emu_format("%s", failure->reason);
  finding->help = "the kernel did not run; call cudaGetLastError() after each launch";
  finding_close(finding);
}

/* Returns the first task of the list `line`. The rest of the list will run after that task and its
 * descendants. */
static Task *first_of(Child *line) {
  if (!line) return NULL;
  pthread_mutex_lock(&lock);
  waiting--;
  pthread_mutex_unlock(&lock);
  Task *task = line->task;
  family_of(task)->later = line->next;
  free(line);
  return task;
}

/* Once a task has run, reports its unchecked launch errors, frees its Family, and returns the next
 * task to run. */
static Task *successor_in(Family *family) {
  for (Failure *failure; (failure = family->failures);) {
    family->failures = failure->next;
    if (!failure->was_seen) report_unseen(failure);
    free(failure->reason);
    free(failure);
  }
  Child *line = sorted_before(family->children, family->later);
  free(family);
  return first_of(line);
}

static Task *next_of_kin(Task *task) { return successor_in(task->family); }

static void adopt(Task *task, const void *stream) {
  Child *child = emu_alloc(sizeof *child);
  task->record.device = current_block->grid->task.record.device;
  pthread_mutex_lock(&lock);
  Family *family = family_of(&current_block->grid->task);
  *child = (Child){task, current_block->rank, launched++, stream == cudaStreamTailLaunch,
                   family->children};
  family->children = child;
  /* A chain of tail launches is a loop, and does not nest. */
  unsigned depth = family_of(task)->depth = family->depth + !child->is_tail;
  bool runs_away = ++waiting > MAX_WAITING || depth > MAX_DEPTH;
  pthread_mutex_unlock(&lock);
  if (runs_away)
    emu_fail("launches of %s from device code nest deeper than %d, or more than %d are waiting; "
             "does the recursion end?",
             task->record.name, MAX_DEPTH, MAX_WAITING);
}

/* Consumes `reason`. */
static int fail_launch(cudaError_t code, char *reason) {
  Failure *failure = emu_alloc(sizeof *failure);
  Place place = place_of_caller("call");
  pthread_mutex_lock(&lock);
  Family *family = family_of(&current_block->grid->task);
  *failure = (Failure){current_block->rank, cuemu_now.thread->rank, code, false, place, reason,
                       family->failures};
  family->failures = failure;
  pthread_mutex_unlock(&lock);
  return code;
}

int __cuemu_device_last_error(int clear) {
  cudaError_t code = cudaSuccess;
  pthread_mutex_lock(&lock);
  const Family *family = current_block->grid->task.family;
  for (Failure *failure = family ? family->failures : NULL; failure; failure = failure->next) {
    if (failure->block != current_block->rank || failure->thread != cuemu_now.thread->rank)
      continue;
    if (!code) code = failure->code;
    failure->was_seen = true;
    if (clear) failure->code = cudaSuccess;
  }
  pthread_mutex_unlock(&lock);
  return code;
}

static bool is_possible(const Launch *launch) {
  CuemuDim grid = launch->grid_dim, block = launch->block_dim;
  uint64_t threads = smaller((uint64_t)block.x * block.y, UINT32_MAX) * block.z;
  uint32_t most = launch->kernel->max_threads ? launch->kernel->max_threads : MAX_THREADS_PER_BLOCK;
  return grid.x && grid.y && grid.z && grid.x <= INT_MAX && grid.y <= MAX_GRID_HEIGHT &&
         grid.z <= MAX_GRID_HEIGHT && threads && threads <= most && block.z <= MAX_BLOCK_DEPTH &&
         (uint64_t)launch->dynamic_shared + launch->kernel->static_shared_bytes <=
             OPT_IN_SHARED_BYTES;
}

int __cuemu_device_launch(const char *symbol, const void *parameters, unsigned grid_x,
                          unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                          unsigned block_z, unsigned shared_bytes, void *stream) {
  const Launch *parent = &current_block->grid->launch;
  const CuemuKernel *kernel = module_kernel(parent->module, symbol, "");
  if (!kernel)
    emu_fail("device code launches '%s', which no file of the device link defines", symbol);
  Launch launch = {.module = parent->module,
                   .kernel = kernel,
                   .grid_dim = {grid_x, grid_y, grid_z},
                   .block_dim = {block_x, block_y, block_z},
                   .dynamic_shared = shared_bytes,
                   .stack_limit = parent->stack_limit,
                   .cluster = kernel->cluster};
  if (!is_possible(&launch))
    return fail_launch(cudaErrorInvalidConfiguration,
                       emu_format("%s cannot run as <<<(%u,%u,%u), (%u,%u,%u), %u>>>", kernel->name,
                                  grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes));
  Place place = place_of_caller("call");
  adopt(grid_new(&launch, parameters, place_site(&place)), stream);
  return cudaSuccess;
}

static bool lies_in_one_allocation(const char *start, size_t bytes) {
  const Region *region = arena_find_live(start);
  return !bytes || (region && region_holds(region, start, bytes));
}

int __cuemu_device_transfer(void *to, const void *from, int byte, size_t bytes, void *stream) {
  Transfer transfer = {.to = to,
                       .from = from,
                       .bytes = bytes,
                       .kind = cudaMemcpyDeviceToDevice,
                       .fill_size = !from,
                       .value = (uint8_t)byte,
                       .is_async = true};
  TaskRecord record = {.kind = TASK_WORK,
                       .name = from ? "cudaMemcpyAsync" : "cudaMemsetAsync",
                       .call_site = current_block->grid->task.record.call_site};
  if (!lies_in_one_allocation(to, bytes) || (from && !lies_in_one_allocation(from, bytes)))
    return fail_launch(
        cudaErrorInvalidValue,
        emu_format("%s gets %zu bytes that are not all in one allocation", record.name, bytes));
  adopt(transfer_task(&transfer, record), stream);
  return cudaSuccess;
}

void __cuemu_device_await_children(void) {
  Task *parent = &current_block->grid->task;
  Child *ours = NULL;
  pthread_mutex_lock(&lock);
  for (Child **link = &family_of(parent)->children, *child; (child = *link);) {
    if (child->block != current_block->rank || child->is_tail) {
      link = &child->next;
      continue;
    }
    *link = child->next;
    child->next = ours;
    ours = child;
  }
  pthread_mutex_unlock(&lock);
  for (Task *task = first_of(sorted_before(ours, NULL)); task;) {
    Family *family = task->family;
    tasks_run_nested(parent, task);
    task = successor_in(family);
  }
}
