/* journal.h: where all the processes of one run leave their findings. The tools use this too.
 *
 * The journal is a file in memory, with a line of JSON per entry. Its owner is `cuemu run`, or else
 * the first process with cuemu's runtime; descendants find it through CUEMU_JOURNAL. A finding is
 * entered as soon as it is made, so it outlives its process, however that ends. */
#ifndef CUEMU_JOURNAL_H
#define CUEMU_JOURNAL_H
#include <jansson.h>
#include <stdbool.h>

/* A file descriptor in the owner's process, with the device and inode that identify its file. */
typedef struct {
  int descriptor;
  json_int_t device, inode;
} JournalFile;

typedef struct {
  /* The owner sets these. */
  const char *json, *sarif;    /* absolute paths for the whole run's report, or NULL */
  const char *directory;       /* the base of SARIF's paths */
  int is_supervised;           /* the owner is a tool, which prints the summary */
  int must_check;              /* --fast is overruled */
  int leaks_are_errors;        /* compute-sanitizer's --leak-check full */
  int failed_calls_are_errors; /* compute-sanitizer's --report-api-errors */
  JournalFile log;             /* where findings are printed */
  /* journal_create sets these. */
  int owner;
  JournalFile file;
} Journal;

/* Makes this process the owner. False, with errno, on failure. */
bool journal_create(Journal *journal);
/* If a script has cleared the environment, this brings back the variables that the nearest owner
 * among the ancestors had set: those of its journal, and CUEMU_OPTIONS. */
void journal_restore_variables(void);
/* Keeps the processes that this one starts from joining an ancestor's journal. */
void journal_leave(void);
/* Finds an ancestor's journal. False if there is none, or it is out of reach. */
bool journal_join(Journal *journal);
/* False if this process has closed or redirected the log. */
bool journal_has_log(const Journal *journal);

/* Enters a process's whole report so far, which replaces its earlier entries. `is_shown` says that
 * its findings have been printed to the log, and `has_failed` that cuemu itself has failed. Returns
 * false if the entry cannot be written. */
bool journal_add_report(const Journal *journal, const char *process, const json_t *report,
                        bool is_shown, bool has_failed);
/* One more finding, not yet printed. */
void journal_add_finding(const Journal *journal, const char *process, const json_t *finding);

typedef struct {
  json_t *report;  /* of all processes; NULL if none has made an entry */
  json_t *unshown; /* an array of the findings that never reached the log */
  bool has_failed;
} JournalTotal;

JournalTotal journal_total(const Journal *journal);
void journal_total_clear(JournalTotal *total);

#define JOURNAL_VARIABLE "CUEMU_JOURNAL"

#endif
