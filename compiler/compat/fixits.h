/* fixits.h: code that nvcc takes and clang refuses, which only clang's complaint can find.
 *
 * A fix-it keeps every token on its line. Columns move on the lines that it changes. */
#ifndef CUEMU_FIXITS_H
#define CUEMU_FIXITS_H
#include <glib.h>
#include <stdbool.h>

/* It has to be a macro: `inline` on the device's side, and nothing on the host's. */
#define INLINE_ON_DEVICE "__CUEMU_INLINE_ON_DEVICE__"
#define DIAGNOSTIC_PLACE "(.+):(\\d+):(\\d+): "

typedef struct {
  /* A regular expression for what follows "error: ". It may capture further places. */
  const char *complaint;
  /* Called for each place. Returns false if it cannot help. */
  bool (*change)(GString *text, const char *at);
} Fixit;

/* An empty entry ends the array. */
extern const Fixit fixits[];

#endif
