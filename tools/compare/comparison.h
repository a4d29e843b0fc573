/* comparison.h: going through two recordings side by side. The verdict is built as JSON, and the
 * text is printed from that. */
#ifndef CUEMU_COMPARE_COMPARISON_H
#define CUEMU_COMPARE_COMPARISON_H
#include "tools/common/tool.h"
#include "tools/diff/variation.h"

enum { EXIT_DIFFERENT = 1, EXIT_UNDECIDED = 3 };
/* To see which values depend on the schedule, the program is rerun under other schedules. After
 * every second such trial it runs once more, to be compared again. */
enum { MOST_TRIALS = 8, MOST_RERUNS = MOST_TRIALS + MOST_TRIALS / 2 };

typedef struct {
  uint64_t first_open; /* the other side's first launch that has not been compared */
  /* Summaries of its launches, with null for those already compared; NULL until a launch fails to
   * match. */
  json_t *summaries;
  uint64_t replayed;
} Matching;

/* Flags for where a line of output comes from: a launch that used the results of atomics, a launch
 * that read the clock, or the host. */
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
  bool saw_rounding;   /* some floats in memory were only nearly equal */
  bool saw_reordering; /* our memory still holds a difference that the order of atomics caused */
  /* What our device code printed, indexed by PRINTED_ flags; each may be NULL. */
  GString *printed[PRINTED_BY_HOST];
  bool printed_is_partial; /* it may have printed more than `printed` holds */
} Comparison;

/* comparison.c. Starts afresh, and reads both recordings to their ends. */
void compare_launches(Comparison *comparison);
/* The kernel's name without namespaces, template arguments or parameters, on which compilers
 * agree. */
char *launch_bare_name(const Recording *recording);
const char *launch_name(const Recording *recording);
bool is_library_launch(const Recording *recording);
/* Whether the current launch is a CUB algorithm that leaves intermediate results in temporary
 * storage, which differ from device to device. CUB's plain loops over elements leave none. */
bool keeps_scratch(const Recording *recording);

/* Adds a difference in the current launch, or in none, and returns it for further fields. Consumes
 * `message`. */
json_t *add_difference(Comparison *comparison, const char *kind, char *message);
/* Records values that differ but are not reported as a difference, with the reason, and returns the
 * entry. `buffer` may be "". */
json_t *add_excuse(Comparison *comparison, const char *kind, const char *buffer,
                   const char *reason);
#define ORDER_DEPENDENT "order-dependent"
#define TOLERATED "tolerated"
#define NOT_COMPARABLE "not-comparable"
/* Nothing shows whether some values are right. It makes the exit status EXIT_UNDECIDED. */
#define UNDECIDED "undecided"

/* Whether the current launch has no errors, and its results can depend on the order of its
 * atomics. */
bool may_be_reordered(const Recording *recording);
/* Whether it has no errors, and read the clock. */
bool may_follow_clock(const Recording *recording);

/* live.c. Runs the program as our side, against the recording at `path`. */
void compare_with_run(Comparison *comparison, const char *executable, const Request *request,
                      const char *path);

/* matching.c. Advances their recording to the launch that matches our current one, or to its end.
 * Call close_their_launch once that launch has been compared. */
void find_their_launch(Comparison *comparison);
void close_their_launch(Comparison *comparison);

/* pairing.c. Finds the partners of new buffers. */
void pair_buffers(const Sides *sides);

/* memory.c. Compares what the current launch changed. Returns true if it accepted a difference that
 * would spread to later launches unless we load their values. */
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
