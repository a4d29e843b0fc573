/* Telling an executable from sources. */
#include "base/os.h"
#include "tools/common/cache.h"
#include "tools/common/python.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <string.h>

char *installed_path(const char *name) {
  g_autofree char *self = os_own_executable();
  if (!self) fail("cannot find out where this program is installed");
  g_autofree char *bin = g_path_get_dirname(self), *root = g_path_get_dirname(bin);
  return g_build_filename(root, name, NULL);
}

static bool is_executable(const char *path) {
  if (g_str_has_suffix(path, ".so") || !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) return false;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
  size_t length = file ? g_mapped_file_get_length(file) : 0;
  const char *bytes = length >= 4 ? g_mapped_file_get_contents(file) : "text";
  if (memcmp(bytes, "\177ELF", 4) != 0) return memcmp(bytes, "#!", 2) == 0;
  bool is_ours = memmem(bytes, length, "CUEMU_OPTIONS", strlen("CUEMU_OPTIONS")) ||
                 memmem(bytes, length, "libcuemu", strlen("libcuemu"));
  if (!is_ours && memmem(bytes, length, ".nv_fatbin", strlen(".nv_fatbin")))
    fail("'%s' was built for a GPU; build it with cuemu-nvcc, or name its sources", path);
  return true;
}

/* Returns NULL if the words name sources. */
static char *named_executable(const GPtrArray *program) {
  if (!program->len) fail("name an executable or source files; --help shows the usage");
  for (guint i = 0; i < program->len; i++) {
    const char *word = program->pdata[i];
    if (is_python_script(word))
      fail("this command takes no Python script; 'cuemu run %s' does", word);
    if (!is_executable(word)) continue;
    if (program->len == 1) return g_canonicalize_filename(word, NULL);
    const char *other = program->pdata[i ? 0 : 1];
    if (g_str_has_prefix(other, "--launch="))
      fail("--launch needs the kernel's source file, and '%s' is an executable", word);
    fail("%s '%s'; arguments for '%s' go after --",
         *other == '-' ? "unknown option" : "unexpected argument", other, word);
  }
  return NULL;
}

char *program_executable(const GPtrArray *program) {
  char *executable = named_executable(program);
  return executable ? executable : cache_build(program);
}

static bool runs_on_fibers(const Options *options) {
  return options->fibers || options->schedule || options->shared_fill > FILL_POISON ||
         options->hold || options->order || options->contention || options->banks ||
         options->profile || options->gpu_time || options->counters || options->debugger ||
         options->trace;
}

char *executable_for_run(const Request *request, bool varies_schedule) {
  char *executable = python_for(request->program, request->arguments);
  if (executable || (executable = named_executable(request->program))) return executable;
  Options options = options_in_effect(request->run_options);
  g_autoptr(GPtrArray) words = g_ptr_array_copy(request->program, NULL, NULL);
  if (options.fast)
    g_ptr_array_insert(words, 0, "--cuemu-engines=unchecked");
  else if (!options.kernels && !options.sample_blocks)
    g_ptr_array_insert(words, 0,
                       varies_schedule || runs_on_fibers(&options) ? "--cuemu-engines=checked"
                                                                   : "--cuemu-engines=grouped");
  if (options.trace) g_ptr_array_insert(words, 0, "--cuemu-locals");
  return cache_build(words);
}
