/* Splits an address into a part that is constant once loops are unrolled and an unknown part, and
 * finds how well the unknown part is aligned. */
#include "compiler/ir/pointers.h"
#include "compiler/model/unrolling.h"

enum { DYNAMIC_ALIGNMENT = 16, DEEPEST = 64 };

static uint64_t lowest_bit(uint64_t bits) { return bits & -bits; }
static uint64_t all_bits(Form form) { return form.unknown_bits | form.constant_bits; }

static Form constant(uint64_t number) {
  return (Form){.constant_bits = number, .varies_in = NO_JUMP, .counts_in = NO_JUMP};
}

static Form unknown(uint64_t identity, uint64_t alignment, uint32_t varies_in) {
  return (Form){mix_bits(identity), alignment, 0, varies_in, NO_JUMP};
}

static Form sum(Form a, Form b) {
  return (Form){a.unknown + b.unknown, a.unknown_bits | b.unknown_bits,
                a.constant_bits | b.constant_bits, smaller(a.varies_in, b.varies_in),
                smaller(a.counts_in, b.counts_in)};
}

static Form scaled(Form form, uint64_t factor) {
  form.unknown *= factor;
  form.unknown_bits *= lowest_bit(factor);
  form.constant_bits *= lowest_bit(factor);
  return form;
}

/* For an operation that is not linear. Equal operations on equal operands get equal hashes, since
 * nvcc computes them only once. */
static Form mixed(LLVMOpcode opcode, Form a, Form b) {
  Form both = sum(a, b);
  uint64_t first = lowest_bit(all_bits(a)), second = lowest_bit(all_bits(b));
  bool keeps_zeros =
      opcode == LLVMURem || opcode == LLVMSRem || opcode == LLVMOr || opcode == LLVMXor;
  uint64_t alignment = opcode == LLVMMul   ? first * second
                       : opcode == LLVMAnd ? larger(first, second)
                       : keeps_zeros       ? first | second
                                           : 1;
  if (!both.unknown) return (Form){0, 0, alignment, both.varies_in, both.counts_in};
  uint64_t identity = mix_bits(mix_bits(a.unknown + a.constant_bits + opcode) + b.unknown);
  return unknown(identity + b.constant_bits, larger(1, alignment),
                 smaller(both.varies_in, both.counts_in));
}

/* A GPU packs a kernel's static arrays, so one may start anywhere that its type allows. */
static uint64_t variable_alignment(const Outline *outline, uint32_t number) {
  const Variable *variable = program_variable(outline->program, number);
  const Kernel *kernel = program_kernel(outline->program, outline->function);
  if (variable->abi.kind == VARIABLE_DYNAMIC_SHARED) return DYNAMIC_ALIGNMENT;
  uint64_t offset = 0;
  for (guint i = 0; kernel && variable->abi.kind == VARIABLE_SHARED && i < kernel->shared->len;
       i++) {
    const Variable *each =
        program_variable(outline->program, g_array_index(kernel->shared, uint32_t, i));
    offset = round_up(offset, larger(1, each->alignment));
    if (each == variable) return offset | DYNAMIC_ALIGNMENT;
    offset += each->abi.size;
  }
  return larger(1, variable->alignment);
}

static Form form_within(Outline *outline, Value value, unsigned depth);

static Form element_form(Outline *outline, Value address, unsigned depth) {
  Form form = form_within(outline, operand(address, 0), depth);
  for (unsigned i = 1; i < operand_count(address); i++) {
    AddressStep step = address_step(address, i);
    form = sum(form, scaled(form_within(outline, step.index, depth), step.scale));
  }
  return form;
}

static Form opaque_form(Outline *outline, Value value, unsigned depth) {
  const FlowNode *node =
      LLVMIsAInstruction(value) ? node_of(outline, LLVMGetInstructionParent(value)) : NULL;
  Value start;
  uint64_t step;
  if (!node || !node->loop || !is_counter(value, node->loop, &start, &step))
    return unknown((uintptr_t)value, 1, repeating_jump(node));
  Form form = form_within(outline, start, depth);
  if (node->unrolling == STAYS_ROLLED)
    return sum(form, unknown((uintptr_t)value, step, repeating_jump(node)));
  /* A partly unrolled loop advances by at least four steps in each remaining iteration. */
  if (node->unrolling == UNROLLED_IN_PART)
    form = sum(form, unknown((uintptr_t)value, 4 * step, repeating_jump(node->dominator)));
  return sum(form, (Form){0, 0, step, NO_JUMP, repeating_jump(node)});
}

static bool is_small_constant(Value value) {
  return LLVMIsAConstantInt(value) && size_of(LLVMTypeOf(value)) <= sizeof(uint64_t);
}

static Form arithmetic_form(Outline *outline, Value value, unsigned depth) {
  Value left = operand(value, 0), right = operand(value, 1);
  Form a = form_within(outline, left, depth), b = form_within(outline, right, depth);
  LLVMOpcode opcode = opcode_of(value);
  if (opcode == LLVMAdd) return sum(a, b);
  if (opcode == LLVMSub) return sum(a, scaled(b, UINT64_MAX));
  if (opcode == LLVMMul && is_small_constant(left)) return scaled(b, a.constant_bits);
  if (opcode == LLVMMul && is_small_constant(right)) return scaled(a, b.constant_bits);
  if (opcode == LLVMShl && is_small_constant(right))
    return scaled(a, (uint64_t)1 << b.constant_bits % 64);
  return mixed(opcode, a, b);
}

static Form new_form(Outline *outline, Value value, unsigned depth) {
  if (is_small_constant(value)) return constant(LLVMConstIntGetSExtValue(value));
  if (variable_number(value))
    return unknown(variable_number(value), variable_alignment(outline, variable_number(value)),
                   NO_JUMP);
  if (depth < DEEPEST && LLVMIsABinaryOperator(value) && is_kind(value, LLVMIntegerTypeKind))
    return arithmetic_form(outline, value, depth + 1);
  if (depth >= DEEPEST) return unknown((uintptr_t)value, 1, 0);
  switch (opcode_of(value)) {
  case LLVMGetElementPtr: return element_form(outline, value, depth + 1);
  case LLVMSExt:
  case LLVMZExt:
  case LLVMTrunc:
  case LLVMAddrSpaceCast: return form_within(outline, operand(value, 0), depth + 1);
  default: return opaque_form(outline, value, depth + 1);
  }
}

static Form form_within(Outline *outline, Value value, unsigned depth) {
  const Form *known = g_hash_table_lookup(outline->forms, value);
  if (known) return *known;
  Form form = new_form(outline, value, depth);
  g_hash_table_insert(outline->forms, value, g_memdup2(&form, sizeof form));
  return form;
}

Form form_of(Outline *outline, Value value) { return form_within(outline, value, 0); }
