/* backend.h: reading, linking, optimising and emitting modules, for the processor that we run on.
 */
#ifndef CUEMU_BACKEND_H
#define CUEMU_BACKEND_H
#include "compiler/ir/ir.h"

void backend_start(void);
Module module_read(const char *path);
/* Its function bodies are read only when it is linked. */
Module module_read_lazily(const char *path);
/* From IR as text. The module is verified and retargeted. */
Module module_parse(const char *text);
/* Gives the module this machine's triple and layout. */
void module_retarget(Module module);
/* Lets the function use every instruction of this processor, or of the level that CUEMU_CPU names.
 */
void function_use_native_cpu(Value function);
/* The same, for the vector code of the fast engine. */
void function_use_native_vectors(Value function);
/* Such as "+avx2,-xop". */
const char *native_features(void);
bool native_has(const char *feature);
/* Consumes `other`. */
void module_link(Module module, Module other);
/* Links in emu/inline/NAME.c, whose functions are called hooks. They stay external, and so survive
 * the optimiser even if unused, until module_internalise_hooks. */
void module_link_hooks(Module module, const char *name);
void module_internalise_hooks(Module module);
bool is_hook(Value function);
void module_run_passes(Module module, const char *passes);
/* Exits with an internal error if the module is invalid. */
void module_verify(Module module, const char *stage);
/* With CUEMU_DUMP_IR=FOLDER, verifies the module and saves it there, named after `stage`. */
void module_checkpoint(Module module, const char *stage);
/* The last step of module_emit_object; see parallel/pieces.h. */
void module_generate_code(Module module, const char *path);

#endif
