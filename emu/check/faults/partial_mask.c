#include "emu/check/faults/partial_mask.h"
#include "base/util.h"

static void explain(Finding *finding) {
  finding_explain(finding, CAUSE_WRONG_MASK,
                  "lanes need not meet again after a branch or a loop, and __activemask() names "
                  "only those that happen to be together");
  finding->help = "name the lanes that must take part: 0xffffffff for a whole warp, or what "
                  "__ballot_sync gives for the condition before the branch";
}

void describe_partial_mask(Finding *finding, uint32_t source) {
  finding->message = emu_format("a shuffle needs a lane that __activemask() has left out");
  finding->places[0].label =
      emu_format("%s reads from lane %u", place_who(finding->places).text, source);
  explain(finding);
}

void describe_partial_result(Finding *finding, const char *noun, uint32_t mask) {
  finding->message = emu_format(
      "one lane takes a %s for its whole warp, but __activemask() has left lanes out", noun);
  finding->places[0].label = emu_format("%s passes 0x%08x", place_who(finding->places).text, mask);
  explain(finding);
}
