/* The blocks that the --trace-... options leave to choose from. */
#include "emu/execute/tasks/run.h"
#include "emu/observe/replay/replay.h"
#include <fnmatch.h>
#include <string.h>

static uint64_t wanted_launch, wanted_block[3];

/* Up to `most` whole numbers with commas between them. */
static void parse_numbers(const char *option, const char *text, uint64_t *numbers, int most) {
  const char *at = text;
  for (int i = 0; i < most && *at >= '0' && *at <= '9'; i++) {
    char *end;
    numbers[i] = strtoull(at, &end, 10);
    if (!*end) return;
    at = *end == ',' ? end + 1 : "";
  }
  emu_fail("%s takes %s, not '%s'", option, most > 1 ? "X, X,Y or X,Y,Z" : "a whole number", text);
}

void read_wanted_options(void) {
  if (emu_options.trace_launch)
    parse_numbers("--trace-launch", emu_options.trace_launch, &wanted_launch, 1);
  if (emu_options.trace_block)
    parse_numbers("--trace-block", emu_options.trace_block, wanted_block, 3);
}

static bool is_wanted_kernel(const char *name) {
  char *bare = emu_format("%.*s", (int)strcspn(name + 1, "<(") + 1, name);
  bool matches = !fnmatch(emu_options.trace_kernel, name, FNM_NOESCAPE) ||
                 !fnmatch(emu_options.trace_kernel, bare, FNM_NOESCAPE);
  free(bare);
  return matches;
}

bool is_wanted_launch(const Grid *grid) {
  return grid->checked && (!emu_options.trace_launch || grid->number == wanted_launch) &&
         (!emu_options.trace_kernel || is_wanted_kernel(grid->launch.kernel->name));
}

bool is_wanted_block(const Block *block) {
  CuemuDim index = dim_unrank(block->grid->launch.grid_dim, block->rank);
  return !emu_options.trace_block ||
         (index.x == wanted_block[0] && index.y == wanted_block[1] && index.z == wanted_block[2]);
}
