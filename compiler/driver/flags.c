#include "compiler/driver/flags.h"
#include "compiler/compat/refusals.h"
#include "compiler/driver/system.h"

static bool has_name(const char *word, const char *name) {
  return g_str_has_prefix(word, name) && (word[strlen(name)] == '\0' || word[strlen(name)] == '=');
}

/* Sets `*value` if the word holds one. */
static const Flag *find_flag(char *word, char **value) {
  for (const Flag *flag = nvcc_flags; flag->name; flag++) {
    if (!has_name(word, flag->name) && !has_name(word, flag->long_name)) continue;
    *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    return flag;
  }
  if (!word[1] || !(strchr("IDULlOo", word[1]) || (word[1] == 't' && g_ascii_isdigit(word[2]))))
    return NULL;
  *value = word + 2;
  return find_flag((char[]){'-', word[1], '\0'}, &(char *){NULL});
}

/* A comma stays within double quotes and after a backslash. */
static char *next_item(char **list) {
  char *item = *list, *at = item, *out = item;
  bool quoted = false;
  for (; *at && (quoted || *at != ','); at++) {
    quoted ^= *at == '"';
    at += at[0] == '\\' && at[1] == ',';
    *out++ = *at;
  }
  *list = *at ? at + 1 : NULL;
  *out = '\0';
  return item;
}

/* Returns how many words it took. */
static int take_flag(Invocation *invocation, char **words) {
  char *value = NULL;
  const Flag *flag = find_flag(words[0], &value);
  if (!flag && !invocation->forward_unknown)
    fail("unknown option '%s'; --help lists the options, and -Xcompiler passes one to the host's "
         "compiler",
         words[0]);
  if (!flag) return take_host_flag(invocation, words[0]), 1;
  if (flag->form == BARE && value) fail("%s takes no value", flag->name);
  bool separate = flag->form != BARE && !value;
  if (separate && !(value = words[1])) fail("%s needs a value", words[0]);
  if (flag->take && flag->form != LIST) flag->take(invocation, flag, value);
  for (char *rest = flag->take && flag->form == LIST ? g_strdup(value) : NULL; rest;) {
    char *item = next_item(&rest);
    if (*item) flag->take(invocation, flag, item);
  }
  return 1 + separate;
}

void take_words(Invocation *invocation, char **words) {
  for (char **word = words; *word; word++)
    invocation->forward_unknown |= **word == '-' && strstr(*word, "-forward-unknown-");
  while (*words) {
    if (**words == '-')
      words += take_flag(invocation, words);
    else if (g_str_has_prefix(*words, "\u2013") || g_str_has_prefix(*words, "\u2014"))
      fail("'%s' starts with a typographic dash, as slides and web pages have them; type - in its "
           "place",
           *words);
    else
      g_ptr_array_add(invocation->inputs, *words++);
  }
}

static void take_variable(Invocation *invocation, const char *name) {
  if (g_getenv(name)) take_words(invocation, split_words(g_getenv(name), name));
}

static void settle_architecture(Invocation *invocation) {
  enum { DEFAULT = 90, OLDEST_IN_NVCC = 75 };
  if (!invocation->architecture) invocation->architecture = DEFAULT;
  if (invocation->architecture < OLDEST_IN_NVCC &&
      (!invocation->quiet_about_targets || invocation->refusals_are_errors))
    warn_refused((Place){0}, "sm_%u works here, but current nvcc refuses anything before sm_%d",
                 invocation->architecture, OLDEST_IN_NVCC);
}

Invocation parse_flags(char **words) {
  Invocation invocation = {.standard = "c++17", .host.optimisation = '0'};
  GPtrArray **lists[] = {&invocation.inputs,         &invocation.both_sides,
                         &invocation.host_side,      &invocation.device_side,
                         &invocation.macros,         &invocation.include_folders,
                         &invocation.system_folders, &invocation.pre_includes,
                         &invocation.linker,         &invocation.run_arguments};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) *lists[i] = g_ptr_array_new();
  take_variable(&invocation, "NVCC_PREPEND_FLAGS");
  take_words(&invocation, words);
  take_variable(&invocation, "NVCC_APPEND_FLAGS");
  refusals_configure(invocation.quiet, invocation.refusals_are_errors);
  settle_architecture(&invocation);
  return invocation;
}
