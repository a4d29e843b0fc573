#include "compiler/compat/fixits.h"
#include "compiler/compat/tokens.h"

/* A __shared__ variable has a constructor, which nvcc would skip. It becomes a reference to raw
 * storage. */
static bool skip_constructor(GString *text, const char *named) {
  Token shared = {0}, fixed = {0}, name = token_at(text->str), end;
  for (; name.length && name.start < named; name = after(name)) {
    if (is(name, ";") || is(name, "{") || is(name, "}")) shared = fixed = (Token){0};
    if (is(name, "__shared__")) shared = name;
    if (is(name, "static")) fixed = name;
  }
  if (!shared.length || name.start != named || !is_word(name)) return false;
  int depth = 0;
  for (end = after(name); end.length && (depth || is(end, "[")); end = after(end))
    depth += is(end, "[") - is(end, "]");
  if (!is(end, ";") && !is(end, ",")) return false;
  /* Further variables in the same declaration take the type of this one's elements. */
  g_autofree char *word = g_strndup(name.start, name.length);
  g_autofree char *rest = is(end, ",")
                              ? g_strdup_printf("; __shared__ __cuemu::Element<%s__type> ", word)
                              : g_strdup(";");
  g_autofree char *tail = g_strdup_printf(
      "; __shared__ __cuemu::Raw<%s__type> %s__cuemu; %s__type &%s = *(%s__type *)&%s__cuemu%s",
      word, word, word, word, word, word, rest);
  if (fixed.length) memset(fixed.start, ' ', fixed.length);
  memcpy(shared.start, "typedef   ", shared.length);
  gssize end_at = end.start - text->str, name_end = name.start + name.length - text->str;
  g_string_erase(text, end_at, 1);
  g_string_insert(text, end_at, tail);
  g_string_insert(text, name_end, "__type");
  return true;
}

/* Just past the bracket that closes the one at `open`; NULL if there is none. */
static char *past_closing(Token open) {
  int depth = 0;
  for (Token token = open; token.length; token = after(token))
    if ((depth += is(token, "(") - is(token, ")")) == 0) return token.start + 1;
  return NULL;
}

/* Where the name that has a part at `at` starts, with its qualifiers. */
static const char *start_of_name(const GString *text, const char *at) {
  while (at > text->str &&
         (g_ascii_isalnum(at[-1]) || at[-1] == '_' ||
          (at[-1] == ':' && (at[0] == ':' || (at > text->str + 1 && at[-2] == ':')))))
    at--;
  return at;
}

/* See __cuemu::launch in cuemu/device/launch.h. */
static bool hide_launch(GString *text, const char *named) {
  const char *opening = strstr(named, "<<<");
  char *closing = opening ? strstr(opening, ">>>") : NULL;
  if (!closing || named + strcspn(named, ";({") < opening) return false;
  const char *end = past_closing(token_at(closing + strspn(closing, ">")));
  if (!end) return false;
  gssize start = start_of_name(text, named) - text->str;
  g_string_insert(text, end - text->str, "; })");
  g_string_insert(text, start, "__cuemu::launch([&]() __host__ __device__ { ");
  return true;
}

/* The start of the declaration that `at` is in, after any template parameters and directives. */
static Token start_of_declaration(const GString *text, const char *at) {
  Token start = token_at(text->str);
  for (Token token = start; token.length && token.start < at; token = after(token)) {
    if (is(token, "#")) token = (Token){end_of_line(token.start), 0};
    bool is_label = is(token, "public") || is(token, "private") || is(token, "protected");
    if (is_label && is(after(token), ":")) token = after(token);
    if (!token.length || is_label || is(token, ";") || is(token, "{") || is(token, "}"))
      start = after(token);
  }
  while (is(start, "template")) {
    int depth = 0;
    do start = after(start);
    while (start.length && (depth += is(start, "<") - is(start, ">")));
    start = after(start);
  }
  return is(start, "extern") && *after(start).start == '"' ? after(after(start)) : start;
}

static bool insert_once(GString *text, const char *at, const char *words) {
  if (g_str_has_prefix(at, words)) return false;
  g_string_insert(text, at - text->str, words);
  return true;
}

/* nvcc compiles a function for both sides if its declarations disagree. To clang they would be two
 * functions. */
static bool declare_for_both_sides(GString *text, const char *at) {
  Token start = start_of_declaration(text, at);
  return start.length && start.start <= at &&
         insert_once(text, start.start, "__device__ __host__ ");
}

/* A __host__ __device__ function calls a host function, which nvcc allows. So does clang, if the
 * function is inline and no device code calls it. */
static bool compile_only_if_called(GString *text, const char *at) {
  Token last = {0};
  for (Token token = token_at(text->str); token.length && token.start < at; token = after(token))
    if (is(token, "__device__")) last = token;
  return last.length && insert_once(text, last.start + last.length, " " INLINE_ON_DEVICE);
}

/* gcc takes `int counts[n] = {0};`. `at` is within the brackets. */
static bool clear_after_declaring(GString *text, const char *at) {
  const char *line = at;
  while (line > text->str && line[-1] != '\n') line--;
  g_autoptr(GRegex) pattern =
      g_regex_new("(\\w+)\\s*(?:\\[[^]]*\\]\\s*)+(=?\\s*\\{[ {]*(?:0\\.?0*f?|false)?[ }]*\\}\\s*);",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int start, end;
  g_regex_match_full(pattern, line, (gssize)strcspn(line, "\n"), 0, 0, &match, NULL);
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    if (!g_match_info_fetch_pos(match, 0, &start, &end) || at < line + start || at >= line + end)
      continue;
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *clear = g_strdup_printf("; __builtin_memset(%s, 0, sizeof %s)", name, name);
    g_match_info_fetch_pos(match, 2, &start, &end);
    g_string_erase(text, line - text->str + start, end - start);
    g_string_insert(text, line - text->str + start, clear);
    return true;
  }
  return false;
}

static Token token_from(const GString *text, const char *at) {
  return token_at(text->str + (at - text->str));
}

/* Just past the braces or the string at `first`; NULL if it is neither. */
static char *past_initialiser(Token first) {
  if (*first.start == '"') return first.start + first.length;
  int depth = 0;
  for (Token token = first; is(first, "{") && token.length; token = after(token))
    if ((depth += is(token, "{") - is(token, "}")) == 0) return token.start + 1;
  return NULL;
}

/* gcc also takes `int values[n] = {1, 2};`, and zeroes the rest. The list goes to an array of its
 * own, which a further declarator copies, so the declaration stays one. `at` is within the
 * brackets. */
static bool copy_after_declaring(GString *text, const char *at) {
  Token name = {0}, token = token_at(text->str), previous = {0};
  int depth = 0;
  for (; token.length && (token.start <= at || depth || is(token, "[")); token = after(token)) {
    if (!depth && is(token, "[") && is_word(previous)) name = previous;
    depth += is(token, "[") - is(token, "]");
    previous = token;
  }
  Token list = is(token, "=") ? after(token) : token;
  const char *end = past_initialiser(list);
  if (!name.length || !end || !is(previous, "]")) return false;
  g_autofree char *array = g_strndup(name.start, name.length);
  g_autofree char *head = g_strdup_printf(
      ", *%s__filled __attribute__((unused)) = ({ __typeof__(%s[0]) __given[] = ", array, array);
  g_autofree char *tail = g_strdup_printf(
      "; typedef __remove_all_extents(__typeof__(__given)) __T; "
      "for (unsigned long __i = 0; __i < sizeof %s / sizeof(__T); __i++) ((__T *)%s)[__i] = "
      "__i < sizeof __given / sizeof(__T) ? ((__T *)__given)[__i] : __T(); nullptr; })",
      array, array);
  gssize start = token.start - text->str;
  if (is(token, "=")) *token.start = ' ';
  g_string_insert(text, end - text->str, tail);
  return g_string_insert(text, start, head);
}

static bool initialise_after_declaring(GString *text, const char *at) {
  return clear_after_declaring(text, at) || copy_after_declaring(text, at);
}

/* The last token before `at` that is `word`, within the statement. */
static Token word_before(const GString *text, const char *at, const char *word) {
  Token found = {0};
  for (Token token = token_at(text->str); token.length && token.start < at; token = after(token))
    if (is(token, word) || is(token, ";")) found = is(token, word) ? token : (Token){0};
  return found;
}

/* nvcc evaluates ceil and abs in the initialiser of a constant, though no other function of the C
 * library. `at` is in such a declaration; see cuemu/dialect.h. */
static bool evaluate_at_compile_time(GString *text, const char *at) {
  if (!word_before(text, at, "const").length && !word_before(text, at, "constexpr").length)
    return false;
  for (Token token = token_from(text, at); token.length && !is(token, ";"); token = after(token)) {
    if (!(is(token, "ceil") || is(token, "abs")) || !is(after(token), "(")) continue;
    const char *start = start_of_name(text, token.start);
    bool is_standard = start == token.start || g_str_has_prefix(start, "std::") ||
                       (*start == ':' && start + 2 == token.start);
    if (!is_standard || start[-1] == '.' || start[-1] == '>') continue;
    gssize from = start - text->str;
    g_string_erase(text, from, token.start - start);
    return g_string_insert(text, from, "__cuemu::constant_");
  }
  return false;
}

/* To nvcc, an `extern __shared__` variable that has a size is an ordinary one. */
static bool drop_extern(GString *text, const char *at) {
  Token word = word_before(text, at, "extern");
  return word.length && memset(word.start, ' ', word.length);
}

/* The last one up to the line of `at`. nvcc ignores those that it cannot obey. */
static bool drop_unroll(GString *text, const char *at) {
  char *last = NULL;
  for (Token token = token_at(text->str); token.length && token.start <= at; token = after(token))
    if (is(token, "#") && is(after(token), "pragma") && is(after(after(token)), "unroll"))
      last = after(after(token)).start;
  return last && memset(last, '_', strlen("unroll"));
}

/* kernel<<<{2, 2}, {8, 8}>>> */
static bool name_dimensions(GString *text, const char *at) {
  const char *opening = g_strrstr_len(text->str, at - text->str, "<<<");
  if (*at != '{' || !opening || !strstr(opening, ">>>") || strstr(opening, ">>>") < at)
    return false;
  return g_string_insert(text, at - text->str, "dim3");
}

/* `at` is the operator in `pointer > 0`. */
static bool compare_with_pointer(GString *text, const char *at) {
  Token right = token_from(text, at + strspn(at, "<>="));
  return (is(right, "0") || is(right, "NULL")) &&
         g_string_insert(text, right.start - text->str, "(void *)");
}

/* `at` is the cast in `(unsigned)pointer`. */
static bool cast_in_two_steps(GString *text, const char *at) {
  const char *end = *at == '(' ? past_closing(token_from(text, at)) : NULL;
  return end && g_string_insert(text, end - text->str, "(unsigned long)");
}

/* gcc counts a `void *` in bytes. `at` is the operator; see cuemu/dialect.h. */
static bool count_in_bytes(GString *text, const char *at) {
  if ((*at != '+' && *at != '-') || at[1] == at[0]) return false;
  if (at[1] == '=') return g_string_insert(text, at + 2 - text->str, " __cuemu::Bytes() =");
  return g_string_insert(text, at - text->str, "+ __cuemu::Bytes() ");
}

/* `at` is the name in `struct S { int S::name(); };`. */
static bool drop_qualifier(GString *text, const char *at) {
  size_t start = start_of_name(text, at) - text->str, length = at - text->str - start;
  return length && memset(text->str + start, ' ', length);
}

/* A later case jumps past the initialiser of the variable at `at`. Braces end its scope before that
 * case, unless it is used there. */
static bool enclose_case(GString *text, const char *at) {
  Token name = token_from(text, at), label = {0};
  if (is(name, "case") || is(name, "default")) return false;
  int depth = 0;
  for (Token token = after(name); token.length && depth >= 0; token = after(token)) {
    depth += is(token, "{") - is(token, "}");
    if (!label.length && !depth && (is(token, "case") || is(token, "default"))) label = token;
    if (label.length && token.length == name.length && !memcmp(token.start, at, name.length))
      return false;
  }
  Token start = start_of_declaration(text, at);
  while (is(start, "case") || is(start, "default")) {
    while (start.length && !(is(start, ":") && start.start[1] != ':' && start.start[-1] != ':'))
      start = after(start);
    start = after(start);
  }
  if (!label.length || !start.length || start.start > at) return false;
  gssize opening = start.start - text->str;
  /* Before the space that leads to the label, so that no column on its line moves. */
  Token last = name;
  while (after(last).start < label.start) last = after(last);
  if (!is(last, ";") && !is(last, "}")) return false;
  g_string_insert(text, last.start + 1 - text->str, " }");
  return g_string_insert(text, opening, "{ ");
}

#define BEFORE_NEXT_ERROR "(?:(?!.*error:).*\\n)*?"
#define EITHER_SIDE "(?:__host__|__device__|__host__ __device__) function"
#define AND_NOTE(text) ".*\\n" BEFORE_NEXT_ERROR DIAGNOSTIC_PLACE "note: " text

const Fixit fixits[] = {
    {"initialization is not supported for __shared__", skip_constructor},
    {"reference to __global__ function '[^']*' in __(?:global|device)__", hide_launch},
    {"no matching function .*\\n" BEFORE_NEXT_ERROR ".*call to __global__ function from",
     hide_launch},
    {EITHER_SIDE " '[^']*' cannot overload " EITHER_SIDE AND_NOTE("previous declaration"),
     declare_for_both_sides},
    {"out-of-line definition of " AND_NOTE("member declaration nearly matches"),
     declare_for_both_sides},
    {"reference to __host__ function '[^']*' in __host__ __device__ function",
     compile_only_if_called},
    {"variable-sized object may not be initialized", initialise_after_declaring},
    {"constexpr variable '[^']*' must be initialized by a constant", evaluate_at_compile_time},
    {"reference to __host__ variable" AND_NOTE("(?:'[^']*' )?declared here"),
     evaluate_at_compile_time},
    {"__shared__ variable '[^']*' cannot be 'extern'", drop_extern},
    {"(?:expected a for, .* to follow|\\w+ directives) '#pragma unroll", drop_unroll},
    {"invalid value '-\\d+'; must be positive", drop_unroll},
    {"expected expression", name_dimensions},
    {"ordered comparison between pointer and zero", compare_with_pointer},
    {"cast from pointer to smaller type", cast_in_two_steps},
    {"arithmetic on (?:a pointer|pointers) to void", count_in_bytes},
    {"extra qualification on member", drop_qualifier},
    {"cannot jump from switch statement" AND_NOTE("jump bypasses variable initialization"),
     enclose_case},
    {0},
};
