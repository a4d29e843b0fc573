#include "emu/report/finding.h"
#include "base/array.h"
#include "base/run_options.h"
#include "emu/report/consequences.h"
#include "emu/report/listener.h"
#include "emu/report/report.h"
#include "emu/report/suppress.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Recursive, so that a failure in the middle of describing a finding can still report the others.
 */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static ARRAY_OF(Finding *) findings;
static bool finished;
static _Thread_local Finding *last_counted;

static bool same_text(const char *a, const char *b) {
  return a == b || (a && b && strcmp(a, b) == 0);
}

static bool has_lines(const Finding *finding, const Place *first, const Place *second) {
  const Place *own = finding->places;
  if (finding->key_places != (second ? 2U : 1U)) return false;
  if (!second) return place_same_line(own, first);
  return (place_same_line(own, first) && place_same_line(own + 1, second)) ||
         (place_same_line(own, second) && place_same_line(own + 1, first));
}

static int compare_dims(CuemuDim a, CuemuDim b) {
  return a.z != b.z ? three_way(a.z, b.z) : a.y != b.y ? three_way(a.y, b.y) : three_way(a.x, b.x);
}

static bool comes_before(const Place *a, const Place *b) {
  int order = three_way(a->serial, b->serial);
  if (!order) order = compare_dims(a->block, b->block);
  return (order ? order : compare_dims(a->thread, b->thread)) < 0;
}

static void forget_texts(Finding *finding) {
  free(finding->message);
  free(finding->advice);
  free(finding->explanation);
  json_decref(finding->evidence);
  finding->help = finding->message = finding->advice = finding->explanation = NULL;
  finding->evidence = NULL;
  finding->cause = CAUSE_UNKNOWN;
  finding->span = (RaceSpan){0};
  finding->wait = (WaitSpan){0};
  finding->mistake = (Mistake){0};
  finding->memory = NULL;
  for (unsigned i = 0; i < finding->place_count; i++) {
    free(finding->places[i].label);
    free(finding->places[i].note);
  }
}

static Finding *find(FindingKind kind, Severity severity, const Place *first, const Place *second,
                     const char *variable) {
  for (size_t i = findings.count; i-- > 0;) {
    Finding *finding = findings.items[i];
    /* The host's side of a stream race knows no names. */
    bool is_unnamed = kind == KIND_STREAM_RACE && (!finding->variable || !variable);
    if (finding->kind == kind && finding->severity == severity &&
        has_lines(finding, first, second) && (is_unnamed || same_text(finding->variable, variable)))
      return finding;
  }
  return NULL;
}

static bool is_suppressed(FindingKind kind, const Place *place) {
  for (uint32_t i = 0; place && i < place->frame_count; i++)
    if (suppressions_match(kind, place->frames[i])) return true;
  return place && suppressions_match(kind, place_site(place));
}

/* For `array[0] = 1` on the host, Numba has a whole block store that value. */
static bool is_in_numba(const Place *place) {
  uint32_t both = SITE_LIBRARY | SITE_PYTHON;
  return (place_site(place)->flags & both) == both;
}

static bool tells_more(const Finding *finding, const Place *first, unsigned rank) {
  return rank != finding->rank ? rank > finding->rank : comes_before(first, finding->places);
}

Finding *finding_open(FindingKind kind, Severity severity, Place first, const Place *second,
                      const char *variable) {
  return finding_open_ranked(kind, severity, first, second, variable, 0);
}

Finding *finding_open_ranked(FindingKind kind, Severity severity, Place first, const Place *second,
                             const char *variable, unsigned rank) {
  last_counted = NULL;
  if (emu_options.disabled >> kind & 1) return NULL;
  if (severity == SEVERITY_WARNING && second && is_in_numba(&first) && is_in_numba(second))
    return NULL;
  if (kind == KIND_LEAK && report_journal.leaks_are_errors) severity = SEVERITY_ERROR;
  pthread_mutex_lock(&lock);
  Finding *finding = finished ? NULL : find(kind, severity, &first, second, variable);
  last_counted = finding;
  if (finding) finding->count++;
  if (finding && variable) finding->variable = variable;
  if (finding) TELL_LISTENERS(occurred, finding);
  if (finished || (finding && !tells_more(finding, &first, rank))) {
    pthread_mutex_unlock(&lock);
    return NULL;
  }
  if (!finding) {
    last_counted = finding = emu_alloc(sizeof *finding);
    ARRAY_APPEND(&findings, finding);
    *finding = (Finding){.kind = kind,
                         .severity = severity,
                         .variable = variable,
                         .count = 1,
                         .number = findings.count - 1,
                         .suppressed = is_suppressed(kind, &first) || is_suppressed(kind, second)};
  }
  forget_texts(finding);
  finding->rank = rank;
  finding->places[0] = first;
  if (second) finding->places[1] = *second;
  finding->place_count = finding->key_places = second ? 2 : 1;
  finding->kernel = first.has_thread               ? first.task
                    : second && second->has_thread ? second->task
                                                   : NULL;
  if (finding->count == 1) TELL_LISTENERS(occurred, finding);
  return finding;
}

Finding *finding_last_counted(void) { return last_counted; }

void finding_add_occurrences(Finding *finding, uint64_t count) {
  pthread_mutex_lock(&lock);
  if (!finished) finding->count += count;
  pthread_mutex_unlock(&lock);
}

void finding_explain(Finding *finding, Cause cause, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  free(finding->explanation);
  finding->explanation = emu_format_list(format, arguments);
  finding->cause = cause;
  va_end(arguments);
}

void finding_advise(Finding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *advice = emu_format_list(format, arguments);
  free(finding->advice);
  finding->help = finding->advice = advice;
  va_end(arguments);
}

Place *finding_add_note(Finding *finding, Place place, const char *note) {
  if (finding->place_count == MAX_PLACES) abort();
  place.note = emu_format("%s", note);
  finding->places[finding->place_count] = place;
  return &finding->places[finding->place_count++];
}

void finding_close(Finding *finding) {
  if (!finding->is_in_journal && !finding->suppressed) report_enter(finding);
  finding->is_in_journal = true;
  TELL_LISTENERS(described, finding);
  pthread_mutex_unlock(&lock);
}

static int compare_places(const Place *a, const Place *b) {
  const CuemuSite *one = place_site(a), *other = place_site(b);
  int order = strcmp(one->file->name, other->file->name);
  if (!order) order = three_way(one->line, other->line);
  return order ? order : three_way(one->column, other->column);
}

static int compare_findings(const void *left, const void *right) {
  const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
  int order = three_way(a->severity, b->severity);
  if (!order) order = compare_places(a->places, b->places);
  if (!order) order = three_way(a->kind, b->kind);
  if (!order) order = compare_places(a->places + a->key_places - 1, b->places + b->key_places - 1);
  return order ? order : strcmp(a->message, b->message);
}

static bool is_outranked(const Finding *finding) {
  const Place *second = finding->key_places == 2 ? finding->places + 1 : NULL;
  return finding->severity == SEVERITY_WARNING &&
         find(finding->kind, SEVERITY_ERROR, finding->places, second, finding->variable);
}

void findings_lock(void) { pthread_mutex_lock(&lock); }
void findings_unlock(void) { pthread_mutex_unlock(&lock); }

void findings_finish(void) {
  pthread_mutex_lock(&lock);
  finished = true;
  pthread_mutex_unlock(&lock);
}

void findings_forget(void) {
  lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  findings.count = 0;
}

Finding **findings_list(size_t *count, size_t *suppressed) {
  Finding **shown = emu_alloc(findings.count * sizeof(Finding *));
  *count = *suppressed = 0;
  for (size_t i = 0; i < findings.count; i++) {
    if (!findings.items[i]->message || is_outranked(findings.items[i])) continue;
    if (findings.items[i]->suppressed)
      ++*suppressed;
    else
      shown[(*count)++] = findings.items[i];
  }
  qsort((void *)shown, *count, sizeof(Finding *), compare_findings);
  link_consequences(shown, *count);
  return shown;
}
