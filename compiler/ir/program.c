#include "compiler/ir/program.h"
#include <stdlib.h>

#define IMAGE_PREFIX "cuemu.image."

static const char *const engine_names[] = {"checked", "plain"};

uint32_t program_add_variable(Program *program, Variable variable) {
  g_ptr_array_add(program->variables, g_memdup2(&variable, sizeof variable));
  return program->variables->len - 1;
}

Kernel *program_kernel(const Program *program, Value function) {
  const char *number = function_tag(function, KERNEL_TAG);
  return number ? program->kernels->pdata[strtoul(number, NULL, 10)] : NULL;
}

uint32_t variable_number(Value value) {
  if (calls(value, VARIABLE_PLACEHOLDER)) return LLVMConstIntGetZExtValue(operand(value, 0));
  bool is_image = LLVMIsAGlobalVariable(value) && g_str_has_prefix(name_of(value), IMAGE_PREFIX);
  return is_image ? strtoul(name_of(value) + strlen(IMAGE_PREFIX), NULL, 10) : 0;
}

Variable variable_of_type(const char *name, VariableKind kind, Type type) {
  CuemuVariable abi = {
      .name = name, .kind = kind, .size = LLVMTypeIsSized(type) ? size_of(type) : 0};
  for (; LLVMGetTypeKind(type) == LLVMArrayTypeKind && abi.rank < CUEMU_MAX_RANK;
       type = LLVMGetElementType(type))
    abi.extents[abi.rank++] = member_count(type);
  abi.element_size = LLVMTypeIsSized(type) ? size_of(type) : 0;
  return (Variable){.abi = abi};
}

uint32_t scalar_of(Type type) {
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  if (name && strstr(name, "__half")) return 'f' << 8 | 2;
  if (name && strstr(name, "__nv_bfloat16")) return 'b' << 8 | 2;
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind: return size_of(type) <= 8 ? 'i' << 8 | size_of(type) : 0;
  case LLVMHalfTypeKind:
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind: return 'f' << 8 | size_of(type);
  case LLVMArrayTypeKind: return scalar_of(LLVMGetElementType(type));
  case LLVMStructTypeKind: break;
  default: return 0;
  }
  uint32_t scalar = member_count(type) ? scalar_of(member_type(type, 0)) : 0;
  for (unsigned i = 1; scalar && i < member_count(type); i++)
    if (scalar_of(member_type(type, i)) != scalar) scalar = 0;
  return scalar;
}

char *image_name(uint32_t variable) { return g_strdup_printf(IMAGE_PREFIX "%u", variable); }
char *slot_name(uint32_t variable) { return g_strdup_printf("cuemu.slot.%u", variable); }

char *entry_name(Engine engine, const Kernel *kernel) {
  return g_strdup_printf("cuemu.%s.%s", engine_names[engine], kernel->abi.symbol);
}

char *fast_name(const Kernel *kernel) {
  return g_strconcat("cuemu.fast.", kernel->abi.symbol, NULL);
}

char *grouped_name(const Kernel *kernel) {
  return g_strconcat("cuemu.grouped.", kernel->abi.symbol, NULL);
}

char *pointed_to_name(Engine engine, const char *descriptor) {
  return g_strdup_printf("cuemu.%s.function.%s", engine_names[engine], descriptor);
}

void drop_assignment_marks(Module module) {
  Value marker = LLVMGetNamedFunction(module, ASSIGNMENT_MARK);
  if (!marker) return;
  EACH_USE(use, marker) LLVMInstructionEraseFromParent(LLVMGetUser(use));
  LLVMDeleteFunction(marker);
}

Module program_copy_module(const Program *program) {
  Module copy = LLVMCloneModule(program->module);
  drop_assignment_marks(copy);
  EACH_GLOBAL(global, copy) {
    /* No other module can refer to a private constant, so the copy keeps its own. */
    if (LLVMIsDeclaration(global) ||
        (LLVMGetLinkage(global) == LLVMPrivateLinkage && LLVMIsGlobalConstant(global)))
      continue;
    /* Literals keep their values, so that the optimiser can fold reads of them. */
    if (variable_number(global) &&
        program_variable(program, variable_number(global))->abi.kind == VARIABLE_LITERAL)
      LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
    else {
      LLVMSetInitializer(global, NULL);
      LLVMSetLinkage(global, LLVMExternalLinkage);
    }
  }
  return copy;
}

Value build_kernel_call(Value entry, const Kernel *kernel) {
  Value function = LLVMGetNamedFunction(LLVMGetGlobalParent(entry), kernel->abi.symbol);
  add_function_attribute(entry, "nounwind");
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, entry, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  g_autofree Value *arguments = g_new(Value, kernel->parameters->len + 1);
  for (guint i = 0; i < kernel->parameters->len; i++) {
    arguments[i] = build_offset(LLVMGetParam(entry, 0),
                                i64(g_array_index(kernel->parameters, CuemuParameter, i).offset));
    if (!g_array_index(kernel->by_address, bool, i))
      arguments[i] =
          LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(function, i)), arguments[i], "");
  }
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                 kernel->parameters->len, "");
  LLVMBuildRetVoid(builder);
  return function;
}
