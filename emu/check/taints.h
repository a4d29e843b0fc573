/* taints.h: where uninitialised values came from. Each is reported there, once it is used. */
#ifndef CUEMU_CHECK_TAINTS_H
#define CUEMU_CHECK_TAINTS_H
#include "emu/check/state.h"

static inline bool taint_is_unwritten(Taint taint) {
  return (taint | TAINT_BYTES) == TAINT_UNWRITTEN;
}

/* The taint for `size` never-written bytes, from byte `at` of a read by the running thread. It is 0
 * if such a read is no fault. `update` is what taint_last_update gave before the read. */
Taint taint_of_read(const Access *access, uint32_t at, uint32_t size, Stamp update);
/* An atomic of this block that has updated the shared word at `address`, or 0. The next plain read
 * of the word may erase that record. */
Stamp taint_last_update(const Access *access, const char *address);
bool global_memory_is_distrusted(void);

/* For the taints of a store by the running thread. The result of arithmetic is reported, and loses
 * its taint. A mere copy keeps it. */
void taints_store_globally(const Access *access, Taint *taints);
/* Reports a taint that global memory held. `place` is where the host gets the value. */
void taint_reaches_host(Taint taint, Place place);

/* Memory has no types, so padding is told by its length: some struct of a launched module has a gap
 * of just that many bytes. */
void taints_learn_padding(const CuemuModule *module);
bool taint_may_be_padding(Taint taint, uint64_t length);
/* Whether `length` bytes are only what filled up an integer, as when 11 chars are copied as three
 * ints. */
bool taint_is_rest_of_word(Taint taint, uint64_t length);
/* Whether `size` bytes hold an uninitialised value that is neither padding nor poison. */
bool taints_hold_garbage(const Taint *taints, uint32_t size);

#endif
