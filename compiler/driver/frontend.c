#include "compiler/driver/frontend.h"
#include "compiler/compat/clang_warnings.h"
#include "compiler/compat/libraries.h"
#include "compiler/compat/refusals.h"
#include "compiler/driver/costly_header.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/host_compiler.h"
#include "compiler/driver/launching.h"
#include "compiler/driver/cache/precompiled.h"
#include "compiler/driver/rules.h"
#include "compiler/driver/sources.h"
#include "compiler/driver/toolkit.h"
#include "compiler/system.h"
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

/* The prelude leaves out texture references, since a program may use their names for its own
 * purposes. Their header is included once an error shows that the program needs it. */
#define TEXTURE_REFERENCES "include/cuemu/texture_references.h"
#define TEXTURE_REFERENCE_ERROR                                                                    \
  "error: (no template named '(texture|surface)'|"                                                 \
  "(unknown type name|use of undeclared identifier) '((texture|surface)Reference'|"                \
  "cuda(Bind|Unbind)(Texture|Surface)|cudaGet(Texture|Surface)Reference))"

struct Job {
  Invocation *invocation; /* this file's own copy */
  const char *path;
  Language language;
  Sources *sources;
  char *identity;          /* makes its file-local names unique under -rdc */
  GPtrArray *late_headers; /* those of ours that errors have asked for */
  bool may_precompile;
  const char *costly_header; /* precompiled with the prelude, or NULL */
  Launches *launches;        /* NULL unless --launch adds code to this file */
};

/* One run of clang. */
typedef struct {
  char *output, *errors, *rule, *prelude;
  GPid child;
  int status;
  char *messages;
} Run;

static bool only_preprocesses(const Invocation *invocation) {
  return invocation->goal == GOAL_PREPROCESSED || invocation->goal == GOAL_RULE;
}

static Prelude request_prelude(const Job *job, Side side) {
  if (!job->may_precompile || (side == SIDE_DEVICE && job->language != LANGUAGE_CUDA))
    return (Prelude){0};
  g_autoptr(GPtrArray) command =
      job->costly_header
          ? costly_header_command(job->invocation, job->language, side, job->costly_header)
          : clang_command(job->invocation, job->language, side);
  return prelude_request(command, job->costly_header);
}

static Run start(const Job *job, Side side, Prelude prelude) {
  const Invocation *invocation = job->invocation;
  Run run = {temporary_path("code.bc"), temporary_path("errors"), .rule = temporary_path("code.d")};
  g_autoptr(GPtrArray) command = clang_command(invocation, job->language, side);
  run.prelude = prelude_await(prelude);
  if (run.prelude)
    add_words(command, "-Xclang", "-include-pch", "-Xclang", run.prelude, "-Xclang",
              "-fmodules-validate-system-headers", NULL);
  if (only_preprocesses(invocation)) add_words(command, "-E", NULL);
  if (job->language == LANGUAGE_CUDA)
    add_words(command, job->identity, "-Xclang", job->identity, NULL);
  EACH_ITEM(const char *, header, job->late_headers) {
    add_words(command, "-include", support_path(header), NULL);
  }
  if (job->launches) launches_add_flags(job->launches, command);
  add_program_flags(invocation, job->language, command);
  sources_remap(job->sources, command);
  ask_for_rule(invocation, command, run.rule);
  const char *filter = invocation->syntax_filter;
  if (filter)
    add_words(command, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang",
              g_strconcat("-ast-dump-filter=", filter, NULL), NULL);
  add_words(command, "-o", run.output, job->path, NULL);
  if (invocation->read_files) log_steps_beside(run.rule);
  run.child = start_command_into(command, filter ? run.output : NULL, run.errors);
  log_steps_beside(NULL);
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

/* Both sides parse the whole file and mostly give the same messages, which are shown only once. */
static void show_messages(const Run *host, const Run *device) {
  if (device->status || (device->messages && !host->status)) fputs(device->messages, stderr);
  if (!device->status &&
      (host->status || !device->messages || !strstr(device->messages, host->messages)))
    fputs(host->messages, stderr);
}

/* Deletes the precompiled prelude if it caused the failure: it was stale or damaged, or another
 * build has just removed it. Returns whether it did. */
static bool drop_prelude(Job *job, const Run *run) {
  bool crashed = strstr(run->messages, "PLEASE submit a bug report") || run->status > 1;
  if (!run->prelude || !(crashed || g_regex_match_simple("precompiled|PCH|AST file|\\.pch",
                                                         run->messages, G_REGEX_RAW, 0)))
    return false;
  g_unlink(run->prelude);
  job->may_precompile = false;
  return true;
}

/* The header comes earlier than the file includes it, which may be why a name clashes. */
static bool drop_costly_header(Job *job, const Run *run) {
  if (!job->costly_header ||
      !g_regex_match_simple("error: .*(redefinition|ambiguous|conflicting|does not match)",
                            run->messages, G_REGEX_RAW, 0))
    return false;
  job->costly_header = NULL;
  job->may_precompile = job->language == LANGUAGE_CUDA;
  return true;
}

static bool drop_flags_of_gcc(const Job *job, const Run *run) {
  GPtrArray *flags = job->invocation->host_side;
  guint count = flags->len;
  for (guint i = count; i-- > 0;) {
    g_autofree char *flag = g_regex_escape_string(flags->pdata[i], -1);
    g_autofree char *complaint =
        g_strdup_printf("error: (unknown argument:?|unsupported option) '%s'", flag);
    if (g_regex_match_simple(complaint, run->messages, G_REGEX_RAW, 0))
      warn("clang compiles the host code and does not know %s, which is left out",
           (char *)g_ptr_array_steal_index(flags, i));
  }
  return flags->len < count;
}

static void include_late(const Job *job, const char *header) {
  if (!g_ptr_array_find_with_equal_func(job->late_headers, header, g_str_equal, NULL))
    add_words(job->late_headers, header, NULL);
}

static bool add_late_header(const Job *job, const Run *run) {
  guint before = job->late_headers->len;
  if (g_regex_match_simple(TEXTURE_REFERENCE_ERROR, run->messages, G_REGEX_RAW, 0))
    include_late(job, TEXTURE_REFERENCES);
  EACH_LIBRARY_RULE(rule, ERROR_NEEDS_HEADER) {
    if (rule_matches(rule, run->messages)) include_late(job, rule->text);
  }
  return job->late_headers->len > before;
}

/* Retries as C++17 if a library demands it. Many Makefiles that say -std=c++11 are older than the
 * installed libraries. */
static bool raise_standard(Job *job, const Run *run) {
  Invocation *invocation = job->invocation;
  if (strcmp(invocation->standard, "c++17") >= 0 || !library_rule(ERROR_NEEDS_CXX17, run->messages))
    return false;
  warn_refused(
      (Place){0},
      "'%s' is compiled as C++17, which NVIDIA's libraries need; current nvcc refuses it with "
      "-std=%s",
      job->path, invocation->standard);
  invocation->standard = "c++17";
  return true;
}

/* Returns true if another try could end differently. */
static bool prepare_retry(Job *job, const Run *run) {
  return drop_prelude(job, run) || drop_flags_of_gcc(job, run) || raise_standard(job, run) ||
         add_late_header(job, run) || sources_apply_fixits(job->sources, run->messages) ||
         drop_costly_header(job, run) ||
         (job->launches && launches_complete(job->launches, run->messages));
}

/* See compat/constant_operands.h. The user has seen the warnings by now. */
static char *recompile_for_constant_operands(const Job *job, Run device) {
  while (sources_rewrite_constant_operands(job->sources, device.messages)) {
    Run next = start(job, SIDE_DEVICE, request_prelude(job, SIDE_DEVICE));
    finish(&next);
    if (next.status) {
      warn("in '%s', a shift of a constant by its width or more may give another result than "
           "with nvcc",
           job->path);
      break;
    }
    device = next;
  }
  return device.output;
}

static char *identity_flag(const char *path, const char *product) {
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *all = g_strjoin("\n", folder, path, product, NULL);
  return g_strdup_printf("-cuid=%.16s", g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1));
}

static Job job_for(const Invocation *invocation, const char *path, Language language,
                   const char *product) {
  bool is_cuda = language == LANGUAGE_CUDA;
  Job job = {g_memdup2(invocation, sizeof *invocation),
             path,
             language,
             sources_read(path, invocation, is_cuda),
             identity_flag(path, product),
             .late_headers = g_ptr_array_new()};
  if (language != LANGUAGE_C) job.costly_header = costly_header_of(invocation, job.sources);
  job.may_precompile = (is_cuda || job.costly_header) && !only_preprocesses(invocation);
  if (path == invocation->launch_source) job.launches = launches_add(invocation, &job, job.sources);
  return job;
}

Translation run_frontend(const Invocation *invocation, const char *path, Language language,
                         const char *product, const char *spare_object) {
  bool is_cuda = language == LANGUAGE_CUDA;
  Job job = job_for(invocation, path, language, product);
  if (is_cuda) remember_cuda_source(invocation, g_memdup2(&job, sizeof job), job.sources, path);
  Run host, device = {0};
  const Run *failed;
  do {
    Prelude for_host = request_prelude(&job, SIDE_HOST);
    Prelude for_device = request_prelude(&job, SIDE_DEVICE);
    host = start(&job, SIDE_HOST, for_host);
    if (is_cuda) {
      device = start(&job, SIDE_DEVICE, for_device);
      finish(&device);
    }
    finish(&host);
    failed = device.status ? &device : host.status ? &host : NULL;
  } while (failed && prepare_retry(&job, failed));
  if (failed && spare_object &&
      compile_with_host_compiler(invocation, path, language, spare_object, product))
    return (Translation){0};
  if (job.launches) {
    launches_conclude(job.launches, failed ? failed->messages : NULL);
    host.messages = without_generated_code(host.messages);
    device.messages = without_generated_code(device.messages);
  }
  if (is_cuda) device.messages = report_clang_refusals(device.messages);
  host.messages = report_clang_refusals(host.messages);
  if (failed || !invocation->no_warnings) show_messages(&host, &device);
  if (failed) {
    sources_explain(job.sources);
    explain_what_is_missing(failed->messages);
    explain_fragment();
    exit(EXIT_CUEMU_FAILURE);
  }
  deliver_rules(invocation, language, host.rule, device.rule, product);
  if (is_cuda) device.output = recompile_for_constant_operands(&job, device);
  return (Translation){host.output, device.output, g_memdup2(&job, sizeof job)};
}

char *dump_syntax(const Invocation *invocation, const char *path, Language language) {
  Job job = job_for(invocation, path, language, path);
  Side side = language == LANGUAGE_CUDA ? SIDE_DEVICE : SIDE_HOST;
  Run run;
  do {
    run = start(&job, side, request_prelude(&job, side));
    finish(&run);
  } while (run.status && prepare_retry(&job, &run));
  return run.status ? NULL : run.output;
}

char *translate_device_side(const Job *job, unsigned architecture) {
  Invocation invocation = *job->invocation;
  invocation.architecture = architecture;
  Job other = *job;
  other.invocation = &invocation;
  Run run = start(&other, SIDE_DEVICE, request_prelude(&other, SIDE_DEVICE));
  return finish_command(run.child) ? NULL : run.output;
}

static char *run_preprocessor(const Job *job, GPtrArray *command, char **messages) {
  g_autofree char *output = temporary_path("code.ii"), *errors = temporary_path("errors");
  add_program_flags(job->invocation, job->language, command);
  sources_remap(job->sources, command);
  add_words(command, "-E", "-o", output, job->path, NULL);
  char *text = NULL;
  if (finish_command(start_command(command, errors)) == 0)
    g_file_get_contents(output, &text, NULL, NULL);
  if (messages) g_file_get_contents(errors, messages, NULL, NULL);
  return text;
}

char *preprocess_host_side(const Job *job, char **messages) {
  g_autoptr(GPtrArray) command = clang_command(job->invocation, job->language, SIDE_HOST);
  return run_preprocessor(job, command, messages);
}

char *preprocess_without_prelude(const Job *job) {
  g_autoptr(GPtrArray) command = clang_command(job->invocation, job->language, SIDE_HOST);
  g_autofree char *prelude = support_path(PRELUDE);
  guint at;
  if (g_ptr_array_find_with_equal_func(command, prelude, g_str_equal, &at))
    g_ptr_array_remove_range(command, at - 1, 2);
  add_words(command, "-D__CUDACC__", "-dI", NULL);
  return run_preprocessor(job, command, NULL);
}

GPtrArray *source_texts(const Job *job) { return sources_texts(job->sources); }
