/* Under -G, telling the debugger where device variables, shared arrays and threadIdx are.
 *
 * All are described as static variables with a computed address, so that a watchpoint on one
 * outlives the thread that it was set in. DWARF expressions from LLVM can start only at the global
 * that they are attached to, so each gets an anchor, which points to abi/debugger.h's symbol. */
#include "abi/debugger.h"
#include "compiler/lower/debug/debug_info.h"

enum {
  OP_DEREF = 0x06,
  OP_CONSTU = 0x10,
  OP_DIV = 0x1b,
  OP_MINUS = 0x1c,
  OP_PLUS_UCONST = 0x23,
  OP_DEREF_SIZE = 0x94,
  OP_PUSH_OBJECT_ADDRESS = 0x97,
  OP_STACK_VALUE = 0x9f
};
/* Positions of operands. */
enum { EXPRESSION_OF_GLOBAL = 1, COUNT_OF_SUBRANGE = 0, GLOBALS_OF_UNIT = 6, PARENT_OF_SCOPE = 1 };

#define EXPRESSION(describer, ...)                                                                 \
  LLVMDIBuilderCreateExpression((describer)->maker, (uint64_t[]){__VA_ARGS__},                     \
                                sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
/* From an anchor to the address of a member of CuemuNow. */
#define TO_MEMBER_AT(offset) OP_DEREF, OP_DEREF, OP_PLUS_UCONST, (offset)

typedef struct {
  Node entry; /* NULL if clang made none */
  Type type;
} Declaration;

static GArray *declarations; /* by variable */

typedef struct {
  Program *program;
  LLVMDIBuilderRef maker;
  Value debugged;
  GPtrArray *anchors;
} Describer;

static unsigned debug_kind(void) { return LLVMGetMDKindIDInContext(context, "dbg", strlen("dbg")); }

void remember_declaration(uint32_t variable, Value global) {
  if (!declarations) declarations = g_array_new(false, true, sizeof(Declaration));
  g_array_set_size(declarations, variable + 1);
  Declaration *declaration = &g_array_index(declarations, Declaration, variable);
  *declaration = (Declaration){.type = LLVMGlobalGetValueType(global)};
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  for (unsigned i = 0; i < count; i++)
    if (LLVMValueMetadataEntriesGetKind(entries, i) == debug_kind())
      declaration->entry = LLVMValueMetadataEntriesGetMetadata(entries, i);
  LLVMDisposeValueMetadataEntries(entries);
}

static Value as_value(Node node) { return LLVMMetadataAsValue(context, node); }

/* External, since each engine's module has to reach it until all are linked. */
static Value add_exposed(const Describer *describer, Value initializer, const char *name) {
  Value global = add_constant(describer->program->module, initializer, name);
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
  return global;
}

static Value new_anchor(const Describer *describer) {
  Value anchor = add_exposed(describer, describer->debugged, "cuemu.anchor");
  g_ptr_array_add(describer->anchors, anchor);
  return anchor;
}

static void locate(Node entry, Value global, Node expression) {
  LLVMReplaceMDNodeOperandWith(as_value(entry), EXPRESSION_OF_GLOBAL, expression);
  LLVMGlobalSetMetadata(global, debug_kind(), entry);
}

static void add_to_unit(Node unit, Node entry) {
  Value old = operand(as_value(unit), GLOBALS_OF_UNIT);
  unsigned count = old ? LLVMGetMDNodeNumOperands(old) : 0;
  g_autofree Node *entries = g_new(Node, count + 1);
  for (unsigned i = 0; i < count; i++) entries[i] = LLVMValueAsMetadata(operand(old, i));
  entries[count] = entry;
  LLVMReplaceMDNodeOperandWith(as_value(unit), GLOBALS_OF_UNIT,
                               LLVMMDNodeInContext2(context, entries, count + 1));
}

static void declare(const Describer *describer, Node unit, Node scope, const char *name, Node type,
                    Node expression) {
  Node entry = LLVMDIBuilderCreateGlobalVariableExpression(
      describer->maker, scope, name, strlen(name), "", 0, LLVMDIScopeGetFile(scope), 0, type, true,
      expression, NULL, 0);
  LLVMGlobalSetMetadata(new_anchor(describer), debug_kind(), entry);
  add_to_unit(unit, entry);
}

static void declare_indices(const Describer *describer, Node unit) {
  static const struct {
    const char *name;
    size_t offset;
  } members[] = {{"blockIdx", offsetof(CuemuNow, block_index)},
                 {"blockDim", offsetof(CuemuNow, block_dim)},
                 {"gridDim", offsetof(CuemuNow, grid_dim)}};
  Node type = index_type(describer->maker, LLVMDIScopeGetFile(unit), "cuemu_index");
  for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
    declare(describer, unit, unit, members[i].name, type,
            EXPRESSION(describer, TO_MEMBER_AT(members[i].offset)));
  declare(describer, unit, unit, "threadIdx", type,
          EXPRESSION(describer, TO_MEMBER_AT(offsetof(CuemuNow, thread)), OP_DEREF, OP_PLUS_UCONST,
                     offsetof(CuemuThread, index)));
  declare(describer, unit, unit, "warpSize", integer_type(describer->maker, 32, false),
          EXPRESSION(describer, OP_CONSTU, 32, OP_STACK_VALUE));
}

static void locate_variable(const Describer *describer, uint32_t number) {
  const CuemuVariable *variable = &program_variable(describer->program, number)->abi;
  Node entry = g_array_index(declarations, Declaration, number).entry;
  Module module = describer->program->module;
  g_autofree char *slot = slot_name(number), *image = image_name(number);
  if (!entry) return;
  if (variable->kind == VARIABLE_SHARED) {
    locate(entry, new_anchor(describer),
           EXPRESSION(describer, TO_MEMBER_AT(offsetof(CuemuNow, shared)), OP_DEREF, OP_PLUS_UCONST,
                      variable->offset));
  } else if (LLVMGetNamedGlobal(module, slot)) {
    LLVMGlobalEraseMetadata(LLVMGetNamedGlobal(module, image), debug_kind());
    locate(entry, LLVMGetNamedGlobal(module, slot), EXPRESSION(describer, OP_DEREF));
  } else if (LLVMGetNamedGlobal(module, image)) {
    locate(entry, LLVMGetNamedGlobal(module, image),
           LLVMDIBuilderCreateExpression(describer->maker, NULL, 0));
  }
}

/* ---- extern __shared__ arrays ---- */

static Node array_of_launched_length(const Describer *describer, Node element, uint64_t size) {
  Node range = LLVMDIBuilderGetOrCreateSubrange(describer->maker, 0, INT64_MAX);
  LLVMReplaceMDNodeOperandWith(as_value(range), COUNT_OF_SUBRANGE,
                               EXPRESSION(describer, OP_PUSH_OBJECT_ADDRESS, OP_CONSTU,
                                          DYNAMIC_SIZE_BELOW, OP_MINUS, OP_DEREF_SIZE,
                                          DYNAMIC_SIZE_BELOW, OP_CONSTU, larger(1, size), OP_DIV));
  return LLVMDIBuilderCreateArrayType(describer->maker, 0, 0, element, &range, 1);
}

/* Declares an extern __shared__ array in the function, and once at file scope too, so that gdb also
 * finds it in the function's callers. */
static void declare_dynamic(const Describer *describer, uint32_t number, Node function,
                            unsigned line, GHashTable *seen) {
  const char *name = program_variable(describer->program, number)->abi.name;
  Type type = g_array_index(declarations, Declaration, number).type;
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
  Node unit = operand_of_kind(function, LLVMDICompileUnitMetadataKind);
  if (!unit || !LLVMTypeIsSized(type)) return;
  Node element = dynamic_element_type(describer->maker, function, line, name, type);
  Node array = array_of_launched_length(describer, element, size_of(type));
  Node location = EXPRESSION(describer, TO_MEMBER_AT(offsetof(CuemuNow, shared)), OP_DEREF,
                             OP_PLUS_UCONST, DYNAMIC_POINTER_AT, OP_DEREF);
  declare(describer, unit, function, name, array, location);
  if (g_hash_table_add(seen, unit)) declare(describer, unit, unit, name, array, location);
}

static Node function_around(Node location) {
  Node scope = LLVMDILocationGetScope(location);
  while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
    scope = LLVMValueAsMetadata(operand(as_value(scope), PARENT_OF_SCOPE));
  return scope;
}

/* Declares the array in each function that uses `value`, inlined ones included. */
static void declare_at_uses(const Describer *describer, uint32_t number, Value value,
                            GHashTable *seen) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    Node location = LLVMInstructionGetDebugLoc(user);
    if (location && LLVMDILocationGetLine(location)) {
      if (g_hash_table_add(seen, function_around(location)))
        declare_dynamic(describer, number, function_around(location),
                        LLVMDILocationGetLine(location), seen);
    } else if (g_hash_table_add(seen, user)) {
      declare_at_uses(describer, number, user, seen);
    }
  }
}

static void declare_dynamic_everywhere(const Describer *describer, uint32_t number) {
  Value placeholder = LLVMGetNamedFunction(describer->program->module, VARIABLE_PLACEHOLDER);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  if (!placeholder) return;
  EACH_USE(use, placeholder) {
    if (variable_number(LLVMGetUser(use)) == number)
      declare_at_uses(describer, number, LLVMGetUser(use), seen);
  }
}

/* ---- The pass ---- */

static void touch(Value anchors) {
  Value load = LLVMBuildLoad2(builder, I8, anchors, "");
  LLVMSetVolatile(load, true);
  set_metadata(load, UNCHECKED_METADATA, 1);
}

/* Adds dummy reads of the anchors, so that linking does not drop them. A read after each barrier
 * also keeps a waiting thread's return address on the barrier's line, so that gdb's `next` does not
 * skip the following line. */
static void use_anchors(const Describer *describer) {
  Value anchors = add_exposed(
      describer, LLVMConstArray2(PTR, (Value *)describer->anchors->pdata, describer->anchors->len),
      "cuemu.anchors");
  EACH_FUNCTION(function, describer->program->module) {
    EACH_INSTRUCTION(instruction, function) {
      if (!calls(instruction, "__cuemu_barrier") && !calls(instruction, "__cuemu_warp")) continue;
      build_after(instruction);
      touch(anchors);
    }
    if (!function_tag(function, KERNEL_TAG)) continue;
    build_at_entry(function);
    touch(anchors);
  }
}

void describe_variables(Program *program) {
  if (!program->options.debug) return;
  Module module = program->module;
  unsigned unit_count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
  g_autofree Value *units = g_new(Value, unit_count + 1);
  LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", units);
  g_autoptr(GPtrArray) anchors = g_ptr_array_new();
  Describer describer = {program, LLVMCreateDIBuilder(module),
                         LLVMAddGlobal(module, I8, DEBUGGER_SYMBOL), anchors};
  for (unsigned i = 0; i < unit_count; i++)
    declare_indices(&describer, LLVMValueAsMetadata(units[i]));
  for (uint32_t number = 1; declarations && number < declarations->len; number++) {
    if (program_variable(program, number)->abi.kind == VARIABLE_DYNAMIC_SHARED)
      declare_dynamic_everywhere(&describer, number);
    else
      locate_variable(&describer, number);
  }
  use_anchors(&describer);
  LLVMDisposeDIBuilder(describer.maker);
}
