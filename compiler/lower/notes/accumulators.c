/* The accumulators of a wgmma get their values only at its wait. They are kept in memory, so that
 * the machine can tell them by their addresses. Until inlining is done, a call pins each there. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/notes/notes.h"

#define PIN "cuemu.accumulator"

static bool assembly_has(Value call, const char *text) {
  size_t length;
  const char *source = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
  return *text ? g_strstr_len(source, (gssize)length, text) != NULL : !length;
}

static bool is_product(Value instruction) {
  return is_assembly(instruction) && assembly_has(instruction, "wgmma.mma_async");
}

/* NULL unless `output` is a register of an asm's result that is only stored. */
static Value place_of(Value output) {
  LLVMUseRef use = LLVMIsAExtractValueInst(output) ? LLVMGetFirstUse(output) : NULL;
  Value store = use && !LLVMGetNextUse(use) ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
  return store && size_of(LLVMTypeOf(output)) == 4 ? operand(store, 1) : NULL;
}

void pin_accumulators(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(call, function) {
      if (!is_product(call)) continue;
      build_before(call);
      EACH_USE(use, call) {
        Value place = place_of(LLVMGetUser(use));
        if (place) CALL(VOID, PIN, place);
      }
    }
  }
}

/* clang computes the addresses of all outputs before the statement, and a pinned variable keeps the
 * store that follows it. */
Value accumulator_place(Value assembly, unsigned output) {
  if (!is_product(assembly)) return NULL;
  EACH_USE(use, assembly) {
    Value user = LLVMGetUser(use), place = place_of(user);
    if (place && *LLVMGetIndices(user) == output) return place;
  }
  return NULL;
}

/* ---- Uses ---- */

typedef struct {
  GHashTable *variables;
  bool cross_calls; /* some belong to a caller that the wgmma was not inlined into */
} Accumulators;

static bool may_be_accumulator(const Accumulators *all, Value pointer) {
  Value root = pointer_root(pointer);
  if (g_hash_table_contains(all->variables, root)) return true;
  if (!all->cross_calls) return false;
  if (LLVMIsAArgument(root)) return !function_tag(LLVMGetParamParent(root), KERNEL_TAG);
  return LLVMIsAAllocaInst(root) && is_aggregate(LLVMGetAllocatedType(root));
}

/* A GPU's compiler turns a copy to another variable into nothing, and so does an empty asm. The
 * next wgmma may build on accumulators that are in flight. */
static bool only_passes_on(Value user) {
  if (is_assembly(user)) return is_product(user) || assembly_has(user, "");
  if (LLVMIsAStoreInst(user)) return LLVMIsAAllocaInst(pointer_root(operand(user, 1)));
  return LLVMIsAPHINode(user) || LLVMIsAReturnInst(user) || LLVMIsAInsertValueInst(user) ||
         is_device_call(user);
}

static bool is_consumed(Value value) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsABitCastInst(user) ? is_consumed(user) : !only_passes_on(user)) return true;
  }
  return false;
}

/* The address whose value the instruction needs or replaces; else NULL. */
static Value used_address(Value instruction) {
  if (LLVMIsALoadInst(instruction))
    return is_consumed(instruction) ? operand(instruction, 0) : NULL;
  if (is_memory_fill(instruction)) return operand(instruction, 0);
  if (is_memory_copy(instruction))
    return LLVMIsAAllocaInst(pointer_root(operand(instruction, 0))) ? NULL
                                                                    : operand(instruction, 1);
  Value value = LLVMIsAStoreInst(instruction) ? operand(instruction, 0) : NULL;
  return value && (LLVMIsAConstant(value) || LLVMIsABinaryOperator(value)) ? operand(instruction, 1)
                                                                           : NULL;
}

static void note_uses_in(const Accumulators *all, Value function) {
  EACH_INSTRUCTION(instruction, function) {
    Value address = used_address(instruction);
    if (!address || !LLVMInstructionGetDebugLoc(instruction) ||
        metadata_of(instruction, UNCHECKED_METADATA) || !may_be_accumulator(all, address))
      continue;
    build_before(instruction);
    CALL(VOID, "__cuemu_note_accumulator_use", address);
  }
}

void note_accumulator_uses(Program *program) {
  Value pin = LLVMGetNamedFunction(program->module, PIN);
  if (!pin) return;
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  Accumulators all = {variables, false};
  EACH_USE(use, pin) {
    Value root = pointer_root(operand(LLVMGetUser(use), 0));
    if (LLVMIsAAllocaInst(root))
      g_hash_table_add(variables, root);
    else
      all.cross_calls = true;
    LLVMInstructionEraseFromParent(LLVMGetUser(use));
  }
  LLVMDeleteFunction(pin);
  EACH_FUNCTION(function, program->module) note_uses_in(&all, function);
}
