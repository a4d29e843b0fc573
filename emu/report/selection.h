/* selection.h: which kernels --kernels has checked, and which it has left out. */
#ifndef CUEMU_SELECTION_H
#define CUEMU_SELECTION_H
#include <jansson.h>
#include <stdbool.h>

/* Whether a kernel that is being launched is to be checked. `name` is its signature. */
bool selection_includes(const char *name);
/* The report's `kernels`. */
json_t *selection_json(void);

#endif
