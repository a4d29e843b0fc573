/* assignments.h: how code that was built with --cuemu-locals tells of its local variables, for the
 * page that --trace writes. See compiler/annotate/assignments.c. */
#ifndef CUEMU_ASSIGNMENTS_H
#define CUEMU_ASSIGNMENTS_H
#include <stdint.h>

/* A scalar variable or parameter of the user's code. */
typedef struct {
  uint32_t first_line, last_line; /* from its declaration to the end of its scope */
  uint32_t scalar;                /* as in CuemuVariable */
  uint16_t is_counter;            /* a loop tests it, and it changes */
  uint16_t is_set_once;
  char text[]; /* its name, a NUL, and its file's path */
} CuemuNamedLocal;

/* `is_known` is 0 if the value is never computed on its own, as a product within an FMA. */
void cuemu_assigned(const CuemuNamedLocal *local, uint64_t bits, uint32_t is_known);

#endif
