#include "tools/common/supervise.h"
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/output.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Journal outer;
static bool has_outer;

void supervise_leave_outer_run(void) {
  has_outer = journal_join(&outer);
  g_unsetenv(JOURNAL_VARIABLE);
}

/* The paths become absolute, since a script may change its directory between programs. */
static void export_options(const GPtrArray *run_options, Journal *journal) {
  Options options = options_in_effect(run_options);
  g_autoptr(GPtrArray) words = g_ptr_array_copy((GPtrArray *)run_options, NULL, NULL);
  journal->json = options.json ? absolute_path(options.json) : NULL;
  journal->sarif = options.sarif ? absolute_path(options.sarif) : NULL;
  journal->directory = realpath(".", NULL);
  if (journal->json) g_ptr_array_add(words, g_strconcat("--json=", journal->json, NULL));
  if (journal->sarif) g_ptr_array_add(words, g_strconcat("--sarif=", journal->sarif, NULL));
  g_autofree char *variable = options_variable(words);
  g_setenv("CUEMU_OPTIONS", variable, true);
}

/* GLib's spawning would close the descriptors, or reset the signals, that a program inherits. */
static pid_t start(char **command, const sigset_t *mask, const struct sigaction *on_child) {
  fflush(NULL);
  pid_t child = fork();
  if (child < 0) fail("cannot start '%s': %s", *command, g_strerror(errno));
  if (child) return child;
  os_die_with_parent();
  sigaction(SIGCHLD, on_child, NULL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  execv(*command, command);
  fprintf(stderr, "cuemu: error: cannot run '%s': %s\n", *command, g_strerror(errno));
  _exit(EXIT_CUEMU_FAILURE);
}

/* Returns the status from waitpid. The signals stay blocked, so that the report gets out. */
static int run_and_forward_signals(char **command) {
  static const int awaited[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP,
                                SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
  sigset_t signals, before;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(awaited); i++) sigaddset(&signals, awaited[i]);
  sigprocmask(SIG_BLOCK, &signals, &before);
  struct sigaction on_child;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
  pid_t child = start(command, &before, &on_child);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info;
    int number = sigwaitinfo(&signals, &info);
    /* The terminal sends Ctrl-C and Ctrl-\ to the whole process group, so the program has those
     * signals already. */
    bool is_from_keys = (number == SIGINT || number == SIGQUIT) && info.si_code != SI_USER;
    if (number > 0 && number != SIGCHLD && !is_from_keys) kill(child, number);
  }
  return status;
}

static ReportFiles files_of(const Journal *journal) {
  return (ReportFiles){journal->json, journal->sarif, journal->directory};
}

static void conclude(Supervised *run, const Journal *journal, FILE *log) {
  JournalTotal total = journal_total(journal);
  if (total.report) {
    run->report = json_incref(total.report);
    if (run->signal) json_object_set_new(run->report, "complete", json_false());
    report_print_findings(total.unshown, COUNT_SO_FAR, log);
    report_print_summary(run->report, log);
    run->has_failed = !report_check_patterns(run->report, log) || total.has_failed;
    fflush(log);
    run->has_failed |= !report_save_final(run->report, files_of(journal));
  }
  journal_total_clear(&total);
}

/* A script under `cuemu run` may itself call `cuemu run` or compute-sanitizer. */
static void tell_outer_run(const Supervised *run, const Journal *journal) {
  g_autofree char *process = g_uuid_string_random();
  bool is_shown = outer.log.device == journal->log.device && outer.log.inode == journal->log.inode;
  if (has_outer && run->report)
    journal_add_report(&outer, process, run->report, is_shown, run->has_failed);
}

Supervised supervise(char **command, const GPtrArray *run_options, Journal rules, FILE *log) {
  Journal journal = rules;
  journal.is_supervised = true;
  journal.log.descriptor =
      log == stderr ? STDERR_FILENO : fcntl(fileno(log), F_DUPFD, FIRST_PRIVATE_DESCRIPTOR);
  export_options(run_options, &journal);
  if (!journal_create(&journal)) fail("cannot collect the findings: %s", g_strerror(errno));
  /* An earlier run's report must not pass for this one's. */
  json_t *empty = json_pack("{si s[]}", "format", REPORT_FORMAT, "findings");
  report_save_interim(empty, files_of(&journal));
  json_decref(empty);
  int status = run_and_forward_signals(command);
  Supervised run = {.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
  run.status = run.signal ? 128 + run.signal : WEXITSTATUS(status);
  conclude(&run, &journal, log);
  tell_outer_run(&run, &journal);
  return run;
}
