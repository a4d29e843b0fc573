#include "compiler/driver/costly_header.h"
#include "base/cache/includes.h"
#include "compiler/compat/libraries.h"
#include "compiler/system.h"

static bool sets_up_headers(const char *text) {
  g_autoptr(GRegex) pattern =
      g_regex_new("^\\s*#\\s*(?:define|undef)\\s+(\\w+)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  const char *last_include = g_strrstr(text, "#include");
  gssize length = last_include ? last_include - text : 0;
  for (g_regex_match_full(pattern, text, length, 0, 0, &match, NULL); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1), *flag = g_strconcat("-D", name, NULL);
    if (configures_headers(flag)) return true;
  }
  return false;
}

static bool is_from_system(const Invocation *invocation, const char *header) {
  Include include = {.name = (char *)header};
  g_autofree char *own = include_resolve(include, ".", invocation->include_folders),
                  *system = include_resolve(include, ".", invocation->system_folders);
  return system && !own;
}

const char *costly_header_of(const Invocation *invocation, const Sources *sources) {
  if (!invocation->system_folders->len || invocation->pre_includes->len) return NULL;
  g_autoptr(GPtrArray) texts = sources_texts(sources);
  EACH_ITEM(const char *, text, texts) {
    if (sets_up_headers(text)) return NULL;
  }
  EACH_LIBRARY_RULE(rule, INCLUDE_IS_COSTLY) {
    EACH_ITEM(const char *, text, texts) {
      if (rule_matches(rule, text) && is_from_system(invocation, rule->text)) return rule->text;
    }
  }
  return NULL;
}

GPtrArray *costly_header_command(const Invocation *invocation, Language language, Side side,
                                 const char *header) {
  Invocation shared = *invocation;
  g_autoptr(GPtrArray) macros = shared.macros = g_ptr_array_new();
  EACH_ITEM(char *, flag, invocation->macros) {
    if (configures_headers(flag)) add_words(macros, flag, NULL);
  }
  GPtrArray *command = clang_command(&shared, language, side);
  EACH_ITEM(char *, folder, invocation->system_folders) {
    add_words(command, "-isystem", folder, NULL);
  }
  add_words(command, "-include", header, NULL);
  return command;
}
