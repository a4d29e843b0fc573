/* metrics.h: Nsight Compute's metrics, worked out from a launch's counts and modelled time. */
#ifndef CUEMU_PROFILE_NCU_METRICS_H
#define CUEMU_PROFILE_NCU_METRICS_H
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
  double value;     /* NAN if cuemu cannot give it */
  const char *unit; /* the base unit, such as "byte/s" */
  bool is_known;    /* cuemu has a formula for it */
  bool is_modelled;
} Reading;

/* `launch` is an object from profile_launches, or NULL to learn only about the metric. */
Reading metric_read(const char *name, const json_t *launch);
/* The whole names of all metrics, sorted. A counter is listed by its sum. */
GPtrArray *metric_names(void);
/* The sorted names that the items of --metrics stand for. A name without its ending stands for
 * several, and so does "regex:...". */
GPtrArray *metrics_expand(const GPtrArray *items);

#endif
