#include "compiler/driver/frontend.h"
#include "compiler/driver/dialect.h"
#include "compiler/driver/sources.h"
#include "compiler/driver/system.h"
#include <stdio.h>
#include <stdlib.h>

/* One run of clang. */
typedef struct {
  char *bitcode, *errors, *dependencies;
  GPid child;
  int status;
  char *messages;
} Run;

static void add_cuda_flags(GPtrArray *command) {
  add_words(command, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
            "--cuda-gpu-arch=sm_90", "--cuda-feature=+ptx80", "-Xclang", "-target-sdk-version=12.0",
            "-Wno-unknown-cuda-version", "-D" UNTYPED_MAIN "=int main", "-include",
            support_path("include/cuemu/prelude.h"), NULL);
}

static void add_device_flags(const Invocation *invocation, GPtrArray *command) {
  /* -O2 only keeps clang from marking functions as not to be optimised. */
  add_words(command, "--cuda-device-only", "-O2",
            invocation->device.debug ? "-g" : "-gline-tables-only", "--cuda-noopt-device-debug",
            "-fno-discard-value-names", "-fno-finite-loops", "-Xclang", "-disable-lifetime-markers",
            "-ffp-contract=fast-honor-pragmas", "-Wuninitialized",
            g_strdup_printf("-D__CUEMU_ARCH__=%u0", invocation->architecture), NULL);
  add_all(command, invocation->device_side);
}

static void add_host_flags(const Invocation *invocation, GPtrArray *command, Language language) {
  add_words(command, g_strdup_printf("-O%c", invocation->host.optimisation),
            invocation->host.debug ? "-g" : "-gline-tables-only", "-ffp-contract=off", NULL);
  if (language == LANGUAGE_CUDA)
    add_words(command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
              "/dev/null", NULL);
  add_all(command, invocation->host_side);
}

static Run start(const Invocation *invocation, const char *path, Language language,
                 const Sources *sources, bool device) {
  Run run = {
      temporary_path("code.bc"), temporary_path("errors"), temporary_path("code.d"), 0, 0, NULL};
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  add_words(command, CUEMU_CLANG, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fPIC",
            "-fno-strict-aliasing", "-fno-strict-return", "-Qunused-arguments",
            "-Wno-unknown-warning-option", "-D__NVCC__", "-D__CUEMU__", "-isystem",
            support_path("include"), NULL);
  if (language == LANGUAGE_CUDA)
    add_cuda_flags(command);
  else
    add_words(command, "-x", language == LANGUAGE_C ? "c" : "c++", NULL);
  if (language != LANGUAGE_C)
    add_words(command, g_strconcat("-std=gnu", invocation->standard + 1, NULL), "-Wno-register",
              "-Wno-c++11-narrowing", "-Wno-vla-cxx-extension", NULL);
  if (device)
    add_device_flags(invocation, command);
  else
    add_host_flags(invocation, command, language);
  add_all(command, invocation->both_sides);
  sources_remap(sources, command);
  if (invocation->read_files)
    add_words(command, "-MD", "-MF", run.dependencies, "-MT", "object", NULL);
  add_words(command, "-o", run.bitcode, path, NULL);
  run.child = start_command(command, run.errors);
  return run;
}

static void finish(Run *run) {
  static GRegex *summary;
  if (!summary)
    summary = g_regex_new("^\\d+ (warning|error).* generated.*\\n", G_REGEX_MULTILINE | G_REGEX_RAW,
                          0, NULL);
  run->status = finish_command(run->child);
  g_autofree char *text = NULL;
  g_file_get_contents(run->errors, &text, NULL, NULL);
  run->messages = g_regex_replace_literal(summary, text ? text : "", -1, 0, "", 0, NULL);
}

/* Both sides parse the whole file, and mostly say the same. */
static void show_messages(const Run *host, const Run *device) {
  if (device->status || (device->messages && !host->status)) fputs(device->messages, stderr);
  if (!device->status &&
      (host->status || !device->messages || !strstr(device->messages, host->messages)))
    fputs(host->messages, stderr);
}

void list_read_files(const char *rule_file, const char *list) {
  g_autofree char *rule = NULL;
  FILE *out = fopen(list, "ae");
  if (!out || !g_file_get_contents(rule_file, &rule, NULL, NULL))
    fail("cannot list the files that were read in '%s'", list);
  bool in_name = false;
  for (const char *at = rule + strlen("object:"); *at; at++) {
    bool escaped =
        (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
    bool is_gap = !escaped && (*at == ' ' || *at == '\n' || (at[0] == '\\' && at[1] == '\n'));
    if (!is_gap || in_name) fputc(is_gap ? '\0' : *(at += escaped), out);
    in_name = !is_gap;
  }
  if (fclose(out) != 0) fail("cannot write '%s'", list);
}

Bitcode run_frontend(const Invocation *invocation, const char *path, Language language) {
  Sources *sources = sources_read(path, invocation->include_folders, language == LANGUAGE_CUDA);
  Run host, device = {0};
  do {
    host = start(invocation, path, language, sources, false);
    if (language == LANGUAGE_CUDA) {
      device = start(invocation, path, language, sources, true);
      finish(&device);
    }
    finish(&host);
  } while ((device.status && sources_mend(sources, device.messages)) ||
           (host.status && !device.status && sources_mend(sources, host.messages)));
  show_messages(&host, &device);
  if (host.status || device.status) exit(EXIT_CUEMU_FAILURE);
  if (invocation->read_files) list_read_files(host.dependencies, invocation->read_files);
  if (invocation->read_files && device.bitcode)
    list_read_files(device.dependencies, invocation->read_files);
  return (Bitcode){host.bitcode, device.bitcode};
}
