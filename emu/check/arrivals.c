#include "emu/check/arrivals.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/check/races/shadow.h"
#include "emu/check/taints.h"
#include "emu/report/wording.h"

enum { COPIES_AFTER_A_LAUNCH = 4, WIDEST_ELEMENT = 16 };

/* Neighbouring bytes that are all good, all never written, or all copies of uninitialised values.
 */
typedef struct {
  uint64_t start, end;
  Taint taint; /* of the first */
} Run;

static bool are_alike(Taint a, Taint b) {
  return !a == !b && taint_is_unwritten(a) == taint_is_unwritten(b);
}

static Run run_at(const Region *region, uint64_t start, uint64_t limit) {
  Run run = {start, start, 0};
  run.taint = shadow_taint_at(region, &run.end);
  for (uint64_t next = run.end;
       run.end < limit && are_alike(run.taint, shadow_taint_at(region, &next));)
    run.end = next;
  run.end = smaller(run.end, limit);
  return run;
}

/* ---- Bytes that nothing has written ---- */

/* The launch just before the copy, if it wrote an element for each of its threads and the region
 * has more elements than that. */
static const TaskRecord *short_launch(const TaskRecord *copy, const Region *region, Run run) {
  const TaskRecord *launch = copy ? task_record(copy->previous) : NULL;
  for (int steps = 0; launch && launch->kind != TASK_GRID; steps++)
    launch = steps < COPIES_AFTER_A_LAUNCH ? task_record(launch->previous) : NULL;
  if (!launch || run.end != region->size) return NULL;
  uint64_t threads = dim_volume(launch->block_dim) * dim_volume(launch->grid_dim);
  for (uint64_t element = 1; element <= WIDEST_ELEMENT; element *= 2)
    if (run.start == threads * element && region->size % element == 0) return launch;
  return NULL;
}

static void describe_short_launch(Finding *finding, const TaskRecord *launch, Run run) {
  unsigned long long threads = dim_volume(launch->grid_dim) * dim_volume(launch->block_dim);
  finding->message = emu_format("the host is given memory whose end nothing has written");
  unsigned long long elements = run.end / (run.start / threads),
                     block = dim_volume(launch->block_dim);
  finding->places[0].label =
      emu_format("%s copies %llu elements", place_who(finding->places).text, elements);
  finding_add_note(finding, place_on_host(launch->call_site, NULL, "launch"),
                   "that launch is here");
  finding_explain(
      finding, CAUSE_GRID_TOO_SMALL,
      "%s has %llu threads, and only the first %llu of the %llu elements were written%s",
      task_phrase(launch, finding->places).text, threads, threads, elements,
      elements - threads < block ? ", as when the number of blocks is rounded down" : "");
  finding_advise(finding,
                 "launch %llu blocks of %llu threads, as (n + threads - 1) / threads gives; index "
                 "with blockIdx.x * blockDim.x + threadIdx.x, and guard the accesses with n",
                 (elements + block - 1) / block, block);
  finding->mistake = (Mistake){launch->call_site, CAUSE_GRID_TOO_SMALL};
}

static void describe_unwritten(Finding *finding, Region *region, Run run) {
  Object object = object_of_region(region);
  Phrase who = place_who(finding->places), what = object_description(&object);
  finding->message = emu_format("the host is given memory that nothing has written");
  if (run.end - run.start == region->size) {
    finding->places[0].label = emu_format("%s copies %s", who.text, what.text);
    finding->help =
        "check that a kernel was given this pointer, and that its threads get as far as writing";
    return;
  }
  finding->places[0].label =
      emu_format("%s copies bytes %llu to %llu of %s, which were never written", who.text,
                 (unsigned long long)run.start, (unsigned long long)run.end - 1, what.text);
  finding->help = "check that the grid and the kernel's guards cover every element; if this part "
                  "is meant to stay unused, copy only the rest";
}

static void report_unwritten(Place place, const TaskRecord *copy, Region *region, Run run) {
  Finding *finding = finding_open(KIND_GLOBAL_UNINIT, SEVERITY_WARNING, place, NULL, NULL);
  if (!finding) return;
  const TaskRecord *launch = short_launch(copy, region, run);
  if (launch)
    describe_short_launch(finding, launch, run);
  else
    describe_unwritten(finding, region, run);
  if (!launch) explain_failed_writer(finding, region->failed_call, region->refused_host_write);
  if (region->allocated_at)
    finding_add_note(finding, place_on_host(region->allocated_at, NULL, "allocation"),
                     "it was allocated here");
  finding_close(finding);
}

/* ---- Copies of uninitialised values ---- */

static void report_copies(Place place, const Region *region, Run run) {
  Taint reported = 0;
  for (uint64_t at = run.start; at < run.end;) {
    Taint taint = shadow_taint_at(region, &at);
    if (taint != reported) taint_reaches_host(taint, place);
    reported = taint;
  }
}

/* The host may read padding on its own, or only a part of a longer run, so this measures the run
 * beyond the range that was read. It stops once the run is too long to be padding. */
static uint64_t whole_length(const Region *region, Run run) {
  for (uint64_t at; run.start && run.end - run.start <= CUEMU_LONGEST_PADDING; run.start--) {
    at = run.start - 1;
    if (!are_alike(run.taint, shadow_taint_at(region, &at))) break;
  }
  uint64_t limit = smaller(region->size, run.start + CUEMU_LONGEST_PADDING + 1);
  return run_at(region, run.start, limit).end - run.start;
}

void check_arrival(Place place, const TaskRecord *copy, Region *region, const char *start,
                   uint64_t size) {
  if (global_memory_is_distrusted()) return;
  uint64_t at = start - region->fast.base, end = at + size;
  if (!region->has_taints) at = larger(at, shadow_view(region, true).read_only_bytes);
  bool has_unwritten = false;
  for (Run run; at < end; at = run.end) {
    run = run_at(region, at, end);
    if (!run.taint) continue;
    uint64_t length = whole_length(region, run);
    /* Padding lies beside a member, so a run that is all of the region is none. */
    if (length < region->size && taint_may_be_padding(run.taint, length)) continue;
    if (!taint_is_unwritten(run.taint) && !taint_is_rest_of_word(run.taint, length)) {
      report_copies(place, region, run);
    } else if (!has_unwritten) {
      report_unwritten(place, copy, region, run);
      has_unwritten = true;
    }
  }
}
