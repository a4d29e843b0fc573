#include "emu/observe/timing/activity.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

static Footprint *footprint_for(Activity *activity, const Footprint *like) {
  ARRAY_EACH(own, &activity->footprints) {
    if (own->base == like->base) return own;
  }
  ARRAY_APPEND(&activity->footprints,
               (Footprint){like->base, like->low, like->high, .is_on_host = like->is_on_host});
  return &activity->footprints.items[activity->footprints.count - 1];
}

void activity_add_footprint(Activity *activity, const Footprint *footprint, double times) {
  Footprint *sum = footprint_for(activity, footprint);
  sum->low = smaller(sum->low, footprint->low);
  sum->high = larger(sum->high, footprint->high);
  sum->blocks += times * footprint->blocks;
  sum->reach += times * footprint->reach;
  sum->lines += times * footprint->lines;
  sum->fetched += times * footprint->fetched;
  sum->read += times * footprint->read;
  sum->written += times * footprint->written;
  sum->written_bytes += times * footprint->written_bytes;
  sum->updated += times * footprint->updated;
}

void activity_use_slice(Activity *activity, uint64_t slice, double nanoseconds) {
  if (!activity->slice_times) activity->slice_times = emu_alloc(ATOMIC_BUCKETS * sizeof(float));
  activity->slice_times[slice % ATOMIC_BUCKETS] += (float)nanoseconds;
}

void activity_add(Activity *sum, const Activity *more, double times) {
  sum->blocks += times * more->blocks;
  for (int i = 0; i < WORK_MEASURES; i++) {
    sum->warp_work[i] += times * more->warp_work[i];
    sum->thread_work[i] += times * more->thread_work[i];
  }
  for (int i = 0; i < N_COUNTS; i++) sum->counts[i] += times * more->counts[i];
  sum->chain_cycles += times * more->chain_cycles;
  sum->chain_waits += times * more->chain_waits;
  sum->slowest_cycles = fmax(sum->slowest_cycles, more->slowest_cycles);
  sum->slowest_waits = fmax(sum->slowest_waits, more->slowest_waits);
  ARRAY_EACH(footprint, &more->footprints) activity_add_footprint(sum, footprint, times);
  for (uint32_t i = 0; more->slice_times && i < ATOMIC_BUCKETS; i++)
    activity_use_slice(sum, i, times * more->slice_times[i]);
}

/* Scaling up has put the atomics of all blocks on the slices that the counted ones use. That is
 * right only as far as blocks use the same slices, which they must where there are too few to go
 * round. */
void activity_complete(Activity *activity, double counted_share) {
  double hottest = 0, updated = 0, different = 0;
  for (uint32_t i = 0; activity->slice_times && i < ATOMIC_BUCKETS; i++)
    hottest = fmax(hottest, activity->slice_times[i]);
  ARRAY_EACH(own, &activity->footprints) {
    updated += own->updated;
    different += fmin(own->updated, ceil((double)(own->high - own->low) / SLICE_BYTES));
  }
  if (updated > 0) activity->busiest_slice = hottest * fmin(1, counted_share * updated / different);
}

void activity_clear(Activity *activity) {
  ARRAY_CLEAR(&activity->footprints);
  free(activity->slice_times);
  *activity = (Activity){0};
}

double activity_instructions(const Activity *activity) {
  double sum = activity->counts[N_REQUESTS];
  for (int pipe = 0; pipe < WORK_PIPES; pipe++) sum += activity->warp_work[pipe];
  return sum;
}
