/* An upper bound on the stack that a kernel needs, apart from recursion. */
#include "compiler/fibers/engine.h"

enum {
  FRAME_OVERHEAD = 256,
  SPILL_PER_INSTRUCTION = 16, /* unoptimised code keeps nearly every value on the stack */
  MOST_OPTIMISED_SPILLS = 32 << 10
};

typedef struct {
  GHashTable *depths; /* by function; 0 while it is being measured */
  bool recursive;
  bool only_variables; /* count only variables, as a GPU's local memory would */
} Walk;

static uint64_t depth_of(Walk *walk, Value function);

static uint64_t deepest_pointed_to(Walk *walk, Module module) {
  uint64_t deepest = 0;
  EACH_FUNCTION(function, module) {
    if (function_tag(function, POINTED_TO_TAG)) deepest = larger(deepest, depth_of(walk, function));
  }
  return deepest;
}

static uint64_t depth_of(Walk *walk, Value function) {
  void *known;
  if (LLVMIsDeclaration(function)) return 0;
  if (g_hash_table_lookup_extended(walk->depths, function, NULL, &known)) {
    walk->recursive |= !known;
    return GPOINTER_TO_SIZE(known);
  }
  g_hash_table_insert(walk->depths, function, NULL);
  walk->recursive |= function_tag(function, RECURSIVE_TAG) != NULL;
  uint64_t variables = 0, spills = 0, callees = 0;
  EACH_INSTRUCTION(instruction, function) {
    spills += SPILL_PER_INSTRUCTION;
    if (LLVMIsAAllocaInst(instruction))
      variables += size_of(LLVMGetAllocatedType(instruction)) +
                   (walk->only_variables ? 0 : LLVMGetAlignment(instruction));
    else if (callee_of(instruction))
      callees = larger(callees, depth_of(walk, callee_of(instruction)));
    else if (is_device_call(instruction))
      callees = larger(callees, deepest_pointed_to(walk, LLVMGetGlobalParent(function)));
  }
  if (!has_function_attribute(function, "optnone")) spills = smaller(spills, MOST_OPTIMISED_SPILLS);
  /* The depth is at least 1, since 0 stands for a function that is still being measured. */
  uint64_t depth =
      variables + callees + (walk->only_variables ? !callees : FRAME_OVERHEAD + spills);
  g_hash_table_insert(walk->depths, function, GSIZE_TO_POINTER(depth));
  return depth;
}

void measure_stack(Kernel *kernel, Value entry) {
  g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
  Walk walk = {depths, false, false};
  uint64_t depth = depth_of(&walk, entry);
  if (depth > 1 << 30)
    fail("%s needs more than 1 GB of local memory for each thread", kernel->abi.name);
  kernel->abi.stack_bytes = larger(kernel->abi.stack_bytes, depth);
  kernel->abi.recursive |= walk.recursive;
  /* Only recursive functions test for overflow. After the last test, any chain of other calls may
   * follow, so that much has to stay free. */
  if (kernel->abi.recursive) kernel->abi.largest_frame = kernel->abi.stack_bytes;
}

void measure_local_memory(Kernel *kernel, Value entry) {
  g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
  kernel->abi.local_bytes = depth_of(&(Walk){depths, false, true}, entry) - 1;
}
