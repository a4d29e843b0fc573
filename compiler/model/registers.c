/* A low estimate of the registers that each thread of a kernel needs.
 *
 * In straight-line code ptxas reorders and recomputes values freely, so only what a loop carries
 * from one iteration to the next is counted. That includes the local arrays that end up in
 * registers, because unrolling makes all their indices constant. */
#include "compiler/ir/pointers.h"
#include "compiler/model/model.h"
#include "compiler/model/unrolling.h"
#include <stdlib.h>

enum {
  REGISTER_BYTES = 4,
  MOST_REGISTERS = 255,
  WORKING_REGISTERS = 4, /* for the stack pointer, an address and a result */
  DEEPEST_INDEX = 12
};

/* The first and the last block, in the outline's order, that use a value. */
typedef struct {
  unsigned first, last;
} Lifetime;

static const FlowNode *node_of_instruction(const Outline *outline, Value instruction) {
  return node_of(outline, LLVMGetInstructionParent(instruction));
}

static void extend(Lifetime *lifetime, const Outline *outline, Value instruction) {
  const FlowNode *node = node_of_instruction(outline, instruction);
  if (node)
    *lifetime = (Lifetime){MIN(lifetime->first, node->order), MAX(lifetime->last, node->order)};
}

static bool becomes_constant(const Outline *outline, Value value, unsigned depth) {
  if (LLVMIsAConstant(value)) return true;
  if (LLVMIsAPHINode(value)) {
    const FlowNode *node = node_of_instruction(outline, value);
    return node && heads_loop(node) && node->unrolling == UNROLLED &&
           is_counter(value, node->loop, &(Value){0}, &(uint64_t){0});
  }
  bool is_constant = depth < DEEPEST_INDEX && LLVMIsAInstruction(value) &&
                     !LLVMIsALoadInst(value) && !LLVMIsACallInst(value);
  for (unsigned i = 0; is_constant && i < operand_count(value); i++)
    is_constant = becomes_constant(outline, operand(value, i), depth + 1);
  return is_constant;
}

/* Adds the accesses through `pointer`. Returns false if they keep its variable in memory. */
static bool add_accesses(const Outline *outline, Value pointer, GPtrArray *accesses) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, UNCHECKED_METADATA) || is_note(user)) continue;
    if (LLVMIsAGetElementPtrInst(user)) {
      for (unsigned i = 1; i < operand_count(user); i++)
        if (!becomes_constant(outline, operand(user, i), 0)) return false;
      if (!add_accesses(outline, user, accesses)) return false;
    } else if (is_memory_copy(user) || is_memory_fill(user) ||
               (accessed_pointer(user) == pointer && !LLVMGetVolatile(user))) {
      g_ptr_array_add(accesses, user);
    } else {
      return false;
    }
  }
  return true;
}

static bool is_written_in(const Loop *loop, Value variable, Value access) {
  Value target = LLVMIsAStoreInst(access) ? operand(access, 1) : operand(access, 0);
  return loop_contains(loop, access) && !LLVMIsALoadInst(access) &&
         pointer_base(target) == variable;
}

/* An array counts if it gets its values before the loop, changes inside it, and is used after it.
 * One that never changes may hold constants, which take no registers. */
static unsigned carried_bytes(const Outline *outline, const FlowNode *header, Value variable) {
  g_autoptr(GPtrArray) accesses = g_ptr_array_new();
  if (!add_accesses(outline, variable, accesses)) return 0;
  Lifetime outside = {UINT_MAX, 0};
  bool changes = false;
  EACH_ITEM(Value, access, accesses) {
    changes |= is_written_in(header->loop, variable, access);
    if (!loop_contains(header->loop, access)) extend(&outside, outline, access);
  }
  return changes && outside.first < header->order && outside.last > header->order
             ? local_size(variable)
             : 0;
}

/* Addresses and other integers can be computed again, but loaded and floating values are kept. */
static bool is_kept_through(const Loop *loop, Value value) {
  if (loop_contains(loop, value))
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header;
  bool is_costly = is_kind(value, LLVMFloatTypeKind) || is_kind(value, LLVMDoubleTypeKind);
  if (LLVMIsALoadInst(value)) {
    Value base = pointer_base(operand(value, 0));
    /* Parameters and constants are operands of a GPU's instructions, and need no register. */
    is_costly = !LLVMIsAAllocaInst(base) && !variable_number(base) && base != operand(value, 0) &&
                !pointer_constant_offset(operand(value, 0), base, &(int64_t){0});
  }
  if (!is_costly) return false;
  EACH_USE(use, value) {
    if (loop_contains(loop, LLVMGetUser(use)) && !LLVMIsAPHINode(LLVMGetUser(use))) return true;
  }
  return false;
}

static unsigned registers_in_loop(const Outline *outline, const FlowNode *header) {
  uint64_t bytes = 0;
  EACH_INSTRUCTION(value, outline->function) {
    if (LLVMIsAAllocaInst(value))
      bytes += carried_bytes(outline, header, value);
    else if (!is_kind(value, LLVMVoidTypeKind) && is_kept_through(header->loop, value))
      bytes += round_up(size_of(LLVMTypeOf(value)), REGISTER_BYTES);
  }
  return smaller(MOST_REGISTERS, bytes / REGISTER_BYTES + WORKING_REGISTERS);
}

static unsigned registers_of(const Program *program, Value function) {
  Outline outline = outline_new(program, function);
  unsigned most = 0;
  EACH_ITEM(const FlowNode *, node, outline.nodes) {
    if (heads_loop(node) && node->unrolling != UNROLLED)
      most = larger(most, registers_in_loop(&outline, node));
  }
  outline_free(&outline);
  return most;
}

/* 0 if there is none. */
static unsigned limit_of(const Program *program, const Kernel *kernel) {
  if (kernel->max_registers) return kernel->max_registers;
  const char *of_file =
      function_tag(LLVMGetNamedFunction(program->module, kernel->abi.symbol), MAX_REGISTERS_TAG);
  return of_file ? strtoul(of_file, NULL, 10) : program->options.max_registers;
}

void estimate_registers(Program *program) {
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    /* With __launch_bounds__, ptxas spills whatever does not fit. */
    if (kernel->abi.max_threads) continue;
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    add_reachable(reached, LLVMGetNamedFunction(program->module, kernel->abi.symbol));

    unsigned most = 0;
    EACH_FUNCTION(function, program->module) {
      if (!LLVMIsDeclaration(function) && g_hash_table_contains(reached, function))
        most = larger(most, registers_of(program, function));
    }
    unsigned limit = limit_of(program, kernel);
    kernel->abi.registers = limit ? smaller(most, limit) : most;
  }
}
