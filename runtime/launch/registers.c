#include "runtime/launch/registers.h"
#include "emu/report/finding.h"
#include "emu/report/wording.h"
#include "runtime/core/device.h"
#include "runtime/core/diagnosis.h"

/* A multiprocessor has four register files. Each warp lives in one of them, and gets registers for
 * its threads in multiples of 8. */
enum { REGISTER_FILES = 4, REGISTERS_PER_FILE = 16384, REGISTER_GRANULE = 8 };

unsigned registers_max_threads(const CuemuKernel *kernel) {
  if (!kernel->registers) return MAX_THREADS_PER_BLOCK;
  unsigned per_warp = round_up(kernel->registers, REGISTER_GRANULE) * WARP_SIZE;
  return smaller(MAX_THREADS_PER_BLOCK,
                 (uint64_t)(REGISTERS_PER_FILE / per_warp) * REGISTER_FILES * WARP_SIZE);
}

static void warn_of_estimate(const CuemuKernel *kernel, unsigned threads) {
  Finding *finding = finding_open(KIND_API_ERROR, SEVERITY_WARNING,
                                  place_on_host(api_call.site, NULL, "call"), NULL, kernel->name);
  if (!finding) return;
  finding->message =
      emu_format("on a GPU, this launch probably fails with cudaErrorLaunchOutOfResources");
  finding->places[0].label = emu_format(
      "%s gets blocks of %u threads; once optimised it needs an estimated %u registers for each, "
      "which allows %u",
      kernel->name, threads, kernel->registers, registers_max_threads(kernel));
  finding->help = "a block has 65,536 registers; use smaller blocks, or give the kernel "
                  "__launch_bounds__ with this block size";
  finding_close(finding);
}

static cudaError_t refuse(const CuemuKernel *kernel, unsigned threads) {
  Diagnosis diagnosis = {
      .cause = CAUSE_TOO_MANY_REGISTERS,
      emu_format(
          "each block has %u threads; ptxas gives each %u registers, so a block's 65,536 allow %u",
          threads, kernel->registers, registers_max_threads(kernel)),
      emu_format(
          "declare %s with __launch_bounds__(%u), or launch more blocks of at most %u threads",
          short_name(kernel->name).text, threads, registers_max_threads(kernel))};
  return api_fail_because(cudaErrorLaunchOutOfResources, diagnosis, "%s did not run", kernel->name);
}

cudaError_t registers_check(const CuemuKernel *kernel, unsigned threads) {
  if (threads <= registers_max_threads(kernel)) return cudaSuccess;
  if (kernel->registers_are_exact) return refuse(kernel, threads);
  warn_of_estimate(kernel, threads);
  return cudaSuccess;
}
