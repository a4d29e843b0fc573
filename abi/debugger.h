/* debugger.h: what the debug information of device variables relies on. See
 * compiler/lower/debug/variables.c.
 *
 * The symbol starts with a pointer to the CuemuNow of the thread that the debugger looks at. The
 * unused first kilobyte of a segment holds the address of its dynamic shared memory, whose size is
 * a uint32_t just below that address. */
#ifndef CUEMU_DEBUGGER_H
#define CUEMU_DEBUGGER_H
#include <stdint.h>

#define DEBUGGER_SYMBOL "cuemu_debugged"
enum { DYNAMIC_POINTER_AT = 512, DYNAMIC_SIZE_BELOW = 4 };

/* For `info cuda devices`. The runtime fills it in at the program's first CUDA call. */
typedef struct {
  const char *name;
  uint32_t count, major, minor, multiprocessors, multiprocessor_threads;
} CuemuDevices;
extern CuemuDevices cuemu_debugged_devices;

#endif
