/* order.h: what happens before what, by the CUDA memory model.
 *
 * Barriers only move a tick, so a kernel that has nothing else pays for no clocks. A __syncwarp of
 * some lanes keeps a tick for each pair of them. Fences and named barriers use clocks whose entries
 * stand for a thread, a warp or a block. */
#ifndef CUEMU_ORDER_H
#define CUEMU_ORDER_H
#include "emu/execute/fibers/block.h"

typedef enum { UNORDERED, WEAKLY_ORDERED, ORDERED } Order;

/* Who makes an access: a thread of a block, or a task by itself (`block` is NULL). */
typedef struct {
  const Task *task;
  Block *block;
  Thread *thread;
} Actor;

/* Whether the access that `earlier` records happens before what `actor` does now. */
Order order_of(const Actor *actor, Stamp earlier);
/* Whether all that could ever follow `earlier` in this launch also follows what `actor` does now.
 */
bool order_outlasts(const Actor *actor, Stamp earlier);

static inline void knowledge_join(Knowledge *into, const Knowledge *other) {
  if (other->sure) clock_join(&into->sure, other->sure);
  if (other->weak) clock_join(&into->weak, other->weak);
}

static inline void knowledge_clear(Knowledge *knowledge) {
  if (knowledge->sure) clock_clear(&knowledge->sure);
  if (knowledge->weak) clock_clear(&knowledge->weak);
}

void order_block_barrier(Block *block);
void order_warp_barrier(Block *block, Warp *warp, uint32_t lanes);
/* Adds to `into` all that the thread has done or knows. */
void order_release_into(Block *block, Thread *thread, Knowledge *into);
void order_end_block(Block *block);

/* One atomic or volatile access, for what it passes between threads. Call it after the access has
 * its stamp, and under the same lock as the access itself. */
typedef struct {
  const void *address;
  bool reads, writes, is_volatile;
  unsigned scope, order;
  bool ignores_result; /* so it learns nothing from what it reads */
} Signal;

void order_signal(const Actor *actor, const Signal *signal);
/* Until something is released to other blocks, a relaxed atomic passes nothing between them, and
 * needs no lock. Ask again after the atomic. */
bool order_has_wide_releases(void);
/* Whether the volatile flag at `address` is being used with a fence, by `actor` or by its writer.
 */
bool order_flag_is_fenced(const Actor *actor, const void *address, bool writes);
void order_forget_locations(void);

#endif
