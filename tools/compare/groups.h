/* groups.h: comparing groups of output lines. Lines from device code that differ only in their
 * numbers form a group, within which order does not matter. Each line from the host is a group by
 * itself. A column is the numbers at one position in all lines of a group. */
#ifndef CUEMU_COMPARE_GROUPS_H
#define CUEMU_COMPARE_GROUPS_H
#include "tools/compare/lines.h"

typedef struct {
  const Comparison *comparison;
  json_t *excuses; /* accepted differences, which are reported only if no line differs */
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
