#include "compiler/work/expressions.h"
#include "compiler/ir/guarded.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/values.h"
#include "compiler/work/costs.h"

/* A partly unrolled loop counts and tests once in this many rounds. */
#define PARTIAL_SHARE 0.25F

static bool is_number(Value value) {
  return is_pointer(value) || is_kind(value, LLVMIntegerTypeKind);
}

static void define(Expressions *code, Value value, Expression *exact, Expression *base) {
  g_hash_table_insert(code->exact, value, exact);
  /* A value that varies but has no base is the constant that unrolling makes of it. */
  if (base || is_constant(exact)) g_hash_table_insert(code->bases, value, base ? base : exact);
}

static void define_as(Expressions *code, Value value, Value same) {
  define(code, value, exact_of(code, same), base_of(code, same));
}

/* ---- Sums and products ---- */

static Expression *integer_step(Expressions *code, Role role, uint64_t hash, Expression *a,
                                Expression *b) {
  return add_pure(code, (Expression){role, integer_cost(1), .inputs = {a, b}, .hash = hash});
}

static Expression *sum_of_bases(Expressions *code, uint64_t hash, Expression *a, Expression *b) {
  return a && b ? integer_step(code, ROLE_SUM, hash, a, b) : a ? a : b;
}

static void read_address(Expressions *code, Value address) {
  Expression *exact = exact_of(code, operand(address, 0)),
             *base = base_of(code, operand(address, 0));
  for (unsigned i = 1; i < operand_count(address); i++) {
    AddressStep step = address_step(address, i);
    if (LLVMIsAConstant(step.index) && LLVMIsNull(step.index)) continue;
    Expression *index = base_of(code, step.index);
    exact = integer_step(code, ROLE_PLAIN, step.scale, exact, exact_of(code, step.index));
    if (index) base = integer_step(code, ROLE_PLAIN, step.scale, base, index);
  }
  define(code, address, exact, base);
}

static bool is_neutral(LLVMOpcode opcode, Value value) {
  return LLVMIsAConstantInt(value) && value == like(value, opcode == LLVMMul);
}

/* In a partly unrolled loop, an address that has `counter * pitch` in it takes one step in each
 * round. Returns NULL for any other product. */
static Expression *stepping_base(Expressions *code, Value counter, Value pitch) {
  Expression *base = base_of(code, counter), *step = exact_of(code, pitch);
  if (!base || base->share == 1 || step->home->loop == code->node->loop) return NULL;
  add_fixed(code, (Expression){.cost = integer_cost(1), .users = 1});
  return integer_step(code, ROLE_PRODUCT, LLVMMul, base, step);
}

static void read_linear(Expressions *code, Value value, LLVMOpcode opcode) {
  Value left = operand(value, 0), right = operand(value, 1);
  if (opcode == LLVMMul && LLVMIsAConstant(left)) left = right, right = operand(value, 0);
  if (is_neutral(opcode, right)) {
    define_as(code, value, left);
    return;
  }
  bool is_sum = opcode == LLVMAdd || opcode == LLVMSub;
  Expression *exact = integer_step(code, is_sum ? ROLE_SUM : ROLE_PRODUCT, opcode,
                                   exact_of(code, left), exact_of(code, right));
  Expression *base = NULL;
  if (is_sum)
    base = sum_of_bases(code, opcode, base_of(code, left), base_of(code, right));
  else if (LLVMIsAConstant(right) && base_of(code, left))
    base = integer_step(code, ROLE_PRODUCT, opcode, base_of(code, left), exact_of(code, right));
  else if (opcode == LLVMMul)
    base = stepping_base(code, left, right);
  define(code, value, exact, base);
}

/* ---- Loops ---- */

static bool steps_by_constant(Value phi, const Loop *loop) {
  if (!LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != loop->header ||
      LLVMCountIncoming(phi) != 2)
    return false;
  Value next = next_iteration_value(loop, phi);
  return LLVMIsABinaryOperator(next) && is_number(phi) && operand(next, 0) == phi &&
         LLVMIsAConstantInt(operand(next, 1));
}

static Value first_value(Value phi, const Loop *loop) {
  return LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) == loop->latch);
}

/* nvcc also unrolls a loop that halves or doubles from one constant to another. */
static void unroll_if_geometric(Expressions *code, FlowNode *header) {
  Value test = loop_condition(header->loop);
  if (!test || !steps_by_constant(operand(test, 0), header->loop)) return;
  Value counter = operand(test, 0);
  if (!is_counter(counter, header->loop, &(Value){0}, &(uint64_t){0}) &&
      is_constant(exact_of(code, first_value(counter, header->loop))) &&
      LLVMIsAConstant(operand(test, 1)))
    header->unrolling = UNROLLED;
}

/* It unrolls in part a loop whose step is unknown but fixed, if the counter cannot wrap around. */
static void unroll_if_strided(Expressions *code, FlowNode *header) {
  const Loop *loop = header->loop;
  Value test = loop_condition(loop), counter = test ? without_casts(operand(test, 0)) : NULL;
  if (header->unrolling != STAYS_ROLLED || !counter || !LLVMIsAPHINode(counter) ||
      LLVMGetInstructionParent(counter) != loop->header)
    return;
  Value next = next_iteration_value(loop, counter);
  if (!LLVMIsAInstruction(next) || opcode_of(next) != LLVMAdd || !LLVMGetNSW(next) ||
      operand(next, 0) != counter)
    return;
  bool varies = LLVMIsAInstruction(operand(next, 1)) && loop_contains(loop, operand(next, 1));
  if (!varies && may_unroll_in_part(&code->outline, loop)) header->unrolling = UNROLLED_IN_PART;
}

static void read_counter(Expressions *code, Value phi) {
  Value first = first_value(phi, code->node->loop);
  Expression *base =
      code->node->unrolling == UNROLLED
          ? base_of(code, first)
          : add_fixed(code, (Expression){.cost = integer_cost(1), .share = PARTIAL_SHARE});
  Expression exact = base ? (Expression){.cost = integer_cost(1), .inputs = {base}}
                          : (Expression){.role = ROLE_CONSTANT};
  define(code, phi, add_fixed(code, exact), base);
}

static void read_phi(Expressions *code, Value phi) {
  const FlowNode *node = code->node;
  if (heads_loop(node) && node->unrolling != STAYS_ROLLED && steps_by_constant(phi, node->loop)) {
    read_counter(code, phi);
    return;
  }
  Expression model = {.role = heads_loop(node) ? ROLE_CARRIED : ROLE_PLAIN};
  for (unsigned i = 0, count = 0; i < LLVMCountIncoming(phi); i++) {
    const FlowNode *from = node_of(&code->outline, LLVMGetIncomingBlock(phi, i));
    if (!from || from->order >= node->order) continue;
    Expression *input = exact_of(code, LLVMGetIncomingValue(phi, i));
    if (count < MOST_INPUTS)
      model.inputs[count++] = input;
    else
      input->users++;
  }
  define(code, phi, add_fixed(code, model), NULL);
}

static void close_loop(Expressions *code, const Loop *loop) {
  EACH_IN_BLOCK(phi, loop->header) {
    if (!LLVMIsAPHINode(phi)) break;
    Expression *carried = exact_of(code, phi);
    if (carried->role != ROLE_CARRIED) continue;
    carried->next_round = exact_of(code, next_iteration_value(loop, phi));
    carried->next_round->users++;
  }
}

/* ---- Other instructions ---- */

/* The operation that these selects guard against undefined operands, which a GPU has no need of. */
static Value guarded_by(Value select, unsigned depth) {
  if (!LLVMIsAInstruction(select)) return NULL;
  if (!LLVMIsASelectInst(select)) return metadata_of(select, GUARDED_METADATA) ? select : NULL;
  Value found = depth ? guarded_by(operand(select, 1), depth - 1) : NULL;
  return found || !depth ? found : guarded_by(operand(select, 2), depth - 1);
}

static Value input_of(Value instruction, unsigned at) {
  Value input = operand(instruction, at);
  if (at != 1 || !metadata_of(instruction, GUARDED_METADATA) || !LLVMIsASelectInst(input))
    return input;
  return operand(input, LLVMIsAConstant(operand(input, 1)) ? 2 : 1);
}

/* Arithmetic on halves is emulated in floats, between conversions that a GPU does not make. */
static void undo_widening(Expression *narrowing) {
  const Expression *result = narrowing->inputs[0];
  if (!result || !result->inputs[0] || result->inputs[0]->role != ROLE_WIDENING) return;
  for (int i = 0; i < MOST_INPUTS; i++) {
    Expression *input = result->inputs[i];
    narrowing->inputs[i] = input && input->role == ROLE_WIDENING ? input->inputs[0] : input;
  }
  narrowing->hash += result->hash;
}

static bool is_integer_division(Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static bool has_effect(Value call) {
  return !callee_of(call) || is_device_call(call) ||
         (calls_prefix(call, "__cuemu_") && !is_pure(callee_of(call)) &&
          !calls(call, "__cuemu_register"));
}

static void read_operation(Expressions *code, Value instruction) {
  bool is_call = LLVMIsACallInst(instruction);
  unsigned count = is_call ? LLVMGetNumArgOperands(instruction) : operand_count(instruction);
  Expression model = {.hash = is_call
                                  ? (uintptr_t)LLVMGetCalledValue(instruction)
                                  : opcode_of(instruction) + (uintptr_t)LLVMTypeOf(instruction)};
  if (LLVMIsAICmpInst(instruction)) model.hash += mix_bits(LLVMGetICmpPredicate(instruction));
  bool is_register = calls(instruction, "__cuemu_register");
  if (is_register) model.hash += (uintptr_t)operand(instruction, 0);
  for (unsigned i = 0, kept = 0;
       i < count && !is_register && !calls(instruction, "__cuemu_mma_take"); i++) {
    Expression *input = exact_of(code, input_of(instruction, i));
    if (count > MOST_INPUTS && is_constant(input)) continue;
    if (kept < MOST_INPUTS)
      model.inputs[kept++] = input;
    else
      input->users++;
  }
  model.cost = cost_of(instruction, is_constant(model.inputs[1]));
  if (is_integer_division(instruction) && !is_constant(model.inputs[1]))
    model.inputs[2] =
        add_pure(code, (Expression){.cost = reciprocal_cost(), .inputs = {model.inputs[1]}});
  if (model.cost.of[WORK_FP16] && is_kind(instruction, LLVMFloatTypeKind) && count == 1)
    model.role = ROLE_WIDENING;
  else if (model.cost.of[WORK_FP16] && count == 1)
    undo_widening(&model);
  bool is_fixed = is_call && has_effect(instruction);
  model.users = is_fixed;
  if (model.cost.of[WORK_CONTROL]) model.role = ROLE_BARRIER;
  define(code, instruction, is_fixed ? add_fixed(code, model) : add_pure(code, model), NULL);
}

BasicBlock only_successor(BasicBlock block) {
  Value end = LLVMGetBasicBlockTerminator(block);
  if (LLVMGetNumSuccessors(end) == 1) return LLVMGetSuccessor(end, 0);
  if (!LLVMIsABranchInst(end) || !LLVMIsAConstantInt(LLVMGetCondition(end))) return NULL;
  return LLVMGetSuccessor(end, LLVMIsNull(LLVMGetCondition(end)));
}

static void read_terminator(Expressions *code, Value end) {
  const FlowNode *node = code->node;
  if (only_successor(node->block)) return;
  Expression model = {.role = ROLE_BRANCH, .cost = {{[WORK_CONTROL] = 1}}, .users = 1};
  if (operand_count(end)) model.inputs[0] = exact_of(code, operand(end, 0));
  if (LLVMGetNumSuccessors(end)) {
    if (is_constant(model.inputs[0]) || (heads_loop(node) && node->unrolling == UNROLLED)) return;
    model.cost.of[WORK_BRANCHES] = 1;
    model.cost.of[WORK_CYCLES] = heads_loop(node) ? LOOP_CYCLES : BRANCH_CYCLES;
  }
  if (heads_loop(node) && node->unrolling == UNROLLED_IN_PART) {
    model.inputs[0] = NULL;
    model.cost.of[WORK_INTEGER] = 1;
    model.share = PARTIAL_SHARE;
  }
  add_fixed(code, model);
}

static void read_instruction(Expressions *code, Value instruction) {
  enum { MOST_GUARDS = 3 };
  LLVMOpcode opcode = opcode_of(instruction);
  if (is_emulation(instruction) || read_access(code, instruction)) return;
  if (opcode == LLVMAlloca)
    define(code, instruction, add_fixed(code, (Expression){.role = ROLE_CONSTANT}), NULL);
  else if (opcode == LLVMPHI)
    read_phi(code, instruction);
  else if (LLVMIsATerminatorInst(instruction))
    read_terminator(code, instruction);
  else if (opcode == LLVMGetElementPtr)
    read_address(code, instruction);
  else if (opcode == LLVMSelect && guarded_by(instruction, MOST_GUARDS))
    define_as(code, instruction, guarded_by(instruction, MOST_GUARDS));
  else if (LLVMIsACastInst(instruction) && is_number(instruction) &&
           is_number(operand(instruction, 0)))
    define_as(code, instruction, operand(instruction, 0));
  else if (is_number(instruction) &&
           (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
            (opcode == LLVMShl && LLVMIsAConstant(operand(instruction, 1)))))
    read_linear(code, instruction, opcode);
  else
    read_operation(code, instruction);
}

/* ---- What is needed ---- */

static void count_users(Expressions *code) {
  for (guint at = code->all->len; at-- > 0;) {
    const Expression *user = code->all->pdata[at];
    for (int i = 0; user->users && i < MOST_INPUTS; i++)
      if (user->inputs[i]) user->inputs[i]->users++;
  }
}

static void fuse_integer_products(Expressions *code) {
  EACH_ITEM(const Expression *, sum, code->all) {
    for (int i = 0; sum->users && sum->role == ROLE_SUM && i < 2; i++) {
      Expression *term = sum->inputs[i];
      if (term->role != ROLE_PRODUCT || term->users != 1 || term->home != sum->home) continue;
      term->cost = (Effort){0};
      break;
    }
  }
}

void expressions_read(Expressions *code) {
  EACH_ITEM(FlowNode *, node, code->outline.nodes) {
    code->node = node;
    if (heads_loop(node)) unroll_if_geometric(code, node);
    if (heads_loop(node)) unroll_if_strided(code, node);
    EACH_IN_BLOCK(instruction, node->block) read_instruction(code, instruction);
  }
  EACH_ITEM(const Loop *, loop, code->outline.loops) close_loop(code, loop);
  count_users(code);
  fuse_integer_products(code);
}
