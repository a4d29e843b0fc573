#include "libraries/rand/lanes.h"
#include <stdlib.h>
#include <string.h>

static const Distribution words = {.law = LAW_BITS, .size = sizeof(uint32_t)};

Cursor lanes_cursor_at(Lanes lanes, uint64_t offset) {
  uint32_t length = rand_turn_length(lanes.engine, &words);
  return (Cursor){offset / length % lanes.count, offset % length};
}

void lanes_seed(Lanes lanes, uint64_t seed, uint64_t offset, curandOrdering_t ordering) {
  const Engine *engine = lanes.engine;
  uint64_t turns = offset / rand_turn_length(engine, &words);
  memset(lanes.first, 0, lanes.count * lane_size(engine));
  engine->seed(lanes.first, &(Seeding){seed, turns / lanes.count, lanes.count, ordering});
  Sample skipped[LONGEST_TURN];
  for (uint32_t i = 0; i < turns % lanes.count; i++)
    rand_take_turn(engine, lane_at(engine, lanes.first, i), &words, skipped);
}

void lanes_fill(Lanes lanes, Cursor from, const Distribution *distribution, char *output,
                size_t count) {
  const Engine *engine = lanes.engine;
  uint32_t length = rand_turn_length(engine, distribution);
  Lane *copy = emu_alloc(lane_size(engine));
  for (Cursor at = from; count; at = (Cursor){at.lane + 1 < lanes.count ? at.lane + 1 : 0, 0}) {
    Lane *lane = lane_at(engine, lanes.first, at.lane);
    /* A turn that is not completed leaves its lane as it was, and the next call takes it again. */
    if (at.taken + count < length) lane = memcpy(copy, lane, lane_size(engine));
    Sample samples[LONGEST_TURN];
    rand_take_turn(engine, lane, distribution, samples);
    for (; at.taken < length && count; count--, output += distribution->size)
      memcpy(output, &samples[at.taken++], distribution->size);
  }
  free(copy);
}

uint64_t lanes_advance(Lanes lanes, Cursor *cursor, const Distribution *distribution,
                       size_t count) {
  uint32_t length = rand_turn_length(lanes.engine, distribution);
  uint64_t values = cursor->taken + count, turns = values / length;
  *cursor = (Cursor){(cursor->lane + turns) % lanes.count, values % length};
  return turns;
}
