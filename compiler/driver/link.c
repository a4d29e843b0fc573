#include "compiler/driver/link.h"
#include "abi/link_marker.h"
#include "abi/module_file.h"
#include "base/text.h"
#include "compiler/compat/libraries.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/device_link.h"
#include "compiler/driver/launching.h"
#include "compiler/driver/plain_c.h"
#include "compiler/ir/objects.h"
#include "compiler/overwrites.h"
#include "compiler/parallel/pieces.h"
#include "compiler/system.h"
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#define SHARED_RUNTIME "libcuemu.so"

/* The file that -lNAME means, if it is in a folder that the command line names. */
static char *find_library(const Invocation *invocation, const char *name) {
  EACH_ITEM(const char *, flag, invocation->linker) {
    for (int kind = 0; kind < 2 && g_str_has_prefix(flag, "-L"); kind++) {
      g_autofree char *path = g_strdup_printf("%s/lib%s.%s", flag + 2, name, kind ? "a" : "so");
      if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) return g_steal_pointer(&path);
    }
  }
  return NULL;
}

static GPtrArray *with_libraries(const Invocation *invocation, const GPtrArray *objects) {
  GPtrArray *files = g_ptr_array_copy((GPtrArray *)objects, NULL, NULL);
  EACH_ITEM(const char *, flag, invocation->linker) {
    char *path = g_str_has_prefix(flag, "-l") ? find_library(invocation, flag + 2) : NULL;
    if (!path) continue;
    declare_input(path);
    g_ptr_array_add(files, path);
  }
  return files;
}

/* A shared library names itself, and the libraries that it needs, in its dynamic string table. */
static bool names_shared_runtime(const char *path) {
  g_autoptr(GPtrArray) tables = read_sections(path, ".dynstr");
  EACH_ITEM(GBytes *, table, tables) {
    gsize size;
    const void *names = g_bytes_get_data(table, &size);
    if (size && memmem(names, size, SHARED_RUNTIME, sizeof SHARED_RUNTIME)) return true;
  }
  return false;
}

/* A process has one runtime, so it is shared as soon as any of its parts is. */
static bool needs_shared_runtime(const Invocation *invocation, const GPtrArray *files) {
  EACH_ITEM(const char *, path, files) {
    if (names_shared_runtime(path)) return true;
  }
  return invocation->shared || invocation->shared_runtime;
}

static void add_static_runtime(GPtrArray *command) {
  /* The whole archive is linked, since nothing refers to the parts that run options start. Its
   * symbols are exported for the modules that the program loads. */
  add_words(command, "-Wl,--whole-archive", support_path("libcuemu.a"), "-Wl,--no-whole-archive",
            support_path("libjansson.a"), "-Wl,--export-dynamic-symbol=cuemu_*",
            "-Wl,--export-dynamic-symbol=__cuemu_*", NULL);
}

/* A wheel brings the libraries that cuBLAS and kernels in plain C need. */
static void add_bundled_libraries(GPtrArray *command) {
  g_autofree char *folder = support_path("bundled/linked");
  if (g_file_test(folder, G_FILE_TEST_IS_DIR))
    add_words(command, "-Xlinker", g_strconcat("-rpath=", folder, NULL), NULL);
}

static char *toolkit_libraries(void) {
  return g_strconcat("-L", support_path("toolkit/lib64"), NULL);
}

static bool weaken_if_in_runtime(Value global) {
  if (!LLVMIsDeclaration(global) || !LLVMGetFirstUse(global) ||
      g_str_has_prefix(name_of(global), UNIT_PREFIX) ||
      !(g_str_has_prefix(name_of(global), "cuemu_") ||
        g_str_has_prefix(name_of(global), "__cuemu_")))
    return false;
  LLVMSetLinkage(global, LLVMExternalWeakLinkage);
  return true;
}

void emit_linkable_object(Module module, const char *path) {
  static const char marker[] =
      ".pushsection .init_array,\"aw\"\n.balign 8\n.quad " LINK_MARKER "\n.popsection\n";
  bool needs_runtime = false;
  EACH_FUNCTION(function, module) needs_runtime |= weaken_if_in_runtime(function);
  EACH_GLOBAL(global, module) needs_runtime |= weaken_if_in_runtime(global);
  if (needs_runtime) LLVMAppendModuleInlineAsm(module, marker, strlen(marker));
  module_emit_object(module, path);
}

static char *emit(Module module) {
  char *object = temporary_path("device.o");
  module_emit_object(module, object);
  return object;
}

static int run_linker(GPtrArray *command, const char *rule, char **messages) {
  g_autofree char *errors = temporary_path("errors");
  log_steps_beside(rule);
  GPid linker = start_command(command, errors);
  log_steps_beside(NULL);
  int status = finish_command(linker);
  if (!g_file_get_contents(errors, messages, NULL, NULL)) *messages = g_strdup("");
  return status;
}

/* Linkers differ in their flags and in how they search libraries, so a link that has more than
 * the objects just compiled is left to the one that nvcc would use. */
static bool is_simple_link(const Invocation *invocation, const GPtrArray *objects) {
  EACH_ITEM(const char *, path, objects) {
    if (g_ptr_array_find(invocation->inputs, path, NULL)) return false;
  }
  EACH_ITEM(const char *, flag, invocation->linker) {
    if (strcmp(flag, "-lm") != 0) return false;
  }
  return !invocation->shared && !invocation->host.openmp;
}

/* lld takes a third of the time. If it is missing, fails or warns, this says nothing and returns
 * false, so that messages are always those of the system's linker. */
static bool link_with_lld(const GPtrArray *command, const char *rule) {
  g_autofree char *folder = g_path_get_dirname(clang_path()), *messages = NULL,
                  *beside_clang = g_build_filename(folder, "ld.lld", NULL),
                  *lld = g_find_program_in_path(beside_clang);
  if (!lld && !(lld = g_find_program_in_path("ld.lld"))) return false;
  g_autoptr(GPtrArray) words = g_ptr_array_copy((GPtrArray *)command, NULL, NULL);
  g_autofree char *choice = g_strconcat("--ld-path=", lld, NULL);
  /* The link is too small to repay starting threads. */
  add_words(words, choice, "-Wl,--threads=1", NULL);
  return run_linker(words, rule, &messages) == 0 && !*messages;
}

/* For kernels without a `main`, advice takes the place of the linker's message. */
static void link_with_system_linker(GPtrArray *command, const char *rule) {
  g_autofree char *messages = NULL;
  int status = run_linker(command, rule, &messages);
  bool lacks_main = text_matches(messages, "undefined (reference to .main'|symbol: main$)");
  if (!(lacks_main && explain_missing_main())) fputs(messages, stderr);
  EACH_LIBRARY_RULE(missing, LINKER_NEEDS_FLAG) {
    if (rule_matches(missing, messages))
      fprintf(stderr, "cuemu-nvcc: note: add %s, as with nvcc\n", missing->text);
  }
  if (status) exit(EXIT_CUEMU_FAILURE);
}

void link_program(const Invocation *invocation, const GPtrArray *objects, const char *output) {
  g_autoptr(GPtrArray) command = g_ptr_array_new(), files = with_libraries(invocation, objects);
  add_words(command, clang_path(), "--driver-mode=g++", "-Qunused-arguments", "-o", output, NULL);
  if (invocation->shared) add_words(command, "-shared", NULL);
  Module device = link_device_code(files, invocation->device);
  if (device) add_words(command, emit(device), NULL);
  add_all(command, objects);
  /* Before any -lgomp, which would take its place. */
  if (invocation->host.openmp) add_words(command, CUEMU_LIBOMP, NULL);
  add_all(command, invocation->linker);
  link_c_kernels(command);
  add_bundled_libraries(command);
  bool is_shared = needs_shared_runtime(invocation, files);
  EACH_ITEM(const char *, name, invocation->own_libraries) {
    g_autofree char *file = g_strconcat("libcuemu-", name, is_shared ? ".so" : ".ld", NULL);
    add_words(command, support_path(file), NULL);
  }
  if (is_shared)
    add_words(command, support_path(SHARED_RUNTIME), NULL);
  else
    add_static_runtime(command);
#ifdef CUEMU_SANITIZE
  add_words(command, "-fsanitize=" CUEMU_SANITIZE, NULL);
#endif
  add_words(command, "-pthread", "-lm", NULL);
  g_autofree char *rule = invocation->read_files ? temporary_path("link.d") : NULL;
  if (rule) add_words(command, "-Xlinker", g_strconcat("--dependency-file=", rule, NULL), NULL);
  if (!is_simple_link(invocation, objects) || !link_with_lld(command, rule))
    link_with_system_linker(command, rule);
  if (rule) depend_on_link(command, rule);
}

void link_archive(const GPtrArray *objects, const char *output) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_unlink(output);
  add_words(command, "ar", "qcs", "--", output, NULL);
  add_all(command, objects);
  run_or_exit(command);
}

void link_device_object(const Invocation *invocation, const GPtrArray *objects,
                        const char *output) {
  g_autoptr(GPtrArray) files = with_libraries(invocation, objects);
  Module device = link_device_code(files, invocation->device);
  if (!device) {
    backend_start();
    device = LLVMModuleCreateWithNameInContext("empty", context);
    module_retarget(device);
  }
  emit_linkable_object(device, output);
}

void link_module(Module device, const char *output) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *library = temporary_path("module.so");
  set_name(LLVMGetNamedGlobal(device, UNIT_SYMBOL), MODULE_FILE_UNIT);
  add_words(command, clang_path(), "-shared", "-Wl,-Bsymbolic", "-o", library, emit(device), "-lm",
            NULL);
  run_or_exit(command);
  g_autoptr(GBytes) bytes = read_file(library);
  gsize size;
  const guchar *code = g_bytes_get_data(bytes, &size);
  g_autoptr(GString) text = g_string_new(MODULE_FILE_START);
  for (gsize i = 0; i < size; i++)
    g_string_append_printf(text, "%02x%s", code[i], i % 48 == 47 ? "\n" : "");
  g_string_append(text, MODULE_FILE_END);
  write_file(output, text->str, text->len);
}

void describe_toolkit(const Invocation *invocation) {
  g_autofree char *top = support_path("toolkit"), *libraries = toolkit_libraries();
  fprintf(stderr,
          "#$ TOP=%s\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=\"%s\"\n"
          "#$ : compiles as for -arch compute_%u\n"
          "#$ c++ \"%s\" -lcudadevrt -lcudart_static # links the objects too\n",
          top, top, libraries, invocation->architecture, libraries);
}
