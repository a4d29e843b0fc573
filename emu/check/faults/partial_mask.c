#include "emu/check/faults/partial_mask.h"
#include "base/util.h"

void describe_partial_mask(Finding *finding, uint32_t source) {
  finding->message = emu_format("a shuffle needs a lane that __activemask() has left out");
  finding->places[0].label =
      emu_format("%s reads from lane %u", place_who(finding->places).text, source);
  finding_explain(finding, CAUSE_WRONG_MASK,
                  "lanes need not meet again after a branch or a loop, and __activemask() names "
                  "only those that happen to be together");
  finding->help = "name the lanes that must take part: 0xffffffff for a whole warp, or what "
                  "__ballot_sync gives for the condition before the branch";
}
