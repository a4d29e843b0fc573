/* spool.h: pieces of memory, kept compressed in a temporary file, so that a recording of any size
 * is compared in little memory. */
#ifndef CUEMU_RECORDING_SPOOL_H
#define CUEMU_RECORDING_SPOOL_H
#include "base/formats/record_stream.h"

enum { LARGEST_PIECE = RECORD_CHUNK * sizeof(uint64_t) };

/* All zeros stands for a piece that is all zeros. */
typedef struct {
  uint32_t slot, packed_size;
} Piece;

/* These exit if the temporary file fails. */
Piece spool_put(const void *bytes, size_t size);
/* Fills what the piece does not cover with zeros. `size` is at least the piece's. */
void spool_get(Piece piece, void *bytes, size_t size);
void spool_drop(Piece *piece);

/* An open file without a name. */
int temporary_file(void);

#endif
