/* The checker's rules, one event at a time. */
#include "tests/unit/checker_driver.h"
#include <criterion/criterion.h>

TestSuite(checker, .init = driver_start);

#define EXPECT_ERRORS(tags) cr_assert_str_eq(errors_found(), tags)

Test(checker, a_read_of_another_threads_write_races) {
  write_word(shared_word(0));
  run_as(0, 1);
  read_word(shared_word(0));
  EXPECT_ERRORS("shared-race");
}

Test(checker, a_barrier_orders_its_block) {
  write_word(shared_word(0));
  check_block_barrier(0);
  run_as(0, 40);
  cr_assert_eq(read_word(shared_word(0)), 0);
  EXPECT_ERRORS("");
}

Test(checker, a_barrier_does_not_order_other_blocks) {
  write_word(global_word(0));
  check_block_barrier(0);
  run_as(1, 0);
  check_block_barrier(0);
  read_word(global_word(0));
  EXPECT_ERRORS("global-race");
}

Test(checker, a_block_that_has_ended_still_races_with_later_ones) {
  read_word(global_word(0));
  end_driven_block(0);
  run_as(1, 0);
  read_word(global_word(0));
  write_word(global_word(0));
  EXPECT_ERRORS("global-race");
}

Test(checker, a_write_races_with_each_earlier_reader) {
  write_word(shared_word(0));
  check_block_barrier(0);
  for (unsigned thread = 1; thread <= 3; thread++) {
    run_as(0, thread);
    read_word(shared_word(0));
  }
  EXPECT_ERRORS("");
  write_word(shared_word(0));
  EXPECT_ERRORS("shared-race shared-race");
}

Test(checker, a_warp_barrier_orders_only_its_lanes) {
  write_word(shared_word(0));
  check_warp_barrier(0, 0x3, 0);
  run_as(0, 1);
  read_word(shared_word(0));
  EXPECT_ERRORS("");
  run_as(0, 2);
  read_word(shared_word(0));
  EXPECT_ERRORS("shared-race");
}

Test(checker, warp_barriers_chain) {
  write_word(shared_word(0));
  check_warp_barrier(0, 0x3, 0);
  check_warp_barrier(0, 0x6, 0);
  run_as(0, 2);
  read_word(shared_word(0));
  EXPECT_ERRORS("");
}

Test(checker, a_named_barrier_orders_those_who_pass_it) {
  write_word(shared_word(0));
  check_named_arrive(1);
  check_named_open(1, (uint32_t[MAX_WARPS]){0, 0x1});
  run_as(0, 32);
  read_word(shared_word(0));
  EXPECT_ERRORS("");
  run_as(0, 33);
  read_word(shared_word(0));
  EXPECT_ERRORS("shared-race");
}

Test(checker, neighbouring_bytes_do_not_race) {
  write_bytes(global_word(0), 1);
  run_as(1, 5);
  write_bytes(global_word(0) + 1, 1);
  EXPECT_ERRORS("");
  write_bytes(global_word(0), 1);
  EXPECT_ERRORS("global-race");
}

Test(checker, atomics_race_only_with_plain_accesses) {
  atomic_update(global_word(0), CUEMU_SCOPE_DEVICE, CUEMU_RELAXED);
  run_as(1, 0);
  atomic_update(global_word(0), CUEMU_SCOPE_DEVICE, CUEMU_RELAXED);
  EXPECT_ERRORS("");
  run_as(1, 1);
  read_word(global_word(0));
  EXPECT_ERRORS("global-race");
}

Test(checker, atomics_of_block_scope_race_between_blocks) {
  atomic_update(global_word(0), CUEMU_SCOPE_BLOCK, CUEMU_RELAXED);
  run_as(0, 1);
  atomic_update(global_word(0), CUEMU_SCOPE_BLOCK, CUEMU_RELAXED);
  EXPECT_ERRORS("");
  run_as(1, 0);
  atomic_update(global_word(0), CUEMU_SCOPE_BLOCK, CUEMU_RELAXED);
  EXPECT_ERRORS("global-race");
}

static void hand_over(unsigned writers_order, unsigned readers_order, bool with_fences) {
  write_word(global_word(0));
  if (with_fences) check_fence(CUEMU_SCOPE_DEVICE, CUEMU_ACQ_REL);
  atomic_update(global_word(1), CUEMU_SCOPE_DEVICE, writers_order);
  run_as(1, 0);
  atomic_update(global_word(1), CUEMU_SCOPE_DEVICE, readers_order);
  if (with_fences) check_fence(CUEMU_SCOPE_DEVICE, CUEMU_ACQ_REL);
  read_word(global_word(0));
}

Test(checker, release_and_acquire_order_blocks) {
  hand_over(CUEMU_RELEASE, CUEMU_ACQUIRE, false);
  EXPECT_ERRORS("");
  cr_assert_str_eq(warnings_found(), "");
}

Test(checker, fences_around_relaxed_atomics_order_blocks) {
  hand_over(CUEMU_RELAXED, CUEMU_RELAXED, true);
  EXPECT_ERRORS("");
  cr_assert_str_eq(warnings_found(), "");
}

Test(checker, relaxed_atomics_alone_order_nothing) {
  hand_over(CUEMU_RELAXED, CUEMU_RELAXED, false);
  EXPECT_ERRORS("global-race");
}

Test(checker, a_release_without_an_acquire_is_a_warning) {
  hand_over(CUEMU_RELEASE, CUEMU_RELAXED, false);
  EXPECT_ERRORS("");
  cr_assert_str_eq(warnings_found(), "global-race");
}

Test(checker, an_unwritten_value_is_reported_when_it_is_used) {
  Taint taint = read_word(shared_word(3));
  EXPECT_ERRORS("");
  branch_on(taint);
  EXPECT_ERRORS("shared-uninit");
}

Test(checker, a_read_out_of_bounds_is_one_finding) {
  branch_on(read_word(global_word(DRIVEN_WORDS)));
  EXPECT_ERRORS("global-oob");
}

Test(checker, a_word_must_be_aligned) {
  write_word(shared_word(0) + 2);
  EXPECT_ERRORS("misaligned");
}
