#include "base/cache/includes.h"

#define COMMENT "/\\*(?s:.*?)\\*/|//[^\\n]*+"
#define RAW_STRING "\\b(?:u8|[uUL])?R\"(?<delimiter>[^ ()\\n]*+)\\((?s:.*?)\\)\\k<delimiter>\""
#define LITERAL "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)'"
#define GAP "(?:[ \\t]|\\\\\\r?\\n|/\\*.*?\\*/)*+"
#define DIRECTIVE "#" GAP "(?:include(?:_next)?|import|embed)\\b"
/* Libraries wrap the operator in macros with names such as _CCCL_HAS_INCLUDE. */
#define QUERY "(?<query>(?i:has_(?:include|embed))\\w*+" GAP "\\()"
#define OPERAND "(?:\"(?<quoted>[^\"\\n]++)\"|<(?<angled>[^>\\n]++)>|\\w)"

/* NULL unless that group is part of the match. */
static char *group(const GMatchInfo *match, const char *name) {
  char *text = g_match_info_fetch_named(match, name);
  if (text && !*text) g_clear_pointer(&text, g_free);
  return text;
}

static Include matched_include(const GMatchInfo *match) {
  g_autofree char *query = group(match, "query");
  char *quoted = group(match, "quoted");
  return (Include){quoted ? quoted : group(match, "angled"), quoted != NULL, query != NULL};
}

static void clear_include(void *include) { g_free(((Include *)include)->name); }

GArray *includes_in(const char *text) {
  static GRegex *pattern;
  if (!pattern)
    pattern = g_regex_new("(?:" COMMENT "|" RAW_STRING "|" LITERAL ")(*SKIP)(*FAIL)|"
                          "(?:" DIRECTIVE "|" QUERY ")" GAP OPERAND,
                          G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  GArray *includes = g_array_new(false, false, sizeof(Include));
  g_array_set_clear_func(includes, clear_include);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    Include include = matched_include(match);
    g_array_append_val(includes, include);
  }
  return includes;
}

static char *existing(const char *folder, const char *name) {
  char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) g_clear_pointer(&path, g_free);
  return path;
}

char *include_resolve(Include include, const char *includer, const GPtrArray *folders) {
  if (!include.name) return NULL;
  g_autofree char *beside = g_path_get_dirname(includer);
  char *path = include.is_quoted ? existing(beside, include.name) : NULL;
  for (guint i = 0; !path && i < folders->len; i++)
    path = existing(folders->pdata[i], include.name);
  return path;
}
