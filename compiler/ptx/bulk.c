/* PTX's bulk copies, of a run of bytes or of a box from a tensor. One into shared memory reports to
 * an mbarrier. One into global memory belongs to a group, which its thread waits for. */
#include "abi/tensor_map.h"
#include "compiler/ptx/emit.h"

typedef struct {
  bool inward;
  Space to, from;
  bool reduces;
  unsigned op;
  /* With a multicast: the loop over the cluster's blocks, and the test whether one is meant. */
  Repeat peers;
  Value is_meant;
} Transfer;

static Transfer take_transfer(Instruction *in) {
  Transfer how = {.inward = need_one(in, "bulk_group mbarrier::complete_tx::bytes"),
                  .reduces = in->variant};
  take_cache_hints(in);
  Space outer = take(in, "global") ? SPACE_GENERIC : take_space(in), inner = take_space(in);
  how.to = how.inward ? inner : outer, how.from = how.inward ? outer : inner;
  if (how.reduces) how.op = take_operation(in);
  return how;
}

static void begin_receivers(Instruction *in, Transfer *how, unsigned mask_at) {
  if (!take(in, "multicast::cluster")) return;
  Value mask = resize(read_as(in, mask_at, "b16"), 32, false);
  how->peers = begin_repeat(in, i32(16));
  how->is_meant = begin_if(in->anchor, resize(binary(LLVMLShr, mask, how->peers.index), 1, false));
}

static Value at_receiver(const Transfer *how, Value pointer) {
  return how->is_meant ? CALL(PTR, "__cuemu_cluster_map", pointer, how->peers.index) : pointer;
}

static void end_receivers(Instruction *in, const Transfer *how, unsigned barrier_at, Value bytes) {
  if (!how->inward) return;
  mbarrier_complete_bytes(in, at_receiver(how, pointer_at(in, how->to, barrier_at)), bytes);
  if (!how->is_meant) return;
  end_if(in->anchor, how->is_meant);
  end_repeat(in, &how->peers);
}

static void reduce(Instruction *in, const Transfer *how, const PtxType *type, Value to, Value from,
                   Value bytes) {
  Update update = {type, how->op, CUEMU_SCOPE_DEVICE, CUEMU_RELAXED, !how->inward};
  Repeat each = begin_repeat(in, with(LLVMUDiv, bytes, type->bits / 8));
  Value offset = with(LLVMMul, resize(each.index, 64, false), type->bits / 8);
  Value value = LLVMBuildLoad2(builder, int_type(type->bits), build_offset(from, offset), "");
  build_update(in, &update, build_offset(to, offset), value);
  end_repeat(in, &each);
}

static void copy(Value to, Value from, Value bytes) {
  mark_as_copy(LLVMBuildMemCpy(builder, to, BULK_PIECE, from, BULK_PIECE, bytes));
}

void emit_bulk_copy(Instruction *in) {
  Transfer how = take_transfer(in);
  Value bytes = resize(read_as(in, 2, "u32"), 64, false);
  begin_receivers(in, &how, 4);
  Value to = at_receiver(&how, pointer_at(in, how.to, 0)), from = pointer_at(in, how.from, 1);
  if (how.from != SPACE_GENERIC)
    note_async_read(how.inward ? CUEMU_BULK_TO_PEER : CUEMU_BULK_STORE, from, bytes);
  if (how.reduces)
    reduce(in, &how, type_at(in, 0), to, from, bytes);
  else
    copy(to, from, bytes);
  if (how.inward && !how.reduces) note_copy(to, from, bytes, bytes, true);
  end_receivers(in, &how, 3, bytes);
}

/* ---- Tensors ---- */

/* A piece of a box, of which the first `bytes` are within the tensor. */
typedef struct {
  Value shared, global, bytes;
} Piece;

static Value field_of(Value map, Type type, size_t offset) {
  return LLVMBuildLoad2(builder, type, build_offset(map, i64(offset)), "");
}
#define FIELD(map, name)                                                                           \
  field_of(map, int_type(8 * sizeof((TensorMap *)0)->name), offsetof(TensorMap, name))

static Value if_element_is(Instruction *in, Value map, TensorElement element) {
  return begin_if(in->anchor, compare_with(LLVMIntEQ, FIELD(map, element), element));
}

static void copy_piece(Instruction *in, Value to, Value from, Value bytes) {
  Value whole = begin_if(in->anchor, compare_with(LLVMIntEQ, bytes, BULK_PIECE));
  copy(to, from, i64(BULK_PIECE));
  end_if(in->anchor, whole);
  Value partial =
      begin_if(in->anchor, compare_with(LLVMIntULT, with(LLVMSub, bytes, 1), BULK_PIECE - 1));
  copy(to, from, bytes);
  end_if(in->anchor, partial);
}

static void load_piece(Instruction *in, Value map, const Piece *piece) {
  Value outside = begin_if(in->anchor, compare_with(LLVMIntNE, piece->bytes, BULK_PIECE));
  for (unsigned at = 0; at < BULK_PIECE; at += 8)
    mark_as_copy(LLVMBuildStore(builder, FIELD(map, fill), build_offset(piece->shared, i64(at))));
  end_if(in->anchor, outside);
  copy_piece(in, piece->shared, piece->global, piece->bytes);
  Value rounds = if_element_is(in, map, ELEMENT_TF32);
  Repeat each = begin_repeat(in, with(LLVMUDiv, piece->bytes, 4));
  Value word = build_offset(piece->shared, with(LLVMMul, resize(each.index, 64, false), 4));
  Value real = LLVMBuildLoad2(builder, F32, word, "");
  mark_as_copy(
      LLVMBuildStore(builder, encode_real(real, ptx_type("tf32"), NEAREST_EVEN, false), word));
  end_repeat(in, &each);
  end_if(in->anchor, rounds);
  note_copy(piece->shared, piece->global, i64(BULK_PIECE), piece->bytes, true);
}

/* The element type is known only at run time, from the tensor map. A GPU faults on a type that the
 * operation does not support. */
static void reduce_piece(Instruction *in, const Transfer *how, Value map, const Piece *piece) {
  static const char *const names[] = {
      [ELEMENT_U32] = "u32", [ELEMENT_S32] = "s32",   [ELEMENT_U64] = "u64",
      [ELEMENT_S64] = "s64", [ELEMENT_F16] = "f16",   [ELEMENT_F32] = "f32",
      [ELEMENT_F64] = "f64", [ELEMENT_BF16] = "bf16", [ELEMENT_TF32] = "f32"};
  for (unsigned element = 0; element < G_N_ELEMENTS(names); element++) {
    const PtxType *type = names[element] ? ptx_type(names[element]) : NULL;
    Value branch = if_element_is(in, map, element);
    if (type && can_update(type, how->op))
      reduce(in, how, type, piece->global, piece->shared, piece->bytes);
    else
      build_call(VOID, "__cuemu_trap", NULL, 0);
    end_if(in->anchor, branch);
  }
}

static void fail_assertion(const Instruction *in, const char *condition) {
  CALL(VOID, "__cuemu_assert_fail",
       add_string(LLVMGetGlobalParent(in->function->function), condition));
}

/* The map and the corner of the box go into one local, which the machine can read unchecked. */
static Value read_box(Instruction *in, unsigned map_at) {
  unsigned rank = 1 + need_one(in, "1d 2d 3d 4d 5d");
  Value box = build_alloca(in->function->function, LLVMArrayType(I8, sizeof(TensorBox)), 8, "box");
  LLVMBuildMemCpy(builder, box, 8, pointer_at(in, SPACE_GENERIC, map_at), 8,
                  i64(sizeof(TensorMap)));
  for (unsigned axis = 0; axis < TENSOR_MOST_AXES; axis++) {
    Value place = build_offset(box, i64(offsetof(TensorBox, corner) + axis * sizeof(int32_t)));
    LLVMBuildStore(builder,
                   axis < rank
                       ? read_operand(in, element_of(in, map_at + 1, axis, rank), ptx_type("s32"))
                       : i32(0),
                   place);
  }
  Value is_valid = binary(LLVMAnd, compare(LLVMIntEQ, FIELD(box, magic), i32(TENSOR_MAP_MAGIC)),
                          compare_with(LLVMIntEQ, FIELD(box, rank), rank));
  Value invalid = begin_if(in->anchor, complement(is_valid));
  g_autofree char *wanted =
      g_strdup_printf("cuTensorMapEncodeTiled has filled the tensor map, with a rank of %u", rank);
  fail_assertion(in, wanted);
  end_if(in->anchor, invalid);
  return box;
}

void emit_tensor_copy(Instruction *in) {
  if (take_one(in, "im2col im2col_no_offs") >= 0) ptx_fail(in, "is supported only for tiles");
  take(in, "tile");
  Transfer how = take_transfer(in);
  Value box = read_box(in, how.inward), count = FIELD(box, pieces);
  Value address = as_type(read_address(in, how.inward ? 0 : 2), I32);
  Value misaligned = begin_if(in->anchor, compare_with(LLVMIntNE, with(LLVMAnd, address, 127), 0));
  fail_assertion(in, "the shared memory of a tensor copy is aligned to 128 bytes");
  end_if(in->anchor, misaligned);
  begin_receivers(in, &how, 4);
  Value start = at_receiver(&how, pointer_in(how.inward ? how.to : how.from, address));
  Repeat each = begin_repeat(in, count);
  Value found = CALL(LLVMStructTypeInContext(context, (Type[]){I64, I64}, 2, false),
                     "__cuemu_tensor_piece", box, each.index, address);
  Value rest = LLVMBuildExtractValue(builder, found, 1, "");
  Piece piece = {build_offset(start, resize(part_of(rest, 0, 32), 64, true)),
                 as_type(LLVMBuildExtractValue(builder, found, 0, ""), PTR),
                 with(LLVMLShr, rest, 32)};
  /* Where the tensor's edge cuts through a piece, a GPU still writes all of that piece. */
  if (!how.inward) {
    piece.bytes = pick(compare_with(LLVMIntEQ, piece.bytes, 0), i64(0), i64(BULK_PIECE));
    note_async_read(CUEMU_BULK_STORE, piece.shared, piece.bytes);
  }
  if (how.inward)
    load_piece(in, box, &piece);
  else if (how.reduces)
    reduce_piece(in, &how, box, &piece);
  else
    copy_piece(in, piece.global, piece.shared, piece.bytes);
  end_repeat(in, &each);
  end_receivers(in, &how, 3, with(LLVMMul, resize(count, 64, false), BULK_PIECE));
}
