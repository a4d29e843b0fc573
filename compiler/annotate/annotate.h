/* annotate.h: what the checks need to know of the program's declarations.
 *
 * Only clang's untouched output shows which subscripts the user wrote, and only its full debug
 * information has the names of members and the scopes of variables. This pass runs before either is
 * lost. It leaves what it finds as metadata on instructions, which survives linking and inlining.
 */
#ifndef CUEMU_ANNOTATE_H
#define CUEMU_ANNOTATE_H
#include "abi/subscripts.h"
#include "compiler/ir/ir.h"

void annotate(Module module);

/* ---- subscripts.c ---- */

#define SUBSCRIPT_METADATA "cuemu.subscript"

void annotate_subscripts(Value function);
/* Whether `pointer` is a getelementptr that picks an element of an array, by its operand 2. */
bool is_subscript(Value pointer);
/* The bytes of the CuemuSubscript of a subscript that has to stay within its length; else NULL.
 * They may not be aligned. */
const char *subscript_descriptor(Value pointer, unsigned *size);
/* Whether inlining has shown the step to be `tile[0][i]`, which uses the tile as flat memory. */
bool is_in_first_row(Value step);
/* For a step that has a descriptor. Its index is its last operand. */
uint64_t subscript_length(Value step);

/* ---- inlining.c: these keep the subscripts as they are while calls are inlined ---- */

void hide_subscripts(Module module);
void reveal_subscripts(Module module);

/* ---- members.c ---- */

/* The CuemuMembers of a struct as the user declared it, given that one of them has this offset and
 * size. Sets `which` to that one's index. NULL if the debug information does not tell. */
const GArray *declared_members(Module module, Type type, uint64_t offset, uint64_t size,
                               unsigned *which);

/* ---- scopes.c ---- */

/* The part of the code in which a local variable lives: a range of source positions, in one call of
 * its function. */
typedef struct {
  LLVMMetadataRef declaration; /* NULL if it lives as long as the function that now holds it */
  uint32_t first, last;
} Scope;

/* For a function that has debug information. */
bool is_library_function(Value function);
/* The DILocalVariables that the function declares. */
GPtrArray *declared_variables(Value function);
const char *local_name(LLVMMetadataRef variable, unsigned *length);
bool may_declare(LLVMMetadataRef variable, Value alloca);
bool is_in_block(Value instruction, LLVMMetadataRef block);
bool has_address_taken(Value alloca);

void annotate_scopes(Value function);
Scope scope_of(Value variable);
bool is_outside_scope(const Scope *scope, Value instruction);
/* Moving a scalar into a register would erase a use after its scope. Between these two calls, the
 * scalars whose address is taken stay in memory. Afterwards only those with such a use do. */
void hold_scoped_scalars(Value function);
void release_scoped_scalars(Module module);

/* ---- assignments.c ---- */

void mark_assignments(Module module);

#endif
