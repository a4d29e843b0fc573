/* listener.h: hearing of findings as they are made, and adding to the report.
 *
 * Add a listener from a constructor of priority 103 or later. Any of its functions may be NULL. */
#ifndef CUEMU_REPORT_LISTENER_H
#define CUEMU_REPORT_LISTENER_H
#include "emu/report/finding.h"

typedef struct Listener {
  /* At each occurrence, on the thread that caused it. The finding may have no texts yet. */
  void (*occurred)(const Finding *finding);
  /* A finding has got its texts. */
  void (*described)(const Finding *finding);
  /* May add to the report, before it is saved. */
  void (*reports)(json_t *report);
  struct Listener *next;
} Listener;

extern Listener *listeners;
/* Set by one that could not deliver what was asked for, and has said so. The exit status is 2. */
extern bool listener_failed;
void listener_add(Listener *listener);

#define TELL_LISTENERS(event, argument)                                                            \
  for (const Listener *listener = listeners; listener; listener = listener->next)                  \
  (listener->event ? listener->event(argument) : (void)0)

#endif
