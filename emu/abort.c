/* The faults that end a launch: a failed assert, a trap, a wild call and a stack overflow. */
#include "emu/finding.h"
#include "emu/module.h"
#include "emu/origin.h"
#include "emu/util.h"
#include <stdlib.h>
#include <string.h>

/* Takes over `message`. */
static _Noreturn void end_launch(FindingKind kind, uint32_t site, char *message, const char *help) {
  Block *block = current_block;
  Finding *finding = finding_open(
      kind, SEVERITY_ERROR, place_of_thread(block, current_thread(), site, "abort"), NULL, NULL);
  if (finding) {
    finding->message = message;
    finding->places[0].label = emu_format("in %s", place_who(&finding->places[0]).text);
    finding->help = help;
    finding_close(finding);
  } else {
    free(message);
  }
  origins_distrust_global_memory();
  grid_abandon(block);
}

void __cuemu_assert_fail(const char *condition) {
  device_set_health(DEVICE_ASSERTED);
  end_launch(KIND_ASSERT, cuemu_now.site, emu_format("assertion '%s' failed", condition),
             "the launch ends here, and later CUDA calls return cudaErrorAssert");
}

void __cuemu_trap(void) {
  device_set_health(DEVICE_TRAPPED);
  end_launch(KIND_TRAP, cuemu_now.site, emu_format("device code trapped"),
             "the launch ends here, and later CUDA calls return cudaErrorLaunchFailure");
}

void *cuemu_callee(const void *pointer, Taint taint, uint32_t site) {
  const CuemuVariable *literal = module_find_literal(pointer);
  if (taint) cuemu_taint_used(taint, USE_ADDRESS, site);
  if (literal && literal->image == pointer &&
      strncmp(literal->symbol, CUEMU_FUNCTION_SYMBOL, strlen(CUEMU_FUNCTION_SYMBOL)) == 0)
    return *(void *const *)pointer;
  if (taint) { /* its cause has been reported */
    origins_distrust_global_memory();
    grid_abandon(current_block);
  }
  end_launch(pointer ? KIND_HOST_POINTER : KIND_GLOBAL_OOB, site,
             emu_format("call through a pointer to no device function"),
             "take a function's address, and construct objects that have virtual functions, in "
             "device code");
}

void cuemu_stack_overflow(uint32_t site) {
  end_launch(KIND_STACK_OVERFLOW, site,
             emu_format("device stack overflow, %u calls deep", cuemu_now.thread->depth),
             "check that the recursion ends; if it has to go this deep, raise cudaLimitStackSize "
             "with cudaDeviceSetLimit");
}
