/* What the compiler adds to host code. */
#include "emu/host.h"
#include "emu/inline/hooks.h"

HOOK void *hook_host_access(void *address, uint64_t size, CuemuSite *site) {
  if (USUALLY((uintptr_t)address - cuemu_arena.base >= cuemu_arena.watched)) return address;
  return cuemu_host_access(address, size, site);
}

HOOK void hook_api_call(CuemuSite *site) { cuemu_call_site = site; }

HOOK void hook_library_call(const CuemuSite *site) { cuemu_library_caller = site; }
