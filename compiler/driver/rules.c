#include "compiler/driver/rules.h"
#include "compiler/driver/dependencies.h"
#include "compiler/overwrites.h"
#include "compiler/system.h"

#define TARGET "object"

void ask_for_rule(const Invocation *invocation, GPtrArray *command, const char *path) {
  bool without_system = invocation->rule.without_system && !invocation->read_files;
  add_words(command, without_system ? "-MMD" : "-MD", "-MF", path, "-MT", TARGET, NULL);
}

static void add_prerequisites(GPtrArray *files, const char *path) {
  g_autofree char *rule = NULL;
  if (!g_file_get_contents(path, &rule, NULL, NULL)) fail("the compiler wrote no list of files");
  g_autoptr(GString) name = g_string_new("");
  for (const char *at = rule + strlen(TARGET ":"); *at; at++) {
    bool escaped =
        (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
    bool is_gap = !escaped && (*at == ' ' || *at == '\n' || (at[0] == '\\' && at[1] == '\n'));
    if (!is_gap) g_string_append_c(name, *(at += escaped));
    if (!is_gap || !name->len) continue;
    /* clang is given /dev/null in place of a GPU binary, and lists it as an input. */
    if (strcmp(name->str, "/dev/null") != 0 &&
        !g_ptr_array_find_with_equal_func(files, name->str, g_str_equal, NULL))
      g_ptr_array_add(files, g_strdup(name->str));
    g_string_truncate(name, 0);
  }
}

static void append_escaped(GString *rule, const char *name) {
  for (; *name; name++) {
    if (strchr(" #$", *name)) g_string_append_c(rule, *name == '$' ? '$' : '\\');
    g_string_append_c(rule, *name);
  }
}

static void write_rule(const Invocation *invocation, const GPtrArray *files, const char *product) {
  static GString *for_all_inputs;
  const RuleOptions *options = &invocation->rule;
  bool is_goal = invocation->goal == GOAL_RULE;
  const char *path = options->file ? options->file
                     : is_goal     ? invocation->output
                                   : declare_output(with_extension(product, "d"));
  if (!for_all_inputs || !path || (!options->file && !is_goal)) for_all_inputs = g_string_new("");
  GString *rule = for_all_inputs;
  if (options->target)
    g_string_append(rule, options->target);
  else
    append_escaped(rule, product);
  g_string_append(rule, " :");
  EACH_ITEM(const char *, file, files) {
    g_string_append(rule, file_at ? " \\\n    " : " ");
    append_escaped(rule, file);
  }
  g_string_append_c(rule, '\n');
  for (guint i = 1; options->phony_targets && i < files->len; i++) {
    g_string_append_c(rule, '\n');
    append_escaped(rule, files->pdata[i]);
    g_string_append(rule, ":\n");
  }
  write_file(path, rule->str, rule->len);
}

void deliver_rules(const Invocation *invocation, Language language, const char *path,
                   const char *other_path, const char *product) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  add_prerequisites(files, path);
  if (other_path) add_prerequisites(files, other_path);
  EACH_ITEM(const char *, file, files) declare_input(file);
  if (invocation->read_files) depend_on_sources(invocation, language, path, files);
  g_autofree char *own = support_path("");
  for (guint i = files->len; invocation->rule.without_system && i-- > 0;)
    if (g_str_has_prefix(files->pdata[i], own)) g_ptr_array_remove_index(files, i);
  if (invocation->rule.wanted) write_rule(invocation, files, product);
}
