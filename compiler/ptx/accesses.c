/* PTX's loads, stores and atomics. */
#include "compiler/ptx/emit.h"

enum { WEAK = -1, WIDEST_ATOMIC = 64 };

typedef struct {
  Value pointer;
  Space space;
  const PtxType *type;
  unsigned count; /* of elements */
  unsigned scope;
  int order; /* or WEAK */
  bool is_volatile;
} Target;

static Target take_target(Instruction *in, unsigned address_at) {
  take_cache_hints(in);
  Target target = {.space = take_space(in), .type = type_at(in, 0)};
  target.pointer = pointer_at(in, target.space, address_at);
  target.count = 1U << (take_one(in, "v2 v4 v8") + 1);
  target.scope = take_scope(in, CUEMU_SCOPE_DEVICE);
  target.order = (int)take_order(in, WEAK);
  return target;
}

static unsigned bits_of(const Target *target) { return target->count * target->type->bits; }

static Value piece_at(Value pointer, unsigned at, unsigned bits) {
  return at ? build_offset(pointer, i64((uint64_t)at * bits / 8)) : pointer;
}

/* Loads, or stores `value`, in the target's manner. */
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
  return access;
}

static bool is_signal(const Target *target) { return target->is_volatile || target->order != WEAK; }

/* A GPU moves 16 bytes in one step, and CUB's scans pass a value with its flag that way. */
static bool needs_lock(const Target *target) {
  return is_signal(target) && bits_of(target) > WIDEST_ATOMIC && !target->space;
}

/* A plain vector goes through a local one. That makes it one access, with its alignment checked,
 * whose elements may still differ in whether they were ever written. */
static Target local_vector(Instruction *in, const Target *target) {
  Target local = *target;
  local.pointer =
      build_alloca(in->function->function, LLVMArrayType(I8, bits_of(target) / 8), 32, "vector");
  return local;
}

static void copy_vector(const Target *to, const Target *from) {
  unsigned bytes = bits_of(to) / 8;
  LLVMBuildMemCpy(builder, to->pointer, bytes, from->pointer, bytes, i64(bytes));
}

static unsigned piece_bits(const Target *target) {
  return is_signal(target) ? MIN(bits_of(target), WIDEST_ATOMIC) : target->type->bits;
}

void emit_load(Instruction *in) {
  Target target = take_target(in, 1);
  target.is_volatile = take(in, "volatile");
  if (target.count > 1 && !is_signal(&target)) {
    Target local = local_vector(in, &target);
    copy_vector(&local, &target);
    target = local;
  }
  Value again = needs_lock(&target) ? mark_place(in->anchor) : NULL;
  Value version = again ? CALL(I32, "__cuemu_wide_version", target.pointer) : NULL;
  unsigned bits = piece_bits(&target), each = bits / target.type->bits;
  Value piece = NULL;
  for (unsigned i = 0; i < target.count; i++) {
    if (i % each == 0) piece = move_piece(&target, i / each, bits, NULL);
    write_operand(in, element_of(in, 0, i, target.count),
                  part_of(piece, i % each, target.type->bits), is_signed(in));
  }
  if (again)
    jump_if(in->anchor,
            compare(LLVMIntNE, version, CALL(I32, "__cuemu_wide_version", target.pointer)), again);
}

void emit_store(Instruction *in) {
  Target target = take_target(in, 0);
  target.is_volatile = take(in, "volatile");
  Target first = target.count > 1 && !is_signal(&target) ? local_vector(in, &target) : target;
  Value elements[PTX_MOST_ELEMENTS];
  for (unsigned i = 0; i < target.count; i++)
    elements[i] = read_operand(in, element_of(in, 1, i, target.count), target.type);
  if (needs_lock(&target)) CALL(VOID, "__cuemu_wide_lock", target.pointer);
  unsigned bits = piece_bits(&target), each = bits / target.type->bits;
  for (unsigned i = 0; i < target.count; i += each)
    move_piece(&first, i / each, bits, join_parts(elements + i, each));
  if (needs_lock(&target)) CALL(VOID, "__cuemu_wide_unlock", target.pointer);
  if (first.pointer != target.pointer) copy_vector(&target, &first);
}

static Value add_narrow(Instruction *in, const Target *target, Value pointer, Value value) {
  const PtxType *type = target->type;
  Value home = new_register(in->function, LLVMTypeOf(value)), sums[2];
  assign(in, home,
         build_atomic_op(CUEMU_ATOMIC_LOAD, pointer, like(value, 0), NULL, target->scope,
                         CUEMU_RELAXED));
  Value again = mark_place(in->anchor), old = LLVMBuildLoad2(builder, LLVMTypeOf(value), home, "");
  for (unsigned lane = 0; lane < type->lanes; lane++)
    sums[lane] = encode_real(binary(LLVMFAdd, decode_real(part_of(old, lane, 16), type),
                                    decode_real(part_of(value, lane, 16), type)),
                             type, NEAREST_EVEN, false);
  Value found = build_atomic_op(CUEMU_ATOMIC_CAS, pointer, join_parts(sums, type->lanes), old,
                                target->scope, target->order);
  assign(in, home, found);
  jump_if(in->anchor, compare(LLVMIntNE, found, old), again);
  return old;
}

static unsigned take_operation(Instruction *in) {
  static const unsigned operations[] = {
      CUEMU_ATOMIC_EXCH, CUEMU_ATOMIC_CAS, CUEMU_ATOMIC_ADD, CUEMU_ATOMIC_INC,  CUEMU_ATOMIC_DEC,
      CUEMU_ATOMIC_AND,  CUEMU_ATOMIC_OR,  CUEMU_ATOMIC_XOR, CUEMU_ATOMIC_UMIN, CUEMU_ATOMIC_UMAX};
  if (type_at(in, 0)->kind == 'f') {
    take(in, "noftz");
    need_one(in, "add");
    return CUEMU_ATOMIC_FADD;
  }
  unsigned op = operations[need_one(in, "exch cas add inc dec and or xor min max")];
  if (!is_signed(in)) return op;
  return op == CUEMU_ATOMIC_UMIN   ? CUEMU_ATOMIC_MIN
         : op == CUEMU_ATOMIC_UMAX ? CUEMU_ATOMIC_MAX
                                   : op;
}

/* The variant is 1 if there is a result, which comes before the address. */
void emit_atomic(Instruction *in) {
  unsigned address_at = in->variant, op = take_operation(in);
  Target target = take_target(in, address_at);
  if (target.order == WEAK) target.order = CUEMU_RELAXED;
  const PtxType *type = target.type;
  for (unsigned i = 0; i < target.count; i++) {
    Value pointer = piece_at(target.pointer, i, type->bits), old;
    Value value = read_operand(in, element_of(in, address_at + 1, i, target.count), type);
    if (op == CUEMU_ATOMIC_FADD && lane_bits(type) == 16)
      old = add_narrow(in, &target, pointer, value);
    else if (op == CUEMU_ATOMIC_CAS)
      old = build_atomic_op(op, pointer, source(in, address_at + 2), value, target.scope,
                            target.order);
    else
      old = build_atomic_op(op, pointer, value, NULL, target.scope, target.order);
    if (address_at) write_operand(in, element_of(in, 0, i, target.count), old, is_signed(in));
  }
}
