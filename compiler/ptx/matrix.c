/* PTX's instructions that move matrices which are spread over a warp.
 *
 * Of an 8x8 matrix of 16-bit elements, lane n holds two neighbours in row n / 4. */
#include "compiler/ptx/emit.h"

enum { ROW_BYTES = 16 };

static Value all_lanes(void) { return i32(UINT32_MAX); }
static Value from_lane(Value value, Value lane) {
  return as_type(warp_operation(CUEMU_SHFL_IDX, all_lanes(), value, lane), LLVMTypeOf(value));
}
static Value own_row(void) { return with(LLVMLShr, lane_number(), 2); }
static Value own_column(unsigned half) {
  return with(LLVMAdd, with(LLVMMul, with(LLVMAnd, lane_number(), 3), 2), half);
}

/* Loads one element, or stores `value` there, in the row whose address lane `giver` supplied. */
static Value move(Value address, Space space, Value giver, Value column, Type type, Value value) {
  Value pointer =
      build_offset(pointer_in(space, from_lane(address, giver)), with(LLVMMul, column, 2));
  return value ? LLVMBuildStore(builder, value, pointer)
               : LLVMBuildLoad2(builder, type, pointer, "");
}

static Value move_matrix(Value address, Space space, unsigned matrix, bool transposed,
                         Value value) {
  int64_t first_giver = 8 * (int64_t)matrix;
  if (!transposed)
    return move(address, space, with(LLVMAdd, own_row(), first_giver), own_column(0), I32, value);
  Value halves[2];
  for (unsigned half = 0; half < 2; half++)
    halves[half] = move(address, space, with(LLVMAdd, own_column(half), first_giver), own_row(),
                        int_type(16), value ? part_of(value, half, 16) : NULL);
  return value ? NULL : join_parts(halves, 2);
}

/* A row is moved one word at a time, which would hide its misalignment. So a misaligned row is also
 * read as a whole, for the checks to report. */
static void check_alignment(Instruction *in, Value row, unsigned matrices) {
  Value is_given = compare_with(LLVMIntULT, lane_number(), 8 * (int64_t)matrices);
  Value is_off = compare_with(LLVMIntNE, with(LLVMAnd, as_bits(row), ROW_BYTES - 1), 0);
  Value branch = begin_if(in->anchor, binary(LLVMAnd, is_given, is_off));
  Value copy = build_alloca(in->function->function, LLVMArrayType(I8, ROW_BYTES), ROW_BYTES, "row");
  LLVMBuildMemCpy(builder, copy, ROW_BYTES, row, ROW_BYTES, i64(ROW_BYTES));
  end_if(in->anchor, branch);
}

/* The variant is 1 for a store, whose address comes first. */
void emit_matrix_access(Instruction *in) {
  bool stores = in->variant, transposed = take(in, "trans");
  take_all(in, "sync aligned");
  need_one(in, "m8n8");
  unsigned matrices = 1U << need_one(in, "x1 x2 x4");
  Space space = take_space(in);
  Value address = read_address(in, !stores);
  check_alignment(in, pointer_in(space, address), matrices);
  warp_operation(CUEMU_WARP_SYNC, all_lanes(), i32(0), NULL);
  for (unsigned i = 0; i < matrices; i++) {
    const PtxOperand *element = element_of(in, stores, i, matrices);
    Value value = move_matrix(address, space, i, transposed,
                              stores ? read_operand(in, element, ptx_type("b32")) : NULL);
    if (!stores) write_operand(in, element, value, false);
  }
  warp_operation(CUEMU_WARP_SYNC, all_lanes(), i32(0), NULL);
}

void emit_movmatrix(Instruction *in) {
  take_all(in, "sync aligned m8n8 trans");
  Value own = read_as(in, 1, "b32"), halves[2];
  for (unsigned half = 0; half < 2; half++) {
    Value holder =
        binary(LLVMAdd, with(LLVMMul, own_column(half), 4), with(LLVMLShr, own_row(), 1));
    Value distance = with(LLVMMul, with(LLVMAnd, own_row(), 1), 16);
    halves[half] = resize(binary(LLVMLShr, from_lane(own, holder), distance), 16, false);
  }
  set_result(in, join_parts(halves, 2));
}
