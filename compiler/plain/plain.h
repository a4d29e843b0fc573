/* plain.h: the engine that gives each thread a fiber and checks nothing. */
#ifndef CUEMU_PLAIN_H
#define CUEMU_PLAIN_H
#include "compiler/program.h"

void build_plain_engine(Program *program, Module module);

#endif
