/* cause.h: the mistakes that a finding can be traced to. Scripts test the tags, so they never
 * change. docs/causes.md describes each. */
#ifndef CUEMU_REPORT_CAUSE_H
#define CUEMU_REPORT_CAUSE_H

#define CAUSES(X)                                                                                  \
  X(MISSING_BARRIER, "missing-barrier")                                                            \
  X(REUSE_BEFORE_BARRIER, "reuse-before-barrier")                                                  \
  X(IN_PLACE_UPDATE, "in-place-update")                                                            \
  X(NEEDS_ATOMIC, "needs-atomic")                                                                  \
  X(WARP_SYNCHRONOUS, "warp-synchronous")                                                          \
  X(ACROSS_BLOCKS, "across-blocks")                                                                \
  X(SHORT_STRIDE, "short-stride")                                                                  \
  X(REPEATED_INDEX, "repeated-index")                                                              \
  X(SLOT_READ_APART, "slot-read-apart")                                                            \
  X(SEVERAL_WRITERS, "several-writers")                                                            \
  X(MISSING_FENCE, "missing-fence")                                                                \
  X(NARROW_SCOPE, "narrow-scope")                                                                  \
  X(CARVED_OVERLAP, "carved-overlap")                                                              \
  X(INNER_BOUND, "inner-bound")                                                                    \
  X(GRID_INDEX, "grid-index")                                                                      \
  X(DYNAMIC_SIZE, "dynamic-size")                                                                  \
  X(INDEX_OVERFLOW, "index-overflow")                                                              \
  X(NEGATIVE_INDEX, "negative-index")                                                              \
  X(MISSING_GUARD, "missing-guard")                                                                \
  X(BLOCK_TOO_LARGE, "block-too-large")                                                            \
  X(THREAD_INDEX, "thread-index")                                                                  \
  X(LOOP_OVERRUN, "loop-overrun")                                                                  \
  X(SIZE_IN_ELEMENTS, "size-in-elements")                                                          \
  X(WRONG_SIZEOF, "wrong-sizeof")                                                                  \
  X(UNCLEARED_ACCUMULATOR, "uncleared-accumulator")                                                \
  X(PARTLY_WRITTEN, "partly-written")                                                              \
  X(MISSING_WAIT, "missing-wait")                                                                  \
  X(SHARED_BUFFER, "shared-buffer")                                                                \
  X(HOST_THREADS, "host-threads")                                                                  \
  X(FREED_TOO_EARLY, "freed-too-early")                                                            \
  X(FREED_TWICE, "freed-twice")                                                                    \
  X(HOST_ARGUMENT, "host-argument")                                                                \
  X(DEVICE_MEMORY_ON_HOST, "device-memory-on-host")                                                \
  X(NULL_POINTER, "null-pointer")                                                                  \
  X(UNSET_POINTER, "unset-pointer")                                                                \
  X(FAILED_CALL, "failed-call")                                                                    \
  X(BLOCK_OUT_OF_RANGE, "block-out-of-range")                                                      \
  X(SHARED_TOO_LARGE, "shared-too-large")                                                          \
  X(TOO_MANY_REGISTERS, "too-many-registers")                                                      \
  X(GRID_OUT_OF_RANGE, "grid-out-of-range")                                                        \
  X(COPY_DIRECTION, "copy-direction")                                                              \
  X(ADDRESS_OF_POINTER, "address-of-pointer")                                                      \
  X(COPY_TOO_LONG, "copy-too-long")                                                                \
  X(WRONG_STRIDE, "wrong-stride")                                                                  \
  X(GRID_TOO_SMALL, "grid-too-small")                                                              \
  X(MISALIGNED_OFFSET, "misaligned-offset")                                                        \
  X(MISALIGNED_ROWS, "misaligned-rows")                                                            \
  X(DIVERGENT_BARRIER, "divergent-barrier")                                                        \
  X(EARLY_RETURN, "early-return")                                                                  \
  X(WRONG_MASK, "wrong-mask")                                                                      \
  X(WRONG_PHASE, "wrong-phase")                                                                    \
  X(ARRIVAL_COUNT, "arrival-count")                                                                \
  X(BYTE_COUNT, "byte-count")                                                                      \
  X(BARRIER_NUMBER, "barrier-number")                                                              \
  X(FLAG_NEVER_SET, "flag-never-set")                                                              \
  X(ASYNC_NOT_AWAITED, "async-not-awaited")                                                        \
  X(MISSING_PROXY_FENCE, "missing-proxy-fence")                                                    \
  X(BLOCK_ENDS_EARLY, "block-ends-early")                                                          \
  X(RESTRICT_EXCHANGE, "restrict-exchange")                                                        \
  X(DEEP_RECURSION, "deep-recursion")

#define AS_ENUM(cause, tag) CAUSE_##cause,
typedef enum { CAUSE_UNKNOWN, CAUSES(AS_ENUM) } Cause;
#undef AS_ENUM

#endif
