#include "tools/recording/spool.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

/* A piece fills a slot of whole units. Slots come in few sizes, so that freed ones are used again,
 * and the file has no holes: with a hole after each piece, deleting it took over a minute. */
enum { UNIT = 256, SIZE_BITS = 4, MOST_UNITS = 2 * LARGEST_PIECE / UNIT, FASTEST_LEVEL = -1 };

static int file;
static uint32_t used_units;
static GArray *free_slots[MOST_UNITS + 1]; /* by their size */
static ZSTD_CCtx *packer;
static ZSTD_DCtx *unpacker;
static char packed[MOST_UNITS * UNIT];

_Noreturn static void no_room(void) {
  fail("cannot use a temporary file in '%s': %s; TMPDIR can name another folder", g_get_tmp_dir(),
       g_strerror(errno));
}

int temporary_file(void) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "cuemu-XXXXXX", NULL);
  int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) no_room();
  unlink(path);
  return descriptor;
}

static uint32_t units_for(size_t bytes) {
  uint32_t units = (bytes + UNIT - 1) / UNIT, step = 1;
  while (units / step >> SIZE_BITS) step *= 2;
  return (units + step - 1) / step * step;
}

static uint32_t take_slot(uint32_t units) {
  GArray *slots = free_slots[units];
  if (slots && slots->len) {
    uint32_t slot = g_array_index(slots, uint32_t, slots->len - 1);
    g_array_set_size(slots, slots->len - 1);
    return slot;
  }
  if (used_units > UINT32_MAX - units) no_room();
  used_units += units;
  return used_units - units;
}

Piece spool_put(const void *bytes, size_t size) {
  if (!packer) {
    file = temporary_file();
    packer = ZSTD_createCCtx();
    unpacker = ZSTD_createDCtx();
  }
  size_t packed_size = ZSTD_compressCCtx(packer, packed, sizeof packed, bytes, size, FASTEST_LEVEL);
  errno = ENOSPC;
  if (ZSTD_isError(packed_size)) no_room();
  uint32_t units = units_for(packed_size), slot = take_slot(units);
  if (pwrite(file, packed, (size_t)units * UNIT, (off_t)slot * UNIT) != (ssize_t)units * UNIT)
    no_room();
  return (Piece){slot, packed_size};
}

void spool_get(Piece piece, void *bytes, size_t size) {
  size_t filled = 0;
  if (piece.packed_size) {
    if (pread(file, packed, piece.packed_size, (off_t)piece.slot * UNIT) != piece.packed_size)
      no_room();
    filled = ZSTD_decompressDCtx(unpacker, bytes, size, packed, piece.packed_size);
    if (ZSTD_isError(filled)) no_room();
  }
  memset((char *)bytes + filled, 0, size - filled);
}

void spool_drop(Piece *piece) {
  if (!piece->packed_size) return;
  GArray **slots = &free_slots[units_for(piece->packed_size)];
  if (!*slots) *slots = g_array_new(false, false, sizeof(uint32_t));
  g_array_append_val(*slots, piece->slot);
  *piece = (Piece){0};
}
