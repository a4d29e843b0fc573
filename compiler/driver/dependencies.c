#include "compiler/driver/dependencies.h"
#include "base/cache/includes.h"
#include "base/text.h"
#include "compiler/compat/libraries.h"
#include "compiler/system.h"
#include <stdio.h>
#include <stdlib.h>

#define EACH_IN_SET(item, set)                                                                     \
  for (char **item = (char **)g_hash_table_get_keys_as_array(set, NULL); *item; item++)

static bool is_cacheable = true;

static GHashTable *set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void set_add(GHashTable *set, const char *text) {
  if (!g_hash_table_contains(set, text)) g_hash_table_add(set, g_strdup(text));
}

/* A build that reads anything but a regular file, such as a pipe, cannot be cached. */
static void depend_on_read_file(const char *path) {
  is_cacheable &= g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/std");
  depend_on_path(path);
}

/* ---- Searches ---- */

typedef struct {
  GHashTable *folders, *names;
} Search;

static void depend_on_search(Search search) {
  EACH_IN_SET(folder, search.folders) {
    if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
      depend_on_path(*folder);
    else
      EACH_IN_SET(name, search.names) depend_on_place(*folder, *name);
  }
  g_hash_table_unref(search.folders);
  g_hash_table_unref(search.names);
}

void log_steps_beside(const char *rule) {
  g_autofree char *listing = rule ? with_extension(rule, "steps") : NULL;
  if (listing) {
    g_setenv("CC_PRINT_OPTIONS", "1", true);
    g_setenv("CC_PRINT_OPTIONS_FILE", listing, true);
  } else {
    g_unsetenv("CC_PRINT_OPTIONS");
    g_unsetenv("CC_PRINT_OPTIONS_FILE");
  }
}

/* The words of clang's steps hold its built-in folders and those of the environment too. If it has
 * not logged them, it prints them for -###. */
static char **words_of_steps(const GPtrArray *command, const char *rule) {
  g_autofree char *listing = with_extension(rule, "steps"), *text = NULL;
  if (!g_file_test(listing, G_FILE_TEST_EXISTS)) {
    g_autoptr(GPtrArray) query = g_ptr_array_copy((GPtrArray *)command, NULL, NULL);
    add_words(query, "-###", NULL);
    finish_command(start_command(query, listing));
  }
  g_file_get_contents(listing, &text, NULL, NULL);
  const char *steps = text ? strstr(text, "\n \"") : NULL;
  return split_words(steps ? steps : "", "the output of clang -###");
}

/* `flag` is a pattern for the flags that name a folder, in the same word or in the next. */
static Search search_of(const GPtrArray *command, const char *rule, const char *flag) {
  Search search = {set_new(), set_new()};
  g_auto(GStrv) words = words_of_steps(command, rule);
  for (char **word = words; *word; word++) {
    g_auto(GStrv) parts = g_regex_split_simple(flag, *word, G_REGEX_RAW, 0);
    if (g_strv_length(parts) == 2 && (*parts[1] || word[1]))
      set_add(search.folders, *parts[1] ? parts[1] : word[1]);
  }
  if (*words) depend_on_program(*words);
  is_cacheable &= g_hash_table_size(search.folders) > 0;
  /* A response file (@FILE) may name further files that we cannot see. */
  EACH_ITEM(const char *, word, command) is_cacheable &= *word != '@' && !strstr(word, ",@");
  return search;
}

/* ---- Headers ---- */

/* A macro may have given the name, so it is worked out from where the file was found. */
static void add_possible_names(Search search, const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  EACH_IN_SET(folder, search.folders) {
    g_autofree char *root = g_canonicalize_filename(*folder, NULL),
                    *prefix = g_build_path("/", root, "/", NULL),
                    *as_given = g_build_path("/", *folder, "/", NULL);
    if (g_str_has_prefix(whole, prefix)) set_add(search.names, whole + strlen(prefix));
    if (g_str_has_prefix(path, as_given)) set_add(search.names, path + strlen(as_given));
  }
}

static void add_include(Search search, Include include, const char *includer) {
  g_autofree char *beside = g_path_get_dirname(includer);
  if (include.name) {
    set_add(search.names, include.name);
    if (include.is_quoted) depend_on_place(beside, include.name);
  } else if (!is_library_file(includer)) {
    /* If __has_include takes its name from a macro and the header is missing, nothing tells us
     * which path to watch. */
    is_cacheable &= !include.is_query;
    set_add(search.folders, beside);
  }
}

/* Whether the text uses the time of the build, or a file that the assembler reads. */
static bool uses_untracked_input(const char *text) {
  return strstr(text, "__TIME") || strstr(text, "__DATE__") || strstr(text, ".incbin");
}

static void add_includes(Search search, const char *text, const char *includer) {
  g_autoptr(GArray) includes = includes_in(text);
  for (guint i = 0; i < includes->len; i++)
    add_include(search, g_array_index(includes, Include, i), includer);
  if (uses_untracked_input(text) && !is_library_file(includer)) is_cacheable = false;
}

static Search search_for_headers(const Invocation *invocation, Language language,
                                 const char *rule) {
  g_autoptr(GPtrArray) command = clang_command(invocation, language, SIDE_HOST);
  add_program_flags(invocation, language, command);
  add_words(command, "/dev/null", NULL);
  return search_of(command, rule, "^-(?:I|iquote|idirafter|(?:[a-z]+-)*isystem)");
}

void depend_on_sources(const Invocation *invocation, Language language, const char *rule,
                       const GPtrArray *files) {
  Search search = search_for_headers(invocation, language, rule);
  EACH_ITEM(const char *, path, files) {
    depend_on_read_file(path);
    g_autofree char *text = is_cacheable ? text_read(path, NULL) : NULL;
    if (text) add_includes(search, text, path);
  }
  EACH_ITEM(const char *, macro, invocation->macros) add_includes(search, macro, files->pdata[0]);
  EACH_ITEM(const char *, header, invocation->pre_includes) depend_on_place(".", header);
  EACH_ITEM(const char *, path, files) add_possible_names(search, path);
  depend_on_search(search);
}

/* ---- Libraries ---- */

/* A thin archive holds only the paths of its members, and the linker does not report that it read
 * them. */
static bool is_thin_archive(const char *path) {
  static const char magic[] = "!<thin>";
  g_autoptr(GBytes) bytes = read_file(path);
  return g_bytes_get_size(bytes) >= strlen(magic) &&
         memcmp(g_bytes_get_data(bytes, NULL), magic, strlen(magic)) == 0;
}

/* -lNAME takes a shared or a static library, whichever it meets first. */
static void add_linked_file(Search search, const char *path) {
  depend_on_read_file(path);
  is_cacheable = is_cacheable && !is_thin_archive(path);
  g_autofree char *name = g_path_get_basename(path);
  set_add(search.names, name);
  if (!g_str_has_prefix(name, "lib")) return;
  g_hash_table_add(search.names, with_extension(name, "a"));
  g_hash_table_add(search.names, with_extension(name, "so"));
  g_hash_table_add(search.folders, g_path_get_dirname(path));
}

/* lld escapes a path as make wants it, and GNU's linker does not. */
static char *path_in_line(const char *line) {
  char *path = g_strndup(line, strlen(line) - 1);
  if (g_file_test(path, G_FILE_TEST_EXISTS)) return path;
  g_autoptr(GRegex) escape = g_regex_new("\\\\([ #])|\\$(\\$)", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(escape, path, -1, 0, "\\1\\2", 0, NULL);
}

void depend_on_link(const GPtrArray *command, const char *rule) {
  Search search = search_of(command, rule, "^(?:-L|--library-path=?)");
  g_autofree char *text = NULL;
  is_cacheable &= g_file_get_contents(rule, &text, NULL, NULL);
  /* After the rule, each file stands on a line of its own, with a colon. */
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  for (char **line = lines; *line; line++)
    if (g_str_has_suffix(*line, ":")) add_linked_file(search, path_in_line(*line));
  depend_on_search(search);
}

void write_dependencies(const Invocation *invocation) {
  if (!invocation->read_files || !is_cacheable) return;
  g_autoptr(GString) list = g_string_new("");
  EACH_IN_SET(path, dependency_list()) g_string_append_len(list, *path, (gssize)strlen(*path) + 1);
  write_file(invocation->read_files, list->str, list->len);
}
