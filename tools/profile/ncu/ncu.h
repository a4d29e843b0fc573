/* ncu.h: the parts of the stand-in for Nsight Compute. */
#ifndef CUEMU_PROFILE_NCU_H
#define CUEMU_PROFILE_NCU_H
#include "tools/profile/profile.h"

#define NCU_MODELLED                                                                               \
  "Modelled for an H100, not measured: all but the counts of memory requests and the launch's "    \
  "shape."

/* Each value as it was written, or NULL. A switch that was given is "yes". */
typedef struct {
  GPtrArray *metrics, *sections;
  const char *set, *cache_control, *apply_rules;
  const char *list_sets, *list_sections, *list_metrics;

  const char *kernel_name, *kernel_regex, *kernel_name_base, *kernel_id, *devices;
  const char *launch_count, *launch_skip, *skip_before_match;
  const char *profile_from_start, *ignores_start_and_stop;
  GPtrArray *nvtx_includes, *nvtx_excludes;

  const char *csv, *page, *units, *metric_name, *kernel_base, *summary, *prints_fractions;
  const char *log_file, *export, *import, *overwrites, *quiet, *check_exit_code;
  GPtrArray *unheeded;
} NcuOptions;

/* Returns the words from the program's name on. */
char **ncu_parse(NcuOptions *options, char **words);

/* The name by "function", "demangled" or "mangled". */
char *ncu_kernel_name(const json_t *launch, const char *base);
typedef struct Filter Filter;
/* Fails now, and not after the run, if one of the filters is malformed. */
Filter *ncu_filter_new(const NcuOptions *options);
/* The launches that pass. Those that have no "id" yet are numbered from 0. */
json_t *ncu_filter_apply(Filter *filter, const json_t *launches);

/* Prints these Sections of each launch, in the layout that the options ask for. */
void ncu_print(const NcuOptions *options, const GPtrArray *sections, const json_t *launches,
               FILE *out);

#endif
