#include "libraries/common/host_operand.h"
#include "base/array.h"
#include "base/run_options.h"
#include "emu/memory/arena.h"
#include "emu/report/finding.h"
#include "runtime/core/api.h"
#include "runtime/memory/host_heap.h"

/* The checks learn from a site whether its access writes, and keep the site for their reports. */
static CuemuSite *twin_of(const CuemuSite *call, AccessKind access) {
  typedef struct {
    const CuemuSite *call;
    CuemuSite *twin;
  } Pair;
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static ARRAY_OF(Pair) pairs;
  HOLD(&lock);
  ARRAY_EACH(pair, &pairs) {
    if (pair->call == call && pair->twin->access == access) return pair->twin;
  }
  CuemuSite *twin = emu_alloc(sizeof *twin);
  *twin = *call;
  twin->number = 0;
  twin->access = access;
  ARRAY_APPEND(&pairs, (Pair){call, twin});
  return twin;
}

static void fault_outside(HostBuffer buffer, size_t count, size_t room) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR,
                                  place_on_host(api_call.site, NULL, "write"), NULL, NULL);
  if (!finding) return;
  finding->message =
      emu_format("write outside the %zu-byte buffer on the host", (size_t)buffer.size);
  finding->places[0].label =
      emu_format("%s writes %zu elements, but there is room for %zu", api_call.name, count, room);
  finding->help = "malloc counts bytes, as in n * sizeof(T), and this call counts elements";
  finding_close(finding);
}

size_t host_output_room(void *start, size_t count, size_t element_size) {
  if (emu_options.fast || !api_call.site) return count;
  if (arena_find(start)) {
    size_t bytes = smaller(count, INT64_MAX / element_size) * element_size;
    return cuemu_host_access(start, bytes, twin_of(api_call.site, ACCESS_WRITE)) == start ? count
                                                                                          : 0;
  }
  HostBuffer buffer = host_heap_block_at(start);
  size_t room = buffer.base ? (buffer.base + buffer.size - (char *)start) / element_size : count;
  if (room < count) fault_outside(buffer, count, room);
  return smaller(room, count);
}

const void *host_input(const void *start, size_t size) {
  if (emu_options.fast || !api_call.site || !arena_find(start)) return start;
  return cuemu_host_access((void *)start, size, twin_of(api_call.site, ACCESS_READ));
}
