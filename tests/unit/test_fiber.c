#include "emu/execute/fibers/fiber.h"
#include <criterion/criterion.h>

enum { FIBERS = 3, STACK = 64 << 10, ROUNDS = 50 };

static Fiber home, fibers[FIBERS];
static int started;
static double sums[FIBERS];

static void add_in_turns(void) {
  int self = started++;
  double sum = 0;
  for (int round = 1; round <= ROUNDS; round++) {
    sum += round * (self + 0.5);
    fiber_switch(&fibers[self], fibers[(self + 1) % FIBERS]);
  }
  sums[self] = sum;
  fiber_exit(self + 1 < FIBERS ? fibers[self + 1] : home);
}

Test(fiber, each_keeps_its_own_variables) {
  static _Alignas(16) char stacks[FIBERS][STACK];
  for (int i = 0; i < FIBERS; i++) fibers[i] = fiber_new(stacks[i], STACK, add_in_turns);
  fiber_switch(&home, fibers[0]);
  for (int i = 0; i < FIBERS; i++) cr_assert_eq(sums[i], ROUNDS * (ROUNDS + 1) * (i + 0.5) / 2);
}
