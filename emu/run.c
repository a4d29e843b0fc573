#include "emu/run.h"
#include "emu/os.h"
#include "emu/threads/print.h"
#include "emu/report/report.h"
#include "emu/report/suppress.h"
#include "emu/tasks/task.h"
#include "emu/util.h"
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Options emu_options;

static void (*audits[8])(void);
static unsigned audit_count;
static pid_t owner;

void emu_at_exit(void (*audit)(void)) {
  if (audit_count == COUNT_OF(audits)) abort();
  audits[audit_count++] = audit;
}

/* Returns the exit status that the report calls for, or 0 to keep the program's. */
static int report_once(void) {
  static atomic_bool reported;
  if (getpid() != owner || atomic_exchange(&reported, true)) return 0;
  print_flush_all();
  fflush(stdout);
  return report_write();
}

void emu_stop(int status) {
  report_once();
  fflush(NULL);
  _exit(status);
}

void emu_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fputs("cuemu: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  emu_stop(EXIT_CUEMU_FAILURE);
}

static void on_fatal_signal(int signal) {
  if (signal != SIGINT)
    fprintf(stderr, "cuemu: the program was ended by a signal: %s\n", strsignal(signal));
  const char *skipping = emu_options.fast            ? "--fast"
                         : emu_options.sample_blocks ? "--sample-blocks"
                         : emu_options.kernels       ? "--kernels"
                                                     : NULL;
  if (skipping && (signal == SIGSEGV || signal == SIGBUS))
    fprintf(stderr,
            "help: an unchecked kernel's bad access can do this; run without %s to find its line\n",
            skipping);
  if (report_once() == EXIT_FINDINGS) _exit(EXIT_FINDINGS);
}

static void on_exit_of_program(void) {
  if (getpid() != owner) return;
  tasks_drain_at_exit();
  for (unsigned i = 0; i < audit_count; i++) audits[i]();
  int status = report_once();
  /* glibc lets an exit handler call exit, and goes on with the remaining handlers. */
  if (status) exit(status);
}

static void read_options(void) {
  emu_options = DEFAULT_OPTIONS;
  const char *text = getenv("CUEMU_OPTIONS");
  char *error = options_parse(&emu_options, text ? text : "");
  if (error) emu_fail("in CUEMU_OPTIONS: %s", error);
  if (!emu_options.jobs) emu_options.jobs = smaller(os_processor_count(), MAX_JOBS);
  if (emu_is_repeatable()) emu_options.jobs = 1;
  bool random = emu_options.schedule == SCHEDULE_RANDOM || emu_options.shared_fill == FILL_RANDOM;
  if (random && emu_options.seed == NO_SEED) {
    emu_options.seed = os_entropy() % 1000000000;
    fprintf(stderr, "cuemu: replay this run with --seed=%llu\n",
            (unsigned long long)emu_options.seed);
  }
}

/* Runs before the program's constructors, so that the report comes after its destructors. */
__attribute__((constructor(101))) static void start_run(void) {
  read_options();
  if (emu_options.suppressions) suppressions_load(emu_options.suppressions);
  report_prepare();
  owner = getpid();
  atexit(on_exit_of_program);
  os_on_fatal_signal(on_fatal_signal);
}
