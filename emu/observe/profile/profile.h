/* profile.h: what --counters reports of each launch, copy and memset. */
#ifndef CUEMU_OBSERVE_PROFILE_PROFILE_H
#define CUEMU_OBSERVE_PROFILE_PROFILE_H
#include "emu/observe/banks/bank_tally.h"
#include "emu/observe/timing/kernel_time.h"

typedef struct Profile {
  Activity activity;
  Occupancy occupancy;
  Timing warm, cold;
  uint32_t stream;
  uint64_t correlation;
  double start;
  double share_of_gpu; /* the rest is left for other launches */
  double fault_time;   /* for which it waits for managed memory, under --timeline */
} Profile;

/* device.c. These need the queues locked, and enter the launch in the timeline. The profile takes
 * the activity over. */
Profile *profile_launch(Grid *grid, Activity *activity);
void profile_uncounted_launch(Grid *grid);

/* profile_json.c and profile_text.c */
json_t *profile_json(const LaunchTally *launch);
void profiles_print(const LaunchTally *launches, size_t count, FILE *out);

#endif
