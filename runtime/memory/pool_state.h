/* pool_state.h: what pool.c (the pools' settings) and pooled.c (their memory) share. */
#ifndef CUEMU_RUNTIME_POOL_STATE_H
#define CUEMU_RUNTIME_POOL_STATE_H
#include "runtime/memory/pool.h"

enum { POOL_GRANULE = 32 << 20 };

/* Never freed, since its memory may outlive its handle. */
struct CUmemPoolHandle_st {
  int device;
  MemoryKind kind;
  uint64_t most_bytes; /* 0 for no limit */
  unsigned readers;    /* a bit for each device that may touch it */
  uint64_t attributes[cudaMemPoolAttrUsedMemHigh + 1];
};

/* Guards every Pool and Pooled. Worker threads take it too, so submitting a task while holding it
 * could deadlock. */
extern pthread_mutex_t pools_lock;

Pool *pool_for_graphs(int device);
/* Needs the lock. */
void pool_add_usage(Pool *pool, int64_t bytes);

#endif
