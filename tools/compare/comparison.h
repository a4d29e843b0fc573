/* comparison.h: going through two recordings side by side. The verdict is built as JSON, and the
 * text is printed from that. */
#ifndef CUEMU_COMPARE_COMPARISON_H
#define CUEMU_COMPARE_COMPARISON_H
#include "tools/common/tool.h"
#include "tools/diff/variation.h"

enum { EXIT_DIFFERENT = 1, EXIT_UNDECIDED = 3 };
/* To gather evidence the program runs again under other schedules, and is judged again after every
 * second one. */
enum { MOST_TRIALS = 8, MOST_RERUNS = MOST_TRIALS + MOST_TRIALS / 2 };

typedef struct {
  uint64_t first_open; /* the other side's first launch that has not been compared */
  json_t
      *summaries; /* of its launches, with null for those that have; NULL until one did not fit */
  uint64_t replayed;
} Matching;

/* Where a line of output comes from. The first two are launches that used the results of atomics,
 * or read the clock. */
enum { PRINTED_WITH_ATOMICS = 1, PRINTED_WITH_CLOCK = 2, PRINTED_BY_HOST = 4 };

typedef struct {
  Sides sides;
  const char *their_path;
  const char *our_name, *their_name; /* such as "the GPU" */
  FILE *patches;                     /* to a running program on our side; else NULL */
  bool resync;
  GRegex *ignored_lines, *ignored_buffers; /* may be NULL */
  Trials *trials;                          /* NULL if our side cannot be run again */
  bool is_trial;

  Matching matching;
  json_t *differences;
  json_t *excused; /* by a key that merges repeats */
  json_t *worst;   /* the float that is furthest off, or NULL */
  uint64_t compared;
  GHashTable *our_kernels;
  bool saw_rounding;                 /* some floats in memory were only nearly equal */
  bool saw_reordering;               /* an order-dependent difference has stayed in our memory */
  GString *printed[PRINTED_BY_HOST]; /* by our device code, by its flags; each may be NULL */
  bool printed_is_partial;           /* it may have printed more than that */
} Comparison;

/* comparison.c. Starts afresh, and reads both recordings to their ends. */
void compare_launches(Comparison *comparison);
/* The kernel's name without namespaces, template arguments or parameters, on which compilers
 * agree. */
char *launch_bare_name(const Recording *recording);
const char *launch_name(const Recording *recording);
bool is_library_launch(const Recording *recording);
/* CUB's algorithms keep partial results that depend on the device. Its loops over elements, which
 * run the user's own functors, keep none. */
bool keeps_scratch(const Recording *recording);

/* Adds a difference in the current launch, or in none, and returns it for further fields. Consumes
 * `message`. */
json_t *add_difference(Comparison *comparison, const char *kind, char *message);
/* Notes something that is not called a difference, and returns the entry. `buffer` may be "". */
json_t *add_excuse(Comparison *comparison, const char *kind, const char *buffer,
                   const char *reason);
#define ORDER_DEPENDENT "order-dependent"
#define TOLERATED "tolerated"
#define NOT_COMPARABLE "not-comparable"
/* Values differ, and nothing shows whether they may. It makes the exit status EXIT_UNDECIDED. */
#define UNDECIDED "undecided"

/* Whether the current launch has no errors, and the order of its atomics can show. */
bool may_be_reordered(const Recording *recording);
/* Whether it has no errors, and read the clock. */
bool may_follow_clock(const Recording *recording);

/* live.c. Runs the program as our side, against the recording at `path`. */
void compare_with_run(Comparison *comparison, const char *executable, const Request *request,
                      const char *path);

/* matching.c. Moves their side to the launch that ours is to be compared with, or to its end. Once
 * that is dealt with, it is closed. */
void find_their_launch(Comparison *comparison);
void close_their_launch(Comparison *comparison);

/* pairing.c. Finds the partners of new buffers. */
void pair_buffers(const Sides *sides);

/* memory.c. Judges what the current launch changed. Returns whether some difference was excused,
 * and should not spread. */
bool compare_memory(Comparison *comparison);

/* patches.c. With `all`, gives our running program the other side's values where the current launch
 * left different ones. In any case it lets the program go on. */
void send_patches(const Comparison *comparison, bool all);

/* output.c. Compares standard output and the exit status, unless a launch differed. */
void compare_endings(Comparison *comparison);

/* verdict.c. The emulator's report, with the comparison's fields added. */
json_t *verdict_json(const Comparison *comparison);
int verdict_status(const json_t *verdict);
void verdict_print(const json_t *verdict, FILE *out);

#endif
