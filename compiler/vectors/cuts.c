/* The kernel is cut at each barrier. This decides which values a group saves across each cut, and
 * which it computes again afterwards. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

/* A value is saved if computing it again would take more instructions than this. */
enum { MOST_RECOMPUTED = 12 };

typedef struct {
  const Analysis *analysis;
  GHashTable *cuts;   /* by call */
  GHashTable **known; /* by a cut's number: the values that it restores */
} Cuts;

static bool is_cheap(const Analysis *analysis, Value instruction) {
  if (LLVMIsALoadInst(instruction))
    return pointer_base(operand(instruction, 0)) ==
               thread_argument(analysis, ARGUMENT_PARAMETERS) &&
           is_uniform(analysis, instruction);
  switch (opcode_of(instruction)) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMShl:
  case LLVMOr:
  case LLVMGetElementPtr:
  case LLVMTrunc:
  case LLVMSExt:
  case LLVMZExt: return true;
  case LLVMAnd:
  case LLVMLShr: return shape_of(analysis, instruction).kind == SHAPE_LINEAR;
  default: return false;
  }
}

/* Whether a few instructions give the value from the thread's place and the kernel's parameters. */
static bool follows_from_arguments(const Analysis *analysis, Value value, int *budget) {
  if (!LLVMIsAInstruction(value)) return true;
  if (!is_cheap(analysis, value) || --*budget < 0) return false;
  for (unsigned i = 0; i < operand_count(value); i++)
    if (!follows_from_arguments(analysis, operand(value, i), budget)) return false;
  return true;
}

static void restore(Cuts *cuts, Cut *cut, Value value) {
  if (!LLVMIsAInstruction(value) || !g_hash_table_add(cuts->known[cut->number], value)) return;
  if (!is_redone_by_lane(cuts->analysis, value) &&
      !follows_from_arguments(cuts->analysis, value, &(int){MOST_RECOMPUTED})) {
    g_ptr_array_add(cut->saved, value);
    return;
  }
  for (unsigned i = 0; i < operand_count(value); i++) restore(cuts, cut, operand(value, i));
  g_ptr_array_add(cut->recomputed, value);
}

/* Walks back from `last` to the value's definition, and makes each barrier on the way restore the
 * value. */
static void keep_alive(Cuts *cuts, Value value, const Node *node, Value last, GHashTable *seen) {
  for (; last; last = LLVMGetPreviousInstruction(last)) {
    if (last == value) return;
    Cut *cut = LLVMIsACallInst(last) ? g_hash_table_lookup(cuts->cuts, last) : NULL;
    if (cut) restore(cuts, cut, value);
  }
  EACH_ITEM(Node *, before, node->predecessors) {
    if (g_hash_table_add(seen, before))
      keep_alive(cuts, value, before, LLVMGetLastInstruction(before->block), seen);
  }
}

static void follow_uses(Cuts *cuts, Value value) {
  const Flow *flow = &cuts->analysis->flow;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsAPHINode(user)) {
      keep_alive(cuts, value, flow_node_of(flow, user), LLVMGetPreviousInstruction(user), seen);
      continue;
    }
    for (unsigned i = 0; i < operand_count(user); i++) {
      Value end = LLVMGetLastInstruction(LLVMGetIncomingBlock(user, i));
      if (operand(user, i) == value) keep_alive(cuts, value, flow_node_of(flow, end), end, seen);
    }
  }
}

void find_cuts(Analysis *analysis) {
  analysis->cuts = g_ptr_array_new();
  g_autoptr(GHashTable) by_call = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  g_ptr_array_add(known, NULL);
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (!is_barrier(instruction)) continue;
    Cut *cut = g_new(Cut, 1);
    *cut = (Cut){instruction, analysis->cuts->len + 1, g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(analysis->cuts, cut);
    g_ptr_array_add(known, g_hash_table_new(NULL, NULL));
    g_hash_table_insert(by_call, instruction, cut);
  }
  if (!analysis->cuts->len) return;
  Cuts cuts = {analysis, by_call, (GHashTable **)known->pdata};
  EACH_INSTRUCTION(instruction, analysis->thread) follow_uses(&cuts, instruction);
}
