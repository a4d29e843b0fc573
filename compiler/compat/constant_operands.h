/* constant_operands.h: shifts of a constant by a constant that is out of range, as in `1u << 32`.
 *
 * nvcc shifts everything out, as the GPU does at run time. clang's front end folds such a shift to
 * poison, and only its warning tells where the shift was. So the device's side is compiled again,
 * with an overloaded operator in that place. */
#ifndef CUEMU_CONSTANT_OPERANDS_H
#define CUEMU_CONSTANT_OPERANDS_H
#include "compiler/compat/fixits.h"

/* The flags that ask for those warnings. */
#define CONSTANT_OPERAND_WARNINGS "-Wshift-count-overflow", "-Wshift-count-negative"

/* Fix-its for those warnings. Each pattern matches the text after "warning: ". An empty entry ends
 * the array. */
extern const Fixit constant_operand_fixits[];

/* See cuemu/device/constant_operands.h. It has no spaces, so that removing it from a string
 * gives back the user's text. */
#define BEFORE_DISTANCE "__cuemu_distance+"

#endif
