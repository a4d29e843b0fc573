/* The report is built as JSON, and the text is printed from that. `cuemu explore` and `cuemu merge`
 * print saved reports the same way.
 *
 * Each process prints its own findings. The journal's owner adds the summary and saves the files of
 * the whole run; until then, whoever finds something brings those files up to date. */
#include "emu/report/report.h"
#include "base/os.h"
#include "base/output.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/report/doubts.h"
#include "emu/report/listener.h"
#include "emu/report/selection.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Journal report_journal;

static ReportFiles own_files; /* those that were asked of this process alone */
static char *process;         /* its name in the journal */
static char *executable;
static FILE *log_stream;
static bool is_forked, is_finished, has_found, has_missed_log;
static atomic_bool is_quiet, has_taker, has_unprinted, has_unsaved;
static uint64_t leaked_bytes;

static bool is_owner(void) { return report_journal.owner == getpid(); }

static ReportFiles run_files(void) {
  return (ReportFiles){report_journal.json, report_journal.sarif, report_journal.directory};
}

static FILE *current_log(void) {
  bool has_log = journal_has_log(&report_journal);
  has_missed_log |= !has_log;
  if (!has_log || report_journal.log.descriptor == STDERR_FILENO) return stderr;
  if (!log_stream) log_stream = fdopen(report_journal.log.descriptor, "w");
  return log_stream ? log_stream : stderr;
}

static void add_coverage(json_t *report) {
  json_t *disabled = emu_options.disabled ? json_array() : NULL;
  EACH_BIT(kind, emu_options.disabled) report_add_name(disabled, kind_tag(kind));
  if (disabled) json_object_set_new(report, "disabled", disabled);
  if (emu_options.kernels) json_object_set_new(report, "kernels", selection_json());
  json_object_set_new(report, "schedules", doubts_json());
  if (leaked_bytes)
    json_object_set_new(report, "leaked_bytes", json_integer((json_int_t)leaked_bytes));
}

static json_t *own_report(bool is_complete) {
  size_t count, suppressed;
  Finding **findings = findings_list(&count, &suppressed);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) json_array_append_new(list, finding_as_json(findings[i]));
  free((void *)findings);
  json_t *seed =
      emu_options.seed == NO_SEED ? json_null() : json_integer((json_int_t)emu_options.seed);
  json_t *report = json_pack("{si so ss so sb sb so sI}", "format", REPORT_FORMAT, "executable",
                             json_text(executable), "schedule", schedule_name(emu_options.schedule),
                             "seed", seed, "checked", !emu_options.fast, "complete", is_complete,
                             "findings", list, "suppressed", (json_int_t)suppressed);
  add_coverage(report);
  return report;
}

/* The journal is out of reach if its owner has closed every descriptor. */
static JournalTotal total_or(json_t *own) {
  JournalTotal total = journal_total(&report_journal);
  if (!total.report) total.report = json_incref(own);
  return total;
}

static void save_interim(json_t *own) {
  report_save_interim(own, own_files);
  if (!report_journal.json && !report_journal.sarif) return;
  JournalTotal total = total_or(own);
  report_save_interim(total.report, run_files());
  journal_total_clear(&total);
}

static void enter_report(bool is_complete) {
  json_t *own = own_report(is_complete);
  journal_add_report(&report_journal, process, own, !has_missed_log, false);
  save_interim(own);
  json_decref(own);
}

/* ---- The start ---- */

/* A process keeps its number across exec, so the time is part of its name. */
static void name_process(void) {
  free(process);
  process = emu_format("%d.%llu", (int)getpid(), (unsigned long long)os_nanoseconds());
}

static const char *checked_path(const char *option, const char *of_the_run) {
  char *path = option ? absolute_path(option) : NULL;
  if (path && of_the_run && strcmp(path, of_the_run) == 0) {
    free(path);
    return NULL;
  }
  if (path) report_check_path(option);
  return path;
}

void report_prepare(void) {
  bool has_joined = journal_join(&report_journal);
  if (report_journal.must_check) emu_options.fast = false;
  executable = os_own_executable();
  own_files.json = checked_path(emu_options.json, report_journal.json);
  own_files.sarif = checked_path(emu_options.sarif, report_journal.sarif);
  own_files.directory = realpath(".", NULL);
  if (!has_joined) {
    report_journal = (Journal){.json = own_files.json,
                               .sarif = own_files.sarif,
                               .directory = own_files.directory,
                               .log = {.descriptor = STDERR_FILENO}};
    own_files = (ReportFiles){0};
    /* Without a journal, each process still reports for itself. */
    journal_create(&report_journal);
  }
  name_process();
  /* A process that never uses CUDA loses nothing, however it ends. */
  enter_report(true);
}

void report_start_afresh(void) {
  findings_forget();
  name_process();
  is_forked = true;
  has_unprinted = has_unsaved = has_found = has_missed_log = false;
  own_files = (ReportFiles){0};
}

void report_begin(void) {
  findings_lock();
  if (!is_finished && !has_found) enter_report(false);
  findings_unlock();
}

/* ---- While the program runs ---- */

/* A finding is added to its process's last report, and a forked child may have none yet. */
static void enter_empty_report(void) {
  json_t *own = own_report(false);
  json_array_clear(json_object_get(own, "findings"));
  journal_add_report(&report_journal, process, own, true, false);
  json_decref(own);
}

void report_enter(const Finding *finding) {
  if (!has_found) enter_empty_report();
  has_found = true;
  json_t *json = finding_as_json(finding);
  journal_add_finding(&report_journal, process, json);
  json_decref(json);
  has_unprinted = has_unsaved = true;
}

void report_count_leak(uint64_t bytes) { leaked_bytes += bytes; }

/* What the program has printed so far should come first. A forked child's buffer may hold its
 * parent's text, and a thread that holds the stream may be waiting for this one. */
static void flush_program_output(void) {
  if (is_forked || ftrylockfile(stdout) != 0) return;
  fflush(stdout);
  funlockfile(stdout);
}

/* Whether a failed call is ever checked shows only at the end, and its consequences go under it. */
static bool waits_for_its_cause(const Finding *finding) {
  return !is_finished && finding->cause == CAUSE_FAILED_CALL &&
         finding->kind == KIND_GLOBAL_UNINIT && !finding->follows;
}

static void print_findings(CountWording wording) {
  size_t count, suppressed;
  Finding **findings = findings_list(&count, &suppressed);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    Finding *finding = findings[i];
    if (wording == COUNT_ONLY ? finding->printed_count == finding->count : finding->printed_count)
      continue;
    if (waits_for_its_cause(finding)) continue;
    finding->printed_count = finding->count;
    json_array_append_new(list, finding_as_json(finding));
  }
  if (json_array_size(list)) report_print_findings(list, wording, current_log());
  json_decref(list);
  free((void *)findings);
}

void report_print_new(CountWording wording) {
  if (!has_unprinted) return;
  findings_lock();
  if (!is_finished) {
    flush_program_output();
    if (!is_quiet) print_findings(wording);
    enter_report(false);
  }
  has_unprinted = has_unsaved = false;
  findings_unlock();
}

void report_save_new(void) {
  if (!has_unsaved) return;
  findings_lock();
  json_t *own = own_report(false);
  if (!is_finished) save_interim(own);
  json_decref(own);
  has_unsaved = false;
  findings_unlock();
}

/* ---- For a notebook or a test runner ---- */

void report_keep_quiet(void) { is_quiet = has_taker = true; }

json_t *report_take_findings(void) {
  findings_lock();
  has_taker = true;
  size_t count, suppressed;
  Finding **findings = findings_list(&count, &suppressed);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    if (findings[i]->taken_count == findings[i]->count) continue;
    json_t *json = finding_as_json(findings[i]);
    uint64_t since =
        finding_shown_count(findings[i], findings[i]->count - findings[i]->taken_count);
    json_object_set_new(json, "count", json_integer((json_int_t)since));
    json_array_append_new(list, json);
    findings[i]->taken_count = findings[i]->printed_count = findings[i]->count;
  }
  free((void *)findings);
  findings_unlock();
  return list;
}

static bool are_errors_taken(void) {
  size_t count, suppressed;
  Finding **findings = findings_list(&count, &suppressed);
  bool are_taken = has_taker;
  for (size_t i = 0; i < count; i++)
    if (findings[i]->severity == SEVERITY_ERROR)
      are_taken &= findings[i]->taken_count == findings[i]->count;
  free((void *)findings);
  return are_taken;
}

/* ---- The end ---- */

static int status_of(const json_t *report, bool has_failed) {
  return has_failed ? EXIT_CUEMU_FAILURE : report_count(report, "error") ? EXIT_FINDINGS : 0;
}

static int conclude_run(JournalTotal total, bool has_failed) {
  /* If the program has redirected its own standard error, that is where they belong. */
  if (!has_missed_log) report_print_findings(total.unshown, COUNT_FINAL, stderr);
  report_print_summary(total.report, stderr);
  has_failed |= !report_check_patterns(total.report, stderr);
  has_failed |= !report_save_final(total.report, run_files());
  int status = status_of(total.report, has_failed || total.has_failed);
  journal_total_clear(&total);
  return status;
}

static bool owner_has_gone(void) { return kill(report_journal.owner, 0) != 0; }

static int conclude(json_t *own, bool has_failed) {
  bool is_entered = journal_add_report(&report_journal, process, own, !has_missed_log, has_failed);
  /* A journal that lacks this process's last report must not decide the exit status. */
  if (is_owner() || owner_has_gone())
    return conclude_run(is_entered ? total_or(own) : (JournalTotal){.report = json_incref(own)},
                        has_failed);
  if (!report_journal.is_supervised || has_missed_log || !is_entered)
    report_print_summary(own, stderr);
  /* A profiler gives the status itself. For one rank's, mpirun would kill the others unreported. */
  bool is_profiled = emu_options.timeline && report_journal.must_check && is_entered;
  return is_profiled && !has_failed ? 0 : status_of(own, has_failed);
}

int report_finish(Ending ending) {
  findings_finish();
  findings_lock();
  is_finished = true;
  if (ending.is_bystander && !has_found && !ending.has_failed) {
    findings_unlock();
    return 0;
  }
  json_t *own = own_report(ending.is_complete);
  print_findings(COUNT_FINAL);
  print_findings(COUNT_ONLY);
  bool is_judged = are_errors_taken();
  findings_unlock();
  if (!ending.is_bystander) TELL_LISTENERS(reports, own);
  bool has_failed = !report_save_final(own, own_files) || ending.has_failed || listener_failed;
  int status = conclude(own, has_failed);
  json_decref(own);
  return status == EXIT_FINDINGS && is_judged ? 0 : status;
}
