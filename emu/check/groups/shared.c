/* The checks of a group's access to shared memory.
 *
 * Nothing is reported from here, so a cell needs no site, and has room for eight to a vector. Each
 * unit of memory has one for its last write, and one for the reads or atomics since.
 *
 *    30 .. 12    11 .. 10    9 .. 0
 *      time        who       thread
 *
 * The time advances at every barrier of the block or of a warp, and runs on from block to block. */
#include "base/os.h"
#include "emu/check/groups/state.h"
#include "emu/memory/address_space.h"
#include "emu/memory/arena.h"
#include "emu/memory/segment.h"
#include <string.h>

enum {
  BY_THREAD = 0,
  BY_WARP = 1 << 10, /* several threads of that thread's warp */
  BY_BLOCK = 2 << 10,
  BY_ATOMICS = 3 << 10,
  ONE_TICK = 1 << 12,
  WHO = BY_ATOMICS,
  WHO_AND_THREAD = ONE_TICK - 1,
  /* These bits agree in two cells of one warp. */
  WARP_BITS = BY_BLOCK | (MAX_THREADS - WARP_SIZE),
  LAST_TIME = INT32_MAX - ONE_TICK,
  CELLS_PER_VECTOR = 8
};

typedef int32_t Cells __attribute__((vector_size(32), aligned(4), may_alias));

static const size_t shadow_bytes = (SHARED_WINDOW + CELLS_PER_VECTOR) * sizeof(int32_t);

void shared_begin_launch(SharedShadow *shadow, const SpeculativeLaunch *launch) {
  if (!shadow->writes) {
    shadow->writes = address_space_reserve(2 * shadow_bytes, "the checks of a block");
    shadow->reads = shadow->writes + shadow_bytes / sizeof(int32_t);
  }
  shadow->shift = __builtin_ctz(launch->finest_access);
  shadow->used_cells =
      larger(shadow->used_cells, (launch_segment_size(launch->launch) >> shadow->shift) + 1);
}

void shared_free(SharedShadow *shadow) {
  if (shadow->writes) os_unreserve(shadow->writes, 2 * shadow_bytes);
}

void shared_begin_block(SharedShadow *shadow, CuemuShortcuts *shortcuts) {
  if (shadow->now > LAST_TIME / 2) {
    memset(shadow->writes, 0, shadow->used_cells * sizeof(int32_t));
    memset(shadow->reads, 0, shadow->used_cells * sizeof(int32_t));
    memset(shadow->warp_starts, 0, sizeof shadow->warp_starts);
    memset(shadow->searched_in, 0, sizeof shadow->searched_in);
    memset(shortcuts->filled_by, 0, sizeof shortcuts->filled_by);
    shadow->now = 0;
  }
  shortcuts->block = shadow->block_start = shadow->epoch_start = shadow->now += ONE_TICK;
}

int32_t shared_advance(SharedShadow *shadow) {
  if (shadow->now > LAST_TIME - ONE_TICK) cuemu_give_up();
  return shadow->now += ONE_TICK;
}

/* ---- The rule ----
 *
 * These are macros so that one statement of the rule serves single cells and vectors of them. A
 * comparison gives 1 for the first and -1 for the second, so they combine only with & and |. */

#define IS_OF_WARP(cell, own) ((((cell) ^ (own)) & WARP_BITS) == 0)
#define IS_ORDERED(cell, own, times)                                                               \
  (((cell) < (times).epoch) | ((((cell) ^ (own)) & WHO_AND_THREAD) == 0) |                         \
   (IS_OF_WARP(cell, own) & ((cell) < (times).warp)))
#define MAY_WRITE(write, read, own, times)                                                         \
  (IS_ORDERED(write, own, times) & IS_ORDERED(read, own, times))
#define HOLDS_VALUE(write, own, times) (((write) >= (times).block) & IS_ORDERED(write, own, times))
#define MAY_READ(write, read, own, times)                                                          \
  (HOLDS_VALUE(write, own, times) & (((read) < (times).epoch) | (((read) & WHO) != BY_ATOMICS)))
#define MAY_UPDATE(write, read, own, times)                                                        \
  (HOLDS_VALUE(write, own, times) & (((read) < (times).epoch) | (((read) & WHO) == BY_ATOMICS)))

typedef struct {
  int32_t block, epoch, warp;
} Times;

/* The shadow and the times, in a form that stays in registers. */
typedef struct {
  int32_t *writes, *reads;
  const char *segment;
  uint32_t shift;
  Times times;
  int32_t first_own; /* the cell that the group's first thread leaves if it is the first there */
} Pass;

INLINE bool note_cell(const Pass *pass, uint64_t at, int32_t own, GroupAccessKind kind) {
  Times times = pass->times;
  int32_t write = pass->writes[at];
  if (kind == GROUP_STABLE) return write >= times.block;
  int32_t read = pass->reads[at];
  bool is_untouched = write < times.epoch && read < times.epoch;
  if (kind == GROUP_WRITE) {
    pass->writes[at] = own;
    return __builtin_expect(is_untouched || (write < times.epoch && read == own), true) ||
           MAY_WRITE(write, read, own, times);
  }
  if (kind == GROUP_UPDATE) {
    pass->reads[at] = own | BY_ATOMICS;
    return MAY_UPDATE(write, read, own, times);
  }
  pass->reads[at] = own;
  if (__builtin_expect(is_untouched, true)) return write >= times.block;
  if (!IS_ORDERED(read, own, times))
    pass->reads[at] = IS_OF_WARP(read, own) ? own | BY_WARP : (own & ~WHO) | BY_BLOCK;
  return MAY_READ(write, read, own, times);
}

INLINE bool note_cells(const Pass *pass, const char *address, uint32_t count, int32_t own,
                       GroupAccessKind kind) {
  uint64_t at = (uint64_t)(address - pass->segment) >> pass->shift;
  for (uint32_t i = 0; i < count; i++)
    if (!note_cell(pass, at + i, own, kind)) return false;
  return true;
}

/* For threads whose addresses follow each other, each with 2^`each` cells. `address` is that of the
 * first thread in the mask. */
INLINE bool note_run(const Pass *pass, const char *address, uint32_t each, uint32_t mask,
                     GroupAccessKind kind) {
  uint32_t first = first_of(mask), count = (last_of(mask) + 1 - first) << each;
  uint64_t start = (uint64_t)(address - pass->segment) >> pass->shift;
  int32_t *write_cells = pass->writes + start, *read_cells = pass->reads + start;
  Times times = pass->times;
  Cells wrong = {0}, number = {0, 1, 2, 3, 4, 5, 6, 7};
  for (size_t at = 0; at < count; at += CELLS_PER_VECTOR, number += CELLS_PER_VECTOR) {
    Cells lane = number >> each, own = lane + (pass->first_own + (int32_t)first);
    Cells active = -((((Cells){0} + (int32_t)(mask >> first)) >> (lane & 31)) & 1);
    if (each) active &= number < (int32_t)count; /* only then can `lane` pass 31 */
    Cells write = *(Cells *)(write_cells + at), read = *(Cells *)(read_cells + at);
    if (kind == GROUP_STABLE) {
      wrong |= active & (write < times.block);
    } else if (kind == GROUP_WRITE) {
      wrong |= active & ~MAY_WRITE(write, read, own, times);
      *(Cells *)(write_cells + at) = (own & active) | (write & ~active);
    } else {
      Cells shares = ~IS_ORDERED(read, own, times), in_warp = IS_OF_WARP(read, own);
      wrong |= active & ~MAY_READ(write, read, own, times);
      own |= shares & ((in_warp & BY_WARP) | (~in_warp & BY_BLOCK));
      *(Cells *)(read_cells + at) = (own & active) | (read & ~active);
    }
  }
  Stamps is_right = ~(Stamps)wrong & ~(Stamps)wrong << 32;
  return all_hold(&is_right);
}

typedef struct {
  CuemuGroupAccess access;
  uint32_t mask;
  Addresses addresses;
  const char *array;
  uint64_t limit;
} Request;

INLINE bool note_scattered(const Pass *pass, Request request, uint32_t cells,
                           GroupAccessKind kind) {
  uint64_t last = request.limit - request.access.size, bits = 0;
  if (request.limit < request.access.size) return false;
  EACH_BIT(lane, request.mask) {
    const char *address = ((const char *const *)request.addresses.start)[lane];
    bits |= (uintptr_t)address;
    if ((uintptr_t)address - (uintptr_t)request.array > last ||
        !note_cells(pass, address, cells, pass->first_own + (int32_t)lane, kind))
      return false;
  }
  return !(bits & (request.access.alignment - 1U));
}

INLINE bool note_group(const Pass *pass, Request request, uint32_t cells, GroupAccessKind kind) {
  uint32_t mask = request.mask, size = request.access.size;
  Addresses addresses = straightened(request.addresses, mask, size);
  if (addresses.stride == SCATTERED) return note_scattered(pass, request, cells, kind);
  if (!all_fit(request.access, mask, addresses, request.array, request.limit)) return false;
  const char *address = address_of(addresses, first_of(mask));
  int32_t first_own = pass->first_own + (int32_t)first_of(mask);
  if (!(mask & (mask - 1))) return note_cells(pass, address, cells, first_own, kind);
  if (!addresses.stride && (kind == GROUP_READ || kind == GROUP_STABLE))
    return note_cells(pass, address, cells, first_own | BY_WARP, kind);
  if (addresses.stride == size && !(cells & (cells - 1)) && kind != GROUP_UPDATE)
    return note_run(pass, address, __builtin_ctz(cells), mask, kind);
  EACH_BIT(lane, mask) {
    if (!note_cells(pass, addresses.start + lane * addresses.stride, cells,
                    pass->first_own + (int32_t)lane, kind))
      return false;
  }
  return true;
}

static Object array_near(const Speculation *speculation, const char *pointer) {
  const Launch *launch = speculation->launch.launch;
  char *segment = speculation->launch.shared;
  const CuemuVariable *variable = segment_array_near(launch, pointer - segment);
  if (variable && variable->kind == VARIABLE_SHARED)
    return (Object){OBJECT_SHARED, segment + variable->offset, .size = variable->size};
  return (Object){OBJECT_SHARED, segment + launch->kernel->dynamic_offset,
                  .size = launch->dynamic_shared};
}

/* Once in an epoch, finds out whether compiled code may leave out the stable accesses to an array.
 */
FOR_EACH_PROCESSOR static void look_for_gaps(Speculation *speculation, const char *start) {
  SharedShadow *shadow = &speculation->shared;
  uint64_t offset = start - speculation->launch.shared, slot = offset / SHARED_GAP;
  shadow->searched_in[slot] = shadow->epoch_start;
  const int32_t *cell = shadow->writes + (offset >> shadow->shift),
                *end = cell + (round_up(array_near(speculation, start).size, 1 << shadow->shift) >>
                               shadow->shift);
  for (; end - cell >= CELLS_PER_VECTOR; cell += CELLS_PER_VECTOR) {
    Stamps is_written = (Stamps)(*(const Cells *)cell >= shadow->block_start);
    is_written &= is_written << 32;
    if (!all_hold(&is_written)) return;
  }
  for (; cell < end; cell++)
    if (*cell < shadow->block_start) return;
  speculation->shortcuts.filled_by[slot] = shadow->block_start;
}

INLINE void check(Request request, uint32_t first, uint32_t shift, GroupAccessKind kind) {
  Speculation *speculation = cuemu_now.speculation;
  const SharedShadow *shadow = &speculation->shared;
  /* A kernel with warp barriers has groups that are whole warps. */
  Pass pass = {shadow->writes,
               shadow->reads,
               speculation->launch.shared,
               shift,
               {shadow->block_start, shadow->epoch_start, shadow->warp_starts[first / WARP_SIZE]},
               shadow->now | (int32_t)first};
  if (!note_group(&pass, request, request.access.size >> shift, kind)) cuemu_give_up();
  uint64_t slot = (uint64_t)(request.array - pass.segment) / SHARED_GAP;
  if (kind == GROUP_STABLE && shadow->searched_in[slot] != shadow->epoch_start)
    look_for_gaps(speculation, request.array);
}

typedef void Check(CuemuGroupAccess access, CuemuThreads threads, const char *start, int64_t stride,
                   const char *array, uint64_t limit);

/* Each usual form of access gets a function of its own, in which the others cost nothing. */
#define DEFINE_CHECK(name, SIZE, STRIDE, SHIFT, KIND)                                              \
  FOR_EACH_PROCESSOR static void name(CuemuGroupAccess access, CuemuThreads threads,               \
                                      const char *start, int64_t stride, const char *array,        \
                                      uint64_t limit) {                                            \
    (void)stride;                                                                                  \
    access.size = (SIZE);                                                                          \
    check((Request){access, threads.mask, {start, STRIDE}, array, limit}, threads.first, SHIFT,    \
          KIND);                                                                                   \
  }
#define DEFINE_CHECKS(name, KIND)                                                                  \
  DEFINE_CHECK(name##_adjacent_words, 4, 4, 2, KIND)                                               \
  DEFINE_CHECK(name##_words, 4, stride, 2, KIND)                                                   \
  DEFINE_CHECK(name##_anything, access.size, stride, cuemu_now.speculation->shared.shift, KIND)    \
  static void name(CuemuGroupAccess access, CuemuThreads threads, const char *start,               \
                   int64_t stride, const char *array, uint64_t limit) {                            \
    if (access.size != 4 || cuemu_now.speculation->shared.shift != 2)                              \
      name##_anything(access, threads, start, stride, array, limit);                               \
    else if (stride != 4)                                                                          \
      name##_words(access, threads, start, stride, array, limit);                                  \
    else                                                                                           \
      name##_adjacent_words(access, threads, start, stride, array, limit);                         \
  }

DEFINE_CHECKS(check_read, GROUP_READ)
DEFINE_CHECKS(check_write, GROUP_WRITE)
DEFINE_CHECKS(check_update, GROUP_UPDATE)
DEFINE_CHECKS(check_stable, GROUP_STABLE)

void cuemu_check_shared(CuemuGroupAccess access, CuemuThreads threads, const char *start,
                        int64_t stride, const char *array, uint64_t limit) {
  static Check *const checks[] = {[GROUP_READ] = check_read,
                                  [GROUP_WRITE] = check_write,
                                  [GROUP_UPDATE] = check_update,
                                  [GROUP_STABLE] = check_stable};
  if (access.kind != GROUP_ESCAPE)
    checks[access.kind](access, threads, start, stride, array, limit);
  else if (!all_fit(access, threads.mask, (Addresses){start, stride}, array, limit))
    cuemu_give_up();
}

/* A pointer keeps its origin by itself, unless it has got as far as another allocation. */
static void check_stay_near(uint32_t mask, Addresses pointers, const char *origin) {
  const Region *own = arena_entry(origin);
  EACH_BIT(lane, mask) {
    const char *pointer = address_of(pointers, lane);
    const Region *reached = arena_contains(pointer) ? arena_entry(pointer) : NULL;
    if (reached && reached != own) cuemu_give_up();
  }
}

void cuemu_check_any(CuemuGroupAccess access, CuemuThreads threads, const char *start,
                     int64_t stride, const char *origin) {
  Speculation *speculation = cuemu_now.speculation;
  if (access.kind == GROUP_CARVED) {
    note_carve(speculation, access, threads.mask, (Addresses){start, stride});
    return;
  }
  if (access.view != NO_VIEW || arena_contains(origin)) {
    if (access.kind != GROUP_ESCAPE)
      check_global(speculation, access, threads, (Addresses){start, stride}, origin);
    else
      check_stay_near(threads.mask, (Addresses){start, stride}, origin);
    return;
  }
  if (access.kind == GROUP_DEFERRED_UPDATE ||
      (uintptr_t)origin - (uintptr_t)speculation->launch.shared >
          launch_segment_size(speculation->launch.launch))
    cuemu_give_up();
  Object array = array_near(speculation, origin);
  cuemu_check_shared(access, threads, start, stride, array.base, array.size);
}
