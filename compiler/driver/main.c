/* cuemu-nvcc: nvcc's command line in, objects and executables for the CPU out. */
#include "compiler/driver/frontend.h"
#include "compiler/driver/plain_c.h"
#include "compiler/driver/system.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_among(const char *word, const char *const *words) {
  return g_strv_contains(words, word);
}

static Language language_of(const Invocation *invocation, const char *path) {
  const char *dot = strrchr(path, '.'), *kind = dot ? dot + 1 : "";
  if (is_among(kind, (const char *[]){"o", "obj", "a", "so", NULL}) || strstr(path, ".so."))
    return LANGUAGE_NONE;
  if (invocation->language) kind = invocation->language;
  if (strcmp(kind, "cu") == 0) return LANGUAGE_CUDA;
  if (strcmp(kind, "c") == 0) return LANGUAGE_C;
  if (is_among(kind, (const char *[]){"cpp", "cc", "cxx", "c++", "C", NULL})) return LANGUAGE_CXX;
  fail("'%s' is not a .cu, .c, .cpp, .o or .a file; to compile it as CUDA, add -x cu", path);
}

static void check_input(const Invocation *invocation, const char *path) {
  struct stat input, output;
  if (stat(path, &input) != 0) fail("cannot read '%s': %s", path, g_strerror(errno));
  if (S_ISDIR(input.st_mode)) fail("'%s' is a folder", path);
  if (invocation->output && stat(invocation->output, &output) == 0 &&
      input.st_dev == output.st_dev && input.st_ino == output.st_ino)
    fail("the output would overwrite the input '%s'", path);
}

static void compile(const Invocation *invocation, const char *path, Language language,
                    const char *object) {
  Bitcode bitcode = run_frontend(invocation, path, language);
  backend_start();
  Module host = module_read(bitcode.host);
  Module device =
      bitcode.device ? compile_device_code(module_read(bitcode.device), invocation->device) : NULL;
  compile_host_code(host, device, invocation->host);
  module_emit_object(host, object);
  LLVMDisposeModule(host);
}

static char *object_beside(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  if (strrchr(name, '.')) *strrchr(name, '.') = '\0';
  return g_strconcat(name, ".o", NULL);
}

static void link_program(const Invocation *invocation, const GPtrArray *objects,
                         const char *output) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, CUEMU_CLANG, "--driver-mode=g++", "-Qunused-arguments", "-o", output, NULL);
  if (invocation->shared) add_words(command, "-shared", NULL);
  add_all(command, objects);
  add_all(command, invocation->host_side);
  add_all(command, invocation->linker);
  link_c_kernels(command);
  /* Whole, since parts of it start by themselves when a run option asks for them. */
  add_words(command, "-Wl,--whole-archive", support_path("libcuemu.a"), "-Wl,--no-whole-archive",
            support_path("libjansson.a"), "-pthread", "-lm", NULL);
  if (finish_command(start_command(command, NULL))) exit(EXIT_CUEMU_FAILURE);
}

static int run_program(const Invocation *invocation, const char *path) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, g_canonicalize_filename(path, NULL), NULL);
  add_all(command, invocation->run_arguments);
  return finish_command(start_command(command, NULL));
}

int main(int argc, char **argv) {
  (void)argc;
  Invocation invocation = parse_flags(argv + 1);
  if (!invocation.inputs->len) fail("no input files; --help shows the usage");
  if (invocation.compile_only && invocation.output && invocation.inputs->len > 1)
    fail("-c with -o takes one input file");
  EACH_ITEM(const char *, path, invocation.inputs) check_input(&invocation, path);
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  EACH_ITEM(const char *, path, invocation.inputs) {
    Language language = language_of(&invocation, path);
    const char *object = !language                  ? path
                         : !invocation.compile_only ? temporary_path("code.o")
                         : invocation.output        ? invocation.output
                                                    : object_beside(path);
    if (language == LANGUAGE_C && defines_c_kernels(path))
      compile_c_kernels(&invocation, path, object);
    else if (language)
      compile(&invocation, path, language, object);
    add_words(objects, object, NULL);
  }
  if (invocation.compile_only) return 0;
  const char *output = invocation.output ? invocation.output : "a.out";
  link_program(&invocation, objects, output);
  return invocation.run ? run_program(&invocation, output) : 0;
}
