/* state.h: the checker's own state of a running block. Only this folder includes it. */
#ifndef CUEMU_CHECK_STATE_H
#define CUEMU_CHECK_STATE_H
#include "emu/check/check.h"
#include "emu/check/races/multicast.h"

enum { MAX_ESCAPED = 8, RECENT_ARRAYS = 31 };

/* A pointer that lay outside its array when it was stored or passed on. Its address no longer tells
 * which array it belongs to, so `origin` does. */
typedef struct {
  const char *pointer, *origin;
} EscapedPointer;

/* A thread's last arrival at the cluster's barrier, in a launch without clusters. */
typedef struct {
  uint64_t tick; /* just after; 0 if it was relaxed */
  uint32_t site;
} LoneArrival;

struct CheckedCluster {
  CheckedBlock *blocks[MAX_CLUSTER_BLOCKS]; /* NULL before one begins */
  History arriving, passed;                 /* of its barrier */
  ClusterOrder order;
};

struct CheckedBlock {
  CheckedLaunch launch;
  uint64_t blocks_begun; /* in that launch */
  CheckedCluster *cluster;
  struct Visits *visits; /* within a cluster; see visits.h */
  bool slow_path_only;
  bool has_far_pointers; /* one that has escaped points into another allocation than its own */

  /* The filter; see abi/abi.h. */
  uint8_t tag;
  uint32_t tagged_bytes; /* no tag lies beyond */
  /* Since the last barrier, each thread has run until it stopped, and none has released anything.
   * Each thread's reads then subsume those of the threads after it. */
  bool is_sequential;
  bool has_used_tag; /* in the second fast path; the first sets tags only while it is sequential */

  const CuemuViewTable *view_table;
  bool is_alone;                     /* as the executor has said */
  Span recent_arrays[RECENT_ARRAYS]; /* by site: the shared array that its pointer last led to */
  struct CuemuCarving *carving;
  struct Copies *copies;
  uint32_t copies_in_flight;
  struct AsyncReads *async_reads;
  uint32_t reads_in_flight;
  Multicasts multicasts;
  struct ProxyFences *proxy_fences;
  uint64_t last_proxy_fence; /* its tick, or 0. Peers ask for it even after the block has ended */
  History named[NAMED_BARRIERS];
  Repeats repeats;
  uint64_t dynamic_reach; /* the end of its furthest write beyond dynamic shared memory, or 0 */
  EscapedPointer escaped[MAX_THREADS][MAX_ESCAPED];
  bool barrier_is_split; /* the next barrier is the cluster's, and orders less than the block's */
  LoneArrival lone_arrivals[MAX_THREADS];
  BlockOrder order;
};

static inline const CuemuSite *site_in(const CheckedBlock *block, uint32_t site) {
  return &block->launch.launch->module->sites[site];
}

static inline bool is_aligned(const CuemuSite *site, const char *address) {
  return !site->alignment || !((uintptr_t)address & (site->alignment - 1));
}

static inline Actor running_actor(CheckedBlock *block) {
  return (Actor){block->launch.task, &block->order, cuemu_now.thread->rank};
}

static inline Place place_of_running(const CheckedBlock *block, uint32_t site, const char *access) {
  return place_of_thread(block->launch.task->record, block->order.rank, cuemu_now.thread, site,
                         access);
}

/* block.c */
/* Brings cuemu_now up to date with the block's ticks and filter tag. */
void block_publish(const CheckedBlock *block);
/* Empties the filter. */
void block_change_tag(CheckedBlock *block);

/* bounds.c */
void object_locate(CheckedBlock *block, const char *origin, uint32_t site, Object *object);

/* views.c */
void views_begin_block(CheckedBlock *block);
void views_publish(const CheckedBlock *block);

#endif
