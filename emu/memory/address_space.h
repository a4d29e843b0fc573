/* address_space.h: reserving addresses, within whatever limit `ulimit -v` has set. */
#ifndef CUEMU_ADDRESS_SPACE_H
#define CUEMU_ADDRESS_SPACE_H
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that costs nothing until it is touched. If there is none, the run ends as cuemu's
 * own failure, with a message that names the `purpose`. */
void *address_space_reserve(size_t bytes, const char *purpose);
/* The same for the pages that hold a given range, which nothing else may be using. */
void address_space_map(void *start, size_t bytes, const char *purpose);

#endif
