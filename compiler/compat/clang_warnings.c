#include "compiler/compat/clang_warnings.h"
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

/* Our headers use the attribute `deprecated` and #warning, whose own words would mislead. */
static void report_marked(Place place, const char *text) {
  g_autoptr(GRegex) wrapping = g_regex_new("^\"|\"$| is deprecated(?=:)", G_REGEX_RAW, 0, NULL);
  g_autofree char *plain = g_regex_replace_literal(wrapping, text, -1, 0, "", 0, NULL);
  warn_refused(place, "%s", plain);
}

static gboolean take_warning(const GMatchInfo *match, GString *others, G_GNUC_UNUSED void *data) {
  g_autofree char *whole = g_match_info_fetch(match, 0), *text = g_match_info_fetch(match, 4);
  if (strstr(text, "current nvcc refuses"))
    report_marked(place_in(match, 1), text);
  else
    g_string_append(others, whole);
  return false;
}

char *report_clang_refusals(const char *messages) {
  g_autoptr(GRegex) warning = g_regex_new(WARNING, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  char *others = g_regex_replace_eval(warning, messages, -1, 0, 0, take_warning, NULL, NULL);
  return others ? others : g_strdup(messages);
}
