#include "emu/memory/arena.h"
#include <criterion/criterion.h>

Test(arena, an_address_near_an_allocation_finds_it) {
  Region *first = arena_allocate(100, MEMORY_DEVICE, NULL);
  Region *second = arena_allocate(50 << 20, MEMORY_DEVICE, NULL);
  cr_assert_eq((uintptr_t)first->fast.base % 256, 0);
  cr_assert_eq(arena_find(first->fast.base - (1 << 20)), first);
  cr_assert_eq(arena_find(first->fast.base + (1 << 20)), first);
  cr_assert_eq(arena_find(second->fast.base - (50 << 20)), second);
  cr_assert_eq(arena_find_live(first->fast.base + 99), first);
  cr_assert_null(arena_find_live(first->fast.base + 100));
}

Test(arena, freed_memory_stays_known_and_is_not_reused_soon) {
  Region *region = arena_allocate(4096, MEMORY_DEVICE, NULL);
  char *base = region->fast.base;
  uint64_t in_use = arena_bytes_in_use();
  arena_free(region, NULL);
  cr_assert_eq(arena_bytes_in_use(), in_use - 4096);
  cr_assert_neq(arena_allocate(4096, MEMORY_DEVICE, NULL)->fast.base, base);
  cr_assert(arena_find(base)->freed);
  cr_assert_null(arena_find_live(base));
}

Test(arena, refuses_more_than_its_capacity) {
  cr_assert_null(arena_allocate(arena_capacity() + 1, MEMORY_DEVICE, NULL));
  cr_assert_null(arena_allocate(UINT64_MAX, MEMORY_DEVICE, NULL));
}

Test(arena, a_range_is_registered_only_once) {
  static char memory[256];
  Region *region = arena_register(memory, 128, NULL);
  cr_assert_eq(arena_find(memory + 127), region);
  cr_assert_null(arena_register(memory + 127, 8, NULL));
  cr_assert_not_null(arena_register(memory + 128, 8, NULL));
}

Test(arena, a_range_must_lie_wholly_within_its_region) {
  const Region *region = arena_allocate(100, MEMORY_DEVICE, NULL);
  const char *base = region->fast.base;
  cr_assert(region_holds(region, base + 96, 4));
  cr_assert_not(region_holds(region, base + 97, 4));
  cr_assert_not(region_holds(region, base - 1, 4));
  cr_assert_not(region_holds(region, base + 8, UINT64_MAX));
}

static void append_size(Region *region, void *digits) {
  *(uint64_t *)digits = *(uint64_t *)digits * 10 + region->size;
}

Test(arena, live_regions_are_visited_in_the_order_of_allocation) {
  arena_allocate(3, MEMORY_DEVICE, NULL);
  Region *freed = arena_allocate(1, MEMORY_DEVICE, NULL);
  arena_allocate(2, MEMORY_MANAGED, NULL);
  arena_free(freed, NULL);
  uint64_t digits = 0;
  arena_each_live(append_size, &digits);
  cr_assert_eq(digits, 32);
}
