#include "tools/compare/groups.h"
#include "tools/recording/fields.h"
#include <math.h>

#define SMALL_ERROR 1e-3

/* What the emulator's reruns show of a column, or of the number of lines. */
typedef enum {
  NOT_TRIED_YET,
  CANNOT_TRY, /* There are two recordings, or the reruns went another way. */
  STEADY,
  AS_THEIRS, /* It is steady, and like the other side's. */
  VARYING
} Evidence;

typedef struct {
  const char *kind, *reason;
  bool is_judged;
} Excuse;

void excuse_output(OutputVerdict *verdict, const char *kind, const char *reason) {
  json_object_set_new_nocheck(verdict->excuses, reason, json_string(kind));
}

static void note(OutputVerdict *verdict, Excuse excuse, const Line *line) {
  g_autofree char *reason =
      excuse.is_judged ? g_strdup(excuse.reason)
                       : g_strdup_printf("the output '%.100s' %s", line->text, excuse.reason);
  excuse_output(verdict, excuse.kind, reason);
}

static int compare_numbers(const void *left, const void *right) {
  const Number *a = *(const Number *const *)left, *b = *(const Number *const *)right;
  int order = (a->value > b->value) - (a->value < b->value);
  /* Long integers can be equal as doubles. */
  return order ? order : strncmp(a->text, b->text, MIN(a->length, b->length));
}

static GPtrArray *sorted_column(const GPtrArray *lines, guint column) {
  GPtrArray *numbers = g_ptr_array_new();
  for (guint i = 0; i < lines->len; i++)
    g_ptr_array_add(numbers, (void *)number_at(lines->pdata[i], column));
  g_ptr_array_sort(numbers, compare_numbers);
  return numbers;
}

static bool columns_are_alike(const Tolerance *tolerance, const GPtrArray *one,
                              const GPtrArray *other, guint column) {
  if (one->len != other->len) return false;
  g_autoptr(GPtrArray) a = sorted_column(one, column);
  g_autoptr(GPtrArray) b = sorted_column(other, column);
  for (guint i = 0; i < a->len; i++)
    if (!numbers_are_alike(tolerance, a->pdata[i], b->pdata[i])) return false;
  return true;
}

static Evidence without_trials(const Comparison *comparison) {
  return comparison->trials && !comparison->trials->count ? NOT_TRIED_YET : CANNOT_TRY;
}

static Evidence evidence_on_column(const Comparison *comparison, const Group *group, guint column) {
  const Tolerance *tolerance = &comparison->sides.tolerance;
  if (group->trials->len < 2) return without_trials(comparison);
  const GPtrArray *first = group->trials->pdata[0];
  /* Changes that are only rounding are ignored here. They come from the order of sums, and cannot
   * explain a larger difference. */
  for (guint i = 1; i < group->trials->len; i++)
    if (!columns_are_alike(&(Tolerance){0}, first, group->trials->pdata[i], column)) return VARYING;
  return columns_are_alike(tolerance, first, group->theirs, column) ? AS_THEIRS : STEADY;
}

static bool may_be_timing(const Group *group, const Number *theirs, const Number *ours) {
  return group->sources & PRINTED_WITH_CLOCK ||
         (group->sources & PRINTED_BY_HOST && wording_of(ours) && wording_of(theirs));
}

static Excuse as_timing(const Group *group, Evidence evidence, const Number *ours) {
  Wording wording = wording_of(ours);
  if (evidence == VARYING && wording)
    return (Excuse){TOLERATED, "timings in the output vary between the emulator's own runs too",
                    true};
  if (evidence == VARYING)
    return (Excuse){NOT_COMPARABLE, "follows from the clock, and varies from run to run", false};
  if (wording <= (group->sources & PRINTED_WITH_CLOCK ? NO_TIMING : COUNT_OR_RATE))
    return (Excuse){0};
  if (evidence == CANNOT_TRY)
    return (Excuse){NOT_COMPARABLE, "differs in what looks like a timing", false};
  bool is_coarse = ours->digits <= 1 && (ours->value < 1 || wording == TIMING_BY_UNIT);
  if (evidence != NOT_TRIED_YET && is_coarse)
    return (Excuse){NOT_COMPARABLE, "differs in what may be a timing with too few digits to vary",
                    false};
  return (Excuse){0};
}

static Excuse as_reordered(Evidence evidence) {
  if (evidence == VARYING || evidence == AS_THEIRS)
    return (Excuse){NOT_COMPARABLE,
                    "follows from the order of atomics, and varies between the "
                    "emulator's own schedules too",
                    false};
  if (evidence == CANNOT_TRY)
    return (Excuse){UNDECIDED, "differs, and may follow from the order of atomics", false};
  return (Excuse){0};
}

static bool may_be_rounded(const Comparison *comparison, const Number *theirs, const Number *ours) {
  return comparison->saw_rounding && (ours->last_place || theirs->last_place);
}

static Excuse as_rounded(const Group *group, Evidence evidence, const Number *theirs,
                         const Number *ours) {
  if (evidence == AS_THEIRS)
    return (Excuse){TOLERATED, "numbers in the output follow from the rounding that was tolerated",
                    true};
  /* A trial loads the other side's memory, so the host should then print the other side's numbers.
   * A kernel prints its own results before they are replaced, so its lines may still differ. */
  if (evidence != CANNOT_TRY && group->sources & PRINTED_BY_HOST) return (Excuse){0};
  bool is_small_error =
      fmax(fabs(ours->value), fabs(theirs->value)) < SMALL_ERROR &&
      g_regex_match_simple("(?i)err|diff|residual", ours->line->shape, G_REGEX_RAW, 0);
  if (!is_small_error && !differ_in_last_place(theirs, ours)) return (Excuse){0};
  return (Excuse){NOT_COMPARABLE, "differs by so little that rounding may be the cause", false};
}

static Excuse excuse_number(const Comparison *comparison, const Group *group, Evidence evidence,
                            const Number *theirs, const Number *ours) {
  Excuse excuse = {0};
  if (theirs->is_address && ours->is_address)
    return (Excuse){NOT_COMPARABLE, "differs in what looks like an address", false};
  if (may_be_timing(group, theirs, ours)) excuse = as_timing(group, evidence, ours);
  if (!excuse.kind && may_be_rounded(comparison, theirs, ours))
    excuse = as_rounded(group, evidence, theirs, ours);
  if (!excuse.kind && (group->sources & PRINTED_WITH_ATOMICS || comparison->saw_reordering))
    excuse = as_reordered(evidence);
  return excuse;
}

static void differ(OutputVerdict *verdict, const Group *group, const Line *theirs,
                   const Line *ours) {
  verdict->differs = true;
  verdict->theirs = theirs;
  verdict->ours = ours;
  verdict->uses_atomics = group->sources & PRINTED_WITH_ATOMICS;
}

/* Returns whether some of its numbers were excused. One entry stands for the whole column. */
static bool judge_column(OutputVerdict *verdict, const Group *group, guint column) {
  const Comparison *comparison = verdict->comparison;
  g_autoptr(GPtrArray) their_column = sorted_column(group->theirs, column);
  g_autoptr(GPtrArray) our_column = sorted_column(group->ours, column);
  Evidence evidence = evidence_on_column(comparison, group, column);
  const char *noted = NULL;
  for (guint i = 0; i < our_column->len && !verdict->differs; i++) {
    const Number *theirs = their_column->pdata[i], *ours = our_column->pdata[i];
    if (numbers_are_alike(&comparison->sides.tolerance, theirs, ours)) continue;
    Excuse excuse = excuse_number(comparison, group, evidence, theirs, ours);
    if (excuse.kind && excuse.reason != noted) note(verdict, excuse, ours->line);
    if ((noted = excuse.reason)) continue;
    differ(verdict, group, theirs->line, ours->line);
    verdict->may_vary = verdict->uses_atomics || may_be_timing(group, theirs, ours) ||
                        (evidence == NOT_TRIED_YET && may_be_rounded(comparison, theirs, ours));
  }
  return noted != NULL;
}

static int compare_rows(const void *left, const void *right, void *excused) {
  const Line *a = *(const Line *const *)left, *b = *(const Line *const *)right;
  int order = 0;
  for (guint i = 0; !order && i < a->numbers->len; i++)
    if (!((const bool *)excused)[i])
      order =
          compare_numbers(&(const Number *){number_at(a, i)}, &(const Number *){number_at(b, i)});
  return order;
}

static bool has_line(const GPtrArray *lines, const Line *line) {
  for (guint i = 0; i < lines->len; i++)
    if (strcmp(((const Line *)lines->pdata[i])->masked, line->masked) == 0) return true;
  return false;
}

/* Atomics explain other combinations of the same numbers only if our line is not printed under
 * every schedule. */
static void judge_other_rows(OutputVerdict *verdict, const Group *group, const Line *theirs,
                             const Line *ours) {
  bool uses_atomics = group->sources & PRINTED_WITH_ATOMICS, varies = false;
  for (guint i = 0; i < group->trials->len; i++) varies |= !has_line(group->trials->pdata[i], ours);
  if (uses_atomics && varies) {
    excuse_output(verdict, ORDER_DEPENDENT,
                  "the output holds the same numbers, which atomics handed to other threads");
  } else if (uses_atomics && !group->trials->len &&
             without_trials(verdict->comparison) == CANNOT_TRY) {
    note(verdict, as_reordered(CANNOT_TRY), ours);
  } else {
    differ(verdict, group, theirs, ours);
    verdict->may_vary = uses_atomics;
  }
}

/* Each column has matched as a set of numbers. This checks that the numbers are also combined into
 * the same lines. */
static void judge_rows(OutputVerdict *verdict, const Group *group, bool *excused) {
  g_ptr_array_sort_with_data(group->theirs, compare_rows, excused);
  g_ptr_array_sort_with_data(group->ours, compare_rows, excused);
  for (guint row = 0; row < group->ours->len; row++) {
    const Line *theirs = group->theirs->pdata[row], *ours = group->ours->pdata[row];
    for (guint i = 0; i < ours->numbers->len; i++) {
      if (excused[i] || numbers_are_alike(&verdict->comparison->sides.tolerance,
                                          number_at(theirs, i), number_at(ours, i)))
        continue;
      judge_other_rows(verdict, group, theirs, ours);
      return;
    }
  }
}

static Evidence evidence_on_count(const Comparison *comparison, const Group *group) {
  if (group->trials->len < 2) return group->theirs->len ? without_trials(comparison) : STEADY;
  for (guint i = 0; i < group->trials->len; i++)
    if (((const GPtrArray *)group->trials->pdata[i])->len != group->ours->len) return VARYING;
  return STEADY;
}

static void judge_count(OutputVerdict *verdict, const Group *group) {
  bool we_have_more = group->ours->len > group->theirs->len;
  const GPtrArray *more = we_have_more ? group->ours : group->theirs;
  const Line *extra = more->pdata[more->len - 1];
  Excuse excuse = group->sources & PRINTED_WITH_ATOMICS && !(group->sources & PRINTED_BY_HOST)
                      ? as_reordered(evidence_on_count(verdict->comparison, group))
                      : (Excuse){0};
  if (excuse.kind) {
    note(verdict, excuse, extra);
    return;
  }
  differ(verdict, group, we_have_more ? NULL : extra, we_have_more ? extra : NULL);
  verdict->may_vary = verdict->uses_atomics;
}

void judge_group(OutputVerdict *verdict, const Group *group) {
  if (group->ours->len != group->theirs->len) judge_count(verdict, group);
  if (group->ours->len != group->theirs->len || !group->ours->len) return;
  guint columns = ((const Line *)group->ours->pdata[0])->numbers->len;
  g_autofree bool *excused = g_new0(bool, columns);
  for (guint i = 0; i < columns && !verdict->differs; i++)
    excused[i] = judge_column(verdict, group, i);
  if (!verdict->differs) judge_rows(verdict, group, excused);
}
