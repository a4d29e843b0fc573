/* Sequence locks, which make two atomics look like one of 16 bytes. A version is odd while its
 * writer is at work. */
#include "abi/abi.h"
#include "base/util.h"
#include "emu/execute/weak/weak_memory.h"
#include <stdatomic.h>

static atomic_uint *version_for(const void *address) {
  static atomic_uint versions[1024];
  return &versions[(uintptr_t)address / 16 % COUNT_OF(versions)];
}

unsigned __cuemu_wide_version(const void *address) {
  unsigned version;
  while ((version = atomic_load(version_for(address))) % 2) __cuemu_sleep(0);
  weak_forget_range(address, 16); /* or one half could be older than the other */
  return version;
}

void __cuemu_wide_lock(const void *address) {
  unsigned version;
  do version = __cuemu_wide_version(address);
  while (!atomic_compare_exchange_weak(version_for(address), &version, version + 1));
}

void __cuemu_wide_unlock(const void *address) { atomic_fetch_add(version_for(address), 1); }
