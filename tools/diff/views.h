/* views.h: the types of a buffer's bytes, inferred from the types of the pointers that point into
 * it. */
#ifndef CUEMU_DIFF_VIEWS_H
#define CUEMU_DIFF_VIEWS_H
#include "tools/recording/recording.h"

/* A number or a pointer in a buffer. */
typedef struct {
  const Type *type; /* NULL for padding */
  uint64_t offset;
  uint64_t element; /* the index of the element that it is part of, within the whole buffer */
} Scalar;

/* Follows the current launch's parameters and the variables to the buffers that they reach. Others
 * keep the views that they had. */
void find_views(const Recording *recording);

/* Unless `name` is NULL, it gets what the user would write, such as "particles[3].x". */
Scalar scalar_in(const Buffer *buffer, uint64_t offset, GString *name);
/* The name of the parameter or variable that points into the buffer, or "" if there is none. */
const char *buffer_name(const Buffer *buffer, uint64_t offset);

#endif
