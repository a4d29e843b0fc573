/* Recognises `blockIdx.x * blockDim.x + threadIdx.x`, which is called the thread's place in the
 * grid here. */
#include "compiler/vectors/analysis.h"

static bool is_register(const Analysis *analysis, Value value, unsigned which) {
  return (LLVMIsAZExtInst(value) ? operand(value, 0) : value) == thread_register(analysis, which);
}

/* What blockIdx.x is multiplied by: a constant or FUSES_ANY_WIDTH. 0 if it is something else. */
static int32_t width_in_start(const Analysis *analysis, Value start) {
  LLVMOpcode opcode = opcode_of(start);
  for (unsigned side = 0; (opcode == LLVMMul || opcode == LLVMShl) && side < 2; side++) {
    Value size = operand(start, !side);
    if (!is_register(analysis, operand(start, side), CUEMU_BLOCK_IDX)) continue;
    if (opcode == LLVMMul && is_register(analysis, size, CUEMU_BLOCK_DIM)) return FUSES_ANY_WIDTH;
    if (side || !LLVMIsAConstantInt(size) || size_of(LLVMTypeOf(size)) > 8) return 0;
    uint64_t number = LLVMConstIntGetZExtValue(size);
    uint64_t width = opcode == LLVMMul ? number : (uint64_t)1 << smaller(number, 63);
    return width <= MAX_BLOCK_THREADS ? (int32_t)width : 0;
  }
  return 0;
}

static int32_t width_in_place(const Analysis *analysis, Value place) {
  bool is_sum =
      opcode_of(place) == LLVMAdd || (opcode_of(place) == LLVMOr && LLVMGetIsDisjoint(place));
  for (unsigned side = 0; is_sum && side < 2; side++)
    if (is_register(analysis, operand(place, side), CUEMU_THREAD_IDX))
      return width_in_start(analysis, operand(place, !side));
  return 0;
}

void simplify_warp_numbers(Analysis *analysis) {
  analysis->abi.widest_grid = UINT32_MAX;
  EACH_INSTRUCTION(division, analysis->thread) {
    LLVMOpcode opcode = opcode_of(division);
    if ((opcode != LLVMSDiv && opcode != LLVMSRem) || LLVMTypeOf(division) != I32 ||
        !LLVMIsAConstantInt(operand(division, 1)))
      continue;
    Value place = operand(division, 0);
    uint64_t by = constant_operand(division, 1);
    if (__builtin_popcountll(by) != 1 || !width_in_place(analysis, place)) continue;
    analysis->abi.widest_grid = INT32_MAX / MAX_BLOCK_THREADS;
    build_before(division);
    replace_instruction(division, opcode == LLVMSDiv
                                      ? LLVMBuildLShr(builder, place, i32(__builtin_ctzll(by)), "")
                                      : LLVMBuildAnd(builder, place, i32(by - 1), ""));
  }
}

int32_t likely_row_length(const Analysis *analysis) {
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (width_in_place(analysis, instruction)) return width_in_place(analysis, instruction);
  }
  return 0;
}

static bool only_forms_places(const Analysis *analysis, Value value, int32_t width) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    bool passes_on = LLVMIsAZExtInst(user) || width_in_start(analysis, user) == width;
    if (passes_on ? !only_forms_places(analysis, user, width)
                  : width_in_place(analysis, user) != width)
      return false;
  }
  return true;
}

bool sees_only_place_in_grid(const Analysis *analysis) {
  int32_t width = likely_row_length(analysis);
  if (!width || analysis->abi.needs_warps || analysis->abi.barrier_count ||
      LLVMGetFirstUse(thread_argument(analysis, ARGUMENT_SHARED)))
    return false;
  EACH_USE(use, thread_register(analysis, CUEMU_THREAD_RANK)) {
    if (!calls(LLVMGetUser(use), FAST_ABORT)) return false;
  }
  return only_forms_places(analysis, thread_register(analysis, CUEMU_THREAD_IDX), width) &&
         only_forms_places(analysis, thread_register(analysis, CUEMU_BLOCK_IDX), width);
}
