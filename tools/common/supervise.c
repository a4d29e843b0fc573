#include "tools/common/supervise.h"
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/output.h"
#include "tools/common/process_tree.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Journal outer;
static bool has_outer;

void supervise_leave_outer_run(void) {
  journal_restore_variables();
  has_outer = journal_join(&outer);
  journal_leave();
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

static ReportFiles files_of(const Journal *journal) {
  return (ReportFiles){journal->json, journal->sarif, journal->directory};
}

static void conclude(Supervised *run, const Journal *journal, bool is_complete, FILE *log) {
  JournalTotal total = journal_total(journal);
  if (total.report) {
    run->report = json_incref(total.report);
    if (!is_complete) json_object_set_new(run->report, "complete", json_false());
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
  TreeEnding ending = run_process_tree(command);
  int status = ending.status;
  Supervised run = {.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
  run.status = run.signal ? 128 + run.signal : WEXITSTATUS(status);
  if (ending.left_running)
    fprintf(log, "cuemu: note: the program left %u process%s running in the background\n",
            ending.left_running, ending.left_running == 1 ? "" : "es");
  conclude(&run, &journal, !run.signal && !ending.left_running, log);
  tell_outer_run(&run, &journal);
  return run;
}
