/* How long one warp takes over each block if nothing else is in its way.
 *
 * A warp issues in order, but the compiler starts independent loads together, so a block is charged
 * only for how much it lengthens the longest chain so far. The rounds of an unrolled loop overlap,
 * as far as the values that it carries allow. */
#include "compiler/work/expressions.h"

/* nvcc unrolls a loop of unknown length four times, and ptxas goes further if it is simple.
 * Registers limit how many loads are in flight. See the rows overlap/ of
 * benchmarks/timing/calibrate.tsv. */
enum { PARTLY_UNROLLED_ROUNDS = 4, MOST_OVERLAPPING = 16 };

typedef struct {
  Delay start, end;
  Delay earliest; /* at which an instruction, or a load from global memory, can begin */
  float stored;   /* the waits before the last store to global memory */
  /* Of the loop that the block heads. */
  Delay round, recurrence;
  unsigned loads, wrapping_loads; /* from global memory, in each round */
  uint32_t roles;                 /* a bit for each that would keep rounds from overlapping */
} Progress;

static Delay later(Delay a, Delay b) {
  return (Delay){MAX(a.cycles, b.cycles), MAX(a.waits, b.waits)};
}

static Delay after(Delay start, const Expression *expression) {
  return (Delay){start.cycles + expression->cost.of[WORK_CYCLES] * expression->share,
                 start.waits + expression->cost.of[WORK_WAITS]};
}

static const FlowNode *header_of(const Outline *outline, const FlowNode *node) {
  return node && node->loop ? node_of(outline, node->loop->header) : NULL;
}

/* A loop with several entries seems to contain the code before it, and so itself. */
static const FlowNode *outer_header(const Outline *outline, const FlowNode *header) {
  const FlowNode *outer = header_of(outline, header->dominator);
  return outer && outer->order < header->order ? outer : NULL;
}

static void follow(Progress *block, Expression *expression) {
  Delay start = {block->earliest.cycles, 0}, since = {-1, -1};
  for (int i = 0; i < MOST_INPUTS; i++) {
    const Expression *input = expression->inputs[i];
    if (input) start = later(start, input->ready);
    if (input && input->home->loop == expression->home->loop)
      since = later(since, input->since_carried);
  }
  if (expression->role == ROLE_BARRIER) start = later(start, block->end);
  if (expression->role == ROLE_GLOBAL_LOAD)
    start.waits =
        MAX(start.waits, MAX(block->earliest.waits, expression->is_restricted ? 0 : block->stored));
  expression->ready = after(start, expression);
  expression->since_carried = expression->role == ROLE_CARRIED ? (Delay){0}
                              : since.cycles < 0               ? since
                                                               : after(since, expression);
  block->end = later(block->end, expression->ready);
  if (expression->role == ROLE_GLOBAL_STORE) block->stored = MAX(block->stored, start.waits);
  if (expression->role == ROLE_BARRIER || expression->role == ROLE_BRANCH)
    block->earliest = later(block->earliest, expression->ready);
}

static void pass_on(const Outline *outline, const FlowNode *node, Progress *blocks) {
  Value end = LLVMGetBasicBlockTerminator(node->block);
  const Progress *own = &blocks[node->order];
  for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
    const FlowNode *next = node_of(outline, LLVMGetSuccessor(end, i));
    if (next->order <= node->order) continue;
    Progress *other = &blocks[next->order];
    other->start = other->end = later(other->start, own->end);
    other->earliest = later(other->earliest, next->loop == node->loop ? own->earliest : own->end);
    other->stored = MAX(other->stored, own->stored);
  }
}

static void note_in_loops(const Outline *outline, const Expression *expression, Progress *blocks) {
  Role role = expression->role;
  if (role == ROLE_BRANCH && expression->ready.waits > blocks[expression->home->order].start.waits)
    role = ROLE_BARRIER;
  const FlowNode *innermost = header_of(outline, expression->home);
  if (innermost && role == ROLE_GLOBAL_LOAD) {
    blocks[innermost->order].loads++;
    blocks[innermost->order].wrapping_loads += expression->may_wrap;
  }
  if (expression->is_restricted) return;
  for (const FlowNode *header = header_of(outline, expression->home); header;
       header = outer_header(outline, header))
    blocks[header->order].roles |= 1U << role;
}

static bool has_both(uint32_t roles, Role a, Role b) { return roles >> a & roles >> b & 1; }

static bool has_constant_step(const Loop *loop) {
  Value test = loop_condition(loop);
  return test && is_counter(without_casts(operand(test, 0)), loop, &(Value){0}, &(uint64_t){0});
}

static float constant_rounds(const Loop *loop) {
  Value test = loop_condition(loop), start;
  uint64_t step;
  if (!test || !is_counter(without_casts(operand(test, 0)), loop, &start, &step) ||
      !LLVMIsAConstantInt(start) || !LLVMIsAConstantInt(operand(test, 1)))
    return PARTLY_UNROLLED_ROUNDS;
  double distance =
      (double)LLVMConstIntGetSExtValue(operand(test, 1)) - (double)LLVMConstIntGetSExtValue(start);
  return (float)MAX(1, ABS(distance) / (double)step);
}

/* Counts the rounds of the enclosing loops too, if they overlap. */
static float overlapping_rounds(const Outline *outline, const FlowNode *header,
                                const Progress *blocks) {
  if (!header || header->unrolling == STAYS_ROLLED) return 1;
  uint32_t roles = blocks[header->order].roles;
  if (roles >> ROLE_BARRIER & 1 || has_both(roles, ROLE_GLOBAL_LOAD, ROLE_GLOBAL_STORE) ||
      has_both(roles, ROLE_SHARED_LOAD, ROLE_SHARED_STORE))
    return 1;
  const Progress *loop = &blocks[header->order];
  float most = MAX(PARTLY_UNROLLED_ROUNDS,
                   (float)MOST_OVERLAPPING / (float)MAX(1, loop->loads + loop->wrapping_loads));
  if (header->unrolling == UNROLLED_IN_PART)
    return loop->wrapping_loads || !has_constant_step(header->loop) ? PARTLY_UNROLLED_ROUNDS : most;
  float outer = overlapping_rounds(outline, outer_header(outline, header), blocks);
  return MIN(most, constant_rounds(header->loop) * outer);
}

static float remaining_part(float round, float recurrence, float overlapping) {
  return round > 0 ? MIN(1, MAX(recurrence / round, 1 / overlapping)) : 1;
}

static Delay own_delay(const Progress *block) {
  return (Delay){block->end.cycles - block->start.cycles, block->end.waits - block->start.waits};
}

static void follow_blocks(const Expressions *code, Progress *blocks) {
  guint at = 0;
  EACH_ITEM(const FlowNode *, node, code->outline.nodes) {
    for (; at < code->all->len && ((Expression *)code->all->pdata[at])->written_in == node; at++) {
      Expression *expression = code->all->pdata[at];
      expression->since_carried = (Delay){-1, -1};
      if (!expression->users || expression->home != node) continue;
      follow(&blocks[node->order], expression);
      note_in_loops(&code->outline, expression, blocks);
    }
    pass_on(&code->outline, node, blocks);
    const FlowNode *header = header_of(&code->outline, node);
    if (!header) continue;
    blocks[header->order].round.cycles += own_delay(&blocks[node->order]).cycles;
    blocks[header->order].round.waits += own_delay(&blocks[node->order]).waits;
  }
}

void add_chains(const Expressions *code, Effort *works) {
  const Outline *outline = &code->outline;
  g_autofree Progress *blocks = g_new0(Progress, outline->nodes->len);
  follow_blocks(code, blocks);
  EACH_ITEM(const Expression *, carried, code->all) {
    Progress *header = &blocks[carried->home->order];
    if (carried->next_round && carried->next_round->home->loop == carried->home->loop)
      header->recurrence = later(header->recurrence, carried->next_round->since_carried);
  }
  EACH_ITEM(const FlowNode *, node, outline->nodes) {
    Delay delay = own_delay(&blocks[node->order]);
    const FlowNode *header = header_of(outline, node);
    if (header) {
      const Progress *loop = &blocks[header->order];
      float rounds = overlapping_rounds(outline, header, blocks);
      delay.cycles *= remaining_part(loop->round.cycles, loop->recurrence.cycles, rounds);
      delay.waits *= remaining_part(loop->round.waits, loop->recurrence.waits, rounds);
    }
    works[node->order].of[WORK_CYCLES] = delay.cycles;
    works[node->order].of[WORK_WAITS] = delay.waits;
  }
}
