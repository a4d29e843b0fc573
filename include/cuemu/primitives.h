/* primitives.h: the few operations that the machine offers to device code.
 *
 * Every CUDA device function that involves other threads is written in terms of these. The compiler
 * lowers calls to them, and emu/ implements them. This header is both C and CUDA C++. */
#ifndef CUEMU_PRIMITIVES_H
#define CUEMU_PRIMITIVES_H

#ifdef __CUDA__
#define CUEMU_PRIMITIVE extern "C" __attribute__((device))
#elif defined(__cplusplus)
#define CUEMU_PRIMITIVE extern "C"
#else
#define CUEMU_PRIMITIVE extern
#endif

/* Three consecutive numbers stand for x, y and z. */
enum CuemuRegister {
  CUEMU_THREAD_IDX = 0,
  CUEMU_BLOCK_IDX = 3,
  CUEMU_BLOCK_DIM = 6,
  CUEMU_GRID_DIM = 9,
  CUEMU_THREAD_RANK = 12,
  CUEMU_DYNAMIC_SHARED_SIZE,
  CUEMU_REGISTER_COUNT
};

enum CuemuScope { CUEMU_SCOPE_BLOCK, CUEMU_SCOPE_CLUSTER, CUEMU_SCOPE_DEVICE, CUEMU_SCOPE_SYSTEM };
/* Only fences are CUEMU_SEQ_CST. An atomic of that order is CUEMU_ACQ_REL, even a load. */
enum CuemuOrder {
  CUEMU_RELAXED = 0,
  CUEMU_ACQUIRE = 1,
  CUEMU_RELEASE = 2,
  CUEMU_ACQ_REL = 3,
  CUEMU_SEQ_CST = 7
};

enum CuemuBarrierKind {
  CUEMU_BARRIER_SYNC,
  CUEMU_BARRIER_COUNT,
  CUEMU_BARRIER_AND,
  CUEMU_BARRIER_OR,
  CUEMU_BARRIER_ANY_SITE /* threads may arrive from different places, as with barrier.sync */
};

enum CuemuWarpOp {
  CUEMU_WARP_SYNC,
  CUEMU_SHFL_IDX,
  CUEMU_SHFL_UP,
  CUEMU_SHFL_DOWN,
  CUEMU_SHFL_XOR,
  CUEMU_VOTE_BALLOT,
  CUEMU_VOTE_ANY,
  CUEMU_VOTE_ALL,
  CUEMU_VOTE_UNI,
  CUEMU_MATCH_ANY,
  CUEMU_MATCH_ALL,
  CUEMU_REDUCE_ADD,
  CUEMU_REDUCE_MIN,
  CUEMU_REDUCE_MAX,
  CUEMU_REDUCE_UMIN,
  CUEMU_REDUCE_UMAX,
  CUEMU_REDUCE_AND,
  CUEMU_REDUCE_OR,
  CUEMU_REDUCE_XOR
};

enum CuemuAtomicOp {
  CUEMU_ATOMIC_LOAD,
  CUEMU_ATOMIC_STORE,
  CUEMU_ATOMIC_EXCH,
  CUEMU_ATOMIC_CAS,
  CUEMU_ATOMIC_ADD,
  CUEMU_ATOMIC_MIN,
  CUEMU_ATOMIC_MAX,
  CUEMU_ATOMIC_UMIN,
  CUEMU_ATOMIC_UMAX,
  CUEMU_ATOMIC_INC,
  CUEMU_ATOMIC_DEC,
  CUEMU_ATOMIC_AND,
  CUEMU_ATOMIC_OR,
  CUEMU_ATOMIC_XOR,
  CUEMU_ATOMIC_FADD
};

/* The `how` of an atomic, which must be a constant. `bytes` is 1, 2, 4 or 8. */
#define CUEMU_ATOMIC_HOW(op, bytes, scope) ((op) | (bytes) << 8 | (scope) << 16)
#define CUEMU_ATOMIC_OP(how) ((how) & 0xff)
#define CUEMU_ATOMIC_BYTES(how) ((how) >> 8 & 0xff)
#define CUEMU_ATOMIC_SCOPE(how) ((how) >> 16)

enum CuemuSpace { CUEMU_SPACE_GLOBAL, CUEMU_SPACE_SHARED, CUEMU_SPACE_CONSTANT, CUEMU_SPACE_LOCAL };

CUEMU_PRIMITIVE unsigned __cuemu_register(unsigned which) __attribute__((const));
CUEMU_PRIMITIVE void *__cuemu_shared_base(void) __attribute__((const));
CUEMU_PRIMITIVE const void *__cuemu_parameters(void);
CUEMU_PRIMITIVE unsigned __cuemu_space(const void *pointer);

CUEMU_PRIMITIVE int __cuemu_barrier(unsigned kind, int predicate);
/* PTX bar.sync (`wait`) and bar.arrive on barrier `id`, for `threads` threads; 0 means all. */
CUEMU_PRIMITIVE void __cuemu_named_barrier(unsigned id, unsigned threads, int wait);
/* PTX bar.red: as bar.sync, with the result of __cuemu_barrier among those threads. */
CUEMU_PRIMITIVE int __cuemu_named_barrier_vote(unsigned id, unsigned threads, unsigned kind,
                                               int predicate);
/* A barrier for the aligned run of `threads` threads that the caller is in: 64 to 1,024, a power of
 * two. */
CUEMU_PRIMITIVE void __cuemu_tile_barrier(unsigned threads);
/* Shuffles take `operand` (a lane or a distance) and `width`; the other operations ignore both. */
CUEMU_PRIMITIVE unsigned long long __cuemu_warp(unsigned op, unsigned mask,
                                                unsigned long long value, unsigned operand,
                                                unsigned width);
/* With `always_meets`, lanes meet again after a branch, as the warp functions from before Volta
 * assume. Otherwise a random schedule may keep them apart. */
CUEMU_PRIMITIVE unsigned __cuemu_activemask(int always_meets);

/* 0 unless the launch is cooperative; then a number that no other launch has. */
CUEMU_PRIMITIVE unsigned long long __cuemu_cooperative_launch(void);
/* Counts an arrival of the block at the grid's barrier, and returns how many there have been. */
CUEMU_PRIMITIVE unsigned __cuemu_next_grid_round(void);

/* Blocks per cluster along an axis; 1 without clusters. */
CUEMU_PRIMITIVE unsigned __cuemu_cluster_dim(unsigned axis);
CUEMU_PRIMITIVE void __cuemu_cluster_arrive(unsigned order);
CUEMU_PRIMITIVE void __cuemu_cluster_wait(void);
/* The same place in the shared memory of the cluster's block `rank`. */
CUEMU_PRIMITIVE void *__cuemu_cluster_map(const void *shared, unsigned rank);
CUEMU_PRIMITIVE unsigned __cuemu_cluster_rank_of(const void *shared);

/* Notes matter only to the checks, so other engines may drop any call of a __cuemu_note_ function.
 *
 * An asynchronous copy is an ordinary one followed by a note. Its bytes are then in flight until
 * its thread waits for its group, or any thread sees the end of a phase that it is attached to.
 * The first `copied` bytes came from `from`, and the others were filled in. */
CUEMU_PRIMITIVE void __cuemu_note_copy(void *to, const void *from, __SIZE_TYPE__ bytes,
                                       __SIZE_TYPE__ copied, int is_bulk);
CUEMU_PRIMITIVE void __cuemu_note_commit(void);
/* For all of the thread's committed groups but the `newest`. */
CUEMU_PRIMITIVE void __cuemu_note_wait(unsigned newest);
/* The next atomic is meant for only `bytes` of its word, from `offset` on. With `only_stores`, it
 * belongs to a loop whose new value does not depend on the old one. */
CUEMU_PRIMITIVE void __cuemu_note_part(unsigned offset, unsigned bytes, int only_stores);
/* Attaches the thread's copies to the current phase of an mbarrier. */
CUEMU_PRIMITIVE void __cuemu_note_attach(const void *barrier);
CUEMU_PRIMITIVE void __cuemu_note_phase_end(const void *barrier, unsigned parity);
/* One test of whether that phase is over. It tells a deadlock's report what is awaited. */
CUEMU_PRIMITIVE void __cuemu_note_phase_wait(const void *barrier, unsigned parity, int is_over);

/* An asynchronous read of shared memory is a note followed by an ordinary read. Its bytes are then
 * in use until its thread waits for its group. A copy to a peer's shared memory has no groups, and
 * lasts for the phase that it is attached to. A note is ignored unless `from` is aligned to 16
 * bytes. */
enum CuemuAsyncReader { CUEMU_BULK_STORE, CUEMU_WGMMA, CUEMU_BULK_TO_PEER, CUEMU_ASYNC_READERS };
CUEMU_PRIMITIVE void __cuemu_note_async_read(unsigned reader, const void *from,
                                             __SIZE_TYPE__ bytes);
CUEMU_PRIMITIVE void __cuemu_note_async_commit(unsigned reader);
CUEMU_PRIMITIVE void __cuemu_note_async_wait(unsigned reader, unsigned newest);
/* A wait for bulk stores that covers their writes too. */
CUEMU_PRIMITIVE void __cuemu_note_bulk_writes_wait(unsigned newest);
/* PTX's fence.proxy.async, for shared and for global memory, and fence.mbarrier_init. */
CUEMU_PRIMITIVE void __cuemu_note_proxy_fence(void);
CUEMU_PRIMITIVE void __cuemu_note_global_proxy_fence(void);
CUEMU_PRIMITIVE void __cuemu_note_init_fence(void);

/* One thread of a block, before it arrives at the grid's barrier. `waits` unless that is split. */
CUEMU_PRIMITIVE void __cuemu_note_grid_arrival(int waits);
/* An access to shared memory at `address` was computed from `origin` with this unsigned index. */
CUEMU_PRIMITIVE void __cuemu_note_unsigned_index(const void *address, const void *origin,
                                                 unsigned index);

/* PTX's griddepcontrol.wait and griddepcontrol.launch_dependents. */
CUEMU_PRIMITIVE void __cuemu_note_dependency_wait(void);
CUEMU_PRIMITIVE void __cuemu_note_dependency_trigger(void);

/* Values are zero-extended bits. Returns what the location held before. */
CUEMU_PRIMITIVE unsigned long long __cuemu_atomic(void *address, unsigned long long value,
                                                  unsigned long long expected, unsigned how,
                                                  unsigned order);
/* Two atomics make one of 16 bytes if the writer holds the lock, and the reader finds the same
 * version before and after. */
CUEMU_PRIMITIVE void __cuemu_wide_lock(const void *address);
CUEMU_PRIMITIVE void __cuemu_wide_unlock(const void *address);
CUEMU_PRIMITIVE unsigned __cuemu_wide_version(const void *address);
CUEMU_PRIMITIVE void __cuemu_fence(unsigned scope, unsigned order);

CUEMU_PRIMITIVE void __cuemu_sleep(unsigned nanoseconds);
CUEMU_PRIMITIVE unsigned long long __cuemu_nanoseconds(void);
CUEMU_PRIMITIVE void *__cuemu_malloc(__SIZE_TYPE__ bytes);
CUEMU_PRIMITIVE void __cuemu_free(void *pointer);
CUEMU_PRIMITIVE int __cuemu_vprintf(const char *format, const void *arguments);
CUEMU_PRIMITIVE void __cuemu_assert_fail(const char *condition) __attribute__((noreturn));
CUEMU_PRIMITIVE void __cuemu_trap(void) __attribute__((noreturn));
CUEMU_PRIMITIVE void __cuemu_exit_thread(void) __attribute__((noreturn));

#endif
