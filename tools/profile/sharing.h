/* sharing.h: processes that use one GPU at the same time.
 *
 * Each process models a GPU of its own. Afterwards their kernels are played again on one GPU, and
 * all that follows a kernel in its process comes as much later as the kernel has ended. */
#ifndef CUEMU_PROFILE_SHARING_H
#define CUEMU_PROFILE_SHARING_H
#include "tools/profile/profile.h"

/* The file that exists while the stand-in for MPS is on. */
char *sharing_mps_marker(void);
/* Moves the events of trace.h, which are sorted by their start, and notes in the report what
 * sharing_label needs. It does nothing unless some processes ran at the same time. */
void sharing_apply(json_t *report, GPtrArray *events);
void sharing_label(const json_t *report, const char *prefix);

#endif
