/* Inlines calls and moves scalar variables into registers, so that later passes can see what each
 * pointer points to. Most structs stay in memory: splitting them would delete the reads of unused
 * members, which may be faults. */
#include "compiler/annotate/annotate.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/sites.h"
#include "compiler/lower/arithmetic/arithmetic.h"
#include "compiler/lower/carving/carving.h"
#include "compiler/lower/casts.h"
#include "compiler/lower/handles.h"
#include "compiler/lower/lower.h"
#include "compiler/model/promises.h"
#include "compiler/lower/unset.h"

#define RETURNED "<return value>"

/* A function is inlined up to this many instructions, counting all that is inlined into it. */
enum { LARGEST_INLINED = 2000 };

static unsigned call_count(Value function) {
  unsigned count = 0;
  EACH_USE(use, function) count++;
  return count;
}

/* Decides whether to inline the function, after deciding for its callees. Returns how many
 * instructions a call of it will add to its caller. */
static size_t decide_inlining(const Program *program, Value function, GHashTable *costs) {
  void *known;
  if (LLVMIsDeclaration(function)) return 1;
  if (g_hash_table_lookup_extended(costs, function, NULL, &known)) {
    if (!known) set_function_tag(function, RECURSIVE_TAG, "");
    return larger(1, GPOINTER_TO_SIZE(known));
  }
  g_hash_table_insert(costs, function, NULL);
  size_t size = 0;
  EACH_INSTRUCTION(instruction, function) {
    if (calls(instruction, ASSIGNMENT_MARK)) continue;
    size += callee_of(instruction) ? decide_inlining(program, callee_of(instruction), costs) : 1;
  }
  bool forced = has_function_attribute(function, "alwaysinline");
  bool wanted = !program->options.debug && !has_function_attribute(function, "noinline") &&
                (size <= LARGEST_INLINED || call_count(function) == 1);
  bool inlined = (forced || wanted) && !function_tag(function, RECURSIVE_TAG) &&
                 !function_tag(function, KERNEL_TAG);
  if (inlined)
    add_function_attribute(function, "alwaysinline");
  else
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
  g_hash_table_insert(costs, function, GSIZE_TO_POINTER(inlined ? size : 1));
  return inlined ? size : 1;
}

static bool is_promotable(Value alloca) {
  Type type = LLVMGetAllocatedType(alloca);
  EACH_USE(use, alloca) {
    Value user = LLVMGetUser(use), moved = LLVMIsAStoreInst(user) ? operand(user, 0) : user;
    if (accessed_pointer(user) != alloca || moved == alloca || LLVMGetVolatile(user) ||
        LLVMTypeOf(moved) != type)
      return false;
  }
  return true;
}

/* Under -G: redirects the variable's uses to a copy, which can go into a register, and returns
 * that. Each store also writes the original, which stays in memory for the debugger. */
static Value redirect_to_copy(Value function, Value home) {
  Value copy =
      build_alloca(function, LLVMGetAllocatedType(home), LLVMGetAlignment(home), name_of(home));
  EACH_USE(use, home) {
    Value user = LLVMGetUser(use);
    LLVMSetOperand(user, LLVMIsAStoreInst(user) ? 1 : 0, copy);
  }
  EACH_USE(use, copy) {
    Value store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (!store) continue;
    build_before(store);
    Value mirror = LLVMBuildStore(builder, operand(store, 0), home);
    LLVMSetVolatile(mirror, true);
    set_metadata(mirror, UNCHECKED_METADATA, 1);
  }
  return copy;
}

/* The names of clang's temporaries contain a dot, except for "retval". */
static bool is_users_variable(Value variable) {
  const char *name = name_of(variable);
  if (!*name || strchr(name, '.') || strcmp(name, "retval") == 0) return false;
  EACH_USE(use, variable) {
    CuemuSite site = site_at(LLVMInstructionGetDebugLoc(LLVMGetUser(use)));
    if (site.file && site.line) return !(site.flags & SITE_LIBRARY);
  }
  return false;
}

/* In `Point p; p.x = 1; return p;` clang builds `p` in "retval", and its name is lost. The steps to
 * its members have names, unlike those that only pass on what another call has returned. */
static bool is_returned_struct(Value variable) {
  if (strcmp(name_of(variable), "retval") != 0 || !is_aggregate(LLVMGetAllocatedType(variable)))
    return false;
  EACH_USE(use, variable) {
    Value step = LLVMIsAGetElementPtrInst(LLVMGetUser(use));
    if (step && *name_of(step) && !is_library_code(step)) return true;
  }
  return false;
}

static void prepare_variables(const Program *program, Value function) {
  EACH_IN_BLOCK(alloca, LLVMGetEntryBasicBlock(function)) {
    if (!LLVMIsAAllocaInst(alloca)) continue;
    bool visible = program->options.debug && LLVMGetSubprogram(function) &&
                   !is_aggregate(LLVMGetAllocatedType(alloca)) && is_promotable(alloca);
    if (is_returned_struct(alloca)) LLVMSetValueName2(alloca, RETURNED, strlen(RETURNED));
    bool is_named = is_users_variable(alloca);
    start_unset(visible ? redirect_to_copy(function, alloca) : alloca,
                is_named ? name_of(alloca) : NULL);
  }
}

/* An unreachable block may use a value in its own definition, which would make later passes loop
 * forever. Its terminator stays, since phis refer to the block. */
static void empty_unreachable_blocks(Value function) {
  g_autoptr(GPtrArray) order = blocks_in_order(function);
  g_autoptr(GHashTable) reachable = g_hash_table_new(NULL, NULL);
  EACH_ITEM(BasicBlock, block, order) g_hash_table_add(reachable, block);
  EACH_BLOCK(block, function) {
    if (g_hash_table_contains(reachable, block)) continue;
    EACH_IN_BLOCK(instruction, block) {
      if (!LLVMIsATerminatorInst(instruction))
        replace_instruction(instruction, is_kind(instruction, LLVMVoidTypeKind)
                                             ? NULL
                                             : LLVMConstNull(LLVMTypeOf(instruction)));
    }
  }
}

void inline_and_promote(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) restore_alignment_of_casts(function);
  label_pointers(program->module);
  EACH_ITEM(Value, function, functions) prepare_variables(program, function);
  EACH_ITEM(Value, function, functions) hold_scoped_scalars(function);
  module_run_passes(program->module, "function(mem2reg)");
  drop_unused_starts(program->module);
  EACH_ITEM(Value, function, functions) inline_widened_atomics(function);
  g_autoptr(GHashTable) costs = g_hash_table_new(NULL, NULL);
  EACH_ITEM(Value, function, functions) decide_inlining(program, function, costs);
  /* The inliner folds operations whose arguments are constants, by LLVM's rules. */
  define_clangs_results(program->module);
  restore_stringified_operands(program->module);
  mark_promises(program->module);
  hide_subscripts(program->module);
  module_run_passes(
      program->module,
      "always-inline,globaldce,function(lower-constant-intrinsics,lower-expect,mem2reg)");
  reveal_subscripts(program->module);
  EACH_FUNCTION(function, program->module) {
    if (!LLVMIsDeclaration(function)) empty_unreachable_blocks(function);
  }
  finish_labels(program->module);
  finish_promises(program->module);
  split_handles(program);
  release_scoped_scalars(program->module);
  finish_starts(program->module);
}
