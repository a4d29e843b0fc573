/* cuemu debug */
#include "tools/common/tool.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: cuemu debug [options] PROGRAM [-- ARGUMENTS]\n\n"
    "Starts gdb with CUDA-aware commands. Sources are built with -g -G.\n\n"
    "  --ex=COMMAND    runs a gdb command at the start; may be repeated\n"
    "  --batch         leaves gdb after those commands\n"
    "  --gdb=PROGRAM   the gdb to use\n"
    "  --script        prints the path of the commands' script, for another front end to source\n";

typedef struct {
  char *gdb;
  GPtrArray *words;
} Session;

static char *script_path(void) {
  char *path = installed_path("lib/cuemu/gdb/cuemu_gdb.py");
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) fail("this installation lacks '%s'", path);
  return path;
}

static void add_pair(GPtrArray *words, const char *flag, const char *value) {
  g_ptr_array_add(words, (char *)flag);
  g_ptr_array_add(words, (char *)value);
}

static int take_own_option(char **words, void *context) {
  Session *session = context;
  if (strcmp(*words, "--batch") == 0) {
    g_ptr_array_add(session->words, "-batch");
    return 1;
  }
  char *command;
  int taken = take_option(words, "--ex", &command);
  if (taken) add_pair(session->words, "-ex", command);
  return taken ? taken : take_option(words, "--gdb", &session->gdb);
}

static bool has_python(const char *gdb) {
  g_autofree char *output = NULL;
  char *words[] = {(char *)gdb, "-nx", "-batch", "-ex", "python print(6 * 7)", NULL};
  return g_spawn_sync(NULL, words, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL,
                      NULL, NULL) &&
         strstr(output, "42");
}

static char *find_gdb(const char *name) {
  char *gdb = g_find_program_in_path(name);
  if (!gdb) fail("cannot find '%s'; install gdb, or name one with --gdb", name);
  if (!has_python(gdb)) fail("'%s' cannot run Python; name a gdb that can with --gdb", gdb);
  return gdb;
}

static bool names_executable(const GPtrArray *program) {
  for (guint i = 0; i < program->len; i++) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(program->pdata[i], false, NULL);
    if (file && g_file_test(program->pdata[i], G_FILE_TEST_IS_EXECUTABLE) &&
        !g_str_has_suffix(program->pdata[i], ".so") && g_mapped_file_get_length(file) >= 4 &&
        memcmp(g_mapped_file_get_contents(file), "\177ELF", 4) == 0)
      return true;
  }
  return false;
}

COMMAND(debug, "starts gdb with CUDA-aware commands") {
  if (*words && strcmp(*words, "--script") == 0) {
    puts(script_path());
    return 0;
  }
  Session session = {"gdb", g_ptr_array_new()};
  add_pair(session.words, "-x", script_path());
  Request request = parse_request(words, usage, take_own_option, &session);
  if (request.options.fast) fail("the debugger needs the checked engine; leave out --fast");
  char *gdb = find_gdb(session.gdb);
  if (request.program->len && !names_executable(request.program))
    add_pair(request.program, "-g", "-G");
  g_ptr_array_insert(session.words, 0, gdb);
  g_ptr_array_add(session.words, "-quiet");
  add_pair(session.words, "--args", program_executable(request.program));
  g_ptr_array_extend(session.words, request.arguments, NULL, NULL);
  g_ptr_array_add(session.words, NULL);
  g_setenv("CUEMU_OPTIONS", options_variable(request.run_options), true);
  execv(gdb, (char **)session.words->pdata);
  fail("cannot run '%s': %s", gdb, g_strerror(errno));
}
