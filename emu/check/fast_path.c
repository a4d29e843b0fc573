/* The middle way between the inline checks and the general ones: accesses of any size, through any
 * pointer, whose cells hold single stamps and show no race. It takes no lock, and reports nothing.
 * What it records before it gives up does no harm, since the general way would record it too. */
#include "abi/cells.h"
#include "emu/check/access.h"
#include <string.h>

#define INLINE __attribute__((always_inline)) static inline

typedef struct {
  Block *block;
  Region *region;
  uint64_t offset;
  Stamp stamp;
  Stamp oldest_write; /* below this, a write stamp means "never written" */
  Stamp stale;
  bool is_shared;
  bool covers_others; /* any thread could repeat the access until the next barrier, unchecked */
} Quick;

INLINE bool is_in_shared_array(Block *block, const char *address, const char *origin, uint32_t size,
                               uint32_t site) {
  if ((uintptr_t)origin - (uintptr_t)cuemu_now.shared >= SHARED_WINDOW) return false;
  Span *recent = &block->recent_array;
  if ((uintptr_t)origin - (uintptr_t)recent->start >= recent->size ||
      current_thread()->stray_count) {
    Object object;
    object_locate(block, origin, site, &object);
    if (object.kind != OBJECT_SHARED) return false;
    *recent = (Span){object.base, object.size};
  }
  uint64_t offset = (uintptr_t)address - (uintptr_t)recent->start;
  return offset < recent->size && offset + size <= recent->size;
}

INLINE bool begin(Quick *quick, const char *address, const char *origin, uint32_t size,
                  uint32_t site) {
  Block *block = current_block;
  uint32_t alignment = block_site(block, site)->alignment;
  if (block->careful || (alignment && (uintptr_t)address & (alignment - 1))) return false;
  *quick = (Quick){block, .stamp = cuemu_now.stamp | site, .is_shared = !arena_contains(origin)};
  if (quick->is_shared) {
    quick->region = &block->segment;
    quick->offset = (uintptr_t)address - (uintptr_t)cuemu_now.shared;
    quick->oldest_write = cuemu_now.block_start;
    quick->stale = cuemu_now.epoch_start;
    quick->covers_others = true;
    return is_in_shared_array(block, address, origin, size, site);
  }
  quick->region = arena_entry(origin);
  if (!quick->region) return false;
  const CuemuRegion *region = &quick->region->fast;
  quick->offset = (uintptr_t)address - (uintptr_t)region->base;
  quick->oldest_write =
      quick->offset + size > __atomic_load_n(&region->initialised, __ATOMIC_RELAXED);
  quick->stale = cuemu_now.launch_start;
  return quick->offset < region->open_bytes && quick->offset + size <= region->open_bytes;
}

static Actor actor_of(Block *block) { return (Actor){&block->grid->task, block, current_thread()}; }

static bool is_ordered_lately(Block *block, Stamp earlier) {
  Actor actor = actor_of(block);
  return !(earlier & SPLIT) && order_of(&actor, earlier) == ORDERED;
}

static bool outlasts(Block *block, Stamp earlier) {
  Actor actor = actor_of(block);
  return order_outlasts(&actor, earlier);
}

INLINE bool is_own(const Quick *quick, Stamp earlier) {
  return (earlier ^ quick->stamp) < STAMP_ATOMIC;
}

INLINE bool is_ordered(const Quick *quick, Stamp earlier) {
  return earlier < quick->stale || is_own(quick, earlier) ||
         is_ordered_lately(quick->block, earlier);
}

/* For a stamp of the running launch. */
INLINE bool is_same_kind(const Quick *quick, Stamp earlier) {
  if (!(earlier & STAMP_ATOMIC)) return true;
  const CuemuSite *site = block_site(quick->block, stamp_site(earlier));
  return site->access == ACCESS_ATOMIC_WRITE &&
         (quick->is_shared || site->scope != CUEMU_SCOPE_BLOCK);
}

/* For a read, or an atomic update that reaches all who can see the memory. */
INLINE bool note_read(Quick *quick, Stamp write, Stamp *cell) {
  if (write < quick->oldest_write || !is_ordered(quick, write)) return false;
  quick->covers_others &= write < quick->stale;
  Stamp read = peek(cell);
  if (read >= quick->stale) {
    if ((read ^ quick->stamp) & (STAMP_ATOMIC | STAMP_LIST)) return false;
    bool own = is_own(quick, read);
    if (own || outlasts(quick->block, read)) {
      quick->covers_others &= !own || quick->block->settled;
      return is_same_kind(quick, read);
    }
    if (read & STAMP_ATOMIC || !is_ordered_lately(quick->block, read)) return false;
  }
  poke(cell, quick->stamp);
  quick->covers_others &= quick->block->settled;
  return true;
}

INLINE bool note(Quick *quick, Stamp *write, Stamp *read, bool writes) {
  if (!writes) return note_read(quick, peek(write), read);
  if (!is_ordered(quick, peek(write)) || !is_ordered(quick, peek(read))) return false;
  poke(write, quick->stamp);
  return true;
}

INLINE bool note_all(Quick *quick, uint32_t size, bool writes) {
  Region *region = quick->region;
  for (uint64_t at = quick->offset, end = at + size; at < end;) {
    Stamp *write = &region->fast.writes[at / 4];
    bool split = __atomic_load_n(write, __ATOMIC_ACQUIRE) == SPLIT;
    if (!split && at % 4 == 0 && end - at >= 4) {
      if (!note(quick, write, &region->fast.reads[at / 4], writes)) return false;
      at += 4;
      continue;
    }
    if (!split) shadow_split(region, at);
    do {
      if (!note(quick, &region->byte_writes[at], &region->byte_reads[at], writes)) return false;
    } while (++at < end && at % 4);
  }
  return true;
}

INLINE void set_marks(const char *address, uint8_t mark, uint32_t size) {
  memset((char *)address + SHARED_MARKS_AT, mark, size);
}

INLINE bool has_marks(const char *address, uint32_t size) {
  return size <= sizeof cuemu_now.mark &&
         memcmp(address + SHARED_MARKS_AT, &cuemu_now.mark, size) == 0;
}

INLINE bool try_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Quick quick;
  if (!begin(&quick, address, origin, size, site)) return false;
  if (quick.is_shared && has_marks(address, size)) return true;
  if (!note_all(&quick, size, false)) return false;
  if (quick.covers_others) set_marks(address, quick.block->mark, size);
  return true;
}

INLINE bool try_write(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Quick quick;
  if (!begin(&quick, address, origin, size, site)) return false;
  if (quick.is_shared) set_marks(address, 0, size);
  return note_all(&quick, size, true);
}

INLINE bool try_update(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Quick quick;
  if (!begin(&quick, address, origin, size, site)) return false;
  quick.stamp |= STAMP_ATOMIC;
  if (!is_same_kind(&quick, quick.stamp) || !note_all(&quick, size, false)) return false;
  if (quick.covers_others && !quick.block->uses_clocks)
    set_marks(address, quick.block->mark | MARK_ATOMIC, size);
  return true;
}

/* Most accesses are of one word, and get code of their own. */
#define BY_SIZE(attempt)                                                                           \
  (size == 4 ? attempt(address, origin, 4, site) : attempt(address, origin, size, site))

bool cuemu_try_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return BY_SIZE(try_read);
}

bool cuemu_try_write(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return BY_SIZE(try_write);
}

bool access_try_update(const char *address, const char *origin, uint32_t size, uint32_t site) {
  return BY_SIZE(try_update);
}
