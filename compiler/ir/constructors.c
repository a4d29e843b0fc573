#include "compiler/ir/constructors.h"
#include <llvm-c/Comdat.h>

enum { DEFAULT_PRIORITY = 65535 };

/* A row holds a priority, a function, and the variable that the function is for, if any. It runs
 * only if the linker keeps this file's copy of that variable. */
static void add_entry(Module module, Value row, const char *section) {
  Value function = LLVMGetAggregateElement(row, 1);
  Value variable = LLVMIsAGlobalObject(LLVMGetAggregateElement(row, 2));
  if (LLVMIsNull(function) ||
      (variable &&
       (LLVMIsDeclaration(variable) || LLVMGetLinkage(variable) == LLVMAvailableExternallyLinkage)))
    return;
  unsigned priority = LLVMConstIntGetZExtValue(LLVMGetAggregateElement(row, 0));
  g_autofree char *name = priority >= DEFAULT_PRIORITY
                              ? g_strdup(section)
                              : g_strdup_printf("%s.%u", section, priority);
  Value entry = LLVMAddGlobal(module, PTR, "");
  LLVMSetInitializer(entry, function);
  LLVMSetLinkage(entry, LLVMPrivateLinkage);
  LLVMSetSection(entry, name);
  LLVMSetAlignment(entry, sizeof(void *));
  if (variable) LLVMSetComdat(entry, LLVMGetComdat(variable));
}

static void lower_list(Module module, const char *name, const char *section) {
  Value list = LLVMGetNamedGlobal(module, name);
  if (!list) return;
  Value rows = LLVMGetInitializer(list);
  for (unsigned i = 0; i < operand_count(rows); i++) add_entry(module, operand(rows, i), section);
  LLVMDeleteGlobal(list);
}

void lower_constructors(Module module) {
  lower_list(module, "llvm.global_ctors", ".init_array");
  lower_list(module, "llvm.global_dtors", ".fini_array");
}
