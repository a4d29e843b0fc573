#include "compiler/lower/casts.h"
#include "compiler/ir/pointers.h"

static bool passes_packed_struct(Value pointer) {
  for (Value base = pointer_base(pointer); pointer != base; pointer = operand(pointer, 0)) {
    if (opcode_of(pointer) != LLVMGetElementPtr) continue;
    Type type = LLVMGetGEPSourceElementType(pointer);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsPackedStruct(type)) return true;
  }
  return false;
}

/* As in `(char *)array + offset`. */
static bool steps_by_less_than(Value pointer, uint64_t size) {
  for (Value base = pointer_base(pointer); pointer != base; pointer = operand(pointer, 0)) {
    if (opcode_of(pointer) == LLVMGetElementPtr &&
        size_of(LLVMGetGEPSourceElementType(pointer)) < size)
      return true;
  }
  return false;
}

/* Whether `pointer` leads into a declared array of scalars, in steps narrower than `size`. */
static bool is_cast(Value pointer, uint64_t size) {
  Value base = pointer_base(pointer);
  if (!LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base)) return false;
  Type type = LLVMIsAAllocaInst(base) ? LLVMGetAllocatedType(base) : LLVMGlobalGetValueType(base);
  if (LLVMGetTypeKind(type) != LLVMArrayTypeKind) return false;
  while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
  return !is_aggregate(type) && (size_of(type) < size || steps_by_less_than(pointer, size)) &&
         !passes_packed_struct(pointer);
}

/* A local array may live in registers, where alignment means nothing. */
static bool is_cast_in_memory(Value pointer, uint64_t size) {
  Value global = LLVMIsAGlobalVariable(pointer_base(pointer));
  return global && !LLVMIsGlobalConstant(global) && size <= 16 && !(size & (size - 1)) &&
         is_cast(pointer, size);
}

/* A copy does not show its type. The alignment of its other side tells a float4, which needs 16
 * bytes, from a struct of four floats, which needs 4. */
static void restore_in_copy(Value copy) {
  if (!LLVMIsAConstantInt(operand(copy, 2))) return;
  uint64_t size = LLVMConstIntGetZExtValue(operand(copy, 2));
  for (unsigned side = 0; side < 2; side++) {
    bool is_wide = argument_alignment(copy, !side) >= size || is_cast(operand(copy, !side), size);
    if (is_wide && is_cast_in_memory(operand(copy, side), size))
      LLVMSetInstrParamAlignment(copy, side + 1, size);
  }
}

void restore_alignment_of_casts(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (is_memory_copy(instruction)) restore_in_copy(instruction);
    if (!accessed_pointer(instruction)) continue;
    Type type = accessed_type(instruction);
    if (!is_aggregate(type) && is_cast_in_memory(accessed_pointer(instruction), size_of(type)))
      LLVMSetAlignment(instruction, size_of(type));
  }
}
