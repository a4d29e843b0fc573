/* emulation.h: running a program in the emulator, and reading its recording as it is made. */
#ifndef CUEMU_RECORD_EMULATION_H
#define CUEMU_RECORD_EMULATION_H
#include "tools/common/tool.h"
#include "tools/recording/container.h"
#include "tools/recording/recording.h"

typedef struct {
  const char *executable;
  const Request *request;
  const char *more_options; /* may be NULL */
  Draft *copy;              /* gets the records too, and then memory is not kept */
  FILE **patches;           /* the program waits after each launch for these; see patches.c */
  /* Nothing that it prints is shown. It reads our input again from `input_start`, or else none. */
  bool is_repeat;
  off_t input_start;
} Run;

Recording *emulation_start(Run run);
/* After the last launch. Exits if the emulator did not carry the program through. */
void emulation_check(const Recording *recording, const char *executable);

#endif
