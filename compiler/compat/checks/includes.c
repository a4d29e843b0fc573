/* Names that are used without their header. */
#include "compiler/compat/checks/preprocessed.h"
#include "compiler/compat/declarations.h"
#include "compiler/compat/libraries.h"

/* Regular expressions, apart from `header`. */
typedef struct {
  const char *header;
  const char *names;
  const char *providers; /* headers that are known to include it */
} Header;

#define STDIO_FUNCTIONS                                                                            \
  "v?(f|s|sn)?printf|[fs]?scanf|f?puts|f?putc|putchar|f?getc|getchar|fgets|fopen|fclose|fread|"    \
  "fwrite|fflush|fseek|ftell|feof|perror|FILE"
#define STREAMS "[iof]stream|iostream|sstream|string"

static const Header headers[] = {
    {"cassert", "assert", "assert\\.h|cassert"},
    {"cstdio", STDIO_FUNCTIONS "|stdin|stdout|stderr|EOF", "stdio\\.h|cstdio|cublas.*|" STREAMS},
    {"cstdint",
     "uint(8|16|32|64)_t|u?int(max|_least\\d+|_fast\\d+)_t|uintptr_t|"
     "U?INT(8|16|32|64)_(MAX|MIN)|SIZE_MAX",
     "stdint\\.h|cstdint|cuda\\.h|cudaTypedefs\\.h|cublas.*|nv.*|" STREAMS},
    {"cstdint", "intptr_t", "stdint\\.h|cstdint|unistd\\.h|cuda\\.h|cublas.*|nv.*|" STREAMS},
    {"cstdarg", "va_list", "stdarg\\.h|cstdarg|stdio\\.h|cstdio|cublas.*|" STREAMS},
    {"exception", "std::exception", "exception|bits/exception\\.h|stdexcept|new|" STREAMS},
    {"cstdio", "std::printf", "cstdio|" STREAMS},
    {"cstring", "std::mem(cpy|set)", "cstring"},
    {"ctime", "std::clock", "ctime"},
};

bool may_lack_includes(const GPtrArray *texts) {
  EACH_LIBRARY_RULE(rule, INCLUDE_BRINGS_STANDARD) {
    if (any_text_matches(texts, rule->pattern)) return false;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    g_autofree char *included =
        g_strdup_printf("#\\s*include\\s*[<\"](%s)[>\"]", headers[i].providers);
    g_autofree char *used = g_strdup_printf("\\b(%s)\\b", headers[i].names);
    if (!any_text_matches(texts, included) && any_text_matches(texts, used)) return true;
  }
  return false;
}

/* What the preprocessed text has shown of one header. */
typedef struct {
  GRegex *names, *providers;
  bool is_provided; /* by an #include, or by the user's own declaration */
  Place first_use;
  const char *name;
} Evidence;

typedef struct {
  Place place;
  Evidence evidence[G_N_ELEMENTS(headers)];
} Scan;

static void take_include(Scan *scan, const char *line) {
  bool brings_all = library_rule(INCLUDE_BRINGS_STANDARD, line);
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
    scan->evidence[i].is_provided |=
        brings_all || g_regex_match(scan->evidence[i].providers, line, 0, NULL);
}

/* After a type, a dot or an arrow, the name is one of the user's own. */
static bool introduces_own_name(Token previous) {
  static const char *const before_a_use[] = {"return",   "else",      "do",     "const",
                                             "static",   "typedef",   "inline", "extern",
                                             "volatile", "constexpr", "new",    NULL};
  g_autofree char *word = g_strndup(previous.start, previous.length);
  if (!is_word(previous)) return is(previous, ".") || is(previous, ">");
  return !g_str_has_prefix(word, "__") && !g_strv_contains(before_a_use, word);
}

static void take_name(Scan *scan, const char *name, bool is_own) {
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    Evidence *evidence = &scan->evidence[i];
    if (evidence->is_provided || evidence->name || !g_regex_match(evidence->names, name, 0, NULL))
      continue;
    evidence->is_provided = is_own;
    evidence->first_use = scan->place;
    evidence->name = g_intern_string(name);
  }
}

static void take_code(Scan *scan, char *line) {
  Token previous = {line, 0};
  for (Token token = token_at(line); token.length; previous = token, token = after(token)) {
    if (!is_word(token)) continue;
    g_autofree char *name = g_strndup(token.start, token.length);
    take_name(scan, name, introduces_own_name(previous));
    if (!is(token, "std") || !is(after(token), ":")) continue;
    Token member = after(after(after(token)));
    g_autofree char *qualified = g_strdup_printf("std::%.*s", (int)member.length, member.start);
    take_name(scan, qualified, false);
    token = after(after(token));
  }
}

static void take_line(Scan *scan, const Line *line) {
  scan->place = line->place;
  if (g_str_has_prefix(line->text, "#include") && !line->in_own_header)
    take_include(scan, line->text);
  else if (is_users_code(line))
    take_code(scan, line->text);
}

void check_includes(const GArray *lines) {
  Scan scan = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    g_autofree char *names = g_strdup_printf("^(%s)$", headers[i].names);
    g_autofree char *providers = g_strdup_printf("[<\"](%s)[>\"]", headers[i].providers);
    scan.evidence[i] = (Evidence){.names = g_regex_new(names, G_REGEX_RAW, 0, NULL),
                                  .providers = g_regex_new(providers, G_REGEX_RAW, 0, NULL)};
  }
  for (guint i = 0; i < lines->len; i++) take_line(&scan, &g_array_index(lines, Line, i));
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    Evidence *evidence = &scan.evidence[i];
    if (evidence->name && !evidence->is_provided)
      warn_refused(evidence->first_use,
                   "nvcc does not know '%s' without its header; add #include <%s>", evidence->name,
                   headers[i].header);
    g_regex_unref(evidence->names);
    g_regex_unref(evidence->providers);
  }
}
