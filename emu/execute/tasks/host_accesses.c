/* Which task an access by the host's own code belongs to. */
#include "emu/check/host.h"
#include "emu/execute/tasks/task.h"
#include "emu/memory/segment.h"
#include <string.h>

/* Poison for a refused access to read, and room for it to write. */
static void *harmless_place(uint64_t size) {
  static _Thread_local char *scratch;
  static _Thread_local uint64_t capacity;
  /* An old one stays, since the same copy may still be reading it. */
  if (!scratch || size + CUEMU_MAX_ACCESS > capacity)
    scratch = emu_alloc(capacity = 2 * (size + CUEMU_MAX_ACCESS));
  char *aligned = scratch + -(uintptr_t)scratch % CUEMU_MAX_ACCESS;
  for (uint64_t at = 0; at < size; at += 4)
    memcpy(aligned + at, &(uint32_t){POISON}, smaller(4, size - at));
  return aligned;
}

void *cuemu_host_access(void *address, uint64_t size, CuemuSite *site) {
  Object object;
  uint64_t watched = size;
  HostVerdict verdict = check_host_bounds(address, &watched, site, &object);
  if (verdict != HOST_ALLOWED) return verdict == HOST_REFUSED ? harmless_place(size) : address;
  if (current_task) {
    check_host_access(&current_task->order, &object, address, watched, site);
    return address;
  }
  Task *interval = host_interval_enter();
  if (!interval) return address;
  check_host_access(&interval->order, &object, address, watched, site);
  host_interval_leave();
  if (site->flags & SITE_VOLATILE || site->access >= ACCESS_ATOMIC_READ) tasks_host_is_polling();
  return address;
}
