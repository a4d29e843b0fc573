/* Numbers the module's global variables. A constant that only device code can see stays in the
 * executable, as a literal. Every other variable gets its storage at run time, and the module keeps
 * only its image, the initial bytes. */
#include "compiler/lower/debug/debug_info.h"
#include "compiler/lower/lower.h"

#define RAW_STORAGE_SUFFIX "__cuemu" /* see dialect.c */

static bool in_section(Value global, const char *section) {
  return g_strcmp0(LLVMGetSection(global), section) == 0;
}

static VariableKind kind_of(Value global) {
  if (in_section(global, SHARED_SECTION))
    return LLVMIsDeclaration(global) ? VARIABLE_DYNAMIC_SHARED : VARIABLE_SHARED;
  if (in_section(global, MANAGED_SECTION)) return VARIABLE_MANAGED;
  bool is_hidden =
      LLVMGetLinkage(global) != LLVMExternalLinkage || g_str_has_prefix(name_of(global), "_ZT");
  if (LLVMIsGlobalConstant(global) && !LLVMIsExternallyInitialized(global) && is_hidden)
    return VARIABLE_LITERAL;
  return in_section(global, CONSTANT_SECTION) ? VARIABLE_CONSTANT : VARIABLE_DEVICE;
}

/* "kernel(int*)::tile" is "tile", and so is clang's "__const.kernel.tile". */
static char *source_name(const char *symbol) {
  if (*symbol == '.' || g_str_has_prefix(symbol, "cuemu.") || g_str_has_prefix(symbol, "_ZT"))
    return g_strdup("");
  if (g_str_has_prefix(symbol, "__const.")) return g_strdup(strrchr(symbol, '.') + 1);
  char *name = demangle(symbol), *start = name;
  int depth = 0;
  for (char *at = name; *at; at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    if (depth <= 0 && at[0] == ':' && at[1] == ':') start = at + 2;
  }
  if (g_str_has_suffix(start, RAW_STORAGE_SUFFIX))
    start[strlen(start) - strlen(RAW_STORAGE_SUFFIX)] = '\0';
  return start;
}

static void add_variable(Program *program, Value global) {
  VariableKind kind = kind_of(global);
  if (LLVMIsDeclaration(global) && kind != VARIABLE_DYNAMIC_SHARED)
    fail("the device variable '%s' is not defined in this file; if another file defines it, build "
         "with -rdc=true",
         demangle(name_of(global)));
  Variable variable =
      variable_of_type(source_name(name_of(global)), kind, LLVMGlobalGetValueType(global));
  variable.abi.symbol = g_strdup(name_of(global));
  variable.abi.scalar = scalar_of(LLVMGlobalGetValueType(global));
  variable.alignment = LLVMGetAlignment(global);
  uint32_t number = program_add_variable(program, variable);
  remember_declaration(number, global);
  g_autofree char *name = image_name(number);
  set_name(global, name);
}

/* Whether the constant holds the address of a variable that gets its storage at run time. */
static bool needs_storage(const Program *program, Value constant, GHashTable *known) {
  if (!LLVMIsAConstant(constant) || LLVMIsAFunction(constant)) return false;
  void *answer;
  if (g_hash_table_lookup_extended(known, constant, NULL, &answer)) return answer;
  g_hash_table_insert(known, constant, NULL);
  uint32_t number = variable_number(constant);
  bool needs = number && program_variable(program, number)->abi.kind != VARIABLE_LITERAL;
  for (unsigned i = 0; !needs && i < operand_count(constant); i++)
    needs = needs_storage(program, operand(constant, i), known);
  if (needs) g_hash_table_insert(known, constant, constant);
  return needs;
}

typedef struct {
  const Program *program;
  Value function;
  GHashTable *known, *built;
} Rewriter;

static Value rebuild(Rewriter *rewriter, Value constant);

static Value rebuild_expression(Rewriter *rewriter, Value expression) {
  g_autofree Value *parts = g_new0(Value, operand_count(expression));
  for (unsigned i = 0; i < operand_count(expression); i++)
    parts[i] = rebuild(rewriter, operand(expression, i));
  return build_expression(expression, parts);
}

/* A literal that holds such addresses, as for `float *buffers[] = {a, b}`, is built on the stack
 * instead. */
static Value rebuild_global(Rewriter *rewriter, Value global) {
  uint32_t number = variable_number(global);
  const Variable *variable = program_variable(rewriter->program, number);
  if (variable->abi.kind != VARIABLE_LITERAL) return CALL(PTR, VARIABLE_PLACEHOLDER, i32(number));
  Value table = build_alloca(rewriter->function, LLVMGlobalGetValueType(global),
                             larger(8, variable->alignment), variable->abi.name);
  g_hash_table_insert(rewriter->built, global, table);
  set_metadata(LLVMBuildStore(builder, rebuild(rewriter, LLVMGetInitializer(global)), table),
               UNCHECKED_METADATA, 1);
  return table;
}

static Value rebuild(Rewriter *rewriter, Value constant) {
  if (!needs_storage(rewriter->program, constant, rewriter->known)) return constant;
  Value value = g_hash_table_lookup(rewriter->built, constant);
  if (value) return value;
  if (LLVMIsAGlobalVariable(constant)) {
    value = rebuild_global(rewriter, constant);
  } else if (LLVMIsAConstantExpr(constant)) {
    value = rebuild_expression(rewriter, constant);
  } else {
    value = LLVMConstNull(LLVMTypeOf(constant));
    for (unsigned i = 0; i < operand_count(constant); i++)
      value = LLVMBuildInsertValue(builder, value, rebuild(rewriter, operand(constant, i)), i, "");
  }
  g_hash_table_insert(rewriter->built, constant, value);
  return value;
}

static void rewrite_uses(const Program *program, Value function, GHashTable *known) {
  g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
  Rewriter rewriter = {program, function, known, built};
  build_at_entry(function);
  EACH_INSTRUCTION(instruction, function) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
      if (needs_storage(program, operand(instruction, i), known))
        LLVMSetOperand(instruction, i, rebuild(&rewriter, operand(instruction, i)));
  }
}

static bool is_in_an_image(Value constant) {
  EACH_USE(use, constant) {
    if (LLVMIsAGlobalVariable(LLVMGetUser(use)) ||
        (LLVMIsAConstant(LLVMGetUser(use)) && is_in_an_image(LLVMGetUser(use))))
      return true;
  }
  return false;
}

/* External, since each engine's module has to reach them until all are linked. */
static void expose(Value global) {
  make_internal(global);
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
  LLVMSetSection(global, "");
}

static void assign_storage(Program *program, uint32_t number, GHashTable *known) {
  Variable *variable = program_variable(program, number);
  g_autofree char *name = image_name(number), *slot = slot_name(number);
  Value image = LLVMGetNamedGlobal(program->module, name);
  VariableKind kind = variable->abi.kind;
  if (kind == VARIABLE_SHARED || kind == VARIABLE_DYNAMIC_SHARED) {
    LLVMReplaceAllUsesWith(image, LLVMConstNull(PTR));
    LLVMDeleteGlobal(image);
    return;
  }
  expose(image);
  variable->has_image =
      kind == VARIABLE_LITERAL || !LLVMIsNull(LLVMGetInitializer(image)) || is_in_an_image(image);
  if (kind == VARIABLE_LITERAL) return;
  variable->abi.points_to_images = needs_storage(program, LLVMGetInitializer(image), known);
  if (!variable->has_image) make_internal(image);
  Value address = add_constant(program->module, LLVMConstNull(PTR), slot);
  LLVMSetGlobalConstant(address, false);
  expose(address);
}

void lower_variables(Program *program) {
  EACH_GLOBAL(global, program->module) add_variable(program, global);
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) rewrite_uses(program, function, known);
  for (uint32_t number = 1; number < program->variables->len; number++) {
    g_hash_table_remove_all(known); /* deleting a global frees the constants that use it */
    assign_storage(program, number, known);
  }
}
