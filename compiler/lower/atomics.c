/* Turns LLVM's atomic instructions, which come from the __atomic builtins, into calls of the
 * machine's primitives. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/idioms.h"
#include "compiler/lower/lower.h"

static unsigned order_of(LLVMAtomicOrdering ordering) {
  if (ordering <= LLVMAtomicOrderingMonotonic) return CUEMU_RELAXED;
  return ordering == LLVMAtomicOrderingAcquire   ? CUEMU_ACQUIRE
         : ordering == LLVMAtomicOrderingRelease ? CUEMU_RELEASE
                                                 : CUEMU_ACQ_REL;
}

static unsigned order_of_fence(LLVMAtomicOrdering ordering) {
  return ordering == LLVMAtomicOrderingSequentiallyConsistent ? CUEMU_SEQ_CST : order_of(ordering);
}

static Type bits_type(Type type) { return LLVMIntTypeInContext(context, 8 * size_of(type)); }

static Value to_bits(Value value) {
  if (is_pointer(value)) return LLVMBuildPtrToInt(builder, value, I64, "");
  return LLVMBuildZExtOrBitCast(
      builder, LLVMBuildBitCast(builder, value, bits_type(LLVMTypeOf(value)), ""), I64, "");
}

static Value from_bits(Value bits, Type type) {
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return LLVMBuildIntToPtr(builder, bits, type, "");
  return LLVMBuildBitCast(builder, LLVMBuildTruncOrBitCast(builder, bits, bits_type(type), ""),
                          type, "");
}

static Value build_atomic(Value instruction, unsigned op, Value address, Value value,
                          Value expected, LLVMAtomicOrdering ordering) {
  Type type = LLVMTypeOf(value);
  if (size_of(type) > 8) fail_at(instruction, "atomics of more than 8 bytes are not supported");
  Value how = i32(CUEMU_ATOMIC_HOW(op, size_of(type), CUEMU_SCOPE_SYSTEM));
  return from_bits(CALL(I64, "__cuemu_atomic", address, to_bits(value),
                        expected ? to_bits(expected) : i64(0), how, i32(order_of(ordering))),
                   type);
}

static Value lower_update(Value update) {
  static const struct {
    LLVMAtomicRMWBinOp llvm;
    unsigned op;
  } operations[] = {
      {LLVMAtomicRMWBinOpXchg, CUEMU_ATOMIC_EXCH}, {LLVMAtomicRMWBinOpAdd, CUEMU_ATOMIC_ADD},
      {LLVMAtomicRMWBinOpSub, CUEMU_ATOMIC_ADD},   {LLVMAtomicRMWBinOpAnd, CUEMU_ATOMIC_AND},
      {LLVMAtomicRMWBinOpOr, CUEMU_ATOMIC_OR},     {LLVMAtomicRMWBinOpXor, CUEMU_ATOMIC_XOR},
      {LLVMAtomicRMWBinOpMax, CUEMU_ATOMIC_MAX},   {LLVMAtomicRMWBinOpMin, CUEMU_ATOMIC_MIN},
      {LLVMAtomicRMWBinOpUMax, CUEMU_ATOMIC_UMAX}, {LLVMAtomicRMWBinOpUMin, CUEMU_ATOMIC_UMIN},
      {LLVMAtomicRMWBinOpFAdd, CUEMU_ATOMIC_FADD}};
  LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(update);
  Value value = kind == LLVMAtomicRMWBinOpSub ? LLVMBuildNeg(builder, operand(update, 1), "")
                                              : operand(update, 1);
  bool narrow_float = kind == LLVMAtomicRMWBinOpFAdd && size_of(LLVMTypeOf(value)) < 4;
  for (size_t i = 0; !narrow_float && i < G_N_ELEMENTS(operations); i++)
    if (operations[i].llvm == kind)
      return build_atomic(update, operations[i].op, operand(update, 0), value, NULL,
                          LLVMGetOrdering(update));
  fail_at(update, "this atomic builtin is not supported; write it as a loop around atomicCAS");
}

static Value lower_exchange(Value exchange) {
  Value expected = operand(exchange, 1);
  Value old = build_atomic(exchange, CUEMU_ATOMIC_CAS, operand(exchange, 0), operand(exchange, 2),
                           expected, LLVMGetCmpXchgSuccessOrdering(exchange));
  Value result = LLVMBuildInsertValue(builder, LLVMConstNull(LLVMTypeOf(exchange)), old, 0, "");
  return LLVMBuildInsertValue(builder, result, LLVMBuildICmp(builder, LLVMIntEQ, old, expected, ""),
                              1, "");
}

/* Libraries pass values between blocks through volatile words, which PTX treats as relaxed atomics,
 * and so do we. In the user's own code such an access is still reported as a race, since it is so
 * often a mistake. */
static bool is_library_signal(Value access) {
  Type type = accessed_type(access);
  if (!LLVMGetVolatile(access) || metadata_of(access, UNCHECKED_METADATA) || is_aggregate(type) ||
      size_of(type) > 8 || LLVMIsAAllocaInst(pointer_base(accessed_pointer(access))))
    return false;
  CuemuSite site = site_at(LLVMInstructionGetDebugLoc(access));
  return site.file && site.line && site.flags & SITE_LIBRARY;
}

bool lower_atomic(Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  Value address = accessed_pointer(instruction), result = NULL;
  bool is_atomic =
      address ? LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic ||
                    is_library_signal(instruction)
              : opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg || opcode == LLVMFence;
  if (!is_atomic) return false;
  build_before(instruction);
  if (opcode == LLVMAtomicRMW)
    result = lower_update(instruction);
  else if (opcode == LLVMAtomicCmpXchg)
    result = lower_exchange(instruction);
  else if (opcode == LLVMFence)
    CALL(VOID, "__cuemu_fence", i32(CUEMU_SCOPE_SYSTEM),
         i32(order_of_fence(LLVMGetOrdering(instruction))));
  else if (opcode == LLVMLoad)
    result =
        build_atomic(instruction, CUEMU_ATOMIC_LOAD, address,
                     LLVMConstNull(LLVMTypeOf(instruction)), NULL, LLVMGetOrdering(instruction));
  else
    build_atomic(instruction, CUEMU_ATOMIC_STORE, address, operand(instruction, 0), NULL,
                 LLVMGetOrdering(instruction));
  replace_instruction(instruction, result);
  return true;
}

/* Returns the load, or NULL if one atomic cannot do the copy. */
static Value as_load_and_store(Value copy) {
  uint64_t size =
      LLVMIsAConstantInt(operand(copy, 2)) ? LLVMConstIntGetZExtValue(operand(copy, 2)) : 0;
  if (size != 4 && size != 8) return NULL;
  build_before(copy);
  Value load = LLVMBuildLoad2(builder, size == 4 ? I32 : I64, operand(copy, 1), "");
  LLVMSetAlignment(LLVMBuildStore(builder, load, operand(copy, 0)), 1);
  replace_instruction(copy, NULL);
  return load;
}

void lower_cas_loads(Program *program) {
  g_autoptr(GPtrArray) cas_loads = g_ptr_array_new();
  EACH_FUNCTION(function, program->module) find_cas_loads(function, cas_loads);
  EACH_ITEM(Value, read, cas_loads) {
    Value load = LLVMIsALoadInst(read) ? read : as_load_and_store(read);
    if (!load || is_aggregate(LLVMTypeOf(load)) || size_of(LLVMTypeOf(load)) > 8) continue;
    LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
    lower_atomic(load);
  }
}
