/* Whether nvcc's optimiser removes a load, because the value is available from an earlier access.
 * The three ways below are those that its output shows. It leaves a load that only some paths would
 * not need, as in a sort whose threads compare and swap under a condition. */
#include "compiler/instrument/hazards.h"

static GPtrArray *predecessors_of(BasicBlock block) {
  GPtrArray *all = g_ptr_array_new();
  EACH_USE(use, LLVMBasicBlockAsValue(block))
  g_ptr_array_add(all, LLVMGetInstructionParent(LLVMGetUser(use)));
  return all;
}

/* The last instruction that provides or loses the value, from `at` back to its block's start. */
static Value last_event(const Availability *facts, Value at) {
  while (at && !g_hash_table_contains(facts->provides, at) &&
         !g_hash_table_contains(facts->loses, at))
    at = LLVMGetPreviousInstruction(at);
  return at;
}

static bool is_on_all_paths(const Availability *facts, BasicBlock block, Value at,
                            GHashTable *seen) {
  Value event = last_event(facts, at);
  if (event) return g_hash_table_contains(facts->provides, event);
  g_autoptr(GPtrArray) predecessors = predecessors_of(block);
  EACH_ITEM(BasicBlock, before, predecessors) {
    if (g_hash_table_add(seen, before) &&
        !is_on_all_paths(facts, before, LLVMGetLastInstruction(before), seen))
      return false;
  }
  return predecessors->len > 0;
}

static bool is_available_after(const Availability *facts, BasicBlock block) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return is_on_all_paths(facts, block, LLVMGetLastInstruction(block), seen);
}

/* Where paths join and at most one lacks the value, the load moves into that one. */
static bool is_available_at_join(const Availability *facts, BasicBlock block) {
  g_autoptr(GPtrArray) predecessors = predecessors_of(block);
  unsigned lacking = 0;
  EACH_ITEM(BasicBlock, before, predecessors) lacking += !is_available_after(facts, before);
  return lacking <= 1 && lacking < predecessors->len;
}

static bool any_is_in(GHashTable *instructions, const Loop *loop) {
  GHashTableIter all;
  void *instruction;
  for (g_hash_table_iter_init(&all, instructions);
       g_hash_table_iter_next(&all, &instruction, NULL);)
    if (loop_contains(loop, instruction)) return true;
  return false;
}

/* nvcc keeps the value in a register only if it may store it after the loop, and it may not add a
 * store to a thread that would have made none. */
static bool has_only_conditional_stores(const Availability *facts, const Loop *loop) {
  g_autoptr(GHashTable) stores = g_hash_table_new(NULL, NULL);
  GHashTableIter all;
  void *access;
  for (g_hash_table_iter_init(&all, facts->provides); g_hash_table_iter_next(&all, &access, NULL);)
    if (LLVMIsAStoreInst(access) && loop_contains(loop, access)) g_hash_table_add(stores, access);
  return g_hash_table_size(stores) &&
         !is_available_after(&(Availability){stores, facts->loses, facts->loops}, loop->latch);
}

/* A load that each iteration makes moves out of its loop, if nothing there loses the value. */
static bool is_invariant(const Availability *facts, Value load) {
  EACH_ITEM(const Loop *, loop, facts->loops) {
    if (loop_contains(loop, load) && !any_is_in(facts->loses, loop) &&
        is_available_after(facts, loop->latch) && !has_only_conditional_stores(facts, loop))
      return true;
  }
  return false;
}

bool is_served_from_earlier(const Availability *facts, Value load) {
  Value event = last_event(facts, LLVMGetPreviousInstruction(load));
  if (event) return g_hash_table_contains(facts->provides, event);
  return is_available_at_join(facts, LLVMGetInstructionParent(load)) || is_invariant(facts, load);
}
