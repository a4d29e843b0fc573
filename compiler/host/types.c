#include "compiler/host/types.h"
#include "base/formats/report_format.h"
#include "compiler/ir/backend.h"
#include "compiler/ir/debug_nodes.h"
#include "compiler/ir/functions.h"
#include <stdlib.h>

enum { LONGEST_NAME = 80, BIT_FIELD_FLAG = 1 << 19 };

/* The C API has no getters for these operands. */
enum { SUBPROGRAM_TYPE = 4, VARIABLE_TYPE = 3, SUBRANGE_COUNT = 0 };

typedef struct {
  json_t *types;
  GHashTable *numbers; /* from a node to its number plus 1 */
} Table;

/* Types that mean something other than their members say. */
static const struct {
  const char *name, *kind;
} special_types[] = {
    {"__half", "half"},
    {"__half_raw", "half"},
    {"_Float16", "half"},
    {"__nv_bfloat16", "bfloat"},
    {"__bf16", "bfloat"},
    {"float", "float"},
    {"double", "float"},
    {"cudaTextureObject_t", "handle"},
    {"cudaSurfaceObject_t", "handle"},
};

static char *type_name(Value type) {
  size_t length;
  const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
  return g_strndup(name ? name : "", MIN(length, LONGEST_NAME));
}

static const char *special_kind(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(special_types); i++)
    if (strcmp(name, special_types[i].name) == 0) return special_types[i].kind;
  return NULL;
}

static Value without_aliases(Value type) {
  for (; type; type = base_of(type)) {
    unsigned tag = tag_of(type);
    g_autofree char *name = type_name(type);
    bool is_alias =
        tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT;
    if (!is_alias || special_kind(name)) break;
  }
  return type;
}

static void set(json_t *object, const char *key, json_t *value) {
  json_object_set_new(object, key, value);
}

static json_t *number_of(Table *table, Value type);

static json_t *describe_field(Table *table, Value member) {
  LLVMMetadataRef node = LLVMValueAsMetadata(member);
  g_autofree char *name = type_name(member);
  uint64_t first = LLVMDITypeGetOffsetInBits(node);
  json_t *field = json_pack("{so sI}", "name", json_text(name), "offset", (json_int_t)(first / 8));
  if (LLVMDITypeGetFlags(node) & BIT_FIELD_FLAG) {
    set(field, "type", json_integer((json_int_t)json_array_size(table->types)));
    json_array_append_new(table->types,
                          json_pack("{ss ss sI}", "name", "bit-field", "kind", "unsigned", "size",
                                    (json_int_t)(first % 8 + bits_of(member) + 7) / 8));
  } else {
    set(field, "type", number_of(table, base_of(member)));
  }
  return field;
}

static json_t *describe_fields(Table *table, Value type) {
  json_t *fields = json_array();
  for (unsigned i = 0; i < part_count(elements_of(type)); i++) {
    Value member = part(elements_of(type), i);
    if (!member || (tag_of(member) != TAG_MEMBER && tag_of(member) != TAG_INHERITANCE)) continue;
    if (!(LLVMDITypeGetFlags(LLVMValueAsMetadata(member)) & LLVMDIFlagStaticMember))
      json_array_append_new(fields, describe_field(table, member));
  }
  return fields;
}

static json_t *describe_extents(Value array) {
  json_t *extents = json_array();
  for (unsigned i = 0; i < part_count(elements_of(array)); i++) {
    Value count = part(part(elements_of(array), i), SUBRANGE_COUNT);
    bool is_known = count && LLVMIsAConstantInt(count);
    json_array_append_new(extents, json_integer(is_known ? LLVMConstIntGetSExtValue(count) : 0));
  }
  return extents;
}

/* Adds the type's members or elements to `entry`, and returns the type's kind. */
static const char *describe_parts(Table *table, Value type, const char *name, json_t *entry) {
  if (special_kind(name)) return special_kind(name);
  switch (tag_of(type)) {
  case TAG_BASE:
    return strstr(name, "unsigned") || strcmp(name, "bool") == 0 ? "unsigned" : "signed";
  case TAG_ENUMERATION: return "signed";
  case TAG_POINTER:
  case TAG_REFERENCE:
    set(entry, "size", json_integer(sizeof(void *)));
    set(entry, "of", number_of(table, base_of(type)));
    set(entry, "const", json_boolean(base_of(type) && tag_of(base_of(type)) == TAG_CONST));
    return "pointer";
  case TAG_ARRAY:
    set(entry, "of", number_of(table, base_of(type)));
    set(entry, "extents", describe_extents(type));
    return "array";
  case TAG_CLASS:
  case TAG_STRUCTURE:
  case TAG_UNION: set(entry, "fields", describe_fields(table, type)); return "struct";
  default: return "unknown";
  }
}

/* The type's index in the table, to which it is added if it is new. JSON's null for void. */
static json_t *number_of(Table *table, Value type) {
  if (!(type = without_aliases(type))) return json_null();
  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, type));
  if (known) return json_integer(known - 1);
  guint number = json_array_size(table->types);
  g_hash_table_insert(table->numbers, type, GUINT_TO_POINTER(number + 1));
  g_autofree char *name = type_name(type);
  Value sized = tag_of(type) == TAG_TYPEDEF ? without_aliases(base_of(type)) : type;
  json_t *entry = json_pack("{so sI}", "name", json_text(name), "size",
                            (json_int_t)(sized ? bits_of(sized) / 8 : 0));
  json_array_append_new(table->types, entry);
  set(entry, "kind", json_string(describe_parts(table, type, name, entry)));
  return json_integer(number);
}

static void add_kernel(Table *table, json_t *kernels, Value function) {
  if (LLVMIsDeclaration(function) || !LLVMGetSubprogram(function)) return;
  Value subprogram = LLVMMetadataAsValue(context, LLVMGetSubprogram(function));
  Value signature = base_of(part(subprogram, SUBPROGRAM_TYPE));
  json_t *parameters = json_array();
  for (unsigned i = 1; i < part_count(signature); i++)
    json_array_append_new(parameters, number_of(table, part(signature, i)));
  set(kernels, name_of(function), parameters);
}

static json_t *describe_kernels(Table *table, Module module) {
  json_t *kernels = json_object();
  g_autoptr(GPtrArray) functions = kernel_functions(module);
  EACH_ITEM(Value, function, functions) add_kernel(table, kernels, function);
  return kernels;
}

static json_t *describe_variables(Table *table, Module module) {
  json_t *variables = json_object();
  EACH_GLOBAL(global, module) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count && *name_of(global) != '.'; i++) {
      LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
      if (LLVMGetMetadataKind(node) != LLVMDIGlobalVariableExpressionMetadataKind) continue;
      Value variable =
          LLVMMetadataAsValue(context, LLVMDIGlobalVariableExpressionGetVariable(node));
      set(variables, name_of(global), number_of(table, part(variable, VARIABLE_TYPE)));
    }
    LLVMDisposeValueMetadataEntries(entries);
  }
  return variables;
}

/* The global is not local, so that the optimiser keeps it. It is named after its text, so that the
 * linker merges equal ones. */
static void keep_in_section(Module host, const char *text) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1),
                  *name = g_strconcat("cuemu.types.", digest, NULL);
  Value bytes = LLVMConstStringInContext(context, text, strlen(text), false);
  Value global = LLVMAddGlobal(host, LLVMTypeOf(bytes), name);
  LLVMSetInitializer(global, bytes);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMWeakODRLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  LLVMSetSection(global, "cuemu_types");
}

void describe_types(Module device, Module host, bool keep_debug) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  Table table = {json_array(), numbers};
  json_t *all = json_pack("{so}", "types", table.types);
  set(all, "kernels", describe_kernels(&table, device));
  set(all, "variables", describe_variables(&table, device));
  char *text = json_dumps(all, JSON_COMPACT);
  if (!text) fail("out of memory");
  keep_in_section(host, text);
  free(text);
  json_decref(all);
  if (!keep_debug) module_run_passes(device, "strip-nonlinetable-debuginfo");
}
