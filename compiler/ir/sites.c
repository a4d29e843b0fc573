#include "compiler/ir/sites.h"
#include "base/text.h"
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  CuemuFile file;
  bool is_library;
  unsigned rules; /* a bit for each RuleKind that applies to it */
  bool is_python;
} SourceFile;

static bool embeds_files;

void sites_embed_sources(void) { embeds_files = true; }

static const char *embedded_text(LLVMMetadataRef node, const SourceFile *file) {
  unsigned length;
  const char *text = LLVMDIFileGetSource(node, &length);
  if (file->is_library) return NULL;
  return length ? g_strndup(text, length) : embeds_files ? text_read(file->file.path, NULL) : NULL;
}

static GHashTable *files_by_path(void) {
  static GHashTable *files;
  return files ? files : (files = g_hash_table_new(g_str_hash, g_str_equal));
}

void sites_add_file(CuemuFile file) {
  SourceFile source = {.file = file};
  g_hash_table_insert(files_by_path(), (char *)file.path, g_memdup2(&source, sizeof source));
}

static SourceFile *source_file(LLVMMetadataRef node) {
  static GHashTable *by_node;
  if (!by_node) by_node = g_hash_table_new(NULL, NULL);
  SourceFile *file = g_hash_table_lookup(by_node, node);
  if (file) return file;
  unsigned length;
  const char *text = LLVMDIFileGetFilename(node, &length);
  char *given_name = g_strndup(text, length), *name = given_name;
  text = LLVMDIFileGetDirectory(node, &length);
  g_autofree char *given = length ? g_strndup(text, length) : g_strdup("."),
                  *folder = g_canonicalize_filename(given, NULL), *current = g_get_current_dir();
  char *path = g_canonicalize_filename(name, folder);
  /* clang splits an absolute path into the part that it shares with the current folder and the
   * rest, so the name alone would mislead. */
  if (strcmp(folder, current) != 0) name = path;
  if (g_str_has_prefix(given_name, LAUNCH_FILE "=")) {
    path = given_name;
    name = LAUNCH_FILE;
  }
  file = g_hash_table_lookup(files_by_path(), path);
  if (!file) {
    file = g_new(SourceFile, 1);
    *file = (SourceFile){{g_str_has_prefix(name, "./") ? name + 2 : name, path, NULL},
                         .is_library = is_library_file(path)};
    file->file.text = embedded_text(node, file);
    if (file->is_library) file->rules = rules_for_file(path);
    g_hash_table_insert(files_by_path(), path, file);
  }
  g_hash_table_insert(by_node, node, file);
  return file;
}

void sites_add_python_file(LLVMMetadataRef node) {
  unsigned length;
  const char *name = LLVMDIFileGetFilename(node, &length);
  source_file(node)->file.name = g_strndup(name, length);
  source_file(node)->is_python = true;
}

static uint32_t flags_of(const SourceFile *file) {
  return (file->is_library ? SITE_LIBRARY : 0) | (file->is_python ? SITE_PYTHON : 0) |
         (file->rules >> FILE_READS_AHEAD & 1 ? SITE_READS_AHEAD : 0);
}

bool location_has_rule(LLVMMetadataRef location, RuleKind kind) {
  LLVMMetadataRef scope = location ? LLVMDILocationGetScope(location) : NULL;
  LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
  return file && source_file(file)->rules >> kind & 1;
}

/* The C API has no getters for these, so they are read as operands. */
enum { SCOPE_PARENT = 1, SUBPROGRAM_NAME = 2 };

static const char *function_name(LLVMMetadataRef scope) {
  while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
    scope = LLVMValueAsMetadata(operand(LLVMMetadataAsValue(context, scope), SCOPE_PARENT));
  Value name = operand(LLVMMetadataAsValue(context, scope), SUBPROGRAM_NAME);
  unsigned length = 0;
  const char *text = name ? LLVMGetMDString(name, &length) : "";
  g_autofree char *copy = g_strndup(text, length);
  return g_intern_string(copy);
}

CuemuSite site_at(LLVMMetadataRef location) {
  LLVMMetadataRef scope = location ? LLVMDILocationGetScope(location) : NULL;
  if (!scope || !LLVMDIScopeGetFile(scope))
    return (CuemuSite){.function = "", .flags = SITE_LIBRARY};
  const SourceFile *file = source_file(LLVMDIScopeGetFile(scope));
  unsigned line = LLVMDILocationGetLine(location);
  return (CuemuSite){.file = &file->file,
                     .function = function_name(scope),
                     .line = line,
                     .column = LLVMDILocationGetColumn(location),
                     .flags = flags_of(file) | (line ? 0 : SITE_LIBRARY)};
}

CuemuSite site_in_file(LLVMMetadataRef file, unsigned line) {
  const SourceFile *source = source_file(file);
  return (CuemuSite){
      .file = &source->file, .function = "", .line = line, .flags = flags_of(source)};
}

CuemuSite user_site_of(Value instruction) {
  LLVMMetadataRef innermost = LLVMInstructionGetDebugLoc(instruction);
  for (LLVMMetadataRef location = innermost; location;
       location = LLVMDILocationGetInlinedAt(location))
    if (!(site_at(location).flags & SITE_LIBRARY)) return site_at(location);
  return site_at(innermost);
}

static Value file_constant(Module module, const CuemuFile *file) {
  if (!file) return LLVMConstNull(PTR);
  g_autofree char *name = g_strconcat("cuemu.file.", file->path, NULL);
  Value global = LLVMGetNamedGlobal(module, name);
  if (global) return global;
  return add_constant(module,
                      LLVMConstStructInContext(context,
                                               VALUES(add_string(module, file->name),
                                                      add_string(module, file->path),
                                                      add_string(module, file->text)),
                                               false),
                      name);
}

static Value combining_constant(const CuemuCombining *facts) {
  Type half = LLVMInt16TypeInContext(context);
  return LLVMConstStructInContext(context,
                                  VALUES(i32(facts->family), i32(facts->object), i32(facts->region),
                                         i32(facts->last_region), i32(facts->varies_in),
                                         LLVMConstInt(half, facts->alignment, false),
                                         LLVMConstInt(half, facts->unused_words, false)),
                                  false);
}

static Value context_constant(const CuemuContext *facts) {
  Type half = LLVMInt16TypeInContext(context);
  return LLVMConstStructInContext(
      context,
      VALUES(i32(facts->construct), i32(facts->store), i32(facts->inputs),
             LLVMConstInt(half, facts->update, false), LLVMConstInt(half, facts->traits, false),
             i32(facts->sources[0]), i32(facts->sources[1]), i32(facts->element_size)),
      false);
}

Value site_constant(Module module, const CuemuSite *site) {
  Value constant = LLVMConstStructInContext(
      context,
      VALUES(file_constant(module, site->file), add_string(module, site->function), i32(site->line),
             i32(site->column), i32(site->caller), i32(site->variable),
             LLVMConstInt(I8, site->access, false), LLVMConstInt(I8, site->scope, false),
             LLVMConstInt(I8, site->alignment, false), LLVMConstInt(I8, site->update, false),
             i32(site->flags), i32(0), combining_constant(&site->combining),
             context_constant(&site->context)),
      false);
  g_assert(size_of(LLVMTypeOf(constant)) == sizeof *site);
  return constant;
}

void fail_at(Value instruction, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  CuemuSite site = user_site_of(instruction);
  if (!site.file) fail("in %s: %s", demangle(name_of(function_of(instruction))), message);
  fprintf(stderr, "%s:%u:%u: error: %s\n", site.file->name, site.line, site.column, message);
  exit(EXIT_CUEMU_FAILURE);
}

SiteTable site_table_new(void) {
  SiteTable table = {g_array_new(false, true, sizeof(CuemuSite)), g_hash_table_new(NULL, NULL)};
  g_array_set_size(table.sites, 1);
  return table;
}

static uint32_t add_location(SiteTable *table, LLVMMetadataRef location, unsigned copies) {
  CuemuSite site = site_at(location);
  LLVMMetadataRef caller = location ? LLVMDILocationGetInlinedAt(location) : NULL;
  site.caller = GPOINTER_TO_UINT(g_hash_table_lookup(table->callers, caller));
  if (caller && !site.caller) {
    site.caller = add_location(table, caller, 1);
    g_hash_table_insert(table->callers, caller, GUINT_TO_POINTER(site.caller));
  }
  for (unsigned i = 0; i < copies; i++) g_array_append_val(table->sites, site);
  return table->sites->len - copies;
}

uint32_t site_add(SiteTable *table, Value instruction, unsigned copies) {
  return add_location(table, LLVMInstructionGetDebugLoc(instruction), copies);
}

bool is_library_code(Value instruction) {
  return site_at(LLVMInstructionGetDebugLoc(instruction)).flags & SITE_LIBRARY;
}
