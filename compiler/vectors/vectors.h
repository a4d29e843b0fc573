/* fast.h: the engine that runs a block's threads as the lanes of vectors, without checks. */
#ifndef CUEMU_VECTORS_H
#define CUEMU_VECTORS_H
#include "compiler/ir/program.h"

/* Returns a module that defines a CuemuFastKernel for each kernel, under its fast_name. */
Module build_fast_engine(const Program *program);

#endif
