#include "tools/profile/ncu/sections.h"
#include "tools/common/tool.h"
#include "tools/profile/ncu/metrics.h"
#include "tools/profile/profile.h"
#include "tools/profile/table.h"
#include "tools/stand_in/flags.h"
#include <string.h>

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"

static const SectionRow speed_of_light[] = {
    {"DRAM Frequency", "dram__cycles_elapsed.avg.per_second"},
    {"SM Frequency", "gpc__cycles_elapsed.avg.per_second"},
    {"Elapsed Cycles", "gpc__cycles_elapsed.max"},
    {"Memory Throughput", "gpu__compute_memory_throughput" OF_PEAK},
    {"DRAM Throughput", "gpu__dram_throughput" OF_PEAK},
    {"Duration", "gpu__time_duration.sum"},
    {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"L2 Cache Throughput", "lts__throughput" OF_PEAK},
    {"SM Active Cycles", "sm__cycles_active.avg"},
    {"Compute (SM) Throughput", "sm__throughput" OF_PEAK},
    {NULL, NULL}};

static const SectionRow compute_workload[] = {
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active"},
    {"Executed Ipc Elapsed", "sm__inst_executed.avg.per_cycle_elapsed"},
    {"Issue Slots Busy", "sm__inst_issued.avg.pct_of_peak_sustained_active"},
    {"Issued Ipc Active", "sm__inst_issued.avg.per_cycle_active"},
    {"SM Busy", "sm__throughput" OF_PEAK},
    {NULL, NULL}};

static const SectionRow memory_workload[] = {
    {"Memory Throughput", "dram__bytes.sum.per_second"},
    {"Mem Busy", "gpu__compute_memory_access_throughput" OF_PEAK},
    {"Max Bandwidth", "gpu__compute_memory_request_throughput" OF_PEAK},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct"},
    {"L2 Hit Rate", "lts__t_sector_hit_rate.pct"},
    {"Mem Pipes Busy", "sm__memory_throughput" OF_PEAK},
    {NULL, NULL}};

static const SectionRow schedulers[] = {
    {"Issued Warp Per Scheduler", "smsp__issue_active.avg.per_cycle_active"},
    {"Active Warps Per Scheduler", "smsp__warps_active.avg.per_cycle_active"},
    {"Eligible Warps Per Scheduler", "smsp__warps_eligible.avg.per_cycle_active"},
    {NULL, NULL}};

static const SectionRow warp_states[] = {
    {"Warp Cycles Per Issued Instruction", "smsp__average_warp_latency_per_inst_issued.ratio"},
    {"Avg. Active Threads Per Warp", "smsp__thread_inst_executed_per_inst_executed.ratio"},
    {"Avg. Not Predicated Off Threads Per Warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {NULL, NULL}};

static const SectionRow instructions[] = {
    {"Avg. Executed Instructions Per Scheduler", "smsp__inst_executed.avg"},
    {"Executed Instructions", "smsp__inst_executed.sum"},
    {"Avg. Issued Instructions Per Scheduler", "smsp__inst_issued.avg"},
    {"Issued Instructions", "smsp__inst_issued.sum"},
    {NULL, NULL}};

static const SectionRow launch_statistics[] = {
    {"Block Size", "launch__block_size"},
    {"Grid Size", "launch__grid_size"},
    {"Registers Per Thread", "launch__registers_per_thread"},
    {"Shared Memory Configuration Size", "launch__shared_mem_config_size"},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
    {"# SMs", "launch__sm_count"},
    {"Threads", "launch__thread_count"},
    {"Waves Per SM", "launch__waves_per_multiprocessor"},
    {NULL, NULL}};

static const SectionRow occupancy[] = {
    {"Block Limit SM", "launch__occupancy_limit_blocks"},
    {"Block Limit Registers", "launch__occupancy_limit_registers"},
    {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem"},
    {"Block Limit Warps", "launch__occupancy_limit_warps"},
    {"Theoretical Active Warps per SM", "sm__maximum_warps_avg_per_active_cycle"},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct"},
    {"Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"Achieved Active Warps Per SM", "sm__warps_active.avg.per_cycle_active"},
    {NULL, NULL}};

static const SectionRow source_counters[] = {
    {"Branch Instructions", "smsp__sass_branch_targets.sum"},
    {"Branch Efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct"},
    {"Avg. Divergent Branches", "smsp__sass_branch_targets_threads_divergent.avg"},
    {NULL, NULL}};

static void add_rule(GArray *rules, const char *name, const char *type, const char *text) {
  g_array_append_vals(rules, &(Rule){name, type, text}, 1);
}

static void name_limit(const json_t *launch, GArray *rules) {
  const char *limit = report_string(json_object_get(launch, "timing"), "limit_text");
  if (*limit)
    add_rule(rules, "SOLBottleneck", "INF",
             g_strdup_printf("What limits this launch in cuemu's model: %s.", limit));
}

static void advise_on_line(const json_t *line, GArray *rules) {
  enum { SECTOR_BYTES = 32 };
  const char *variable = report_string(line, "variable");
  g_autofree char *access = g_strdup_printf(
      "%s:%lld: the %s%s%s", report_string(line, "file"), report_number(line, "line"),
      g_str_has_suffix(report_string(line, "kind"), "loads") ? "loads" : "stores",
      *variable ? " of " : "", variable);
  double requests = figure(line, "requests"), sectors = figure(line, "sectors");
  double used = figure(line, "bytes") / sectors;
  if (figure(line, "conflicts") > 0)
    add_rule(rules, "UncoalescedSharedAccess", "OPT",
             g_strdup_printf("%s have bank conflicts, and take %.1f wavefronts per request.",
                             access, figure(line, "wavefronts") / requests));
  /* A request cannot do with less than one sector, however little of it the lanes need. */
  if (used <= SECTOR_BYTES / 2.0 && sectors >= 2 * requests)
    add_rule(rules, "UncoalescedGlobalAccess", "OPT",
             g_strdup_printf("%s are not coalesced: they touch %.1f sectors per request, and use "
                             "%.1f of each sector's 32 bytes.",
                             access, sectors / requests, used));
}

static void name_costly_lines(const json_t *launch, GArray *rules) {
  EACH_JSON(line, json_object_get(launch, "lines")) advise_on_line(line, rules);
}

#define BASIC "basic|default|detailed|full"
static const Section sections[] = {
    {"SpeedOfLight", "GPU Speed Of Light Throughput", BASIC "|roofline", speed_of_light,
     name_limit},
    {"ComputeWorkloadAnalysis", "Compute Workload Analysis", "detailed|full", compute_workload,
     NULL},
    {"MemoryWorkloadAnalysis", "Memory Workload Analysis", "detailed|full", memory_workload, NULL},
    {"SchedulerStats", "Scheduler Statistics", "full", schedulers, NULL},
    {"WarpStateStats", "Warp State Statistics", "full", warp_states, NULL},
    {"InstructionStats", "Instruction Statistics", "full", instructions, NULL},
    {"LaunchStats", "Launch Statistics", BASIC, launch_statistics, NULL},
    {"Occupancy", "Occupancy", BASIC, occupancy, NULL},
    {"SourceCounters", "Source Counters", "detailed|full|source", source_counters,
     name_costly_lines},
#define MISSING(identifier, sets) {identifier, NULL, sets, NULL, NULL}
    MISSING("MemoryWorkloadAnalysis_Chart", "detailed|full"),
    MISSING("MemoryWorkloadAnalysis_Tables", "full"),
    MISSING("SpeedOfLight_RooflineChart", "detailed|full|roofline"),
    MISSING("SpeedOfLight_HierarchicalDoubleRooflineChart", ""),
    MISSING("SpeedOfLight_HierarchicalHalfRooflineChart", ""),
    MISSING("SpeedOfLight_HierarchicalSingleRooflineChart", ""),
    MISSING("SpeedOfLight_HierarchicalTensorRooflineChart", ""),
    MISSING("WorkloadDistribution", "detailed|full|roofline"),
    MISSING("PmSampling", "full|pmsampling"),
    MISSING("PmSampling_WarpStates", "pmsampling"),
    MISSING("Nvlink", "nvlink"),
    MISSING("Nvlink_Tables", "nvlink"),
    MISSING("Nvlink_Topology", "nvlink"),
    MISSING("NumaAffinity", ""),
    MISSING("C2CLink", ""),
};

static bool is_named(const Section *section, const char *name) {
  if (!g_str_has_prefix(name, "regex:")) return strcmp(section->identifier, name) == 0;
  g_autoptr(GRegex) regex = profile_regex(strchr(name, ':') + 1, "--section");
  return g_regex_match(regex, section->identifier, 0, NULL);
}

GPtrArray *sections_choose(const char *set, const GPtrArray *names) {
  bool is_chosen[COUNT_OF(sections)] = {false};
  for (guint at = 0; at < names->len; at++) {
    bool has_found = false;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
      if (is_named(&sections[i], names->pdata[at])) is_chosen[i] = has_found = true;
    if (!has_found)
      fail("there is no section '%s'; --list-sections lists them", (char *)names->pdata[at]);
  }
  GPtrArray *chosen = g_ptr_array_new();
  g_autoptr(GString) missing = g_string_new("");
  for (size_t i = 0; i < COUNT_OF(sections); i++) {
    if (!is_chosen[i] && !flag_is_among(set, sections[i].sets)) continue;
    if (sections[i].rows)
      g_ptr_array_add(chosen, (void *)&sections[i]);
    else
      g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", sections[i].identifier);
  }
  if (missing->len)
    fprintf(stderr, "==WARNING== cuemu does not support these sections: %s\n", missing->str);
  return chosen;
}

Section *section_of_metrics(const GPtrArray *names) {
  SectionRow *rows = g_new0(SectionRow, names->len + 1);
  for (guint i = 0; i < names->len; i++) rows[i] = (SectionRow){names->pdata[i], names->pdata[i]};
  return g_memdup2(&(Section){"", "Command line profiler metrics", "", rows, NULL},
                   sizeof(Section));
}

bool sections_are_modelled(const GPtrArray *chosen) {
  for (guint i = 0; i < chosen->len; i++)
    for (const SectionRow *row = ((Section *)chosen->pdata[i])->rows; row->metric; row++)
      if (metric_read(row->metric, NULL).is_modelled) return true;
  return false;
}

static const TableStyle listing = {.gap = 1, .sides = "l", .has_rule = true, .has_frame = true};

void sections_list(FILE *out) {
  g_autoptr(GPtrArray) table = table_new("Identifier|Display Name|Enabled");
  for (const Section *section = sections; section->rows; section++) {
    table_row(table);
    table_add(table, "%s", section->identifier);
    table_add(table, "%s", section->title);
    table_add(table, "%s", flag_is_among("basic", section->sets) ? "yes" : "no");
  }
  table_print(table, &listing, out);
}

void sections_list_sets(FILE *out) {
  static const char *const sets[] = {"basic", "detailed", "full"};
  g_autoptr(GPtrArray) table = table_new("Identifier|Sections|Enabled");
  for (size_t i = 0; i < COUNT_OF(sets); i++) {
    GString *members = g_string_new("");
    for (const Section *section = sections; section->rows; section++)
      if (flag_is_among(sets[i], section->sets))
        g_string_append_printf(members, "%s%s", members->len ? ", " : "", section->identifier);
    table_row(table);
    table_add(table, "%s", sets[i]);
    table_take(table, g_string_free(members, false));
    table_add(table, "%s", i ? "no" : "yes");
  }
  table_print(table, &listing, out);
}
