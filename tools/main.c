/* The cuemu command, which passes its arguments to one of the commands in commands/. */
#include "tools/common/supervise.h"
#include "tools/common/tool.h"
#include <stdlib.h>
#include <string.h>

void emu_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fputs("cuemu: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_CUEMU_FAILURE);
}

static void print_usage(FILE *out) {
  fputs("usage: cuemu COMMAND [options] ...\n\nRuns CUDA programs on the CPU, and names their "
        "faults.\n\n",
        out);
  for (const GSList *item = all_commands(); item; item = item->next) {
    const Command *command = item->data;
    fprintf(out, "  %-9s %s\n", command->name, command->summary);
  }
  fputs("\n'cuemu COMMAND --help' describes a command.\n", out);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return EXIT_CUEMU_FAILURE;
  }
  const Command *command = find_command(argv[1]);
  supervise_leave_outer_run();
  if (command) return command->run(argv + 2);
  if (strcmp(argv[1], "--version") == 0)
    puts("cuemu " CUEMU_VERSION);
  else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
    print_usage(stdout);
  else if (g_file_test(argv[1], G_FILE_TEST_IS_REGULAR))
    fail("there is no command '%s'; to run that file, say 'cuemu run %s'", argv[1], argv[1]);
  else
    fail("there is no command '%s'; 'cuemu --help' lists them", argv[1]);
  return 0;
}
