/* Reads one module of NVVM IR, and states its options and annotations as clang would. */
#include "compiler/nvvm/nvvm.h"
#include "compiler/system.h"

/* Versions of LLVM differ in what they make of the annotations, so LLVM does not see them. */
#define ANNOTATIONS "cuemu.annotations"
#define PYTHON_FILES "cuemu.python_files"

static void mark_kernel(Value function) {
  LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  if (!subprogram) return;
  CuemuSite site = site_at(LLVMDIBuilderCreateDebugLocation(context, 1, 0, subprogram, NULL));
  set_function_tag(function, KERNEL_NAME_TAG, site.function);
}

static void read_annotation(Value node) {
  Value function = operand_count(node) ? LLVMIsAFunction(operand(node, 0)) : NULL;
  for (unsigned at = 1; function && at + 1 < operand_count(node); at += 2) {
    const char *key = LLVMGetMDString(operand(node, at), &(unsigned){0});
    Value value = LLVMIsAConstantInt(operand(node, at + 1));
    if (g_strcmp0(key, "kernel") == 0) mark_kernel(function);
    if (g_strcmp0(key, "maxntidx") != 0 || !value) continue;
    g_autofree char *threads = g_strdup_printf("%llu", LLVMConstIntGetZExtValue(value));
    set_function_tag(function, MAX_THREADS_TAG, threads);
  }
}

void nvvm_apply_options(Value function, const char *options) {
  LLVMFastMathFlags flags = (strstr(options, "-fma=0") ? 0 : LLVMFastMathAllowContract) |
                            (strstr(options, "-prec-div=0") ? LLVMFastMathAllowReciprocal : 0);
  if (strstr(options, "-ftz=1"))
    set_function_tag(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
  EACH_INSTRUCTION(instruction, function) {
    if (LLVMCanValueUseFastMathFlags(instruction))
      LLVMSetFastMathFlags(instruction, LLVMIsACallInst(instruction) ? LLVMFastMathNone : flags);
    /* Python has no volatile. Numba's loops around a compare-and-swap start with such a read. */
    if (LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction))
      LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
  }
}

/* Later passes expect the variables at the start of their function, as clang puts them. */
static void hoist_variables(Value function) {
  EACH_INSTRUCTION(variable, function) {
    Value first = first_instruction(function);
    if (variable == first || !LLVMIsAAllocaInst(variable) ||
        !LLVMIsAConstantInt(operand(variable, 0)))
      continue;
    g_autofree char *name = g_strdup(name_of(variable));
    LLVMInstructionRemoveFromParent(variable);
    build_before(first);
    LLVMInsertIntoBuilderWithName(builder, variable, name);
  }
}

/* Numba gives each function a common variable, for which device code has no use. */
static bool is_needless(Value global) {
  return strcmp(name_of(global), "llvm.used") == 0 ||
         (LLVMGetLinkage(global) == LLVMCommonLinkage && !LLVMGetFirstUse(global));
}

Module nvvm_read(const char *text, const char *options) {
  g_autofree char *hidden = hide_nvvm_intrinsics(text);
  g_autoptr(GString) source = g_string_new(hidden);
  g_string_replace(source, "\n!nvvm.annotations", "\n!" ANNOTATIONS, 1);
  Module module = module_parse(source->str);
  g_autoptr(GPtrArray) files = named_nodes(module, PYTHON_FILES);
  EACH_ITEM(Value, file, files) sites_add_python_file(LLVMValueAsMetadata(file));
  g_autoptr(GPtrArray) annotations = named_nodes(module, ANNOTATIONS);
  EACH_ITEM(Value, node, annotations) read_annotation(node);
  EACH_GLOBAL(global, module) {
    if (is_needless(global)) LLVMDeleteGlobal(global);
  }
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function)) continue;
    nvvm_apply_options(function, options);
    hoist_variables(function);
  }
  lower_nvvm_intrinsics(module);
  return module;
}

/* With this linkage, only the functions that are used are read. */
void nvvm_link_libdevice(Module module) {
  g_autofree char *path = support_path("libdevice.bc");
  Module library = module_read_lazily(path);
  module_retarget(library);
  EACH_FUNCTION(function, library) {
    if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
      LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  }
  module_link(module, library);
}
