/* What follows from `blockIdx.x * blockDim.x + threadIdx.x`, a thread's place in the grid. */
#include "compiler/fast/plan.h"

static bool is_register(const Plan *plan, Value value, unsigned which) {
  return (LLVMIsAZExtInst(value) ? operand(value, 0) : value) == plan_register(plan, which);
}

/* What blockIdx.x is multiplied by: a constant or FUSES_ANY_WIDTH. 0 if it is something else. */
static int32_t width_in_start(const Plan *plan, Value start) {
  LLVMOpcode opcode = opcode_of(start);
  for (unsigned side = 0; (opcode == LLVMMul || opcode == LLVMShl) && side < 2; side++) {
    Value size = operand(start, !side);
    if (!is_register(plan, operand(start, side), CUEMU_BLOCK_IDX)) continue;
    if (opcode == LLVMMul && is_register(plan, size, CUEMU_BLOCK_DIM)) return FUSES_ANY_WIDTH;
    if (side || !LLVMIsAConstantInt(size) || size_of(LLVMTypeOf(size)) > 8) return 0;
    uint64_t number = LLVMConstIntGetZExtValue(size);
    uint64_t width = opcode == LLVMMul ? number : (uint64_t)1 << smaller(number, 63);
    return width <= MAX_BLOCK_THREADS ? (int32_t)width : 0;
  }
  return 0;
}

static int32_t width_in_place(const Plan *plan, Value place) {
  bool is_sum =
      opcode_of(place) == LLVMAdd || (opcode_of(place) == LLVMOr && LLVMGetIsDisjoint(place));
  for (unsigned side = 0; is_sum && side < 2; side++)
    if (is_register(plan, operand(place, side), CUEMU_THREAD_IDX))
      return width_in_start(plan, operand(place, !side));
  return 0;
}

void simplify_warp_numbers(Plan *plan) {
  plan->abi.widest_grid = UINT32_MAX;
  EACH_INSTRUCTION(division, plan->thread) {
    LLVMOpcode opcode = opcode_of(division);
    if ((opcode != LLVMSDiv && opcode != LLVMSRem) || LLVMTypeOf(division) != I32 ||
        !LLVMIsAConstantInt(operand(division, 1)))
      continue;
    Value place = operand(division, 0);
    uint64_t by = constant_operand(division, 1);
    if (__builtin_popcountll(by) != 1 || !width_in_place(plan, place)) continue;
    plan->abi.widest_grid = INT32_MAX / MAX_BLOCK_THREADS;
    build_before(division);
    replace_instruction(division, opcode == LLVMSDiv
                                      ? LLVMBuildLShr(builder, place, i32(__builtin_ctzll(by)), "")
                                      : LLVMBuildAnd(builder, place, i32(by - 1), ""));
  }
}

int32_t likely_row_length(const Plan *plan) {
  EACH_INSTRUCTION(instruction, plan->thread) {
    if (width_in_place(plan, instruction)) return width_in_place(plan, instruction);
  }
  return 0;
}

static bool only_forms_places(const Plan *plan, Value value, int32_t width) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    bool passes_on = LLVMIsAZExtInst(user) || width_in_start(plan, user) == width;
    if (passes_on ? !only_forms_places(plan, user, width) : width_in_place(plan, user) != width)
      return false;
  }
  return true;
}

bool sees_only_place_in_grid(const Plan *plan) {
  int32_t width = likely_row_length(plan);
  if (!width || plan->abi.needs_warps || plan->abi.barrier_count ||
      LLVMGetFirstUse(plan_argument(plan, ARGUMENT_SHARED)))
    return false;
  EACH_USE(use, plan_register(plan, CUEMU_THREAD_RANK)) {
    if (!calls(LLVMGetUser(use), FAST_ABORT)) return false;
  }
  return only_forms_places(plan, plan_register(plan, CUEMU_THREAD_IDX), width) &&
         only_forms_places(plan, plan_register(plan, CUEMU_BLOCK_IDX), width);
}
