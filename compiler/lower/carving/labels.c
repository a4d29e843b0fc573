/* Until inlining is done, a label is a call. The inliner would fold an offset of 0 away. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/carving/carving.h"

#define LABEL_CALL "cuemu.label"

enum { DEEPEST_CALL = 3 };

typedef struct {
  const char *name;
  Type element; /* NULL if the function never indexes the pointer */
  uint32_t variable;
} Label;

static GArray *labels; /* from 1 */

static Label *label_entry(uint32_t number) { return &g_array_index(labels, Label, number); }

/* The type that the pointer is indexed with, here or in a function that it is passed to. */
static Type element_behind(Value pointer, unsigned depth) {
  Type element = NULL;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use), callee = callee_of(user);
    if (LLVMIsAGetElementPtrInst(user) && !label_of(user)) return LLVMGetGEPSourceElementType(user);
    if (accessed_pointer(user) == pointer) return accessed_type(user);
    if (!callee || !depth || !is_device_call(user)) continue;
    for (unsigned i = 0; !element && i < LLVMCountParams(callee); i++)
      if (operand(user, i) == pointer) element = element_behind(LLVMGetParam(callee, i), depth - 1);
  }
  return element;
}

static Type element_type(Value home) {
  Type element = NULL;
  EACH_USE(use, home) {
    if (!element && LLVMIsALoadInst(LLVMGetUser(use)))
      element = element_behind(LLVMGetUser(use), 0);
  }
  return element;
}

/* Whether the user has named this variable or struct member. The names of clang's temporaries and
 * of the copies of parameters contain a dot, except for "retval". */
static bool has_users_name(Value home) {
  bool is_member = LLVMIsAGetElementPtrInst(home) && operand_count(home) == 3 &&
                   LLVMGetTypeKind(LLVMGetGEPSourceElementType(home)) == LLVMStructTypeKind;
  const char *name = name_of(home);
  return (is_member || LLVMIsAAllocaInst(home)) && *name && !strchr(name, '.') &&
         strcmp(name, "retval") != 0;
}

/* A label would keep a smaller local variable, or a table of pointers, out of registers. */
static bool may_be_carved(Value pointer) {
  Value base = pointer_base(pointer);
  if (LLVMIsAGlobalVariable(base)) return !LLVMIsGlobalConstant(base);
  if (!LLVMIsAAllocaInst(base)) return !LLVMIsAConstant(base);
  Type type = LLVMGetAllocatedType(base);
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind && scalar_of(type);
}

/* `assigned` holds the variables that have been labelled. A pointer that is then moved on, or
 * swapped with another, keeps the name that it came with. */
static void label_store(Value store, GHashTable *assigned) {
  Value pointer = operand(store, 0), home = operand(store, 1);
  if (!is_pointer(pointer) || !has_users_name(home) || !may_be_carved(pointer) ||
      is_library_code(store))
    return;
  if (!g_hash_table_add(assigned, home) && LLVMIsALoadInst(pointer_base(pointer))) return;
  Label label = {g_strdup(name_of(home)), element_type(home), 0};
  g_array_append_val(labels, label);
  build_before(store);
  LLVMSetOperand(store, 0, CALL(PTR, LABEL_CALL, pointer, i32(labels->len - 1)));
}

void label_pointers(Module module) {
  g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
  labels = g_array_set_size(g_array_new(false, true, sizeof(Label)), 1);
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMIsAStoreInst(instruction)) label_store(instruction, assigned);
    }
  }
}

/* The builder would fold an offset from a constant, so the label starts from the call. */
static Value replace_by_offset(Value call) {
  build_before(call);
  Value label = LLVMBuildGEP2(builder, I8, call, (Value[]){i64(0)}, 1, "");
  set_metadata(label, LABEL_METADATA, LLVMConstIntGetZExtValue(operand(call, 1)));
  LLVMSetOperand(label, 0, operand(call, 0));
  replace_instruction(call, label);
  return label;
}

void finish_labels(Module module) {
  Value marker = LLVMGetNamedFunction(module, LABEL_CALL);
  if (!marker) return;
  g_autoptr(GPtrArray) made = g_ptr_array_new();
  EACH_USE(use, marker) g_ptr_array_add(made, LLVMGetUser(use));
  EACH_ITEM(Value, call, made) made->pdata[call_at] = replace_by_offset(call);
  LLVMDeleteFunction(marker);
  bool frees_local = false;
  EACH_ITEM(Value, label, made) {
    if (may_be_carved(label)) continue;
    frees_local |= LLVMIsAAllocaInst(pointer_base(label)) != NULL;
    replace_instruction(label, operand(label, 0));
  }
  if (frees_local) module_run_passes(module, "function(mem2reg)");
}

uint32_t variable_for_label(Program *program, Value label) {
  Label *entry = label_entry(label_of(label));
  if (entry->variable) return entry->variable;
  if (!entry->element) entry->element = element_behind(label, DEEPEST_CALL);
  Variable variable = {.abi = {.name = entry->name, .kind = VARIABLE_POINTER}};
  if (entry->element) {
    variable = variable_of_type(entry->name, VARIABLE_POINTER, LLVMArrayType2(entry->element, 0));
    variable.abi.scalar = scalar_of(entry->element);
  }
  return entry->variable = program_add_variable(program, variable);
}
