/* functions.h: what the checks ask about a function in clang's device module. */
#ifndef CUEMU_COMPAT_FUNCTIONS_H
#define CUEMU_COMPAT_FUNCTIONS_H
#include "compiler/compat/refusals.h"
#include "compiler/ir/sites.h"

/* Where the debug information says that it is declared. */
CuemuSite function_site(Value function);
CuemuSite variable_site(Value global);
/* NULL if it has none, as a string literal. */
char *variable_name(Value global);
static inline bool is_users(CuemuSite site) { return site.file && !(site.flags & SITE_LIBRARY); }
static inline Place place_of(CuemuSite site) {
  return (Place){site.file->name, site.line, site.column};
}
/* The C API has no getters for most operands of debug information. NULL if there is none. */
LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned at);

bool is_kernel_function(Value function);
/* Whether the function or variable is declared inside a function. */
static inline bool is_local(Value global) { return g_str_has_prefix(name_of(global), "_ZZ"); }
/* Whether it is the body of a lambda inside a function. */
bool is_lambda(Value function);
/* The function of `module` in which `local` is written; NULL if the module has no body for it.
 */
Value function_around(Module module, Value local);
/* Whether its declaration says __device__, or __host__. clang compiles constexpr functions and
 * lambdas for both sides without either word, so cuemu/qualifiers.h gives each word an attribute
 * that shows in the IR. For a lambda, says_device answers for the function around it. */
bool says_device(Value function);
bool says_host(Value function);
/* Takes those attributes off again, since LLVM does not inline where they differ. */
void remove_qualifier_attributes(Module module);
/* The set of functions that a kernel can reach. */
GHashTable *functions_reached(Module module);

#endif
