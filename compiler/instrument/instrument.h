/* instrument.h: the pass that states every check and every taint in the IR.
 *
 * It runs on the lowered module, before the optimiser, and adds calls of the operations that
 * operations.c lists. It only declares them. An engine gives them their bodies, and decides how
 * threads run: nothing here assumes that a thread has a fiber.
 *
 * An access is checked against the object that its pointer was computed from, its origin, however
 * far outside it the access lands. Each value that may come from uninitialised memory is paired
 * with a second value, its taint, which is checked where the first decides a branch or an address.
 */
#ifndef CUEMU_INSTRUMENT_INSTRUMENT_H
#define CUEMU_INSTRUMENT_INSTRUMENT_H
#include "compiler/ir/program.h"

/* On an instruction that an engine added beforehand. The pass treats it as if it were not there. */
#define ENGINE_METADATA "cuemu.engine"

void instrument(Program *program, Module module);

/* Records a call of a device function while it lasts, so that a report can show the callers. */
void track_device_call(Value call);

#endif
