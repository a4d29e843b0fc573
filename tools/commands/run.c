/* cuemu run */
#include "base/doubts.h"
#include "base/formats/report_format.h"
#include "tools/common/supervise.h"
#include "tools/common/tool.h"
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* Ends this process with the signal that ended the program, because a shell can tell that from an
 * ordinary exit. */
static void die_of(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
}

static int exit_status(const Supervised *run) {
  if (run->has_failed) return EXIT_CUEMU_FAILURE;
  if (report_count(run->report, "error")) return EXIT_FINDINGS;
  if (run->signal) die_of(run->signal);
  return run->status;
}

static bool is_clean(const Supervised *run) {
  return !run->has_failed && !run->status && report_has_every_check(run->report) &&
         !report_is_interrupted(run->report) && !report_number(run->report, "suppressed") &&
         !json_array_size(json_object_get(run->report, "findings"));
}

/* Without this line, a clean run would look like one that had checked nothing. */
static void print_clean_ending(const json_t *schedules) {
  long long launches = report_number(schedules, "launches");
  const char *doubt = json_string_value(json_array_get(json_object_get(schedules, "doubts"), 0));
  if (!launches) {
    fputs("cuemu: no kernel was launched\n", stderr);
    return;
  }
  fprintf(stderr, "cuemu: no faults in %lld launch%s; ", launches, launches == 1 ? "" : "es");
  if (doubt)
    fprintf(stderr, "another schedule could differ, since %s (try 'cuemu verify')\n",
            doubt_text(doubt));
  else
    fputs("on this input, every schedule makes the same accesses\n", stderr);
}

COMMAND(run, "runs a program, with every check on") {
  Request request =
      parse_request(words, "usage: cuemu run [options] PROGRAM [-- ARGUMENTS]\n", NULL, NULL);
  char *executable = executable_for_run(&request, false);
  g_ptr_array_insert(request.arguments, 0, executable);
  g_ptr_array_add(request.arguments, NULL);
  Supervised run =
      supervise((char **)request.arguments->pdata, request.run_options, (Journal){0}, stderr);
  if (!run.report && run.status != EXIT_CUEMU_FAILURE) {
    fprintf(stderr,
            "cuemu: error: there is no report, since '%s' ran no program that this version of "
            "cuemu-nvcc built\n",
            executable);
    run.has_failed = !run.status;
  }
  if (json_is_false(json_object_get(run.report, "checked")) && !request.options.fast)
    fputs("cuemu: note: --fast in CUEMU_OPTIONS turned the checks off\n", stderr);
  if (isatty(STDERR_FILENO) && is_clean(&run))
    print_clean_ending(json_object_get(run.report, "schedules"));
  return exit_status(&run);
}
