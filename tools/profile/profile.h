/* profile.h: what the stand-ins for ncu, nsys and nvprof share: running a program with counters and
 * a timeline, and reading its report.
 *
 * A figure that the report lacks is NAN. So is whatever is computed from it, and that prints as
 * "n/a". */
#ifndef CUEMU_PROFILE_H
#define CUEMU_PROFILE_H
#include "tools/common/files.h"
#include "tools/common/supervise.h"

/* Runs `command` with every check on. Findings go to standard error. */
Supervised profile_run(char **command);
/* Says on standard error that what the program has printed is modelled too, if it used events. */
void profile_label_events(const json_t *report, const char *prefix);
/* The status for the stand-in to exit with: as that of `cuemu run`. */
int profile_status(const Supervised *run);

/* An index of the run's API calls. With it, a launch or a copy gets the "device", "profiling",
 * "pushed" and "started" of the call that submitted it. */
json_t *profile_calls(const json_t *report);
void profile_add_call(json_t *work, const json_t *calls);
/* One object for each launch, with the members of its entry in "launches", of its "profile" and of
 * its call. It also has the "executable", the "model", and as "timing" the member of its profile
 * with that name. */
json_t *profile_launches(const json_t *report, const char *timing);
/* The number at a path such as "global_loads.sectors" or "grid.0". */
double figure(const json_t *object, const char *path);
/* The product of the three numbers of "grid" or "block". */
double launch_size(const json_t *launch, const char *key);
/* Such as "(4, 1, 1)", if `separator` is ", ". */
char *launch_shape(const json_t *launch, const char *key, const char *separator);
/* Such as "64 of 4,096 blocks". NULL if the launch was counted in full. */
char *launch_sample(const json_t *launch);
/* Says on standard error how many launches were not counted in full, if any. */
void launches_label(const json_t *launches, const char *prefix);
/* Whether a call or its work falls where cudaProfilerStart and cudaProfilerStop leave profiling on.
 * `at_first` is the answer before the first of those calls. */
bool profile_is_on(const json_t *event, bool at_first);
/* NVIDIA's tools show the default stream as 7, and others from 13 on. */
long long shown_stream(const json_t *work);

/* Without its namespaces, template arguments and parameters. */
char *kernel_function_name(const char *kernel);
/* As Nsight writes it: "void f<int>(const int *)" for "f<int>(int const*)". */
char *kernel_nsight_name(const char *kernel);
/* The same in nvprof's form, which only adds the "void". */
char *kernel_nvprof_name(const char *kernel);
/* Fails, naming `option`, if the pattern is no regular expression. */
GRegex *profile_regex(const char *pattern, const char *option);

/* A saved profile is JSON whose member "cuemu" names the tool. profile_load fails for any other
 * file, such as one that NVIDIA's tool wrote. */
void profile_save(json_t *contents, const char *tool, const char *path);
json_t *profile_load(const char *tool, const char *path);
/* Fails now, and not after the run, if a profile may not or cannot be saved there. */
void profile_check_path(const char *path, bool overwrites, const char *option);

/* Tells of each option in `unheeded`, on standard error. */
void profile_warn_unheeded(const GPtrArray *unheeded, const char *prefix);

#endif
