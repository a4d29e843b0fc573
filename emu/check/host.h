/* host.h: accesses to device-visible memory by the host's own code, and by copies and memsets. */
#ifndef CUEMU_HOST_H
#define CUEMU_HOST_H
#include "emu/execute/tasks/task.h"

/* The user's latest call of a function from a library's header. */
extern _Thread_local const CuemuSite *cuemu_library_caller
    __attribute__((tls_model("initial-exec")));

/* The site that has this number in stamps; NULL for 0. */
const CuemuSite *host_site(uint32_t number);

/* These record the accesses of the running task, and leave the moving of bytes to the caller. A
 * range outside device-visible memory is ignored. `from` is NULL for a memset. */
void range_transfer(Task *task, const void *to, const void *from, uint64_t size);

/* Reports a range that leaves its allocation or has been freed, for the API call named `call`.
 * Ordinary host memory is always in order. */
bool range_is_in_order(const void *start, uint64_t size, bool writes, const char *call,
                       const CuemuSite *site);

/* Reports a range that leaves the ordinary host buffer that the compiler saw it come from. Returns
 * how many of its bytes lie within. */
uint64_t range_within_host_buffer(const void *start, uint64_t size, bool writes, const char *call,
                                  const CuemuSite *site);

#endif
