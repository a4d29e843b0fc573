#include "compiler/driver/nvidia/ptxas.h"
#include "compiler/system.h"
#include <stdlib.h>

/* A kernel with 64 registers can have blocks of any size. The estimate is low, so the count may be
 * above 64 well before the estimate is. */
enum { SUSPECT_REGISTERS = 48, OLDEST_IN_NVCC = 75 };

static void add_each(GPtrArray *command, const char *flag, const GPtrArray *values) {
  EACH_ITEM(const char *, value, values) add_words(command, flag, value, NULL);
}

DeviceOptions options_with_nvcc(const Invocation *invocation, const char *path) {
  DeviceOptions options = invocation->device;
  /* Under -G nvcc keeps arrays in memory, so its count says nothing about the final program. */
  if (options.debug || invocation->architecture < OLDEST_IN_NVCC) return options;
  GPtrArray *words = options.nvcc_arguments = g_ptr_array_new();
  add_words(words, "-cubin", "--resource-usage", "-w", "-x", "cu", path,
            g_strdup_printf("-arch=sm_%u%s", invocation->architecture,
                            invocation->has_specific_features ? "a" : ""),
            g_strconcat("-std=", invocation->standard, NULL), NULL);
  EACH_ITEM(const char *, macro, invocation->macros) add_words(words, macro, NULL);
  add_each(words, "-I", invocation->include_folders);
  add_each(words, "-isystem", invocation->system_folders);
  add_each(words, "-include", invocation->pre_includes);
  add_each(words, "-Xptxas", invocation->ptxas_options);
  if (invocation->extended_lambdas) add_words(words, "--extended-lambda", NULL);
  if (invocation->relaxed_constexpr) add_words(words, "--expt-relaxed-constexpr", NULL);
  if (invocation->math.fast) add_words(words, "--use_fast_math", NULL);
  if (options.max_registers)
    add_words(words, g_strdup_printf("-maxrregcount=%u", options.max_registers), NULL);
  return options;
}

/* The nvcc on PATH may be our stand-in, so this takes the one that lies beside ptxas. */
static char *find_nvcc(void) {
  if (g_strcmp0(g_getenv(NVIDIA_HEADERS_VARIABLE), "none") == 0) return NULL;
  g_autofree char *ptxas = g_find_program_in_path("ptxas");
  g_autofree char *real = ptxas ? realpath(ptxas, NULL) : NULL;
  if (!real) return NULL;
  g_autofree char *folder = g_path_get_dirname(real);
  g_autofree char *nvcc = g_build_filename(folder, "nvcc", NULL);
  return g_file_test(nvcc, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&nvcc) : NULL;
}

static char *resource_usage(const GPtrArray *arguments) {
  g_autofree char *nvcc = find_nvcc();
  if (!nvcc) return NULL;
  g_autofree char *output = temporary_path("code.cubin"), *messages = temporary_path("usage");
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, nvcc, "-o", output, NULL);
  add_all(command, arguments);
  char *text = NULL;
  if (await_command(start_command(command, messages)) == 0)
    g_file_get_contents(messages, &text, NULL, NULL);
  return text;
}

static void take_count(Kernel *kernel, const char *usage) {
  g_autofree char *heading = g_strdup_printf("entry function '%s'", kernel->abi.symbol);
  const char *entry = strstr(usage, heading), *used = entry ? strstr(entry, ": Used ") : NULL;
  if (!used) return;
  kernel->abi.registers = strtoul(used + strlen(": Used "), NULL, 10);
  kernel->abi.registers_are_exact = true;
}

void count_registers(Program *program) {
  bool is_wanted = program->options.wants_resource_usage;
  EACH_ITEM(const Kernel *, kernel, program->kernels)
  is_wanted |= kernel->abi.registers > SUSPECT_REGISTERS;
  if (!is_wanted || !program->options.nvcc_arguments) return;
  g_autofree char *usage = resource_usage(program->options.nvcc_arguments);
  if (!usage) return;
  EACH_ITEM(Kernel *, kernel, program->kernels) take_count(kernel, usage);
}
