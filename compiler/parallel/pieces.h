/* pieces.h: generates the machine code of a large module in pieces, side by side.
 *
 * Piece 0 has all variables and host code, and each device function is in one piece. The pieces are
 * joined into one object, which has the same global symbols as if it had been made in one go. */
#ifndef CUEMU_PIECES_H
#define CUEMU_PIECES_H
#include "compiler/ir/ir.h"

/* For an internal function that no assembly text refers to. */
void allow_in_any_piece(Value function);
/* Writes the module as an object file, and may change it on the way. */
void module_emit_object(Module module, const char *path);

#endif
