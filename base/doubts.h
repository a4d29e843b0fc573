/* doubts.h: the reasons why one clean run may not speak for all schedules.
 *
 * The compiler finds some in a kernel's code, and the machine finds others as it runs. A report
 * lists their tags. */
#ifndef CUEMU_BASE_DOUBTS_H
#define CUEMU_BASE_DOUBTS_H

#define DOUBTS(X)                                                                                  \
  X(ATOMICS, "atomics", "the order of a kernel's atomics may matter")                              \
  X(ACTIVE_MASK, "active-mask", "a kernel asks which lanes are active")                            \
  X(CLOCK, "clock", "a kernel reads the clock")                                                    \
  X(HEAP, "heap", "a kernel allocates or frees memory")                                            \
  X(NAMED_BARRIER, "named-barrier", "a kernel has barriers for a number of threads")               \
  X(WIDE_ATOMIC, "wide-atomic", "a kernel has atomics of 16 bytes")                                \
  X(BULK_COPY, "bulk-copy", "not every access of a bulk copy or a wgmma is checked")               \
  X(TEXTURE, "texture", "reads through textures are not checked for races")                        \
  X(DEVICE_LAUNCH, "device-launch", "a kernel launches work of its own")                           \
  X(PLAIN_C, "plain-c", "a kernel is in plain C")                                                  \
  X(HOST_THREADS, "host-threads", "the host has several threads, or a callback")                   \
  X(HOST_POLLS, "host-polls", "the host polls work that it has not waited for")                    \
  X(FORGOTTEN_WORK, "forgotten-work", "there is more unordered work than the checks remember")     \
  X(PLACEMENT, "placement", "a kernel asks where on the GPU it runs")

#define AS_DOUBT(name, tag, text) DOUBT_##name,
typedef enum { DOUBTS(AS_DOUBT) DOUBT_COUNT } Doubt;
#undef AS_DOUBT

const char *doubt_tag(Doubt doubt);
/* A clause that can follow "because". For an unknown tag, it is the tag itself. */
const char *doubt_text(const char *tag);

#endif
