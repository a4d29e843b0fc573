#include "tools/common/python.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

bool is_python_script(const char *word) { return *word != '-' && g_str_has_suffix(word, ".py"); }

static void put_first(const char *variable, const char *name) {
  g_autofree char *folder = installed_path(name);
  if (strchr(folder, ':')) fail("'%s' cannot be in %s, since its name has a ':'", folder, variable);
  const char *others = g_getenv(variable);
  g_autofree char *list = g_strjoin(":", folder, others && *others ? others : NULL, NULL);
  g_setenv(variable, list, true);
}

static void check_script(const GPtrArray *program, guint at) {
  const char *script = program->pdata[at], *other = program->len > 1 ? program->pdata[!at] : NULL;
  if (other)
    fail("%s '%s'; arguments for '%s' go after --",
         *other == '-' ? "unknown option" : "unexpected argument", other, script);
  if (access(script, R_OK) != 0) fail("cannot read '%s': %s", script, g_strerror(errno));
}

char *python_for(const GPtrArray *program, GPtrArray *arguments) {
  guint at = 0;
  while (at < program->len && !is_python_script(program->pdata[at])) at++;
  if (at == program->len) return NULL;
  check_script(program, at);
  char *python = g_find_program_in_path("python3");
  if (!python) fail("'%s' needs python3, which is not in PATH", (char *)program->pdata[at]);
  put_first("PYTHONPATH", "lib/cuemu/python");
  put_first("PYTHONPATH", "lib/cuemu/python/startup");
  g_ptr_array_insert(arguments, 0, program->pdata[at]);
  return python;
}
