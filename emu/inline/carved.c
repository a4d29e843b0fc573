/* The fast path of the check of carved arrays. It accepts an access to bytes that were last written
 * through the same carve, or through none. See abi/carving.h. */
#include "abi/carving.h"
#include "emu/inline/hooks.h"

#define INLINE HOOK static inline

/* Cells are compared and set in the widest pieces that divide the access. */
INLINE uint32_t piece_of(uint32_t size) { return size % 8 ? size & -size : 8; }

/* Whether the bits of `mask` equal `wanted` in each cell. */
INLINE bool all_match(const uint8_t *cells, uint32_t size, uint8_t mask, uint8_t wanted) {
  uint64_t differences = 0, masks = IN_EACH_BYTE(mask) >> (64 - 8 * piece_of(size));
  for (uint32_t at = 0; at < size; at += piece_of(size)) {
    uint64_t found = 0;
    __builtin_memcpy(&found, cells + at, piece_of(size));
    differences |= (found ^ IN_EACH_BYTE(wanted)) & masks;
  }
  return !differences;
}

/* NULL unless the address is in shared memory. An access that starts there may run on into the
 * spare cells at the end. */
INLINE uint8_t *owners_of(const char *address) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)cuemu_now.shared;
  if (RARELY(offset >= cuemu_now.carving->owner_count)) return NULL;
  uint8_t *cells = cuemu_now.carving->owners + offset;
  __builtin_assume(cells != NULL);
  return cells;
}

__attribute__((noinline, preserve_most)) static void
carve_slowly(const char *address, uint32_t size, uint32_t owner, uint32_t site) {
  cuemu_carved_access(address, size, owner, site);
}

INLINE bool try_carved_read(uint8_t *cells, uint32_t size, uint32_t carve) {
  if (MOSTLY(all_match(cells, size, (uint8_t)~OWNER_FILL, carve | OWNER_READ))) return true;
  if (!all_match(cells, size, OWNER_CLOBBERED | OWNER_CARVE, carve))
    return all_match(cells, size, OWNER_CLOBBERED | OWNER_CARVE, 0);
  __builtin_memset(cells, *cells | OWNER_READ, size);
  cuemu_now.carving->read_carves |= 1U << carve;
  return true;
}

ACCESS_HOOK void hook_carved_read(const char *address, uint32_t size, uint32_t carve,
                                  uint32_t site) {
  uint8_t *cells = owners_of(address);
  if (cells ? RARELY(!try_carved_read(cells, size, carve)) : carve != 0)
    carve_slowly(address, size, carve, site);
}

ACCESS_HOOK void hook_carved_write(const char *address, uint32_t size, uint32_t owner,
                                   uint32_t site) {
  uint8_t *cells = owners_of(address), mask = OWNER_CLOBBERED | OWNER_CARVE;
  if (cells &&
      USUALLY(all_match(cells, size, mask, owner & OWNER_CARVE) || all_match(cells, size, mask, 0)))
    __builtin_memset(cells, (int)owner, size);
  else if (cells || owner & OWNER_CARVE)
    carve_slowly(address, size, owner, site);
}
