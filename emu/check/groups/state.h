/* state.h: what the files of this folder share. */
#ifndef CUEMU_CHECK_GROUPS_STATE_H
#define CUEMU_CHECK_GROUPS_STATE_H
#include "abi/carving.h"
#include "emu/check/groups/speculation.h"
#include "emu/check/races/access.h"
#include "emu/check/races/hold.h"
#include <string.h>

/* The checks are written for vectors of 32 bytes, and x86 processors that have those get a version
 * of their own. The sanitizers are not ready yet when the loader chooses between the versions. */
#if defined(__x86_64__) && !defined(CUEMU_SANITIZE)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
/* For functions that load and store whole vectors of cells, which other workers use at the same
 * time. Each element still moves whole. */
#ifdef CUEMU_SANITIZE
#define SHARES_CELLS __attribute__((no_sanitize("thread")))
#else
#define SHARES_CELLS
#endif
#define INLINE __attribute__((always_inline)) static inline

/* The shadow of a block's shared memory. No other block sees it, so it has a compact form of its
 * own; shared.c describes it. */
typedef struct {
  int32_t *writes, *reads;
  uint32_t shift;      /* a cell covers 2^shift bytes */
  uint32_t used_cells; /* no later one has ever been set */
  int32_t now, block_start, epoch_start;
  int32_t warp_starts[MAX_WARPS];                  /* just after the warp's last barrier */
  int32_t searched_in[SHARED_WINDOW / SHARED_GAP]; /* the last epoch in which an array had a gap */
} SharedShadow;

typedef struct {
  Region *region;        /* NULL if the view points to no allocation */
  bool is_never_written; /* by this launch */
} GroupView;

typedef struct {
  char *bytes;
  size_t used;
} UndoLog;

typedef struct {
  char *address;
  uint64_t value, expected;
  uint32_t how;
} DeferredAtomic;

typedef struct {
  uint32_t name;
  uintptr_t start, end;
} CarveRange;

/* Where the next block will probably scatter its writes. It only serves to prefetch. */
typedef struct {
  uint64_t block;       /* the last one that scattered any, as `blocks_begun` counts */
  uint64_t start, step; /* the offset of its first such write, and how far that had moved */
  uint32_t lanes_left;  /* which have not had their turn yet */
} Forecast;

struct Speculation {
  SpeculativeLaunch launch;
  uint64_t blocks_begun;
  bool is_alone;
  SharedShadow shared;
  GroupView views[CUEMU_MAX_VIEWS];

  Stamp horizon; /* stamps below this are from work that is ordered before the launch */
  Stamp now;     /* the block's tick */
  /* The block's own stamps from before its last barrier, as far as they are one range. */
  Stamp past_start, past_span;
  /* A read cell with this tick stands for several readers, of which at least one is in this block.
   * It is the block's first tick, which no access has. */
  Stamp many_readers;
  Hold hold;            /* only within a check */
  Hold kept[WARP_SIZE]; /* see scatter.c */
  uint32_t keeping_lanes;
  Forecast forecast;
  uint64_t subsuming_chunk; /* was last found to belong to this launch */

  CuemuShortcuts shortcuts;
  uint32_t carve_count;
  CarveRange carves[MAX_CARVES];
  UndoLog log;
  ARRAY_OF(DeferredAtomic) deferred;
  BlockOrder order;
};

typedef uint64_t Stamps __attribute__((vector_size(32), aligned(8), may_alias));
enum { STAMPS_PER_VECTOR = 4 };

/* Tests on Stamps leave their answers in the top bits, which needs no comparison of 64-bit numbers.
 * This one is right only for stamps whose own top bit is clear. */
#define IS_BELOW(stamps, limit) ((stamps) - (limit))

INLINE bool all_hold(const Stamps *answers) {
  return ((*answers)[0] & (*answers)[1] & (*answers)[2] & (*answers)[3]) >> 63;
}

/* The addresses of one access by a group. */
typedef struct {
  const char *start;
  int64_t stride;
} Addresses;

INLINE const char *address_of(Addresses addresses, uint32_t lane) {
  if (addresses.stride == SCATTERED) return ((const char *const *)addresses.start)[lane];
  return (const char *)((uintptr_t)addresses.start + (uint64_t)addresses.stride * lane);
}

INLINE uint32_t first_of(uint32_t mask) { return __builtin_ctz(mask); }
INLINE uint32_t last_of(uint32_t mask) { return 31 - __builtin_clz(mask); }

/* Whether all accesses are aligned, and lie within the `limit` bytes at `base`. */
INLINE bool all_fit(CuemuGroupAccess access, uint32_t mask, Addresses addresses, const char *base,
                    uint64_t limit) {
  uint64_t furthest = 0, bits = 0;
  if (addresses.stride == SCATTERED) {
    EACH_BIT(lane, mask) {
      uintptr_t address = ((const uintptr_t *)addresses.start)[lane];
      furthest = larger(furthest, address - (uintptr_t)base);
      bits |= address;
    }
  } else {
    uintptr_t first = (uintptr_t)address_of(addresses, first_of(mask)),
              last = (uintptr_t)address_of(addresses, last_of(mask));
    furthest = larger(first - (uintptr_t)base, last - (uintptr_t)base);
    bits = first | (uint64_t)addresses.stride;
  }
  return !(bits & (access.alignment - 1U)) && furthest <= limit && access.size <= limit - furthest;
}

/* Turns scattered addresses that happen to lie side by side into a start and a stride. */
INLINE Addresses straightened(Addresses addresses, uint32_t mask, uint32_t size) {
  if (addresses.stride != SCATTERED) return addresses;
  uint32_t first = first_of(mask), last = last_of(mask);
  Addresses line = {address_of(addresses, first) - (size_t)first * size, size};
  if (address_of(addresses, last) != address_of(line, last)) return addresses;
  EACH_BIT(lane, mask) {
    if (address_of(addresses, lane) != address_of(line, lane)) return addresses;
  }
  return line;
}

/* Of `lanes`, those in the same line as the first, which is at `offset`. Each has 2^shift bytes. */
INLINE uint32_t lanes_in_line(uint32_t lanes, uint64_t offset, uint32_t shift) {
  uint32_t end = first_of(lanes) + ((LINE_BYTES - offset % LINE_BYTES) >> shift);
  return end < WARP_SIZE ? lanes & ((1U << end) - 1) : lanes;
}

/* shared.c */
void shared_begin_launch(SharedShadow *shadow, const SpeculativeLaunch *launch);
void shared_begin_block(SharedShadow *shadow, CuemuShortcuts *shortcuts);
void shared_free(SharedShadow *shadow);
/* Returns the new time. */
int32_t shared_advance(SharedShadow *shadow);

/* carves.c */
void note_carve(Speculation *speculation, CuemuGroupAccess access, uint32_t mask,
                Addresses addresses);
bool carves_are_apart(const Speculation *speculation);

/* global.c */
typedef struct {
  Speculation *speculation;
  Region *region;
  CuemuGroupAccess access;
  Stamp stamp; /* without a thread */
  uint64_t initialised;
  /* No block of the launch writes it, so any of the launch's reads stands for all, and needs no
   * undoing. */
  bool is_never_written;
} Target;

void check_global(Speculation *speculation, CuemuGroupAccess access, CuemuThreads threads,
                  Addresses addresses, const char *origin);
bool is_blocks_stamp(const Speculation *speculation, Stamp held);

/* summaries.c and scatter.c. Both return the threads that they have dealt with. The first is for
 * neighbours with 2^N words each, aligned to that size, and the second for a write of one word. */
uint32_t summarise_group(const Target *target, CuemuThreads threads, uint64_t lane_0);
uint32_t scatter_words(const Target *target, CuemuThreads threads, Addresses addresses);
void release_kept_lines(Speculation *speculation);

/* undo_log.c. An entry is for `count` cells that each cover `width` bytes from `offset` on. It
 * holds those cells, then those bytes if they are write cells, and then this, so that the log can
 * be read backwards.
 *
 * An entry for a summary has a bit for each word of the line at `offset` in `count`. It holds the
 * line's record, then the line's bytes if it is for writes, and with LOGS_LINE_AND_CELLS its cells.
 */
enum { LOGS_LINE = 8, LOGS_LINE_AND_CELLS }; /* in the place of a width */
typedef struct {
  Region *region;
  uint64_t offset;
  uint32_t count;
  uint16_t width, are_writes;
} LogEntry;

/* A block that changes more runs on fibers. This keeps the memory of a worker within its limit. */
enum { LOG_BYTES = 24 << 20, LARGEST_ENTRY = WARP_SIZE * CUEMU_MAX_ACCESS * 10 };

INLINE size_t saved_bytes(const LogEntry *entry) {
  if (entry->width >= LOGS_LINE)
    return sizeof(CuemuLine) + (entry->are_writes ? LINE_BYTES : 0) +
           (entry->width == LOGS_LINE_AND_CELLS ? LINE_WORDS * sizeof(Stamp) : 0);
  return entry->count * sizeof(Stamp) +
         (entry->are_writes ? round_up((size_t)entry->count * entry->width, sizeof(Stamp)) : 0);
}

/* Where the caller puts the old cells of the next entry. */
INLINE Stamp *log_end(const UndoLog *log) { return (Stamp *)(log->bytes + log->used); }

INLINE void log_close(UndoLog *log, LogEntry entry) {
  if (log->used > LOG_BYTES - 2 * LARGEST_ENTRY) cuemu_give_up();
  log->used += saved_bytes(&entry) + sizeof entry;
  ((LogEntry *)log_end(log))[-1] = entry;
}

/* Completes an entry for cells. Call it before the block changes them. */
INLINE void log_add(UndoLog *log, LogEntry entry) {
  char *bytes = (char *)(log_end(log) + entry.count);
  const char *old = entry.region->fast.base + entry.offset;
  size_t at = 0, size = entry.are_writes ? (size_t)entry.count * entry.width : 0;
  for (; at + sizeof(Stamps) <= size; at += sizeof(Stamps))
    memcpy(bytes + at, old + at, sizeof(Stamps));
  for (; at + 4 <= size; at += 4) memcpy(bytes + at, old + at, 4);
  for (; at < size; at++) bytes[at] = old[at];
  log_close(log, entry);
}

void log_undo(Speculation *speculation);

static inline Stamp *cells_at(const Region *region, uint64_t offset, uint32_t width, bool writes) {
  if (width == 1) return (writes ? region->byte_writes : region->byte_reads) + offset;
  return (writes ? region->fast.writes : region->fast.reads) + offset / 4;
}

#endif
