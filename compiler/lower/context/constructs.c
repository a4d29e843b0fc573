/* The loops and the conditional statements around each site.
 *
 * Nothing has reordered the blocks yet, so they stand as in the source, and each statement is a run
 * of neighbouring blocks. */
#include "compiler/ir/loops.h"
#include "compiler/lower/context/context.h"

typedef struct {
  unsigned end;  /* the position of the first block after it */
  Value keyword; /* an instruction with the statement's place in the source */
  CuemuContext context;
  uint32_t site; /* 0 until a site within it needs one */
} Construct;

typedef struct {
  const Survey *survey;
  GPtrArray *blocks;
  GHashTable *positions;
  GHashTable *loops; /* a Construct for each header */
  GArray *open;      /* of Construct, outermost first */
} Walk;

static unsigned position_of(const Walk *walk, BasicBlock block) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(walk->positions, block));
}

static Construct *open_construct(const Walk *walk, unsigned depth) {
  return &g_array_index(walk->open, Construct, depth);
}

static bool is_conditional(Value jump) {
  return (LLVMIsABranchInst(jump) || LLVMIsASwitchInst(jump)) && LLVMGetNumSuccessors(jump) > 1;
}

static unsigned condition_inputs(const Walk *walk, Value jump) {
  return inputs_of(walk->survey,
                   LLVMIsASwitchInst(jump) ? operand(jump, 0) : LLVMGetCondition(jump));
}

static bool leaves(const Loop *loop, Value jump) {
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
    if (!g_hash_table_contains(loop->blocks, LLVMGetSuccessor(jump, i))) return true;
  return false;
}

static void add_loop(Walk *walk, const Loop *loop) {
  Construct *construct = g_hash_table_lookup(walk->loops, loop->header);
  if (!construct) g_hash_table_insert(walk->loops, loop->header, construct = g_new0(Construct, 1));
  construct->keyword = LLVMGetBasicBlockTerminator(loop->latch);
  construct->context.traits = CONSTRUCT_LOOP;
  GHashTableIter members;
  g_hash_table_iter_init(&members, loop->blocks);
  for (void *block; g_hash_table_iter_next(&members, &block, NULL);) {
    Value jump = LLVMGetBasicBlockTerminator(block);
    construct->end = MAX(construct->end, position_of(walk, block) + 1);
    if (is_conditional(jump) && leaves(loop, jump))
      construct->context.inputs |= condition_inputs(walk, jump);
  }
}

/* A library's constructs are left out, since a report can only speak of the user's. */
static void begin(Walk *walk, Construct construct) {
  if (is_library_code(construct.keyword)) return;
  construct.end = MIN(construct.end, open_construct(walk, walk->open->len - 1)->end);
  g_array_append_val(walk->open, construct);
}

static unsigned furthest_target(const Walk *walk, Value jump) {
  unsigned furthest = 0;
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
    furthest = MAX(furthest, position_of(walk, LLVMGetSuccessor(jump, i)));
  return furthest;
}

/* The branch at `position` starts a conditional statement, unless it is the test of a loop. */
static void begin_conditional(Walk *walk, Value jump, unsigned position) {
  unsigned end = furthest_target(walk, jump);
  const Construct *around = open_construct(walk, walk->open->len - 1);
  bool is_in_loop = around->context.traits & CONSTRUCT_LOOP;
  BasicBlock block = walk->blocks->pdata[position];
  /* Python tests a while loop at its end, so the loop's first block may be that of an `if`. */
  bool is_loop_test =
      g_hash_table_contains(walk->loops, block) && !(user_site_of(jump).flags & SITE_PYTHON);
  if (end <= position + 1 || (is_in_loop && end >= around->end) || is_loop_test) return;
  /* The first arm jumps over an `else`. One that does nothing but jump is an early exit. */
  Value last = LLVMGetBasicBlockTerminator(walk->blocks->pdata[end - 1]);
  if (!is_conditional(last) && LLVMGetPreviousInstruction(last))
    end = MAX(end, furthest_target(walk, last));
  CuemuContext facts = {.inputs = condition_inputs(walk, jump), .traits = CONSTRUCT_CONDITIONAL};
  begin(walk, (Construct){end, jump, facts, 0});
}

static uint32_t site_of_construct(const Walk *walk, unsigned depth) {
  Construct *construct = open_construct(walk, depth);
  if (construct->site) return construct->site;
  if (depth) construct->context.construct = site_of_construct(walk, depth - 1);
  construct->site = site_add(&walk->survey->program->sites, construct->keyword, 1);
  *context_of(walk->survey, construct->site) = construct->context;
  return construct->site;
}

static unsigned traits_for_constructs(Value instruction) {
  if (calls(instruction, "__cuemu_barrier") || calls(instruction, "__cuemu_tile_barrier") ||
      calls_prefix(instruction, "__cuemu_named_barrier"))
    return CONSTRUCT_HAS_BARRIER;
  return is_device_call(instruction) ? CONSTRUCT_HAS_CALL : 0;
}

static void enter_site(const Walk *walk, Value instruction) {
  uint32_t site = site_of(instruction);
  if (!site) return;
  uint32_t construct = site_of_construct(walk, walk->open->len - 1);
  context_of(walk->survey, site)->construct = construct;
  if (is_memory_copy(instruction)) context_of(walk->survey, site + 1)->construct = construct;
  unsigned traits = traits_for_constructs(instruction);
  for (; traits && construct; construct = context_of(walk->survey, construct)->construct)
    context_of(walk->survey, construct)->traits |= traits;
}

static void visit(Walk *walk, BasicBlock block, unsigned position) {
  while (open_construct(walk, walk->open->len - 1)->end <= position)
    g_array_set_size(walk->open, walk->open->len - 1);
  const Construct *loop = g_hash_table_lookup(walk->loops, block);
  if (loop) begin(walk, *loop);
  EACH_IN_BLOCK(instruction, block) enter_site(walk, instruction);
  Value jump = LLVMGetBasicBlockTerminator(block);
  if (is_conditional(jump)) begin_conditional(walk, jump, position);
}

void describe_constructs(const Survey *survey) {
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL),
                        loops = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GArray) open = g_array_new(false, false, sizeof(Construct));
  Walk walk = {survey, blocks, positions, loops, open};
  EACH_BLOCK(block, survey->function) {
    g_hash_table_insert(positions, block, GUINT_TO_POINTER(blocks->len));
    g_ptr_array_add(blocks, block);
  }
  EACH_ITEM(const Loop *, loop, survey->loops) add_loop(&walk, loop);
  Construct function = {.end = blocks->len, .keyword = first_instruction(survey->function)};
  g_array_append_val(open, function);
  EACH_ITEM(BasicBlock, block, blocks) visit(&walk, block, block_at);
}
