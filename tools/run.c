/* cuemu run */
#include "tools/tool.h"
#include <errno.h>
#include <unistd.h>

COMMAND(run, "runs a program, with every check on") {
  Request request =
      parse_request(words, "usage: cuemu run [options] PROGRAM [-- ARGUMENTS]\n", NULL, NULL);
  char *executable = program_executable(request.program);
  g_setenv("CUEMU_OPTIONS", options_variable(request.run_options), true);
  g_ptr_array_insert(request.arguments, 0, executable);
  g_ptr_array_add(request.arguments, NULL);
  execv(executable, (char **)request.arguments->pdata);
  fail("cannot run '%s': %s", executable, g_strerror(errno));
}
