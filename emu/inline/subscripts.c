/* The tests of subscripts on rows and members. See compiler/instrument/subscripts.c. */
#include "abi/subscripts.h"
#include "emu/inline/hooks.h"

#define SIDE_PATH __attribute__((noinline, cold, preserve_most)) static

/* From checked.c. */
const char *hook_read_shared(const char *address, const char *array, uint64_t limit, char *segment,
                             uint32_t size, uint32_t alignment, uint32_t site);
char *hook_write_shared(char *address, const char *array, uint64_t limit, char *segment,
                        uint32_t size, uint32_t alignment, Taint taint, uint32_t site);

SIDE_PATH void report_subscript(const CuemuSubscript *subscript, int64_t index, const char *origin,
                                int64_t offset, uint32_t local, uint32_t site,
                                uint32_t written_at) {
  cuemu_subscript_fault(subscript, index, origin, offset, local, site, written_at);
}

HOOK void hook_subscript(bool may_be_outside, const CuemuSubscript *subscript, uint64_t index,
                         uint64_t length, const char *origin, int64_t offset, uint32_t local,
                         uint32_t site, uint32_t written_at) {
  if (RARELY(may_be_outside) && RARELY(index >= length))
    report_subscript(subscript, (int64_t)index, origin, offset, local, site, written_at);
}

SIDE_PATH void report_index(int64_t index, uint64_t length, uint32_t axis, const char *origin,
                            int64_t offset, uint32_t local, uint32_t site) {
  cuemu_index_fault(index, length, axis, origin, offset, local, site);
}

HOOK void hook_index(uint64_t index, uint64_t length, uint32_t axis, const char *origin,
                     int64_t offset, uint32_t local, uint32_t site) {
  if (RARELY(index >= length))
    report_index((int64_t)index, length, axis, origin, offset, local, site);
}

/* ---- An element of a shared array, whose subscripts have been compared with their lengths ----
 *
 * If all fit, the offset needs no test. If not, the access always goes through scratch memory. */

SIDE_PATH void read_into_scratch(const char *address, const char *array, uint32_t size,
                                 uint32_t site) {
  cuemu_read(address, array, size, site);
}

ACCESS_HOOK const char *hook_read_element(const char *address, const char *array, bool fits,
                                          char *segment, uint32_t size, uint32_t alignment,
                                          uint32_t site) {
  if (USUALLY(fits))
    return hook_read_shared(address, array, UINT64_MAX, segment, size, alignment, site);
  read_into_scratch(address, array, size, site);
  return cuemu_now.read.bytes;
}

ACCESS_HOOK char *hook_write_element(char *address, const char *array, bool fits, char *segment,
                                     uint32_t size, uint32_t alignment, Taint taint,
                                     uint32_t site) {
  if (RARELY(!fits)) return cuemu_now.written.bytes;
  return hook_write_shared(address, array, UINT64_MAX, segment, size, alignment, taint, site);
}
