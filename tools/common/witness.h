/* witness.h: running the two accesses of a race in both orders, to see what each order prints. */
#ifndef CUEMU_WITNESS_H
#define CUEMU_WITNESS_H
#include "tools/common/reruns.h"

/* Gives each race in the report of an exploration its `witness`. That depends only on the finding,
 * so shards agree on it. `seconds` limits each run, unless it is 0. */
void witnesses_find(json_t *report, const Reruns *reruns, uint64_t seconds, unsigned jobs);

#endif
