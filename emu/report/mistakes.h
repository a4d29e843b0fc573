/* mistakes.h: the rules of consequences.c for mistakes in waits, calls and barriers.
 *
 * Each tells whether `later` comes from the same mistake as `first`. */
#ifndef CUEMU_REPORT_MISTAKES_H
#define CUEMU_REPORT_MISTAKES_H
#include "emu/report/finding.h"

/* By identity, since kernels that are compiled at run time often share a name. */
bool same_kernel(const Finding *a, const Finding *b);
bool names_same_mistake(const Finding *first, const Finding *later);
bool one_wait_orders_both(const Finding *first, const Finding *later);
bool comes_from_host_mistake(const Finding *first, const Finding *later);
bool comes_after_divergence(const Finding *first, const Finding *later);

/* One line of a kernel can meet other buffers, and other mistakes, in other launches. */
bool may_be_same_memory(const Finding *first, const Finding *later);

#endif
