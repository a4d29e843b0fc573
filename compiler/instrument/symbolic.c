/* Which addresses a compiler can prove to be equal, or a constant apart. */
#include "compiler/instrument/hazards.h"

static bool is_computed(Value value) {
  return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsASelectInst(value) ||
         LLVMIsAGetElementPtrInst(value) || LLVMIsAICmpInst(value);
}

static uint64_t mix(uint64_t hash, uint64_t next) {
  hash = (hash ^ next) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

static Symbolic sum(Symbolic a, Symbolic b, uint64_t factor) {
  return (Symbolic){a.unknown + b.unknown * factor, (int64_t)(a.constant + b.constant * factor)};
}

static Symbolic of_address(GHashTable *known, Value address) {
  Symbolic result = symbolic_of(known, operand(address, 0));
  for (unsigned i = 1; i < operand_count(address); i++) {
    AddressStep step = address_step(address, i);
    result = sum(result, symbolic_of(known, step.index), step.scale);
  }
  return result;
}

static Symbolic of_other_operation(GHashTable *known, Value value) {
  uint64_t hash = mix(opcode_of(value), (uintptr_t)LLVMTypeOf(value));
  if (LLVMIsAICmpInst(value)) hash = mix(hash, LLVMGetICmpPredicate(value));
  for (unsigned i = 0; i < operand_count(value); i++) {
    Symbolic part = symbolic_of(known, operand(value, i));
    hash = mix(mix(hash, part.unknown), part.constant);
  }
  return (Symbolic){hash, 0};
}

static Symbolic of_operation(GHashTable *known, Value value) {
  LLVMOpcode opcode = opcode_of(value);
  if (opcode == LLVMGetElementPtr) return of_address(known, value);
  Symbolic none = {0}, a = symbolic_of(known, operand(value, 0));
  if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMAddrSpaceCast) return a;
  if (!LLVMIsABinaryOperator(value)) return of_other_operation(known, value);
  Symbolic b = symbolic_of(known, operand(value, 1));
  if (opcode == LLVMAdd || opcode == LLVMSub) return sum(a, b, opcode == LLVMAdd ? 1 : -1);
  if (opcode == LLVMMul && !b.unknown) return sum(none, a, b.constant);
  if (opcode == LLVMMul && !a.unknown) return sum(none, b, a.constant);
  return of_other_operation(known, value);
}

Symbolic symbolic_of(GHashTable *known, Value value) {
  if (LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64)
    return (Symbolic){0, LLVMConstIntGetSExtValue(value)};
  if (!is_computed(value)) return (Symbolic){mix(1, (uintptr_t)value), 0};
  const Symbolic *found = g_hash_table_lookup(known, value);
  if (found) return *found;
  Symbolic result = of_operation(known, value);
  g_hash_table_insert(known, value, g_memdup2(&result, sizeof result));
  return result;
}

static void add_new_inputs(GPtrArray *inputs, Value value, GHashTable *seen) {
  if (!LLVMIsAInstruction(value) || !g_hash_table_add(seen, value)) return;
  if (!is_computed(value)) {
    g_ptr_array_add(inputs, value);
    return;
  }
  for (unsigned i = 0; i < operand_count(value); i++)
    add_new_inputs(inputs, operand(value, i), seen);
}

void add_inputs(GPtrArray *inputs, Value value) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  add_new_inputs(inputs, value, seen);
}
