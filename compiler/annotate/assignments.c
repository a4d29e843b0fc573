/* Under --cuemu-locals, a mark after each assignment to a scalar variable of the user's code.
 *
 * A trace must not change a run. So a mark names the value through metadata, as LLVM's own debug
 * intrinsics do. That follows the value through every pass but is no use of it, and so a product is
 * still fused, and an atomic's result is still unused. */
#include "abi/assignments.h"
#include "compiler/annotate/annotate.h"
#include "compiler/ir/debug_nodes.h"
#include "compiler/ir/program.h"

static bool is_unsigned(Value type) {
  while (type && tag_of(type) != TAG_BASE) type = base_of(type);
  size_t length = 0;
  const char *name = type ? LLVMDITypeGetName(LLVMValueAsMetadata(type), &length) : NULL;
  return length && g_strstr_len(name, (gssize)length, "unsigned");
}

static bool is_number(Type type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return (kind == LLVMIntegerTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) &&
         size_of(type) <= sizeof(uint64_t);
}

/* clang names the blocks of loops. */
static bool controls_loop(Value access) {
  const char *block = LLVMGetBasicBlockName(LLVMGetInstructionParent(access));
  return LLVMIsAStoreInst(access)
             ? g_str_has_prefix(block, "for.inc")
             : g_str_has_prefix(block, "for.cond") || g_str_has_prefix(block, "while.cond") ||
                   g_str_has_prefix(block, "do.cond");
}

static uint32_t last_line_in(Value function, LLVMMetadataRef block) {
  uint32_t last = 0;
  EACH_INSTRUCTION(instruction, function) {
    if (is_in_block(instruction, block)) last = larger(last, LLVMGetDebugLocLine(instruction));
  }
  return last;
}

/* A CuemuNamedLocal, as a string of metadata. */
static Value describe(Value alloca, LLVMMetadataRef variable) {
  enum { VARIABLE_TYPE = 3 };
  unsigned stores = 0, length;
  bool is_tested = false;
  EACH_USE(use, alloca) {
    stores += LLVMIsAStoreInst(LLVMGetUser(use)) != NULL;
    is_tested |= controls_loop(LLVMGetUser(use));
  }
  Value node = LLVMMetadataAsValue(context, variable);
  CuemuNamedLocal local = {LLVMDIVariableGetLine(variable),
                           last_line_in(function_of(alloca), LLVMDIVariableGetScope(variable)),
                           scalar_of(LLVMGetAllocatedType(alloca)), is_tested && stores > 1,
                           stores == 1};
  if (is_unsigned(part(node, VARIABLE_TYPE))) local.scalar = 'u' << 8 | (local.scalar & 0xff);
  g_autoptr(GString) bytes = g_string_new_len((const char *)&local, sizeof local);
  const char *name = local_name(variable, &length);
  const CuemuFile *file = site_in_file(LLVMDIVariableGetFile(variable), local.first_line).file;
  g_string_append_printf(bytes, "%.*s%c%s", (int)length, name, '\0', file ? file->path : "");
  return LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, bytes->str, bytes->len));
}

static void mark_stores(Value alloca, Value description) {
  EACH_USE(use, alloca) {
    Value store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (!store) continue;
    build_after(store);
    Value value = LLVMMetadataAsValue(context, LLVMValueAsMetadata(operand(store, 0)));
    set_metadata(CALL(VOID, ASSIGNMENT_MARK, value, description), UNCHECKED_METADATA, 1);
  }
}

/* clang keeps the parameter `n` in "n.addr". */
static bool is_home_of_parameter(LLVMMetadataRef variable, Value alloca) {
  unsigned length;
  const char *declared = local_name(variable, &length), *name = name_of(alloca);
  return length && strncmp(name, declared, length) == 0 && strcmp(name + length, ".addr") == 0 &&
         LLVMDIVariableGetScope(variable) == LLVMGetSubprogram(function_of(alloca));
}

/* A variable may hide another of the same name, whose block then holds all the uses of both. */
static LLVMMetadataRef variable_of(Value alloca, GPtrArray *variables) {
  unsigned first_use = UINT_MAX;
  EACH_USE(use, alloca) {
    unsigned line = LLVMGetDebugLocLine(LLVMGetUser(use));
    if (line) first_use = smaller(first_use, line);
  }
  LLVMMetadataRef found = NULL;
  EACH_ITEM(LLVMMetadataRef, variable, variables) {
    if (is_home_of_parameter(variable, alloca)) return variable;
    unsigned line = LLVMDIVariableGetLine(variable);
    if (line <= first_use && (!found || line >= LLVMDIVariableGetLine(found)) &&
        may_declare(variable, alloca))
      found = variable;
  }
  return found;
}

/* A variable whose address is taken could change unseen, so it is left out. */
void mark_assignments(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  EACH_ITEM(Value, function, functions) {
    if (!LLVMGetSubprogram(function) || is_library_function(function)) continue;
    g_autoptr(GPtrArray) variables = declared_variables(function);
    EACH_IN_BLOCK(alloca, LLVMGetEntryBasicBlock(function)) {
      if (!LLVMIsAAllocaInst(alloca) || !is_number(LLVMGetAllocatedType(alloca)) ||
          has_address_taken(alloca))
        continue;
      LLVMMetadataRef variable = variable_of(alloca, variables);
      if (variable) mark_stores(alloca, describe(alloca, variable));
    }
  }
}
