/* refusals.h: the warnings about what builds here and current nvcc would refuse.
 *
 * Each ends with [nvcc-refuses]. -w hides them, and --Werror=nvcc-refuses makes them errors whether
 * or not -w is given. */
#ifndef CUEMU_REFUSALS_H
#define CUEMU_REFUSALS_H
#include "base/util.h"
#include <stdbool.h>

#define REFUSAL_NAME "nvcc-refuses"

/* A place in the user's source. Without a file it is the command line; a column of 0 is unknown. */
typedef struct {
  const char *file;
  unsigned line, column;
} Place;

void refusals_configure(bool no_warnings, bool as_errors);
/* Whether a refusal would be shown, so that looking for one is worth the time. */
bool refusals_wanted(void);
/* Shows each message once for a line, however many instances of a template lead to it. */
void warn_refused(Place place, const char *format, ...) PRINTF_LIKE(2);
/* Exits if a refusal has been shown as an error. */
void exit_if_refused(void);

#endif
