/* fibers.h: the two engines that give each CUDA thread a fiber, a stack of its own. */
#ifndef CUEMU_FIBERS_FIBERS_H
#define CUEMU_FIBERS_FIBERS_H
#include "compiler/ir/program.h"

/* Instruments the program's own module, for both engines that check. */
void instrument_with_polls(Program *program);
/* The engine that reports faults, from that module. Both functions change `module` in place. */
void build_checked_engine(Program *program, Module module);
/* The engine without checks, for the kernels that --fast cannot run as vectors. */
void build_plain_engine(Program *program, Module module);

/* These take the place of the two above, when the program is built without that engine. */
void leave_out_checked_engine(Module module);
void measure_without_plain_engine(Program *program);

#endif
