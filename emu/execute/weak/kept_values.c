/* Reads through a __restrict__ pointer that a GPU's compiler serves from an earlier value. */
#include "abi/hazards.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/execute/tasks/choice.h"

/* A compiler decides once for each read, so each site draws the same answer all through a run. */
bool cuemu_keeps_value(uint32_t site) {
  ChoiceStream stream = mix_bits(mix_bits(emu_options.seed) + site);
  return emu_options.schedule == SCHEDULE_RANDOM && choose(CHOICE_KEPT_VALUE, 2, &stream);
}
