#include "emu/observe/replay/threads.h"
#include <string.h>

/* A thread's latest read of global memory, or write to shared memory, at one site. */
typedef struct {
  const CuemuSite *site;
  uint64_t time;
  Inflow read;
  char bytes[CUEMU_MAX_ACCESS];
} Latest;

typedef struct ThreadState {
  ARRAY_OF(Assignment) pending;
  ARRAY_OF(Latest) latest;
} ThreadState;

void thread_log_begin(ThreadLog *log, const Block *block) {
  log->count = block->thread_count;
  log->states = emu_alloc(log->count * sizeof *log->states);
}

void thread_log_end(ThreadLog *log) {
  for (uint32_t rank = 0; rank < log->count; rank++) {
    ARRAY_CLEAR(&log->states[rank].pending);
    ARRAY_CLEAR(&log->states[rank].latest);
  }
  free(log->states);
  log->states = NULL;
}

void thread_log_free(ThreadLog *log) {
  ARRAY_CLEAR(&log->values);
  ARRAY_CLEAR(&log->arrays);
  ARRAY_CLEAR(&log->inflows);
}

static ThreadState *running(const ThreadLog *log) { return &log->states[cuemu_now.thread->rank]; }

/* ---- Variables ---- */

void thread_log_assignment(ThreadLog *log, const Assignment *assignment) {
  ARRAY_EACH(earlier, &running(log)->pending) {
    if (earlier->local != assignment->local) continue;
    *earlier = *assignment;
    return;
  }
  ARRAY_APPEND(&running(log)->pending, *assignment);
}

void thread_log_step(ThreadLog *log, uint32_t step) {
  ARRAY_EACH(assignment, &running(log)->pending)
  ARRAY_APPEND(&log->values, (LocalValue){*assignment, step, cuemu_now.thread->rank});
  running(log)->pending.count = 0;
}

/* ---- From global to shared memory ---- */

/* Its time is 0 if there has been none. It is valid until the next call. */
static Latest *latest_at(ThreadState *state, const CuemuSite *site) {
  ARRAY_EACH(latest, &state->latest) {
    if (latest->site == site) return latest;
  }
  ARRAY_APPEND(&state->latest, (Latest){.site = site});
  return &state->latest.items[state->latest.count - 1];
}

static uint32_t array_number(ThreadLog *log, const Block *block, const Access *read) {
  const Object *object = read->object;
  uint32_t pointer = read->site->variable;
  const char *name = object->variable ? object->variable->name
                     : pointer        ? block->grid->launch.module->variables[pointer].name
                                      : NULL;
  const CuemuVariable *declared = object->variable;
  uint32_t element_size = declared && declared->kind != VARIABLE_POINTER
                              ? declared->element_size
                              : read->site->context.element_size;
  uint32_t columns = declared && declared->rank == 2 ? declared->extents[1] : 0;
  ARRAY_EACH(array, &log->arrays) {
    if (array->base != object->base) continue;
    if (!array->name) array->name = name;
    if (!array->element_size) array->element_size = element_size;
    return array - log->arrays.items;
  }
  ARRAY_APPEND(&log->arrays,
               (GlobalArray){object->base, name, object->size, element_size, columns});
  return log->arrays.count - 1;
}

void thread_log_global_read(ThreadLog *log, const Block *block, const Access *read) {
  Latest *latest = latest_at(running(log), read->site);
  latest->time = ++log->clock;
  latest->read = (Inflow){.offset = read->address - read->object->base,
                          .array = array_number(log, block, read),
                          .size = read->size};
  memcpy(latest->bytes, read->address, read->size);
}

/* A read from before the same statement's previous write may be from an earlier iteration, as when
 * `i < n ? in[i] : 0` now gives 0. So it does not count. */
void thread_log_shared_write(ThreadLog *log, const Block *block, const Access *write,
                             uint32_t step) {
  Latest *own = latest_at(running(log), write->site);
  uint64_t previous = own->time;
  own->time = ++log->clock;
  const uint32_t *sources = write->site->context.sources;
  for (unsigned i = 0; i < CUEMU_MAX_SOURCES && sources[i]; i++) {
    const Latest *source = latest_at(running(log), block_site(block, sources[i]));
    if (source->time <= previous) continue;
    Inflow inflow = source->read;
    inflow.step = step;
    inflow.is_copy =
        inflow.size == write->size && !memcmp(source->bytes, write->address, write->size);
    ARRAY_APPEND(&log->inflows, inflow);
    GlobalArray *array = &log->arrays.items[inflow.array];
    if (!array->element_size) array->element_size = inflow.size;
  }
}
