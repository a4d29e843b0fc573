#include "tools/fix/source/revision.h"
#include "base/text.h"
#include "tools/common/files.h"
#include "tools/fix/source/lines.h"
#include <stdlib.h>
#include <string.h>

/* A mark goes on with the number of the code's bytes before it, the number after it, and in base 64
 * the code to go back to. */
#define MARK "/*cuemu-optional "

Revision *revision_new(void) { return g_tree_new((GCompareFunc)strcmp); }

const char *original_text(const char *path) {
  static GHashTable *texts;
  if (!texts) texts = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(texts, path)) {
    Text text = text_load(path);
    bool is_text = text.bytes && strlen(text.bytes) == text.length;
    g_hash_table_insert(texts, g_strdup(path), is_text ? text.bytes : NULL);
  }
  return g_hash_table_lookup(texts, path);
}

static const Source *source_new(const Revision *revision, const char *path, const char *text) {
  return g_memdup2(&(Source){revision, path, text}, sizeof(Source));
}

const Source *revision_source(const Revision *revision, const char *path) {
  char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
  if (!real) return NULL;
  const char *text = g_tree_lookup((Revision *)revision, real);
  if (!text) text = original_text(real);
  return text ? source_new(revision, real, text) : NULL;
}

GPtrArray *revision_sources(const Revision *revision) {
  GPtrArray *sources = g_ptr_array_new();
  for (GTreeNode *file = g_tree_node_first((Revision *)revision); file;
       file = g_tree_node_next(file))
    g_ptr_array_add(sources,
                    (void *)source_new(revision, g_tree_node_key(file), g_tree_node_value(file)));
  return sources;
}

const Source *source_replace(const Source *source, size_t begin, size_t end, const char *text) {
  Revision *revision = revision_new();
  for (GTreeNode *file = g_tree_node_first((Revision *)source->revision); file;
       file = g_tree_node_next(file))
    g_tree_insert(revision, g_tree_node_key(file), g_tree_node_value(file));
  char *edited = g_strdup_printf("%.*s%s%s", (int)begin, source->text, text, source->text + end);
  g_tree_insert(revision, (char *)source->path, edited);
  return source_new(revision, source->path, edited);
}

void revision_save_overlay(const Revision *revision, const char *folder) {
  folder_remove(folder);
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    g_autofree char *copy = g_build_filename(folder, source->path, NULL),
                    *parent = g_path_get_dirname(copy);
    folder_make(parent);
    file_save(copy, source->text);
  }
}

char *optional_code(const char *code, const char *former) {
  int before = (int)strcspn(code, "(");
  g_autofree char *encoded = g_base64_encode((const guchar *)former, strlen(former));
  return g_strdup_printf("%.*s" MARK "%d %zu %s*/%s", before, code, before, strlen(code + before),
                         encoded, code + before);
}

char *optional_statement(const char *statement) { return optional_code(statement, ""); }

/* Counts `*index` down by the marks that it passes. */
static const char *find_mark(const char *text, unsigned *index) {
  const char *mark = strstr(text, MARK);
  for (; mark && *index; --*index) mark = strstr(mark + 1, MARK);
  return mark;
}

unsigned revision_count_optional(const Revision *revision) {
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  unsigned left = G_MAXUINT;
  for (guint i = 0; i < sources->len; i++) find_mark(((Source *)sources->pdata[i])->text, &left);
  return G_MAXUINT - left;
}

static const Source *take_back(const Source *source, const char *mark) {
  const char *text = source->text;
  char *rest;
  size_t begin = (size_t)(mark - text) - strtoul(mark + strlen(MARK), &rest, 10);
  size_t end = strtoul(rest, &rest, 10);
  g_autofree char *former = g_strndup(rest + 1, strcspn(rest + 1, "*"));
  end += (size_t)(rest - text) + strlen(former) + strlen(" */");
  if (*former) {
    gsize length;
    g_base64_decode_inplace(former, &length);
    former[length] = '\0';
    return source_replace(source, begin, end, former);
  }
  if (starts_line(text, begin) && end == line_end(text, end))
    return source_replace(source, line_start(text, begin), next_line(text, end), "");
  return source_replace(source, begin - (text[begin - 1] == ' '), end, "");
}

const Revision *revision_without_optional(const Revision *revision, unsigned index) {
  g_autoptr(GPtrArray) sources = revision_sources(revision);
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    const char *mark = find_mark(source->text, &index);
    if (mark) return take_back(source, mark)->revision;
  }
  return revision;
}

char *text_without_marks(const char *text) {
  GString *plain = g_string_new("");
  for (const char *mark; (mark = strstr(text, MARK)); text = strstr(mark, "*/") + strlen("*/"))
    g_string_append_len(plain, text, mark - text);
  return g_string_free(g_string_append(plain, text), false);
}

const Revision *revision_without_marks(const Revision *revision) {
  Revision *plain = revision_new();
  for (GTreeNode *file = g_tree_node_first((Revision *)revision); file;
       file = g_tree_node_next(file)) {
    char *path = g_tree_node_key(file), *text = text_without_marks(g_tree_node_value(file));
    if (strcmp(text, original_text(path)) != 0) g_tree_insert(plain, path, text);
  }
  return plain;
}

size_t next_optional(const char *text, size_t from) {
  const char *mark = strstr(text + from, MARK);
  return mark ? (size_t)(mark - text) : from;
}
