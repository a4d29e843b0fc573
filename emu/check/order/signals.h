/* signals.h: what fences, atomics and volatile flags pass from one thread to another.
 *
 * A write that releases leaves its thread's history at the address, and a read that acquires takes
 * it from there. A relaxed access does the same together with a fence, or with a release or an
 * acquire that the same thread makes at the same address. These are PTX's release and acquire
 * patterns. Each part of both has to have a scope that includes the other thread. */
#ifndef CUEMU_CHECK_ORDER_SIGNALS_H
#define CUEMU_CHECK_ORDER_SIGNALS_H
#include "emu/check/order/block_order.h"

/* Who makes an access: a thread of a block, or a task by itself, and then `block` is NULL. */
typedef struct {
  TaskOrder *task;
  BlockOrder *block;
  uint32_t rank;
} Actor;

static inline ThreadOrder *actor_thread(const Actor *actor) {
  return &actor->block->threads[actor->rank];
}

/* One atomic or volatile access. */
typedef struct {
  const void *address;
  bool reads, writes, is_volatile;
  unsigned scope, order;
  bool ignores_result;  /* so it learns nothing from what it reads */
  bool may_lock;        /* it tests and sets */
  uint64_t found, left; /* the values before and after an atomic of a kernel */
  /* A test of an mbarrier learns only what was released before the last phase ended. */
  bool ends_phase, tests_phase;
} Signal;

void order_fence(const Actor *actor, unsigned scope, unsigned order);
/* PTX's fence.mbarrier_init, which releases nothing but the block's new mbarriers. */
void order_fence_inits(const Actor *actor);
/* Call this after the access has its stamp, and under the same lock as the access itself. */
void order_signal(const Actor *actor, const Signal *signal);
/* If this is true, a relaxed atomic of the block has no effect on the order, unless it may lock. */
bool order_is_idle(const BlockOrder *block);
/* Until something is released to other blocks, a relaxed atomic passes nothing between them, and
 * needs no lock. Ask again after the atomic. */
bool order_has_grid_releases(void);
/* Whether a fenced write has left a history at `address` that `actor` could acquire. */
bool order_is_released_at(const Actor *actor, const void *address);
/* The same for any thread at all. */
bool order_has_release_at(const void *address);
/* What the host has acquired from kernels' flags. The caller clears it. */
History order_host_history(void);
/* Call this before order_end_block. */
void order_forget_patterns(BlockOrder *block);
void order_forget_signals(void);

#endif
