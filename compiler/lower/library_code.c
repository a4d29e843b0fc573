#include "compiler/lower/library_code.h"
#include "compiler/ir/pointers.h"

#define SPARED_TAG "cuemu-spared"

/* Sizes in instructions. A library kernel that only applies the user's function, as in
 * thrust::transform, is smaller than the first, and so is fully optimised. */
enum { SMALLEST_SPARED = 600, LARGEST_REPEATED = 100 };

bool is_in_library(Value function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  return subprogram &&
         site_at(LLVMDIBuilderCreateDebugLocation(context, 1, 0, subprogram, NULL)).flags &
             SITE_LIBRARY;
}

static bool is_large(Value kernel) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  add_reachable(reached, kernel);
  size_t size = 0;
  EACH_FUNCTION(function, LLVMGetGlobalParent(kernel)) {
    if (!g_hash_table_contains(reached, function)) continue;
    EACH_INSTRUCTION(instruction, function) size++;
  }
  return size >= SMALLEST_SPARED;
}

/* The functions that only the large kernels of libraries reach. */
static GHashTable *library_functions(const Program *program) {
  g_autoptr(GHashTable) by_others = g_hash_table_new(NULL, NULL);
  GHashTable *by_libraries = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, program->module) {
    if (program_kernel(program, function))
      add_reachable(is_in_library(function) && is_large(function) ? by_libraries : by_others,
                    function);
  }
  EACH_FUNCTION(function, program->module) {
    if (g_hash_table_contains(by_others, function)) g_hash_table_remove(by_libraries, function);
  }
  return by_libraries;
}

/* Decides whether to keep the function out of line, after deciding for its callees. Returns how
 * many instructions a call of it will add to its caller. */
static size_t limit_inlining(Value function, GHashTable *libraries, GHashTable *costs) {
  void *known;
  if (LLVMIsDeclaration(function)) return 1;
  if (g_hash_table_lookup_extended(costs, function, NULL, &known)) return GPOINTER_TO_SIZE(known);
  g_hash_table_insert(costs, function, NULL);
  size_t size = 0, calls = 0;
  EACH_INSTRUCTION(instruction, function) {
    size += callee_of(instruction)
                ? limit_inlining(callee_of(instruction), libraries, costs)
                : !accessed_pointer(instruction) && !LLVMIsAAllocaInst(instruction);
  }
  EACH_USE(use, function) calls++;
  if (calls > 1 && size > LARGEST_REPEATED && g_hash_table_contains(libraries, function) &&
      is_in_library(function)) {
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    size = 1;
  }
  g_hash_table_insert(costs, function, GSIZE_TO_POINTER(size));
  return size;
}

void keep_library_calls(Program *program) {
  g_autoptr(GHashTable) libraries = library_functions(program);
  g_autoptr(GHashTable) costs = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, program->module) limit_inlining(function, libraries, costs);
}

void spare(Value function) { set_function_tag(function, SPARED_TAG, ""); }

void tag_library_code(Program *program) {
  g_autoptr(GHashTable) libraries = library_functions(program);
  EACH_FUNCTION(function, program->module) {
    if (!LLVMIsDeclaration(function) && g_hash_table_contains(libraries, function)) spare(function);
  }
}

bool is_spared(Value function) { return function_tag(function, SPARED_TAG); }

/* These kernels spend their time in the machine's barriers and checks. Optimising them fully would
 * double the time to compile a sort, and not make it run faster. */
void spare_library_code(Module module) {
  bool any = false;
  EACH_FUNCTION(function, module) any |= is_spared(function);
  if (!any) return;
  module_run_passes(module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg,"
                            "instcombine<no-verify-fixpoint>,adce)");
  EACH_FUNCTION(function, module) {
    if (!is_spared(function)) continue;
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    add_function_attribute(function, "optnone");
  }
}
