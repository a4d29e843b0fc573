/* kinds.h: the kinds of finding. Users filter on the tag, so it never changes. */
#ifndef CUEMU_KINDS_H
#define CUEMU_KINDS_H
#include <stddef.h>

#define FINDING_KINDS(X)                                                                           \
  X(SHARED_RACE, "shared-race")                                                                    \
  X(GLOBAL_RACE, "global-race")                                                                    \
  X(STREAM_RACE, "stream-race")                                                                    \
  X(SHARED_UNINIT, "shared-uninit")                                                                \
  X(GLOBAL_UNINIT, "global-uninit")                                                                \
  X(LOCAL_UNINIT, "local-uninit")                                                                  \
  X(SHARED_OOB, "shared-oob")                                                                      \
  X(GLOBAL_OOB, "global-oob")                                                                      \
  X(LOCAL_OOB, "local-oob")                                                                        \
  X(USE_AFTER_FREE, "use-after-free")                                                              \
  X(MISALIGNED, "misaligned")                                                                      \
  X(HOST_POINTER, "host-pointer")                                                                  \
  X(DEVICE_POINTER, "device-pointer")                                                              \
  X(BARRIER_DIVERGENCE, "barrier-divergence")                                                      \
  X(WARP_MASK, "warp-mask")                                                                        \
  X(DEADLOCK, "deadlock")                                                                          \
  X(API_ERROR, "api-error")                                                                        \
  X(ASSERT, "assert")                                                                              \
  X(TRAP, "trap")                                                                                  \
  X(STACK_OVERFLOW, "stack-overflow")                                                              \
  X(LEAK, "leak")

#define AS_ENUM(kind, tag) KIND_##kind,
typedef enum { FINDING_KINDS(AS_ENUM) KIND_COUNT } FindingKind;
#undef AS_ENUM

const char *kind_tag(FindingKind kind);
/* KIND_COUNT if there is none of that name. */
FindingKind kind_from_tag(const char *tag, size_t length);

#endif
