/* cuemu-nvcc: nvcc's command line in, objects and executables for the CPU out. */
#include "base/output.h"
#include "compiler/annotate/annotate.h"
#include "compiler/compat/refusals.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/device_link.h"
#include "compiler/driver/frontend.h"
#include "compiler/compat/checks/invalid_code.h"
#include "compiler/driver/launching.h"
#include "compiler/driver/link.h"
#include "compiler/driver/nvcc_checks.h"
#include "compiler/driver/pipeline.h"
#include "compiler/driver/plain_c.h"
#include "compiler/driver/nvidia/ptxas.h"
#include "compiler/driver/toolkit.h"
#include "compiler/host/device_launches.h"
#include "compiler/host/types.h"
#include "compiler/parallel/pieces.h"
#include "compiler/launch/entry.h"
#include "compiler/nvvm/relocatable.h"
#include "compiler/overwrites.h"
#include "compiler/system.h"
#include <errno.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_among(const char *word, const char *const *words) {
  return g_strv_contains(words, word);
}

static Language language_of(const Invocation *invocation, const char *path) {
  const char *dot = strrchr(path, '.'), *kind = dot ? dot + 1 : "";
  if (is_among(kind, (const char *[]){"o", "obj", "a", "lib", "so", NULL}) ||
      g_regex_match_simple("\\.so[.0-9]+$", path, G_REGEX_RAW, 0))
    return LANGUAGE_NONE;
  if (path == invocation->launch_source) return LANGUAGE_CUDA;
  if (invocation->language) kind = invocation->language;
  if (g_ascii_strcasecmp(kind, "cu") == 0) return LANGUAGE_CUDA;
  if (strcmp(kind, "c") == 0) return LANGUAGE_C;
  if (is_among(kind, (const char *[]){"cpp", "cc", "cxx", "c++", "C", NULL})) return LANGUAGE_CXX;
  fail("'%s' is not a .cu, .c, .cpp, .o or .a file; to compile it as CUDA, add -x cu", path);
}

static void check_input(const char *path) {
  struct stat input;
  if (stat(path, &input) != 0) fail("cannot read '%s': %s", path, g_strerror(errno));
  if (S_ISDIR(input.st_mode)) fail("'%s' is a folder", path);
  declare_input(path);
}

/* Where a file goes that the command line gives no name. */
static char *default_output(const Invocation *invocation, const char *path, const char *extension) {
  g_autofree char *base = g_path_get_basename(path), *name = with_extension(base, extension);
  return g_build_filename(invocation->output_folder ? invocation->output_folder : "", name, NULL);
}

static const char *output_for(const Invocation *invocation, const char *path,
                              const char *extension) {
  return invocation->output ? invocation->output
                            : declare_output(default_output(invocation, path, extension));
}

static Module read_device_side(const Invocation *invocation, Translation translation, Module host) {
  Module device = module_read(translation.device);
  refuse_invalid_code(device);
  warn_of_removed_calls(device);
  run_nvcc_checks(invocation, translation.job, host, device);
  annotate(device);
  if (invocation->device.locals) mark_assignments(device);
  describe_types(device, host, invocation->device.debug);
  lower_device_launches(device);
  return device;
}

/* `product` is its name in a make rule. */
static void make_object(const Invocation *invocation, const char *path, Language language,
                        const char *object, const char *product) {
  if (language == LANGUAGE_C && defines_c_kernels(path)) {
    compile_c_kernels(invocation, path, object);
    return;
  }
  Translation translation =
      run_frontend(invocation, path, language, product, language == LANGUAGE_CUDA ? NULL : object);
  if (!translation.device) exit_if_refused();
  if (!translation.host) return;
  backend_start();
  Module host = module_read(translation.host), device = NULL;
  if (translation.device) device = read_device_side(invocation, translation, host);
  if (invocation->launch_source) replace_main(host, invocation->inputs->len == 1);
  const char *unit = device ? UNIT_SYMBOL : NULL;
  if (device && invocation->relocatable)
    unit = embed_device_code(host, g_steal_pointer(&device), invocation->device);
  else if (device)
    device = compile_device_code(device, options_with_nvcc(invocation, path));
  compile_host_code(host, unit, device, invocation->host);
  if (invocation->goal == GOAL_PROGRAM)
    module_emit_object(host, object);
  else
    emit_linkable_object(host, object);
  LLVMDisposeModule(host);
}

static void make_module(const Invocation *invocation, const char *path, Language language) {
  if (language != LANGUAGE_CUDA) fail("-%s takes .cu files", invocation->module_extension);
  const char *output = output_for(invocation, path, invocation->module_extension);
  Translation translation = run_frontend(invocation, path, language, output, NULL);
  backend_start();
  sites_embed_sources();
  Module device = read_device_side(invocation, translation, module_read(translation.host));
  print_named_symbols(device);
  if (strcmp(invocation->module_extension, "ltoir") == 0)
    write_relocatable(device, output);
  else
    link_module(compile_device_code(device, options_with_nvcc(invocation, path)), output);
}

static void link_relocatable(const Invocation *invocation, const char *path) {
  if (invocation->goal != GOAL_MODULE) fail("'%s' can only become a module; add -cubin", path);
  const char *output = output_for(invocation, path, invocation->module_extension);
  backend_start();
  if (strcmp(invocation->module_extension, "ptx") == 0)
    write_listing(path, output);
  else
    link_module(compile_device_code(read_relocatable(path), invocation->device), output);
}

/* Like nvcc, shows the device's side. */
static void preprocess(const Invocation *invocation, const char *path, Language language) {
  Translation translation =
      run_frontend(invocation, path, language, default_output(invocation, path, "o"), NULL);
  if (invocation->goal == GOAL_RULE) return;
  g_autoptr(GBytes) text = read_file(translation.device ? translation.device : translation.host);
  write_file(invocation->output, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
}

static void print_syntax(const Invocation *invocation, const char *path, Language language) {
  const char *dump = dump_syntax(invocation, path, language);
  if (!dump) return;
  g_autoptr(GBytes) text = read_file(dump);
  write_file(NULL, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
}

/* Some Makefiles produce the output of -cuda only for people to read. So the build goes on, and
 * writes a file that fails if it is ever compiled. */
static void refuse_host_source(const Invocation *invocation, const char *path) {
  static const char text[] = "static_assert(false, \"cuemu does not support nvcc -cuda\");\n";
  const char *output = output_for(invocation, path, "cu.cpp.ii");
  warn("-cuda is not supported; '%s' only says so", output);
  write_file(output, text, strlen(text));
}

/* Returns what is left to link, if anything. */
static const char *process(const Invocation *invocation, const char *path) {
  if (g_str_has_suffix(path, ".ltoir")) return link_relocatable(invocation, path), NULL;
  Language language = language_of(invocation, path);
  const char *object = NULL;
  if (!language) return path;
  if (invocation->syntax_filter)
    print_syntax(invocation, path, language);
  else if (invocation->goal == GOAL_PREPROCESSED || invocation->goal == GOAL_RULE)
    preprocess(invocation, path, language);
  else if (invocation->goal == GOAL_HOST_SOURCE)
    refuse_host_source(invocation, path);
  else if (invocation->goal == GOAL_MODULE)
    make_module(invocation, path, language);
  else
    make_object(invocation, path, language,
                object = invocation->goal == GOAL_OBJECTS ? output_for(invocation, path, "o")
                                                          : temporary_path("code.o"),
                output_for(invocation, path, "o"));
  return object;
}

static int run_program(const Invocation *invocation, const char *path) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, g_canonicalize_filename(path, NULL), NULL);
  add_all(command, invocation->run_arguments);
  return await_command(start_command(command, NULL));
}

/* Whether the file is empty, or an earlier output of -E or -cuda. */
static bool is_generated(const char *path) {
  g_autofree char *text = NULL;
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
         g_file_get_contents(path, &text, NULL, NULL) &&
         (!*text || g_str_has_prefix(text, "# 1 \"") ||
          g_str_has_prefix(text, "static_assert(false, \"cuemu "));
}

static void check_outputs(const Invocation *invocation) {
  const char *output = invocation->output;
  bool makes_source = invocation->goal == GOAL_PREPROCESSED || invocation->goal == GOAL_HOST_SOURCE;
  if (output) declare_output(output);
  if (output && !(makes_source && is_generated(output))) output_check_source(output);
  const char *rule = invocation->rule.file           ? invocation->rule.file
                     : invocation->goal == GOAL_RULE ? output
                                                     : NULL;
  if (rule) output_check(declare_output(rule), OUTPUT_RULE);
  declare_outputs_among(invocation->host_side);
  declare_outputs_among(invocation->linker);
}

static void check_invocation(const Invocation *invocation) {
  Goal goal = invocation->goal;
  if (!invocation->inputs->len) fail("no input files; --help shows the usage");
  if ((goal == GOAL_OBJECTS || goal == GOAL_MODULE || goal == GOAL_PREPROCESSED) &&
      invocation->output && invocation->inputs->len > 1)
    fail("each input makes a file of its own here, so -o takes one input file");
  EACH_ITEM(const char *, path, invocation->inputs) check_input(path);
  check_outputs(invocation);
  if (invocation->host.openmp && !g_file_test(CUEMU_LIBOMP, G_FILE_TEST_EXISTS))
    fail(
        "-fopenmp needs LLVM's OpenMP library; install libomp-%d-dev, or conda-forge's llvm-openmp",
        LLVM_VERSION_MAJOR);
}

int main(int argc, char **argv) {
  (void)argc;
  Invocation invocation = parse_flags(argv + 1);
  withdraw_toolkit_folders(invocation.include_folders);
  withdraw_toolkit_folders(invocation.system_folders);
  if (show_commands || invocation.dry_run) describe_toolkit(&invocation);
  if (invocation.dry_run) return 0;
  check_invocation(&invocation);
  prepare_launches(&invocation);
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  EACH_ITEM(const char *, path, invocation.inputs)
  add_words(objects, process(&invocation, path), NULL);
  if (invocation.syntax_filter) return 0;
  if (invocation.goal == GOAL_ARCHIVE) link_archive(objects, output_for(&invocation, "a", "a"));
  if (invocation.goal == GOAL_DEVICE_LINK)
    link_device_object(&invocation, objects, output_for(&invocation, "a_dlink", "o"));
  if (invocation.goal != GOAL_PROGRAM) return 0;
  const char *output = output_for(&invocation, "a", "out");
  link_program(&invocation, objects, output);
  write_dependencies(&invocation);
  return invocation.run ? run_program(&invocation, output) : 0;
}
