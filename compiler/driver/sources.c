#include "compiler/driver/sources.h"
#include "base/cache/includes.h"
#include "base/formats/report_format.h"
#include "base/text.h"
#include "compiler/compat/constant_operands.h"
#include "compiler/compat/dialect.h"
#include "compiler/compat/fixits.h"
#include "compiler/compat/pasted.h"
#include "compiler/compat/refusals.h"
#include "compiler/ir/ir.h"
#include "compiler/system.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
  char *path, *real_path;
  GString *text;
  bool changed;
} Source;

struct Sources {
  GPtrArray *files;
  const GPtrArray *include_folders;
  const char *overlay;
  bool is_cuda;
};

static Source *find(const Sources *sources, const char *path) {
  g_autofree char *real_path = realpath(path, NULL);
  EACH_ITEM(Source *, source, sources->files) {
    if (g_strcmp0(source->real_path, real_path) == 0) return source;
  }
  return NULL;
}

static Source *read_source(const char *path) {
  Text text = text_load(path);
  g_autofree char *bytes = text.bytes;
  if (!bytes) fail("cannot read '%s': %s", path, g_strerror(errno));
  if (memchr(bytes, '\0', MIN(text.length, 2)))
    fail("'%s' has a NUL byte at its start, as UTF-16 without a byte-order mark has; save it as "
         "UTF-8",
         path);
  if (text.was_utf16)
    warn_refused((Place){path, 1, 0}, "nvcc on Linux cannot read UTF-16; save this file as UTF-8");
  struct stat status;
  Source *source = g_new(Source, 1);
  *source =
      (Source){g_strdup(path), realpath(path, NULL), g_string_new_len(bytes, (gssize)text.length),
               text.was_utf16 || stat(path, &status) != 0 || (size_t)status.st_size != text.length};
  return source;
}

static void take_overlay(const Sources *sources, Source *source) {
  if (!sources->overlay || !source->real_path) return;
  g_autofree char *copy = g_build_filename(sources->overlay, source->real_path, NULL), *text = NULL;
  if (!g_file_get_contents(copy, &text, NULL, NULL)) return;
  g_string_assign(source->text, text);
  source->changed = true;
}

static void add(Sources *sources, const char *path) {
  Source *source = read_source(path);
  take_overlay(sources, source);
  g_ptr_array_add(sources->files, source);
  source->changed |= pasted_tidy(source->text, path);
  if (sources->is_cuda) source->changed |= dialect_rewrite(source->text);
  g_autoptr(GArray) includes = includes_in(source->text->str);
  for (guint i = 0; i < includes->len; i++) {
    Include include = g_array_index(includes, Include, i);
    g_autofree char *found =
        include.is_query ? NULL : include_resolve(include, path, sources->include_folders);
    if (found && !find(sources, found)) add(sources, found);
  }
}

Sources *sources_read(const char *path, const Invocation *invocation, bool is_cuda) {
  Sources *sources = g_new(Sources, 1);
  *sources =
      (Sources){g_ptr_array_new(), invocation->include_folders, invocation->overlay, is_cuda};
  add(sources, path);
  EACH_ITEM(char *, header, invocation->pre_includes) {
    Include include = {.name = header, .is_quoted = true};
    g_autofree char *found = include_resolve(include, ".", sources->include_folders);
    if (found && !find(sources, found)) add(sources, found);
  }
  return sources;
}

/* Writes a VFS overlay that replaces the file. It is the fallback for a path with a ';', which
 * -remap-file cannot take. Unlike that flag, it misses the file if it is included under another
 * name. */
static char *overlay(const char *path, const char *copy) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  json_t *description =
      json_pack("{si ss s[{ss so so}]}", "version", 0, "use-external-names", "false", "roots",
                "type", "file", "name", json_text(absolute), "external-contents", json_text(copy));
  char *file = temporary_path("overlay");
  if (json_dump_file(description, file, 0) != 0) fail("cannot write '%s'", file);
  json_decref(description);
  return file;
}

void remap_file(GPtrArray *command, const char *path, const GString *text) {
  g_autofree char *copy = temporary_path("source");
  write_file(copy, text->str, text->len);
  if (strchr(path, ';'))
    add_words(command, "-ivfsoverlay", overlay(path, copy), NULL);
  else
    add_words(command, "-Xclang", "-remap-file", "-Xclang", g_strconcat(path, ";", copy, NULL),
              NULL);
}

void sources_remap(const Sources *sources, GPtrArray *command) {
  EACH_ITEM(const Source *, source, sources->files) {
    if (source->changed) remap_file(command, source->path, source->text);
  }
}

GPtrArray *sources_texts(const Sources *sources) {
  GPtrArray *texts = g_ptr_array_new();
  EACH_ITEM(const Source *, source, sources->files) g_ptr_array_add(texts, source->text->str);
  return texts;
}

void sources_explain(const Sources *sources) {
  EACH_ITEM(const Source *, source, sources->files) pasted_explain(source->text, source->path);
}

static char *position(GString *text, unsigned line, unsigned column) {
  char *at = text->str;
  while (at && --line) at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
  return at && column && column <= strcspn(at, "\n") ? at + column - 1 : NULL;
}

/* `places` are triples of a file, a line and a column. One change moves the columns of its line, so
 * any other in `changed_lines` waits for the next try. */
static bool apply_fixit(Sources *sources, const Fixit *fixit, char **places,
                        GHashTable *changed_lines) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  for (char **place = places; *place; place += 3) {
    g_ptr_array_add(lines, g_strconcat(place[0], ":", place[1], NULL));
    if (!find(sources, place[0]) ||
        g_hash_table_contains(changed_lines, lines->pdata[lines->len - 1]))
      return false;
  }
  bool applied = false;
  for (char **place = places; *place; place += 3) {
    Source *source = find(sources, place[0]);
    const char *at =
        position(source->text, strtoul(place[1], NULL, 10), strtoul(place[2], NULL, 10));
    if (at && fixit->change(source->text, at)) applied = source->changed = true;
  }
  if (applied) EACH_ITEM(char *, line, lines) g_hash_table_add(changed_lines, line);
  return applied;
}

/* Headers that were found through -isystem or named by a macro are only read if they have errors.
 * Returns true if that changed one. */
static bool add_refused_headers(Sources *sources, const char *messages) {
  g_autoptr(GRegex) pattern =
      g_regex_new("^" DIAGNOSTIC_PLACE "error: ", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *ours = support_path("");
  guint known = sources->files->len;
  for (g_regex_match(pattern, messages, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *path = g_match_info_fetch(match, 1);
    if (!g_str_has_prefix(path, ours) && !g_str_has_prefix(path, "/usr/include/") &&
        !g_str_has_prefix(path, "/usr/lib/") && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !find(sources, path))
      add(sources, path);
  }
  for (; known < sources->files->len; known++)
    if (((Source *)sources->files->pdata[known])->changed) return true;
  return false;
}

static bool apply_table(Sources *sources, const Fixit *table, const char *severity,
                        const char *messages) {
  g_autoptr(GHashTable) changed_lines = g_hash_table_new(g_str_hash, g_str_equal);
  bool applied = false;
  for (const Fixit *fixit = table; fixit->change; fixit++) {
    g_autofree char *expression =
        g_strconcat("^" DIAGNOSTIC_PLACE, severity, ": ", fixit->complaint, NULL);
    g_autoptr(GRegex) pattern = g_regex_new(expression, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
      g_auto(GStrv) parts = g_match_info_fetch_all(match);
      applied |= apply_fixit(sources, fixit, parts + 1, changed_lines);
    }
  }
  return applied;
}

bool sources_apply_fixits(Sources *sources, const char *messages) {
  return add_refused_headers(sources, messages) || apply_table(sources, fixits, "error", messages);
}

void sources_append(Sources *sources, const char *code) {
  Source *source = sources->files->pdata[0];
  g_string_append(source->text, code);
  source->changed = true;
}

bool sources_leave_out(Sources *sources, Omissions *omissions, const char *messages) {
  g_autoptr(GRegex) pattern = g_regex_new("^" DIAGNOSTIC_PLACE "(?:fatal )?error: (.*)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  bool changed = false;
  for (g_regex_match(pattern, messages, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    Source *source = find(sources, parts[1]);
    unsigned line = strtoul(parts[2], NULL, 10);
    char *at = source ? position(source->text, line, strtoul(parts[3], NULL, 10)) : NULL;
    g_autofree char *place = g_strdup_printf("%s:%u", parts[1], line);
    if (at && leave_out(omissions, source->text, at, place, parts[4]))
      changed = source->changed = true;
  }
  return changed;
}

bool sources_rewrite_constant_operands(Sources *sources, const char *messages) {
  return apply_table(sources, constant_operand_fixits, "warning", messages);
}
