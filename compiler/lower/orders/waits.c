/* Finds the loops that do nothing but repeat one atomic until it finds what they wait for.
 *
 * Such a loop has no inner loop and no other effect, and no value that is live at the atomic can
 * differ from one round to the next. So a thread that comes round to the atomic again is exactly
 * where it was before. */
#include "compiler/ir/loops.h"
#include "compiler/lower/orders/orders.h"

typedef struct {
  BasicBlock header;
  GHashTable *blocks; /* of all the loops that share the header */
  Value atomic;
  GHashTable *later; /* the instructions that can follow the atomic within one round */
} Wait;

static bool is_inside(const Wait *wait, Value value) {
  return LLVMIsAInstruction(value) &&
         g_hash_table_contains(wait->blocks, LLVMGetInstructionParent(value));
}

/* Fences only add order, so a round that is left out can hide no race. */
static bool has_no_effect(Value instruction) {
  if (!LLVMIsACallInst(instruction))
    return !LLVMIsAStoreInst(instruction) && !LLVMIsAAllocaInst(instruction) &&
           !(LLVMIsALoadInst(instruction) && site_of(instruction));
  return calls(instruction, "__cuemu_sleep") || calls(instruction, "__cuemu_fence") ||
         calls(instruction, VARIABLE_PLACEHOLDER) || calls_prefix(instruction, "llvm.dbg.") ||
         (callee_of(instruction) && !is_device_call(instruction) &&
          is_pure(callee_of(instruction)));
}

static bool find_only_atomic(Wait *wait) {
  EACH_BLOCK(block, LLVMGetBasicBlockParent(wait->header)) {
    if (!g_hash_table_contains(wait->blocks, block)) continue;
    EACH_IN_BLOCK(instruction, block) {
      if (!wait->atomic && calls(instruction, "__cuemu_atomic") && site_of(instruction))
        wait->atomic = instruction;
      else if (!has_no_effect(instruction))
        return false;
    }
  }
  return wait->atomic;
}

static void add_later(Wait *wait, Value first) {
  if (g_hash_table_contains(wait->later, first)) return;
  for (Value at = first; at; at = LLVMGetNextInstruction(at)) g_hash_table_add(wait->later, at);
  Value jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(first));
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
    BasicBlock next = LLVMGetSuccessor(jump, i);
    if (next != wait->header && g_hash_table_contains(wait->blocks, next))
      add_later(wait, LLVMGetFirstInstruction(next));
  }
}

/* Nothing in the loop stores to a local variable, so a load of one gives the same in each round. */
static bool is_invariant(const Wait *wait, Value value) {
  if (!is_inside(wait, value)) return true;
  if (LLVMIsAPHINode(value) || value == wait->atomic) return false;
  for (unsigned i = 0; i < operand_count(value); i++)
    if (!is_invariant(wait, operand(value, i))) return false;
  return true;
}

static bool may_be_live(const Wait *wait, Value value) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (user == wait->atomic || LLVMIsAPHINode(user) || g_hash_table_contains(wait->later, user))
      return true;
  }
  return false;
}

/* A value that is used after the loop is live only if the loop can end in the atomic's own round.
 */
static bool can_end_after_atomic(const Wait *wait) {
  EACH_BLOCK(block, LLVMGetBasicBlockParent(wait->header)) {
    Value jump = LLVMGetBasicBlockTerminator(block);
    if (!g_hash_table_contains(wait->later, jump)) continue;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
      if (!g_hash_table_contains(wait->blocks, LLVMGetSuccessor(jump, i))) return true;
  }
  return false;
}

static bool is_used_outside(const Wait *wait, Value value) {
  EACH_USE(use, value) {
    if (!is_inside(wait, LLVMGetUser(use))) return true;
  }
  return false;
}

static bool carries_nothing(const Wait *wait) {
  bool can_end = can_end_after_atomic(wait);
  EACH_BLOCK(block, LLVMGetBasicBlockParent(wait->header)) {
    if (!g_hash_table_contains(wait->blocks, block)) continue;
    EACH_IN_BLOCK(value, block) {
      if (value == wait->atomic || g_hash_table_contains(wait->later, value)) continue;
      bool is_live = may_be_live(wait, value) || (can_end && is_used_outside(wait, value));
      if (is_live && !is_invariant(wait, value)) return false;
    }
  }
  return true;
}

static void examine(Program *program, GPtrArray *loops, BasicBlock header) {
  g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header != header) continue;
    GHashTableIter each;
    g_hash_table_iter_init(&each, loop->blocks);
    for (gpointer block; g_hash_table_iter_next(&each, &block, NULL);)
      g_hash_table_add(blocks, block);
  }
  EACH_ITEM(const Loop *, loop, loops) {
    if (loop->header != header && g_hash_table_contains(blocks, loop->header)) return;
  }
  Wait wait = {header, blocks, NULL, later};
  if (!find_only_atomic(&wait)) return;
  add_later(&wait, LLVMGetNextInstruction(wait.atomic));
  if (!g_hash_table_contains(later, wait.atomic) && carries_nothing(&wait))
    site_entry(&program->sites, site_of(wait.atomic))->flags |= SITE_ONLY_WAITS;
}

static bool has_atomic(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (calls(instruction, "__cuemu_atomic")) return true;
  }
  return false;
}

void find_waits(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    if (!has_atomic(function)) continue;
    g_autoptr(GPtrArray) loops = find_loops(function);
    EACH_ITEM(const Loop *, loop, loops) {
      uint32_t jump = site_of(LLVMGetBasicBlockTerminator(loop->latch));
      if (jump && site_entry(&program->sites, jump)->flags & SITE_POLL)
        examine(program, loops, loop->header);
    }
  }
}
