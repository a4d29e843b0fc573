/* Variables that device code uses: the host's constants, constant memory, and static locals. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"
#include "compiler/compat/declarations.h"

enum { CONSTANT_SPACE = 4, MAX_CONSTANT_BYTES = 65536 };

typedef struct {
  Value global;
  CuemuSite site;
  char *name;
} Declared;

static bool is_hosts_constant(const Declared *variable) {
  if (is_local(variable->global) || !LLVMIsGlobalConstant(variable->global)) return false;
  Specifiers words = specifiers_at(variable->site.file->path, variable->site.line, variable->name);
  return (words.is_const || words.is_constexpr) && !words.may_be_qualified;
}

/* Whether the instruction only reads or copies a number or a struct. nvcc substitutes the
 * constant's value there. Any other use needs the variable itself, which exists only on the
 * host. */
static bool takes_only_value(Value instruction, Type type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind || type == PTR) return false;
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return !LLVMIsAGetElementPtrInst(instruction) &&
           !(callee_of(instruction) && says_device(callee_of(instruction)));
  return !LLVMIsACallInst(instruction) && !LLVMIsAStoreInst(instruction);
}

static void check_uses(const Declared *variable, Value value, GHashTable *reached) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAConstantExpr(user)) check_uses(variable, user, reached);
    if (!LLVMIsAInstruction(user) || !g_hash_table_contains(reached, function_of(user)) ||
        takes_only_value(user, LLVMGlobalGetValueType(variable->global)))
      continue;
    /* A constexpr function may use it, as long as nvcc evaluates the call. */
    CuemuSite site = user_site_of(user);
    if (!is_users(site) ||
        !(says_device(function_of(user)) || is_kernel_function(function_of(user))))
      continue;
    warn_refused(place_of(site),
                 "'%s' is a host variable, and nvcc lets device code use only the plain value of a "
                 "constant, not its elements or its address; declare it __constant__ or __device__",
                 variable->name);
  }
}

/* Whether the user declares constexpr arrays of this name, and none for the device. */
static bool names_hosts_array(const GPtrArray *texts, const char *name) {
  bool declared = false;
  EACH_ITEM(char *, text, texts) {
    for (Token token = token_at(text); token.length; token = after(token)) {
      if (!is(token, name) || !is(after(token), "[")) continue;
      Specifiers words = specifiers_before(text, token);
      if (!words.is_constexpr || words.in_expression) continue;
      if (may_be_device_code(text, token.start)) return false;
      declared = true;
    }
  }
  return declared;
}

/* To read a constexpr array, clang makes a copy whose name is the array's symbol and ".const". */
static void check_copy(const CheckedFile *file, Value copy, GHashTable *reached) {
  if (LLVMGetTypeKind(LLVMGlobalGetValueType(copy)) != LLVMArrayTypeKind) return;
  g_autofree char *symbol = g_strndup(name_of(copy), strcspn(name_of(copy), "."));
  g_autofree char *qualified = demangle(symbol);
  char *name = strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified;
  if (names_hosts_array(file->texts, name))
    check_uses(&(Declared){.global = copy, .name = name}, copy, reached);
}

/* Warns at each line of the user's where an instruction with this opcode accesses `value`. */
static void warn_of_accesses(Value value, LLVMOpcode opcode, const char *message) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAConstantExpr(user) && opcode_of(user) == LLVMAddrSpaceCast)
      warn_of_accesses(user, opcode, message);
    else if (opcode_of(user) == opcode && operand(user, operand_count(user) - 1) == value &&
             is_users(user_site_of(user)))
      warn_refused(place_of(user_site_of(user)), "%s", message);
  }
}

static void count_constant(const Declared *variable, uint64_t *total) {
  uint64_t before = *total;
  *total += size_of(LLVMGlobalGetValueType(variable->global));
  if (before <= MAX_CONSTANT_BYTES && *total > MAX_CONSTANT_BYTES)
    warn_refused(
        place_of(variable->site),
        "with '%s' the __constant__ variables take %llu bytes, and nvcc allows %d; declare "
        "large tables __device__",
        variable->name, (unsigned long long)*total, MAX_CONSTANT_BYTES);
}

static void check_declared(const Declared *variable, GHashTable *reached,
                           uint64_t *constant_bytes) {
  Value global = variable->global;
  if (LLVMIsThreadLocal(global)) {
    warn_refused(place_of(variable->site),
                 "nvcc has no thread_local in device code; use a local variable");
  } else if (is_hosts_constant(variable)) {
    check_uses(variable, global, reached);
  } else if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == CONSTANT_SPACE &&
             LLVMIsExternallyInitialized(global)) {
    count_constant(variable, constant_bytes);
    if (!is_aggregate(LLVMGlobalGetValueType(global)))
      warn_of_accesses(global, LLVMStore,
                       "nvcc does not let device code assign to a __constant__ variable; declare "
                       "it __device__, or set it with cudaMemcpyToSymbol");
  }
}

void check_variables(const CheckedFile *file) {
  g_autoptr(GHashTable) reached = functions_reached(file->device);
  uint64_t constant_bytes = 0;
  EACH_GLOBAL(global, file->device) {
    g_autofree char *name = variable_name(global);
    if (strstr(name_of(global), ".const"))
      check_copy(file, global, reached);
    else if (g_str_has_prefix(name_of(global), "_ZGVZ")) /* the guard of a static local */
      warn_of_accesses(global, LLVMLoad,
                       "in device code nvcc initialises a static variable only with a constant");
    else if (name && is_users(variable_site(global)))
      check_declared(&(Declared){global, variable_site(global), name}, reached, &constant_bytes);
  }
}
