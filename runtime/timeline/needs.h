/* needs.h: which calls let work stay deferred; see emu/execute/tasks/deferral.h. */
#ifndef CUEMU_RUNTIME_NEEDS_H
#define CUEMU_RUNTIME_NEEDS_H

/* Around an outermost call. The first runs the deferred work, if the call may need it. */
void needs_enter(const char *call);
void needs_leave(void);

#endif
