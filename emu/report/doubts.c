#include "emu/report/doubts.h"
#include "base/formats/report_format.h"
#include "base/util.h"

static atomic_uint doubts, updates;
static atomic_ullong launches;

static void add_bits(atomic_uint *mask, unsigned bits) {
  if (bits & ~*mask) *mask |= bits;
}

void doubt_note(Doubt doubt) { add_bits(&doubts, 1U << doubt); }

void doubts_note_launch(const CuemuKernel *kernel) {
  launches++;
  add_bits(&doubts, kernel->doubts);
  add_bits(&updates, kernel->updates);
  /* An addition and a maximum, for example, may meet in one word. */
  if (__builtin_popcount(updates) > 1) doubt_note(DOUBT_ATOMICS);
}

json_t *doubts_json(void) {
  json_t *tags = json_array();
  EACH_BIT(doubt, doubts) report_add_name(tags, doubt_tag(doubt));
  return json_pack("{sI si so}", "launches", (json_int_t)launches, "processes", launches > 0,
                   "doubts", tags);
}
