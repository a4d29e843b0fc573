#include "compiler/ir/ir.h"
#include <llvm-c/Comdat.h>

LLVMContextRef context;
LLVMBuilderRef builder;
LLVMTargetDataRef layout;

LLVMOpcode opcode_of(Value value) {
  if (LLVMIsAInstruction(value)) return LLVMGetInstructionOpcode(value);
  return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : (LLVMOpcode)0;
}

static Value first_from(BasicBlock block) {
  for (; block; block = LLVMGetNextBasicBlock(block))
    if (LLVMGetFirstInstruction(block)) return LLVMGetFirstInstruction(block);
  return NULL;
}

Value first_instruction(Value function) { return first_from(LLVMGetFirstBasicBlock(function)); }

Value next_instruction(Value instruction) {
  Value next = LLVMGetNextInstruction(instruction);
  return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

GPtrArray *defined_functions(Module module) {
  GPtrArray *functions = g_ptr_array_new();
  EACH_FUNCTION(function, module) {
    if (!LLVMIsDeclaration(function)) g_ptr_array_add(functions, function);
  }
  return functions;
}

static void visit_block(BasicBlock block, GHashTable *seen, GPtrArray *finished) {
  if (!g_hash_table_add(seen, block)) return;
  Value end = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = LLVMGetNumSuccessors(end); i-- > 0;)
    visit_block(LLVMGetSuccessor(end, i), seen, finished);
  g_ptr_array_add(finished, block);
}

GPtrArray *blocks_in_order(Value function) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) finished = g_ptr_array_new();
  visit_block(LLVMGetEntryBasicBlock(function), seen, finished);
  GPtrArray *order = g_ptr_array_new();
  for (guint i = finished->len; i-- > 0;) g_ptr_array_add(order, finished->pdata[i]);
  return order;
}

static bool is_struct(Type type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }
bool is_aggregate(Type type) {
  return is_struct(type) || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

unsigned member_count(Type aggregate) {
  return is_struct(aggregate) ? LLVMCountStructElementTypes(aggregate)
                              : (unsigned)LLVMGetArrayLength2(aggregate);
}

Type member_type(Type aggregate, unsigned at) {
  return is_struct(aggregate) ? LLVMStructGetTypeAtIndex(aggregate, at)
                              : LLVMGetElementType(aggregate);
}

uint64_t member_offset(Type aggregate, unsigned at) {
  return is_struct(aggregate) ? LLVMOffsetOfElement(layout, aggregate, at)
                              : at * size_of(LLVMGetElementType(aggregate));
}

Value callee_of(Value instruction) {
  bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
  return is_call ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

bool calls(Value instruction, const char *name) {
  Value callee = callee_of(instruction);
  return callee && strcmp(name_of(callee), name) == 0;
}

bool calls_prefix(Value instruction, const char *prefix) {
  Value callee = callee_of(instruction);
  return callee && g_str_has_prefix(name_of(callee), prefix);
}

bool is_memory_copy(Value instruction) {
  return LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction);
}
bool is_memory_fill(Value instruction) { return LLVMIsAMemSetInst(instruction); }

void build_before(Value instruction) {
  LLVMPositionBuilderBefore(builder, instruction);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void build_after(Value instruction) {
  Value next = LLVMGetNextInstruction(instruction);
  while (LLVMIsAPHINode(next)) next = LLVMGetNextInstruction(next);
  LLVMPositionBuilderBefore(builder, next);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void build_at_entry(Value function) {
  Value first = first_instruction(function);
  while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
  LLVMPositionBuilderBefore(builder, first);
  LLVMSetCurrentDebugLocation2(builder, NULL);
}

Value build_alloca(Value function, Type type, unsigned alignment, const char *name) {
  LLVMBuilderRef at_top = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderBefore(at_top, first_instruction(function));
  LLVMSetCurrentDebugLocation2(at_top, NULL);
  Value alloca = LLVMBuildAlloca(at_top, type, name);
  LLVMSetAlignment(alloca, alignment);
  LLVMDisposeBuilder(at_top);
  return alloca;
}

Value build_offset(Value pointer, Value bytes) {
  return LLVMBuildGEP2(builder, I8, pointer, &bytes, 1, "");
}

static Module module_being_built(void) {
  return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

Value build_call(Type result, const char *name, Value *arguments, unsigned count) {
  Type types[16];
  g_assert(count <= G_N_ELEMENTS(types));
  Value function = LLVMGetNamedFunction(module_being_built(), name);
  if (!function) {
    if (!result) fail("internal error: there is no hook called %s", name);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
    function =
        LLVMAddFunction(module_being_built(), name, LLVMFunctionType(result, types, count, false));
    add_function_attribute(function, "nounwind");
  }
  Type type = LLVMGlobalGetValueType(function);
  g_assert(LLVMCountParamTypes(type) == count);
  LLVMGetParamTypes(type, types);
  for (unsigned i = 0; i < count; i++)
    if (is_kind(arguments[i], LLVMIntegerTypeKind))
      arguments[i] = LLVMBuildIntCast2(builder, arguments[i], types[i], false, "");
  return LLVMBuildCall2(builder, type, function, arguments, count, "");
}

Value build_intrinsic(const char *name, Value *arguments, unsigned count, Type *overloads,
                      unsigned overload_count) {
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  Value function = LLVMGetIntrinsicDeclaration(module_being_built(), id, overloads, overload_count);
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

void replace_instruction(Value instruction, Value with) {
  if (with && LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, with);
  LLVMInstructionEraseFromParent(instruction);
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef attribute_of(Value holder, LLVMAttributeIndex index, const char *name) {
  unsigned kind = attribute_kind(name);
  return LLVMIsAFunction(holder) ? LLVMGetEnumAttributeAtIndex(holder, index, kind)
                                 : LLVMGetCallSiteEnumAttribute(holder, index, kind);
}

void remove_attribute(Value holder, LLVMAttributeIndex index, const char *name) {
  unsigned kind = attribute_kind(name);
  if (!kind) return; /* not in this version of LLVM */
  if (LLVMIsAFunction(holder))
    LLVMRemoveEnumAttributeAtIndex(holder, index, kind);
  else
    LLVMRemoveCallSiteEnumAttribute(holder, index, kind);
}

void add_function_attribute(Value function, const char *name) {
  add_attribute(function, LLVMAttributeFunctionIndex, name, 0);
}

bool has_function_attribute(Value function, const char *name) {
  return attribute_of(function, LLVMAttributeFunctionIndex, name);
}

void set_function_tag(Value function, const char *name, const char *value) {
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, name, strlen(name), value, strlen(value)));
}

const char *function_tag(Value function, const char *name) {
  LLVMAttributeRef tag =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!tag) return NULL;
  unsigned length;
  const char *value = LLVMGetStringAttributeValue(tag, &length);
  return length ? value : "";
}

static unsigned metadata_kind(const char *name) {
  return LLVMGetMDKindIDInContext(context, name, strlen(name));
}

void set_metadata(Value instruction, const char *name, uint32_t number) {
  LLVMMetadataRef item = LLVMValueAsMetadata(i32(number));
  LLVMSetMetadata(instruction, metadata_kind(name),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &item, 1)));
}

uint32_t metadata_of(Value instruction, const char *name) {
  Value node =
      LLVMIsAInstruction(instruction) ? LLVMGetMetadata(instruction, metadata_kind(name)) : NULL;
  return node ? LLVMConstIntGetZExtValue(operand(node, 0)) : 0;
}

void clear_metadata(Value instruction, const char *name) {
  LLVMSetMetadata(instruction, metadata_kind(name), NULL);
}

Value add_constant(Module module, Value initializer, const char *name) {
  Value global = LLVMAddGlobal(module, LLVMTypeOf(initializer), name);
  LLVMSetInitializer(global, initializer);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

Value add_string(Module module, const char *text) {
  if (!text) return LLVMConstNull(PTR);
  g_autofree char *name = g_strconcat("cuemu.text.", text, NULL);
  Value global = LLVMGetNamedGlobal(module, name);
  return global ? global
                : add_constant(module,
                               LLVMConstStringInContext2(context, text, strlen(text), false), name);
}

const char *string_of(Value global) {
  while (opcode_of(global) == LLVMAddrSpaceCast) global = operand(global, 0);
  Value text = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
  return text && LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)
             ? LLVMGetAsString(text, &(size_t){0})
             : NULL;
}

void make_internal(Value global) {
  LLVMSetVisibility(global, LLVMDefaultVisibility);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetComdat(global, NULL);
}

/* From the C++ runtime, which LLVM needs anyway. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

GPtrArray *named_nodes(Module module, const char *name) {
  GPtrArray *nodes = g_ptr_array_new();
  g_ptr_array_set_size(nodes, (int)LLVMGetNamedMetadataNumOperands(module, name));
  LLVMGetNamedMetadataOperands(module, name, (Value *)nodes->pdata);
  return nodes;
}

char *demangle(const char *symbol) {
  /* What clang and the linker add to a file-local name under -rdc. */
  static const char *const additions[] = {".", "__intern__", "__static__"};
  char *bare = g_strdup(symbol);
  for (size_t i = 0; *bare && i < G_N_ELEMENTS(additions); i++) {
    char *addition = strstr(bare + 1, additions[i]);
    if (addition) *addition = '\0';
  }
  char *plain = g_str_has_prefix(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
  if (plain) g_free(bare);
  return plain ? plain : bare;
}

Value without_casts(Value value) {
  while (LLVMIsACastInst(value)) value = operand(value, 0);
  return value;
}

uint64_t argument_alignment(Value holder, unsigned at) {
  LLVMAttributeRef aligned = attribute_of(holder, at + 1, "align");
  return aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
}

bool is_assembly(Value instruction) {
  return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

void add_attribute(Value function, LLVMAttributeIndex index, const char *name, uint64_t value) {
  LLVMAddAttributeAtIndex(function, index,
                          LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

Value build_expression(Value expression, Value *operands) {
  LLVMOpcode opcode = opcode_of(expression);
  if (opcode == LLVMGetElementPtr)
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(expression), operands[0],
                         operands + 1, operand_count(expression) - 1, "");
  if (operand_count(expression) == 1)
    return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(expression), "");
  return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}
