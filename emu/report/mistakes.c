#include "emu/report/mistakes.h"

bool names_same_mistake(const Finding *first, const Finding *later) {
  return first->mistake.what && first->mistake.what == later->mistake.what &&
         first->mistake.detail == later->mistake.detail;
}

bool same_kernel(const Finding *a, const Finding *b) { return a->kernel && a->kernel == b->kernel; }

bool may_be_same_memory(const Finding *first, const Finding *later) {
  return !first->memory || !later->memory || first->memory == later->memory;
}

bool one_wait_orders_both(const Finding *first, const Finding *later) {
  const WaitSpan *own = &first->wait, *other = &later->wait;
  return !first->follows && own->to && other->to && own->first_queue == other->first_queue &&
         own->second_queue == other->second_queue && other->from <= own->from &&
         own->from < other->to;
}

static bool is_at_line_of(const Finding *finding, const Finding *other) {
  for (unsigned i = 0; i < other->key_places; i++)
    if (place_same_line(finding->places, &other->places[i])) return true;
  return false;
}

bool comes_from_host_mistake(const Finding *first, const Finding *later) {
  bool same_memory = first->memory && first->memory == later->memory,
       finds_nothing = later->kind == KIND_GLOBAL_UNINIT;
  /* CUDA also fails a call whose memory is freed or too small. */
  if (later->kind == KIND_API_ERROR)
    return first->kind != KIND_API_ERROR && first->severity == SEVERITY_ERROR && !first->kernel &&
           first->key_places == 1 && is_at_line_of(later, first);
  switch (first->cause) {
  case CAUSE_MISSING_WAIT:
    return finds_nothing && is_at_line_of(later, first) && may_be_same_memory(first, later);
  case CAUSE_SIZE_IN_ELEMENTS:
  case CAUSE_COPY_TOO_LONG:
    return !first->kernel && same_memory && (finds_nothing || later->kind == KIND_GLOBAL_OOB);
  default: return false;
  }
}

/* Threads that have met at different barriers are out of step from then on. What was found before
 * that, such as a race on the condition, may instead be why they parted. */
bool comes_after_divergence(const Finding *first, const Finding *later) {
  if ((first->cause != CAUSE_DIVERGENT_BARRIER && first->kind != KIND_WARP_MASK) ||
      first->severity != SEVERITY_ERROR || later->number < first->number ||
      !same_kernel(first, later))
    return false;
  if (later->kind == KIND_DEADLOCK) return true;
  return first->cause == CAUSE_DIVERGENT_BARRIER &&
         (later->kind == KIND_SHARED_RACE || later->kind == KIND_SHARED_UNINIT ||
          later->kind == KIND_BARRIER_DIVERGENCE);
}
