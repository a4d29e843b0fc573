/* poisson.h: the Poisson distribution, as a table of aliases.
 *
 * The unit interval is cut into one column for each possible value. A fraction that falls into a
 * column gives that column's own value if it is below the column's bound, and else its alias. */
#ifndef CUEMU_RAND_POISSON_H
#define CUEMU_RAND_POISSON_H
#include "curand.h"
#include <stdint.h>

/* From the first mean on, cuRAND rounds normal values instead. It takes none above the second. */
enum { POISSON_ROUNDED_FROM = 2000, POISSON_LARGEST_MEAN = 400000 };
/* Below POISSON_ROUNDED_FROM, the probability of any larger value is too small for a double. */
enum { POISSON_VALUES = 4096 };

typedef struct {
  uint32_t first, count; /* the value of the first column, and how many columns there are */
  double bounds[POISSON_VALUES];
  uint32_t aliases[POISSON_VALUES]; /* as numbers of columns */
} AliasTable;

curandStatus_t poisson_check_mean(double mean);
/* The caller frees it. NULL from POISSON_ROUNDED_FROM on. */
AliasTable *poisson_alias_table(double mean);
uint32_t alias_table_pick(const AliasTable *table, uint32_t word);

#endif
