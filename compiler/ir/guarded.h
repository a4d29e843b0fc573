/* guarded.h: integer operations that are guarded against the operands for which LLVM leaves
 * them undefined. Both inline PTX and lower/arithmetic/integers.c build them. */
#ifndef CUEMU_IR_GUARDED_H
#define CUEMU_IR_GUARDED_H
#include "compiler/ir/ir.h"

#define GUARDED_METADATA "cuemu.guarded"

/* Records that `operation` has its guard, so that no later pass adds another. Returns it. */
Value guarded(Value operation);
/* Builds a division or a remainder that gives a GPU's result for any operands. */
Value build_division(LLVMOpcode opcode, Value dividend, Value divisor);

#endif
