#include "runtime/timeline/needs.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/execute/tasks/deferral.h"
#include "runtime/core/device.h"
#include <string.h>

/* They only wait, keep time or tidy up. Any call that is not named in this file is taken to need
 * every result. */
static const char *const harmless_calls[] = {"cudaDeviceSynchronize", "cudaStreamSynchronize",
                                             "cudaEventSynchronize",  "cudaStreamQuery",
                                             "cudaEventQuery",        "cudaEventCreate",
                                             "cudaEventRecord",       "cudaEventElapsedTime",
                                             "cudaEventDestroy",      "cudaStreamDestroy",
                                             "cudaGetLastError",      "cudaPeekAtLastError",
                                             "cudaGetDevice",         "cudaProfilerStart",
                                             "cudaProfilerStop",      "cudaFree"};

static bool is_harmless(const char *call) {
  for (size_t i = 0; i < COUNT_OF(harmless_calls); i++)
    if (strcmp(call, harmless_calls[i]) == 0) return true;
  /* A launch that is no repeat ends the series by itself. One that uses freed memory must find it
   * freed. */
  return strcmp(call, "cudaLaunchKernel") == 0 && !deferral_has_postponed(NULL);
}

void needs_enter(const char *call) {
  if (!emu_options.defer_after) return;
  /* With several devices, a launch may wait in order to swap the copies of a variable. */
  bool has_one_device = device_count() == 1;
  if (has_one_device && is_harmless(call))
    call_needs_no_results = true;
  else if (has_one_device && strcmp(call, "cudaDeviceReset") == 0)
    deferral_drop();
  else
    deferral_catch_up();
}

void needs_leave(void) { deferral_end_call(); }
