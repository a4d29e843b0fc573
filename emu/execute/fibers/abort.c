#include "emu/execute/fibers/abort.h"
#include "base/util.h"
#include "emu/check/check.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/module.h"
#include "emu/report/listener.h"
#include "emu/report/wording.h"
#include <stdlib.h>
#include <string.h>

/* Takes over `message`. */
static void report(FindingKind kind, Place place, char *message, const char *help) {
  check_distrust_global_memory();
  Finding *finding = finding_open(kind, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) {
    free(message);
    return;
  }
  finding->message = message;
  finding->places[0].label = emu_format("in %s", place_who(&place).text);
  finding->help = help;
  if (kind == KIND_STACK_OVERFLOW)
    explain_deep_recursion(finding, current_block, cuemu_now.thread->depth + 1);
  finding_close(finding);
}

static Place here(uint32_t site) {
  return place_in_block(current_block, current_thread(), site, "abort");
}

static _Atomic(const char *) stopped_kernel;

void abort_after_block(Block *block, DeviceHealth failure) {
  if (emu_options.keep_going || atomic_exchange(&block->grid->faulted, true)) return;
  check_distrust_global_memory();
  stopped_kernel = block->grid->launch.kernel->name;
  device_fail(failure);
}

static void say_what_was_skipped(json_t *report) {
  if (!stopped_kernel) return;
  json_object_set_new(report, "stopped_in", json_string(stopped_kernel));
  fprintf(
      stderr,
      "cuemu: note: as on a GPU, a fault stopped %s and made later CUDA calls fail, so the rest "
      "was not checked; --keep-going runs on\n",
      (const char *)stopped_kernel);
}

__attribute__((constructor(103))) static void start_aborts(void) {
  static Listener listener = {.reports = say_what_was_skipped};
  listener_add(&listener);
}

static _Noreturn void end_launch(FindingKind kind, uint32_t site, char *message, const char *help) {
  report(kind, here(site), message, help);
  abort_after_block(current_block,
                    kind == KIND_STACK_OVERFLOW ? DEVICE_ILLEGAL_ADDRESS : DEVICE_INVALID_PC);
  grid_abandon(current_block);
}

void abort_report(Place place, const char *condition) {
  device_fail(condition ? DEVICE_ASSERTED : DEVICE_TRAPPED);
  if (condition)
    report(KIND_ASSERT, place, emu_format("assertion '%s' failed", condition),
           "the launch ends here, and later CUDA calls return cudaErrorAssert");
  else
    report(KIND_TRAP, place, emu_format("device code trapped"),
           "the launch ends here, and later CUDA calls return cudaErrorLaunchFailure");
}

void __cuemu_assert_fail(const char *condition) {
  abort_report(here(cuemu_now.site), condition);
  grid_abandon(current_block);
}

void __cuemu_trap(void) {
  abort_report(here(cuemu_now.site), NULL);
  grid_abandon(current_block);
}

void *cuemu_callee(const void *pointer, Taint taint, uint32_t site) {
  const CuemuVariable *literal = module_find_literal(pointer);
  if (taint) cuemu_taint_used(taint, USE_ADDRESS, site);
  if (literal && literal->image == pointer &&
      strncmp(literal->symbol, CUEMU_FUNCTION_SYMBOL, strlen(CUEMU_FUNCTION_SYMBOL)) == 0)
    return *(void *const *)pointer;
  if (taint && !taint_is_of_local(taint)) { /* its cause has been reported */
    check_distrust_global_memory();
    abort_after_block(current_block, DEVICE_INVALID_PC);
    grid_abandon(current_block);
  }
  end_launch(pointer ? KIND_HOST_POINTER : KIND_GLOBAL_OOB, site,
             emu_format("call through a pointer to no device function"),
             "take a function's address, and construct objects that have virtual functions, in "
             "device code");
}

void explain_deep_recursion(Finding *finding, const Block *block, uint32_t depth) {
  const TaskRecord *launch = &block->grid->task.record;
  unsigned frame = block->gpu_stacks[cuemu_now.thread->rank].likely / larger(depth, 1);
  if (!block->grid->launch.kernel->recursive || !frame) {
    finding->help = "check that the recursion ends; if it has to go this deep, raise "
                    "cudaLimitStackSize with cudaDeviceSetLimit";
    return;
  }
  finding_explain(
      finding, CAUSE_DEEP_RECURSION,
      "each call takes about %u bytes of a thread's stack, which has %u, and %s goes at "
      "least %u calls deep",
      frame, block->grid->launch.stack_limit, place_site(finding->places)->function, depth);
  finding_advise(finding,
                 "check that the recursion ends; if it does, call "
                 "cudaDeviceSetLimit(cudaLimitStackSize, bytes) before %s, with well over %u bytes "
                 "for each level of its greatest depth",
                 task_phrase(launch, finding->places).text, frame);
  finding->mistake = (Mistake){finding->kernel, CAUSE_DEEP_RECURSION};
}

void cuemu_stack_overflow(uint32_t site) {
  end_launch(KIND_STACK_OVERFLOW, site,
             emu_format("device stack overflow, %u calls deep, with a limit of %u bytes",
                        cuemu_now.thread->depth, current_block->grid->launch.stack_limit),
             NULL);
}
