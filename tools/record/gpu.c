#include "tools/record/gpu.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void require_sources(const Request *request, const char *why) {
  bool has_source = false;
  if (request_has(request, "--launch")) fail("--launch cannot be used here, since %s", why);
  for (guint i = 0; i < request->program->len; i++) {
    const char *word = request->program->pdata[i];
    bool is_source = g_regex_match_simple("^[^-].*\\.(cu|c|cc|cpp|cxx)$", word, G_REGEX_RAW, 0);
    if (is_source && access(word, R_OK) != 0) fail("cannot read '%s': %s", word, g_strerror(errno));
    has_source |= is_source;
  }
  if (!has_source) fail("name the program's source files, since %s", why);
}

void record_on_gpu(const Request *request, const char *path) {
  g_autofree char *script = installed_path("lib/cuemu/recorder/record.sh"),
                  *sources = shell_line(request->program),
                  *arguments = shell_line(request->arguments),
                  *words = g_strconcat(sources, *arguments ? " -- " : "", arguments, NULL);
  g_autofree char *advice = g_strdup_printf(
      "\nhelp: 'cuemu record --bundle ask.sh %s' writes a script for someone who has a GPU;\n"
      "      'cuemu compare --against=gpu.rec %s' then judges what they send back",
      words, words);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "ADVICE", advice, true);
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  const char *head[] = {"/bin/sh", script, path, "."};
  for (size_t i = 0; i < COUNT_OF(head); i++) g_ptr_array_add(command, (char *)head[i]);
  g_ptr_array_extend(command, request->program, NULL, NULL);
  g_ptr_array_add(command, "--");
  g_ptr_array_extend(command, request->arguments, NULL, NULL);
  g_ptr_array_add(command, NULL);
  GError *error = NULL;
  int status;
  if (!g_spawn_sync(NULL, (char **)command->pdata, environment, G_SPAWN_CHILD_INHERITS_STDIN, NULL,
                    NULL, NULL, NULL, &status, &error))
    fail("%s", error->message);
  if (status) exit(EXIT_CUEMU_FAILURE);
}
