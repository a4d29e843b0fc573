/* What device code of either engine asks about the running thread. */
#include "emu/inline/hooks.h"

static inline uint32_t axis(const CuemuDim *dim, unsigned which) {
  return which == 0 ? dim->x : which == 1 ? dim->y : dim->z;
}

HOOK unsigned __cuemu_register(unsigned which) {
  if (which < CUEMU_BLOCK_IDX) return axis(&cuemu_now.thread->index, which);
  if (which < CUEMU_BLOCK_DIM) return axis(&cuemu_now.block_index, which - CUEMU_BLOCK_IDX);
  if (which < CUEMU_GRID_DIM) return axis(&cuemu_now.block_dim, which - CUEMU_BLOCK_DIM);
  if (which < CUEMU_THREAD_RANK) return axis(&cuemu_now.grid_dim, which - CUEMU_GRID_DIM);
  return which == CUEMU_THREAD_RANK ? cuemu_now.thread->rank : cuemu_now.dynamic_size;
}

HOOK void *__cuemu_shared_base(void) { return cuemu_now.shared; }
HOOK void *hook_dynamic_shared(void) { return cuemu_now.shared + cuemu_now.dynamic_offset; }
HOOK void hook_at_site(uint32_t site) { cuemu_now.site = site; }

HOOK void hook_before_call(uint32_t site) {
  CuemuThread *thread = cuemu_now.thread;
  if (USUALLY(thread->depth < CUEMU_MAX_CALL_DEPTH)) thread->calls[thread->depth] = site;
  thread->depth++;
}

HOOK void hook_after_call(void) { cuemu_now.thread->depth--; }

HOOK void hook_loop(uint64_t state, uint32_t site) {
  if (RARELY(--cuemu_now.budget < 0)) cuemu_poll(state, site);
}

/* A loop with few iterations pays for them all beforehand. */
HOOK void hook_enter_loop(uint32_t paid_iterations, uint32_t site) {
  if (USUALLY(cuemu_now.budget >= 0))
    cuemu_now.budget -= (int32_t)paid_iterations;
  else
    cuemu_loop_begins(site);
}

HOOK void hook_paid_loop(uint64_t state, uint32_t site) {
  if (RARELY(cuemu_now.budget < 0)) cuemu_poll(state, site);
}

HOOK void hook_check_stack(const char *frame, uint32_t site) {
  if (RARELY(frame < cuemu_now.thread->stack_limit)) cuemu_stack_overflow(site);
}
