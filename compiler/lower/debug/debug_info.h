/* debug_info.h: reading and making the debug information of variables. */
#ifndef CUEMU_DEBUG_INFO_H
#define CUEMU_DEBUG_INFO_H
#include "compiler/ir/program.h"

typedef LLVMMetadataRef Node;

/* The first operand of that kind, or NULL. The C API has few getters, and the positions of operands
 * differ between versions of LLVM. */
Node operand_of_kind(Node node, LLVMMetadataKind kind);

/* types.c */
Node integer_type(LLVMDIBuilderRef maker, uint64_t bits, bool is_unsigned);
Node index_type(LLVMDIBuilderRef maker, Node file, const char *name);
/* The type of the elements of the `extern __shared__` array `name`, which `function` uses at
 * `line`. */
Node dynamic_element_type(LLVMDIBuilderRef maker, Node function, unsigned line, const char *name,
                          Type element);

/* variables.c: saves a global's debug information, before lower_variables deletes the global. */
void remember_declaration(uint32_t variable, Value global);

/* The lowering pass. It does nothing without -G. */
void describe_variables(Program *program);

#endif
