/* What each of nvcc's flags means here. */
#include "base/cache/cache_folder.h"
#include "base/text.h"
#include "compiler/compat/libraries.h"
#include "compiler/compat/refusals.h"
#include "compiler/dependency_list.h"
#include "compiler/driver/options/architectures.h"
#include "compiler/driver/options/flag_values.h"
#include "compiler/driver/options/flags.h"
#include "compiler/overwrites.h"
#include "compiler/system.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define TAKER(name)                                                                                \
  static void name(G_GNUC_UNUSED Invocation *to, G_GNUC_UNUSED const Flag *flag,                   \
                   G_GNUC_UNUSED char *value)

/* The position of `value` among `choices`, which have '|' between them. */
static unsigned choice(const Flag *flag, const char *value, const char *choices) {
  g_auto(GStrv) all = g_strsplit(choices, "|", -1);
  for (unsigned i = 0; all[i]; i++)
    if (strcmp(all[i], value) == 0) return i;
  fail("%s takes %s, not '%s'", flag->name, choices, value);
}

static bool is_true(const Flag *flag, const char *value) {
  return choice(flag, value, "false|true|0|1") % 2;
}

static void set_macro(Invocation *to, const char *name, bool defined) {
  add_words(to->macros, g_strconcat(defined ? "-D" : "-U", name, NULL), NULL);
}

/* Build systems put quotes around paths, for the shell that nvcc would pass them through. */
static char *unquoted(char *path) {
  size_t length = strlen(path);
  return length > 1 && *path == '"' && path[length - 1] == '"' ? g_strndup(path + 1, length - 2)
                                                               : path;
}

/* ---- What to make ---- */

TAKER(objects) {
  if (to->goal == GOAL_PROGRAM) to->goal = GOAL_OBJECTS;
}
TAKER(relocatable_objects) {
  objects(to, flag, value);
  to->relocatable = true;
}
TAKER(relocatable) { to->relocatable = is_true(flag, value); }
TAKER(archive) { to->goal = GOAL_ARCHIVE; }
TAKER(device_link) {
  to->goal = GOAL_DEVICE_LINK;
  to->relocatable = true;
}
TAKER(module) {
  to->goal = GOAL_MODULE;
  to->module_extension = flag->name + 1;
}
TAKER(host_source) { to->goal = GOAL_HOST_SOURCE; }
TAKER(preprocess) { to->goal = GOAL_PREPROCESSED; }
TAKER(rule) {
  to->rule.wanted = true;
  to->rule.without_system = g_str_has_prefix(flag->name, "-MM");
  if (!g_str_has_suffix(flag->name, "D")) to->goal = GOAL_RULE;
}
TAKER(rule_file) { to->rule.file = value; }
TAKER(rule_target) { to->rule.target = value; }
TAKER(phony_targets) { to->rule.phony_targets = true; }
TAKER(output) { to->output = value; }
TAKER(output_folder) { to->output_folder = value; }
TAKER(engines) { to->device.engines = choice(flag, value, "all|checked|grouped|unchecked"); }
TAKER(locals) { to->device.locals = true; }
TAKER(read_files) { to->read_files = value; }
TAKER(syntax_filter) { to->syntax_filter = value; }
TAKER(overlay) { to->overlay = value; }
TAKER(run) { to->run = true; }
TAKER(run_argument) {
  for (char **word = split_words(value, flag->name); *word; word++)
    add_words(to->run_arguments, *word, NULL);
}
TAKER(launch) { g_ptr_array_add(to->launches, value); }
TAKER(print) { g_ptr_array_add(to->printed, value); }
TAKER(dry_run) { to->dry_run = true; }
TAKER(unsupported) { fail("%s is not supported: it makes code for a GPU", flag->name); }

/* ---- Compiling ---- */

TAKER(language) {
  choice(flag, value, "c|c++|cu");
  to->language = value;
}
TAKER(standard) {
  /* Our headers need C++11, which takes nearly all older code. */
  bool is_older = choice(flag, value, "c++98|c++03|c++0x|c++11|c++14|c++17|c++20|c++23") < 3;
  to->standard = is_older ? "c++11" : value;
}
TAKER(macro) { add_words(to->macros, g_strconcat(flag->name, value, NULL), NULL); }
TAKER(definitions) {
  for (char **each = split_definitions(value); *each; each++) macro(to, flag, *each);
}
TAKER(include_folder) { add_words(to->include_folders, unquoted(value), NULL); }
TAKER(system_folder) { add_words(to->system_folders, unquoted(value), NULL); }
TAKER(pre_include) { add_words(to->pre_includes, unquoted(value), NULL); }
TAKER(host_debug) { to->host.debug = true; }
TAKER(device_debug) {
  to->device.debug = to->device.line_info = true;
  set_macro(to, "__CUDACC_DEBUG__", true);
}
TAKER(max_registers) { to->device.max_registers = strtoul(value, NULL, 10); }
TAKER(resource_usage) { to->device.wants_resource_usage = true; }
TAKER(ptxas_option) {
  const char *limit = strstr(value, "-maxrregcount=");
  if (limit) max_registers(to, flag, strchr(limit, '=') + 1);
  add_words(to->ptxas_options, g_strdup(value), NULL);
}
TAKER(line_info) { to->device.line_info = true; }
TAKER(optimisation) {
  if (!g_ascii_isdigit(*value) || value[1]) fail("-O takes a level from 0 to 3, not '%s'", value);
  to->optimisation = g_strconcat("-O", value, NULL);
}
TAKER(host_compiler) { take_host_compiler(to, unquoted(value)); }
TAKER(host_option) {
  for (char **item = split_list(value); *item; item++)
    g_string_append_printf(to->host_options, " %s", unescape(*item));
}
TAKER(for_clang) {
  add_words(to->both_sides, g_strconcat(flag->name, value ? "=" : NULL, value, NULL), NULL);
}
TAKER(no_exceptions) { add_words(to->both_sides, "-fno-exceptions", NULL); }
TAKER(no_warnings) {
  for_clang(to, flag, value);
  to->no_warnings = true;
}
TAKER(no_target_warnings) { to->no_target_warnings = true; }
TAKER(warning_as_error) {
  to->refusals_are_errors |= strcmp(value, REFUSAL_NAME) == 0 || strcmp(value, "all-warnings") == 0;
}
TAKER(extended_lambdas) { to->extended_lambdas = true; }
TAKER(relaxed_constexpr) {
  to->relaxed_constexpr = true;
  set_macro(to, "__CUDACC_RELAXED_CONSTEXPR__", true);
}
TAKER(default_stream) {
  to->stream_per_thread = choice(flag, value, "per-thread|legacy|null") == 0;
}

TAKER(architecture) { to->arch_value = value; }
TAKER(generate_code) { add_words(to->gencode_values, value, NULL); }

static Setting setting(const Flag *flag, const char *value) {
  return is_true(flag, value) ? SETTING_ON : SETTING_OFF;
}
TAKER(contraction) { to->math.contraction = setting(flag, value); }
TAKER(flush_to_zero) { to->math.flush_to_zero = setting(flag, value); }
TAKER(precise_division) { to->math.precise_division = setting(flag, value); }
TAKER(fast_math) { to->math.fast = true; }

/* ---- Linking ---- */

TAKER(shared) { to->shared = true; }
TAKER(runtime) { to->shared_runtime = choice(flag, value, "shared|static|none") == 0; }
TAKER(library_folder) { add_words(to->linker, g_strconcat("-L", unquoted(value), NULL), NULL); }
TAKER(library) {
  const LibraryRule *own = library_rule(LINK_LIBRARY, value),
                    *missing = library_rule(LINK_UNSUPPORTED, value);
  /* NVRTC finds the compiler from where its shared library is. */
  to->shared_runtime |= own && strcmp(own->text, "nvrtc") == 0;
  if (own)
    add_words(to->own_libraries, own->text, NULL);
  else if (missing)
    warn("%s is not supported, so -l%s is left out; the program links only if it calls none of it",
         missing->text, value);
  else if (!library_rule(LINK_PROVIDED, value))
    add_words(to->linker, g_strconcat("-l", value, NULL), NULL);
}
TAKER(linker_option) {
  for (char **word = split_words(value, flag->name); *word; word++)
    add_words(to->linker, "-Xlinker", *word, NULL);
}

/* ---- The driver itself ---- */

TAKER(verbose) { show_commands = to->device.verbose = true; }
TAKER(options_file) {
  enum { MAX_DEPTH = 16 };
  static unsigned depth;
  g_autofree char *text = text_read(unquoted(value), NULL);
  if (!text) fail("cannot read the options file '%s': %s", value, g_strerror(errno));
  depend_on_path(unquoted(value));
  declare_input(unquoted(value));
  if (++depth > MAX_DEPTH) fail("the options file '%s' includes itself", value);
  take_words(to, split_words(g_strdelimit(text, "\r", ' '), value));
  depth--;
}

static void list_flags(const char *heading, bool effective) {
  puts(heading);
  for (const Flag *each = nvcc_flags; each->name; each++)
    if (each->take != unsupported && (each->take != NULL) == effective)
      printf("  %s, %s%s\n", each->name, each->long_name,
             (const char *[]){"", " VALUE", " VALUE,...", "[=VALUE,...]"}[each->form]);
}
TAKER(help) {
  puts("usage: cuemu-nvcc [flags] FILE...\n\nBuilds CUDA programs for the CPU.");
  list_flags("\nThese flags mean what they mean to nvcc:", true);
  list_flags("\nThese are accepted, and change nothing on a CPU:", false);
  exit(0);
}

/* CMake knows nvcc by the words in the second line, and build scripts read the third. */
TAKER(version) {
  printf("cuemu-nvcc %s, which builds for the CPU\nIt stands in for nvcc: NVIDIA (R) Cuda compiler "
         "driver\nCuda compilation tools, release 13.0, V13.0.0\n",
         CUEMU_VERSION);
  exit(0);
}

TAKER(print_cache_folder) {
  char *trouble = NULL, *folder = cache_folder(&trouble);
  if (!folder) fail("%s", trouble);
  puts(folder);
  exit(0);
}

TAKER(list_architectures) {
  print_architectures(strstr(flag->name, "code") ? "sm_" : "compute_");
  exit(0);
}

/* For a flag whose long name is its short one with another dash. */
#define BOTH(name) name, "-" name

const Flag nvcc_flags[] = {
    {"-c", "--compile", BARE, objects},
    {"-dw", "--device-w", BARE, objects},
    {"-dc", "--device-c", BARE, relocatable_objects},
    {"-rdc", "--relocatable-device-code", VALUE, relocatable},
    {"-dlink", "--device-link", BARE, device_link},
    {BOTH("-lib"), BARE, archive},
    {BOTH("-fatbin"), BARE, module},
    {BOTH("-cubin"), BARE, module},
    {BOTH("-ptx"), BARE, module},
    {BOTH("-ltoir"), BARE, module},
    {"-E", "--preprocess", BARE, preprocess},
    {"-M", "--generate-dependencies", BARE, rule},
    {"-MM", "--generate-nonsystem-dependencies", BARE, rule},
    {"-MD", "--generate-dependencies-with-compile", BARE, rule},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", BARE, rule},
    {"-MF", "--dependency-output", VALUE, rule_file},
    {"-MT", "--dependency-target-name", VALUE, rule_target},
    {"-MP", "--generate-dependency-targets", BARE, phony_targets},
    {"-o", "--output-file", VALUE, output},
    {"-odir", "--output-directory", VALUE, output_folder},
    {BOTH("-run"), BARE, run},
    {BOTH("-run-args"), LIST, run_argument},
    {BOTH("-dryrun"), BARE, dry_run},
    {BOTH("-x"), VALUE, language},
    {BOTH("-std"), VALUE, standard},
    {"-D", "--define-macro", VALUE, definitions},
    {"-U", "--undefine-macro", LIST, macro},
    {"-I", "--include-path", LIST, include_folder},
    {"-isystem", "--system-include", LIST, system_folder},
    {"-include", "--pre-include", LIST, pre_include},
    {"-g", "--debug", BARE, host_debug},
    {"-G", "--device-debug", BARE, device_debug},
    {"-lineinfo", "--generate-line-info", BARE, line_info},
    {"-O", "--optimize", VALUE, optimisation},
    {"-ccbin", "--compiler-bindir", VALUE, host_compiler},
    {"-Xcompiler", "--compiler-options", VALUE, host_option},
    {BOTH("-ftemplate-depth"), VALUE, for_clang},
    {BOTH("-ftemplate-backtrace-limit"), VALUE, for_clang},
    {BOTH("-Wreorder"), BARE, for_clang},
    {BOTH("-Wno-deprecated-declarations"), BARE, for_clang},
    {"-noeh", "--no-exceptions", BARE, no_exceptions},
    {"-w", "--disable-warnings", BARE, no_warnings},
    {BOTH("-Wno-deprecated-gpu-targets"), BARE, no_target_warnings},
    {BOTH("-Werror"), LIST, warning_as_error},
    {BOTH("-extended-lambda"), BARE, extended_lambdas},
    {BOTH("-expt-extended-lambda"), BARE, extended_lambdas},
    {BOTH("-expt-relaxed-constexpr"), BARE, relaxed_constexpr},
    {BOTH("-default-stream"), VALUE, default_stream},
    {"-arch", "--gpu-architecture", VALUE, architecture},
    {"-gencode", "--generate-code", VALUE, generate_code},
    {BOTH("-fmad"), VALUE, contraction},
    {BOTH("-ftz"), VALUE, flush_to_zero},
    {BOTH("-prec-div"), VALUE, precise_division},
    {BOTH("-use_fast_math"), BARE, fast_math},
    {BOTH("-shared"), BARE, shared},
    {BOTH("-cudart"), VALUE, runtime},
    {"-L", "--library-path", LIST, library_folder},
    {"-l", "--library", LIST, library},
    {"-Xlinker", "--linker-options", LIST, linker_option},
    {"-v", "--verbose", BARE, verbose},
    {"-optf", "--options-file", LIST, options_file},
    {"-h", "--help", BARE, help},
    {"-V", "--version", BARE, version},
    {"-code-ls", "--list-gpu-code", BARE, list_architectures},
    {"-arch-ls", "--list-gpu-arch", BARE, list_architectures},
    {BOTH("-cuda"), BARE, host_source},
    {BOTH("-optix-ir"), BARE, unsupported},
    {"-r", "--relocatable-link", BARE, unsupported},
    {BOTH("-cuemu-engines"), VALUE, engines},
    {BOTH("-cuemu-cache-folder"), BARE, print_cache_folder},
    {BOTH("-cuemu-locals"), BARE, locals},
    {BOTH("-cuemu-read-files"), VALUE, read_files},
    {BOTH("-launch"), VALUE, launch},
    {BOTH("-print"), OPTIONAL_LIST, print},
    {BOTH("-cuemu-syntax"), VALUE, syntax_filter},
    {BOTH("-cuemu-overlay"), VALUE, overlay},
    {BOTH("-link"), BARE, NULL},
    {"-objtemp", "--objdir-as-tempdir", BARE, NULL},
    {BOTH("-allow-unsupported-compiler"), BARE, NULL},
    {"-arbin", "--archiver-binary", VALUE, NULL},
    {BOTH("-cudadevrt"), VALUE, NULL},
    {"-ldir", "--libdevice-directory", VALUE, NULL},
    {"-target-dir", "--target-directory", VALUE, NULL},
    {BOTH("-use-local-env"), BARE, NULL},
    {BOTH("-force-cl-env-setup"), BARE, NULL},
    {"-pg", "--profile", BARE, NULL},
    {"-opt-info", "--optimization-info", VALUE, NULL},
    {"-Ofc", "--Ofast-compile", VALUE, NULL},
    {BOTH("-prec-sqrt"), VALUE, NULL},
    {BOTH("-dopt"), VALUE, NULL},
    {"-dlto", "--dlink-time-opt", BARE, NULL},
    {BOTH("-lto"), BARE, NULL},
    {BOTH("-gen-opt-lto"), BARE, NULL},
    {"-nohdinitlist", "--no-host-device-initializer-list", BARE, NULL},
    {"-nohdmoveforward", "--no-host-device-move-forward", BARE, NULL},
    {"-m", "--machine", VALUE, NULL},
    {BOTH("-m64"), BARE, NULL},
    {"-Xarchive", "--archive-options", VALUE, NULL},
    {"-Xptxas", "--ptxas-options", LIST, ptxas_option},
    {"-Xnvlink", "--nvlink-options", VALUE, NULL},
    {BOTH("-static-global-template-stub"), VALUE, NULL},
    {BOTH("-device-entity-has-hidden-visibility"), VALUE, NULL},
    {BOTH("-forward-unknown-to-host-compiler"), BARE, NULL},
    {BOTH("-forward-unknown-to-host-linker"), BARE, NULL},
    {BOTH("-forward-unknown-opts"), BARE, NULL},
    {"-noprof", "--dont-use-profile", BARE, NULL},
    {"-t", "--threads", VALUE, NULL},
    {BOTH("-split-compile"), VALUE, NULL},
    {BOTH("-split-compile-extended"), VALUE, NULL},
    {BOTH("-fdevice-syntax-only"), BARE, NULL},
    {BOTH("-fdevice-time-trace"), VALUE, NULL},
    {BOTH("-keep"), BARE, NULL},
    {BOTH("-keep-dir"), VALUE, NULL},
    {BOTH("-save-temps"), BARE, NULL},
    {"-clean", "--clean-targets", BARE, NULL},
    {BOTH("-time"), VALUE, NULL},
    {"-idp", "--input-drive-prefix", VALUE, NULL},
    {"-ddp", "--dependency-drive-prefix", VALUE, NULL},
    {"-dp", "--drive-prefix", VALUE, NULL},
    {"-nodlink", "--no-device-link", BARE, NULL},
    {"-code", "--gpu-code", VALUE, NULL},
    {"-e", "--entries", VALUE, NULL},
    {BOTH("-maxrregcount"), VALUE, max_registers},
    {BOTH("-extra-device-vectorization"), BARE, NULL},
    {BOTH("-keep-device-functions"), BARE, NULL},
    {"-src-in-ptx", "--source-in-ptx", BARE, NULL},
    {BOTH("-restrict"), BARE, NULL},
    {BOTH("-Wdefault-stream-launch"), BARE, NULL},
    {BOTH("-Wmissing-launch-bounds"), BARE, NULL},
    {BOTH("-Wext-lambda-captures-this"), BARE, NULL},
    {"-res-usage", "--resource-usage", BARE, resource_usage},
    {"-ewp", "--extensible-whole-program", BARE, NULL},
    {BOTH("-no-compress"), BARE, NULL},
    {BOTH("-qpp-config"), VALUE, NULL},
    {"-astoolspatch", "--compile-as-tools-patch", BARE, NULL},
    {"-err-no", "--display-error-number", BARE, NULL},
    {"-no-err-no", "--no-display-error-number", BARE, NULL},
    {BOTH("-diag-error"), VALUE, NULL},
    {BOTH("-diag-suppress"), VALUE, NULL},
    {BOTH("-diag-warn"), VALUE, NULL},
    {"-hls", "--host-linker-script", VALUE, NULL},
    {"-aug-hls", "--augment-host-linker-script", BARE, NULL},
    {"-brief-diag", "--brief-diagnostics", VALUE, NULL},
    {"-jtd", "--jump-table-density", VALUE, NULL},
    {"-reloc-ptx", "--relocatable-ptx", BARE, NULL},
    {BOTH("-device-stack-protector"), VALUE, NULL},
    {BOTH("-compress-mode"), VALUE, NULL},
    {BOTH("-frandom-seed"), VALUE, NULL},
    {BOTH("-sanitize"), VALUE, NULL},
    {BOTH("-jobserver"), BARE, NULL},
    {BOTH("-no-align-double"), BARE, NULL},
    {"-deviceemu", "--device-emulation", BARE, NULL},
    {"-Xcudafe", "--cudafe-options", VALUE, NULL},
    {"-Xfatbin", "--fatbin-options", VALUE, NULL},
    {"-Xcicc", "--cicc-options", VALUE, NULL},
    {"-Xopencc", "--opencc-options", VALUE, NULL},
    {0},
};
