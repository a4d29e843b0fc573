/* Branches, loops and barriers.
 *
 * The nodes are laid out in the flow's order, and each runs if some lane has been sent to it:
 *
 *   if (reached[node]) { node; its children; }
 *   top: header; its children, of which the last may go back to the top; its exits;
 *
 * Where all lanes go the same way, the optimiser turns that back into plain jumps. A group that
 * goes on from a barrier jumps into the middle of it. */
#include "compiler/vectors/emit.h"

enum { FRAME_ALIGNMENT = 32, RUN = 0, GROUP, FRAME };
enum { MOST_VALUES_WITHOUT_BRANCH = 2 };

/* The variables through which incoming edges tell a node which lanes are to run it. */
typedef struct {
  Value reached, mask;
  BasicBlock top;   /* where the node's code begins */
  Value final_mask; /* the lanes that were active at its end */
} Inbox;

typedef struct {
  Emitter emitter;
  Inbox *inboxes;       /* by node */
  GHashTable *incoming; /* for each phi, the variable that incoming edges set */
  Value running;        /* holds the lanes that have neither returned nor begun to wait */
  Value resume;         /* the switch over the barriers */
  BasicBlock end;
} Control;

#define EACH_PHI(phi, node)                                                                        \
  for (Value phi = LLVMGetFirstInstruction((node)->block); LLVMIsAPHINode(phi);                    \
       phi = LLVMGetNextInstruction(phi))

static Value argument(const Control *control, unsigned which) {
  return LLVMGetParam(control->emitter.function, which);
}

static void jump_to(BasicBlock block) {
  LLVMBuildBr(builder, block);
  build_in(block);
}

/* Returns the block for when the condition fails, and goes on where it holds. */
static BasicBlock begin_if(const Control *control, Value condition) {
  BasicBlock then = add_block(&control->emitter), otherwise = add_block(&control->emitter);
  LLVMBuildCondBr(builder, condition, then, otherwise);
  build_in(then);
  return otherwise;
}

static Value without(Value mask, Value lanes) {
  return LLVMBuildAnd(builder, mask, LLVMBuildNot(builder, lanes, ""), "");
}

/* ---- Edges ---- */

static void empty_inbox(Control *control, const Node *node) {
  const Inbox *inbox = &control->inboxes[node->order];
  LLVMBuildStore(builder, LLVMConstNull(I1), inbox->reached);
  Type mask = mask_type(&control->emitter);
  LLVMBuildStore(builder, node->is_join ? LLVMConstNull(mask) : LLVMGetPoison(mask), inbox->mask);
  /* Without this, LLVM would keep the previous iteration's values alive. */
  EACH_PHI(phi, node) {
    LLVMBuildStore(builder, LLVMGetPoison(kept_type(&control->emitter, phi)),
                   g_hash_table_lookup(control->incoming, phi));
  }
}

static void send_value(Control *control, Value phi, const Node *from, const Node *to, Value lanes) {
  const Emitter *emitter = &control->emitter;
  unsigned at = 0;
  while (LLVMGetIncomingBlock(phi, at) != from->block) at++;
  Value variable = g_hash_table_lookup(control->incoming, phi);
  Value value = shape_of(emitter->analysis, phi).kind == SHAPE_LINEAR
                    ? get_value(emitter, operand(phi, at))
                    : get_vector(emitter, operand(phi, at));
  if (to->is_join)
    value = LLVMBuildSelect(builder, mask_to_vector(emitter, lanes), value, load_variable(variable),
                            "");
  LLVMBuildStore(builder, value, variable);
}

/* Passes `lanes` along an edge. `any` is true if the mask is not empty. */
static void send(Control *control, const Node *from, const Node *to, Value lanes, Value any) {
  const Inbox *inbox = &control->inboxes[to->order];
  EACH_PHI(phi, to) send_value(control, phi, from, to, lanes);
  if (to->is_join) {
    lanes = LLVMBuildOr(builder, lanes, load_variable(inbox->mask), "");
    any = LLVMBuildOr(builder, any, load_variable(inbox->reached), "");
  }
  LLVMBuildStore(builder, lanes, inbox->mask);
  LLVMBuildStore(builder, any, inbox->reached);
  if (to->latch != from) return;
  LLVMBuildBr(builder, inbox->top);
  build_in(add_block(&control->emitter));
}

static void send_if(Control *control, const Node *from, const Node *to, Value lanes, Value any) {
  BasicBlock after = begin_if(control, any);
  send(control, from, to, lanes, LLVMConstAllOnes(I1));
  jump_to(after);
}

/* A test such as `i < n` ends a loop for all lanes at about the same time. */
static bool is_regular_test(const Analysis *analysis, Value condition) {
  return LLVMIsAICmpInst(condition) &&
         shape_of(analysis, operand(condition, 0)).kind != SHAPE_VARYING &&
         shape_of(analysis, operand(condition, 1)).kind != SHAPE_VARYING;
}

/* Lanes leave a loop in few of its iterations, so a branch around the exit edge saves work. But if
 * the processor cannot foresee which, an edge that carries little costs less than its mistakes. */
static bool is_exit_worth_a_branch(const Analysis *analysis, const Node *from, const Node *to) {
  if (!from->loop || node_is_in_loop(to, from->loop)) return false;
  unsigned values = 0;
  EACH_PHI(phi, to) values++;
  return !to->is_join || values > MOST_VALUES_WITHOUT_BRANCH ||
         is_regular_test(analysis, node_condition(from));
}

static void send_some(Control *control, const Node *from, const Node *to, Value lanes) {
  Value any = LLVMBuildIsNotNull(builder, lanes, "");
  if (to->latch == from || is_exit_worth_a_branch(control->emitter.analysis, from, to))
    send_if(control, from, to, lanes, any);
  else
    send(control, from, to, lanes, any);
}

static void emit_branch(Control *control, const Node *node) {
  const Emitter *emitter = &control->emitter;
  Value mask = emitter->mask, condition = node_condition(node), yes = LLVMConstAllOnes(I1);
  if (!node->successor_count) {
    LLVMBuildStore(builder, without(load_variable(control->running), mask), control->running);
  } else if (!condition || node->successors[0] == node->successors[1]) {
    send(control, node, node->successors[0], mask, yes);
  } else if (is_uniform(emitter->analysis, condition)) {
    BasicBlock otherwise = begin_if(control, get_value(emitter, condition)),
               after = add_block(emitter);
    send(control, node, node->successors[0], mask, yes);
    LLVMBuildBr(builder, after);
    build_in(otherwise);
    send(control, node, node->successors[1], mask, yes);
    jump_to(after);
  } else {
    Value taken = vector_to_mask(emitter, get_value(emitter, condition));
    Value lanes[] = {LLVMBuildAnd(builder, mask, taken, ""), without(mask, taken)};
    bool first = node->successors[0]->latch == node; /* a jump back comes last */
    send_some(control, node, node->successors[first], lanes[first]);
    send_some(control, node, node->successors[!first], lanes[!first]);
  }
}

/* ---- Barriers ---- */

/* Saves the cut's values in the frame, or loads them. */
static void move_frame(Emitter *emitter, const Cut *cut, Value frame, bool saves) {
  uint64_t offset = 0;
  EACH_ITEM(Value, value, cut->saved) {
    bool is_mask = kept_type(emitter, value) == vector_type(emitter, I1);
    Type type = is_mask ? mask_type(emitter) : kept_type(emitter, value);
    unsigned alignment = smaller(LLVMABIAlignmentOfType(layout, type), FRAME_ALIGNMENT);
    offset = round_up(offset, alignment);
    Value place = build_offset(frame, i64(offset)), access;
    if (saves) {
      Value kept = get_value(emitter, value);
      access = LLVMBuildStore(builder, is_mask ? vector_to_mask(emitter, kept) : kept, place);
    } else {
      access = LLVMBuildLoad2(builder, type, place, "");
      set_value(emitter, value, is_mask ? mask_to_vector(emitter, access) : access);
    }
    LLVMSetAlignment(access, alignment);
    offset += size_of(type);
  }
  Analysis *analysis = emitter->analysis;
  analysis->frame_bytes = larger(analysis->frame_bytes, round_up(offset, FRAME_ALIGNMENT));
}

static Value group_lanes(const Control *control) {
  return LLVMBuildTruncOrBitCast(builder, HOOK_CALL("hook_fast_lanes", argument(control, GROUP)),
                                 mask_type(&control->emitter), "");
}

/* Saves the group's state and returns to the runner, which resumes here after the barrier. If other
 * lanes of the group still have nodes to run, they first go on at `skip`. */
static void emit_barrier(Control *control, const Node *node, Value call, BasicBlock skip) {
  Emitter *emitter = &control->emitter;
  const Cut *cut = NULL;
  EACH_ITEM(const Cut *, each, emitter->analysis->cuts) cut = each->call == call ? each : cut;
  g_assert(cut);
  Value votes = vector_to_mask(
      emitter, LLVMBuildIsNotNull(builder, get_vector(emitter, operand(call, 1)), ""));
  move_frame(emitter, cut,
             HOOK_CALL("hook_fast_wait", argument(control, RUN), argument(control, GROUP),
                       i32(cut->number), emitter->mask, votes),
             true);
  if (node->is_divergent) {
    Value others = without(load_variable(control->running), emitter->mask);
    LLVMBuildStore(builder, others, control->running);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, others, ""), control->end, skip);
  } else {
    LLVMBuildBr(builder, control->end);
  }

  build_in(add_block(emitter));
  LLVMAddCase(control->resume, i32(cut->number), LLVMGetInsertBlock(builder));
  emitter->mask = load_variable(control->running);
  move_frame(emitter, cut, argument(control, FRAME), false);
  EACH_ITEM(Value, value, cut->recomputed)
  set_value(emitter, value, vectorise_instruction(emitter, value));
  set_value(emitter, call, HOOK_CALL("hook_fast_votes", argument(control, RUN), operand(call, 0)));
}

/* ---- Nodes ---- */

/* An earlier node that runs with exactly the same lanes as this one, so that its mask can be
 * reused. NULL if there is none. */
static const Node *equivalent_of(const Flow *flow, const Node *node) {
  if (node->latch) return NULL;
  const Node *equivalent = node->dominator;
  while (equivalent && equivalent->loop != node->loop) equivalent = equivalent->dominator;
  for (unsigned at = equivalent ? equivalent->order : node->order; at < node->order; at++) {
    const Node *between = flow->nodes->pdata[at];
    if (!between->successor_count || (between != equivalent && has_barrier(between))) return NULL;
    for (unsigned i = 0; i < between->successor_count; i++) {
      unsigned next = between->successors[i]->order;
      if (next <= equivalent->order || next > node->order) return NULL;
    }
  }
  return equivalent;
}

static void emit_body(Control *control, const Node *node, const Node *equivalent, BasicBlock skip) {
  Emitter *emitter = &control->emitter;
  Inbox *inbox = &control->inboxes[node->order];
  emitter->mask = equivalent ? control->inboxes[equivalent->order].final_mask
                             : load_variable(node->is_divergent ? inbox->mask : control->running);
  EACH_PHI(phi, node)
  set_value(emitter, phi, load_variable(g_hash_table_lookup(control->incoming, phi)));
  EACH_ITEM(const Node *, child, node->children) empty_inbox(control, child);
  EACH_IN_BLOCK(instruction, node->block) {
    if (is_barrier(instruction)) {
      emit_barrier(control, node, instruction, skip);
    } else if (!LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction)) {
      Value result = vectorise_instruction(emitter, instruction);
      if (LLVMGetFirstUse(instruction)) set_value(emitter, instruction, result);
    }
  }
  inbox->final_mask = emitter->mask;
  emit_branch(control, node);
}

static void emit_node(Control *control, const Node *node) {
  const Emitter *emitter = &control->emitter;
  Inbox *inbox = &control->inboxes[node->order];
  const Node *equivalent = equivalent_of(&emitter->analysis->flow, node);
  /* A loop's header directly follows the one node that leads into the loop, so it needs no test of
   * whether it was reached. */
  bool is_certain = equivalent || node->latch || !node->dominator;
  BasicBlock after =
      is_certain ? add_block(emitter) : begin_if(control, load_variable(inbox->reached));
  EACH_ITEM(const Node *, exit, node->exits) empty_inbox(control, exit);
  jump_to(inbox->top = add_block(emitter));
  BasicBlock bottom = add_block(emitter);
  emit_body(control, node, equivalent, bottom);
  EACH_ITEM(const Node *, child, node->children) emit_node(control, child);
  jump_to(bottom);
  EACH_ITEM(const Node *, exit, node->exits) emit_node(control, exit);
  jump_to(after);
}

/* ---- The function ---- */

static Value read_register(const Control *control, unsigned which) {
  Value run = argument(control, RUN), group = argument(control, GROUP);
  if (!control->emitter.analysis->spans_rows || which >= CUEMU_BLOCK_IDX)
    return HOOK_CALL("hook_fast_register", run, group, i32(which));
  Value indices = LLVMBuildLoad2(builder, vector_type(&control->emitter, I32),
                                 HOOK_CALL("hook_fast_indices", run, group, i32(which)), "");
  LLVMSetAlignment(indices, sizeof(uint32_t));
  return indices;
}

static void set_arguments(Control *control) {
  Emitter *emitter = &control->emitter;
  const Analysis *analysis = emitter->analysis;
  Value run = argument(control, RUN), group = argument(control, GROUP);
  /* Without barriers, each group is done with its local memory before the next begins. */
  Value stride = i64(analysis->abi.barrier_count ? analysis->abi.local_bytes : 0);
  set_value(emitter, thread_argument(analysis, ARGUMENT_PARAMETERS),
            HOOK_CALL("hook_fast_parameters", run));
  set_value(emitter, thread_argument(analysis, ARGUMENT_SHARED),
            HOOK_CALL("hook_fast_shared", run));
  set_value(emitter, thread_argument(analysis, ARGUMENT_LOCALS),
            HOOK_CALL("hook_fast_locals", run, group, stride));
  set_value(emitter, thread_argument(analysis, ARGUMENT_LANE), i32(0));
  for (unsigned i = 0; i < FAST_REGISTER_COUNT; i++)
    set_value(emitter, thread_register(analysis, i), read_register(control, i));
}

static void add_inboxes(Control *control) {
  const Emitter *emitter = &control->emitter;
  EACH_ITEM(const Node *, node, emitter->analysis->flow.nodes) {
    control->inboxes[node->order] = (Inbox){.reached = add_variable(emitter, I1),
                                            .mask = add_variable(emitter, mask_type(emitter))};
    EACH_PHI(phi, node)
    g_hash_table_insert(control->incoming, phi, add_variable(emitter, kept_type(emitter, phi)));
    empty_inbox(control, node);
  }
}

static Value add_function(const Analysis *analysis, unsigned pointers) {
  Value function =
      LLVMAddFunction(LLVMGetGlobalParent(analysis->thread), "",
                      LLVMFunctionType(VOID, (Type[]){PTR, PTR, PTR}, pointers, false));
  add_function_attribute(function, "nounwind");
  function_use_native_vectors(function);
  build_in(LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  return function;
}

/* `void step(Run *run, const CuemuGroup *group, const char *frame)` */
static Value emit_step(Analysis *analysis) {
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) incoming = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) buffers = g_ptr_array_new();
  g_autofree Inbox *inboxes = g_new0(Inbox, analysis->flow.nodes->len);
  Control control = {
      .emitter = {analysis, add_function(analysis, 3), variables, .buffers = buffers},
      .inboxes = inboxes,
      .incoming = incoming};
  const Emitter *emitter = &control.emitter;
  Value lanes = group_lanes(&control);
  control.running = add_variable(emitter, mask_type(emitter));
  LLVMBuildStore(builder, lanes, control.running);
  set_arguments(&control);
  add_inboxes(&control);
  BasicBlock start = add_block(emitter);
  control.end = add_block(emitter);
  control.resume =
      LLVMBuildSwitch(builder, HOOK_CALL("hook_fast_barrier", argument(&control, GROUP)), start,
                      analysis->abi.barrier_count);
  build_in(start);
  emit_node(&control, analysis->flow.nodes->pdata[0]);
  jump_to(control.end);
  LLVMBuildRetVoid(builder);
  make_internal(emitter->function);
  add_function_attribute(emitter->function, "alwaysinline");
  return emitter->function;
}

Value emit_kernel(Analysis *analysis) {
  Value step = emit_step(analysis), run = add_function(analysis, 1);
  HOOK_CALL("hook_fast_block", LLVMGetParam(run, 0), step, i32(analysis->frame_bytes),
            LLVMConstInt(I1, analysis->is_checked, false));
  LLVMBuildRetVoid(builder);
  return run;
}
