/* Builds one function for each kernel that holds all that a thread does, with every call inlined
 * and the scalar code optimised. */
#include "compiler/vectors/analysis.h"
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>

/* In instructions before optimisation. */
enum { LARGEST_INLINED = 40000 };

#define COMBINE "instcombine<no-verify-fixpoint>"
#if LLVM_VERSION_MAJOR >= 20
#define SCALARISE "scalarizer<load-store>"
#else
#define SCALARISE "scalarizer"
#endif
/* These passes neither rewrite loop counters nor thread jumps, since both would hide the shapes of
 * values. */
static const char passes[] =
    "function(sroa,early-cse," COMBINE ",simplifycfg,loop-mssa(licm,loop-rotate),simplifycfg,"
    "loop(loop-unroll-full),sroa,early-cse<memssa>," COMBINE
    ",adce,simplifycfg,loop-mssa(licm)," SCALARISE ",lower-switch)";

/* SIZE_MAX if the function is recursive. */
static size_t inlined_size(Value function, GHashTable *sizes) {
  void *known;
  if (!function || LLVMIsDeclaration(function)) return 1;
  if (g_hash_table_lookup_extended(sizes, function, NULL, &known)) return GPOINTER_TO_SIZE(known);
  g_hash_table_insert(sizes, function, GSIZE_TO_POINTER(SIZE_MAX));
  size_t size = 0;
  EACH_INSTRUCTION(instruction, function) {
    size_t more = inlined_size(callee_of(instruction), sizes);
    if (more == SIZE_MAX) return SIZE_MAX;
    size = smaller(size + more, LARGEST_INLINED + 1);
  }
  g_hash_table_insert(sizes, function, GSIZE_TO_POINTER(size));
  return size;
}

static void limit_register(Value function, unsigned which, uint64_t least, uint64_t most) {
  unsigned kind = LLVMGetEnumAttributeKindForName("range", strlen("range"));
  LLVMAddAttributeAtIndex(
      function, ARGUMENT_REGISTERS + which + 1,
      LLVMCreateConstantRangeAttribute(context, kind, 32, &least, (uint64_t[]){most + 1}));
}

static void describe_arguments(const Analysis *analysis) {
  add_attribute(analysis->thread, ARGUMENT_PARAMETERS + 1, "noalias", 0);
  add_attribute(analysis->thread, ARGUMENT_PARAMETERS + 1, "readonly", 0);
  for (unsigned axis = 0; axis < 3; axis++) {
    limit_register(analysis->thread, CUEMU_THREAD_IDX + axis, 0, MAX_BLOCK_THREADS - 1);
    limit_register(analysis->thread, CUEMU_BLOCK_DIM + axis, 1, MAX_BLOCK_THREADS);
  }
  limit_register(analysis->thread, CUEMU_THREAD_RANK, 0, MAX_BLOCK_THREADS - 1);
  for (unsigned i = 0; i < ARGUMENT_COUNT; i++)
    add_attribute(analysis->thread, i + 1, "noundef", 0);
}

static void add_thread(Module module, Analysis *analysis) {
  Type types[ARGUMENT_COUNT];
  for (unsigned i = 0; i < ARGUMENT_COUNT; i++) types[i] = i < ARGUMENT_LANE ? PTR : I32;
  analysis->thread =
      LLVMAddFunction(module, "cuemu.thread", LLVMFunctionType(VOID, types, ARGUMENT_COUNT, false));
  function_use_native_cpu(analysis->thread);
  describe_arguments(analysis);
  build_kernel_call(analysis->thread, analysis->kernel);
}

static Value variable_address(const Program *program, const Analysis *analysis, uint32_t number) {
  const CuemuVariable *variable = &program_variable(program, number)->abi;
  Value shared = thread_argument(analysis, ARGUMENT_SHARED);
  if (variable->kind == VARIABLE_DYNAMIC_SHARED)
    return build_offset(shared, i64(analysis->kernel->abi.dynamic_offset));
  if (variable->kind == VARIABLE_SHARED) return build_offset(shared, i64(variable->offset));
  g_autofree char *name = slot_name(number);
  Module module = LLVMGetGlobalParent(analysis->thread);
  Value slot = LLVMGetNamedGlobal(module, name); /* unused until now, so it may be gone */
  build_at_entry(analysis->thread);
  return LLVMBuildLoad2(builder, PTR, slot ? slot : LLVMAddGlobal(module, PTR, name), "");
}

static void lower_call(const Program *program, const Analysis *analysis, Value call) {
  build_before(call);
  if (calls(call, VARIABLE_PLACEHOLDER)) {
    replace_instruction(call, variable_address(program, analysis, variable_number(call)));
  } else if (calls(call, "__cuemu_shared_base")) {
    replace_instruction(call, thread_argument(analysis, ARGUMENT_SHARED));
  } else if (calls(call, "__cuemu_register") && LLVMIsAConstantInt(operand(call, 0)) &&
             constant_operand(call, 0) < FAST_REGISTER_COUNT) {
    replace_instruction(call, thread_register(analysis, constant_operand(call, 0)));
  } else if (calls(call, "__cuemu_assert_fail") || calls(call, "__cuemu_trap")) {
    Value abort = CALL(VOID, FAST_ABORT, input_count(call) ? operand(call, 0) : LLVMConstNull(PTR),
                       thread_register(analysis, CUEMU_THREAD_RANK), i32(site_of(call)));
    add_function_attribute(callee_of(abort), "noreturn");
    replace_instruction(call, NULL);
  } else if (calls(call, "__cuemu_cluster_dim")) { /* other launches run on fibers */
    replace_instruction(call, i32(1));
  } else if (calls(call, "__cuemu_cooperative_launch")) {
    replace_instruction(call, i64(0));
  } else if (calls(call, "__cuemu_next_grid_round")) {
    replace_instruction(call, i32(0));
  } else if (calls(call, "__cuemu_space")) {
    replace_instruction(call, CALL(I32, "cuemu_fast_space", operand(call, 0)));
  } else if (is_note(call) && !analysis->is_checked) {
    replace_instruction(call, NULL);
  }
}

static void drop_hints(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (calls(instruction, "llvm.assume") || calls_prefix(instruction, "llvm.lifetime.") ||
        calls_prefix(instruction, "llvm.experimental.noalias"))
      replace_instruction(instruction, NULL);
  }
}

static void prepare_to_inline(Value function) {
  if (!LLVMIsDeclaration(function)) {
    make_internal(function);
    remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
  } else if (g_str_has_prefix(name_of(function), "__cuemu_") && !is_pure(function)) {
    /* Without this, the optimiser might give each side of a branch its own copy of a barrier. */
    add_function_attribute(function, "convergent");
  }
}

static void inline_from(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    Value callee = callee_of(instruction);
    if (!callee || LLVMIsDeclaration(callee) || has_function_attribute(callee, "alwaysinline"))
      continue;
    add_function_attribute(callee, "alwaysinline");
    inline_from(callee);
  }
}

void build_threads(const Program *program, Module module, GPtrArray *analyses) {
  LLVMStripModuleDebugInfo(module);
  EACH_FUNCTION(function, module) {
    prepare_to_inline(function);
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
  }
  g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
  EACH_ITEM(Analysis *, analysis, analyses) {
    size_t size = inlined_size(LLVMGetNamedFunction(module, analysis->kernel->abi.symbol), sizes);
    if (size > LARGEST_INLINED) {
      analysis->abi.obstacle = size == SIZE_MAX ? "it is recursive" : "it is too large";
      continue;
    }
    add_thread(module, analysis);
    inline_from(analysis->thread);
  }
  module_run_passes(module, "globaldce,always-inline,globaldce");
  EACH_ITEM(Analysis *, analysis, analyses) {
    if (!analysis->thread) continue;
    EACH_INSTRUCTION(instruction, analysis->thread) {
      if (LLVMIsACallInst(instruction)) lower_call(program, analysis, instruction);
    }
  }
  static bool has_option = LLVM_VERSION_MAJOR >= 20;
  if (!has_option)
    LLVMParseCommandLineOptions(2, (const char *[]){"cuemu", "-scalarize-load-store"}, "");
  has_option = true;
  module_run_passes(module, passes);
  EACH_FUNCTION(function, module) drop_hints(function);
}
