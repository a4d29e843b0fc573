#include "compiler/driver/plain_c.h"
#include "base/text.h"
#include "compiler/driver/clang.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/rules.h"
#include "compiler/system.h"
#include <stdlib.h>

bool defines_c_kernels(const char *path) {
  g_autofree char *text = text_read(path, NULL);
  return text && g_regex_match_simple("^\\s*(static\\s+)?__global__\\b", text,
                                      G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

void compile_c_kernels(const Invocation *invocation, const char *path, const char *object) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *rule = temporary_path("code.d"), *draft = temporary_path("code.o");
  add_words(command, g_getenv("CC") ? g_getenv("CC") : "cc", "-c", "-g", "-fsigned-char",
            "-fsanitize=thread", "-isystem", support_path("include"), NULL);
  depend_on_program(command->pdata[0]);
  ask_for_rule(invocation, command, rule);
  add_flags_for_host_compiler(invocation, LANGUAGE_C, command);
  add_words(command, "-o", draft, path, NULL);
  run_or_exit(command);
  deliver_rules(invocation, LANGUAGE_C, rule, NULL, object);
  copy_file(draft, object);
}

void link_c_kernels(GPtrArray *command) {
  add_words(command, support_path("libcuemu-c.a"), "-Wl,--push-state,--as-needed",
            support_path("libcuemu-c-needs.a"), "-Wl,--pop-state", NULL);
}
