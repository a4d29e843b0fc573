/* nsys.h: the parts of the stand-in for Nsight Systems. */
#ifndef CUEMU_PROFILE_NSYS_H
#define CUEMU_PROFILE_NSYS_H
#include "tools/profile/table.h"
#include "tools/profile/trace.h"

#define NSYS_WARNING "WARNING:"

/* The two subcommands. `words` are those after the subcommand's name. */
int nsys_profile(char **words);
int nsys_stats(char **words);
extern const char nsys_usage[];

typedef struct Report {
  const char *name, *old_name, *title;
  const char *types; /* of the events that it takes */
  const char *data;  /* what those are, for when there are none */
  const char *sides; /* for a TableStyle */
  /* Numbers have commas if `is_for_people`. */
  Table *(*make)(const json_t *events, bool is_for_people);
} Report;

/* Fails if cuemu has no report of that name. */
const Report *nsys_report(const char *name);
/* The Reports that --stats prints for this trace. */
GPtrArray *nsys_default_reports(const json_t *trace);
/* `format` is "column", "csv" or "tsv". `path` is that of the trace's file. */
void nsys_print_report(const Report *report, const json_t *trace, const char *format,
                       const char *path, FILE *out);
/* The name that Nsight Systems gives an event. */
char *nsys_event_name(const json_t *event);

/* The file is in Chrome's Trace Event Format, so that a timeline viewer can show it. */
void nsys_save(const json_t *trace, const char *path);
json_t *nsys_load(const char *path);
/* Draws when the GPU copied and computed. */
void nsys_print_chart(const json_t *trace, FILE *out);

#endif
