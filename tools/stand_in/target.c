#include "tools/stand_in/target.h"
#include "tools/common/tool.h"
#include "tools/stand_in/flags.h"
#include <errno.h>

void target_check(char **command) {
  if (!*command) fail("name a program; --help shows the usage");
  Request request = {DEFAULT_OPTIONS, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  for (; *command; command++) g_ptr_array_add(request.arguments, *command);
  check_outputs(&request);
}

char *target_executable(char *name) {
  char *path = g_file_test(name, G_FILE_TEST_IS_REGULAR) ? name : g_find_program_in_path(name);
  if (!path) fail("there is no program '%s'", name);
  g_autoptr(GPtrArray) program = g_ptr_array_new();
  g_ptr_array_add(program, path);
  return program_executable(program);
}

FILE *target_open_log(const char *pattern, OutputKind kind, char **command) {
  g_autofree char *path = flag_file_name(pattern, 0);
  int standard = output_descriptor(path);
  if (standard) return standard == fileno(stdout) ? stdout : stderr;
  for (; *command; command++) output_check_input(path, *command);
  output_check(path, kind);
  FILE *log = fopen(path, "we");
  if (!log) fail("cannot write '%s': %s", path, g_strerror(errno));
  return log;
}

void target_flush_log(FILE *log) {
  if (fflush(log) != 0 || ferror(log)) fail("cannot write the log: %s", g_strerror(errno));
}
