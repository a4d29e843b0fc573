/* PTX's matrix products. Each is made of steps in which one warp multiplies by 8 columns. */
#include "abi/mma.h"
#include "abi/tensor_map.h"
#include "compiler/ptx/emit.h"

/* A lane's registers, of 32 bits. Those that the shape lacks are NULL. */
typedef struct {
  Value a[4], b[2], sums[8];
} Step;

static MmaElement element_type(Instruction *in, unsigned at) {
  static const char *const names[] = {
      [MMA_F16] = "f16",   [MMA_BF16] = "bf16", [MMA_TF32] = "tf32", [MMA_F32] = "f32",
      [MMA_E4M3] = "e4m3", [MMA_E5M2] = "e5m2", [MMA_F64] = "f64",   [MMA_S32] = "s32",
      [MMA_S8] = "s8",     [MMA_U8] = "u8",     [MMA_S4] = "s4",     [MMA_U4] = "u4",
      [MMA_B1] = "b1"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (strcmp(type_at(in, at)->name, names[i]) == 0) return i;
  ptx_fail(in, "is not supported with '.%s'", type_at(in, at)->name);
}

typedef struct {
  unsigned m, n, k;
} Size;

static Size take_size(Instruction *in) {
  g_autoptr(GRegex) pattern = g_regex_new("^m(\\d\\d?)n(\\d{1,3})k(\\d{1,3})$", 0, 0, NULL);
  for (char **modifier = in->modifiers; *modifier; modifier++) {
    g_auto(GStrv) parts = g_regex_split(pattern, *modifier, 0);
    if (g_strv_length(parts) < 4) continue;
    **modifier = '\0';
    return (Size){g_ascii_strtoull(parts[1], NULL, 10), g_ascii_strtoull(parts[2], NULL, 10),
                  g_ascii_strtoull(parts[3], NULL, 10)};
  }
  ptx_fail(in, "lacks a shape");
}

static MmaShape take_shape(Instruction *in, unsigned rows, unsigned depth) {
  take_all(in, "sync aligned rn");
  MmaShape shape = {.rows = rows,
                    .words = MIN(depth * type_at(in, 1)->bits / 32, UINT8_MAX),
                    .a = element_type(in, 1),
                    .b = element_type(in, 2),
                    .c = element_type(in, 0),
                    .flags = take(in, "satfinite") ? MMA_SATURATES : 0};
  bool fits = shape.a > MMA_S32 ? shape.c == MMA_S32 && shape.b > MMA_S32
              : shape.a == MMA_F64
                  ? shape.c == MMA_F64
                  : (shape.c == MMA_F32 || shape.c == MMA_F16) && shape.b < MMA_F64;
  if (!fits || type_at(in, 1)->bits != type_at(in, 2)->bits)
    ptx_fail(in, "is not supported with these types");
  if (shape.a == MMA_B1) need_one(in, "popc");
  if (shape.a == MMA_B1 && need_one(in, "and xor")) shape.flags |= MMA_XOR;
  return shape;
}

static Value pair_at(const Value *words, unsigned at) {
  const Value *pair = words + 2 * (size_t)at;
  return join_parts((Value[]){pair[0] ? pair[0] : i32(0), pair[1] ? pair[1] : i32(0)}, 2);
}

/* Fetches part of a column of B that this lane's sums depend on. The shuffle also synchronises the
 * warp. */
static Value part_of_column(Value b, unsigned which) {
  Value lane = lane_number(),
        column = with(LLVMAdd, with(LLVMMul, with(LLVMAnd, lane, 3), 2), which);
  Value holder =
      binary(LLVMAdd, with(LLVMMul, column, 4), with(LLVMAnd, with(LLVMLShr, lane, 2), 3));
  return warp_operation(CUEMU_SHFL_IDX, i32(UINT32_MAX), b, holder);
}

/* Combines the inputs that sum `at` certainly depends on. The sum takes its taint from them, so
 * that it counts as uninitialised only if one of them is. */
static Value sources_of(MmaShape shape, const Step *step, const Value columns[2], unsigned at) {
  Value all = as_type(step->sums[at], I64);
  if (shape.flags & MMA_QUADS) return all;
  unsigned element = shape.c == MMA_F16 ? 2 * at : shape.c == MMA_F64 ? at / 2 : at;
  for (unsigned i = element / 2; i < G_N_ELEMENTS(step->a) && step->a[i]; i += shape.rows / 8)
    all = binary(LLVMXor, all, as_type(step->a[i], I64));
  all = binary(LLVMXor, all, columns[element % 2]);
  return shape.c == MMA_F16 ? binary(LLVMXor, all, columns[1]) : all;
}

static void multiply(MmaShape shape, Step *step) {
  uint64_t how;
  memcpy(&how, &shape, sizeof how);
  Value block = build_call(PTR, "__cuemu_shared_base", NULL, 0);
  Value rank = CALL(I32, "__cuemu_register", i32(CUEMU_THREAD_RANK)), b = pair_at(step->b, 0);
  CALL(VOID, "__cuemu_mma_give", block, rank, pair_at(step->a, 0), pair_at(step->a, 1), b,
       pair_at(step->sums, 0), pair_at(step->sums, 1), pair_at(step->sums, 2),
       pair_at(step->sums, 3));
  Value columns[2];
  for (unsigned which = 0; which < 2; which++) columns[which] = part_of_column(b, which);
  for (unsigned at = 0; at < G_N_ELEMENTS(step->sums) && step->sums[at]; at++)
    step->sums[at] = CALL(I32, "__cuemu_mma_take", block, rank, i64(how), i32(at),
                          sources_of(shape, step, columns, at));
}

static Value word_at(Instruction *in, unsigned operand, unsigned at, unsigned count) {
  return read_operand(in, element_of(in, operand, at, count), ptx_type("b32"));
}

static void split_double(Instruction *in, Value *words, const PtxOperand *operand) {
  Value whole = read_operand(in, operand, ptx_type("f64"));
  for (unsigned half = 0; half < 2; half++) words[half] = part_of(whole, half, 32);
}

/* The larger shapes are several of m8n8k4. */
static void multiply_doubles(Instruction *in, MmaShape shape, Size size) {
  unsigned bands = size.m / 8, turns = size.k / 4;
  shape.rows = shape.words = 8;
  Step steps[2] = {0};
  for (unsigned band = 0; band < bands; band++) {
    Step *step = &steps[band];
    for (size_t i = 0; i < 2; i++)
      split_double(in, &step->sums[2 * i], element_of(in, 3, 2 * band + i, 2 * bands));
    for (unsigned turn = 0; turn < turns; turn++) {
      split_double(in, step->a, element_of(in, 1, turn * bands + band, turns * bands));
      split_double(in, step->b, element_of(in, 2, turn, turns));
      multiply(shape, step);
    }
  }
  for (unsigned i = 0; i < 2 * bands; i++)
    write_operand(in, element_of(in, 0, i, 2 * bands), pair_at(steps[i / 2].sums, i % 2), false);
}

void emit_mma(Instruction *in) {
  Size size = take_size(in);
  MmaShape shape = take_shape(in, size.m, size.k);
  if (type_at(in, 0) != type_at(in, 3)) ptx_fail(in, "is supported only with one type for C and D");
  bool quads = size.m == 8 && size.k == 4 && shape.a == MMA_F16;
  bool fits = shape.a == MMA_F64 ? size.k && size.k % 4 == 0 : shape.words == 4 || shape.words == 8;
  if ((size.m != 8 && size.m != 16) || size.n != 8 || !(fits || quads))
    ptx_fail(in, "is not supported in this shape");
  const char *name = in->statement->name;
  if (quads)
    shape.flags |= MMA_QUADS |
                   (strstr(name, ".col.col") || strstr(name, ".col.row") ? MMA_A_BY_COLUMN : 0) |
                   (strstr(name, ".row.row") || strstr(name, ".col.row") ? MMA_B_BY_ROW : 0);
  else if (!strstr(name, ".row.col"))
    ptx_fail(in, "needs the layouts .row.col");
  take_all(in, "row col");
  if (shape.a == MMA_F64) {
    multiply_doubles(in, shape, size);
    return;
  }
  unsigned of_b = quads ? 2 : shape.words / 4, of_a = of_b * size.m / 8;
  unsigned sums = (quads ? 8 : size.m / 4) * type_at(in, 0)->bits / 32;
  Step step = {0};
  for (unsigned i = 0; i < of_a; i++) step.a[i] = word_at(in, 1, i, of_a);
  for (unsigned i = 0; i < of_b; i++) step.b[i] = word_at(in, 2, i, of_b);
  for (unsigned i = 0; i < sums; i++) step.sums[i] = word_at(in, 3, i, sums);
  multiply(shape, &step);
  for (unsigned i = 0; i < sums; i++)
    write_operand(in, element_of(in, 0, i, sums), step.sums[i], false);
}

/* ---- wgmma: each of four warps has 16 rows, and the product is complete at once ---- */

typedef struct {
  Value descriptor; /* NULL for registers */
  bool turned;      /* its outer index is the contiguous one */
  uint32_t signs;   /* to flip in each register */
} Factor;

/* The lane's register for the row or column `outer`, in that half of the inner side. */
static Value load_word(const Factor *factor, Value outer, unsigned half) {
  unsigned count = factor->turned ? 2 : 1;
  Value parts[2], inner = with(LLVMMul, with(LLVMAnd, lane_number(), 3), 4);
  for (unsigned i = 0; i < count; i++) {
    Value address = CALL(I32, "__cuemu_mma_locate", factor->descriptor, outer,
                         with(LLVMAdd, inner, 16 * half + 2 * i), i32(factor->turned));
    Value pointer = pointer_in(SPACE_SHARED, address);
    /* A warp reads whole pieces, and the note counts for the lane that reads a piece's start. */
    note_async_read(CUEMU_WGMMA, pointer, i64(BULK_PIECE));
    parts[i] = LLVMBuildLoad2(builder, int_type(32 / count), pointer, "");
  }
  return join_parts(parts, count);
}

static void read_factors(Instruction *in, Factor *a, Factor *b) {
  unsigned bits = type_at(in, 1)->bits, at = 4;
  *a = (Factor){operand_at(in, 1)->kind == PTX_VECTOR ? NULL : read_as(in, 1, "b64"), false, 0};
  *b = (Factor){read_as(in, 2, "b64"), false, 0};
  if (type_at(in, 1)->kind != 'f') return;
  uint32_t signs = bits == 8 ? 0x80808080 : bits == 16 ? 0x80008000 : 0x80000000;
  a->signs = immediate(in, at++) == 1 ? 0 : signs;
  b->signs = immediate(in, at++) == 1 ? 0 : signs;
  if (bits != 16) return;
  if (a->descriptor) a->turned = immediate(in, at++);
  b->turned = immediate(in, at);
}

static void note_product(MmaShape shape, const Factor *a, const Factor *b, Value adds) {
  shape.factors = (a->descriptor ? MMA_A_IN_SHARED : 0) | (a->turned ? MMA_A_TURNED : 0) |
                  (b->turned ? MMA_B_TURNED : 0) | (a->signs ? MMA_A_NEGATED : 0) |
                  (b->signs ? MMA_B_NEGATED : 0);
  uint64_t how;
  memcpy(&how, &shape, sizeof how);
  CALL(VOID, "__cuemu_note_product", i64(how), a->descriptor ? a->descriptor : i64(0),
       b->descriptor, resize(adds, 32, false));
}

static void set_accumulator(Instruction *in, const PtxOperand *target, Value sum) {
  Value before = read_operand(in, target, ptx_type("b32"));
  Value place = target->kind == PTX_ARGUMENT
                    ? g_array_index(in->arguments, PtxArgument, target->number).place
                    : NULL;
  CALL(VOID, "__cuemu_note_accumulator", place ? place : LLVMConstNull(PTR), before, sum);
  write_operand(in, target, sum, false);
}

void emit_wgmma(Instruction *in) {
  Size size = take_size(in);
  MmaShape shape = take_shape(in, 16, size.k);
  if (size.m != 64 || size.n % 8 || shape.words != 8 || shape.a == MMA_F64)
    ptx_fail(in, "is not supported in this shape");
  shape.flags |= MMA_WARP_GROUP;
  Factor a, b;
  read_factors(in, &a, &b);
  Value adds = read_as(in, 3, "pred"), in_tile = with(LLVMLShr, lane_number(), 2);
  Value row =
      binary(LLVMAdd, in_tile, with(LLVMMul, with(LLVMAnd, special_register("%warpid"), 3), 16));
  Step step = {0};
  for (unsigned i = 0; i < 4; i++)
    step.a[i] = binary(LLVMXor, i32(a.signs),
                       a.descriptor ? load_word(&a, with(LLVMAdd, row, i % 2 ? 8 : 0), i / 2)
                                    : word_at(in, 1, i, 4));
  unsigned each = type_at(in, 0)->bits / 8, count = size.n / 8 * each;
  for (unsigned first = 0, column = 0; first < count; first += each, column += 8) {
    for (unsigned i = 0; i < 2; i++)
      step.b[i] = binary(LLVMXor, i32(b.signs), load_word(&b, with(LLVMAdd, in_tile, column), i));
    for (unsigned i = 0; i < each; i++)
      step.sums[i] = pick(adds, word_at(in, 0, first + i, count), i32(0));
    multiply(shape, &step);
    if (!first) note_product(shape, &a, &b, adds);
    for (unsigned i = 0; i < each; i++)
      set_accumulator(in, element_of(in, 0, first + i, count), step.sums[i]);
  }
}

/* This wait synchronises the warp group, since afterwards one thread may release the shared memory
 * on behalf of all. */
void emit_wgmma_wait(Instruction *in) {
  build_call(VOID, "__cuemu_note_product_wait", NULL, 0);
  emit_async_wait(in);
  CALL(VOID, "__cuemu_tile_barrier", i32(128));
}
