#include "tools/fix/source/compiler.h"
#include "base/cache/includes.h"
#include "tools/common/tool.h"
#include <string.h>

static const GPtrArray *program;
static char *overlay;

void compiler_prepare(const GPtrArray *words, const char *scratch) {
  program = words;
  overlay = g_build_filename(scratch, "overlay", NULL);
}

JobResult compiler_run(const Revision *revision, const char *flag, const char *value) {
  revision_save_overlay(revision, overlay);
  g_autofree char *compiler = installed_path("bin/cuemu-nvcc");
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_ptr_array_add(command, compiler);
  g_ptr_array_extend(command, (GPtrArray *)program, NULL, NULL);
  const char *ours[] = {"--cuemu-overlay", overlay, flag, value};
  for (size_t i = 0; i < COUNT_OF(ours); i++) g_ptr_array_add(command, (char *)ours[i]);
  return job_run(&(Job){.command = command});
}

static gboolean has_path(const void *source, const void *path) {
  return strcmp(((const Source *)source)->path, path) == 0;
}

static void add_source(GPtrArray *sources, const Revision *revision, const char *path,
                       const GPtrArray *folders) {
  const Source *source = revision_source(revision, path);
  if (!source || g_ptr_array_find_with_equal_func(sources, source->path, has_path, NULL)) return;
  g_ptr_array_add(sources, (void *)source);
  g_autoptr(GArray) includes = includes_in(source->text);
  for (guint i = 0; i < includes->len; i++) {
    g_autofree char *header = include_resolve(g_array_index(includes, Include, i), path, folders);
    if (header) add_source(sources, revision, header, folders);
  }
}

GPtrArray *compiler_sources(const Revision *revision) {
  GPtrArray *sources = g_ptr_array_new();
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  for (guint i = 0; i < program->len; i++) {
    char *word = program->pdata[i];
    if (g_str_has_prefix(word, "-I")) word += word[2] == '=' ? 3 : 2;
    if (g_file_test(word, G_FILE_TEST_IS_DIR)) g_ptr_array_add(folders, word);
  }
  for (guint i = 0; i < program->len; i++)
    add_source(sources, revision, program->pdata[i], folders);
  return sources;
}
