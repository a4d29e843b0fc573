#include "emu/observe/timing/kernel_time.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

#define AS_KEY(name, key, text) key,
#define AS_TEXT(name, key, text) text,
const char *limit_key(Limit limit) { return (const char *const[]){EACH_LIMIT(AS_KEY)}[limit]; }
const char *limit_text(Limit limit) { return (const char *const[]){EACH_LIMIT(AS_TEXT)}[limit]; }

/* Warp instructions that a multiprocessor's pipe takes in a cycle; the rows rate/. */
static const double pipe_rates[] = {[WORK_FP32] = 4,    [WORK_FP64] = 2,  [WORK_FP16] = 4,
                                    [WORK_INTEGER] = 3, [WORK_SFU] = 0.5, [WORK_TENSOR] = 1};

/* Nanoseconds for which each unit is busy: on the whole GPU, and where most blocks run. */
typedef struct {
  double spread[UNITS], busiest[UNITS];
} Demands;

static double share_of(double part, double whole) { return whole > 0 ? fmin(1, part / whole) : 0; }

static double most_blocks_on_one(const Activity *launch) {
  return ceil(round(launch->blocks) / H100_SMS);
}

static void demand_of_each(Demands *demands, const Activity *launch, Limit unit, double cycles) {
  demands->spread[unit] = cycles / CYCLES_PER_NS / H100_SMS;
  demands->busiest[unit] = cycles / CYCLES_PER_NS / launch->blocks * most_blocks_on_one(launch);
}

static void demand_of_all(Demands *demands, Limit unit, double nanoseconds) {
  demands->spread[unit] = nanoseconds;
  demands->busiest[unit] = fmax(demands->busiest[unit], nanoseconds);
}

static void demand_memory(Demands *demands, const Activity *launch, const Flow *flow) {
  const double *counts = launch->counts;
  double stored = counts[N_STORED_SECTORS], stored_lines = counts[N_STORED_LINES];
  demand_of_each(demands, launch, LIMIT_L1,
                 counts[N_WAVEFRONTS] + launch->warp_work[WORK_LOAD_STORE]);
  demand_of_each(demands, launch, LIMIT_L2, flow->l2_read_lines + stored_lines + stored);
  demand_of_all(demands, LIMIT_L2,
                hypot(fmax(flow->l2_reads * L2_READ_SECTOR, flow->l2_read_lines * L2_READ_LINE),
                      stored * L2_WRITE_SECTOR + stored_lines * L2_WRITE_LINE));
  demand_of_all(demands, LIMIT_DRAM, dram_time(flow->dram_read_load, flow->dram_write_load));
  demands->spread[LIMIT_DRAM] = (flow->dram_reads + flow->dram_writes) / PEAK_DRAM_BYTES_PER_NS;
  demand_of_all(demands, LIMIT_PCIE, flow->host_bytes / PINNED_BYTES_PER_NS);
  demand_of_all(demands, LIMIT_ATOMICS, counts[N_ATOMIC_PASSES] * ATOMIC_SPREAD_NS);
  demands->busiest[LIMIT_ATOMICS] = fmax(demands->busiest[LIMIT_ATOMICS], launch->busiest_slice);
}

static Demands demands_of(const Activity *launch, const Flow *flow) {
  Demands demands = {0};
  for (Limit pipe = 0; pipe < COUNT_OF(pipe_rates); pipe++)
    demand_of_each(&demands, launch, pipe, launch->warp_work[pipe] / pipe_rates[pipe]);
  demand_of_each(&demands, launch, LIMIT_ISSUE, activity_instructions(launch) / SM_SCHEDULERS);
  demand_of_each(&demands, launch, LIMIT_BARRIERS,
                 launch->warp_work[WORK_BARRIERS] * BARRIER_PER_WARP);
  demand_of_all(&demands, LIMIT_BLOCKS, launch->blocks * BLOCK_NS);
  demand_memory(&demands, launch, flow);
  return demands;
}

/* A warp waits for several loads at once, and so for the slowest of them. */
static double cycles_per_wait(const Activity *launch, const Flow *flow) {
  double waits = launch->warp_work[WORK_WAITS],
         far = flow->far_loads + launch->counts[N_GLOBAL_ATOMICS];
  double from_dram =
      flow->far_loads * share_of(flow->dram_reads, flow->l2_reads * H100_SECTOR_BYTES);
  return L1_LATENCY + share_of(far, waits) * (L2_LATENCY - L1_LATENCY) +
         share_of(from_dram, waits) * (DRAM_LATENCY - L2_LATENCY);
}

/* The nanoseconds that the launch would take if no unit were ever busy. */
static double latency_of(const Activity *launch, const Occupancy *occupancy, const Flow *flow) {
  double wait = cycles_per_wait(launch, flow);
  double barriers = launch->warp_work[WORK_BARRIERS] / launch->blocks * BARRIER_PER_WARP;
  double block = (launch->chain_cycles + launch->chain_waits * wait) / launch->blocks + barriers;
  double slowest = launch->slowest_cycles + launch->slowest_waits * wait + barriers;
  double waves = ceil(most_blocks_on_one(launch) / occupancy->blocks);
  return (slowest + (waves - 1) * (block + BLOCK_TURNAROUND)) / CYCLES_PER_NS;
}

static float achieved_occupancy(const Activity *launch, const Occupancy *occupancy, double starting,
                                double body) {
  double each = fmax(1, launch->blocks / H100_SMS), waves = ceil(each / occupancy->blocks);
  /* The last wave may not be full, and a place stays empty until its next block has started. */
  double resident = fmin(occupancy->blocks, (each / waves + fmin(each, occupancy->blocks)) / 2);
  double empty = share_of((waves - 1) * BLOCK_TURNAROUND / CYCLES_PER_NS, body);
  return (float)(resident * (1 - empty) * (1 - pow(share_of(starting, body), 2) / 2) *
                 occupancy->block_warps / SM_WARPS);
}

static Limit busiest_among(const Demands *demands, Limit first, Limit end) {
  Limit busiest = first;
  for (Limit unit = first; unit < end; unit++)
    if (demands->busiest[unit] > demands->busiest[busiest]) busiest = unit;
  return busiest;
}

Timing kernel_time(const Activity *launch, const Occupancy *occupancy, L2Contents *contents) {
  Timing timing = {.flow = flow_of(launch, occupancy, contents)};
  Demands demands = demands_of(launch, &timing.flow);
  Limit within = busiest_among(&demands, 0, LIMIT_L2),
        beyond = busiest_among(&demands, LIMIT_L2, LIMIT_BLOCKS);
  double latency = latency_of(launch, occupancy, &timing.flow);
  timing.limit = demands.busiest[beyond] > demands.busiest[within] ? beyond : within;
  if (latency > demands.busiest[timing.limit]) timing.limit = LIMIT_LATENCY;
  /* A warp that queues for one thing keeps nothing else busy, so these three hide each other only
   * in part; see the rows in_turn/. */
  double running = hypot(hypot(demands.busiest[within], demands.busiest[beyond]), latency);
  double body = fmax(running, demands.busiest[LIMIT_BLOCKS]);
  double fixed = contents ? KERNEL_NS : COLD_KERNEL_NS;
  timing.nanoseconds = fixed + body;
  if (body > running) timing.limit = LIMIT_BLOCKS;
  if (fixed > body) timing.limit = LIMIT_LAUNCH;
  for (Limit unit = 0; unit < UNITS; unit++)
    timing.utilisation[unit] = (float)share_of(demands.spread[unit], timing.nanoseconds);
  timing.active = (float)(share_of(launch->blocks, H100_SMS) * body / timing.nanoseconds);
  timing.achieved_occupancy =
      achieved_occupancy(launch, occupancy, demands.busiest[LIMIT_BLOCKS], body);
  return timing;
}
