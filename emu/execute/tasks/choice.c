#include "emu/execute/tasks/choice.h"
#include "base/invariant.h"
#include "base/util.h"

static Strategy *current = choose_by_seed;

uint32_t choose_by_seed(ChoiceKind kind, uint32_t count, ChoiceStream *stream) {
  (void)kind;
  return random_below(stream, count);
}

void choices_use(Strategy *strategy) { current = strategy; }

uint32_t choose(ChoiceKind kind, uint32_t count, ChoiceStream *stream) {
  uint32_t answer = count > 1 ? current(kind, count, stream) : 0;
  INVARIANT(answer < count);
  return answer;
}
