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

static Value step_offset(Value step) {
  Type type = LLVMGetGEPSourceElementType(step);
  Value offset = i64(0);
  for (unsigned i = 1; i < operand_count(step); i++) {
    Value index = operand(step, i);
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      unsigned member = LLVMConstIntGetZExtValue(index);
      offset = add(offset, i64(member_offset(type, member)));
      type = member_type(type, member);
      continue;
    }
    if (i > 1) type = LLVMGetElementType(type);
    offset = add(offset, LLVMBuildMul(builder, LLVMBuildIntCast2(builder, index, I64, true, ""),
                                      i64(size_of(type)), ""));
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
