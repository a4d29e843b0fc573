#include "emu/check/races/multicast.h"
#include "emu/check/races/copy_sources.h"

void multicast_begin(Multicasts *sent, const char *source, uint64_t size, Stamp stamp) {
  for (uint64_t at = 0; at < size; at += SOURCE_DIGEST_BYTES) {
    uint32_t part = smaller(SOURCE_DIGEST_BYTES, size - at);
    SentPiece piece = {source + at, part, source_digest(source + at, part), stamp, NULL};
    ARRAY_APPEND(sent, piece);
  }
}

void multicast_attach(Multicasts *sent, uint32_t rank, const void *barrier) {
  ARRAY_EACH(piece, sent) {
    if (!piece->barrier && stamp_thread(piece->stamp) == rank) piece->barrier = barrier;
  }
}

void multicast_end(Multicasts *sent, BlockOrder *sender, const void *barrier) {
  size_t kept = 0;
  ARRAY_EACH(piece, sent) {
    if (piece->barrier != barrier) {
      sent->items[kept++] = *piece;
    } else if (source_region(piece->source, piece->size) &&
               source_digest(piece->source, piece->size) != piece->digest) {
      Actor actor = {.task = sender->task, .block = sender, .rank = stamp_thread(piece->stamp)};
      report_changed_source(&actor, piece->source, piece->size, piece->stamp);
    }
  }
  sent->count = kept;
}
