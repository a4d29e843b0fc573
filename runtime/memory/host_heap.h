/* host_heap.h: the blocks that the process has from malloc, new and their relatives.
 *
 * The runtime defines those functions, which pass each call on to the real allocator. So it sees
 * blocks that any library allocates or frees, unless the runtime was loaded with dlopen or the
 * program defines malloc itself. It then knows no block at all. */
#ifndef CUEMU_RUNTIME_HOST_HEAP_H
#define CUEMU_RUNTIME_HOST_HEAP_H
#include "emu/check/transfers.h"

/* The block that `address` lies in. Its base is NULL if none is known. */
HostBuffer host_heap_block_at(const void *address);
/* Whether a block of just this base and size has been freed, and nothing has taken its place. */
bool host_heap_has_freed(HostBuffer buffer);
/* The same for `size` bytes of which only the address is known. False if in doubt. */
bool host_heap_is_freed_at(const void *address, size_t size);

#endif
