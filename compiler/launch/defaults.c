/* Default values suit data. As indices they never collide, which hides races, and they may pass the
 * end of a shorter array. As counters, flags or locks they should be zero. */
#include "compiler/ir/ir.h"
#include "compiler/launch/advice.h"

/* A regular expression for an element of `pointer`, or for a variable that was set from one. */
static char *values_from(const char *body, const char *pointer) {
  GString *values = g_string_new("");
  g_string_printf(values, "\\b%s ?\\[", pointer);
  g_autoptr(GRegex) assignment = g_regex_new("\\b(\\w+) ?=(?!=)([^;,]*)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(assignment, body, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
    if (text_matches(value, values->str)) g_string_append_printf(values, "|\\b%s\\b", name);
  }
  return g_string_free(values, false);
}

static bool gives_indices(const KernelText *kernel, const char *pointer) {
  g_autofree char *values = values_from(kernel->body, pointer), *body = g_strdup(kernel->body);
  Span whole = {body, body + strlen(body)};
  EACH_TOKEN(token, whole) {
    if (is(token, "[") && text_matches(span_text(inside(token, whole.end)), values)) return true;
  }
  return false;
}

bool is_updated_atomically(const KernelText *kernel, const char *pointer) {
  g_autofree char *call = g_strdup_printf("\\batomic\\w+ ?\\([ &(]*%s\\b", pointer);
  return text_matches(kernel->body, call);
}

void note_unsuitable_defaults(const GPtrArray *defaults) {
  EACH_ITEM(const DefaultBuffer *, buffer, defaults) {
    const char *name = buffer->parameter->name, *at = buffer->text.whole.start;
    /* The one default value of a buffer of one element is zero. */
    if (!*name || text_matches(span_text(buffer->text.whole), "^[^\\[]*\\[ ?1 ?\\]$")) continue;
    if (is_updated_atomically(buffer->kernel, name))
      launch_message(buffer->line, at, "note",
                     "the kernel updates '%s' atomically, and it starts with default values; to "
                     "start from 0, add '= zero'",
                     name);
    else if (gives_indices(buffer->kernel, name))
      launch_message(
          buffer->line, at, "note",
          "the kernel takes indices from '%s', whose default values run from 0 to below "
          "its length; for other indices, or ones that repeat, add '= random(LOW, HIGH)'",
          name);
  }
}
