#include "tools/compare/spool.h"
#include "tools/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

/* The file is sparse, so a slot costs only what is written to it. */
enum { SLOT_BYTES = LARGEST_PIECE + 4096, FASTEST_LEVEL = -1 };

static int file;
static uint32_t slot_count;
static GArray *free_slots;
static ZSTD_CCtx *packer;
static ZSTD_DCtx *unpacker;
static char packed[SLOT_BYTES];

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

static uint32_t take_slot(void) {
  if (!free_slots) {
    file = temporary_file();
    free_slots = g_array_new(false, false, sizeof(uint32_t));
    packer = ZSTD_createCCtx();
    unpacker = ZSTD_createDCtx();
  }
  if (!free_slots->len) return slot_count++;
  uint32_t slot = g_array_index(free_slots, uint32_t, free_slots->len - 1);
  g_array_set_size(free_slots, free_slots->len - 1);
  return slot;
}

Piece spool_put(const void *bytes, size_t size) {
  uint32_t slot = take_slot();
  size_t packed_size = ZSTD_compressCCtx(packer, packed, sizeof packed, bytes, size, FASTEST_LEVEL);
  errno = ENOSPC;
  if (ZSTD_isError(packed_size) ||
      pwrite(file, packed, packed_size, (off_t)slot * SLOT_BYTES) != (ssize_t)packed_size)
    no_room();
  return (Piece){slot, packed_size};
}

void spool_get(Piece piece, void *bytes, size_t size) {
  size_t filled = 0;
  if (piece.packed_size) {
    if (pread(file, packed, piece.packed_size, (off_t)piece.slot * SLOT_BYTES) != piece.packed_size)
      no_room();
    filled = ZSTD_decompressDCtx(unpacker, bytes, size, packed, piece.packed_size);
    if (ZSTD_isError(filled)) no_room();
  }
  memset((char *)bytes + filled, 0, size - filled);
}

void spool_drop(Piece *piece) {
  if (piece->packed_size) g_array_append_val(free_slots, piece->slot);
  *piece = (Piece){0};
}
