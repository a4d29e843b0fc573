/* limits.h: bounds on what the checks remember. A run that reaches one says so, once, since its
 * verdict then covers less than it seems to. */
#ifndef CUEMU_REPORT_LIMITS_H
#define CUEMU_REPORT_LIMITS_H

typedef enum {
  LIMIT_CARVED_NAMES,
  LIMIT_GRAPH_BRANCHES,
  LIMIT_CLOSED_STREAMS,
  LIMIT_UNORDERED_TASKS,
  LIMIT_COUNT
} Limit;

void limit_reached(Limit limit);

#endif
