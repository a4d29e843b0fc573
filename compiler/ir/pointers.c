#include "compiler/ir/pointers.h"

Value pointer_base(Value pointer) {
  while (opcode_of(pointer) == LLVMGetElementPtr || opcode_of(pointer) == LLVMAddrSpaceCast)
    pointer = operand(pointer, 0);
  return pointer;
}

static void add_roots(Value pointer, GHashTable *seen, GPtrArray *roots) {
  Value base = pointer_base(pointer);
  if (!g_hash_table_add(seen, base)) return;
  if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) {
    g_ptr_array_add(roots, base);
    return;
  }
  for (unsigned i = LLVMIsASelectInst(base) ? 1 : 0; i < operand_count(base); i++)
    add_roots(operand(base, i), seen, roots);
}

GPtrArray *pointer_roots(Value pointer) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *roots = g_ptr_array_new();
  add_roots(pointer, seen, roots);
  return roots;
}

Value pointer_root(Value pointer) {
  Value base = pointer_base(pointer);
  if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) return base;
  g_autoptr(GPtrArray) roots = pointer_roots(base);
  return roots->len == 1 ? roots->pdata[0] : base;
}

static Value add(Value a, Value b) {
  return LLVMIsNull(a) ? b : LLVMIsNull(b) ? a : LLVMBuildAdd(builder, a, b, "");
}

AddressStep address_step(Value address, unsigned at) {
  Type type = LLVMGetGEPSourceElementType(address);
  for (unsigned i = 2; i <= at; i++) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
      type = LLVMGetElementType(type);
      continue;
    }
    unsigned member = LLVMConstIntGetZExtValue(operand(address, i));
    if (i == at) return (AddressStep){i64(member_offset(type, member)), 1, true};
    type = member_type(type, member);
  }
  return (AddressStep){operand(address, at), size_of(type), false};
}

static Value step_offset(Value address) {
  Value offset = i64(0);
  for (unsigned i = 1; i < operand_count(address); i++) {
    AddressStep step = address_step(address, i);
    Value index = LLVMBuildIntCast2(builder, step.index, I64, true, "");
    offset = add(offset, LLVMBuildMul(builder, index, i64(step.scale), ""));
  }
  return offset;
}

Value pointer_offset(Value pointer, Value root) {
  if (pointer == root) return i64(0);
  if (opcode_of(pointer) == LLVMAddrSpaceCast) return pointer_offset(operand(pointer, 0), root);
  if (opcode_of(pointer) == LLVMGetElementPtr)
    return add(pointer_offset(operand(pointer, 0), root), step_offset(pointer));
  return LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, pointer, I64, ""),
                      LLVMBuildPtrToInt(builder, root, I64, ""), "");
}

bool pointer_constant_offset(Value pointer, Value root, int64_t *offset) {
  for (Value step = pointer; step != root; step = operand(step, 0)) {
    if (opcode_of(step) != LLVMGetElementPtr && opcode_of(step) != LLVMAddrSpaceCast) return false;
    for (unsigned i = 1; i < operand_count(step); i++)
      if (!LLVMIsAConstantInt(operand(step, i))) return false;
  }
  *offset = LLVMConstIntGetSExtValue(pointer_offset(pointer, root)); /* the builder folds it all */
  return true;
}

Value accessed_pointer(Value instruction) {
  return LLVMIsALoadInst(instruction)    ? operand(instruction, 0)
         : LLVMIsAStoreInst(instruction) ? operand(instruction, 1)
                                         : NULL;
}

Type accessed_type(Value access) {
  return LLVMTypeOf(LLVMIsALoadInst(access) ? access : operand(access, 0));
}

uint64_t local_size(Value alloca) {
  return size_of(LLVMGetAllocatedType(alloca)) * LLVMConstIntGetZExtValue(operand(alloca, 0));
}
