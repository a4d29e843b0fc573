/* invalid_code.h: device code that clang accepts, and for which it writes invalid IR. */
#ifndef CUEMU_INVALID_CODE_H
#define CUEMU_INVALID_CODE_H
#include "compiler/ir/ir.h"

/* Exits if the module is invalid, with the source line if the cause is known. */
void refuse_invalid_code(Module device);

#endif
