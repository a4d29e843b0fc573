/* vectors.h: the engines that run a block's threads as the lanes of vectors. */
#ifndef CUEMU_VECTORS_H
#define CUEMU_VECTORS_H
#include "compiler/parallel/parallel.h"
#include "compiler/ir/program.h"

/* Starts on a module that defines a CuemuFastKernel for each kernel, under its fast_name. */
Optimisation start_fast_engine(const Program *program);
/* The same with the checks of abi/groups.h, under each grouped_name. The program's module must have
 * been instrumented. */
Optimisation start_grouped_engine(const Program *program);
/* Returns the module of either. */
Module finish_vector_engine(Optimisation engine);

#endif
