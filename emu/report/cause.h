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
  X(UNCLEARED_ACCUMULATOR, "uncleared-accumulator")                                                \
  X(PARTLY_WRITTEN, "partly-written")                                                              \
  X(MISSING_WAIT, "missing-wait")

#define AS_ENUM(cause, tag) CAUSE_##cause,
typedef enum { CAUSE_UNKNOWN, CAUSES(AS_ENUM) } Cause;
#undef AS_ENUM

#endif
