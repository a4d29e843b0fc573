/* A block runs once for each time that a branch takes an outcome on which it depends: one after
 * which it has to run, while it need not have run before. So the work of an outcome is that of the
 * blocks from its target up to the branch's own post-dominator. */
#include "compiler/work/work.h"
#include "compiler/ir/values.h"
#include "compiler/work/expressions.h"
#include <stdlib.h>

/* One more than the index of the first work of a branch, or of a function. */
#define WORK_METADATA "cuemu.work"
#define WORK_TAG "cuemu-work"

enum { UNKNOWN = -1, MOST_OUTCOMES = 32 };

static CuemuWork *work_at(const Program *program, uint32_t number) {
  return &g_array_index(program->works, CuemuWork, number - 1);
}

/* ---- Post-dominators. Blocks go by their order, and `end` stands for the function's end. ---- */

static int meet(const int *next, const int *depth, int a, int b) {
  while (a != b) {
    if (depth[a] > depth[b])
      a = next[a];
    else
      b = next[b];
  }
  return a;
}

static int common_successor(const Outline *outline, const FlowNode *node, const int *next,
                            const int *rank) {
  Value end = LLVMGetBasicBlockTerminator(node->block);
  int found = LLVMGetNumSuccessors(end) ? UNKNOWN : (int)outline->nodes->len;
  BasicBlock only = only_successor(node->block);
  for (unsigned i = 0; i < (only ? 1 : LLVMGetNumSuccessors(end)); i++) {
    int target = (int)node_of(outline, only ? only : LLVMGetSuccessor(end, i))->order;
    if (next[target] != UNKNOWN)
      found = found == UNKNOWN ? target : meet(next, rank, found, target);
  }
  return found;
}

/* Each block's nearest post-dominator; UNKNOWN for one that never ends. A block is ranked when it
 * is first known to reach the end, which is after every block that post-dominates it. */
static int *find_post_dominators(const Outline *outline) {
  int end = (int)outline->nodes->len, *next = g_new(int, end + 1), ranked = 0;
  g_autofree int *rank = g_new0(int, end + 1);
  for (int at = 0; at <= end; at++) next[at] = at == end ? end : UNKNOWN;
  for (bool changed = true; changed;) {
    changed = false;
    for (int at = end - 1; at >= 0; at--) {
      int found = common_successor(outline, outline->nodes->pdata[at], next, rank);
      if (found == next[at]) continue;
      if (!rank[at]) rank[at] = ++ranked;
      next[at] = found;
      changed = true;
    }
  }
  return next;
}

/* ---- Estimating ---- */

static uint32_t add_outcome(Program *program, const Effort *blocks, const int *next, int from,
                            int until, uint32_t outcome) {
  CuemuWork sum = {.outcome = outcome};
  for (int at = from; at != until && at != UNKNOWN && next[at] != at; at = next[at])
    work_add(&sum.work, &blocks[at], 1);
  g_array_append_val(program->works, sum);
  return program->works->len;
}

static unsigned outcome_count(Value branch) {
  return MIN(LLVMGetNumSuccessors(branch), MOST_OUTCOMES);
}

static void estimate_function(Program *program, Value function) {
  Expressions code = expressions_new(program, function);
  const Outline *outline = &code.outline;
  expressions_read(&code);
  g_autofree Effort *blocks = g_new0(Effort, outline->nodes->len);
  EACH_ITEM(const Expression *, expression, code.all) {
    if (expression->users)
      work_add(&blocks[expression->home->order], &expression->cost, expression->share);
  }
  add_chains(&code, blocks);
  /* A kernel first loads its stack pointer, the descriptor of global memory and some parameters. */
  if (function_tag(function, KERNEL_TAG))
    blocks[0].of[WORK_CONTROL] += 2 + (float)MIN(LLVMCountParams(function), 4);

  g_autofree int *next = find_post_dominators(outline);
  g_autofree char *entry = g_strdup_printf("%u", add_outcome(program, blocks, next, 0, UNKNOWN, 0));
  set_function_tag(function, WORK_TAG, entry);
  EACH_ITEM(const FlowNode *, node, outline->nodes) {
    Value end = LLVMGetBasicBlockTerminator(node->block);
    if ((!LLVMIsABranchInst(end) && !LLVMIsASwitchInst(end)) || only_successor(node->block))
      continue;
    set_metadata(end, WORK_METADATA, program->works->len + 1);
    for (unsigned i = 0; i < outcome_count(end); i++)
      add_outcome(program, blocks, next, (int)node_of(outline, LLVMGetSuccessor(end, i))->order,
                  next[node->order], i);
  }
  expressions_free(&code);
}

void estimate_work(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  program->works = g_array_new(false, false, sizeof(CuemuWork));
  size_t size = 0;
  EACH_ITEM(Value, function, functions) { EACH_INSTRUCTION(instruction, function) size++; }
  /* The checks of such a file may need all the sites that there are. */
  if (size > CUEMU_MAX_SITES || program->options.engines == WANTS_UNCHECKED) return;
  EACH_ITEM(Value, function, functions) estimate_function(program, function);
}

/* ---- Sites and hooks ---- */

static uint32_t entry_work(Value function) {
  const char *tag = function_tag(function, WORK_TAG);
  return tag ? strtoul(tag, NULL, 10) : 0;
}

void number_entry(Program *program, Value function) {
  if (entry_work(function))
    work_at(program, entry_work(function))->site =
        site_add(&program->sites, first_instruction(function), 1);
}

void number_outcomes(Program *program, Value instruction) {
  uint32_t first = LLVMIsATerminatorInst(instruction) ? metadata_of(instruction, WORK_METADATA) : 0;
  if (!first) return;
  uint32_t site = site_add(&program->sites, instruction, outcome_count(instruction));
  for (unsigned i = 0; i < outcome_count(instruction); i++)
    work_at(program, first + i)->site = site + i;
}

/* A case may also be reached from the one before it, and then gets the site 0. */
static void announce_case(Value branch, unsigned outcome, uint32_t site, const char *hook) {
  BasicBlock target = LLVMGetSuccessor(branch, outcome);
  for (unsigned earlier = 0; earlier < outcome; earlier++)
    if (LLVMGetSuccessor(branch, earlier) == target) return;
  Value first = LLVMGetFirstInstruction(target);
  /* A phi cannot carry the debug records that stand before the block's first instruction. */
  LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, first);
  Value taken = LLVMBuildPhi(builder, I32, "");
  EACH_USE(use, LLVMBasicBlockAsValue(target)) {
    Value jump = LLVMGetUser(use);
    if (!LLVMIsATerminatorInst(jump)) continue;
    LLVMAddIncoming(taken, &(Value){i32(jump == branch ? site : 0)},
                    &(BasicBlock){LLVMGetInstructionParent(jump)}, 1);
  }
  while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
  build_before(first);
  HOOK_CALL(hook, taken);
}

static void announce_branch(Value branch, uint32_t site, const char *hook) {
  if (LLVMIsASwitchInst(branch)) {
    for (unsigned i = 0; i < outcome_count(branch); i++) announce_case(branch, i, site + i, hook);
    return;
  }
  build_before(branch);
  HOOK_CALL(hook,
            pick(LLVMBuildFreeze(builder, LLVMGetCondition(branch), ""), i32(site), i32(site + 1)));
}

/* gdb stops at a function's first branch, and has to find the parameters in their places by then.
 */
static void build_after_prologue(Value function) {
  Value first = first_instruction(function);
  while (LLVMIsAAllocaInst(first) || (!LLVMIsATerminatorInst(first) && !LLVMGetDebugLocLine(first)))
    first = LLVMGetNextInstruction(first);
  build_before(first);
}

void announce_outcomes(const Program *program, Value function, const char *hook) {
  if (!entry_work(function)) return;
  (program->options.debug ? build_after_prologue : build_at_entry)(function);
  HOOK_CALL(hook, i32(work_at(program, entry_work(function))->site));
  EACH_BLOCK(block, function) {
    Value end = LLVMGetBasicBlockTerminator(block);
    uint32_t first = end ? metadata_of(end, WORK_METADATA) : 0;
    if (first) announce_branch(end, work_at(program, first)->site, hook);
  }
}
