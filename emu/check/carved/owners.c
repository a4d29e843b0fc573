/* Keeps the owner cells up to date, and notices when a value passes from one carve to another. */
#include "abi/cells.h"
#include "emu/check/carved/carving.h"
#include "emu/memory/arena.h"

/* One byte of an access. */
typedef struct {
  const char *address;
  uint8_t *cell;
} Byte;

const Crossing *crossing_at(Carving *carving, const char *address) {
  const Crossing *crossing = crossing_of(carving, address, false);
  return crossing && crossing->crossed_in == carving->blocks_begun ? crossing : NULL;
}

static Clobber *clobber_of(Carving *carving, Byte byte) {
  return &crossing_of(carving, byte.address, true)->clobber;
}

static Write write_of_running(uint32_t site, uint64_t size, uint8_t owner) {
  const CuemuThread *thread = cuemu_now.thread;
  uint32_t depth = smaller(thread->depth, CUEMU_MAX_CALL_DEPTH);
  return (Write){site, depth ? thread->calls[depth - 1] : 0, thread->rank,
                 smaller(size, CUEMU_MAX_ACCESS), owner};
}

/* The fast path keeps no sites, but the race check's stamp of the byte has one. Returns 0 unless
 * the last plain write was this block's. */
static Stamp last_stamp(const Carving *carving, const char *address) {
  const Region *region = arena_contains(address) ? arena_find(address) : carving->block.segment;
  if (!region || !region_holds(region, address, 1)) return 0;
  uint64_t offset = address - region->fast.base;
  Stamp stamp = cell_load(&region->fast.writes[offset / 4]);
  if (stamp == SPLIT) stamp = cell_load(&region->byte_writes[offset]);
  if (stamp & STAMP_LIST) return 0;
  stamp &= ~STAMP_TAINTED;
  return stamp >= cuemu_now.block_start ? stamp : 0;
}

static Write last_write(const Carving *carving, Byte byte, uint32_t size) {
  Stamp stamp = last_stamp(carving, byte.address);
  return (Write){site_in_stamp(stamp), 0, thread_in_stamp(stamp), size, *byte.cell};
}

/* Global memory can also be written by other blocks and through other parameters, which this
 * block's cells do not show. */
static bool is_still_there(const Carving *carving, Byte byte, const Write *write) {
  return !arena_contains(byte.address) ||
         site_in_stamp(last_stamp(carving, byte.address)) == write->site;
}

static void note_crossing(Carving *carving, Byte byte, uint32_t carve, uint32_t site) {
  Crossing *crossing = crossing_of(carving, byte.address, true);
  crossing->crossed_in = carving->blocks_begun;
  crossing->crossing_site = site;
  crossing->crossing_carve = carve;
  crossing->crossed_carve = *byte.cell & OWNER_CARVE;
}

static bool are_of_different_types(const Carve *a, const Carve *b) {
  uint32_t first = a->variable->scalar, second = b->variable->scalar;
  return a->parent && b->parent && first && second && first >> 8 != second >> 8 &&
         a->variable->element_size == b->variable->element_size;
}

/* Reading a value through another name shows that the two are meant to share memory. That is not so
 * if it takes the bits of a float for an integer, or if the reader is the one array that was carved
 * before the owner: `sums[i] += x` reads before it writes, also where `i` is too large. */
static void note_partners(Carving *carving, uint32_t owner, uint32_t reader) {
  const Carve *wrote = &carving->carves[owner], *reads = &carving->carves[reader];
  if (are_of_different_types(wrote, reads) ||
      (reads->start < wrote->start && are_siblings(carving, reads, wrote) &&
       !has_rival(carving, reads)))
    return;
  carving->partners[owner] |= 1U << reader;
  carving->partners[reader] |= 1U << owner;
}

/* Returns true if the reader is one of the two parties. */
static bool read_clobbered(Carving *carving, Byte byte, const Carve *reader, uint32_t site) {
  Clobber *clobber = clobber_of(carving, byte);
  bool is_writer = are_synonyms(carving, reader, carve_of(carving, clobber->write.owner));
  bool is_victim = are_synonyms(carving, reader, carve_of(carving, clobber->victim.owner));
  if (is_writer == is_victim) return is_writer;
  bool *has_read = is_writer ? &clobber->is_read_by_writer : &clobber->is_read_by_victim;
  if (*has_read) return true;
  *has_read = true;
  if (clobber->is_read_by_victim && is_still_there(carving, byte, &clobber->write))
    overlap_found(carving,
                  (Overlap){*clobber, position_in(buffer_of(carving, reader), byte.address),
                            is_victim ? site : 0, cuemu_now.thread->rank, false});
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
  uint8_t clobbered = *byte.cell & OWNER_CLOBBERED;
  if (!carve || !owner) {
    clobbered = 0;
  } else if (!are_synonyms(carving, writer, victim)) {
    note_crossing(carving, byte, carve, write.site);
    *clobber_of(carving, byte) =
        (Clobber){.write = write, .victim = last_write(carving, byte, write.size)};
    clobbered = OWNER_CLOBBERED;
  } else if (clobbered) {
    clobber_of(carving, byte)->write = write;
  }
  *byte.cell = write.owner | clobbered;
}

/* An atomic update builds on the value that it finds, which counts as a read through its own array.
 * Through another array it counts only as a write: a counter's index can be too large too. */
static bool atomic_reads(const Carving *carving, Byte byte, uint32_t carve) {
  return *byte.cell & (OWNER_CLOBBERED | OWNER_FILL) || !carve ||
         carving->carves[carve].start >= carve_of(carving, *byte.cell)->start;
}

static void note_use(Carving *carving, Carve *carve, const char *address, uint32_t site) {
  const CuemuVariable *buffer = buffer_of(carving, carve);
  if (arena_contains(address))
    carving->site_carves[site % REMEMBERED_SITES] =
        (SiteCarve){carving->block.record->serial, site, carve->variable, carve->start};
  if (carve->is_interior || position_in(buffer, address) >= carve->start) return;
  carve->is_interior = true;
  list_arrays(carving);
}

static void access_cells(Carving *carving, Cells cells, const char *address, Write access) {
  AccessKind kind = carving_site(carving, access.site)->access;
  bool writes = kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE;
  uint32_t carve = access.owner & OWNER_CARVE;
  for (uint32_t at = 0; at < cells.count; at++) {
    Byte byte = {address + at, cells.owners + at};
    if (!writes || (kind == ACCESS_ATOMIC_WRITE && atomic_reads(carving, byte, carve)))
      read_byte(carving, byte, carve, access.site);
    if (writes) write_byte(carving, byte, access);
  }
}

/* An access outside its buffer is refused, and so changes no owner. */
static bool is_in_buffer(const Carving *carving, const Carve *carve, const char *address,
                         uint64_t size) {
  const CuemuVariable *buffer = buffer_of(carving, carve);
  uint64_t offset = position_in(buffer, address) - carving->carves[carve->buffer].start;
  uint64_t limit = buffer->kind == VARIABLE_DYNAMIC_SHARED ? carving->block.launch->dynamic_shared
                                                           : buffer->size;
  return buffer->kind == VARIABLE_POINTER || (offset <= limit && size <= limit - offset);
}

void cuemu_carved_access(const char *address, uint64_t size, uint32_t owner, uint32_t site) {
  Carving *carving = running_carving();
  Carve *carve = owner & OWNER_CARVE ? &carving->carves[owner & OWNER_CARVE] : NULL;
  if (carve && !is_in_buffer(carving, carve, address, size)) return;
  if (carve) note_use(carving, carve, address, site);
  Write access = write_of_running(site, size, owner);
  for (uint64_t done = 0; done < size;) {
    Cells cells = cells_at(carving, address + done, carve);
    if (!cells.count) return;
    cells.count = smaller(cells.count, size - done);
    access_cells(carving, cells, address + done, access);
    done += cells.count;
  }
}
