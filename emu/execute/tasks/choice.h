/* choice.h: the one place where a schedule decides between alternatives.
 *
 * Wherever a random schedule could go more than one way, it calls `choose`. With one host thread,
 * the answers decide the whole run. So a strategy that records, replays or enumerates the answers
 * does the same for schedules. The other schedules follow fixed rules, and make no choices. */
#ifndef CUEMU_EXECUTE_TASKS_CHOICE_H
#define CUEMU_EXECUTE_TASKS_CHOICE_H
#include <stdint.h>

typedef enum {
  CHOICE_TASK,           /* 0 prefers this ready stream to those that were asked about before it */
  CHOICE_OVERLAP,        /* 0 starts other streams' work beside the blocks that are resident */
  CHOICE_HOST_THREAD,    /* 0 lets another host thread submit work before this one goes on */
  CHOICE_EARLY_START,    /* 0 has a programmatic dependent launch see all of the one before it */
  CHOICE_BLOCK_ORDER,    /* where a block goes in the order in which blocks start */
  CHOICE_BLOCK,          /* which resident block runs next */
  CHOICE_PERIOD,         /* how often the threads of a launch are preempted */
  CHOICE_INTERLEAVE,     /* 0 interleaves the threads' accesses for a while */
  CHOICE_PRIORITY,       /* where a thread goes in the order of priorities */
  CHOICE_WARP,           /* which warp goes first after a barrier */
  CHOICE_THREAD,         /* where the search for the next ready thread begins */
  CHOICE_STORE,          /* which store a read returns, from the newest that it may to the oldest */
  CHOICE_COPY,           /* 0 has an asynchronous copy land before this access, ahead of its wait */
  CHOICE_SOURCE,         /* 0 has a bulk store read its source before this store changes that */
  CHOICE_KEPT_VALUE,     /* 0 has a read through a __restrict__ pointer go to memory again */
  CHOICE_OPERANDS,       /* 0 has a wgmma read its operands before they were overwritten */
  CHOICE_LANES_MEET,     /* 0 has lanes that took different paths meet again at __activemask */
  CHOICE_LANES_FIRST,    /* if they do not: the lanes of which path go on alone */
  CHOICE_PREEMPT_THREAD, /* 0 lets other threads run before this access */
  CHOICE_PREEMPT_BLOCK   /* 0 lets other blocks run too */
} ChoiceKind;

/* The state of a seeded generator. Each block has its own, so that the choices of one do not change
 * those of another. */
typedef uint64_t ChoiceStream;

/* Returns a number below `count`. */
uint32_t choose(ChoiceKind kind, uint32_t count, ChoiceStream *stream);

/* Is asked only when there are at least two alternatives. */
typedef uint32_t Strategy(ChoiceKind kind, uint32_t count, ChoiceStream *stream);
/* The default, which draws each answer from the stream. */
uint32_t choose_by_seed(ChoiceKind kind, uint32_t count, ChoiceStream *stream);
/* Call this only while no task is pending. */
void choices_use(Strategy *strategy);

#endif
