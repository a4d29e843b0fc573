/* Debug types that clang does not emit. It says nothing of an `extern __shared__` array, and LLVM's
 * own type has lost signs and the names of members, so the declaration is looked up in the source.
 */
#include "base/text.h"
#include "compiler/lower/debug/debug_info.h"

enum { DW_ATE_FLOAT = 4, DW_ATE_SIGNED = 5, DW_ATE_SIGNED_CHAR = 6, DW_ATE_UNSIGNED = 7 };
enum { DW_ATE_UNSIGNED_CHAR = 8 };

static unsigned operands_in(Node node) {
  return LLVMGetMDNodeNumOperands(LLVMMetadataAsValue(context, node));
}

/* NULL unless that operand is a node. */
static Node child(Node node, unsigned at) {
  Value value = operand(LLVMMetadataAsValue(context, node), at);
  return value && LLVMIsAMDNode(value) && !LLVMIsAValueAsMetadata(value)
             ? LLVMValueAsMetadata(value)
             : NULL;
}

Node operand_of_kind(Node node, LLVMMetadataKind kind) {
  for (unsigned i = 0; i < operands_in(node); i++)
    if (child(node, i) && LLVMGetMetadataKind(child(node, i)) == kind) return child(node, i);
  return NULL;
}

static bool is_type(Node node) {
  LLVMMetadataKind kind = LLVMGetMetadataKind(node);
  return kind == LLVMDIBasicTypeMetadataKind || kind == LLVMDIDerivedTypeMetadataKind ||
         kind == LLVMDICompositeTypeMetadataKind;
}

/* What a typedef or a template parameter stands for. It comes after any scope. */
static Node meaning_of(Node node) {
  for (unsigned i = operands_in(node); i-- > 0;)
    if (child(node, i) && is_type(child(node, i))) return child(node, i);
  return NULL;
}

static uint64_t bits_in(Node type) {
  while (type && !LLVMDITypeGetSizeInBits(type) &&
         LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind)
    type = meaning_of(type);
  return type ? LLVMDITypeGetSizeInBits(type) : 0;
}

static Node type_if_named(Node node, const char *name) {
  const char *text = NULL;
  size_t length = 0;
  Node type = node;
  if (LLVMGetMetadataKind(node) == LLVMDITemplateTypeParameterMetadataKind) {
    Value string = operand(LLVMMetadataAsValue(context, node), 0);
    unsigned count = 0;
    text = string ? LLVMGetMDString(string, &count) : NULL;
    length = count;
    type = meaning_of(node);
  } else if (is_type(node)) {
    text = LLVMDITypeGetName(node, &length);
  }
  const char *arguments = text ? memchr(text, '<', length) : NULL;
  if (arguments) length = arguments - text;
  return text && length == strlen(name) && memcmp(text, name, length) == 0 ? type : NULL;
}

/* Searches outwards from the function, so that its own `T` is found before another's. */
static Node find_type(Node function, const char *name, uint64_t bits) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(queue, function);
  EACH_ITEM(Node, node, queue) {
    Node type = type_if_named(node, name);
    if (type && bits_in(type) == bits) return type;
    for (unsigned i = 0; i < operands_in(node); i++)
      if (child(node, i) && g_hash_table_add(seen, child(node, i)))
        g_ptr_array_add(queue, child(node, i));
  }
  return NULL;
}

static char *path_of(Node file) {
  unsigned length;
  const char *text = LLVMDIFileGetFilename(file, &length);
  g_autofree char *name = g_strndup(text, length);
  text = LLVMDIFileGetDirectory(file, &length);
  g_autofree char *directory = g_strndup(text, length);
  return g_canonicalize_filename(name, length && *directory == '/' ? directory : NULL);
}

/* The text before the name in the last such declaration up to `line`; "" if there is none. */
static char *declaration_of(Node function, unsigned line, const char *name) {
  g_autofree char *path = path_of(LLVMDIScopeGetFile(function)), *text = text_read(path, NULL);
  if (!text) return g_strdup("");
  char *end = text;
  while (*end && line) line -= *end++ == '\n';
  *end = '\0';
  g_autofree char *quoted = g_regex_escape_string(name, -1);
  g_autofree char *pattern = g_strdup_printf("(?s).*\\bextern\\b([^;{}]*)\\b%s\\s*\\[", quoted);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1)
                                                        : g_strdup("");
}

/* "Pair" for "__shared__ ns::Pair<int> ". */
static char *last_word(const char *declaration) {
  const char *end = declaration + strcspn(declaration, "<"), *start;
  while (end > declaration && g_ascii_isspace(end[-1])) end--;
  for (start = end; start > declaration && (g_ascii_isalnum(start[-1]) || start[-1] == '_');)
    start--;
  return g_strndup(start, end - start);
}

static Node basic(LLVMDIBuilderRef maker, const char *name, uint64_t bits, unsigned encoding) {
  return LLVMDIBuilderCreateBasicType(maker, name, strlen(name), bits, encoding, LLVMDIFlagZero);
}

Node integer_type(LLVMDIBuilderRef maker, uint64_t bits, bool is_unsigned) {
  const char *name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  g_autofree char *full = g_strconcat(is_unsigned ? "unsigned " : "", name, NULL);
  if (bits == 8)
    return basic(maker, full, bits, is_unsigned ? DW_ATE_UNSIGNED_CHAR : DW_ATE_SIGNED_CHAR);
  return basic(maker, full, bits, is_unsigned ? DW_ATE_UNSIGNED : DW_ATE_SIGNED);
}

static Node member(LLVMDIBuilderRef maker, Node file, const char *name, Node type,
                   uint64_t offset) {
  return LLVMDIBuilderCreateMemberType(maker, NULL, name, strlen(name), file, 0, bits_in(type), 0,
                                       8 * offset, LLVMDIFlagZero, type);
}

static Node structure(LLVMDIBuilderRef maker, Node file, const char *name, uint64_t size,
                      Node *members, unsigned count) {
  return LLVMDIBuilderCreateStructType(maker, NULL, name, strlen(name), file, 0, 8 * size, 0,
                                       LLVMDIFlagZero, NULL, members, count, 0, NULL, "", 0);
}

Node index_type(LLVMDIBuilderRef maker, Node file, const char *name) {
  Node axis = integer_type(maker, 32, true);
  Node members[] = {member(maker, file, "x", axis, 0), member(maker, file, "y", axis, 4),
                    member(maker, file, "z", axis, 8)};
  return structure(maker, file, name, sizeof(CuemuDim), members, G_N_ELEMENTS(members));
}

/* For a type that the debug information lacks. Members are numbered. */
static Node type_like(LLVMDIBuilderRef maker, Node file, Type type, bool is_unsigned) {
  uint64_t bits = 8 * size_of(type);
  switch (LLVMGetTypeKind(type)) {
  case LLVMHalfTypeKind: return basic(maker, "_Float16", bits, DW_ATE_FLOAT);
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind: return basic(maker, bits == 32 ? "float" : "double", bits, DW_ATE_FLOAT);
  case LLVMPointerTypeKind: return LLVMDIBuilderCreatePointerType(maker, NULL, bits, 0, 0, "", 0);
  case LLVMArrayTypeKind:
    return LLVMDIBuilderCreateArrayType(
        maker, bits, 0, type_like(maker, file, LLVMGetElementType(type), is_unsigned),
        (Node[]){LLVMDIBuilderGetOrCreateSubrange(maker, 0, member_count(type))}, 1);
  case LLVMStructTypeKind: break;
  default: return integer_type(maker, bits, is_unsigned);
  }
  g_autofree Node *members = g_new(Node, member_count(type) + 1);
  for (unsigned i = 0; i < member_count(type); i++) {
    g_autofree char *name = g_strdup_printf("m%u", i);
    members[i] = member(maker, file, name, type_like(maker, file, member_type(type, i), false),
                        member_offset(type, i));
  }
  return structure(maker, file, "", size_of(type), members, member_count(type));
}

Node dynamic_element_type(LLVMDIBuilderRef maker, Node function, unsigned line, const char *name,
                          Type element) {
  g_autofree char *declaration = declaration_of(function, line, name);
  g_autofree char *word = last_word(declaration);
  bool is_unsigned = strstr(declaration, "unsigned") || g_str_has_prefix(word, "uint");
  Node found = *word && !is_unsigned ? find_type(function, word, 8 * size_of(element)) : NULL;
  return found ? found : type_like(maker, LLVMDIScopeGetFile(function), element, is_unsigned);
}
