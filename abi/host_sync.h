/* host_sync.h: how compiled host code tells the checker that its threads synchronise. */
#ifndef CUEMU_HOST_SYNC_H
#define CUEMU_HOST_SYNC_H
#include "abi/callback.h"
#include <stdint.h>

/* These bytes stand just before a function that reports its own synchronisation, unless
 * NO_SIGNAL_PREFIX is there. The two have the same length and alignment, and begin alike. */
#define INSTRUMENTED_PREFIX "cuemu:notes sync"
enum { COMMON_PREFIX_BYTES = 8 };

typedef enum {
  /* Around a call: */
  HOST_SYNC_OBJECT,  /* on the mutex, semaphore or the like at the address, or a join of a thread */
  HOST_SYNC_UNSEEN,  /* into code that may synchronise in any way */
  HOST_SYNC_CREATE,  /* that starts a thread */
  HOST_SYNC_FORK,    /* that runs an OpenMP parallel region */
  HOST_SYNC_BARRIER, /* at an OpenMP barrier */
  HOST_SYNC_SERIALISE, /* after which the thread runs a parallel region by itself */
  /* Around the body of a parallel region: */
  HOST_SYNC_REGION,
  /* At the start of a function, with no cuemu_host_leave: */
  HOST_SYNC_MAIN,
  HOST_SYNC_THREAD
} HostSync;

/* Returns a token for cuemu_host_leave, which is never 0. */
uint32_t cuemu_host_enter(uint32_t sync, const void *address);
void cuemu_host_leave(uint32_t token);
/* Before an atomic or volatile write, and after such a read. */
void cuemu_host_will_signal(const void *address);
void cuemu_host_has_polled(const void *address);

#endif
