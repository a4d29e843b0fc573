/* What each value of a function is computed from. */
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/context/context.h"

enum { LANE_BITS = 5 };
/* These hold only as long as different numbers give different values. */
enum { OF_A_NUMBERING = INPUT_GRID_WIDE | INPUT_SHORT_STRIDE };

unsigned inputs_of(const Survey *survey, Value value) {
  if (LLVMIsAArgument(value)) return function_tag(survey->function, KERNEL_TAG) ? 0 : INPUT_UNKNOWN;
  return GPOINTER_TO_UINT(g_hash_table_lookup(survey->inputs, value));
}

static unsigned of_register(Value which) {
  if (!LLVMIsAConstantInt(which)) return INPUT_UNKNOWN;
  uint64_t number = LLVMConstIntGetZExtValue(which);
  if (number < CUEMU_BLOCK_IDX) return 1U << number;
  if (number < CUEMU_BLOCK_DIM) return 1U << number | INPUT_GRID_WIDE;
  return number == CUEMU_THREAD_RANK ? INPUT_THREAD : 0;
}

static unsigned of_operands(const Survey *survey, Value instruction) {
  unsigned inputs = 0;
  for (unsigned i = 0; i < operand_count(instruction); i++)
    inputs |= inputs_of(survey, operand(instruction, i));
  return inputs;
}

static unsigned of_load(const Survey *survey, Value load) {
  Value pointer = accessed_pointer(load);
  if (LLVMIsAAllocaInst(pointer_base(pointer))) return INPUT_UNKNOWN;
  return (inputs_of(survey, pointer) & ~(OF_A_NUMBERING | INPUT_NARROW_PRODUCT)) | INPUT_MEMORY;
}

static bool is_constant(Value value, uint64_t number) {
  return LLVMIsAConstantInt(value) && size_of(LLVMTypeOf(value)) <= sizeof number &&
         LLVMConstIntGetZExtValue(value) == number;
}

static bool splits_into_warps(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMAnd: return is_constant(operand(instruction, 1), WARP_SIZE - 1);
  case LLVMLShr:
  case LLVMAShr: return is_constant(operand(instruction, 1), LANE_BITS);
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem: return is_constant(operand(instruction, 1), WARP_SIZE);
  default: return false;
  }
}

/* In `out[i + k]`, the loop over k explains why two threads meet. */
static bool has_other_loop(const Survey *survey, Value instruction) {
  for (unsigned i = 0; i < operand_count(instruction); i++) {
    unsigned inputs = inputs_of(survey, operand(instruction, i));
    if (inputs & INPUT_LOOP && !(inputs & INPUT_GRID_WIDE)) return true;
  }
  return false;
}

static unsigned of_operation(const Survey *survey, Value instruction) {
  unsigned inputs = of_operands(survey, instruction);
  if (inputs & INPUT_THREAD && splits_into_warps(instruction)) inputs |= INPUT_LANE;
  if (inputs & INPUT_SHORT_STRIDE && has_other_loop(survey, instruction))
    inputs &= ~INPUT_SHORT_STRIDE;
  switch (opcode_of(instruction)) {
  case LLVMMul:
  case LLVMShl: return LLVMTypeOf(instruction) == I32 ? inputs | INPUT_NARROW_PRODUCT : inputs;
  case LLVMSub:
    return inputs_of(survey, operand(instruction, 1)) & INPUT_BLOCK ? inputs & ~OF_A_NUMBERING
                                                                    : inputs;
  case LLVMAdd:
  case LLVMSExt:
  case LLVMZExt:
  case LLVMTrunc:
  case LLVMPHI:
  case LLVMAddrSpaceCast:
  case LLVMGetElementPtr: return inputs;
  default: return inputs & ~OF_A_NUMBERING;
  }
}

/* A step of 1 is left out, since a loop over all later elements has it on purpose. */
static bool may_be_short_step(Value value) {
  value = without_casts(value);
  if (LLVMIsAConstantInt(value))
    return size_of(LLVMTypeOf(value)) <= sizeof(int64_t) && LLVMConstIntGetSExtValue(value) > 1;
  if (!calls(value, "__cuemu_register") || !LLVMIsAConstantInt(operand(value, 0))) return false;
  uint64_t number = LLVMConstIntGetZExtValue(operand(value, 0));
  return number >= CUEMU_BLOCK_DIM && number < CUEMU_THREAD_RANK;
}

static bool has_short_stride(const Survey *survey, Value phi) {
  if (LLVMCountIncoming(phi) != 2) return false;
  for (unsigned at = 0; at < 2; at++) {
    Value next = without_casts(LLVMGetIncomingValue(phi, at));
    unsigned start = inputs_of(survey, LLVMGetIncomingValue(phi, !at));
    if (!(start & INPUT_GRID_WIDE) || !(start & INPUT_THREAD) || opcode_of(next) != LLVMAdd)
      continue;
    bool is_first = without_casts(operand(next, 0)) == phi;
    return without_casts(operand(next, !is_first)) == phi &&
           may_be_short_step(operand(next, is_first));
  }
  return false;
}

static unsigned of_instruction(const Survey *survey, Value instruction, GHashTable *headers) {
  if (calls(instruction, "__cuemu_register")) return of_register(operand(instruction, 0));
  if (calls(instruction, VARIABLE_PLACEHOLDER)) return 0;
  if (LLVMIsALoadInst(instruction)) return of_load(survey, instruction);
  unsigned inputs = of_operation(survey, instruction);
  if (LLVMIsACallInst(instruction) && !calls_prefix(instruction, "llvm."))
    return inputs | INPUT_UNKNOWN;
  if (!LLVMIsAPHINode(instruction) || LLVMCountIncoming(instruction) == 1) return inputs;
  /* Any other phi also depends on the branches that led to it. */
  if (!g_hash_table_contains(headers, LLVMGetInstructionParent(instruction)))
    return inputs | INPUT_UNKNOWN;
  return inputs | INPUT_LOOP | (has_short_stride(survey, instruction) ? INPUT_SHORT_STRIDE : 0);
}

/* Returns whether any value got a new input. */
static bool visit_all(Survey *survey, const GPtrArray *blocks, GHashTable *headers) {
  bool has_changed = false;
  EACH_ITEM(BasicBlock, block, blocks) {
    EACH_IN_BLOCK(instruction, block) {
      if (is_kind(instruction, LLVMVoidTypeKind)) continue;
      unsigned before = inputs_of(survey, instruction),
               now = before | of_instruction(survey, instruction, headers);
      if (now == before) continue;
      g_hash_table_insert(survey->inputs, instruction, GUINT_TO_POINTER(now));
      has_changed = true;
    }
  }
  return has_changed;
}

void find_inputs(Survey *survey) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(survey->function);
  g_autoptr(GHashTable) headers = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const Loop *, loop, survey->loops) g_hash_table_add(headers, loop->header);
  /* Without loops, every value comes after its operands, and one pass is enough. */
  while (visit_all(survey, blocks, headers) && survey->loops->len) continue;
}
