/* emulation.h: running a program in the emulator, and reading its recording as it is made. */
#ifndef CUEMU_COMPARE_EMULATION_H
#define CUEMU_COMPARE_EMULATION_H
#include "tools/compare/container.h"
#include "tools/compare/recording.h"
#include "tools/tool.h"

/* The program's output passes through. With `copy`, the records go there too, and memory is not
 * kept. With `patches`, the program waits after each launch for what is written there; see
 * patches.h. */
Recording *emulation_start(const char *executable, const Request *request, Draft *copy,
                           FILE **patches);
/* After the last launch. Exits if the emulator did not carry the program through. */
void emulation_check(const Recording *recording, const char *executable);

#endif
