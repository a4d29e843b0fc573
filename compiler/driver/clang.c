#include "compiler/driver/clang.h"
#include "compiler/compat/constant_operands.h"
#include "compiler/compat/dialect.h"
#include "compiler/compat/fixits.h"
#include "compiler/compat/libraries.h"
#include "compiler/driver/sources.h"
#include "compiler/driver/toolkit.h"
#include "compiler/system.h"

bool configures_headers(const char *flag) {
  return g_regex_match_simple("^-.(_|NDEBUG|CUDA_|CUDART_|CUEMU)", flag, G_REGEX_RAW, 0) ||
         library_rule(MACRO_CONFIGURES, flag + 2);
}

/* Some refusals are clang's warnings at first; see compat/clang_warnings.h. */
static bool hides_refusals(const char *flag) {
  return strcmp(flag, "-w") == 0 || strcmp(flag, "-Wno-deprecated-declarations") == 0;
}

static void ask_for_warnings(GPtrArray *command, const char *const *groups) {
  for (; *groups; groups++)
    add_words(command, g_strconcat("-W", *groups, NULL), g_strconcat("-Wno-error=", *groups, NULL),
              NULL);
}

/* nvcc's host compiler is the one that refuses narrowing. */
static void ask_for_refusals(GPtrArray *command, Side side) {
  static const char *const on_host[] = {"c++11-narrowing", NULL};
  static const char *const on_device[] = {"nvcc-compat",   "cuda-compat",       "c11-extensions",
                                          "gnu-auto-type", "vla-cxx-extension", NULL};
  ask_for_warnings(command, side == SIDE_DEVICE ? on_device : on_host);
}

static void add_cuda_flags(const Invocation *invocation, GPtrArray *command) {
  add_words(command, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
            "--cuda-gpu-arch=sm_90", "--cuda-feature=+ptx80", "-Xclang", "-target-sdk-version=12.0",
            "-Wno-unknown-cuda-version", "-D" UNTYPED_MAIN "=int main",
            g_strdup_printf("-D__CUEMU_ARCH__=%u0", invocation->architecture),
            "-U__CUDA_ARCH_LIST__",
            g_strconcat("-D__CUDA_ARCH_LIST__=", invocation->architecture_list, NULL), "-include",
            support_path(PRELUDE), NULL);
  if (invocation->relocatable)
    add_words(command, "-Xclang", "-fgpu-rdc", "--no-offload-new-driver", "-D__CUDACC_RDC__", NULL);
}

static void add_device_flags(const Invocation *invocation, GPtrArray *command) {
  /* -O2 only keeps clang from marking functions as not to be optimised. */
  add_words(command, "--cuda-device-only", "-O2", "-g", "-Xclang", "-debug-info-kind=standalone",
            "--cuda-noopt-device-debug", "-fno-discard-value-names", "-fno-finite-loops", "-Xclang",
            "-disable-lifetime-markers", "-ffp-contract=fast-honor-pragmas", "-Wuninitialized",
            "-fcomplex-arithmetic=improved", "-D" INLINE_ON_DEVICE "=inline", NULL);
  if (invocation->has_specific_features && invocation->architecture == 90)
    add_words(command, "-D__CUDA_ARCH_FEAT_SM90_ALL", "-D__CUDA_ARCH_SPECIFIC__=900",
              "-D__CUDA_ARCH_FAMILY_SPECIFIC__=900", NULL);
  if (invocation->host.openmp) add_words(command, "-D_OPENMP=201511", NULL);
  add_all(command, invocation->device_side);
}

static void add_host_flags(const Invocation *invocation, GPtrArray *command, Language language) {
  add_words(command, g_strdup_printf("-O%c", invocation->host.optimisation),
            invocation->host.debug ? "-g" : "-gline-tables-only", "-ffp-contract=off", NULL);
  /* Programs that overflow a signed number were tried with gcc, which happened to wrap it. */
  add_words(command, "-fwrapv", NULL);
  if (language == LANGUAGE_CUDA)
    add_words(command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
              "/dev/null", "-D" INLINE_ON_DEVICE "=", NULL);
  if (invocation->host.openmp) add_words(command, "-fopenmp=libomp", NULL);
  add_all(command, invocation->host_side);
}

/* compat/constant_operands.h needs these, and nothing can bring a warning back after -w. */
static void keep_operand_warnings(GPtrArray *command) {
  guint count = command->len;
  for (guint at; g_ptr_array_find_with_equal_func(command, "-w", g_str_equal, &at);)
    g_ptr_array_steal_index(command, at);
  if (command->len < count)
    add_words(command, "-Wno-everything", "-Wno-error", CONSTANT_OPERAND_WARNINGS, NULL);
}

GPtrArray *clang_command(const Invocation *invocation, Language language, Side side) {
  GPtrArray *command = g_ptr_array_new();
  add_words(command, clang_path(), "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fPIC",
            "-fno-strict-aliasing", "-fno-strict-return", "-Qunused-arguments",
            "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
            "-Wno-invalid-source-encoding", "-Wno-error=return-mismatch", "-D__NVCC__",
            "-D__CUEMU__", "-isystem", support_path("include"), NULL);
  /* Without this, clang would fold the cast of a constant that is out of range to poison. */
  add_words(command, "-fno-strict-float-cast-overflow", NULL);
  /* So that an Arm laptop gives what the cluster's x86 gives. */
  add_words(command, "-fsigned-char", NULL);
  if (language == LANGUAGE_CUDA)
    add_cuda_flags(invocation, command);
  else
    add_words(command, "-x", language == LANGUAGE_C ? "c" : "c++", NULL);
  /* gcc takes what these would refuse. */
  if (language == LANGUAGE_C)
    add_words(command, "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
              "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
              "-Wno-error=incompatible-function-pointer-types", "-Wno-deprecated-non-prototype",
              NULL);
  else
    add_words(command, g_strconcat("-std=gnu", invocation->standard + 1, NULL), "-Wno-register",
              "-Wno-c++11-narrowing", "-Wno-vla-cxx-extension",
              "-Wno-reserved-user-defined-literal", "-Wno-error=non-pod-varargs",
              "-Wno-error=dynamic-exception-spec", "-Wno-error=increment-bool",
              "-Wno-invalid-constexpr", "-Wno-error=parentheses",
              "-Wno-missing-template-arg-list-after-template-kw", NULL);
  if (language == LANGUAGE_CUDA) ask_for_refusals(command, side);
  if (side == SIDE_DEVICE)
    add_device_flags(invocation, command);
  else
    add_host_flags(invocation, command, language);
  EACH_ITEM(char *, flag, invocation->both_sides) {
    if (!invocation->refusals_are_errors || !hides_refusals(flag)) add_words(command, flag, NULL);
  }
  if (side == SIDE_DEVICE) keep_operand_warnings(command);
  add_nvidia_folders(command);
  EACH_ITEM(char *, flag, invocation->macros) {
    if (language != LANGUAGE_CUDA || configures_headers(flag)) add_words(command, flag, NULL);
  }
  return command;
}

/* Defines the command line's macros after the prelude, so that -DN=64 or -DT=float cannot break our
 * headers. */
static void add_late_macros(const Invocation *invocation, GPtrArray *command) {
  g_autoptr(GString) text = g_string_new("");
  EACH_ITEM(const char *, flag, invocation->macros) {
    if (configures_headers(flag)) continue;
    const char *name = flag + 2, *value = strchr(name, '=') ? strchr(name, '=') + 1 : "1";
    g_string_append_printf(text, "#undef %.*s\n", (int)strcspn(name, "=("), name);
    if (flag[1] == 'D')
      g_string_append_printf(text, "#define %.*s %.*s\n\n", (int)strcspn(name, "="), name,
                             (int)strcspn(value, "\n"), value);
  }
  if (!text->len) return;
  char *header = support_path("command_line.h");
  remap_file(command, header, text);
  add_words(command, "-include", header, NULL);
}

void add_program_flags(const Invocation *invocation, Language language, GPtrArray *command) {
  if (language == LANGUAGE_CUDA) add_late_macros(invocation, command);
  EACH_ITEM(char *, folder, invocation->include_folders) add_words(command, "-I", folder, NULL);
  EACH_ITEM(char *, folder, invocation->system_folders)
  add_words(command, "-isystem", folder, NULL);
  EACH_ITEM(char *, header, invocation->pre_includes) add_words(command, "-include", header, NULL);
}

void add_flags_for_host_compiler(const Invocation *invocation, Language language,
                                 GPtrArray *command) {
  add_all(command, invocation->macros);
  add_program_flags(invocation, language, command);
  add_all(command, invocation->host_side);
  add_all(command, invocation->both_sides);
}
