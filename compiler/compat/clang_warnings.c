#include "compiler/compat/clang_warnings.h"
#include "compiler/compat/declarations.h"
#include "compiler/compat/fixits.h"
#include "compiler/compat/refusals.h"
#include <stdlib.h>
#include <string.h>

#define INCLUDE_CHAIN "(?:In file included from .*\\n)*"
#define EXCERPT "(?: *\\d* \\|.*\\n)*"
#define NOTES "(?:" INCLUDE_CHAIN ".*: note: .*\\n" EXCERPT ")*"
/* One whole warning. It captures the place in groups 1 to 3, and then the text. */
#define WARNING                                                                                    \
  "^" INCLUDE_CHAIN DIAGNOSTIC_PLACE "warning: (.*?)(?: \\[-W[^]]*\\])?\\n" EXCERPT NOTES

static unsigned number_in(const GMatchInfo *match, int group) {
  g_autofree char *digits = g_match_info_fetch(match, group);
  return strtoul(digits, NULL, 10);
}

static Place place_in(const GMatchInfo *match, int first_group) {
  g_autofree char *file = g_match_info_fetch(match, first_group);
  return (Place){g_intern_string(file), number_in(match, first_group + 1),
                 number_in(match, first_group + 2)};
}

static const char *source_position(Place place) {
  const char *line = source_line(place.file, place.line);
  return line && place.column <= strcspn(line, "\n") ? line + place.column - 1 : NULL;
}

/* Our headers announce refusals through the attribute `deprecated` and #warning. This strips the
 * words that clang adds to those, which would mislead. */
static void report_from_header(Place place, const char *text) {
  g_autoptr(GRegex) wrapping = g_regex_new("^\"|\"$| is deprecated(?=:)", G_REGEX_RAW, 0, NULL);
  g_autofree char *plain = g_regex_replace_literal(wrapping, text, -1, 0, "", 0, NULL);
  warn_refused(place, "%s", plain);
}

/* nvcc takes declarations that differ in __host__ and __device__ for one function, so only a second
 * body is an error. The note names the earlier declaration. */
static void report_overload(Place place, const char *warning) {
  g_autoptr(GRegex) note =
      g_regex_new("^" DIAGNOSTIC_PLACE "note: previous", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(note, warning, 0, &match)) return;
  Place earlier = place_in(match, 1);
  if (defines_function(place.file, place.line) && defines_function(earlier.file, earlier.line))
    warn_refused(place,
                 "nvcc cannot tell this function from that at %s:%u by __host__ and __device__ "
                 "alone; rename one, or write one __host__ __device__ function with "
                 "#ifdef __CUDA_ARCH__",
                 earlier.file, earlier.line);
}

/* gcc, which compiles nvcc's host code, refuses to narrow a constant and only warns of a variable.
 */
static void report_narrowing(Place place, const char *text) {
  const char *at = source_position(place);
  if (!at) return;
  bool is_constant = g_str_has_prefix(text, "constant expression evaluates") ||
                     g_regex_match_simple("^-?[\\d.]+f?\\s*[,}]", at, G_REGEX_RAW, 0);
  if (is_constant && !may_be_device_code(source_line(place.file, 1), at))
    warn_refused(place,
                 "in host code nvcc refuses a constant in braces that does not fit its type; "
                 "cast it");
}

/* gcc takes an array of variable length in a function's body, and not among its parameters. There,
 * no brace stands between the size and the parameter that it names, to which the note points. */
static void report_variable_length(Place place, const char *warning) {
  g_autoptr(GRegex) note =
      g_regex_new("note: function parameter(?s:.*?)^" DIAGNOSTIC_PLACE "note: declared here",
                  G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(note, warning, 0, &match)) return;
  Place parameter = place_in(match, 1);
  const char *from = source_position(parameter), *to = source_position(place);
  if (parameter.file == place.file && from && to && from < to && from + strcspn(from, "{;") > to)
    warn_refused(place, "nvcc does not let one parameter size another; pass a pointer, and compute "
                        "the index");
}

/* What to say instead of a warning that is an error to nvcc or to gcc; else NULL. */
static const char *refusal_for(const char *text) {
  static const struct {
    const char *clang, *ours;
  } known[] = {
      {"^kernel function .* is a member function",
       "nvcc does not let a kernel be a member of a class, even a static one; move it out"},
      {"^ISO C\\+\\+17 does not allow incrementing expression of type bool",
       "nvcc refuses ++ on a bool since C++17; assign true"},
      {"^ISO C\\+\\+17 does not allow dynamic exception spec",
       "nvcc refuses throw(...) on a function since C++17; remove it"},
      {"^'_(Static_assert|Alignas|Generic|Atomic)' is a C11 extension|^'__auto_type' is a GNU",
       "nvcc compiles this as C++, which lacks this keyword of C"},
      {"^missing 'typename' prior to dependent type name .* C\\+\\+20 extension",
       "before C++20 nvcc needs 'typename' here"},
      {"^ISO C\\+\\+ requires field designators to be specified in declaration order",
       "nvcc needs designated initialisers in the order of the struct's members"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (g_regex_match_simple(known[i].clang, text, G_REGEX_RAW, 0)) return known[i].ours;
  return NULL;
}

/* nvcc leaves these refusals to gcc, which never sees device code. */
static bool nvcc_takes_on_device(Place place, const char *text) {
  const char *at = source_position(place);
  return g_str_has_prefix(text, "ISO C++17 does not allow") && at &&
         may_be_device_code(source_line(place.file, 1), at);
}

/* Reports a warning as a refusal, or keeps it in `others`. Warnings that we enabled only to find
 * refusals are dropped if nvcc accepts the code. */
static gboolean take_warning(const GMatchInfo *match, GString *others, G_GNUC_UNUSED void *data) {
  g_autofree char *whole = g_match_info_fetch(match, 0), *text = g_match_info_fetch(match, 4);
  Place place = place_in(match, 1);
  if (strstr(text, "current nvcc refuses"))
    report_from_header(place, text);
  else if (refusal_for(text) && !nvcc_takes_on_device(place, text))
    warn_refused(place, "%s", refusal_for(text));
  else if (strstr(whole, "[-Wc++11-narrowing"))
    report_narrowing(place, text);
  else if (strstr(whole, "[-Wnvcc-compat]"))
    report_overload(place, whole);
  else if (strstr(whole, "[-Wvla-cxx-extension]"))
    report_variable_length(place, whole);
  else if (!strstr(whole, "[-Wcuda-compat]") && !strstr(whole, "[-Wc11-extensions]"))
    g_string_append(others, whole);
  return false;
}

char *report_clang_refusals(const char *messages) {
  g_autoptr(GRegex) warning = g_regex_new(WARNING, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  char *others = g_regex_replace_eval(warning, messages, -1, 0, 0, take_warning, NULL, NULL);
  return others ? others : g_strdup(messages);
}
