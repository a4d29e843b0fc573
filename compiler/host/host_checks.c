/* Telling the machine where host code calls the API, and where it touches device-visible memory. */
#include "compiler/host/host.h"
#include "compiler/ir/pointers.h"

static Value add_site(Value instruction, AccessKind access, unsigned flags) {
  Module module = LLVMGetGlobalParent(function_of(instruction));
  CuemuSite site = user_site_of(instruction);
  site.access = access;
  site.scope = CUEMU_SCOPE_SYSTEM;
  site.flags |= flags;
  Value global = add_constant(module, site_constant(module, &site), "cuemu.site");
  LLVMSetGlobalConstant(global, false); /* the machine numbers it */
  return global;
}

static bool is_api_call(Value instruction) {
  Value callee = callee_of(instruction);
  if (!callee || !LLVMIsDeclaration(callee)) return false;
  const char *name = name_of(callee);
  return strcmp(name, "__cudaPushCallConfiguration") == 0 ||
         (g_str_has_prefix(name, "cuda") && g_ascii_isupper(name[4])) ||
         (g_str_has_prefix(name, "cu") && g_ascii_isupper(name[2]));
}

void mark_api_calls(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  module_link_hooks(module, "host");
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      /* This is a kernel's stub. Its launch has the site of the <<< >>>. */
      if (calls(instruction, "__cudaPopCallConfiguration")) break;
      if (!is_api_call(instruction)) continue;
      bool unused =
          !LLVMGetFirstUse(instruction) || calls(instruction, "__cudaPushCallConfiguration");
      build_before(instruction);
      HOOK_CALL("hook_api_call",
                add_site(instruction, ACCESS_NONE, unused ? SITE_RESULT_UNUSED : 0));
    }
  }
}

static void check(Value instruction, unsigned at, Value size, AccessKind access, bool is_volatile) {
  Value pointer = operand(instruction, at), base = pointer_base(pointer);
  bool is_ordinary =
      LLVMIsAAllocaInst(base) || LLVMIsAConstant(base) || calls_prefix(base, "llvm.threadlocal");
  if (is_ordinary || LLVMTypeOf(pointer) != PTR) return;
  build_before(instruction);
  LLVMSetOperand(instruction, at,
                 HOOK_CALL("hook_host_access", pointer, size,
                           add_site(instruction, access, is_volatile ? SITE_VOLATILE : 0)));
}

static void check_c_library_call(Value call) {
  enum { NONE = 9 };
  /* Positions of arguments. The size is the product of two where there are two. */
  static const struct {
    const char *name;
    unsigned written, read, also_read, size, count;
  } functions[] = {{"memcpy", 0, 1, NONE, 2, NONE},    {"memmove", 0, 1, NONE, 2, NONE},
                   {"memset", 0, NONE, NONE, 2, NONE}, {"memcmp", NONE, 0, 1, 2, NONE},
                   {"bcmp", NONE, 0, 1, 2, NONE},      {"fwrite", NONE, 0, NONE, 1, 2}};
  const char *name = is_memory_copy(call)   ? "memcpy"
                     : is_memory_fill(call) ? "memset"
                                            : name_of(callee_of(call));
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
    if (strcmp(name, functions[i].name) != 0 || LLVMGetNumArgOperands(call) < 3) continue;
    Value size = operand(call, functions[i].size);
    build_before(call);
    if (functions[i].count != NONE)
      size = LLVMBuildMul(builder, size, operand(call, functions[i].count), "");
    if (functions[i].read != NONE) check(call, functions[i].read, size, ACCESS_READ, false);
    if (functions[i].also_read != NONE)
      check(call, functions[i].also_read, size, ACCESS_READ, false);
    if (functions[i].written != NONE) check(call, functions[i].written, size, ACCESS_WRITE, false);
  }
}

static bool is_library_function(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (user_site_of(instruction).line) return user_site_of(instruction).flags & SITE_LIBRARY;
  }
  return false;
}

/* What std::copy or std::atomic touches is reported at the user's call of it. */
static void mark_library_call(Value call) {
  if (user_site_of(call).flags & SITE_LIBRARY || !is_library_function(callee_of(call))) return;
  build_before(call);
  HOOK_CALL("hook_library_call", add_site(call, ACCESS_NONE, 0));
}

static Value size_of_value(Value value) {
  return i64(LLVMStoreSizeOfType(layout, LLVMTypeOf(value)));
}

static void check_instruction(Value instruction) {
  if (accessed_pointer(instruction)) {
    bool is_load = LLVMIsALoadInst(instruction),
         is_atomic = LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    AccessKind access = is_atomic ? (is_load ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE)
                        : is_load ? ACCESS_READ
                                  : ACCESS_WRITE;
    check(instruction, !is_load, size_of_value(is_load ? instruction : operand(instruction, 0)),
          access, !is_atomic && LLVMGetVolatile(instruction));
  } else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
    check(instruction, 0, size_of_value(operand(instruction, 1)), ACCESS_ATOMIC_WRITE, false);
  } else if (callee_of(instruction) && LLVMIsDeclaration(callee_of(instruction))) {
    check_c_library_call(instruction);
  } else if (callee_of(instruction)) {
    mark_library_call(instruction);
  }
}

void check_host_accesses(Module module) {
  EACH_FUNCTION(function, module) {
    if (is_hook(function)) continue;
    EACH_INSTRUCTION(instruction, function) check_instruction(instruction);
  }
  module_seal_hooks(module);
  module_run_passes(module, "always-inline");
}
