/* The warp operations that the fast engine does not do inline: matches and reductions. */
#include "abi/vectors.h"
#include "base/util.h"

static int64_t comparable(uint32_t op, uint32_t value) {
  return op == CUEMU_REDUCE_MIN || op == CUEMU_REDUCE_MAX ? (int64_t)(int32_t)value : value;
}

static uint32_t reduce(uint32_t op, uint32_t group, const uint64_t *values) {
  uint32_t result = values[__builtin_ctz(group)];
  EACH_BIT(lane, group & (group - 1)) {
    uint32_t value = values[lane];
    bool is_less = comparable(op, value) < comparable(op, result);
    switch (op) {
    case CUEMU_REDUCE_ADD: result += value; break;
    case CUEMU_REDUCE_AND: result &= value; break;
    case CUEMU_REDUCE_OR: result |= value; break;
    case CUEMU_REDUCE_XOR: result ^= value; break;
    case CUEMU_REDUCE_MIN:
    case CUEMU_REDUCE_UMIN: result = is_less ? value : result; break;
    default: result = is_less ? result : value;
    }
  }
  return result;
}

void cuemu_fast_warp(uint32_t op, uint32_t lanes, const uint32_t *masks, uint64_t *values) {
  while (lanes) {
    int first = __builtin_ctz(lanes);
    uint32_t group = (masks[first] & lanes) | 1U << first, alike = 0, result;
    if (op >= CUEMU_REDUCE_ADD) {
      result = reduce(op, group, values);
    } else {
      EACH_BIT(lane, group) alike |= (uint32_t)(values[lane] == values[first]) << lane;
      if (op == CUEMU_MATCH_ANY) group = alike;
      result = alike == group ? group : 0;
    }
    EACH_BIT(lane, group) values[lane] = result;
    lanes &= ~group;
  }
}
