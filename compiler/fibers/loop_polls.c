/* Makes each loop poll the machine now and then, passing a hash of the values that it carries from
 * one iteration to the next. A loop whose hash repeats is spinning, and one whose hash changes is
 * computing. A hash of 0 means that the state is unknown. See emu/execute/fibers/deadlock.h. */
#include "compiler/fibers/engine.h"
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"

enum { LONGEST_SHORT_LOOP = 1 << 14, MOST_LOCAL_STATE = 128 };

/* Whether the value can affect what the loop does. A counter of attempts that the loop never tests
 * cannot, and hashing it would hide a spin. */
static bool matters(const Loop *loop, Value value, GHashTable *seen) {
  if (!g_hash_table_add(seen, value)) return false;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (!loop_contains(loop, user) || metadata_of(user, UNCHECKED_METADATA)) continue;
    if (site_of(user) || accessed_pointer(user) || LLVMIsATerminatorInst(user) ||
        matters(loop, user, seen))
      return true;
  }
  return false;
}

static Value changed_local(Value instruction) {
  bool transfers = is_memory_copy(instruction) || is_memory_fill(instruction);
  if ((!transfers && !LLVMIsAStoreInst(instruction)) ||
      metadata_of(instruction, UNCHECKED_METADATA))
    return NULL;
  return LLVMIsAAllocaInst(pointer_root(operand(instruction, !transfers)));
}

static bool may_poll(Value instruction) {
  return (LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction)) ||
         calls(instruction, "__cuemu_atomic") || is_device_call(instruction);
}

static Value mixed(Value state, Value bits) {
  return LLVMBuildAdd(builder, LLVMBuildMul(builder, state, i64(0x9e3779b97f4a7c15U), ""), bits,
                      "");
}

/* Hashes the local variables in memory that the loop changes. Returns NULL if they are too large,
 * or if the loop cannot be waiting for another thread, since hashing them would only slow it
 * down. */
static Value state_of_locals(const Loop *loop) {
  g_autoptr(GPtrArray) locals = g_ptr_array_new();
  uint64_t bytes = 0;
  bool polls = false;
  EACH_BLOCK(block, LLVMGetBasicBlockParent(loop->header)) {
    if (!g_hash_table_contains(loop->blocks, block)) continue;
    EACH_IN_BLOCK(instruction, block) {
      Value local = changed_local(instruction);
      polls |= may_poll(instruction);
      if (!local || g_ptr_array_find(locals, local, NULL)) continue;
      g_ptr_array_add(locals, local);
      bytes += local_size(local);
      if (bytes > MOST_LOCAL_STATE) return NULL;
    }
  }
  if (bytes && !polls) return NULL;
  Value state = i64(1);
  EACH_ITEM(Value, local, locals) {
    unsigned step = local_size(local) % 4 ? 1 : 4;
    for (uint64_t at = 0; at < local_size(local); at += step) {
      Value part = LLVMBuildLoad2(builder, step == 4 ? I32 : I8, build_offset(local, i64(at)), "");
      LLVMSetAlignment(part, 1);
      state = mixed(state, LLVMBuildZExt(builder, LLVMBuildFreeze(builder, part, ""), I64, ""));
    }
  }
  return state;
}

/* The value's bits as a 64-bit integer, or NULL if they do not fit. */
static Value as_bits(Value value) {
  Type type = LLVMTypeOf(value);
  if (is_pointer(value)) return LLVMBuildPtrToInt(builder, value, I64, "");
  if (is_aggregate(type) || size_of(type) > 8) return NULL;
  Type bits = LLVMIntTypeInContext(context, LLVMSizeOfTypeInBits(layout, type));
  return LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, value, bits, ""), I64, "");
}

static Value state_of(const Loop *loop, bool is_short) {
  /* A short loop's state never repeats, because of its counter, so its local variables need no
   * hashing. */
  Value state = is_short ? i64(1) : state_of_locals(loop);
  if (!state) return i64(0);
  EACH_IN_BLOCK(phi, loop->header) {
    if (!LLVMIsAPHINode(phi)) break;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!matters(loop, phi, seen)) continue;
    Value bits = as_bits(next_iteration_value(loop, phi));
    if (!bits) return i64(0);
    state = mixed(state, bits);
  }
  return state;
}

static bool is_small_constant(Value value, int64_t *number) {
  if (!LLVMIsAConstantInt(value) || size_of(LLVMTypeOf(value)) < 4 ||
      size_of(LLVMTypeOf(value)) > 8)
    return false;
  *number = LLVMConstIntGetSExtValue(value);
  return *number >= 0 && *number < INT32_MAX / 2;
}

/* The number of iterations of a loop such as `for (i = 0; i < 16; i++)`, or 0 if it is not known.
 */
static uint32_t count_iterations(const Loop *loop) {
  Value test = loop_condition(loop), start;
  if (!test || !is_counter(operand(test, 0), loop, &start, &(uint64_t){0}) ||
      (LLVMGetICmpPredicate(test) != LLVMIntSLT && LLVMGetICmpPredicate(test) != LLVMIntULT))
    return 0;
  Value next = next_iteration_value(loop, operand(test, 0));
  int64_t first, step, end;
  if (opcode_of(next) != LLVMAdd || !is_small_constant(operand(next, 1), &step) ||
      !is_small_constant(start, &first) || !is_small_constant(operand(test, 1), &end) || !step ||
      end <= first)
    return 0;
  return (end - first + step - 1) / step;
}

/* A loop with `continue` has several backward jumps. All use the site of the last, so that the
 * lanes of a warp meet again at the end of the iteration. */
static uint32_t last_latch_site(GPtrArray *loops, BasicBlock header) {
  uint32_t last = 0;
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header == header)
      last = larger(last, site_of(LLVMGetBasicBlockTerminator(loop->latch)));
  }
  return last;
}

static bool is_latch(GPtrArray *loops, BasicBlock header, BasicBlock block) {
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header == header && loop->latch == block) return true;
  }
  return false;
}

void poll_in_loops(Value function) {
  g_autoptr(GPtrArray) loops = find_loops(function);
  g_autoptr(GHashTable) headers = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const Loop *, loop, loops) {
    uint32_t iterations = count_iterations(loop);
    bool is_short = iterations && iterations <= LONGEST_SHORT_LOOP;
    Value site = i32(last_latch_site(loops, loop->header));
    build_before(LLVMGetBasicBlockTerminator(loop->latch));
    CALL(VOID, is_short ? "hook_paid_loop" : "hook_loop", state_of(loop, is_short), site);
    if (!g_hash_table_add(headers, loop->header)) continue;
    EACH_USE(use, LLVMBasicBlockAsValue(loop->header)) {
      Value jump = LLVMIsAInstruction(LLVMGetUser(use));
      if (!jump || is_latch(loops, loop->header, LLVMGetInstructionParent(jump))) continue;
      build_before(jump);
      CALL(VOID, "hook_enter_loop", i32(is_short ? iterations : 0), site);
    }
  }
}
