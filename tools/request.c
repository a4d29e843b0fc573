/* Command lines that name a program. */
#include "tools/tool.h"
#include <stdlib.h>
#include <string.h>

int take_option(char **words, const char *name, char **value) {
  size_t length = strlen(name);
  if (strncmp(words[0], name, length) != 0 || (words[0][length] && words[0][length] != '='))
    return 0;
  *value = words[0][length] ? words[0] + length + 1 : words[1];
  if (!*value || !**value) fail("%s needs a value", name);
  return words[0][length] ? 1 : 2;
}

uint64_t parse_number(const char *name, const char *text, uint64_t least, uint64_t most) {
  guint64 number;
  if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
    fail("%s takes a whole number from %llu to %llu, not '%s'", name, (unsigned long long)least,
         (unsigned long long)most, text);
  return number;
}

static int take_run_option(Request *request, char **words) {
  char *error = NULL;
  int taken = options_take(&request->options, words, &error);
  if (taken < 0) fail("%s", error);
  for (int i = 0; i < taken; i++) g_ptr_array_add(request->run_options, words[i]);
  return taken;
}

Request parse_request(char **words, const char *usage, OwnOption *own, void *context) {
  Request request = {DEFAULT_OPTIONS, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  while (*words && strcmp(*words, "--") != 0) {
    if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
      printf("%s\nPROGRAM is an executable from cuemu-nvcc, or source files with nvcc flags.\n"
             "Arguments after -- go to the program.\n\nRun options:\n",
             usage);
      options_print_help(stdout);
      exit(0);
    }
    int taken = own ? own(words, context) : 0;
    if (!taken) taken = take_run_option(&request, words);
    if (!taken) g_ptr_array_add(request.program, *words++);
    words += taken;
  }
  for (words += *words != NULL; *words; words++) g_ptr_array_add(request.arguments, *words);
  return request;
}

char *shell_line(const GPtrArray *words) {
  GString *line = g_string_new("");
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    bool is_plain =
        *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=./,:+")];
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", i ? " " : "", quoted);
  }
  return g_string_free(line, false);
}

char *options_variable(const GPtrArray *words) {
  const char *inherited = g_getenv("CUEMU_OPTIONS");
  g_autofree char *line = shell_line(words);
  return g_strconcat(inherited ? inherited : "", " ", line, NULL);
}
