/* Retargets the module from NVPTX to this processor. It also removes the attributes that promise
 * LLVM a correct program, such as `noalias` and `inbounds`. nvcc exploits few of them, but LLVM
 * would use them to delete the very accesses that we have to report. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/parameters/parameters.h"
#include "compiler/model/promises.h"

static void drop_promises(Value holder, unsigned parameter_count) {
  static const char *const of_values[] = {
      "byval",   "noalias",    "noundef", "nonnull",   "dereferenceable", "dereferenceable_or_null",
      "align",   "alignstack", "range",   "nofpclass", "dead_on_return",  "dead_on_unwind",
      "writable"};
  static const char *const of_functions[] = {"convergent", "mustprogress", "norecurse",
                                             "willreturn"};
  for (unsigned index = 0; index <= parameter_count; index++)
    for (size_t i = 0; i < G_N_ELEMENTS(of_values); i++)
      remove_attribute(holder, index, of_values[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(of_functions); i++)
    remove_attribute(holder, LLVMAttributeFunctionIndex, of_functions[i]);
}

static bool is_only_read(Value pointer) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    bool reads = LLVMIsALoadInst(user) || (is_memory_copy(user) && operand(user, 0) != pointer);
    if (!reads && !(LLVMIsAGetElementPtrInst(user) && is_only_read(user))) return false;
  }
  return true;
}

/* All threads share one block of parameters, so a thread that may change one needs its own copy. */
static void copy_kernel_parameters(Value kernel) {
  for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
    LLVMAttributeRef copied = attribute_of(kernel, i + 1, "byval");
    Value parameter = LLVMGetParam(kernel, i);
    if (!copied || is_only_read(parameter) || is_grid_constant(kernel, i)) continue;
    Type type = LLVMGetTypeAttributeValue(copied);
    g_autofree char *name = g_strconcat(name_of(parameter), ".copy", NULL);
    Value copy = build_alloca(kernel, type, argument_alignment(kernel, i), name);
    LLVMReplaceAllUsesWith(parameter, copy);
    build_at_entry(kernel);
    set_metadata(LLVMBuildMemCpy(builder, copy, 1, parameter, 1, i64(size_of(type))),
                 UNCHECKED_METADATA, 1);
  }
}

/* Makes the copy of a by-value argument explicit, so that its read is checked. */
static void copy_arguments(Value call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMAttributeRef copied = attribute_of(call, i + 1, "byval");
    Value argument = operand(call, i);
    if (!copied || (LLVMIsAAllocaInst(argument) && g_str_has_prefix(name_of(argument), "agg.tmp")))
      continue;
    Type type = LLVMGetTypeAttributeValue(copied);
    unsigned alignment = argument_alignment(call, i);
    Value copy = build_alloca(function_of(call), type, alignment, "argument");
    build_before(call);
    LLVMBuildMemCpy(builder, copy, alignment, argument, alignment, i64(size_of(type)));
    LLVMSetOperand(call, i, copy);
  }
}

static void retarget_instruction(Value instruction) {
  if (LLVMIsALoadInst(instruction)) {
    static const char *const promises[] = {"range", "noundef", "nonnull", "align",
                                           "invariant.load"};
    for (size_t i = 0; i < G_N_ELEMENTS(promises); i++) clear_metadata(instruction, promises[i]);
  } else if (LLVMIsAGetElementPtrInst(instruction)) {
    LLVMGEPSetNoWrapFlags(instruction, 0);
  } else if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)) {
    copy_arguments(instruction);
    drop_promises(instruction, LLVMGetNumArgOperands(instruction));
    LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
  }
}

static void retarget_function(Value function) {
  if (LLVMGetIntrinsicID(function)) return;
  bool is_kernel = function_tag(function, KERNEL_TAG);
  if (is_kernel) copy_kernel_parameters(function);
  EACH_INSTRUCTION(instruction, function) retarget_instruction(instruction);
  remember_promises(function);
  drop_promises(function, LLVMCountParams(function));
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  function_use_native_cpu(function);
  if (LLVMIsDeclaration(function)) return;
  make_internal(function);
  if (is_kernel) LLVMSetLinkage(function, LLVMExternalLinkage);
}

/* The CPU has one address space. The variable's section records which space it had on the GPU. */
static void move_to_generic_space(Module module, Value global) {
  unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
  if (!space) return;
  Value moved = LLVMAddGlobal(module, LLVMGlobalGetValueType(global), "");
  g_autofree char *name = g_strdup(name_of(global));
  const char *section = LLVMGetSection(global);
  bool is_managed = g_strcmp0(section, MANAGED_SECTION) == 0;
  LLVMSetInitializer(moved, LLVMGetInitializer(global));
  LLVMSetLinkage(moved, LLVMGetLinkage(global));
  LLVMSetAlignment(moved, LLVMGetAlignment(global));
  LLVMSetGlobalConstant(moved, LLVMIsGlobalConstant(global));
  LLVMSetExternallyInitialized(moved, LLVMIsExternallyInitialized(global));
  LLVMSetSection(moved, is_managed   ? MANAGED_SECTION
                        : space == 3 ? SHARED_SECTION
                        : space == 4 ? CONSTANT_SECTION
                                     : "");
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  for (unsigned i = 0; i < count; i++)
    LLVMGlobalSetMetadata(moved, LLVMValueMetadataEntriesGetKind(entries, i),
                          LLVMValueMetadataEntriesGetMetadata(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
  LLVMReplaceAllUsesWith(global, LLVMConstAddrSpaceCast(moved, LLVMTypeOf(global)));
  LLVMDeleteGlobal(global);
  set_name(moved, name);
}

void retarget(Program *program) {
  module_retarget(program->module);
  if (LLVMGetNamedGlobal(program->module, "llvm.global_ctors"))
    fail("a __device__ variable needs a constructor to run, which CUDA does not allow");
  EACH_GLOBAL(global, program->module) move_to_generic_space(program->module, global);
  EACH_FUNCTION(function, program->module) retarget_function(function);
  module_run_passes(program->module, "globaldce");
}
