/* cuemu env */
#include "tools/common/tool.h"
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: eval \"$(cuemu env)\"\n"
    "       cuemu env --shell=fish | source\n\n"
    "Prints the shell lines after which nvcc, compute-sanitizer, cuda-memcheck, cuda-gdb,\n"
    "CUDA's headers and -lcudart mean cuemu's, and Python can import cuemu, in that shell\n"
    "only. --shell takes sh (the default), fish or csh.\n";

/* By shell: what goes before a variable's name, and between the name and the value. */
static const struct Shell {
  const char *name, *before, *between;
} shells[] = {{"sh", "export ", "="},
              {"bash", "export ", "="},
              {"zsh", "export ", "="},
              {"fish", "set -gx ", " "},
              {"csh", "setenv ", " "}};

static const struct Shell *shell = shells;

static void set(const char *name, const char *value) {
  g_autofree char *quoted = g_shell_quote(value);
  printf("%s%s%s%s;\n", shell->before, name, shell->between, quoted);
}

static void put_first(const char *name, const char *toolkit, const char *folder) {
  g_autofree char *ours = g_build_filename(toolkit, folder, NULL);
  g_autoptr(GString) list = g_string_new(ours);
  g_auto(GStrv) others = g_strsplit(g_getenv(name) ? g_getenv(name) : "", ":", -1);
  for (char **other = others; *other; other++)
    if (strcmp(*other, ours) != 0) g_string_append_printf(list, ":%s", *other);
  set(name, list->str);
}

/* CUDA_HOME is about to name cuemu's toolkit, but cuemu-nvcc still needs the real one for CUB and
 * Thrust. */
static void remember_real_toolkit(const char *ours) {
  const char *real = g_getenv("CUDA_HOME") ? g_getenv("CUDA_HOME") : g_getenv("CUDA_PATH");
  if (real && strcmp(real, ours) != 0 && g_file_test(real, G_FILE_TEST_IS_DIR) &&
      !g_getenv("CUEMU_NVIDIA_HEADERS"))
    set("CUEMU_NVIDIA_HEADERS", real);
}

static void take_options(char **words) {
  for (int taken; *words; words += taken) {
    char *name;
    if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
      fputs(usage, stdout);
      exit(0);
    }
    if (!(taken = take_option(words, "--shell", &name)))
      fail("unknown option '%s'; --help shows the usage", *words);
    for (shell = shells; strcmp(shell->name, name) != 0;)
      if (++shell == shells + COUNT_OF(shells))
        fail("--shell takes sh, fish or csh, not '%s'", name);
  }
}

COMMAND(env, "prints the shell lines that make nvcc mean cuemu-nvcc") {
  static const char *const roots[] = {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"};
  take_options(words);
  g_autofree char *toolkit = installed_path("lib/cuemu/toolkit");
  g_autofree char *nvcc = g_build_filename(toolkit, "bin", "nvcc", NULL);
  if (strchr(toolkit, ':')) fail("'%s' cannot be in PATH, since its name has a ':'", toolkit);
  remember_real_toolkit(toolkit);
  for (size_t i = 0; i < COUNT_OF(roots); i++) set(roots[i], toolkit);
  set("CUDACXX", nvcc);
  put_first("PATH", toolkit, "bin");
  put_first("CPATH", toolkit, "include");
  put_first("LIBRARY_PATH", toolkit, "lib64");
  put_first("PYTHONPATH", installed_path("lib/cuemu"), "python");
  return 0;
}
