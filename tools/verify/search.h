/* search.h: enumerating the partial orders of a program's atomics (dynamic partial-order
 * reduction). The search says which order to run next, and learns from the log of that run. */
#ifndef CUEMU_VERIFY_SEARCH_H
#define CUEMU_VERIFY_SEARCH_H
#include <jansson.h>
#include <stdbool.h>

typedef struct Search Search;

Search *search_new(void);
void search_free(Search *search);
/* A value for --order, which the caller frees. NULL once there is no other order. */
char *search_next(Search *search);
/* Takes the report of the run of that order, which must have had no race. */
void search_learn(Search *search, const json_t *report);
/* How many different partial orders have been run. */
unsigned search_orders(const Search *search);
/* Why the search would not cover everything even if it ended; NULL if it would. */
const char *search_gap(const Search *search);
/* True if going on cannot even find more orders. */
bool search_is_blind(const Search *search);

#endif
