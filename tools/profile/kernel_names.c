/* The forms of a kernel's name. A report has the demangled name, without a return type. */
#include "tools/profile/profile.h"
#include <string.h>

static char *replaced(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* Leaves out what stands in brackets of either kind, and "(anonymous namespace)" with it. */
static char *outside_brackets(const char *kernel, bool *is_template) {
  GString *name = g_string_new("");
  unsigned round = 0, angled = 0;
  *is_template = false;
  for (const char *at = kernel; *at; at++) {
    round += *at == '(';
    angled += *at == '<' && !round;
    *is_template |= angled > 0;
    if (!round && !angled) g_string_append_c(name, *at);
    angled -= *at == '>' && angled && !round;
    round -= *at == ')' && round;
  }
  return g_string_free(name, false);
}

char *kernel_function_name(const char *kernel) {
  g_autofree char *qualified = outside_brackets(kernel, &(bool){false});
  return g_strdup(qualified +
                  (strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 - qualified : 0));
}

char *kernel_nvprof_name(const char *kernel) {
  bool is_template;
  g_free(outside_brackets(kernel, &is_template));
  return g_strconcat(is_template && !g_str_has_prefix(kernel, "void ") ? "void " : "", kernel,
                     NULL);
}

char *kernel_nsight_name(const char *kernel) {
  g_autofree char *typed = kernel_nvprof_name(kernel);
  g_autofree char *reordered = replaced(typed, "(?<=\\(|<|, )(\\w[\\w: ]*) const", "const \\1");
  return replaced(reordered, "(?<=[\\w>])([*&])", " \\1");
}
