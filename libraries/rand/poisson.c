/* The table is a square histogram, from Marsaglia, Tsang and Wang, "Fast generation of discrete
 * random variables" (2004). Columns are paired in the order that gives cuRAND's numbers. */
#include "libraries/rand/poisson.h"
#include "libraries/common/call.h"
#include <math.h>
#include <stdlib.h>

curandStatus_t poisson_check_mean(double mean) {
  LIBRARY_REQUIRE(mean > 0 && mean <= POISSON_LARGEST_MEAN, CURAND_STATUS_OUT_OF_RANGE,
                  "lambda is %g, and must be above 0 and at most %d", mean, POISSON_LARGEST_MEAN);
  return CURAND_STATUS_SUCCESS;
}

static double probability(double mean, uint32_t value) {
  int sign;
  return exp(value * log(mean) - mean - lgamma_r(value + 1.0, &sign));
}

/* Passes over the columns again and again. Each that is too low is filled up from the last one that
 * is not, which may then become too low itself. */
static void level(AliasTable *table, double *heights) {
  const double average = 1.0 / table->count;
  uint32_t donor = table->count - 1;
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (uint32_t column = 0; column < table->count; column++) {
      if (heights[column] >= average || table->aliases[column] != column) continue;
      while (heights[donor] < average)
        if (!donor--) return;
      table->aliases[column] = donor;
      table->bounds[column] = column * average + heights[column];
      heights[donor] -= average - heights[column];
      has_moved = true;
    }
  }
}

AliasTable *poisson_alias_table(double mean) {
  if (mean >= POISSON_ROUNDED_FROM) return NULL;
  AliasTable *table = emu_alloc(sizeof *table);
  double *heights = emu_alloc(POISSON_VALUES * sizeof *heights);
  while (probability(mean, table->first) == 0) table->first++;
  for (uint32_t column = 0; column < POISSON_VALUES; table->count = ++column) {
    heights[column] = probability(mean, table->first + column);
    if (heights[column] == 0) break;
    table->aliases[column] = column;
  }
  level(table, heights);
  free(heights);
  return table;
}

uint32_t alias_table_pick(const AliasTable *table, uint32_t word) {
  double fraction = word * 0x1p-32 + 0x1p-32;
  uint32_t column = smaller((uint32_t)(fraction * table->count), table->count - 1);
  return table->first + (fraction < table->bounds[column] ? column : table->aliases[column]);
}
