/* Threads are deterministic but for the values that they read. A plain read that is in no race
 * gets the same value whenever the same things happen before it. So the first place where two
 * schedules differ is a race, a pair of atomics that nothing orders and that do not commute, or one
 * of the doubts of base/doubts.h. One run that has none of these therefore stands for all, and
 * under weak memory too, since no read has a choice. Otherwise search.c tries the atomics' orders.
 */
#include "tools/verify/verification.h"
#include "base/doubts.h"
#include "tools/verify/search.h"
#include <string.h>
#include <sys/resource.h>

/* Random schedules prove nothing, but find most errors sooner than the search. They also try what
 * the search does not, such as weak memory. */
enum { EARLY_SEEDS = 8, ALL_SEEDS = 64, KEPT_OUTPUTS = 1000 };
/* The parts of the time after which the early seeds and the search stop. */
#define EARLY_PART 0.2
#define SEARCH_PART 0.9

static double began; /* building the program does not count */
static gint64 began_at;

/* Processor time, so that a busy machine gives the same verdict. A program that sleeps uses none,
 * so a part of the wall-clock time counts too. */
static double seconds_used(void) {
  double sum = 0;
  for (int i = 0; i < 2; i++) {
    struct rusage used;
    getrusage(i ? RUSAGE_SELF : RUSAGE_CHILDREN, &used);
    sum += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / G_USEC_PER_SEC;
  }
  return MAX(sum - began,
             (double)(g_get_monotonic_time() - began_at) / G_USEC_PER_SEC / JOB_CLOCK_FACTOR);
}

static bool may_go_on(const Verification *verification, double part) {
  return !verification->error && !verification->failure &&
         seconds_used() < part * (double)verification->seconds;
}

PRINTF_LIKE(2) static void add_gap(Verification *verification, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  report_add_name(verification->gaps, text);
}

/* ---- What one run leaves open ---- */

static void add_gaps_of_options(Verification *verification, const json_t *report) {
  if (!report_has_every_check(report)) add_gap(verification, "the options turn some checks off");
  if (report_number(report, "suppressed")) add_gap(verification, "some findings are suppressed");
}

/* What is read in a race, from memory that nothing wrote, or from a lane that took no part may
 * differ in another schedule. */
static void add_gaps_of_warnings(Verification *verification, const json_t *report) {
  EACH_JSON(finding, json_object_get(report, "findings")) {
    const char *kind = report_string(finding, "kind");
    const json_t *site = json_array_get(json_object_get(finding, "sites"), 0);
    if (g_str_has_suffix(kind, "-race") || g_str_has_suffix(kind, "-uninit") ||
        g_str_has_suffix(kind, "-oob") || strcmp(kind, "warp-mask") == 0)
      add_gap(verification, "there is a %s warning at %s:%lld", kind, report_string(site, "file"),
              report_number(site, "line"));
  }
}

static void add_gaps(Verification *verification, const Rerun *run) {
  const json_t *schedules = json_object_get(run->report, "schedules");
  if (run->result.ending == JOB_TOO_SLOW) {
    verification->is_out_of_time = true;
    add_gap(verification, "a run did not end in time");
    return;
  }
  if (run->result.status)
    add_gap(verification, "the program exits with status %d", run->result.status);
  if (report_is_interrupted(run->report)) add_gap(verification, "a run was interrupted");
  if (!report_number(schedules, "launches")) add_gap(verification, "no kernel was launched");
  if (report_number(schedules, "processes") > 1)
    add_gap(verification, "several processes launch kernels");
  EACH_JSON(tag, json_object_get(schedules, "doubts")) {
    if (strcmp(json_string_value(tag), doubt_tag(DOUBT_ATOMICS)) != 0)
      add_gap(verification, "%s", doubt_text(json_string_value(tag)));
  }
  add_gaps_of_options(verification, run->report);
  add_gaps_of_warnings(verification, run->report);
}

/* ---- Running ---- */

static void keep(Verification *verification, const Rerun *run) {
  json_decref(verification->report);
  verification->report = json_incref(run->report);
  g_string_truncate(verification->output, 0);
  g_string_append_len(verification->output, run->result.out->str, (gssize)run->result.out->len);
}

static char *error_in(const Verification *verification, const Rerun *run) {
  if (report_count(run->report, "error")) return g_strdup("this schedule has an error");
  if (run->result.ending != JOB_ENDED || !run->result.status || verification->status) return NULL;
  return g_strdup_printf("under this schedule the program exits with status %d, and not 0",
                         run->result.status);
}

/* `schedule` is what a user would give to replay it, and `more` are other options. */
static Rerun attempt(Verification *verification, const char *schedule, const char *more) {
  g_autofree char *options = g_strdup_printf("--strict %s %s", more, schedule);
  double left = (double)verification->seconds - seconds_used();
  Rerun run = rerun(verification->reruns, options, (uint64_t)MAX(left, 0) + 1);
  if (!verification->report) verification->status = run.result.status;
  if (run.failure) verification->failure = g_strconcat("the program ", run.failure, NULL);
  if ((verification->error = error_in(verification, &run)))
    verification->replay = g_strconcat("--strict ", schedule, NULL);
  if (verification->error || !verification->report) keep(verification, &run);
  if (run.result.ending == JOB_ENDED && json_array_size(verification->outputs) < KEPT_OUTPUTS)
    report_add_name(verification->outputs, run.result.out->str);
  return run;
}

static void try_seeds(Verification *verification, unsigned count, double part) {
  while (verification->seeds < count && may_go_on(verification, part)) {
    g_autofree char *schedule =
        g_strdup_printf("--schedule=random --seed=%llu",
                        (unsigned long long)verification->first_seed + verification->seeds);
    g_auto(Rerun) run = attempt(verification, schedule, "");
    if (run.result.ending != JOB_ENDED) return;
    add_gaps_of_warnings(verification, run.report);
    verification->seeds++;
  }
}

static void add_gap_of_search(Verification *verification, const json_t *contended,
                              const char *reason) {
  add_gap(verification, "%s at %s:%lld %s, and %s",
          json_is_true(json_object_get(contended, "rounds")) ? "the floating-point sum"
                                                             : "the result of the atomic",
          report_string(contended, "file"), report_number(contended, "line"),
          "may depend on the order of the threads", reason);
}

static void search_orders_of(Verification *verification, const json_t *contended) {
  Search *search = search_new();
  char *order = NULL;
  verification->has_searched = true;
  while (!search_is_blind(search) && (order = search_next(search)) &&
         may_go_on(verification, SEARCH_PART)) {
    g_autofree char *schedule = g_strconcat("--order=", order, NULL);
    g_clear_pointer(&order, g_free);
    g_auto(Rerun) run = attempt(verification, schedule, "--schedule=warp");
    add_gaps(verification, &run);
    if (run.result.ending != JOB_ENDED || verification->error) break;
    search_learn(search, run.report);
  }
  verification->orders = search_orders(search);
  verification->is_out_of_time |= order != NULL;
  if (search_gap(search) || order)
    add_gap_of_search(verification, contended,
                      search_gap(search) ? search_gap(search) : "there are more orders to try");
  g_free(order);
  search_free(search);
}

void verification_run(Verification *verification) {
  began_at = g_get_monotonic_time();
  began += seconds_used();
  verification->output = g_string_new("");
  verification->gaps = json_array();
  verification->outputs = json_array();
  g_auto(Rerun) first = attempt(verification, "--contention", "--schedule=warp");
  if (verification->error || verification->failure) return;
  add_gaps(verification, &first);
  const json_t *contended = json_object_get(first.report, "contended");
  if (!contended && !json_array_size(verification->gaps))
    add_gap(verification, "the run did not report on its atomics");
  if (json_is_false(contended) && !json_array_size(verification->gaps)) return;
  if (first.result.ending != JOB_ENDED) return;
  try_seeds(verification, EARLY_SEEDS, EARLY_PART);
  if (json_is_object(contended)) search_orders_of(verification, contended);
  if (json_array_size(verification->gaps)) try_seeds(verification, ALL_SEEDS, 1);
}
