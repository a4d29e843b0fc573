/* Inline PTX, and the builtins that stand for PTX instructions. This runs after inlining, since
 * registers and the carry flag pass from one asm statement to the next. */
#include "compiler/lower/lower.h"
#include "compiler/lower/notes/notes.h"
#include "compiler/ptx/builtins.h"
#include "compiler/ptx/emit.h"

static void add_argument(PtxFunction *function, GArray *arguments, Type type, Value initial) {
  PtxArgument argument = {new_register(function, type), initial, NULL};
  if (initial) LLVMBuildStore(builder, initial, argument.home);
  g_array_append_val(arguments, argument);
}

static Value home_at(const GArray *arguments, unsigned at) {
  return g_array_index(arguments, PtxArgument, at).home;
}

static void add_outputs(PtxFunction *function, GArray *arguments, Type results) {
  if (!is_aggregate(results) && results != VOID) add_argument(function, arguments, results, NULL);
  for (unsigned i = 0; is_aggregate(results) && i < member_count(results); i++)
    add_argument(function, arguments, member_type(results, i), NULL);
}

static Value gather_outputs(const GArray *arguments, Type results) {
  if (results == VOID) return NULL;
  if (!is_aggregate(results)) return LLVMBuildLoad2(builder, results, home_at(arguments, 0), "");
  Value all = LLVMConstNull(results);
  for (unsigned i = 0; i < member_count(results); i++)
    all = LLVMBuildInsertValue(
        builder, all, LLVMBuildLoad2(builder, member_type(results, i), home_at(arguments, i), ""),
        i, "");
  return all;
}

/* Replaces each extraction from the asm's result by the output itself, so that every output keeps a
 * taint of its own. */
static void replace_with_outputs(Value call, const GArray *arguments) {
  EACH_USE(use, call) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsAExtractValueInst(user)) continue;
    Value home = home_at(arguments, *LLVMGetIndices(user));
    replace_instruction(user, LLVMBuildLoad2(builder, LLVMTypeOf(user), home, ""));
  }
  replace_instruction(call,
                      LLVMGetFirstUse(call) ? gather_outputs(arguments, LLVMTypeOf(call)) : NULL);
}

static char *copy_of(const char *(*get)(Value, size_t *), Value call) {
  size_t length;
  const char *start = get(LLVMGetCalledValue(call), &length);
  return g_strstrip(g_strndup(start, length));
}

static void lower_statement(PtxFunction *function, Value call) {
  g_autofree char *text = copy_of(LLVMGetInlineAsmAsmString, call);
  g_autofree char *list = copy_of(LLVMGetInlineAsmConstraintString, call);
  if (*text && strchr(list, '*'))
    fail_at(call, "inline PTX cannot have operands in memory (\"m\")");
  g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(PtxArgument));
  g_auto(GStrv) constraints = g_strsplit(list, ",", -1);
  add_outputs(function, arguments, LLVMTypeOf(call));
  unsigned outputs = arguments->len, next = 0;
  for (unsigned i = 0; i < outputs; i++)
    g_array_index(arguments, PtxArgument, i).place = accumulator_place(call, i);
  for (char **constraint = constraints; *constraint; constraint++) {
    if (**constraint == '~' || (**constraint == '=' && !strchr(*constraint, '*'))) continue;
    Value input = operand(call, next++);
    add_argument(function, arguments, LLVMTypeOf(input), input);
    guint64 tied; /* "+r" is an output, and an input that names it */
    if (!g_ascii_string_to_unsigned(*constraint, 10, 0, UINT_MAX, &tied, NULL) || tied >= outputs)
      continue;
    Value home = home_at(arguments, tied);
    LLVMBuildStore(builder, as_type(input, LLVMGetAllocatedType(home)), home);
  }
  ptx_emit_text(function, call, text, arguments);
  replace_with_outputs(call, arguments);
}

static void lower_builtin(PtxFunction *function, Value call, const char *text) {
  g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(PtxArgument));
  add_outputs(function, arguments, is_kind(call, LLVMVoidTypeKind) ? I32 : LLVMTypeOf(call));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    add_argument(function, arguments, LLVMTypeOf(operand(call, i)), operand(call, i));
  ptx_emit_text(function, call, text, arguments);
  replace_with_outputs(call, arguments);
}

/* Maps each NVVM intrinsic to its PTX, or to NULL if lower_calls handles it. */
static GHashTable *builtin_texts(Module module) {
  GHashTable *texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  EACH_FUNCTION(function, module) {
    if (g_str_has_prefix(name_of(function), "llvm.nvvm."))
      g_hash_table_insert(texts, function,
                          ptx_of_builtin(name_of(function) + strlen("llvm.nvvm.")));
  }
  return texts;
}

/* Returns whether the function had any PTX. */
static bool lower_function(Value function, GHashTable *builtins) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  EACH_INSTRUCTION(call, function) {
    if (is_assembly(call) || g_hash_table_lookup(builtins, callee_of(call)))
      g_ptr_array_add(found, call);
  }
  g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
  PtxFunction state = {function, scopes, NULL};
  EACH_ITEM(Value, call, found) {
    build_before(call);
    if (is_assembly(call))
      lower_statement(&state, call);
    else
      lower_builtin(&state, call, g_hash_table_lookup(builtins, callee_of(call)));
  }
  return found->len;
}

void lower_assembly(Program *program) {
  g_autoptr(GHashTable) builtins = builtin_texts(program->module);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  bool any = false;
  EACH_ITEM(Value, function, functions) any |= lower_function(function, builtins);
  if (any) module_run_passes(program->module, "function(mem2reg)");
}
