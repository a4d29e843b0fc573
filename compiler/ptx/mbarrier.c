/* PTX's mbarrier, as atomics on its 64 bits, so that the checks see the order that it gives.
 *
 * Every change is one addition. Whoever leaves no arrivals and no bytes to come makes a second one,
 * which starts the next phase. All have the cluster's scope, since a GPU has no narrower one for
 * them, and kernels that wait for a peer rely on that. */
#include "abi/mbarrier.h"
#include "compiler/ir/program.h"
#include "compiler/ptx/emit.h"

typedef struct {
  Value pointer;
  unsigned order;
} Barrier;

static Barrier take_barrier(Instruction *in, unsigned at, unsigned order) {
  Value pointer = pointer_at(in, take_space(in), at);
  take_scope(in, CUEMU_SCOPE_CLUSTER);
  return (Barrier){pointer, take_order(in, order)};
}

static Value parity_of(Value state) {
  return resize(with(LLVMLShr, state, PARITY_SHIFT), 1, false);
}
static Value count_at(Instruction *in, unsigned at) {
  return resize(read_as(in, at, "u32"), 64, false);
}

static Value add(const Barrier *barrier, Value change, unsigned order) {
  Value before =
      build_atomic_op(CUEMU_ATOMIC_ADD, barrier->pointer, change, NULL, CUEMU_SCOPE_CLUSTER, order);
  set_metadata(before, MBARRIER_METADATA, 1);
  return before;
}

static Value load(const Barrier *barrier, unsigned order) {
  Value state = build_atomic_op(CUEMU_ATOMIC_LOAD, barrier->pointer, i64(0), NULL,
                                CUEMU_SCOPE_CLUSTER, order);
  set_metadata(state, MBARRIER_METADATA, 1);
  return state;
}

/* Returns the state before. */
static Value update(Instruction *in, const Barrier *barrier, Value change) {
  Value before = add(barrier, change, barrier->order), after = binary(LLVMAdd, before, change);
  Value to_come =
      binary(LLVMOr, with(LLVMAnd, after, COUNT_MASK), with(LLVMLShr, after, BYTES_SHIFT));
  Value flip = pick(parity_of(after), i64(-(1LL << PARITY_SHIFT)), i64(1LL << PARITY_SHIFT));
  Value restart =
      binary(LLVMAdd, flip, with(LLVMAnd, with(LLVMLShr, after, EXPECTED_SHIFT), COUNT_MASK));
  /* The others must not touch the barrier again, since its block may have ended by then. */
  Value is_last = begin_if(in->anchor, compare_with(LLVMIntEQ, to_come, 0));
  add(barrier, restart, CUEMU_RELAXED);
  end_if(in->anchor, is_last);
  return before;
}

static void attach_copies(const Barrier *barrier) {
  CALL(VOID, "__cuemu_note_attach", barrier->pointer);
}

void emit_mbarrier_init(Instruction *in) {
  Value count = with(LLVMAnd, count_at(in, 1), COUNT_MASK);
  Value state = binary(LLVMOr, count, with(LLVMShl, count, EXPECTED_SHIFT));
  set_metadata(LLVMBuildStore(builder, state, pointer_at(in, take_space(in), 0)),
               INITS_BARRIER_METADATA, 1);
}

void emit_mbarrier_fence(Instruction *in) {
  take_all(in, "release cluster");
  build_call(VOID, "__cuemu_note_init_fence", NULL, 0);
}

/* The variant tells whether the thread drops out of later phases. */
void emit_mbarrier_arrive(Instruction *in) {
  Barrier barrier = take_barrier(in, 1, CUEMU_RELEASE);
  bool expects_bytes = take(in, "expect_tx");
  take(in, "noComplete");
  Value count = has_operand(in, 2) && !expects_bytes ? count_at(in, 2) : i64(1);
  Value change = with(LLVMMul, count, in->variant ? -1 - (1 << EXPECTED_SHIFT) : -1);
  if (expects_bytes) change = binary(LLVMAdd, change, with(LLVMShl, count_at(in, 2), BYTES_SHIFT));
  set_result(in, update(in, &barrier, change));
}

/* The variant is 1 for bytes to expect, and -1 for bytes that came. */
void emit_mbarrier_bytes(Instruction *in) {
  Barrier barrier = take_barrier(in, 0, CUEMU_RELAXED);
  update(in, &barrier, with(LLVMMul, count_at(in, 1), in->variant * (1LL << BYTES_SHIFT)));
}

void mbarrier_complete_bytes(Instruction *in, Value pointer, Value bytes) {
  Barrier barrier = {pointer, CUEMU_RELEASE};
  attach_copies(&barrier);
  update(in, &barrier, with(LLVMMul, bytes, -(1LL << BYTES_SHIFT)));
}

/* Without .noinc, the instruction adds an expected arrival and, since copies are already complete
 * here, makes it at once. Only its release ordering remains. */
void emit_mbarrier_track_copies(Instruction *in) {
  Barrier barrier = take_barrier(in, 0, CUEMU_RELEASE);
  attach_copies(&barrier);
  if (take(in, "noinc"))
    update(in, &barrier, i64(-1));
  else
    add(&barrier, i64(0), CUEMU_RELEASE);
}

void emit_mbarrier_wait(Instruction *in) {
  Barrier barrier = take_barrier(in, 1, CUEMU_ACQUIRE);
  Value parity =
      take(in, "parity") ? resize(count_at(in, 2), 1, false) : parity_of(read_as(in, 2, "b64"));
  Value over = compare(LLVMIntNE, parity_of(load(&barrier, barrier.order)), parity);
  CALL(VOID, "__cuemu_note_phase_end", pick(over, barrier.pointer, LLVMConstNull(PTR)),
       resize(parity, 32, false));
  CALL(VOID, "__cuemu_note_phase_wait", barrier.pointer, resize(parity, 32, false),
       resize(over, 32, false));
  set_result(in, over);
}

void emit_mbarrier_pending(Instruction *in) {
  set_result(in, with(LLVMAnd, source(in, 1), COUNT_MASK));
}
