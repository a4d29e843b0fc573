#include "abi/tensor_map.h"
#include "base/util.h"

TensorPiece __cuemu_tensor_piece(const TensorBox *box, uint32_t index, uint32_t start) {
  const TensorMap *map = &box->map;
  uint32_t row = index / map->counts[0], along = index % map->counts[0] * BULK_PIECE;
  uint32_t shared = swizzled(start + row * map->row_bytes + along, map->swizzle_span);
  int64_t first = box->corner[0] * (int64_t)map->pitches[0] + along;
  int64_t left = (int64_t)((map->last[0] + 1ULL) * map->pitches[0]) - first;
  TensorPiece piece = {map->address + first, (int32_t)(shared - start),
                       first <= -BULK_PIECE || left < 0 ? 0 : smaller(left, BULK_PIECE)};
  for (unsigned axis = 1; axis < map->rank; row /= map->counts[axis++]) {
    int64_t at = box->corner[axis] + (int64_t)(row % map->counts[axis]) * map->steps[axis];
    if (at < 0 || at > map->last[axis]) piece.bytes = 0;
    piece.global += at * map->pitches[axis];
  }
  return piece;
}
