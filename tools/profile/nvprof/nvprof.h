/* nvprof.h: the parts of the stand-in for nvprof. */
#ifndef CUEMU_PROFILE_NVPROF_H
#define CUEMU_PROFILE_NVPROF_H
#include "tools/profile/table.h"
#include "tools/profile/trace.h"

typedef struct {
  FILE *out;
  const char *prefix; /* such as "==1234==" */
  bool is_csv;
  const char *time_unit; /* "s", "ms", "us" or "ns"; NULL to choose one for each time */
} NvprofLog;

/* Each of these takes the events of one process. */
void nvprof_print_summary(const NvprofLog *log, const json_t *trace, bool has_gpu, bool has_api);
void nvprof_print_gpu_trace(const NvprofLog *log, const json_t *trace);
void nvprof_print_api_trace(const NvprofLog *log, const json_t *trace);
void nvprof_print_ranges(const NvprofLog *log, const json_t *trace);
void nvprof_print_unified_memory(const NvprofLog *log, const json_t *trace);

/* The names that the items of --metrics stand for. It warns of those that cuemu cannot give. */
GPtrArray *nvprof_metrics(const GPtrArray *items);
/* `launches` come from profile_launches. */
void nvprof_print_metrics(const NvprofLog *log, const GPtrArray *names, const json_t *launches);
void nvprof_list_metrics(FILE *out);

/* nvprof gives five significant digits. A size is in powers of 1,024, and `ending` follows it. */
char *nvprof_size(double bytes, const char *ending);

#endif
