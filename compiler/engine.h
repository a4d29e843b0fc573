/* engine.h: the steps that the engines have in common. */
#ifndef CUEMU_ENGINE_H
#define CUEMU_ENGINE_H
#include "compiler/program.h"

/* A copy of the lowered module that shares its data. */
Module engine_copy(const Program *program);
/* Keeps the machine informed of where the thread is, around a call of a primitive or of device
 * code. */
void engine_track_call(Value call);
void engine_guard_stack(Program *program, Value function);
/* Gives `entry` a body that calls the kernel with the parameters that its first argument points to.
 * Returns the kernel's function. */
Value engine_call_kernel(Value entry, const Kernel *kernel);
/* Lowers the markers, adds the entries, optimises, and measures the stacks. */
void engine_finish(Program *program, Module module, Engine engine);
/* stack_size.c: raises the kernel's figures to what its `entry` needs. */
void measure_stack(Kernel *kernel, Value entry);
/* For an entry without checks, whose variables are the program's own. */
void measure_local_memory(Kernel *kernel, Value entry);

static inline uint32_t site_of(Value instruction) { return mark_of(instruction, SITE_MARK); }
/* A call of a primitive that only tells the checks something. */
static inline bool is_note(Value instruction) { return calls_prefix(instruction, "__cuemu_note_"); }
/* A call of the program's own code, direct or not. */
bool is_device_call(Value instruction);
/* Declared `const` or `pure`. */
bool is_pure(Value function);

#endif
