/* engine.h: the steps from which the checked and the plain engine are built. */
#ifndef CUEMU_FIBERS_ENGINE_H
#define CUEMU_FIBERS_ENGINE_H
#include "compiler/ir/program.h"

/* ---- engine.c ---- */

/* If the instruction calls a primitive, tells the machine the site of the call first. */
void engine_pass_site(Value instruction);
/* Makes a function that may be recursive test for stack overflow at its entry. */
void engine_guard_stack(Program *program, Value function);
/* Computes the addresses of variables, adds each kernel's entry, optimises, and measures the
 * stacks. */
void engine_finish(Program *program, Module module, Engine engine);

/* ---- stack_size.c ---- */

/* Raises the kernel's stack size to what its `entry` needs. */
void measure_stack(Kernel *kernel, Value entry);
/* Sets the kernel's local memory. `entry` is the plain one, since checks add variables of their
 * own. */
void measure_local_memory(Kernel *kernel, Value entry);

/* ---- handoff.c ---- */

/* Whether this is __syncthreads(), and not one of the barriers that also count or vote. */
bool is_plain_barrier(Value instruction);
void hand_off_at_barrier(Value call);
/* Replaces a call of hook_warp, which hands off, or of hook_warp_taint by calls that do not. */
void leave_warp_operation_to_machine(Value call);
/* Makes a kernel that has finished one thread go on with the next, unless other code calls it. */
void loop_over_threads(Value function);

/* ---- fallback.c ---- */

void spare_fallbacks(const Program *program, Module module);

/* ---- loop_polls.c ---- */

void poll_in_loops(Value function);

/* Clears the engine's entry in the descriptor of each function that is pointed to. */
void engine_leave_out(Module module, Engine engine);

/* hook_inlining.c. It tags the functions that have too many accesses to inline them all. */
#define LONG_TAG "cuemu-long"
void choose_inlined_hooks(const Program *program, Module module, const GPtrArray *functions);
/* Has a function call the hooks for its barriers and warp operations too. */
void outline_handoffs(Module module, Value function);

/* assignments.c */
void report_assignments(Module module);

#endif
