#include "emu/memory/address_space.h"
#include "base/os.h"
#include "base/util.h"

static _Noreturn void fail(size_t bytes, const char *purpose) {
  unsigned long long limit = os_address_limit(), mebibytes = round_up(bytes, 1 << 20) >> 20;
  if (limit == UINT64_MAX) emu_fail("cannot reserve %llu MiB for %s", mebibytes, purpose);
  emu_fail("cannot reserve %llu MiB for %s within the limit of %llu MiB that 'ulimit -v' or "
           "'ulimit -d' has set; raise the limit, or try a smaller problem or --jobs=1",
           mebibytes, purpose, limit >> 20);
}

void *address_space_reserve(size_t bytes, const char *purpose) {
  void *start = os_reserve(0, bytes);
  if (!start) fail(bytes, purpose);
  return start;
}

void address_space_map(void *start, size_t bytes, const char *purpose) {
  uintptr_t first = (uintptr_t)start / os_page_size() * os_page_size();
  bytes += (uintptr_t)start - first;
  if (bytes && (uintptr_t)os_reserve(first, bytes) != first) fail(bytes, purpose);
}
