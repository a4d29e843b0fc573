/* The checked engine's common cases: an aligned access of whole words that no other thread has
 * touched since the last barrier, and the bookkeeping of taints.
 *
 * A read hook returns where to read from, and a write hook where to write to: the address itself,
 * or scratch memory if the machine has to carry the access out. */
#include "emu/inline/hooks.h"

static inline Stamp peek(const Stamp *cell) { return __atomic_load_n(cell, __ATOMIC_RELAXED); }
static inline void poke(Stamp *cell, Stamp stamp) {
  __atomic_store_n(cell, stamp, __ATOMIC_RELAXED);
}
static inline bool is_own(Stamp stamp) { return (stamp ^ cuemu_now.own) < STAMP_ATOMIC; }

static inline bool is_whole_words(uint64_t offset, uint32_t size, uint32_t alignment) {
  return size % 4 == 0 && (offset & ((alignment < 4 ? 4 : alignment) - 1)) == 0;
}

static inline bool fits(uint64_t offset, uint32_t size, uint64_t limit) {
  return (offset < limit) & (offset + size <= limit);
}

static inline bool follows_settled_read(Stamp read) {
  return read - cuemu_now.epoch_start < cuemu_now.settled_span && !(read & STAMP_ATOMIC);
}

static inline const char *read_slowly(const char *address, const char *origin, uint32_t size,
                                      uint32_t site) {
  cuemu_read(address, origin, size, site);
  return cuemu_now.read.bytes;
}

static inline Stamp *shared_writes(char *segment, uint64_t offset) {
  return (Stamp *)(segment + SHARED_WRITES_AT + offset * 2);
}

static inline Stamp *shared_reads(char *segment, uint64_t offset) {
  return (Stamp *)(segment + SHARED_READS_AT + offset * 2);
}

/* `array` is `limit` bytes long, and lies in `segment`. */
ACCESS_HOOK const char *hook_read_shared(const char *address, const char *array, uint64_t limit,
                                         char *segment, uint32_t size, uint32_t alignment,
                                         uint32_t site) {
  uint64_t within = (uintptr_t)address - (uintptr_t)array;
  if (RARELY(!fits(within, size, limit) || !is_whole_words(within, size, alignment)))
    return read_slowly(address, array, size, site);
  uint64_t offset = (uintptr_t)array - (uintptr_t)segment + within;
  Stamp *writes = shared_writes(segment, offset), *reads = shared_reads(segment, offset);
  for (uint32_t word = 0; word < size / 4; word++) {
    Stamp write = writes[word], read = reads[word];
    if (RARELY(write - cuemu_now.block_start >= cuemu_now.ordered_span) && RARELY(!is_own(write)))
      return read_slowly(address, array, size, site);
    if (follows_settled_read(read)) continue;
    if (USUALLY(read < cuemu_now.epoch_start))
      reads[word] = cuemu_now.stamp | site;
    else if (RARELY(!is_own(read)))
      return read_slowly(address, array, size, site);
  }
  return address;
}

ACCESS_HOOK char *hook_write_shared(char *address, const char *array, uint64_t limit, char *segment,
                                    uint32_t size, uint32_t alignment, Taint taint, uint32_t site) {
  uint64_t within = (uintptr_t)address - (uintptr_t)array;
  if (RARELY(taint || !fits(within, size, limit) || !is_whole_words(within, size, alignment)))
    return cuemu_now.written.bytes;
  uint64_t offset = (uintptr_t)array - (uintptr_t)segment + within;
  Stamp *writes = shared_writes(segment, offset), *reads = shared_reads(segment, offset);
  for (uint32_t word = 0; word < size / 4; word++) {
    Stamp write = writes[word], read = reads[word];
    if (RARELY((write >= cuemu_now.epoch_start && !is_own(write)) ||
               (read >= cuemu_now.epoch_start && !is_own(read))))
      return cuemu_now.written.bytes;
  }
  for (uint32_t word = 0; word < size / 4; word++) writes[word] = cuemu_now.stamp | site;
  return address;
}

static inline const CuemuRegion *region_for(const char *address, const char *origin, uint32_t size,
                                            uint32_t alignment) {
  uintptr_t in_arena = (uintptr_t)origin - cuemu_arena.base;
  if (RARELY(in_arena >= cuemu_arena.size)) return NULL;
  const CuemuRegion *region = cuemu_arena.directory[in_arena >> ARENA_GRANULE_SHIFT];
  if (RARELY(!region)) return NULL;
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->base;
  bool simple = fits(offset, size, region->open_bytes) && is_whole_words(offset, size, alignment);
  return USUALLY(simple) ? region : NULL;
}

/* For a pointer into any kind of memory. */
ACCESS_HOOK const char *hook_read(const char *address, const char *origin, uint32_t size,
                                  uint32_t alignment, uint32_t site) {
  const CuemuRegion *region = region_for(address, origin, size, alignment);
  if (RARELY(!region)) return read_slowly(address, origin, size, site);
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->base;
  Stamp *writes = region->writes + offset / 4, *reads = region->reads + offset / 4;
  bool initialised = offset + size <= region->initialised;
  for (uint32_t word = 0; word < size / 4; word++) {
    Stamp write = peek(writes + word), read = peek(reads + word);
    if (RARELY(!(write < cuemu_now.launch_start && (initialised || write)) && !is_own(write)))
      return read_slowly(address, origin, size, site);
    if (USUALLY(read < cuemu_now.launch_start))
      poke(reads + word, cuemu_now.stamp | site);
    else if (!is_own(read) && RARELY(!cuemu_read_is_redundant(read)))
      return read_slowly(address, origin, size, site);
  }
  return address;
}

ACCESS_HOOK char *hook_write(char *address, const char *origin, uint32_t size, uint32_t alignment,
                             Taint taint, uint32_t site) {
  const CuemuRegion *region = region_for(address, origin, size, alignment);
  if (RARELY(!region || taint)) return cuemu_now.written.bytes;
  uint64_t word_index = ((uintptr_t)address - (uintptr_t)region->base) / 4;
  Stamp *writes = region->writes + word_index, *reads = region->reads + word_index;
  for (uint32_t word = 0; word < size / 4; word++) {
    Stamp write = peek(writes + word), read = peek(reads + word);
    if (RARELY((write >= cuemu_now.launch_start && !is_own(write)) ||
               (read >= cuemu_now.launch_start && !is_own(read))))
      return cuemu_now.written.bytes;
  }
  for (uint32_t word = 0; word < size / 4; word++) poke(writes + word, cuemu_now.stamp | site);
  return address;
}

/* The taint of one word of what a read hook's `source` holds. */
HOOK Taint hook_read_taint(const char *source, const char *address, uint32_t word) {
  return USUALLY(source == address) ? 0 : cuemu_now.read.taints[word];
}

HOOK void hook_written_taint(const char *target, const char *address, uint32_t word, Taint taint) {
  if (RARELY(target != address)) cuemu_now.written.taints[word] = taint;
}

HOOK void hook_finish_write(const char *target, char *address, const char *origin, uint32_t size,
                            uint32_t site) {
  if (RARELY(target != address)) cuemu_write(address, origin, size, site);
}

HOOK uint64_t hook_dynamic_size(void) { return cuemu_now.dynamic_size; }

/* ---- Local variables, whose taints lie in a twin of the same size ---- */

HOOK bool hook_local_fits(uint64_t offset, uint64_t limit, uint32_t size, uint32_t alignment,
                          uint32_t site) {
  if (USUALLY(fits(offset, size, limit) && (offset & (alignment - 1)) == 0)) return true;
  cuemu_local_fault((int64_t)offset, size, site);
  return false;
}

HOOK CuemuScratch *hook_read_scratch(void) { return &cuemu_now.read; }
HOOK CuemuScratch *hook_written_scratch(void) { return &cuemu_now.written; }

static inline Taint bytes_of(uint64_t offset, uint32_t size) {
  return ((1U << size) - 1) << offset % 4;
}

/* Of `size` bytes at `offset`, which lie within the word that has the taint `word`. */
HOOK Taint hook_part_taint(Taint word, uint64_t offset, uint32_t size) {
  return word & bytes_of(offset, size) ? word | TAINT_BYTES : 0;
}

HOOK Taint hook_with_part_taint(Taint word, Taint part, uint64_t offset, uint32_t size) {
  Taint bytes = bytes_of(offset, size), others = word & TAINT_BYTES & ~bytes;
  if (part) return (part & ~(Taint)TAINT_BYTES) | others | bytes;
  return others ? word & ~bytes : 0;
}

HOOK CuemuLocal *hook_locals(void) { return cuemu_now.thread->locals; }
HOOK void hook_restore_locals(CuemuLocal *locals) { cuemu_now.thread->locals = locals; }

HOOK void hook_add_local(CuemuLocal *local, char *base, Taint *taints, uint32_t variable) {
  *local = (CuemuLocal){cuemu_now.thread->locals, base, taints, variable};
  cuemu_now.thread->locals = local;
}

/* ---- Taints of values ---- */

HOOK void hook_use(Taint taint, uint32_t use, uint32_t site) {
  if (RARELY(taint)) cuemu_taint_used(taint, use, site);
}

HOOK void hook_set_argument_taint(uint32_t at, Taint taint) { cuemu_now.arguments[at] = taint; }
HOOK Taint hook_argument_taint(uint32_t at) { return cuemu_now.arguments[at]; }
HOOK void hook_set_result_taint(uint32_t at, Taint taint) { cuemu_now.results[at] = taint; }
HOOK Taint hook_result_taint(uint32_t at) { return cuemu_now.results[at]; }

/* A pointer that is stored or passed on loses its origin. That matters only if it has strayed from
 * a shared or local array, since allocations lie far apart. */
HOOK void hook_escape(const char *pointer, const char *origin) {
  if ((uintptr_t)origin - cuemu_arena.base >= cuemu_arena.size && pointer != origin)
    cuemu_pointer_escapes(pointer, origin);
}

HOOK void hook_escape_array(const char *pointer, const char *array, uint64_t limit) {
  if (RARELY((uintptr_t)pointer - (uintptr_t)array > limit)) cuemu_pointer_escapes(pointer, array);
}
