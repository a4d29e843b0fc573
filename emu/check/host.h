/* host.h: accesses to device-visible memory by the host's own code. */
#ifndef CUEMU_CHECK_HOST_H
#define CUEMU_CHECK_HOST_H
#include "emu/check/races/access.h"

/* An access by a copy, a memset or the host. The caller sets its size. */
Access access_by_task(TaskOrder *task, const Object *object, const char *address,
                      const CuemuSite *site, AccessKind kind);

typedef enum { HOST_UNWATCHED, HOST_ALLOWED, HOST_REFUSED } HostVerdict;

/* Reports an access that the host has no right to. If it is allowed, `*object` and `*size` say
 * which bytes a kernel can see too, and the caller passes them to check_host_access. */
HostVerdict check_host_bounds(const void *address, uint64_t *size, const CuemuSite *site,
                              Object *object);
void check_host_access(TaskOrder *task, const Object *object, const char *address, uint64_t size,
                       const CuemuSite *site);

#endif
