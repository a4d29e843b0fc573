/* The "profile" of one entry of the report's "launches". */
#include "base/formats/report_format.h"
#include "base/run_options.h"
#include "emu/observe/profile/profile.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

static json_t *whole(double count) { return json_integer(llround(count)); }
/* Blocks end in any order, so the last bits of a sum differ between runs. */
static json_t *fraction(double share) { return json_real(round(1e4 * share) / 1e4); }
static json_t *hit_rate(double misses, double all) {
  return fraction(all > 0 ? fmax(0, 1 - misses / all) : 0);
}

static json_t *occupancy_json(const Profile *profile) {
  const Occupancy *own = &profile->occupancy;
  uint32_t warps = own->blocks * own->block_warps;
  return json_pack("{si si so so s{si si si si}}", "blocks_per_sm", own->blocks, "warps_per_sm",
                   warps, "theoretical", fraction((double)warps / SM_WARPS), "waves",
                   fraction(profile->activity.blocks / H100_SMS / own->blocks), "block_limits",
                   "sm", SM_BLOCKS, "registers", own->by_registers, "shared", own->by_shared_config,
                   "warps", own->by_warps);
}

static json_t *instructions_json(const Activity *activity) {
  static const char *const pipes[WORK_PIPES] = {"fp32", "fp64",   "fp16",       "integer",
                                                "sfu",  "tensor", "load_store", "control"};
  json_t *json = json_pack("{so}", "total", whole(activity_instructions(activity)));
  double threads = activity->counts[N_REQUEST_THREADS];
  for (int pipe = 0; pipe < WORK_PIPES; pipe++) {
    double requests = pipe == WORK_LOAD_STORE ? activity->counts[N_REQUESTS] : 0;
    json_object_set_new(json, pipes[pipe], whole(activity->warp_work[pipe] + requests));
    threads += activity->thread_work[pipe];
  }
  json_object_set_new(json, "threads", whole(threads));
  return json;
}

/* `counts` has the additions, the multiplications and the fused ones. */
static json_t *precision_json(const double *counts, double *total) {
  *total += counts[0] + counts[1] + 2 * counts[2];
  return json_pack("{so so so}", "add", whole(counts[0]), "mul", whole(counts[1]), "fma",
                   whole(counts[2]));
}

static json_t *flops_json(const Activity *activity) {
  double tensor = activity->warp_work[WORK_TENSOR_FLOPS], total = tensor;
  json_t *floats = precision_json(activity->thread_work + WORK_FP32_ADDS, &total);
  json_t *doubles = precision_json(activity->thread_work + WORK_FP64_ADDS, &total);
  return json_pack("{so so so so}", "fp32", floats, "fp64", doubles, "tensor", whole(tensor),
                   "total", whole(total));
}

static json_t *atomics_json(const double *counts, Count requests, const char *unit, Count units,
                            Count threads) {
  return json_pack("{so so so}", "requests", whole(counts[requests]), unit, whole(counts[units]),
                   "operations", whole(counts[threads]));
}

static double atomic_sectors(const double *counts) {
  return counts[N_GLOBAL_ATOMIC_SECTORS] + counts[N_GLOBAL_REDUCTION_SECTORS];
}

static json_t *memory_json(const Profile *profile) {
  const double *counts = profile->activity.counts;
  double reads = profile->warm.flow.l2_reads;
  return json_pack("{so so so s{so so} s{so so so}}", "shared_atomics",
                   atomics_json(counts, N_SHARED_ATOMICS, "wavefronts", N_SHARED_ATOMIC_WAVEFRONTS,
                                N_SHARED_ATOMIC_THREADS),
                   "global_atomics",
                   atomics_json(counts, N_GLOBAL_ATOMICS, "sectors", N_GLOBAL_ATOMIC_SECTORS,
                                N_GLOBAL_ATOMIC_THREADS),
                   "global_reductions",
                   atomics_json(counts, N_GLOBAL_REDUCTIONS, "sectors", N_GLOBAL_REDUCTION_SECTORS,
                                N_GLOBAL_REDUCTION_THREADS),
                   "l1", "load_hit_sectors", whole(counts[N_LOADED_SECTORS] - reads), "hit_rate",
                   hit_rate(reads, counts[N_LOADED_SECTORS]), "l2", "read_sectors", whole(reads),
                   "write_sectors", whole(counts[N_STORED_SECTORS]), "atomic_sectors",
                   whole(atomic_sectors(counts)));
}

static json_t *timing_json(const Timing *timing, const double *counts) {
  const Flow *flow = &timing->flow;
  json_t *utilisation = json_object();
  for (Limit unit = 0; unit < UNITS; unit++)
    json_object_set_new(utilisation, limit_key(unit), fraction(timing->utilisation[unit]));
  double sectors = flow->l2_reads + counts[N_STORED_SECTORS] + atomic_sectors(counts);
  return json_pack(
      "{sf so ss ss so so so so so so}", "time_ns", round(timing->nanoseconds), "cycles",
      whole(timing->nanoseconds * CYCLES_PER_NS), "limit", limit_key(timing->limit), "limit_text",
      limit_text(timing->limit), "active", fraction(timing->active), "achieved_occupancy",
      fraction(timing->achieved_occupancy), "dram_read_bytes", whole(flow->dram_reads),
      "dram_write_bytes", whole(flow->dram_writes), "l2_hit_rate",
      hit_rate(flow->dram_reads / H100_SECTOR_BYTES, sectors), "utilisation", utilisation);
}

json_t *profile_json(const LaunchTally *launch) {
  const Profile *profile = launch->profile;
  if (!profile) return json_null();
  const Activity *activity = &profile->activity;
  const CuemuKernel *kernel = launch->launch.kernel;
  json_t *json = json_pack(
      "{so si sf si sb si si si so so}", "symbol", json_text(kernel->symbol), "stream",
      profile->stream, "start_ns", round(profile->start), "registers", profile->occupancy.registers,
      "registers_exact", kernel->registers_are_exact, "static_shared_bytes",
      kernel->static_shared_bytes, "dynamic_shared_bytes", launch->launch.dynamic_shared,
      "shared_config_bytes", profile->occupancy.shared_config, "occupancy", occupancy_json(profile),
      "warps", whole(activity->blocks * profile->occupancy.block_warps));
  json_object_update_new(
      json, json_pack("{so so so so so so}", "instructions", instructions_json(activity), "flops",
                      flops_json(activity), "branches",
                      whole(fmax(activity->warp_work[WORK_BRANCHES],
                                 activity->counts[N_DIVERGENT_BRANCHES])),
                      "divergent_branches", whole(activity->counts[N_DIVERGENT_BRANCHES]),
                      "barriers", whole(activity->warp_work[WORK_BARRIERS]), "shuffles",
                      whole(activity->warp_work[WORK_SHUFFLES])));
  json_object_update_new(json, memory_json(profile));
  json_object_set_new(json, "share_of_gpu", fraction(profile->share_of_gpu));
  json_object_set_new(
      json, "shared_bytes",
      json_pack("{sI sI}", "loads", (json_int_t)tally_total(&launch->tally, SHARED_LOADS).bytes,
                "stores", (json_int_t)tally_total(&launch->tally, SHARED_STORES).bytes));
  if (emu_options.timeline)
    json_object_update_new(json,
                           json_pack("{sI sf}", "correlation", (json_int_t)profile->correlation,
                                     "fault_ns", round(profile->fault_time)));
  json_object_set_new(json, "modelled", timing_json(&profile->warm, activity->counts));
  json_object_set_new(json, "modelled_cold", timing_json(&profile->cold, activity->counts));
  return json;
}
