#include "emu/memory/arena.h"
#include "emu/memory/residence.h"
#include <criterion/criterion.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static Migration touch(Region *region, uint64_t offset, uint64_t size, Side side) {
  Migration total = {0};
  residence_fault(region, offset, size, side, &total);
  return total;
}

Test(residence, a_first_touch_faults_and_moves_nothing) {
  Migration first = touch(arena_allocate(4 * MIB, MEMORY_MANAGED, NULL), 0, 4 * MIB, SIDE_HOST);
  cr_assert_eq(first.faults, 12);
  cr_assert_eq(first.bytes, 0);
}

Test(residence, pages_move_once) {
  Region *region = arena_allocate(MIB + 5, MEMORY_MANAGED, NULL);
  touch(region, 0, region->size, SIDE_HOST);
  cr_assert_eq(touch(region, 0, region->size, SIDE_DEVICE).bytes, MIB + 5);
  cr_assert_eq(touch(region, 0, region->size, SIDE_DEVICE).faults, 0);
  cr_assert_eq(touch(region, 200 * KIB, 4, SIDE_HOST).bytes, 64 * KIB);
}

Test(residence, a_prefetch_saves_the_faults_of_its_range) {
  Region *region = arena_allocate(4 * MIB, MEMORY_MANAGED, NULL);
  Migration prefetched = {0};
  touch(region, 0, region->size, SIDE_HOST);
  residence_prefetch(region, 0, 2 * MIB, SIDE_DEVICE, &prefetched);
  cr_assert_eq(prefetched.bytes, 2 * MIB);
  cr_assert_eq(prefetched.faults, 0);
  cr_assert_eq(touch(region, 0, region->size, SIDE_DEVICE).faults, 6);
}
