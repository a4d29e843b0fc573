#include "emu/report/limits.h"
#include "base/run_options.h"
#include <stdatomic.h>
#include <stdio.h>

static const char *const texts[LIMIT_COUNT] = {
    [LIMIT_CARVED_NAMES] = "a block has too many names for parts of its buffers, so the later ones "
                           "are not checked for running into each other",
    [LIMIT_GRAPH_BRANCHES] = "a graph has too many parallel branches, so some are not checked for "
                             "races with each other",
    [LIMIT_CLOSED_STREAMS] = "too many streams were destroyed with no wait for their work, so some "
                             "are not checked for races with later ones",
    [LIMIT_UNORDERED_TASKS] = "streams ran too long with no wait for all of them, so their oldest "
                              "work is not checked for races with the newest"};

void limit_reached(Limit limit) {
  static atomic_bool is_said[LIMIT_COUNT];
  if (emu_options.fast || is_said[limit] || atomic_exchange(&is_said[limit], true)) return;
  fprintf(stderr, "cuemu: note: %s\n", texts[limit]);
}
