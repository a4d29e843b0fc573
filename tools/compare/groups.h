/* groups.h: judging lines of output that have one shape and may come in any order. A line of the
 * host is a group by itself. A column is the numbers at one position in all the lines. */
#ifndef CUEMU_COMPARE_GROUPS_H
#define CUEMU_COMPARE_GROUPS_H
#include "tools/compare/lines.h"

typedef struct {
  const Comparison *comparison;
  json_t *excuses; /* they count only if no line differs */
  bool differs, may_vary, uses_atomics;
  const Line *theirs, *ours; /* the first that differ; either may be NULL */
} OutputVerdict;

typedef struct {
  unsigned sources; /* the PRINTED_ flags */
  GPtrArray *theirs, *ours;
  GPtrArray *trials; /* for each trial, the array of its lines */
} Group;

/* Sorts the group's lines. */
void judge_group(OutputVerdict *verdict, const Group *group);
void excuse_output(OutputVerdict *verdict, const char *kind, const char *reason);

#endif
