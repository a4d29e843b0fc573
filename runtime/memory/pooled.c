/* The life of memory that is allocated and freed in stream order; see pool.h. */
#include "emu/check/transfers.h"
#include "emu/execute/tasks/run.h"
#include "runtime/core/capture.h"
#include "runtime/core/handle.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pool_state.h"
#include <search.h>
#include <stdlib.h>

typedef struct {
  Task task;
  Pooled *pooled;
} LifeTask;

static void *by_region;
static Frontier pending_frees;

static int compare_regions(const void *a, const void *b) {
  return three_way((uintptr_t)((const Pooled *)a)->region, (uintptr_t)((const Pooled *)b)->region);
}

/* Needs the lock. */
static Pooled *look_up(const Region *region) {
  Pooled **found = tfind(&(Pooled){.region = (Region *)region}, &by_region, compare_regions);
  return found ? *found : NULL;
}

static Pooled *adopt(Region *region, Pool *pool) {
  Pooled *pooled = emu_alloc(sizeof *pooled);
  *pooled = (Pooled){region, pool, .holders = 1};
  HOLD(&pools_lock);
  if (!tsearch(pooled, &by_region, compare_regions)) emu_fail("out of memory");
  return pooled;
}

static cudaError_t create(size_t bytes, Pool *pool, unsigned flags, Pooled **pooled) {
  void *start;
  TRY(memory_allocate_in(pool ? pool->device : device_current(), &start, bytes,
                         pool ? pool->kind : MEMORY_DEVICE, REGION_POOLED | flags));
  *pooled = adopt(arena_find(start), pool);
  return cudaSuccess;
}

cudaError_t pooled_new_for_graph(size_t bytes, bool is_condition, Pooled **pooled) {
  REQUIRE(bytes, cudaErrorInvalidValue, "the size is 0");
  return create(bytes, is_condition ? NULL : pool_for_graphs(device_current()), REGION_IN_GRAPH,
                pooled);
}

cudaError_t pooled_find(const void *pointer, Pooled **pooled) {
  const Region *region = arena_find(pointer);
  HOLD(&pools_lock);
  *pooled = region && region->fast.base == pointer ? look_up(region) : NULL;
  REQUIRE(*pooled, cudaErrorInvalidValue,
          "the pointer is not the start of a live stream-ordered allocation");
  pooled_hold(*pooled);
  return cudaSuccess;
}

Pool *pool_of(const Region *region) {
  HOLD(&pools_lock);
  const Pooled *pooled = region ? look_up(region) : NULL;
  return pooled && pooled->pool != pool_for_graphs(region_device(region)) ? pooled->pool : NULL;
}

Pooled *pooled_hold(Pooled *pooled) {
  pooled->holders++;
  return pooled;
}

void pooled_drop(Pooled *pooled) {
  HOLD(&pools_lock);
  if (--pooled->holders) return;
  tdelete(pooled, &by_region, compare_regions);
  memory_free(pooled->region, pooled->region->freed ? pooled->region->freed_at : NULL);
  free(pooled);
}

bool pooled_is_taken(const Pooled *pooled) {
  HOLD(&pools_lock);
  return pooled->is_taken;
}

/* Returns false if the memory is in that state already. Otherwise it adds or removes the program's
 * reference. The caller must hold a reference of its own. */
static bool set_taken(Pooled *pooled, bool is_taken) {
  HOLD(&pools_lock);
  if (pooled->is_taken == is_taken || !pooled->pool) return false;
  pooled->is_taken = is_taken;
  pooled->holders += is_taken ? 1 : -1;
  pool_add_usage(pooled->pool, (is_taken ? 1 : -1) * (int64_t)pooled->region->size);
  return true;
}

static void run_allocation(Task *task) {
  region_set_freed(((LifeTask *)task)->pooled->region, false, NULL);
}

static void run_free(Task *task) {
  Region *region = ((LifeTask *)task)->pooled->region;
  /* The free needs a race check only if unordered work is in flight. Unordered work that is
   * submitted later is reported as a use after free. */
  if (task->order.has_rivals) range_transfer(&task->order, region->fast.base, NULL, region->size);
  region->freed_by = task->record.serial;
  region_set_freed(region, true, task->record.call_site);
}

static void release(Task *task) {
  pooled_drop(((LifeTask *)task)->pooled);
  free(task);
}

static Task *life_task(Pooled *pooled, TaskRecord record, void (*run)(Task *)) {
  LifeTask *life = emu_alloc(sizeof *life);
  *life = (LifeTask){{.record = record, .run = run, .release = release}, pooled_hold(pooled)};
  return &life->task;
}

/* The task marks from where on the program may use the memory. */
static Task *allocation_task(Pooled *pooled, TaskRecord record, void (*run)(Task *)) {
  Task *task = life_task(pooled, record, run);
  task->claims[0] = (Claim){CLAIM_ALLOCATION, pooled->region->fast.base, pooled->region->size};
  return task;
}

Task *pooled_take(Pooled *pooled, TaskRecord record) {
  return set_taken(pooled, true) ? allocation_task(pooled, record, run_allocation) : NULL;
}

Task *pooled_give_back(Pooled *pooled, TaskRecord record) {
  record.frees_memory = true;
  return set_taken(pooled, false) ? life_task(pooled, record, run_free) : NULL;
}

/* Outside a graph, the memory is there at once. */
static void run_nothing(Task *task) { (void)task; }

/* cudaFree of a stream-ordered allocation. A GPU does not wait here, so unfinished work that uses
 * the memory races with the free. We let that work finish first, and still report the race. */
cudaError_t pooled_free_now(void *pointer) {
  Pooled *pooled;
  TRY(pooled_find(pointer, &pooled));
  Task *task = pooled_give_back(pooled, api_task_record(TASK_WORK));
  pooled_drop(pooled);
  REQUIRE(task, cudaErrorInvalidValue, "the memory has been freed already");
  Frontier work = {0};
  device_frontier(&work);
  frontier_await(&work);
  frontier_clear(&work);
  Queue *queue = queue_new((StreamLabel){0});
  task_submit(queue, task);
  queue_frontier(queue, &work);
  frontier_wait(&work);
  frontier_clear(&work);
  queue_close(queue);
  return cudaSuccess;
}

bool pool_reaches(const Region *region, int device) {
  HOLD(&pools_lock);
  const Pooled *pooled = look_up(region);
  return !pooled || !pooled->pool || pooled->pool->readers >> device & 1;
}

/* Adds `more` to the pending frees, and then sets it to all of them. */
static void exchange_pending_frees(Frontier *more) {
  HOLD(&pools_lock);
  frontier_join(&pending_frees, more);
  frontier_join(more, &pending_frees);
}

void pools_await_frees(void) {
  Frontier frees = {0};
  exchange_pending_frees(&frees);
  frontier_await(&frees);
  frontier_clear(&frees);
}

/* ---- The calls ---- */

static bool has_room(const Pool *pool, size_t bytes) {
  HOLD(&pools_lock);
  uint64_t most = round_up(pool->most_bytes, POOL_GRANULE);
  return !most ||
         (bytes <= most && pool->attributes[cudaMemPoolAttrUsedMemCurrent] <= most - bytes);
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  Pooled *pooled;
  REQUIRE_POINTER(pointer);
  *pointer = NULL;
  TRY(handle_check(HANDLE_POOL, pool));
  TRY(stream_find_for_work(handle, &stream));
  if (!stream->capture) TRY(capture_check_unsafe_call());
  if (!bytes) return cudaSuccess;
  REQUIRE(has_room(pool, bytes), cudaErrorMemoryAllocation, "the pool would exceed its maxSize");
  TRY(stream->capture ? pooled_new_for_graph(bytes, false, &pooled)
                      : create(bytes, pool, 0, &pooled));
  *pointer = pooled->region->fast.base;
  if (stream->capture) return graph_builder->add_allocation(stream, pooled);
  set_taken(pooled, true);
  stream_submit(stream, allocation_task(pooled, api_task_record(TASK_WORK), run_nothing));
  pooled_drop(pooled);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  cudaMemPool_t pool;
  TRY(stream_find(handle, &stream));
  TRY(cudaDeviceGetMemPool(&pool, stream->device));
  return cudaMallocFromPoolAsync(pointer, bytes, pool, handle);
}

/* cudaFreeAsync also accepts memory from cudaMalloc, which is moved to the default pool first. */
static void adopt_plain_allocation(const void *pointer) {
  Region *region = arena_find_live(pointer);
  cudaMemPool_t pool;
  if (!region || region->fast.base != pointer || region->kind != MEMORY_DEVICE ||
      region->variable || region->flags ||
      cudaDeviceGetDefaultMemPool(&pool, region_device(region)) != cudaSuccess)
    return;
  region->flags = REGION_POOLED;
  Pooled *pooled = adopt(region, pool);
  set_taken(pooled, true);
  pooled_drop(pooled);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  Pooled *pooled;
  TRY(stream_find_for_work(handle, &stream));
  if (!pointer) return cudaSuccess;
  if (stream->capture) return graph_builder->add_free(stream, pointer);
  TRY(capture_check_unsafe_call());
  const Region *region = arena_find_live(pointer);
  REQUIRE(!region || region->kind != MEMORY_MANAGED || region->flags & REGION_POOLED,
          cudaErrorNotSupported, "managed memory is freed with cudaFree");
  adopt_plain_allocation(pointer);
  TRY(pooled_find(pointer, &pooled));
  Task *task = pooled_give_back(pooled, api_task_record(TASK_WORK));
  pooled_drop(pooled);
  REQUIRE(task, cudaErrorInvalidValue, "the memory has been freed already");
  stream_submit(stream, task);
  Frontier freed = {0};
  queue_frontier(stream->queue, &freed);
  exchange_pending_frees(&freed);
  frontier_clear(&freed);
  return cudaSuccess;
}

static void report_leak(const void *entry, VISIT visit, int depth) {
  (void)depth;
  const Pooled *pooled = *(const Pooled *const *)entry;
  if ((visit == postorder || visit == leaf) && pooled->is_taken)
    memory_report_leak(pooled->region, "call cudaFreeAsync when it is no longer needed");
}

static void audit_leaks(void) {
  HOLD(&pools_lock);
  if (!emu_options.fast && device_health() == DEVICE_HEALTHY) twalk(by_region, report_leak);
}

__attribute__((constructor(103))) static void start_audit(void) { emu_at_exit(audit_leaks); }
