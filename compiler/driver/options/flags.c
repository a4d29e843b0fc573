#include "compiler/driver/options/flags.h"
#include "compiler/compat/refusals.h"
#include "compiler/driver/options/architectures.h"
#include "compiler/driver/options/flag_values.h"
#include "compiler/system.h"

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

static void take_list(Invocation *invocation, const Flag *flag, const char *value) {
  for (char **item = split_list(value); *item; item++) {
    g_auto(GStrv) parts = g_strsplit(*item, "\\,", -1);
    flag->take(invocation, flag, g_strjoinv(",", parts));
  }
}

/* Returns how many words it took. */
static int take_flag(Invocation *invocation, char **words) {
  char *value = NULL;
  const Flag *flag = find_flag(words[0], &value);
  if (!flag && !invocation->forward_unknown)
    fail("unknown option '%s'; --help lists the options, and -Xcompiler passes one to the host's "
         "compiler",
         words[0]);
  if (!flag) return take_host_flag(invocation, words);
  if (flag->form == BARE && value) fail("%s takes no value", flag->name);
  bool separate = flag->form != BARE && flag->form != OPTIONAL_LIST && !value;
  if (separate && !(value = words[1])) fail("%s needs a value", words[0]);
  bool is_list = value && flag->form != VALUE;
  if (flag->take && !is_list) flag->take(invocation, flag, value);
  if (flag->take && is_list) take_list(invocation, flag, value);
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

static void apply_math_options(MathOptions math, GPtrArray *device_side) {
  if (math.contraction == SETTING_OFF) add_words(device_side, "-ffp-contract=off", NULL);
  if (math.flush_to_zero == SETTING_ON || (math.fast && math.flush_to_zero != SETTING_OFF))
    add_words(device_side, "-fgpu-flush-denormals-to-zero", NULL);
  if (math.fast && math.precise_division != SETTING_ON)
    add_words(device_side, "-freciprocal-math", NULL);
}

/* nvcc gives gcc the words of -Xcompiler before those that it makes from its own flags. So its own
 * -D and -O win, and its own -I folders are searched later. */
static void apply_host_options(Invocation *invocation) {
  GPtrArray **lists[] = {&invocation->macros, &invocation->include_folders,
                         &invocation->system_folders, &invocation->pre_includes,
                         &invocation->linker};
  GPtrArray *own[G_N_ELEMENTS(lists)];
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    own[i] = *lists[i];
    *lists[i] = g_ptr_array_new();
  }
  take_host_options(invocation);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) g_ptr_array_extend_and_steal(*lists[i], own[i]);
  if (invocation->optimisation)
    take_host_flag(invocation, (char *[]){(char *)invocation->optimisation, NULL});
}

Invocation parse_flags(char **words) {
  Invocation invocation = {.words = words,
                           .standard = "c++17",
                           .host.optimisation = '0',
                           .host_options = g_string_new("")};
  GPtrArray **lists[] = {
      &invocation.inputs,         &invocation.both_sides,     &invocation.host_side,
      &invocation.device_side,    &invocation.macros,         &invocation.include_folders,
      &invocation.system_folders, &invocation.pre_includes,   &invocation.linker,
      &invocation.run_arguments,  &invocation.gencode_values, &invocation.ptxas_options,
      &invocation.launches,       &invocation.printed,        &invocation.own_libraries};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) *lists[i] = g_ptr_array_new();
  take_variable(&invocation, "NVCC_PREPEND_FLAGS");
  take_words(&invocation, words);
  take_variable(&invocation, "NVCC_APPEND_FLAGS");
  refusals_configure(invocation.no_warnings, invocation.refusals_are_errors);
  apply_host_options(&invocation);
  apply_math_options(invocation.math, invocation.device_side);
  if (invocation.stream_per_thread)
    add_words(invocation.macros, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM", NULL);
  choose_architecture(&invocation);
  return invocation;
}
