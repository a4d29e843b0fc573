/* Telling the machine where host code calls the API, and where it touches device-visible memory. */
#include "compiler/compat/libraries.h"
#include "compiler/host/host.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/idioms.h"

Value add_host_site(Value instruction, AccessKind access, unsigned flags) {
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
  return g_str_has_prefix(name, "__cudaPushCallConfiguration") ||
         (g_str_has_prefix(name, "cuda") && g_ascii_isupper(name[4])) ||
         (g_str_has_prefix(name, "cu") &&
          (g_ascii_isupper(name[2]) || library_rule(CALL_INTO_LIBRARY, name)));
}

/* A call through a pointer may call a kernel, which fails as a launch without a configuration, and
 * so needs a site. */
static bool may_call_kernel(Value instruction) {
  return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
         is_kind(instruction, LLVMVoidTypeKind) &&
         !LLVMIsAConstant(LLVMGetCalledValue(instruction)) &&
         !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) &&
         !(user_site_of(instruction).flags & SITE_LIBRARY);
}

void instrument_api_calls(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  g_autoptr(GHashTable) shadows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  module_link_hooks(module, "host");
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      /* This is a kernel's stub. Its launch has the site of the <<< >>>. */
      if (calls(instruction, "__cudaPopCallConfiguration")) break;
      if (!is_api_call(instruction)) pass_host_buffers(instruction, shadows);
      if (!is_api_call(instruction) && !may_call_kernel(instruction)) continue;
      bool unused =
          !LLVMGetFirstUse(instruction) || calls_prefix(instruction, "__cudaPushCallConfiguration");
      Value site = add_host_site(instruction, ACCESS_NONE, unused ? SITE_RESULT_UNUSED : 0);
      if (is_api_call(instruction)) {
        describe_host_buffers(instruction, site, shadows);
        describe_untyped_scalars(instruction, site);
      }
      build_before(instruction);
      HOOK_CALL("hook_api_call", site);
    }
  }
}

/* The name of the device variable that `base` stands for on the host; else NULL. */
static const char *symbol_of(Value base) {
  if (!LLVMIsAGlobalVariable(base) || LLVMIsGlobalConstant(base) ||
      g_str_has_suffix(name_of(base), ".managed")) /* see redirect_managed */
    return NULL;
  Value registration = LLVMGetNamedFunction(LLVMGetGlobalParent(base), "__cudaRegisterVar");
  if (!registration) return NULL;
  EACH_USE(use, registration) {
    Value call = LLVMIsACallInst(LLVMGetUser(use));
    if (call && operand(call, 1) == base) return name_of(base);
  }
  return NULL;
}

/* Returns the address to use instead of argument `at`. */
static Value checked(Value instruction, unsigned at, Value size, AccessKind access,
                     bool is_volatile) {
  Value pointer = operand(instruction, at), base = pointer_base(pointer);
  if (LLVMTypeOf(pointer) != PTR) return pointer;
  build_before(instruction);
  if (symbol_of(base))
    CALL(VOID, "cuemu_host_names_symbol",
         add_string(LLVMGetGlobalParent(base), demangle(symbol_of(base))),
         add_host_site(instruction, access, 0));
  if (LLVMIsAAllocaInst(base) || LLVMIsAConstant(base) || calls_prefix(base, "llvm.threadlocal"))
    return pointer;
  return HOOK_CALL("hook_host_access", pointer, size,
                   add_host_site(instruction, access, is_volatile ? SITE_VOLATILE : 0));
}

static void check(Value instruction, unsigned at, Value size, AccessKind access, bool is_volatile) {
  LLVMSetOperand(instruction, at, checked(instruction, at, size, access, is_volatile));
}

static bool is_one_of(const char *name, const char *spaced_names) {
  g_autofree char *word = g_strdup_printf(" %s ", name);
  return strstr(spaced_names, word) != NULL;
}

/* For functions whose extent of access is unknown, only the first byte is checked, and the call
 * keeps its own pointer. */
static void check_first_bytes(Value call) {
  static const struct {
    const char *names;
    unsigned at;
    AccessKind access;
  } arguments[] = {{" strlen strcmp strncmp strchr strstr puts fputs atoi strdup ", 0, ACCESS_READ},
                   {" strcmp strncmp strstr strcpy stpcpy strncpy strcat ", 1, ACCESS_READ},
                   {" strcpy stpcpy strncpy strcat sprintf snprintf fgets qsort ", 0, ACCESS_WRITE},
                   {" cudaMalloc cudaMallocManaged cudaMallocHost cudaHostAlloc cudaMallocPitch "
                    "cudaMallocAsync ",
                    0, ACCESS_WRITE}};
  for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
    if (arguments[i].at < LLVMGetNumArgOperands(call) &&
        is_one_of(name_of(callee_of(call)), arguments[i].names))
      checked(call, arguments[i].at, i64(1), arguments[i].access, false);
}

static void check_printed_strings(Value call) {
  unsigned at = calls(call, "fprintf");
  if ((!at && !calls(call, "printf")) || LLVMGetNumArgOperands(call) <= at) return;
  const char *format = string_of(operand(call, at));
  while (format && (format = strchr(format, '%'))) {
    size_t length = strspn(++format, "-+ #0123456789.hlLjzt");
    format += length;
    if (!*format || *format == '*' || *format == '$') return;
    at += *format != '%' && *format != 'm';
    if (*format++ == 's' && at < LLVMGetNumArgOperands(call))
      checked(call, at, i64(1), ACCESS_READ, false);
  }
}

static void check_release(Value call) {
  if (!is_one_of(name_of(callee_of(call)), " free _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm ") ||
      !LLVMGetNumArgOperands(call) || LLVMTypeOf(operand(call, 0)) != PTR)
    return;
  build_before(call);
  LLVMSetOperand(
      call, 0,
      HOOK_CALL("hook_host_release", operand(call, 0),
                add_host_site(call, calls(call, "free") ? ACCESS_WRITE : ACCESS_NONE, 0)));
}

static void check_c_library_call(Value call) {
  enum { NONE = 9 };
  /* Positions of arguments. The size is the product of two where there are two. */
  static const struct {
    const char *name;
    unsigned written, read, also_read, size, count;
  } functions[] = {{"memcpy", 0, 1, NONE, 2, NONE},    {"memmove", 0, 1, NONE, 2, NONE},
                   {"memset", 0, NONE, NONE, 2, NONE}, {"memcmp", NONE, 0, 1, 2, NONE},
                   {"bcmp", NONE, 0, 1, 2, NONE},      {"fwrite", NONE, 0, NONE, 1, 2},
                   {"fread", 0, NONE, NONE, 1, 2}};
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
static void instrument_library_call(Value call) {
  if (user_site_of(call).flags & SITE_LIBRARY || !is_library_function(callee_of(call))) return;
  build_before(call);
  HOOK_CALL("hook_library_call", add_host_site(call, ACCESS_NONE, 0));
}

static Value size_of_value(Value value) {
  return i64(LLVMStoreSizeOfType(layout, LLVMTypeOf(value)));
}

static void check_instruction(Value instruction, GPtrArray *cas_loads) {
  if (accessed_pointer(instruction)) {
    bool is_load = LLVMIsALoadInst(instruction),
         is_atomic = LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic ||
                     g_ptr_array_find(cas_loads, instruction, NULL);
    AccessKind access = is_atomic ? (is_load ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE)
                        : is_load ? ACCESS_READ
                                  : ACCESS_WRITE;
    check(instruction, !is_load, size_of_value(is_load ? instruction : operand(instruction, 0)),
          access, !is_atomic && LLVMGetVolatile(instruction));
  } else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
    check(instruction, 0, size_of_value(operand(instruction, 1)), ACCESS_ATOMIC_WRITE, false);
  } else if (callee_of(instruction) && LLVMIsDeclaration(callee_of(instruction))) {
    check_c_library_call(instruction);
    check_first_bytes(instruction);
    check_printed_strings(instruction);
    check_release(instruction);
  } else if (callee_of(instruction)) {
    instrument_library_call(instruction);
  }
}

void check_host_accesses(Module module) {
  EACH_FUNCTION(function, module) {
    if (is_hook(function)) continue;
    g_autoptr(GPtrArray) cas_loads = g_ptr_array_new();
    find_cas_loads(function, cas_loads);
    EACH_INSTRUCTION(instruction, function) check_instruction(instruction, cas_loads);
  }
}
