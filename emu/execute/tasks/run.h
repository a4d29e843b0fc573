/* run.h: the start and the end of a program's run. */
#ifndef CUEMU_RUN_H
#define CUEMU_RUN_H
#include "base/run_options.h"

/* `audit` runs at a normal exit, once the device is idle, and may add findings. */
void emu_at_exit(void (*audit)(void));
/* `audit` also runs if the program is interrupted, and in a forked child. */
void emu_at_any_end(void (*audit)(void));
/* The program has made its first CUDA call. */
void emu_begin(void);
/* Reports what was found so far, and ends the process without running the program's destructors. */
_Noreturn void emu_stop(int status);

#endif
