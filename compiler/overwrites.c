#include "compiler/overwrites.h"
#include "base/output.h"
#include <string.h>

static GSList *inputs, *outputs;

void declare_input(const char *path) {
  for (const GSList *output = outputs; output; output = output->next)
    output_check_input(output->data, path);
  inputs = g_slist_prepend(inputs, g_strdup(path));
}

const char *declare_output(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) return path;
  for (const GSList *input = inputs; input; input = input->next)
    output_check_input(path, input->data);
  outputs = g_slist_prepend(outputs, (char *)path);
  return path;
}

/* The flags of gcc, clang and the linkers that name a file to write, after '=' or in the next
 * word. */
#define WRITES_TEXT                                                                                \
  "--?Map|--?dependency-file|--why-extract|--print-archive-stats|--print-symbol-counts|-MJ|"       \
  "-aux-info|-ftime-trace(?==)|-fopt-info[a-z-]*(?==)|-fdump-[a-z0-9-]*(?==)|"                     \
  "-foptimization-record-file|-fproc-stat-report(?==)"
#define WRITES_BINARY "-o|--output|--?out-implib|--?serialize-diagnostics|--reproduce"

static char **unwrapped(const GPtrArray *flags) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (guint i = 0; i < flags->len; i++) {
    const char *flag = flags->pdata[i];
    g_auto(GStrv) parts = g_strsplit(flag, ",", g_str_has_prefix(flag, "-Wl,") ? -1 : 1);
    for (char **part = parts; *part; part++)
      if (!g_strv_contains((const char *[]){"-Wl", "-Xlinker", "-Xclang", NULL}, *part))
        g_strv_builder_add(words, *part);
  }
  return g_strv_builder_end(words);
}

/* NULL unless the first word is one of these flags. */
static char *value_of(char **words, const char *flags) {
  g_autofree char *pattern = g_strdup_printf("^(%s)(=|$)", flags);
  if (!g_regex_match_simple(pattern, *words, G_REGEX_RAW, 0)) return NULL;
  return g_strdup(strchr(*words, '=') ? strchr(*words, '=') + 1 : words[1]);
}

void declare_outputs_among(const GPtrArray *flags) {
  g_auto(GStrv) words = unwrapped(flags);
  for (char **word = words; *word; word++) {
    const char *text = value_of(word, WRITES_TEXT), *binary = value_of(word, WRITES_BINARY);
    if (text) output_check(declare_output(text), OUTPUT_TEXT);
    if (binary) output_check_source(declare_output(binary));
  }
}
