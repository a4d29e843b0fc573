#include "tools/stand_in/flags.h"
#include "tools/common/tool.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool flag_is_among(const char *value, const char *choices) {
  g_auto(GStrv) all = g_strsplit(choices, "|", -1);
  return value && g_strv_contains((const char *const *)all, value);
}

static const Flag *find_long(const Syntax *syntax, const char *name, const char *word) {
  const Flag *found = NULL;
  unsigned count = 0;
  for (const Flag *flag = syntax->flags; flag < syntax->flags + syntax->count; flag++) {
    if (strcmp(flag->name, name) == 0) return flag;
    if (!g_str_has_prefix(flag->name, name)) continue;
    if (found && strcmp(found->name, flag->name) == 0) continue;
    found = flag;
    count++;
  }
  if (count != 1)
    fail("%s option '%s'; --help shows the usage", count ? "ambiguous" : "unknown", word);
  return found;
}

/* The value may follow at once, as in -c5, so the longest short form that fits is meant. */
static const Flag *find_short(const Syntax *syntax, const char *word) {
  const Flag *found = NULL;
  for (const Flag *flag = syntax->flags; flag < syntax->flags + syntax->count; flag++) {
    if (!flag->letters || !g_str_has_prefix(word + 1, flag->letters)) continue;
    if (flag->form == SWITCH && word[1 + strlen(flag->letters)]) continue;
    if (!found || strlen(flag->letters) > strlen(found->letters)) found = flag;
  }
  if (!found) fail("unknown option '%s'; --help shows the usage", word);
  return found;
}

/* `*value` is what the word holds after the name, or NULL. */
static const Flag *flag_in(const Syntax *syntax, const char *word, const char **value) {
  if (word[1] != '-') {
    const Flag *flag = find_short(syntax, word);
    const char *rest = word + 1 + strlen(flag->letters);
    *value = *rest ? rest + (*rest == '=') : NULL;
    return flag;
  }
  const char *equals = strchr(word, '=');
  g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
  *value = equals ? equals + 1 : NULL;
  return find_long(syntax, name, word);
}

static void store(const Flag *flag, const char *value, void *place) {
  GPtrArray **list = place;
  if (flag->form != LIST) {
    *(const char **)place = value;
    return;
  }
  if (!*list) *list = g_ptr_array_new();
  g_ptr_array_add(*list, (char *)value);
}

static _Noreturn void describe(const Syntax *syntax, int use) {
  if (use == HELP)
    fputs(syntax->usage, stdout);
  else
    printf("cuemu " CUEMU_VERSION ", standing in for %s\n", syntax->tool);
  exit(0);
}

char **flags_parse(const Syntax *syntax, char **words, void *values, GPtrArray *unheeded) {
  while (*words && **words == '-') {
    if (strcmp(*words, "--") == 0) return words + 1;
    const char *value;
    const Flag *flag = flag_in(syntax, *words++, &value);
    if (!value && flag->form != SWITCH && !*words) fail("--%s needs a value", flag->name);
    if (!value && (flag->form != SWITCH || flag_is_among(*words, YES "|" NO))) value = *words++;
    if (!value) value = "yes";
    if (flag->choices && !flag_is_among(value, flag->choices))
      fail("--%s takes %s, not '%s'", flag->name, flag->choices, value);
    if (flag->use == HELP || flag->use == VERSION) describe(syntax, flag->use);
    if (flag->use >= 0) store(flag, value, (char *)values + flag->use);
    if (flag->use == UNHEEDED && !flag_is_among(value, "no|false|none"))
      g_ptr_array_add(unheeded, (char *)flag->name);
  }
  return words;
}

GPtrArray *flag_items(const GPtrArray *list) {
  GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; list && i < list->len; i++) {
    g_auto(GStrv) parts = g_strsplit(list->pdata[i], ",", -1);
    for (char **part = parts; *part; part++)
      if (*g_strstrip(*part)) g_ptr_array_add(items, g_strdup(*part));
  }
  return items;
}

/* Returns the last character of the macro. */
static const char *expand_variable(GString *text, const char *at, const char *pattern) {
  const char *end = g_str_has_prefix(at, "q{") ? strchr(at, '}') : NULL;
  if (!end) fail("in '%s', a %% has to start %%p, %%h, %%q{VARIABLE} or %%%%", pattern);
  g_autofree char *variable = g_strndup(at + 2, end - at - 2);
  const char *value = g_getenv(variable);
  if (!value) fail("'%s' names the variable %s, which is not set", pattern, variable);
  g_string_append(text, value);
  return end;
}

char *flag_file_name(const char *pattern, char counter) {
  for (unsigned number = 1;; number++) {
    GString *text = g_string_new("");
    bool is_numbered = false;
    for (const char *at = pattern; *at; at++) {
      if (*at != '%' || *++at == '%') {
        g_string_append_c(text, *at);
      } else if (*at == 'p') {
        g_string_append_printf(text, "%d", (int)getpid());
      } else if (*at == 'h') {
        g_string_append(text, g_get_host_name());
      } else if (counter && *at == counter) {
        g_string_append_printf(text, "%u", number);
        is_numbered = true;
      } else {
        at = expand_variable(text, at, pattern);
      }
    }
    if (!is_numbered || !g_file_test(text->str, G_FILE_TEST_EXISTS))
      return g_string_free(text, false);
    g_string_free(text, true);
  }
}
