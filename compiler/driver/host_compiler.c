#include "compiler/driver/host_compiler.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/rules.h"
#include "compiler/driver/toolkit.h"
#include "compiler/system.h"

static char *host_compiler(const Invocation *invocation) {
  const char *chosen = invocation->host_compiler ? invocation->host_compiler : "gcc";
  g_autofree char *in_folder = g_build_filename(chosen, "gcc", NULL);
  const char *program = g_file_test(chosen, G_FILE_TEST_IS_DIR) ? in_folder : chosen;
  depend_on_program(program);
  return g_find_program_in_path(program);
}

bool compile_with_host_compiler(const Invocation *invocation, const char *path, Language language,
                                const char *object, const char *product) {
  g_autofree char *compiler = host_compiler(invocation), *rule = temporary_path("code.d");
  g_autofree char *errors = temporary_path("errors"), *draft = temporary_path("code.o");
  if (!compiler) return false;
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, compiler, "-c", "-fPIC", "-fsigned-char", "-g", "-x",
            language == LANGUAGE_C ? "c" : "c++",
            g_strdup_printf("-O%c", invocation->host.optimisation), "-D__NVCC__", "-D__CUEMU__",
            "-isystem", support_path("include"), NULL);
  if (language == LANGUAGE_CXX)
    add_words(command, g_strconcat("-std=gnu", invocation->standard + 1, NULL), NULL);
  if (invocation->host.openmp) add_words(command, "-fopenmp", NULL);
  add_nvidia_folders(command);
  ask_for_rule(invocation, command, rule);
  add_flags_for_host_compiler(invocation, language, command);
  add_words(command, "-o", draft, path, NULL);
  if (finish_command(start_command(command, errors))) return false;
  if (!invocation->no_warnings)
    warn("clang refuses '%s', so %s compiled it, without checks of its accesses", path, compiler);
  deliver_rules(invocation, language, rule, NULL, product);
  copy_file(draft, object);
  return true;
}
