/* clang prints the trees of all declarations whose names contain a given word. Printing every tree
 * instead would take hundreds of megabytes for the standard headers alone. */
#include "tools/fix/source/syntax.h"
#include "base/formats/report_format.h"
#include "tools/fix/source/compiler.h"
#include "tools/fix/source/lines.h"
#include <stdlib.h>
#include <string.h>

/* What looks like the head of a function. It only suggests a name to ask clang for. */
#define FUNCTION_HEAD                                                                              \
  "\\b(?!(?:if|for|while|switch|catch|constexpr|__\\w+__)\\b)(\\w+)\\s*"                           \
  "(\\((?:[^(){};]++|(?2))*\\))(?:\\s|const|//.*|/\\*.*?\\*/)*\\{"
#define FIRST_FILE "(?:\"file\": .*\\s*\"line\": .*\\s*\"presumedFile\"|\"file\"): \"(.*)\""
enum { MAX_GUESSES = 4 };

/* clang leaves out a location's file and line where they are those of the one printed before. */
typedef struct {
  const Source *source;
  GArray *line_starts;
  size_t length;
  bool is_in_source;
  long long line;
} Reader;

typedef struct {
  size_t begin, end;
  bool is_macro;
} Token;

static void follow_locations(Reader *reader, json_t *json);

static Token read_plain_location(Reader *reader, json_t *location) {
  if (json_object_get(location, "file")) {
    /* Where clang read a rewritten copy, that is the file, and the user's is the presumed one. */
    const char *key = json_object_get(location, "presumedFile") ? "presumedFile" : "file";
    g_autofree char *path = realpath(report_string(location, key), NULL);
    reader->is_in_source = g_strcmp0(path, reader->source->path) == 0;
  }
  if (json_object_get(location, "line")) reader->line = report_number(location, "line");
  if (!reader->is_in_source || !json_object_get(location, "col") ||
      reader->line > reader->line_starts->len)
    return (Token){0};
  size_t begin = g_array_index(reader->line_starts, size_t, reader->line - 1) +
                 report_number(location, "col") - 1,
         end = begin + report_number(location, "tokLen");
  return end <= reader->length ? (Token){begin, end, false} : (Token){0};
}

static Token read_location(Reader *reader, json_t *location) {
  json_t *use = json_object_get(location, "expansionLoc");
  if (!use) return read_plain_location(reader, location);
  read_plain_location(reader, json_object_get(location, "spellingLoc"));
  Token token = read_plain_location(reader, use);
  size_t next = skip_space(reader->source->text, token.end);
  if (token.end && reader->source->text[next] == '(')
    token.end = skip_brackets(reader->source->text, next, NULL);
  token.is_macro = true;
  return token;
}

static void follow_locations(Reader *reader, json_t *json) {
  const char *key;
  size_t i;
  json_t *value;
  if (json_object_get(json, "offset")) read_plain_location(reader, json);
  json_object_foreach(json, key, value) follow_locations(reader, value);
  json_array_foreach(json, i, value) follow_locations(reader, value);
}

static void read_range(Reader *reader, json_t *range, Node *node) {
  Token first = read_location(reader, json_object_get(range, "begin")),
        last = read_location(reader, json_object_get(range, "end"));
  if (!first.end || last.end <= first.begin) return;
  node->begin = first.begin;
  node->end = last.end;
  node->is_macro = first.is_macro && last.is_macro && first.begin == last.begin;
}

static Node *read_node(Reader *reader, json_t *json, const Node *parent) {
  Node *node = g_new(Node, 1);
  *node = (Node){report_string(json, "kind"), json, parent, g_ptr_array_new(),
                 .source = reader->source};
  const char *key;
  size_t i;
  json_t *value, *inner;
  json_object_foreach(json, key, value) {
    if (strcmp(key, "range") == 0)
      read_range(reader, value, node);
    else if (strcmp(key, "inner") != 0)
      follow_locations(reader, value);
    else
      json_array_foreach(value, i, inner)
          g_ptr_array_add(node->children, read_node(reader, inner, node));
  }
  /* A lambda's class repeats its body. */
  if (node_is(node, "LambdaExpr")) g_ptr_array_remove_index(node->children, 0);
  return node;
}

static void read_trees(const Source *source, const char *dump, GPtrArray *trees) {
  g_autoptr(GArray) starts = g_array_new(false, false, sizeof(size_t));
  for (size_t at = 0; source->text[at]; at = next_line(source->text, at))
    g_array_append_val(starts, at);
  for (const char *end; (end = strstr(dump, "\n}")); dump = end + 2) {
    /* Most trees are from headers, and their first location shows that. */
    g_autofree char *head = g_strndup(dump, MIN((size_t)(end - dump), PATH_MAX)),
                    *file = first_match(FIRST_FILE, head),
                    *name = file ? g_strcompress(file) : NULL,
                    *path = name ? realpath(name, NULL) : NULL;
    if (g_strcmp0(path, source->path) != 0) continue;
    json_t *json = json_loadb(dump, (size_t)(end + 2 - dump), JSON_ALLOW_NUL, NULL);
    Reader reader = {source, starts, .length = strlen(source->text)};
    if (json) g_ptr_array_add(trees, read_node(&reader, json, NULL));
  }
}

/* What is known of one file of one revision. */
typedef struct {
  GPtrArray *trees, *names;
} Known;

static Known *known_of(const Source *source) {
  static GHashTable *files;
  if (!files) files = g_hash_table_new(g_str_hash, g_str_equal);
  char *key = g_strdup_printf("%p %s", (void *)source->revision, source->path);
  if (!g_hash_table_contains(files, key))
    g_hash_table_insert(files, key,
                        g_memdup2(&(Known){g_ptr_array_new(), g_ptr_array_new()}, sizeof(Known)));
  return g_hash_table_lookup(files, key);
}

static void ask_for(const Source *source, Known *known, const char *name) {
  if (g_ptr_array_find_with_equal_func(known->names, name, g_str_equal, NULL)) return;
  g_ptr_array_add(known->names, g_strdup(name));
  JobResult result = compiler_run(source->revision, "--cuemu-syntax", name);
  read_trees(source, result.out->str, known->trees);
  job_result_clear(&result);
}

static const Node *innermost(const GPtrArray *nodes, size_t offset) {
  for (guint i = 0; i < nodes->len; i++) {
    const Node *node = nodes->pdata[i];
    if (offset < node->begin || offset >= node->end) continue;
    const Node *inner = node->is_macro ? NULL : innermost(node->children, offset);
    return inner ? inner : node;
  }
  return NULL;
}

/* Those of the functions that begin before `offset`, the nearest first. */
static GSList *likely_names(const char *text, size_t offset) {
  g_autoptr(GRegex) head = g_regex_new(FUNCTION_HEAD, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GSList *names = NULL;
  for (g_regex_match_full(head, text, (gssize)offset, 0, 0, &match, NULL);
       g_match_info_matches(match); g_match_info_next(match, NULL))
    names = g_slist_prepend(names, g_match_info_fetch(match, 1));
  return names;
}

static const Node *find(const Source *source, size_t offset, char *name) {
  Known *known = known_of(source);
  GSList *names = likely_names(source->text, offset);
  if (name) names = g_slist_prepend(names, name);
  const Node *node = innermost(known->trees, offset);
  for (int guesses = 0; !node && names && guesses < MAX_GUESSES; names = names->next, guesses++) {
    ask_for(source, known, names->data);
    node = innermost(known->trees, offset);
  }
  return node && statement_of(node) && function_body(node) ? node : NULL;
}

const Node *syntax_at(const Source *source, size_t offset) { return find(source, offset, NULL); }

const Node *syntax_of_site(const Revision *revision, const json_t *site) {
  const Source *source = revision_source(revision, report_string(site, "path"));
  if (!source || !report_number(site, "line")) return NULL;
  return find(
      source, offset_of(source->text, report_number(site, "line"), report_number(site, "column")),
      first_match("^(?:\\w+::)*(?!operator\\b)(\\w+)(?:<|$)", report_string(site, "function")));
}
