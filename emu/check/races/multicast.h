/* multicast.h: the global sources of one block's bulk copies to other blocks of its cluster.
 *
 * The sender keeps digests of them, as for its own copies (see copy_sources.h), until a thread of
 * the receiver sees a phase of the copy's mbarrier end. */
#ifndef CUEMU_CHECK_RACES_MULTICAST_H
#define CUEMU_CHECK_RACES_MULTICAST_H
#include "emu/check/races/access.h"

typedef struct {
  const char *source;
  uint32_t size;
  uint64_t digest;
  Stamp stamp;
  const void *barrier; /* NULL before it is attached */
} SentPiece;

typedef ARRAY_OF(SentPiece) Multicasts;

void multicast_begin(Multicasts *sent, const char *source, uint64_t size, Stamp stamp);
/* The thread's copies since its last such call complete on `barrier`. */
void multicast_attach(Multicasts *sent, uint32_t rank, const void *barrier);
/* Reports the sources that have changed, of the copies that complete on `barrier`. */
void multicast_end(Multicasts *sent, BlockOrder *sender, const void *barrier);

#endif
