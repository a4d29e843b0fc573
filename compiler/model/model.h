/* model.h: predictions of what nvcc's optimiser does, where a user can see the difference.
 *
 * Which products it fuses into FMA instructions decides the last bits of a result. Which accesses
 * it merges or drops decides the counts of --banks. How many registers it needs decides how large a
 * block can be. */
#ifndef CUEMU_MODEL_MODEL_H
#define CUEMU_MODEL_MODEL_H
#include "compiler/ir/program.h"

/* contraction.c: replaces each sum of a product that nvcc would fuse by an FMA, which rounds once.
 */
void contract_sums(Value function);
/* copies.c: the value that `scalar` was copied from, where straight-line code has passed it through
 * local structs and arrays. Otherwise returns `scalar` itself. */
Value original_of(Value scalar);
/* combining.c: fills in each site's CuemuCombining. It changes no code. */
void describe_combining(Program *program);
/* registers.c: sets each kernel's `registers`. It changes no code. */
void estimate_registers(Program *program);

#endif
