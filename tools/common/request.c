/* Command lines that name a program. */
#include "base/formats/report_format.h"
#include "base/output.h"
#include "tools/common/tool.h"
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

static const char launch_help[] =
    "\nFor a kernel without a program:\n"
    "  --launch='KERNEL<<<BLOCKS, THREADS, BYTES>>>(ARGUMENTS)'\n"
    "                    runs that launch in place of main; may be repeated\n"
    "    int[64]         is a buffer of small, distinct values\n"
    "    int a[64]       names it, so that later launches can pass a\n"
    "    int[64] = FILL  zero, 7, {1, 2, 3}, ramp(FIRST, STEP), random(LOW, HIGH, SEED), uninit\n"
    "  --print[=NAME,...]\n"
    "                    prints the buffers that changed, or those that are named\n";

/* The compiler carries a launch out, so it is among the program's words, as one word. */
static int take_launch_option(Request *request, char **words) {
  char *line;
  int taken = take_option(words, "--launch", &line);
  if (taken) g_ptr_array_add(request->program, g_strconcat("--launch=", line, NULL));
  return taken;
}

bool request_has(const Request *request, const char *option) {
  for (guint i = 0; i < request->program->len; i++) {
    const char *word = request->program->pdata[i];
    if (g_str_has_prefix(word, option) && strchr("=", word[strlen(option)])) return true;
  }
  return false;
}

void request_results(Request *request) {
  if (request_has(request, "--launch") && !request_has(request, "--print"))
    g_ptr_array_add(request->program, "--print");
}

Options options_in_effect(const GPtrArray *words) {
  Options options = DEFAULT_OPTIONS;
  g_autofree char *text = options_variable(words);
  char *error = options_parse(&options, text);
  if (error) fail("in CUEMU_OPTIONS: %s", error);
  return options;
}

static void check_words(const GPtrArray *words, const char *output) {
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i], *equals = strchr(word, '=');
    output_check_input(output, word);
    if (equals) output_check_input(output, equals + 1);
  }
}

void check_not_an_input(const Request *request, const char *output) {
  if (output_descriptor(output)) return;
  check_words(request->program, output);
  check_words(request->arguments, output);
}

void check_outputs(const Request *request) {
  Options options = options_in_effect(request->run_options);
  const char *outputs[] = {options.json, options.sarif, options.trace};
  for (size_t i = 0; i < COUNT_OF(outputs); i++) {
    if (!outputs[i] || output_descriptor(outputs[i])) continue;
    check_not_an_input(request, outputs[i]);
    if (options.suppressions) output_check_input(outputs[i], options.suppressions);
    for (size_t earlier = 0; earlier < i; earlier++)
      if (g_strcmp0(outputs[earlier], outputs[i]) == 0 && !g_str_has_prefix(outputs[i], "/dev/"))
        fail("two outputs would go to '%s'", outputs[i]);
  }
  if (options.json) report_check_path(options.json);
  if (options.sarif) report_check_path(options.sarif);
  if (options.trace) output_check(options.trace, OUTPUT_PAGE);
}

Request parse_request(char **words, const char *usage, OwnOption *own, void *context) {
  Request request = {DEFAULT_OPTIONS, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  while (*words && strcmp(*words, "--") != 0) {
    if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
      printf("%s\nPROGRAM is an executable from cuemu-nvcc, source files with nvcc flags, or a "
             "Python\n"
             "script. Arguments after -- go to the program.\n\nRun options:\n",
             usage);
      options_print_help(stdout);
      fputs(launch_help, stdout);
      exit(0);
    }
    int taken = own ? own(words, context) : 0;
    if (!taken) taken = take_run_option(&request, words);
    if (!taken) taken = take_launch_option(&request, words);
    if (!taken) g_ptr_array_add(request.program, *words++);
    words += taken;
  }
  for (words += *words != NULL; *words; words++) g_ptr_array_add(request.arguments, *words);
  check_outputs(&request);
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
