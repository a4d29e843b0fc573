#include "runtime/core/context.h"
#include "runtime/core/device.h"

static Context primaries[MAX_DEVICES];
atomic_bool cuda_is_initialised;

__attribute__((constructor(102))) static void number_primaries(void) {
  for (unsigned device = 0; device < MAX_DEVICES; device++) primaries[device].number = device;
}

Context *context_primary(int device) { return &primaries[device]; }
bool context_is_primary(const Context *context) { return context->number < MAX_DEVICES; }

Context *context_current(void) {
  const HostThread *thread = host_thread();
  return thread->context_depth ? thread->contexts[thread->context_depth - 1] : NULL;
}

unsigned context_current_number(void) {
  const Context *context = context_current();
  return context ? context->number : 0;
}

void context_push(Context *context) {
  HostThread *thread = host_thread();
  if (thread->context_depth == MAX_CONTEXT_DEPTH)
    emu_fail("a thread can have %d contexts on its stack", MAX_CONTEXT_DEPTH);
  thread->contexts[thread->context_depth++] = context;
}

void context_pop(void) { host_thread()->context_depth--; }

void context_replace_current(Context *context) {
  if (context_current()) context_pop();
  context_push(context);
}

void context_select_device(int device) {
  context_replace_current(&primaries[device]);
  primaries[device].is_active = primaries[device].is_held_by_runtime = true;
}

void context_start_implicitly(void) {
  if (!cuda_is_initialised && device_count()) cuda_is_initialised = true;
  if (!context_current()) context_push(&primaries[0]);
  const Context *context = context_current();
  if (context_is_primary(context) && !(context->is_active && context->is_held_by_runtime))
    context_select_device((int)context->number);
}
