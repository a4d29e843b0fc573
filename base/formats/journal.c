#include "base/formats/journal.h"
#include "base/array.h"
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/util.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool identify(JournalFile *file) {
  struct stat status;
  if (fstat(file->descriptor, &status) != 0) return false;
  file->device = (json_int_t)status.st_dev;
  file->inode = (json_int_t)status.st_ino;
  return true;
}

static bool is_file(const JournalFile *file, const struct stat *status) {
  return file->device == (json_int_t)status->st_dev && file->inode == (json_int_t)status->st_ino;
}

bool journal_has_log(const Journal *journal) {
  struct stat status;
  return fstat(journal->log.descriptor, &status) == 0 && is_file(&journal->log, &status);
}

/* Opens the journal through this process's descriptor, or else through the owner's. Either may be
 * gone: Python closes descriptors in the processes that it starts, and a process may outlive the
 * owner. */
static int open_journal(const Journal *journal, int flags) {
  const long holders[] = {getpid(), journal->owner};
  int descriptor = -1;
  for (size_t i = 0; descriptor < 0 && i < COUNT_OF(holders); i++) {
    char *path = os_path_to_descriptor(holders[i], journal->file.descriptor);
    struct stat status;
    if (stat(path, &status) == 0 && is_file(&journal->file, &status))
      descriptor = open(path, flags | O_CLOEXEC);
    free(path);
  }
  return descriptor;
}

static FILE *open_for_reading(const Journal *journal) {
  int descriptor = open_journal(journal, O_RDONLY);
  return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

/* `ulimit -f` holds for a file in memory too, and writing past it would kill the program. */
static bool has_room(int descriptor, size_t length) {
  struct stat status;
  struct rlimit limit;
  return fstat(descriptor, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         (rlim_t)status.st_size + length <= limit.rlim_cur;
}

/* Takes `entry` over. One write keeps the entries of several processes apart, and the line break
 * before it ends whatever a killed writer left half done. */
static bool append(const Journal *journal, json_t *entry) {
  char *text = json_dumps(entry, JSON_COMPACT), *line = emu_format("\n%s\n", text ? text : "");
  int descriptor = open_journal(journal, O_WRONLY | O_APPEND);
  size_t length = strlen(line);
  bool written = has_room(descriptor, length) && write(descriptor, line, length) == (ssize_t)length;
  if (descriptor >= 0) close(descriptor);
  free(line);
  free(text);
  json_decref(entry);
  return written;
}

/* Paths need not be UTF-8, which JSON's strings are, so they travel in variables of their own. */
static const char *const path_variables[] = {JOURNAL_VARIABLE "_JSON", JOURNAL_VARIABLE "_SARIF",
                                             JOURNAL_VARIABLE "_DIRECTORY"};
#define LAYOUT "[iiII iII bbbb]"

static void export_journal(const Journal *journal) {
  const JournalFile *file = &journal->file, *log = &journal->log;
  json_t *json =
      json_pack(LAYOUT, journal->owner, file->descriptor, file->device, file->inode,
                log->descriptor, log->device, log->inode, journal->is_supervised,
                journal->must_check, journal->leaks_are_errors, journal->failed_calls_are_errors);
  char *text = json_dumps(json, JSON_COMPACT);
  setenv(JOURNAL_VARIABLE, text ? text : "", true);
  free(text);
  json_decref(json);
  const char *paths[] = {journal->json, journal->sarif, journal->directory};
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    (void)(paths[i] ? setenv(path_variables[i], paths[i], true) : unsetenv(path_variables[i]));
}

/* The notice has the form of an environment: NAME=VALUE, with a zero byte after each. */
static void post_variables(const Journal *journal) {
  const char *names[] = {JOURNAL_VARIABLE, path_variables[0], path_variables[1], path_variables[2],
                         "CUEMU_OPTIONS"};
  char *text = NULL;
  size_t size = 0;
  FILE *notice = open_memstream(&text, &size);
  if (!notice) return;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *value = getenv(names[i]);
    if (value) fprintf(notice, "%s=%s%c", names[i], value, '\0');
  }
  if (fclose(notice) == 0 && has_room(journal->file.descriptor, size)) os_post_notice(text, size);
  free(text);
}

void journal_restore_variables(void) {
  FILE *notice = getenv(JOURNAL_VARIABLE) ? NULL : os_open_notice();
  if (!notice) return;
  char *entry = NULL;
  for (size_t size = 0; getdelim(&entry, &size, '\0', notice) > 0;) {
    char *value = entry;
    const char *name = strsep(&value, "=");
    if (value) setenv(name, value, false);
  }
  free(entry);
  fclose(notice);
}

void journal_leave(void) { setenv(JOURNAL_VARIABLE, "", true); }

bool journal_create(Journal *journal) {
  journal->owner = getpid();
  journal->file.descriptor = os_inherited_file_in_memory();
  identify(&journal->log);
  if (!identify(&journal->file) || !append(journal, json_object())) return false;
  export_journal(journal);
  post_variables(journal);
  return true;
}

bool journal_join(Journal *journal) {
  const char *text = getenv(JOURNAL_VARIABLE);
  json_t *json = text ? json_loads(text, 0, NULL) : NULL;
  Journal found = {0};
  bool is_valid =
      json_unpack(json, LAYOUT, &found.owner, &found.file.descriptor, &found.file.device,
                  &found.file.inode, &found.log.descriptor, &found.log.device, &found.log.inode,
                  &found.is_supervised, &found.must_check, &found.leaks_are_errors,
                  &found.failed_calls_are_errors) == 0;
  json_decref(json);
  int descriptor = is_valid ? open_journal(&found, O_WRONLY) : -1;
  if (descriptor < 0) return false;
  close(descriptor);
  const char **paths[] = {&found.json, &found.sarif, &found.directory};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    const char *path = getenv(path_variables[i]);
    *paths[i] = path ? emu_format("%s", path) : NULL;
  }
  *journal = found;
  return true;
}

bool journal_add_report(const Journal *journal, const char *process, const json_t *report,
                        bool is_shown, bool has_failed) {
  size_t shown = is_shown ? json_array_size(json_object_get(report, "findings")) : 0;
  return append(journal, json_pack("{ss sO sI sb}", "process", process, "report", report, "shown",
                                   (json_int_t)shown, "failed", has_failed));
}

void journal_add_finding(const Journal *journal, const char *process, const json_t *finding) {
  append(journal, json_pack("{ss sO}", "process", process, "finding", finding));
}

static json_t *findings_of(const json_t *entry) {
  return json_object_get(json_object_get(entry, "report"), "findings");
}

static void take_entry(json_t *latest, json_t *entry) {
  const char *process = json_string_value(json_object_get(entry, "process"));
  json_t *finding = json_object_get(entry, "finding");
  if (finding)
    json_array_append(findings_of(json_object_get(latest, process)), finding);
  else if (process)
    json_object_set(latest, process, entry);
}

/* A process enters a whole report after each launch that found something, so parsing them all would
 * take ever longer. An entry that a later report replaces keeps only its process's place in the
 * order. `replaced` holds the processes that have such a report. */
static json_t *parse_unless_replaced(const char *line, json_t *replaced) {
  char process[64];
  if (sscanf(line, "{\"process\":\"%63[^\"]", process) != 1) return NULL;
  if (json_object_get(replaced, process)) return json_pack("{ss}", "process", process);
  json_t *entry = json_loads(line, 0, NULL);
  if (json_object_get(entry, "report")) json_object_set_new(replaced, process, json_true());
  return entry;
}

/* Each process's last report, with the findings that it has made since. */
static json_t *latest_entries(const Journal *journal) {
  ARRAY_OF(char *) lines = {0};
  FILE *file = open_for_reading(journal);
  char *line = NULL;
  for (size_t size = 0; file && getline(&line, &size, file) > 0; line = NULL)
    ARRAY_APPEND(&lines, line);
  free(line);
  if (file) fclose(file);
  json_t *backwards = json_array(), *replaced = json_object(), *latest = json_object();
  for (size_t i = lines.count; i-- > 0; free(lines.items[i]))
    json_array_append_new(backwards, parse_unless_replaced(lines.items[i], replaced));
  for (size_t i = json_array_size(backwards); i-- > 0;)
    take_entry(latest, json_array_get(backwards, i));
  ARRAY_CLEAR(&lines);
  json_decref(backwards);
  json_decref(replaced);
  return latest;
}

JournalTotal journal_total(const Journal *journal) {
  JournalTotal total = {NULL, json_array(), false};
  json_t *latest = latest_entries(journal), *entry;
  const char *process;
  json_object_foreach(latest, process, entry) {
    const json_t *findings = findings_of(entry);
    for (size_t i = json_integer_value(json_object_get(entry, "shown"));
         i < json_array_size(findings); i++)
      json_array_append_new(total.unshown, json_deep_copy(json_array_get(findings, i)));
    total.has_failed |= json_is_true(json_object_get(entry, "failed"));
    json_t *report = json_object_get(entry, "report");
    if (total.report)
      report_merge(total.report, report);
    else
      total.report = json_incref(report);
  }
  if (total.report) report_sort(total.report);
  json_decref(latest);
  return total;
}

void journal_total_clear(JournalTotal *total) {
  json_decref(total->report);
  json_decref(total->unshown);
}
