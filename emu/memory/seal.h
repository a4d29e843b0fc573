/* seal.h: shuts the host out of device memory whose contents are not computed yet. The caller
 * keeps two threads from sealing and lifting at once. */
#ifndef CUEMU_MEMORY_SEAL_H
#define CUEMU_MEMORY_SEAL_H
#include <stdbool.h>

/* False if there is memory that both a kernel and the host may use. */
bool seal_is_possible(void);
/* A thread that touches it calls `on_touch`, which has to lift the seal, and then goes on. */
void seal_device_memory(void (*on_touch)(void));
void seal_lift(void);

#endif
