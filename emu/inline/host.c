/* What the compiler adds to host code. */
#include "emu/inline/hooks.h"

HOOK static inline bool is_watched(const void *address) {
  return RARELY((uintptr_t)address - cuemu_arena.base <
                __atomic_load_n(&cuemu_arena.watched, __ATOMIC_RELAXED));
}

HOOK void *hook_host_access(void *address, uint64_t size, CuemuSite *site) {
  return is_watched(address) ? cuemu_host_access(address, size, site) : address;
}

HOOK void *hook_host_release(void *address, CuemuSite *site) {
  return is_watched(address) ? cuemu_host_release(address, site) : address;
}

HOOK void hook_api_call(CuemuSite *site) { cuemu_call_site = site; }

HOOK void hook_library_call(const CuemuSite *site) { cuemu_library_caller = site; }
