/* lanes.h: taking values from the lanes of a pseudorandom generator in turn.
 *
 * Whose turn comes next is kept on the host, and the lanes are in device memory, as with cuRAND. So
 * a graph that runs again starts at the same lane, but gets new numbers from it. */
#ifndef CUEMU_RAND_LANES_H
#define CUEMU_RAND_LANES_H
#include "libraries/rand/distribution.h"

typedef struct {
  uint32_t lane;
  uint32_t taken; /* values of that lane's turn */
} Cursor;

typedef struct {
  const Engine *engine;
  Lane *first;
  uint32_t count;
} Lanes;

/* Where a generator starts that has been given this offset. */
Cursor lanes_cursor_at(Lanes lanes, uint64_t offset);
void lanes_seed(Lanes lanes, uint64_t seed, uint64_t offset, curandOrdering_t ordering);
void lanes_fill(Lanes lanes, Cursor from, const Distribution *distribution, char *output,
                size_t count);
/* Moves the cursor as lanes_fill does, and returns how many turns that completes. */
uint64_t lanes_advance(Lanes lanes, Cursor *cursor, const Distribution *distribution, size_t count);

#endif
