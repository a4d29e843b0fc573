/* The host's constants in device code, the size of constant memory, and arrays sized by warpSize.
 */
#include "compiler/compat/checks.h"
#include "compiler/compat/declarations.h"
#include "compiler/compat/functions.h"

enum { SHARED_SPACE = 3, CONSTANT_SPACE = 4, MAX_CONSTANT_BYTES = 65536 };

typedef struct {
  Value global;
  CuemuSite site;
  char *name;
  bool is_local; /* declared in a function */
} Declared;

static LLVMMetadataRef description_of(Value global) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  LLVMMetadataRef variable = NULL;
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
      variable = LLVMDIGlobalVariableExpressionGetVariable(node);
  }
  LLVMDisposeValueMetadataEntries(entries);
  return variable;
}

/* String literals have a description but no name. */
static Declared declaration_of(Value global) {
  enum { NAME = 1 };
  LLVMMetadataRef variable = description_of(global), name = metadata_operand(variable, NAME);
  if (!name) return (Declared){0};
  unsigned length;
  const char *text = LLVMGetMDString(LLVMMetadataAsValue(context, name), &length);
  return (Declared){global, variable_site(variable), g_strndup(text, length),
                    g_str_has_prefix(name_of(global), "_ZZ")};
}

static bool is_hosts_constant(const Declared *variable) {
  if (variable->is_local || !LLVMIsGlobalConstant(variable->global)) return false;
  Specifiers words = specifiers_at(variable->site.file->path, variable->site.line, variable->name);
  return (words.is_const || words.is_constexpr) && !words.may_be_qualified;
}

/* nvcc puts the value of a number or a struct where it is read or copied. Anything else needs the
 * variable itself. */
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

static void check_array_size(const CheckedFile *file, const Declared *variable) {
  if (line_matches(variable->site.file->path, variable->site.line,
                   "^[^/]*__shared__[^;]*\\[[^];]*(?<![\\w.:>])warpSize\\b") &&
      !any_text_matches(file->texts, "\\b(define|int|unsigned|auto|\\w+_t)\\s+warpSize\\b"))
    warn_refused(place_of(variable->site),
                 "to nvcc warpSize is no constant, so it cannot size an array; write 32");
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

void check_variables(const CheckedFile *file) {
  g_autoptr(GHashTable) reached = functions_reached(file->device);
  uint64_t constant_bytes = 0;
  EACH_GLOBAL(global, file->device) {
    Declared variable = declaration_of(global);
    g_autofree char *name = variable.name;
    if (!name || !is_users(variable.site)) continue;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
    if (space == SHARED_SPACE)
      check_array_size(file, &variable);
    else if (is_hosts_constant(&variable))
      check_uses(&variable, global, reached);
    else if (space == CONSTANT_SPACE && LLVMIsExternallyInitialized(global))
      count_constant(&variable, &constant_bytes);
  }
}
