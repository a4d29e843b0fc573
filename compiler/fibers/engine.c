#include "compiler/fibers/engine.h"
#include "compiler/ir/long_code.h"
#include "compiler/lower/library_code.h"

void engine_pass_site(Value instruction) {
  if (!site_of(instruction) || !calls_prefix(instruction, "__cuemu_")) return;
  build_before(instruction);
  HOOK_CALL("hook_at_site", i32(site_of(instruction)));
}

void engine_guard_stack(Program *program, Value function) {
  if (!function_tag(function, RECURSIVE_TAG) && !function_tag(function, POINTED_TO_TAG)) return;
  Value positioned = first_instruction(function);
  while (next_instruction(positioned) && !user_site_of(positioned).line)
    positioned = next_instruction(positioned);
  build_at_entry(function);
  Value frame = build_intrinsic("llvm.frameaddress", VALUES(i32(0)), (Type[]){PTR}, 1);
  HOOK_CALL("hook_check_stack", frame, i32(site_add(&program->sites, positioned, 1)));
}

static Value variable_address(const Program *program, Module module, uint32_t number) {
  const CuemuVariable *variable = &program_variable(program, number)->abi;
  if (variable->kind == VARIABLE_DYNAMIC_SHARED)
    return build_call(NULL, "hook_dynamic_shared", NULL, 0);
  if (variable->kind == VARIABLE_SHARED)
    return build_offset(build_call(NULL, "__cuemu_shared_base", NULL, 0), i64(variable->offset));
  g_autofree char *name = slot_name(number);
  return LLVMBuildLoad2(builder, PTR, LLVMGetNamedGlobal(module, name), "");
}

static void lower_placeholders(const Program *program, Module module) {
  Value placeholder = LLVMGetNamedFunction(module, VARIABLE_PLACEHOLDER);
  if (!placeholder) return;
  EACH_USE(use, placeholder) {
    Value call = LLVMGetUser(use);
    build_before(call);
    replace_instruction(call, variable_address(program, module, variable_number(call)));
  }
  LLVMDeleteFunction(placeholder);
}

/* `void entry(const void *parameters)` */
static void add_entry(Module module, Engine engine, const Kernel *kernel) {
  g_autofree char *name = entry_name(engine, kernel);
  Value entry = LLVMAddFunction(module, name, LLVMFunctionType(VOID, (Type[]){PTR}, 1, false));
  Value function = build_kernel_call(entry, kernel);
  /* The entry has no debug information, so the kernel would lose its own if it were inlined
   * there. */
  if (LLVMGetSubprogram(function)) add_function_attribute(function, "noinline");
  make_internal(function);
}

static void export_pointed_to(Module module, Engine engine) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  EACH_ITEM(Value, function, functions) {
    const char *descriptor = function_tag(function, POINTED_TO_TAG);
    if (!descriptor) continue;
    g_autofree char *name = pointed_to_name(engine, descriptor);
    Value declaration = LLVMGetNamedFunction(module, name);
    LLVMReplaceAllUsesWith(declaration, function);
    LLVMDeleteFunction(declaration);
    set_name(function, name);
    LLVMSetLinkage(function, LLVMExternalLinkage);
  }
}

void engine_leave_out(Module module, Engine engine) {
  EACH_FUNCTION(function, module) {
    const char *descriptor = function_tag(function, POINTED_TO_TAG);
    if (!descriptor) continue;
    g_autofree char *name = pointed_to_name(engine, descriptor);
    LLVMReplaceAllUsesWith(LLVMGetNamedFunction(module, name), LLVMConstNull(PTR));
  }
}

static void optimise(const Program *program, Module module) {
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function)) continue;
    function_use_native_cpu(function);
    if (!program->options.debug || !LLVMGetSubprogram(function)) continue;
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    add_function_attribute(function, "optnone");
  }
  if (program->options.debug) {
    module_run_passes(module, "always-inline,globaldce");
    return;
  }
  spare_huge_functions(module);
  spare_library_code(module);
  module_run_passes(module, "default<O2>");
}

void engine_finish(Program *program, Module module, Engine engine) {
  lower_placeholders(program, module);
  /* Under -G only the checked engine keeps debug information, so that a breakpoint has one
   * location. */
  if (!program->options.line_info || (program->options.debug && engine == ENGINE_PLAIN))
    LLVMStripModuleDebugInfo(module);
  EACH_ITEM(const Kernel *, kernel, program->kernels) add_entry(module, engine, kernel);
  export_pointed_to(module, engine);
  module_internalise_hooks(module);
  module_checkpoint(module, engine == ENGINE_CHECKED ? "checked" : "plain");
  optimise(program, module);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    g_autofree char *name = entry_name(engine, kernel);
    measure_stack(kernel, LLVMGetNamedFunction(module, name));
    if (engine == ENGINE_PLAIN) measure_local_memory(kernel, LLVMGetNamedFunction(module, name));
  }
}
