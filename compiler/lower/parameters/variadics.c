/* On a GPU, a va_list is a pointer into a buffer of the caller's, where each argument has its own
 * alignment. clang has compiled va_arg for that. So each variadic function gets the buffer as a
 * last parameter, and each call fills one. */
#include "compiler/lower/parameters/parameters.h"

static Type with_buffer(Type variadic) {
  unsigned count = LLVMCountParamTypes(variadic);
  g_autofree Type *types = g_new(Type, count + 1);
  LLVMGetParamTypes(variadic, types);
  types[count] = PTR;
  return LLVMFunctionType(LLVMGetReturnType(variadic), types, count + 1, false);
}

/* ---- Calls ---- */

static bool is_variadic_call(Value instruction) {
  return is_device_call(instruction) &&
         LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction));
}

typedef struct {
  uint64_t size, alignment;
  bool is_by_address;
} Slot;

static Slot slot_of(Value call, unsigned at) {
  LLVMAttributeRef copied = attribute_of(call, at + 1, "byval");
  Type type = copied ? LLVMGetTypeAttributeValue(copied) : LLVMTypeOf(operand(call, at));
  return (Slot){size_of(type),
                copied ? argument_alignment(call, at) : LLVMABIAlignmentOfType(layout, type),
                copied != NULL};
}

static Value build_buffer(Value call, unsigned first) {
  uint64_t size = 0, alignment = 8;
  for (unsigned at = first; at < LLVMGetNumArgOperands(call); at++) {
    Slot slot = slot_of(call, at);
    size = round_up(size, slot.alignment) + slot.size;
    alignment = larger(alignment, slot.alignment);
  }
  /* A bare array would count as one that the function carves up. */
  Type type = LLVMStructTypeInContext(context, (Type[]){LLVMArrayType2(I8, size)}, 1, false);
  Value buffer = build_alloca(function_of(call), type, alignment, "variadic arguments.tmp");
  uint64_t offset = 0;
  for (unsigned at = first; at < LLVMGetNumArgOperands(call); at++) {
    Slot slot = slot_of(call, at);
    offset = round_up(offset, slot.alignment);
    Value place = build_offset(buffer, i64(offset));
    if (slot.is_by_address)
      LLVMBuildMemCpy(builder, place, 1, operand(call, at), slot.alignment, i64(slot.size));
    else
      LLVMBuildStore(builder, operand(call, at), place);
    offset += slot.size;
  }
  return buffer;
}

static void copy_call_attributes(Value to, Value from, LLVMAttributeIndex index) {
  unsigned count = LLVMGetCallSiteAttributeCount(from, index);
  g_autofree LLVMAttributeRef *all = g_new(LLVMAttributeRef, count + 1);
  LLVMGetCallSiteAttributes(from, index, all);
  for (unsigned i = 0; i < count; i++) LLVMAddCallSiteAttribute(to, index, all[i]);
}

static void lower_call(Value call) {
  Type type = LLVMGetCalledFunctionType(call);
  unsigned fixed = LLVMCountParamTypes(type);
  g_autofree Value *arguments = g_new(Value, fixed + 1);
  for (unsigned i = 0; i < fixed; i++) arguments[i] = operand(call, i);
  build_before(call);
  arguments[fixed] = build_buffer(call, fixed);
  Value lowered = LLVMBuildCall2(builder, with_buffer(type), LLVMGetCalledValue(call), arguments,
                                 fixed + 1, "");
  for (unsigned index = 0; index <= fixed; index++) copy_call_attributes(lowered, call, index);
  replace_instruction(call, lowered);
}

/* ---- Functions ---- */

static void copy_attributes(Value to, Value from, LLVMAttributeIndex index) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, index);
  g_autofree LLVMAttributeRef *all = g_new(LLVMAttributeRef, count + 1);
  LLVMGetAttributesAtIndex(from, index, all);
  for (unsigned i = 0; i < count; i++) LLVMAddAttributeAtIndex(to, index, all[i]);
}

static void move_body(Value to, Value from) {
  EACH_BLOCK(block, from) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(to, block);
  }
  for (unsigned i = 0; i < LLVMCountParams(from); i++) {
    LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, i));
    set_name(LLVMGetParam(to, i), name_of(LLVMGetParam(from, i)));
  }
}

static Value add_buffer_parameter(Value old) {
  Value function =
      LLVMAddFunction(LLVMGetGlobalParent(old), "", with_buffer(LLVMGlobalGetValueType(old)));
  copy_attributes(function, old, LLVMAttributeFunctionIndex);
  for (unsigned index = 0; index <= LLVMCountParams(old); index++)
    copy_attributes(function, old, index);
  if (LLVMGetSubprogram(old)) LLVMSetSubprogram(function, LLVMGetSubprogram(old));
  move_body(function, old);
  g_autofree char *name = g_strdup(name_of(old));
  LLVMReplaceAllUsesWith(old, function);
  LLVMDeleteFunction(old);
  set_name(function, name);
  return function;
}

/* A function that is only handed a va_list may copy and end it too. */
static void lower_list_operations(Value function) {
  EACH_INSTRUCTION(call, function) {
    if (!calls_prefix(call, "llvm.va_")) continue;
    build_before(call);
    if (calls_prefix(call, "llvm.va_start"))
      LLVMBuildStore(builder, LLVMGetLastParam(function), operand(call, 0));
    else if (calls_prefix(call, "llvm.va_copy"))
      LLVMBuildStore(builder, LLVMBuildLoad2(builder, PTR, operand(call, 1), ""), operand(call, 0));
    LLVMInstructionEraseFromParent(call);
  }
}

static bool is_variadic(Value function) {
  return !LLVMIsDeclaration(function) && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

void lower_variadics(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      if (is_variadic_call(instruction)) lower_call(instruction);
    }
  }
  EACH_ITEM(Value, function, functions)
  lower_list_operations(is_variadic(function) ? add_buffer_parameter(function) : function);
}
