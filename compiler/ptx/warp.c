/* PTX's operations among the lanes of a warp, and its barriers. */
#include "compiler/ptx/emit.h"

Value warp_operation(unsigned op, Value mask, Value value, Value operand) {
  return CALL(I64, "__cuemu_warp", i32(op), mask, as_type(value, I64), operand ? operand : i32(0),
              i32(32));
}

static Value active_lanes(bool always_meet) {
  return CALL(I32, "__cuemu_activemask", i32(always_meet));
}

/* The forms without .sync, from before Volta, involve whichever lanes are active. */
static Value take_mask(Instruction *in, unsigned at) {
  return take(in, "sync") ? read_as(in, at, "b32") : active_lanes(true);
}

void emit_shfl(Instruction *in) {
  enum { UP, DOWN, BUTTERFLY, INDEX };
  int mode = need_one(in, "up down bfly idx");
  Value lane = lane_number(), b = with(LLVMAnd, read_as(in, 2, "b32"), 31),
        c = read_as(in, 3, "b32");
  Value segment = with(LLVMAnd, with(LLVMLShr, c, 8), 31), within = with(LLVMXor, segment, 31);
  Value first = binary(LLVMAnd, lane, segment),
        limit = binary(LLVMOr, first, binary(LLVMAnd, c, within));
  Value wanted = mode == INDEX ? binary(LLVMOr, first, binary(LLVMAnd, b, within))
                               : binary(mode == UP     ? LLVMSub
                                        : mode == DOWN ? LLVMAdd
                                                       : LLVMXor,
                                        lane, b);
  Value valid = compare(mode == UP ? LLVMIntSGE : LLVMIntSLE, wanted, limit);
  Value value =
      warp_operation(CUEMU_SHFL_IDX, take_mask(in, 4), source(in, 1), pick(valid, wanted, lane));
  set_results(in, resize(value, 32, false), valid);
}

void emit_vote(Instruction *in) {
  unsigned op = CUEMU_VOTE_BALLOT + need_one(in, "ballot any all uni");
  set_result(in, warp_operation(op, take_mask(in, 2), read_as(in, 1, "pred"), NULL));
}

void emit_match(Instruction *in) {
  unsigned op = CUEMU_MATCH_ANY + need_one(in, "any all");
  Value lanes = warp_operation(op, take_mask(in, 2), source(in, 1), NULL);
  set_results(in, lanes, compare_with(LLVMIntNE, lanes, 0));
}

void emit_redux(Instruction *in) {
  static const unsigned operations[][2] = {
      {CUEMU_REDUCE_ADD, CUEMU_REDUCE_ADD},  {CUEMU_REDUCE_UMIN, CUEMU_REDUCE_MIN},
      {CUEMU_REDUCE_UMAX, CUEMU_REDUCE_MAX}, {CUEMU_REDUCE_AND, CUEMU_REDUCE_AND},
      {CUEMU_REDUCE_OR, CUEMU_REDUCE_OR},    {CUEMU_REDUCE_XOR, CUEMU_REDUCE_XOR}};
  unsigned op = operations[need_one(in, "add min max and or xor")][is_signed(in)];
  set_result(in, resize(warp_operation(op, take_mask(in, 2), source(in, 1), NULL), 32, false));
}

void emit_elect(Instruction *in) {
  Value present = warp_operation(CUEMU_VOTE_BALLOT, read_as(in, 1, "b32"), i32(1), NULL);
  Value leader = INTRINSIC("llvm.cttz", resize(present, 32, false), LLVMConstNull(I1));
  set_results(in, leader, compare(LLVMIntEQ, leader, lane_number()));
}

void emit_activemask(Instruction *in) { set_result(in, active_lanes(false)); }

void emit_warp_barrier(Instruction *in) {
  warp_operation(CUEMU_WARP_SYNC, read_as(in, 0, "b32"), i32(0), NULL);
}

/* Barrier 0 for all threads is that of __syncthreads, which every engine has. */
static bool is_block_barrier(Value id, Value threads) { return id == i32(0) && threads == i32(0); }

static void emit_barrier_vote(Instruction *in) {
  unsigned kind = CUEMU_BARRIER_COUNT + need_one(in, "popc and or");
  bool has_count = has_operand(in, 3);
  Value id = read_as(in, 1, "u32"), threads = has_count ? read_as(in, 2, "u32") : i32(0);
  Value vote = resize(read_as(in, 2 + has_count, "pred"), 32, false);
  set_result(in, is_block_barrier(id, threads)
                     ? CALL(I32, "__cuemu_barrier", i32(kind), vote)
                     : CALL(I32, "__cuemu_named_barrier_vote", id, threads, i32(kind), vote));
}

/* Warps may reach one of these barriers from different places. */
static void emit_barrier_arrival(Instruction *in, bool waits) {
  if (has_operand(in, 2)) ptx_fail(in, "has too many operands");
  Value id = read_as(in, 0, "u32");
  Value threads = waits && !has_operand(in, 1) ? i32(0) : read_as(in, 1, "u32");
  if (is_block_barrier(id, threads))
    CALL(I32, "__cuemu_barrier", i32(CUEMU_BARRIER_ANY_SITE), i32(0));
  else
    CALL(VOID, "__cuemu_named_barrier", id, threads, i32(waits));
}

void emit_barrier(Instruction *in) {
  enum { ARRIVE, SYNC, VOTE };
  take_all(in, "cta aligned");
  int kind = need_one(in, "arrive sync red");
  if (kind == VOTE)
    emit_barrier_vote(in);
  else
    emit_barrier_arrival(in, kind == SYNC);
}

void emit_cluster_barrier(Instruction *in) {
  take_all(in, "aligned");
  unsigned order = take_order(in, CUEMU_RELEASE);
  if (need_one(in, "arrive wait"))
    build_call(VOID, "__cuemu_cluster_wait", NULL, 0);
  else
    CALL(VOID, "__cuemu_cluster_arrive", i32(order));
}

void emit_sleep(Instruction *in) { CALL(VOID, "__cuemu_sleep", source(in, 0)); }

void emit_stop(Instruction *in) {
  build_call(VOID, in->variant ? "__cuemu_trap" : "__cuemu_exit_thread", NULL, 0);
}
