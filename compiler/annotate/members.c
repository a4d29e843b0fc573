/* The members of structs, by name. Nothing links an LLVM type to its debug information, so the two
 * are matched by name and layout. */
#include "compiler/annotate/annotate.h"
#include "compiler/ir/debug_nodes.h"

typedef struct {
  char *name; /* without template arguments; empty for `typedef struct {...} T` */
  uint64_t size;
  GArray *members;
} Declaration;

static Value without_aliases(Value type) {
  while (type &&
         (tag_of(type) == TAG_TYPEDEF || tag_of(type) == TAG_CONST || tag_of(type) == TAG_VOLATILE))
    type = base_of(type);
  return type;
}

static char *declared_name(Value node) {
  size_t length;
  const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(node), &length);
  char *copy = g_strndup(name ? name : "", length);
  copy[strcspn(copy, "<")] = '\0';
  return copy;
}

/* Of the outermost dimension. 0 unless the member is an array. */
static uint64_t element_size(Value member) {
  Value type = without_aliases(base_of(member));
  Value count = type && tag_of(type) == TAG_ARRAY ? part(part(elements_of(type), 0), 0) : NULL;
  if (!count || !LLVMIsAConstantInt(count) || LLVMConstIntGetSExtValue(count) <= 0) return 0;
  return bits_of(member) / 8 / LLVMConstIntGetZExtValue(count);
}

static Declaration read_declaration(Value type) {
  GArray *members = g_array_new(false, false, sizeof(CuemuMember));
  for (unsigned i = 0; i < part_count(elements_of(type)); i++) {
    Value field = part(elements_of(type), i);
    if (!field || tag_of(field) != TAG_MEMBER) continue;
    LLVMMetadataRef node = LLVMValueAsMetadata(field);
    if (LLVMDITypeGetFlags(node) & LLVMDIFlagStaticMember) continue;
    CuemuMember member = {.offset = LLVMDITypeGetOffsetInBits(node) / 8,
                          .size = bits_of(field) / 8,
                          .element_size = element_size(field)};
    g_autofree char *name = declared_name(field);
    g_strlcpy(member.name, name, sizeof member.name);
    g_array_append_val(members, member);
  }
  return (Declaration){declared_name(type), bits_of(type) / 8, members};
}

static bool is_struct(Value node) {
  return is_node_of_kind(node, LLVMDICompositeTypeMetadataKind) &&
         (tag_of(node) == TAG_STRUCTURE || tag_of(node) == TAG_CLASS || tag_of(node) == TAG_UNION);
}

static GArray *read_declarations(Module module) {
  GArray *declarations = g_array_new(false, false, sizeof(Declaration));
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, module) {
    if (LLVMGetSubprogram(function))
      g_ptr_array_add(queue, LLVMMetadataAsValue(context, LLVMGetSubprogram(function)));
  }
  EACH_ITEM(Value, node, queue) {
    if (is_struct(node))
      g_array_append_vals(declarations, (Declaration[]){read_declaration(node)}, 1);
    for (unsigned i = 0; i < part_count(node); i++) {
      Value next = part(node, i);
      if (next && LLVMIsAMDNode(next) && !LLVMIsAValueAsMetadata(next) &&
          g_hash_table_add(seen, next))
        g_ptr_array_add(queue, next);
    }
  }
  return declarations;
}

/* "Tile" for "struct.space::Tile.12". */
static char *plain_name(Type type) {
  const char *name = strchr(LLVMGetStructName(type), '.'), *scope = g_strrstr(name, "::");
  name = scope ? scope + 2 : name + 1;
  return g_strndup(name, strcspn(name, ".<"));
}

/* Returns NULL if there is no such member, or if several with different names could be meant. */
static const GArray *find_members(const GArray *declarations, const char *name, uint64_t whole,
                                  uint64_t offset, uint64_t size, unsigned *which) {
  const GArray *found = NULL;
  for (guint i = 0; i < declarations->len; i++) {
    const Declaration *declaration = &g_array_index(declarations, Declaration, i);
    if (declaration->size != whole || strcmp(declaration->name, name) != 0) continue;
    for (guint at = 0; at < declaration->members->len; at++) {
      const CuemuMember *member = &g_array_index(declaration->members, CuemuMember, at);
      if (member->offset != offset || member->size != size || !member->element_size) continue;
      if (found && strcmp(member->name, g_array_index(found, CuemuMember, *which).name) != 0)
        return NULL;
      found = declaration->members;
      *which = at;
    }
  }
  return found;
}

const GArray *declared_members(Module module, Type type, uint64_t offset, uint64_t size,
                               unsigned *which) {
  static Module read_from;
  static GArray *declarations;
  if (!LLVMGetStructName(type) || !strchr(LLVMGetStructName(type), '.')) return NULL;
  if (read_from != module) declarations = read_declarations(module);
  read_from = module;
  g_autofree char *name = plain_name(type);
  const GArray *members = find_members(declarations, name, size_of(type), offset, size, which);
  return members ? members : find_members(declarations, "", size_of(type), offset, size, which);
}
