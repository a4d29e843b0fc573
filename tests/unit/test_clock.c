#include "base/util.h"
#include "emu/check/order/clock.h"
#include <criterion/criterion.h>
#include <string.h>

enum { CLOCKS = 6, KEYS = 40 };

Test(clock, agrees_with_plain_arrays) {
  Clock *clocks[CLOCKS] = {0};
  uint64_t plain[CLOCKS][KEYS] = {0}, keys[KEYS], random = 1;
  for (uint64_t i = 0; i < KEYS; i++) keys[i] = i % 2 ? random_next(&random) : 3 * i;
  for (int step = 0; step < 3000; step++) {
    uint32_t a = random_below(&random, CLOCKS), b = random_below(&random, CLOCKS);
    uint32_t action = random_below(&random, 10), key = random_below(&random, KEYS);
    if (action == 0) {
      clock_clear(&clocks[a]);
      memset(plain[a], 0, sizeof plain[a]);
    } else if (action < 3) {
      clock_join(&clocks[a], clocks[b]);
      for (int i = 0; i < KEYS; i++) plain[a][i] = larger(plain[a][i], plain[b][i]);
    } else {
      uint64_t tick = random_below(&random, step + 1);
      clock_raise(&clocks[a], keys[key], tick);
      plain[a][key] = larger(plain[a][key], tick);
    }
    int wrong = 0;
    for (int at = 0; at < CLOCKS; at++)
      for (int i = 0; i < KEYS; i++) wrong += clock_get(clocks[at], keys[i]) != plain[at][i];
    uint64_t floor = step % 2 ? 0 : random_below(&random, step + 1);
    bool covers = true;
    for (int i = 0; i < KEYS; i++) covers &= plain[b][i] <= larger(floor, plain[a][i]);
    wrong += clock_covers(clocks[a], clocks[b], floor) != covers;
    cr_assert_eq(wrong, 0, "at step %d", step);
  }
  for (int at = 0; at < CLOCKS; at++) clock_clear(&clocks[at]);
}

Test(clock, a_join_that_adds_nothing_keeps_the_same_tree) {
  Clock *all = NULL, *part = NULL;
  for (uint64_t key = 0; key < 100; key++) clock_raise(&all, key, 9);
  clock_raise(&part, 42, 3);
  const Clock *before = all;
  clock_join(&all, part);
  cr_assert_eq(all, before);
  clock_clear(&all);
  clock_clear(&part);
}
