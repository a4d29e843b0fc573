/* cuemu doctor */
#include "tools/common/files.h"
#include "tools/common/job.h"
#include "tools/common/tool.h"
#include <string.h>

typedef enum { NEEDED, OPTIONAL } Need;

static const char usage[] = "usage: cuemu doctor\n\nChecks the installation. The exit status is 2 "
                            "if something that cuemu needs is missing.\n";

static bool say(bool present, Need need, const char *what, const char *remedy) {
  printf("%-8s %s\n", present ? "ok" : need == NEEDED ? "MISSING" : "absent", what);
  if (!present) printf("         %s\n", remedy);
  return present || need == OPTIONAL;
}

static bool has_program(const char *name) {
  g_autofree char *path = g_find_program_in_path(name);
  return path != NULL;
}

/* Runs `words` in `folder`. On failure `*trouble`, unless NULL, gets its first messages. */
static bool gives(const char *folder, int status, const char *const *words, char **trouble) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *program = *words[0] == '/' ? g_strdup(words[0]) : installed_path(words[0]);
  g_ptr_array_add(command, program);
  while (*++words) g_ptr_array_add(command, (char *)*words);
  JobResult result = job_run(&(Job){.command = command, .folder = folder});
  bool matches = result.ending == JOB_ENDED && result.status == status;
  if (!matches && trouble) *trouble = g_strndup(g_strchomp(result.errors->str), 600);
  job_result_clear(&result);
  return matches;
}

#define WORDS(...)                                                                                 \
  (const char *[]) { __VA_ARGS__, NULL }

static void write_probe(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  file_save(path, text);
}

static bool check_files(void) {
  static const char *const files[] = {"bin/cuemu-nvcc", "lib/cuemu/libcuemu.a",
                                      "lib/cuemu/checked.bc", "lib/cuemu/include/cuda_runtime.h"};
  bool whole = true;
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    g_autofree char *path = installed_path(files[i]);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      whole = say(false, NEEDED, path,
                  "install cuemu again; bin/ and lib/cuemu/ have to stay side by side");
  }
  return whole && say(true, NEEDED, "cuemu " CUEMU_VERSION ", with all its files", NULL);
}

static bool check_compiler(const char *folder) {
  g_autofree char *trouble = NULL;
  write_probe(folder, "race.cu",
              "__global__ void race() { __shared__ int cell; cell = threadIdx.x; }\nint main() { "
              "race<<<1, 2>>>(); }\n");
  g_autofree char *bundled = installed_path("lib/cuemu/bundled/bin/clang");
  const char *clang = has_program(bundled) ? bundled : CUEMU_CLANG;
  g_autofree char *title = g_strconcat("clang, at ", clang, NULL);
  if (!say(has_program(clang), NEEDED, title,
           "install the clang that cuemu was built with, or run ./quickstart build"))
    return false;
  if (!gives(folder, 0, WORDS("bin/cuemu-nvcc", "race.cu", "-o", "race"), &trouble)) {
    say(false, NEEDED, "a kernel builds", trouble);
    puts("         clang also needs a linker and the C++ library's headers: install g++");
    return false;
  }
  bool runs = gives(folder, EXIT_FINDINGS, WORDS("bin/cuemu", "run", "race"), &trouble);
  return say(runs, NEEDED, "a kernel builds and runs, and its race is found", trouble);
}

static void check_extras(const char *folder) {
  g_autofree char *gdb = g_find_program_in_path("gdb");
  write_probe(folder, "cub.cu", "#include <cub/version.cuh>\n");
  say(gdb && gives(folder, 0, WORDS(gdb, "-nx", "-batch", "-ex", "python pass"), NULL), OPTIONAL,
      "gdb with Python, for 'cuemu debug'", "install gdb");
  say(has_program("cc"), OPTIONAL, "a C compiler, for kernels in plain C", "install gcc");
  say(gives(folder, 0, WORDS("bin/cuemu-nvcc", "-Xcompiler=-fopenmp", "-M", "race.cu"), NULL),
      OPTIONAL, "LLVM's OpenMP library, for -fopenmp",
      "install libomp-dev in clang's version, or conda-forge's llvm-openmp");
  say(gives(folder, 0, WORDS("bin/cuemu-nvcc", "-E", "cub.cu", "-o", "cub.ii"), NULL), OPTIONAL,
      "NVIDIA's headers, for CUB, Thrust and libcu++",
      "install the CUDA Toolkit or conda-forge's cccl, and set CUDA_HOME to its folder");
  say(g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS), OPTIONAL,
      "an NVIDIA GPU, for 'cuemu record --gpu'",
      "'cuemu record --bundle' writes a script for someone who has one");
}

COMMAND(doctor, "checks the installation") {
  if (*words && strcmp(*words, "--help") == 0) return fputs(usage, stdout) == EOF;
  if (*words) fail("doctor takes no arguments");
  g_unsetenv("CUEMU_OPTIONS");
  g_autofree char *folder = folder_make_temporary();
  bool healthy = check_files() && check_compiler(folder);
  if (healthy) check_extras(folder);
  folder_remove(folder);
  return healthy ? 0 : EXIT_CUEMU_FAILURE;
}
