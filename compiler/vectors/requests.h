/* requests.h: the checks of instrumented code, as the vector engine lowers them.
 *
 * emu/inline/grouped.c gives each operation a body that makes requests for one thread:
 *
 *   request_that(condition)   the block is given up unless the condition holds
 *   request_shared(address, site, size, alignment, kind, array, limit)
 *   request_any(address, site, size, alignment, kind, origin, view)
 *   request_round()           a loop that may never end has finished a round
 *
 * The optimiser keeps them in their order, and before the accesses that they guard. Each then
 * becomes a test of all lanes, or a call of abi/groups.h. */
#ifndef CUEMU_VECTORS_REQUESTS_H
#define CUEMU_VECTORS_REQUESTS_H
#include "compiler/vectors/emit.h"

enum {
  REQUEST_ADDRESS,
  REQUEST_SITE,
  REQUEST_SIZE,
  REQUEST_ALIGNMENT,
  REQUEST_KIND,
  REQUEST_ORIGIN,
  REQUEST_LIMIT,
  REQUEST_VIEW = REQUEST_LIMIT
};

/* operations.c */
/* Gives the operations of an instrumented module their bodies. `views` gets the bytes of each
 * kernel's view table, by its symbol. */
void lower_operations(const Program *program, Module module, GHashTable *views);
/* After the optimiser: removes the requests that it has proved, and sets `finest_access`. Returns
 * why the kernel has to be checked on fibers, or NULL. */
const char *settle_requests(Analysis *analysis);

/* stable.c: gives those requests the kind GROUP_STABLE. */
void find_stable_accesses(const Analysis *analysis);

/* requests.c */
void vectorise_request(Emitter *emitter, Value request);
/* `sources` is NULL unless it is a shuffle. */
void check_warp_operation(Emitter *emitter, Value call, Value sources);

#endif
