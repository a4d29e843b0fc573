/* PTX's instructions for matrices that are spread over a warp.
 *
 * Of an 8x8 matrix of 16-bit elements, lane n holds two neighbours in row n / 4. */
#include "compiler/ptx/emit.h"
#include "emu/mma.h"

enum { ROW_BYTES = 16 };

static Value all_lanes(void) { return i32(UINT32_MAX); }
static Value from_lane(Value value, Value lane) {
  return as_type(warp_operation(CUEMU_SHFL_IDX, all_lanes(), value, lane), LLVMTypeOf(value));
}
static Value own_row(void) { return with(LLVMLShr, lane_number(), 2); }
static Value own_column(unsigned half) {
  return with(LLVMAdd, with(LLVMMul, with(LLVMAnd, lane_number(), 3), 2), half);
}

/* Loads, or stores `value`, at an element of the row whose address that lane gave. */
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

/* The words of a row are moved one by one, so a misaligned row is read whole for the checks. */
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

static MmaElement element_type(Instruction *in, unsigned at) {
  static const char *const names[] = {
      [MMA_F16] = "f16", [MMA_BF16] = "bf16", [MMA_TF32] = "tf32", [MMA_F32] = "f32",
      [MMA_F64] = "f64", [MMA_S8] = "s8",     [MMA_U8] = "u8",     [MMA_S32] = "s32"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (strcmp(type_at(in, at)->name, names[i]) == 0) return i;
  ptx_fail(in, "is not supported with '.%s'", type_at(in, at)->name);
}

/* Packs a lane's share of a matrix of `elements` into two 64-bit words. */
static void read_fragment(Instruction *in, unsigned at, unsigned elements, Value words[2]) {
  const PtxType *type = type_at(in, at), *container = ptx_type(type->bits == 64 ? "b64" : "b32");
  unsigned count = elements * type->bits / 32 / container->bits, each = 64 / container->bits;
  if (!count || count > (at == 2 ? 1 : 2) * each) ptx_fail(in, "is not supported in this shape");
  words[0] = words[1] = i64(0);
  for (unsigned i = 0; i < count; i++) {
    Value part = as_type(read_operand(in, element_of(in, at, i, count), container), I64);
    words[i / each] =
        binary(LLVMOr, words[i / each], with(LLVMShl, part, 32 * (int64_t)(i % each)));
  }
}

void emit_mma(Instruction *in) {
  static const struct {
    uint8_t rows, depth;
  } shapes[] = {{8, 4}, {8, 16}, {16, 4}, {16, 8}, {16, 16}, {16, 32}};
  int at = need_one(in, "m8n8k4 m8n8k16 m16n8k4 m16n8k8 m16n8k16 m16n8k32");
  unsigned rows = shapes[at].rows, depth = shapes[at].depth;
  take_all(in, "aligned rn");
  need_one(in, "row");
  need_one(in, "col");
  if (type_at(in, 0) != type_at(in, 3)) ptx_fail(in, "is supported only with one type for C and D");
  MmaShape shape = {.rows = rows,
                    .depth = depth,
                    .a = element_type(in, 1),
                    .b = element_type(in, 2),
                    .c = element_type(in, 3),
                    .saturates = take(in, "satfinite")};
  uint64_t how;
  memcpy(&how, &shape, sizeof how);
  Value a[2], b[2], c[2];
  read_fragment(in, 1, rows * depth, a);
  read_fragment(in, 2, depth * 8, b);
  read_fragment(in, 3, rows * 8, c);
  Value d = CALL(LLVMStructTypeInContext(context, (Type[]){I64, I64}, 2, false), "__cuemu_mma",
                 i64(how), a[0], a[1], b[0], c[0], c[1]);
  unsigned bits = MAX(32, type_at(in, 0)->bits), each = 64 / bits,
           count = rows * 8 * type_at(in, 0)->bits / 32 / bits;
  for (unsigned i = 0; i < count; i++)
    write_operand(in, element_of(in, 0, i, count),
                  part_of(LLVMBuildExtractValue(builder, d, i / each, ""), i % each, bits), false);
}
