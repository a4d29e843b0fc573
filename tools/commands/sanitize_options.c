#include "tools/commands/sanitize.h"
#include "tools/common/tool.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: compute-sanitizer [options] PROGRAM [ARGUMENTS]\n\n"
    "Runs a program from cuemu-nvcc. Every check is on, whichever --tool is named.\n\n"
    "  --tool NAME               memcheck, racecheck, initcheck or synccheck\n"
    "  --error-exitcode N        the exit status if there are errors (default: 66)\n"
    "  --log-file FILE           takes the report in place of standard output; %p is the process\n"
    "                            number, %q{NAME} a variable, and %% a percent sign\n"
    "  --leak-check full         makes each leak an error\n"
    "  --report-api-errors no    keeps memcheck from counting each failed call as an error\n"
    "  --check-exit-code no      says nothing of the program's exit status\n"
    "  --require-cuda-init no    accepts a program that is not cuemu's\n"
    "  --prefix TEXT             starts the tool's own lines (default: =========)\n"
    "  -q, --quiet               prints nothing unless there is something to report\n\n"
    "The other options of compute-sanitizer and cuda-memcheck are accepted, and change nothing.\n";

#define YES "yes|on|true|1"
#define NO "no|off|false|0"

typedef enum { SWITCH /* some versions want a yes or a no after it */, VALUE } Form;
/* An option's value is stored at an offset in SanitizerOptions. These stand in for the offset of
 * one that is not stored. */
enum { IGNORED = -1, UNHEEDED = -2, HELP = -3, VERSION = -4 };

typedef struct {
  const char *name;
  Form form;
  int use;
  const char *choices;
} Option;

#define AT(field) (int)offsetof(SanitizerOptions, field)
static const Option table[] = {
    {"tool", VALUE, AT(tool), "memcheck|racecheck|initcheck|synccheck"},
    {"log-file", VALUE, AT(log_file), NULL},
    {"prefix", VALUE, AT(prefix), NULL},
    {"error-exitcode", VALUE, AT(error_exitcode), NULL},
    {"leak-check", VALUE, AT(leak_check), "full|no"},
    {"report-api-errors", VALUE, AT(report_api_errors), "all|extended|explicit|no"},
    {"check-exit-code", VALUE, AT(check_exit_code), YES "|" NO},
    {"require-cuda-init", VALUE, AT(require_cuda_init), YES "|" NO},
    {"quiet", SWITCH, AT(quiet), NULL},
    {"help", SWITCH, HELP, NULL},
    {"version", SWITCH, VERSION, NULL},
#define OPTION(name, form, use) {name, form, use, NULL},
#include "tools/commands/sanitize_options.def"
};

static const char *const letters[][2] = {{"-h", "help"},         {"-v", "version"},
                                         {"-V", "version"},      {"-q", "quiet"},
                                         {"-c", "launch-count"}, {"-s", "launch-skip"}};

/* As in NVIDIA's tool, a name may be cut short if that leaves no doubt. */
static const Option *find_option(const char *name, const char *word) {
  const Option *found = NULL;
  unsigned count = 0;
  for (const Option *option = table; option < table + COUNT_OF(table); option++) {
    if (strcmp(option->name, name) == 0) return option;
    if (!g_str_has_prefix(option->name, name)) continue;
    found = option;
    count++;
  }
  if (count != 1)
    fail("%s option '%s'; --help shows the usage", count ? "ambiguous" : "unknown", word);
  return found;
}

/* `*value` is what the word holds after the name, or NULL. */
static const Option *option_in(const char *word, const char **value) {
  for (size_t i = 0; i < COUNT_OF(letters); i++) {
    if (!g_str_has_prefix(word, letters[i][0])) continue;
    *value = word[2] ? word + 2 : NULL;
    return find_option(letters[i][1], word);
  }
  if (word[1] != '-') fail("unknown option '%s'; --help shows the usage", word);
  const char *equals = strchr(word, '=');
  g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
  *value = equals ? equals + 1 : NULL;
  return find_option(name, word);
}

static bool is_among(const char *word, const char *choices) {
  g_auto(GStrv) all = g_strsplit(choices, "|", -1);
  return word && g_strv_contains((const char *const *)all, word);
}

bool sanitizer_is_yes(const char *value) { return is_among(value, YES); }

static void apply(SanitizerOptions *options, const Option *option, const char *value) {
  if (option->choices && !is_among(value, option->choices))
    fail("--%s takes %s, not '%s'", option->name, option->choices, value);
  if (option->use >= 0) *(const char **)((char *)options + option->use) = value;
  if (option->use == UNHEEDED) g_ptr_array_add(options->unheeded, (char *)option->name);
  if (option->use == HELP) fputs(usage, stdout);
  if (option->use == VERSION) puts("cuemu " CUEMU_VERSION ", standing in for compute-sanitizer");
  if (option->use == HELP || option->use == VERSION) exit(0);
}

char **sanitizer_parse(SanitizerOptions *options, char **words) {
  *options = (SanitizerOptions){.tool = "memcheck",
                                .prefix = "=========",
                                .error_exitcode = "66",
                                .leak_check = "no",
                                .report_api_errors = "explicit",
                                .check_exit_code = "yes",
                                .require_cuda_init = "yes",
                                .quiet = "no",
                                .unheeded = g_ptr_array_new()};
  while (*words && **words == '-') {
    if (strcmp(*words, "--") == 0) return words + 1;
    const char *value;
    const Option *option = option_in(*words++, &value);
    if (!value && option->form == VALUE && !*words) fail("--%s needs a value", option->name);
    if (!value && (option->form == VALUE || is_among(*words, YES "|" NO))) value = *words++;
    apply(options, option, value ? value : "yes");
  }
  return words;
}

/* Returns the last character of the macro. */
static const char *expand_variable(GString *text, const char *at, const char *name) {
  const char *end = g_str_has_prefix(at, "q{") ? strchr(at, '}') : NULL;
  if (!end) fail("in '%s', a %% has to start %%p, %%q{VARIABLE} or %%%%", name);
  g_autofree char *variable = g_strndup(at + 2, end - at - 2);
  const char *value = g_getenv(variable);
  if (!value) fail("'%s' names the variable %s, which is not set", name, variable);
  g_string_append(text, value);
  return end;
}

char *sanitizer_expand(const char *name) {
  GString *text = g_string_new("");
  for (const char *at = name; *at; at++) {
    if (*at != '%' || *++at == '%')
      g_string_append_c(text, *at);
    else if (*at == 'p')
      g_string_append_printf(text, "%d", (int)getpid());
    else
      at = expand_variable(text, at, name);
  }
  return g_string_free(text, false);
}
