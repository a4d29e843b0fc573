/* A launch that gives less dynamic shared memory than its kernel writes. A read beyond the end is
 * no evidence for that, since more memory would only leave it with garbage. */
#include "base/array.h"
#include "emu/check/causes/indices.h"
#include "emu/check/causes/program_text.h"

typedef struct {
  Finding *finding;
  uint32_t serial; /* of the launch */
  uint64_t given, needed, element;
  Phrase launch;
} Shortfall;

/* Guarded by the findings' lock. */
static ARRAY_OF(Shortfall) shortfalls;

static void word(const Shortfall *shortfall) {
  Finding *finding = shortfall->finding;
  unsigned long long given = shortfall->given, needed = shortfall->needed,
                     element = shortfall->element, count = (needed + element - 1) / element;
  finding_explain(
      finding, CAUSE_DYNAMIC_SIZE,
      "%s gives %llu bytes of dynamic shared memory, and the kernel writes %llu bytes%s",
      shortfall->launch.text, given, needed,
      element > 1 ? phrase_of(": %llu elements of %llu bytes each", count, element).text : "");
  if (!given)
    finding_advise(finding,
                   "pass the size in bytes as the third value in <<<...>>>; this launch "
                   "needs %llu",
                   needed);
  else if (given == count)
    finding_advise(finding,
                   "the third value in <<<...>>> is in bytes, not in elements; multiply it "
                   "by sizeof the element type");
  else
    finding_advise(finding,
                   "if the kernel's indices are right, make the third value in <<<...>>> "
                   "large enough for all that it keeps there; this launch needs %llu",
                   needed);
  json_decref(finding->evidence);
  finding->evidence = json_pack("{sI sI sI}", "given_bytes", (json_int_t)given, "needed_bytes",
                                (json_int_t)needed, "element_size", (json_int_t)element);
}

static Shortfall *shortfall_of(Finding *finding) {
  ARRAY_EACH(known, &shortfalls) {
    if (known->finding == finding) return known;
  }
  ARRAY_APPEND(&shortfalls, ((Shortfall){.finding = finding}));
  return &shortfalls.items[shortfalls.count - 1];
}

bool explain_dynamic_size(Finding *finding, const WrongIndex *fault) {
  const CuemuVariable *variable = fault->object->variable;
  bool writes = fault->site->access == ACCESS_WRITE || fault->site->access == ACCESS_ATOMIC_WRITE;
  uint64_t end = fault->offset + fault->size;
  if (fault->object->kind != OBJECT_SHARED || (variable && variable->kind == VARIABLE_SHARED) ||
      fault->offset < 0 || end > SHARED_WINDOW || (!writes && fault->object->size))
    return false;
  const CuemuSite *call = fault->record->call_site;
  Shortfall *shortfall = shortfall_of(finding);
  shortfall->needed =
      shortfall->serial == fault->record->serial ? larger(shortfall->needed, end) : end;
  shortfall->serial = fault->record->serial;
  shortfall->given = fault->object->size;
  shortfall->element = larger(1, fault->size);
  shortfall->launch =
      call && call->line
          ? phrase_of("the launch at %s", line_phrase(call, place_site(finding->places)).text)
          : phrase_of("the launch");
  if (call && call->line)
    finding_add_note(finding, place_on_host(call, NULL, "launch"), "the kernel is launched here");
  word(shortfall);
  return true;
}

void dynamic_size_reaches(const TaskRecord *launch, uint64_t bytes) {
  findings_lock();
  ARRAY_EACH(shortfall, &shortfalls) {
    if (shortfall->serial != launch->serial || shortfall->needed >= bytes) continue;
    shortfall->needed = bytes;
    if (shortfall->finding->cause == CAUSE_DYNAMIC_SIZE) word(shortfall);
  }
  findings_unlock();
}
