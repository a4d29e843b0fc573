/* PTX's loads, stores and atomics. */
#include "compiler/ir/program.h"
#include "compiler/ptx/emit.h"

enum { WEAK = -1, WIDEST_ATOMIC = 64 };

typedef struct {
  Value pointer;
  Space space;
  const PtxType *type;
  unsigned count; /* of elements */
  unsigned scope;
  int order; /* or WEAK */
  bool is_volatile, is_non_coherent;
} Target;

static Target take_target(Instruction *in, unsigned address_at) {
  bool is_non_coherent = take(in, "nc");
  take_cache_hints(in);
  Target target = {
      .space = take_space(in), .type = type_at(in, 0), .is_non_coherent = is_non_coherent};
  target.pointer = pointer_at(in, target.space, address_at);
  target.count = 1U << (take_one(in, "v2 v4 v8") + 1);
  if (target.type->kind == 'B') target.type = ptx_type("b64"), target.count = 2;
  target.scope = take_scope(in, CUEMU_SCOPE_DEVICE);
  target.order = (int)take_order(in, WEAK);
  return target;
}

static unsigned bits_of(const Target *target) { return target->count * target->type->bits; }

static Value piece_at(Value pointer, unsigned at, unsigned bits) {
  return at ? build_offset(pointer, i64((uint64_t)at * bits / 8)) : pointer;
}

/* Loads one piece of the target, or stores `value` there, with the target's memory order and
 * scope. */
static Value move_piece(const Target *target, unsigned at, unsigned bits, Value value) {
  Value pointer = piece_at(target->pointer, at, bits);
  if (target->order != WEAK)
    return build_atomic_op(value ? CUEMU_ATOMIC_STORE : CUEMU_ATOMIC_LOAD, pointer,
                           value ? value : LLVMConstNull(int_type(bits)), NULL, target->scope,
                           target->order);
  Value access = value ? LLVMBuildStore(builder, value, pointer)
                       : LLVMBuildLoad2(builder, int_type(bits), pointer, "");
  LLVMSetAlignment(access, bits / 8);
  LLVMSetVolatile(access, target->is_volatile);
  if (target->is_non_coherent) set_metadata(access, NON_COHERENT_METADATA, 1);
  return access;
}

static bool is_signal(const Target *target) { return target->is_volatile || target->order != WEAK; }

/* A GPU moves 16 bytes in one indivisible step, and libraries rely on that to pass a value together
 * with its flag. Our atomics have at most 8 bytes, so such an access takes a lock. */
static bool needs_lock(const Target *target) {
  return is_signal(target) && bits_of(target) > WIDEST_ATOMIC;
}

/* A plain vector is copied through a local variable. That makes it one access, whose alignment is
 * checked, while each element keeps a taint of its own. */
static Target local_vector(Instruction *in, const Target *target) {
  Target local = *target;
  local.is_non_coherent = false;
  local.pointer =
      build_alloca(in->function->function, LLVMArrayType(I8, bits_of(target) / 8), 32, "vector");
  return local;
}

static void copy_vector(const Target *to, const Target *from) {
  unsigned bytes = bits_of(to) / 8;
  Value copy = LLVMBuildMemCpy(builder, to->pointer, bytes, from->pointer, bytes, i64(bytes));
  if (from->is_non_coherent) set_metadata(copy, NON_COHERENT_METADATA, 1);
}

static unsigned piece_bits(const Target *target) {
  return is_signal(target) ? MIN(bits_of(target), WIDEST_ATOMIC) : target->type->bits;
}

static bool is_whole(const Instruction *in) { return type_at(in, 0)->kind == 'B'; }

void emit_load(Instruction *in) {
  Target target = take_target(in, 1);
  target.is_volatile = take(in, "volatile");
  if (target.count > 1 && !is_signal(&target)) {
    Target local = local_vector(in, &target);
    copy_vector(&local, &target);
    target = local;
  }
  Value again = needs_lock(&target) ? add_label(in->anchor) : NULL;
  Value version = again ? CALL(I32, "__cuemu_wide_version", target.pointer) : NULL;
  unsigned bits = piece_bits(&target), each = bits / target.type->bits;
  Value piece = NULL, elements[PTX_MOST_ELEMENTS] = {0};
  for (unsigned i = 0; i < target.count; i++) {
    if (i % each == 0) piece = move_piece(&target, i / each, bits, NULL);
    elements[i] = part_of(piece, i % each, target.type->bits);
  }
  if (again)
    jump_if(in->anchor,
            compare(LLVMIntNE, version, CALL(I32, "__cuemu_wide_version", target.pointer)), again);
  /* The machine does not recognise a loop that reads two words in turn as a spin, so yield
   * explicitly. */
  if (again) CALL(VOID, "__cuemu_sleep", i32(0));
  if (is_whole(in)) set_result(in, join_parts(elements, 2));
  for (unsigned i = 0; !is_whole(in) && i < target.count; i++)
    write_operand(in, element_of(in, 0, i, target.count), elements[i], is_signed(in));
}

void emit_store(Instruction *in) {
  Target target = take_target(in, 0);
  target.is_volatile = take(in, "volatile");
  Target first = target.count > 1 && !is_signal(&target) ? local_vector(in, &target) : target;
  Value elements[PTX_MOST_ELEMENTS];
  for (unsigned i = 0; i < target.count; i++)
    elements[i] = is_whole(in) ? part_of(source(in, 1), i, 64)
                               : read_operand(in, element_of(in, 1, i, target.count), target.type);
  if (needs_lock(&target)) CALL(VOID, "__cuemu_wide_lock", target.pointer);
  unsigned bits = piece_bits(&target), each = bits / target.type->bits;
  for (unsigned i = 0; i < target.count; i += each)
    move_piece(&first, i / each, bits, join_parts(elements + i, each));
  if (needs_lock(&target)) CALL(VOID, "__cuemu_wide_unlock", target.pointer);
  if (first.pointer != target.pointer) copy_vector(&target, &first);
}

/* A 128-bit exchange takes the same lock as 128-bit loads and stores do. */
void emit_wide_atomic(Instruction *in) {
  bool compares = need_one(in, "exch cas");
  Target reading = take_target(in, 1), writing = reading;
  unsigned order = reading.order == WEAK ? CUEMU_RELAXED : reading.order;
  reading.order = (int)(order & CUEMU_ACQUIRE), writing.order = (int)(order & CUEMU_RELEASE);
  CALL(VOID, "__cuemu_wide_lock", reading.pointer);
  Value halves[2], fresh = source(in, 2 + compares);
  for (unsigned i = 0; i < 2; i++) halves[i] = move_piece(&reading, i, WIDEST_ATOMIC, NULL);
  Value old = join_parts(halves, 2);
  if (compares) fresh = pick(compare(LLVMIntEQ, old, source(in, 2)), fresh, old);
  for (unsigned i = 0; i < 2; i++)
    move_piece(&writing, i, WIDEST_ATOMIC, part_of(fresh, i, WIDEST_ATOMIC));
  CALL(VOID, "__cuemu_wide_unlock", reading.pointer);
  set_result(in, old);
}

static Value combine_narrow(const Update *how, Value a, Value b) {
  a = decode_real(a, how->type), b = decode_real(b, how->type);
  Value result =
      how->op == CUEMU_ATOMIC_ADD
          ? binary(LLVMFAdd, a, b)
          : INTRINSIC(how->op == CUEMU_ATOMIC_UMIN ? "llvm.minnum" : "llvm.maxnum", a, b);
  return encode_real(result, how->type, NEAREST_EVEN, false);
}

static Value update_step(const Update *how, unsigned op, Value pointer, Value value,
                         Value expected) {
  Value result = build_atomic_op(op, pointer, value, expected, how->scope,
                                 op == CUEMU_ATOMIC_LOAD ? CUEMU_RELAXED : how->order);
  if (how->is_bulk_store) mark_as_copy(without_casts(result));
  return result;
}

static Value update_narrow(Instruction *in, const Update *how, Value pointer, Value value) {
  Value home = new_register(in->function, LLVMTypeOf(value)), results[2];
  assign(in, home, update_step(how, CUEMU_ATOMIC_LOAD, pointer, like(value, 0), NULL));
  Value again = add_label(in->anchor), old = LLVMBuildLoad2(builder, LLVMTypeOf(value), home, "");
  for (unsigned lane = 0; lane < how->type->lanes; lane++)
    results[lane] = combine_narrow(how, part_of(old, lane, 16), part_of(value, lane, 16));
  Value found =
      update_step(how, CUEMU_ATOMIC_CAS, pointer, join_parts(results, how->type->lanes), old);
  assign(in, home, found);
  jump_if(in->anchor, compare(LLVMIntNE, found, old), again);
  return old;
}

unsigned take_operation(Instruction *in) {
  static const unsigned operations[] = {
      CUEMU_ATOMIC_EXCH, CUEMU_ATOMIC_CAS, CUEMU_ATOMIC_ADD, CUEMU_ATOMIC_INC,  CUEMU_ATOMIC_DEC,
      CUEMU_ATOMIC_AND,  CUEMU_ATOMIC_OR,  CUEMU_ATOMIC_XOR, CUEMU_ATOMIC_UMIN, CUEMU_ATOMIC_UMAX};
  take(in, "noftz");
  return operations[need_one(in, "exch cas add inc dec and or xor min max")];
}

bool can_update(const PtxType *type, unsigned op) {
  bool is_extreme = op == CUEMU_ATOMIC_UMIN || op == CUEMU_ATOMIC_UMAX;
  return type->kind != 'f' || op == CUEMU_ATOMIC_ADD || (is_extreme && lane_bits(type) == 16);
}

Value build_update(Instruction *in, const Update *how, Value pointer, Value value) {
  unsigned op = how->op;
  if (!can_update(how->type, op)) ptx_fail(in, "cannot do that with floating-point values");
  if (how->type->kind == 'f' && lane_bits(how->type) == 16)
    return update_narrow(in, how, pointer, value);
  if (how->type->kind == 'f') op = CUEMU_ATOMIC_FADD;
  if (how->type->kind == 's' && op == CUEMU_ATOMIC_UMIN) op = CUEMU_ATOMIC_MIN;
  if (how->type->kind == 's' && op == CUEMU_ATOMIC_UMAX) op = CUEMU_ATOMIC_MAX;
  return update_step(how, op, pointer, value, NULL);
}

/* The variant is 1 if there is a result, which comes before the address. */
void emit_atomic(Instruction *in) {
  unsigned address_at = in->variant, op = take_operation(in);
  Target target = take_target(in, address_at);
  Update how = {target.type, op, target.scope, target.order == WEAK ? CUEMU_RELAXED : target.order,
                false};
  for (unsigned i = 0; i < target.count; i++) {
    Value pointer = piece_at(target.pointer, i, how.type->bits);
    Value value = read_operand(in, element_of(in, address_at + 1, i, target.count), how.type);
    Value old = op == CUEMU_ATOMIC_CAS ? build_atomic_op(op, pointer, source(in, address_at + 2),
                                                         value, how.scope, how.order)
                                       : build_update(in, &how, pointer, value);
    if (address_at) write_operand(in, element_of(in, 0, i, target.count), old, is_signed(in));
  }
}

/* st.async, or red.async if the variant is 1: a write to a peer that its mbarrier counts. */
void emit_counted_write(Instruction *in) {
  need_one(in, "mbarrier::complete_tx::bytes");
  Target target = take_target(in, 0);
  Update how = {target.type, in->variant ? take_operation(in) : 0, CUEMU_SCOPE_CLUSTER,
                CUEMU_RELAXED, false};
  target.order = WEAK;
  for (unsigned i = 0; i < target.count; i++) {
    Value value = read_operand(in, element_of(in, 1, i, target.count), target.type);
    if (in->variant)
      build_update(in, &how, target.pointer, value);
    else
      move_piece(&target, i, target.type->bits, value);
  }
  mbarrier_complete_bytes(in, pointer_at(in, target.space, 2), i64(bits_of(&target) / 8));
}
