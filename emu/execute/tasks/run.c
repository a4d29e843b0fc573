#include "emu/execute/tasks/run.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/tasks/print.h"
#include "emu/execute/tasks/queue.h"
#include "emu/report/report.h"
#include "emu/report/suppress.h"
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* How long _exit waits for the device's work, which a GPU would have done in no time. */
#define EXIT_PATIENCE (2 * (uint64_t)SECOND)

typedef struct {
  void (*all[8])(void);
  unsigned count;
} Audits;

static Audits exit_audits, end_audits;
/* 0 until the run has started. After vfork it is still the parent, whose memory this is. */
static pid_t process;
static bool has_begun, is_forked;
static bool is_reported;
static pthread_mutex_t ending_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void add_audit(Audits *audits, void (*audit)(void)) {
  if (audits->count == COUNT_OF(audits->all)) abort();
  audits->all[audits->count++] = audit;
}

static void run_audits(const Audits *audits) {
  for (unsigned i = 0; i < audits->count; i++) audits->all[i]();
}

void emu_at_exit(void (*audit)(void)) { add_audit(&exit_audits, audit); }
void emu_at_any_end(void (*audit)(void)) { add_audit(&end_audits, audit); }

void emu_begin(void) {
  has_begun = true;
  report_begin();
}

/* A forked child has a device only if it was the first to use CUDA. */
static bool has_device(void) { return getpid() == process && (!is_forked || has_begun); }

/* Returns the exit status that the report calls for, or 0 to keep the program's. A second thread
 * that would end the process waits here until the report is out. */
static int report_once(bool is_complete, bool has_failed) {
  if (getpid() != process) return 0;
  pthread_mutex_lock(&ending_lock);
  int status = 0;
  if (!is_reported) {
    is_reported = true;
    if (!has_failed) run_audits(&end_audits);
    bool is_bystander = !has_device();
    status = report_finish((Ending){is_complete || is_bystander, has_failed, is_bystander});
  }
  pthread_mutex_unlock(&ending_lock);
  return status;
}

static void flush_output(void) {
  if (!has_device()) return;
  print_flush_all();
  fflush(stdout);
}

void emu_stop(int status) {
  flush_output();
  report_once(false, status == EXIT_CUEMU_FAILURE);
  fflush(NULL);
  os_exit(status);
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
  flush_output();
  if (report_once(false, false) == EXIT_FINDINGS) os_exit(EXIT_FINDINGS);
}

static void on_exit_of_program(void) {
  if (has_device()) {
    tasks_drain_at_exit();
    run_audits(&exit_audits);
  }
  flush_output();
  int status = report_once(true, false);
  /* glibc lets an exit handler call exit, and goes on with the remaining handlers. */
  if (status) exit(status);
}

/* It takes no lock in the default schedule, since the caller may be a signal handler. */
static bool device_becomes_idle(void) {
  const volatile __typeof__(queues.pending) *pending = &queues.pending;
  if (*pending && (queues.waiters || dispatch_is_own_thread())) return false;
  if (*pending) tasks_host_is_polling();
  for (uint64_t until = os_nanoseconds() + EXIT_PATIENCE; *pending && os_nanoseconds() < until;)
    nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
  return !*pending;
}

/* Like the functions that lead here, it leaves the program's buffered output unwritten. */
static int report_at_sudden_exit(void) {
  if (getpid() != process) return 0;
  os_limit_last_words(10);
  bool is_complete = !has_device() || device_becomes_idle();
  if (has_device() && is_complete && !is_reported) run_audits(&exit_audits);
  return report_once(is_complete, false);
}

static void on_quick_exit(void) {
  int status = report_at_sudden_exit();
  if (status) os_exit(status);
}

/* These two take the place of the C library's, which run no handler. */
__attribute__((weak)) void _exit(int status) {
  int ours = report_at_sudden_exit();
  os_exit(ours ? ours : status);
}

__attribute__((weak)) void _Exit(int status) { _exit(status); }

static void on_fork(void) {
  process = getpid();
  is_forked = true;
  has_begun = false;
  ending_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  report_start_afresh();
}

/* A worker reserves about 256 MiB for its stacks and its heap. Under a limit on addresses, the
 * workers together take no more than a quarter. */
static uint64_t default_jobs(void) {
  return larger(1, smaller(smaller(os_processor_count(), MAX_JOBS), os_address_limit() >> 30));
}

static void read_options(void) {
  emu_options = DEFAULT_OPTIONS;
  const char *text = getenv("CUEMU_OPTIONS");
  char *error = options_parse(&emu_options, text ? text : "");
  if (error) emu_fail("in CUEMU_OPTIONS: %s", error);
  if (!emu_options.jobs) emu_options.jobs = default_jobs();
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
  journal_restore_variables();
  read_options();
  if (emu_options.suppressions) suppressions_load(emu_options.suppressions);
  report_prepare();
  process = getpid();
  atexit(on_exit_of_program);
  at_quick_exit(on_quick_exit);
  pthread_atfork(NULL, NULL, on_fork);
  os_on_fatal_signal(on_fatal_signal);
}
