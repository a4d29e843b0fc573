/* Telling the grading machine's own failures from a student's. A stored grade is kept when grading
 * resumes, so none may come from a full disk, a limit on the grader's account, or a process that
 * someone else killed. */
#include "tools/common/tool.h"
#include "tools/grade/workspace.h"
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

enum { SIGNAL_STATUS = 128 };

/* A line of a tool's own, as opposed to a diagnostic that quotes the student's source. */
#define TOOL_LINE                                                                                  \
  "^(?:cuemu(?:-nvcc)?: error|(?:fatal )?error|LLVM ERROR|make[][0-9]*|"                           \
  "(?:\\S*/)?(?:clang|ld|lld|as|ar|cc1|collect2|g\\+\\+|gcc|sh)(?:[-.+][-.+\\w]*|plus)?|"          \
  "\\S+: error while loading shared libraries): "
#define SHORTAGE                                                                                   \
  "(?:No space left on device|Disk quota exceeded|File too large|File size limit exceeded|"        \
  "Cannot allocate memory|out of memory|cannot reserve|failed to map segment|"                     \
  "Resource temporarily unavailable|Cannot fork|Too many open files|Input/output error|"           \
  "Read-only file system|Stale file handle|CPU time limit exceeded|\\b(?:Killed|Terminated)$)"

static const char sound_program[] = "__global__ void set(int *p) { *p = 7; }\n"
                                    "int main() {\n"
                                    "  int *p, value = 0;\n"
                                    "  cudaMalloc(&p, sizeof *p);\n"
                                    "  set<<<1, 1>>>(p);\n"
                                    "  cudaMemcpy(&value, p, sizeof *p, cudaMemcpyDeviceToHost);\n"
                                    "  cudaFree(p);\n"
                                    "  return value != 7;\n"
                                    "}\n";

static struct rlimit limit_of(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit;
}

static char *first_match(const char *pattern, const char *text) {
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags */
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

static bool is_memory_limited(uint64_t bytes) {
  return limit_of(RLIMIT_AS).rlim_cur < bytes || limit_of(RLIMIT_DATA).rlim_cur < bytes;
}

static char *outside_signal(const JobResult *result) {
  int signal = result->ending == JOB_ENDED ? result->status - SIGNAL_STATUS : 0;
  if (signal == SIGXFSZ && limit_of(RLIMIT_FSIZE).rlim_max < JOB_LARGEST_FILE)
    return g_strdup("a file reached this account's limit on size ('ulimit -f')");
  if (signal != SIGKILL && signal != SIGTERM && signal != SIGHUP && signal != SIGINT) return NULL;
  return g_strdup_printf("a process was stopped from outside: %s", g_strsignal(signal));
}

char *machine_failure_in(const JobResult *result, const Limits *limits) {
  const char *errors = result->errors->str;
  if (result->ending == JOB_NOT_STARTED) return g_strdup(errors);
  if (result->ending == JOB_TOO_SLOW && limit_of(RLIMIT_CPU).rlim_max <= limits->seconds)
    return g_strdup("this account allows less processor time ('ulimit -t') than the assignment");
  if (result->ending != JOB_ENDED) return NULL;
  char *cause = outside_signal(result);
  if (!cause) cause = first_match(TOOL_LINE ".*" SHORTAGE ".*", errors);
  if (!cause && is_memory_limited(RLIM_INFINITY) &&
      g_regex_match_simple("cudaErrorMemoryAllocation|std::bad_alloc", errors, G_REGEX_RAW, 0))
    cause = g_strdup("an allocation failed under this account's limit on memory ('ulimit -v')");
  return cause;
}

char *machine_failure_in_crash(const Workspace *workspace, const Limits *limits) {
  if (!is_memory_limited(limits->memory_bytes)) return machine_self_test(workspace);
  return g_strdup("the program crashed, and this account allows less memory ('ulimit -v') than the "
                  "assignment's 'memory_mb'");
}

/* Consumes `program`. */
static char *failure_of_step(const Workspace *workspace, char *program, const char *first,
                             const char *second, const char *third) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  const char *words[] = {program, first, second, third};
  for (size_t i = 0; i < COUNT_OF(words); i++) g_ptr_array_add(command, (char *)words[i]);
  g_auto(GStrv) environment = workspace_environment(workspace);
  JobResult result = job_run(&(Job){command, workspace->scratch, NULL, environment, BUILD_LIMITS});
  char *cause = result.ending == JOB_ENDED && !result.status
                    ? NULL
                    : g_strdup_printf("a correct program fails here too, with status %d\n%.1000s",
                                      result.status, g_strchomp(result.errors->str));
  job_result_clear(&result);
  g_free(program);
  return cause;
}

char *machine_self_test(const Workspace *workspace) {
  g_autofree char *source = g_build_filename(workspace->scratch, "self_test.cu", NULL);
  g_autoptr(GError) error = NULL;
  if (!g_file_set_contents(source, sound_program, -1, &error)) return g_strdup(error->message);
  char *cause =
      failure_of_step(workspace, installed_path("bin/cuemu-nvcc"), source, "-o", "self_test");
  if (cause) return cause;
  return failure_of_step(workspace, installed_path("bin/cuemu"), "run", "--jobs=1", "./self_test");
}
