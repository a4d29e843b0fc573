/* Keeps the owner cells up to date, and notices when a value passes from one carve to another. */
#include "abi/cells.h"
#include "emu/check/carved/carving.h"

/* One byte of an access. */
typedef struct {
  const char *address;
  uint8_t *cell;
  Crossing *crossing;
} Byte;

static uint64_t offset_of(const Carving *carving, const char *address) {
  return (uintptr_t)address - (uintptr_t)carving->block.segment->fast.base;
}

const Crossing *crossing_at(const Carving *carving, const char *address) {
  uint64_t offset = offset_of(carving, address);
  if (offset >= carving->fast.owner_count) return NULL;
  const Crossing *crossing = &carving->crossings[offset];
  return crossing->crossed_in == carving->blocks_begun ? crossing : NULL;
}

Write write_of_running(uint32_t site, uint64_t size, uint8_t owner) {
  const CuemuThread *thread = cuemu_now.thread;
  uint32_t depth = smaller(thread->depth, CUEMU_MAX_CALL_DEPTH);
  return (Write){site, depth ? thread->calls[depth - 1] : 0, thread->rank,
                 smaller(size, CUEMU_MAX_ACCESS), owner};
}

/* The fast path keeps no sites, but the race check's stamp of the byte has one. */
static Write last_write(const Carving *carving, Byte byte, uint32_t size) {
  const Region *segment = carving->block.segment;
  uint64_t offset = offset_of(carving, byte.address);
  Stamp stamp = segment->fast.writes[offset / 4];
  if (stamp == SPLIT) stamp = segment->byte_writes[offset];
  if (stamp & STAMP_LIST || (stamp & ~STAMP_TAINTED) < cuemu_now.block_start) stamp = 0;
  return (Write){site_in_stamp(stamp), 0, thread_in_stamp(stamp), size, *byte.cell};
}

static void note_crossing(const Carving *carving, Byte byte, uint32_t carve, uint32_t site) {
  byte.crossing->crossed_in = carving->blocks_begun;
  byte.crossing->crossing_site = site;
  byte.crossing->crossing_carve = carve;
  byte.crossing->crossed_carve = *byte.cell & OWNER_CARVE;
}

static bool are_of_different_types(const Carve *a, const Carve *b) {
  uint32_t first = a->variable->scalar, second = b->variable->scalar;
  return a->parent && b->parent && first && second && first >> 8 != second >> 8 &&
         a->variable->element_size == b->variable->element_size;
}

/* Reading a value through another name shows that the two are meant to share memory, unless it
 * takes the bits of a float for an integer or the other way round. */
static void note_partners(Carving *carving, uint32_t a, uint32_t b) {
  if (are_of_different_types(&carving->carves[a], &carving->carves[b])) return;
  carving->partners[a] |= 1U << b;
  carving->partners[b] |= 1U << a;
}

/* Returns true if the reader is one of the two parties. */
static bool read_clobbered(Carving *carving, Byte byte, const Carve *reader, uint32_t site) {
  Clobber *clobber = &byte.crossing->clobber;
  bool is_writer = are_synonyms(carving, reader, carve_of(carving, clobber->write.owner));
  bool is_victim = are_synonyms(carving, reader, carve_of(carving, clobber->victim.owner));
  if (is_writer == is_victim) return is_writer;
  bool *has_read = is_writer ? &clobber->is_read_by_writer : &clobber->is_read_by_victim;
  if (*has_read) return true;
  *has_read = true;
  if (clobber->is_read_by_victim)
    overlap_found(carving, (Overlap){*clobber, byte.address, is_victim ? site : 0,
                                     cuemu_now.thread->rank, false});
  return true;
}

static void read_byte(Carving *carving, Byte byte, uint32_t carve, uint32_t site) {
  uint32_t owner = *byte.cell & OWNER_CARVE;
  *byte.cell |= OWNER_READ;
  if (!carve || !owner) return;
  if (owner == carve)
    carving->fast.read_carves |= 1U << carve;
  else
    note_crossing(carving, byte, carve, site);
  bool is_party =
      *byte.cell & OWNER_CLOBBERED && read_clobbered(carving, byte, &carving->carves[carve], site);
  if (!is_party && owner != carve) note_partners(carving, owner, carve);
}

static void write_byte(Carving *carving, Byte byte, Write write) {
  uint32_t owner = *byte.cell & OWNER_CARVE, carve = write.owner & OWNER_CARVE;
  const Carve *writer = &carving->carves[carve], *victim = &carving->carves[owner];
  Clobber *clobber = &byte.crossing->clobber;
  uint8_t clobbered = *byte.cell & OWNER_CLOBBERED;
  if (!carve || !owner) {
    clobbered = 0;
  } else if (!are_synonyms(carving, writer, victim)) {
    note_crossing(carving, byte, carve, write.site);
    *clobber = (Clobber){.write = write, .victim = last_write(carving, byte, write.size)};
    clobbered = OWNER_CLOBBERED;
  }
  *byte.cell = write.owner | clobbered;
}

/* An atomic update builds on the value that it finds, which counts as a read through its own array.
 * Through another array it counts only as a write: a counter's index can be too large too. */
static bool atomic_reads(const Carving *carving, Byte byte, uint32_t carve) {
  return *byte.cell & (OWNER_CLOBBERED | OWNER_FILL) || !carve ||
         carving->carves[carve].start >= carve_of(carving, *byte.cell)->start;
}

void cuemu_carved_access(const char *address, uint64_t size, uint32_t owner, uint32_t site) {
  Carving *carving = running_carving();
  uint64_t first = offset_of(carving, address), count = carving->fast.owner_count;
  /* In a cluster, other blocks write here too, and this block's cells do not show that. */
  if (first >= count || size > count - first || carving->block.segment->kind != MEMORY_SHARED)
    return;
  uint32_t carve = owner & OWNER_CARVE;
  if (carve && address < carving->carves[carve].start) carving->carves[carve].is_interior = true;
  AccessKind kind = carving_site(carving, site)->access;
  bool writes = kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE;
  for (uint64_t at = first; at < first + size; at++) {
    Byte byte = {address + (at - first), &carving->fast.owners[at], &carving->crossings[at]};
    if (!writes || (kind == ACCESS_ATOMIC_WRITE && atomic_reads(carving, byte, carve)))
      read_byte(carving, byte, carve, site);
    if (writes) write_byte(carving, byte, write_of_running(site, size, owner));
  }
}
