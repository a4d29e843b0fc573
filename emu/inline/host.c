/* What the compiler adds to host code. */
#include "abi/host_sync.h"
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

HOOK static inline bool is_instrumented(const char *function) {
  const char *prefix = function - NO_SIGNAL_PREFIX_BYTES;
  return (uintptr_t)prefix % NO_SIGNAL_ALIGNMENT == 0 &&
         __builtin_memcmp(prefix, INSTRUMENTED_PREFIX, COMMON_PREFIX_BYTES) == 0;
}

HOOK uint32_t hook_host_call(const char *callee) {
  return is_instrumented(callee) ? 0 : cuemu_host_enter(HOST_SYNC_UNSEEN, 0);
}

HOOK void hook_host_leave(uint32_t token) {
  if (token) cuemu_host_leave(token);
}

HOOK void hook_api_call(CuemuSite *site) { cuemu_call_site = site; }

HOOK void hook_library_call(const CuemuSite *site) { cuemu_library_caller = site; }
