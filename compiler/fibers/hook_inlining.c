/* Decides which accesses get their check inline. The others call a copy of the hook that is made
 * for their size and alignment, which takes about twice the instructions.
 *
 * Each inlined check adds a dozen blocks, and the time to optimise a function and to allocate its
 * registers grows with the square of its blocks. So each function has a budget. Where
 * that does not cover every access, it goes to the innermost loops. */
#include "compiler/fibers/engine.h"
#include "compiler/ir/long_code.h"
#include "compiler/ir/loops.h"
#include "compiler/lower/library_code.h"

enum { MOST_PARAMETERS = 8 };

/* How many accesses may have been inlined before one that is in a loop, or before any other. */
typedef struct {
  unsigned in_loops, anywhere;
} Budget;

static const Budget for_function = {256, 128};

typedef struct {
  const char *name;
  unsigned first_fixed, fixed_count; /* the parameters that hold the size and the alignment */
} AccessHook;

static const AccessHook hooks[] = {
    {"hook_read", 2, 2},         {"hook_write", 2, 2},         {"hook_read_shared", 4, 2},
    {"hook_write_shared", 4, 2}, {"hook_read_view", 3, 2},     {"hook_read_input", 3, 2},
    {"hook_write_view", 3, 2},   {"hook_carved_read", 1, 1},   {"hook_carved_write", 1, 1},
    {"hook_read_element", 4, 2}, {"hook_write_element", 4, 2},
};

typedef struct {
  Value call;
  const AccessHook *hook;
  unsigned depth; /* of loops */
} Access;

static const AccessHook *hook_called_by(Value instruction) {
  for (size_t i = 0; calls_prefix(instruction, "hook_") && i < G_N_ELEMENTS(hooks); i++)
    if (calls(instruction, hooks[i].name)) return &hooks[i];
  return NULL;
}

static bool is_fixed(const Access *access, unsigned at) {
  return at - access->hook->first_fixed < access->hook->fixed_count &&
         LLVMIsAConstantInt(operand(access->call, at));
}

static char *copy_name(const Access *access) {
  GString *name = g_string_new(access->hook->name);
  g_string_append(name, ".for");
  for (unsigned i = 0; i < LLVMGetNumArgOperands(access->call); i++)
    if (is_fixed(access, i))
      g_string_append_printf(name, ".%u=%llu", i,
                             LLVMConstIntGetZExtValue(operand(access->call, i)));
  return g_string_free(name, false);
}

static Value add_copy(Module module, const Access *access, const char *name) {
  Value call = access->call, arguments[MOST_PARAMETERS];
  Type types[MOST_PARAMETERS];
  unsigned all = LLVMGetNumArgOperands(call), count = 0;
  for (unsigned i = 0; i < all; i++)
    if (!is_fixed(access, i)) types[count++] = LLVMTypeOf(operand(call, i));
  Value copy =
      LLVMAddFunction(module, name, LLVMFunctionType(LLVMTypeOf(call), types, count, false));
  add_function_attribute(copy, "noinline");
  add_function_attribute(copy, "nounwind");
  add_function_attribute(copy, "noredzone"); /* for those that switch fibers */
  make_internal(copy);
  for (unsigned i = 0, next = 0; i < all; i++)
    arguments[i] = is_fixed(access, i) ? operand(call, i) : LLVMGetParam(copy, next++);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, copy, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  Value result = build_call(NULL, access->hook->name, arguments, all);
  LLVMBuildRet(builder, is_kind(result, LLVMVoidTypeKind) ? NULL : result);
  return copy;
}

static void call_out_of_line(Module module, const Access *access) {
  g_autofree char *name = copy_name(access);
  if (!LLVMGetNamedFunction(module, name)) add_copy(module, access, name);
  Value arguments[MOST_PARAMETERS];
  unsigned count = 0;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(access->call); i++)
    if (!is_fixed(access, i)) arguments[count++] = operand(access->call, i);
  build_before(access->call);
  replace_instruction(access->call, build_call(NULL, name, arguments, count));
}

static unsigned depth_of(const GPtrArray *loops, Value instruction) {
  unsigned depth = 0;
  EACH_ITEM(const Loop *, loop, loops) depth += loop_contains(loop, instruction);
  return depth;
}

static int deepest_first(const void *a, const void *b) {
  return three_way((*(Access *const *)b)->depth, (*(Access *const *)a)->depth);
}

/* Has the accesses that the budget does not cover call out of line. */
static void spend(Module module, GPtrArray *accesses, Budget budget) {
  g_ptr_array_sort(accesses, deepest_first);
  unsigned kept = 0;
  EACH_ITEM(const Access *, access, accesses) {
    if (kept < (access->depth ? budget.in_loops : budget.anywhere))
      kept++;
    else
      call_out_of_line(module, access);
  }
}

static GPtrArray *accesses_in(Value function) {
  GPtrArray *accesses = g_ptr_array_new();
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_INSTRUCTION(call, function) {
    const AccessHook *hook = hook_called_by(call);
    if (hook)
      g_ptr_array_add(accesses,
                      g_memdup2(&(Access){call, hook, depth_of(loops, call)}, sizeof(Access)));
  }
  return accesses;
}

void outline_handoffs(Module module, Value function) {
  static const AccessHook handoffs[] = {{"hook_barrier", 0, 0}, {"hook_warp", 0, 0}};
  EACH_INSTRUCTION(call, function) {
    for (size_t i = 0; i < G_N_ELEMENTS(handoffs); i++) {
      if (!calls(call, handoffs[i].name)) continue;
      call_out_of_line(module, &(Access){call, &handoffs[i], 0});
      break;
    }
  }
}

void choose_inlined_hooks(const Program *program, Module module, const GPtrArray *functions) {
  for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
    add_function_attribute(LLVMGetNamedFunction(module, hooks[i].name),
                           program->options.debug ? "noinline" : "alwaysinline");
  if (program->options.debug) return;
  EACH_ITEM(Value, function, functions) {
    g_autoptr(GPtrArray) accesses = accesses_in(function);
    if (accesses->len > for_function.anywhere) set_function_tag(function, LONG_TAG, "");
    /* A hook that is inlined and then not optimised is slower than the call. */
    bool is_optimised = !is_spared(function) && !is_huge(function);
    spend(module, accesses, is_optimised ? for_function : (Budget){0});
  }
}
