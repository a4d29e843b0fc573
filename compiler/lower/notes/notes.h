/* notes.h: passes that tell the checks how a program uses certain values. */
#ifndef CUEMU_LOWER_NOTES_H
#define CUEMU_LOWER_NOTES_H
#include "compiler/ir/program.h"

/* accumulators.c. The first runs before inlining, and the second before inline PTX is lowered. */
void pin_accumulators(Program *program);
void note_accumulator_uses(Program *program);
/* Where the program stores that output of an asm statement, if it may be an accumulator. */
Value accumulator_place(Value assembly, unsigned output);

/* warp_results.c. It needs the sites, and sets SITE_FOR_WHOLE_WARP. */
void find_whole_warp_results(Program *program);

#endif
