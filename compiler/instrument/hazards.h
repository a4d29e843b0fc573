/* hazards.h: the checks of abi/hazards.h. They go in before the checks of each access, which
 * replace its address. */
#ifndef CUEMU_INSTRUMENT_HAZARDS_H
#define CUEMU_INSTRUMENT_HAZARDS_H
#include "compiler/instrument/checker.h"
#include "compiler/ir/loops.h"

/* hazards.c */
/* Whether the address of a __constant__ variable is stored, returned or passed to a function. */
bool constants_escape(const Program *program, GPtrArray *functions);
void check_hazards(Checker *checker);

/* rereads.c */
void check_rereads(Checker *checker, GPtrArray *choices);
/* Lets the function use what those choose. This comes last, since taints follow the loads. */
void use_kept_values(const GPtrArray *choices);

/* availability.c. What a function does about the value at one address. */
typedef struct {
  GHashTable *provides; /* the loads and stores of it */
  GHashTable *loses;    /* the instructions that may change it, or its address */
  const GPtrArray *loops;
} Availability;

bool is_served_from_earlier(const Availability *facts, Value load);

/* recursion.c. Call it before instrumenting any function. */
void count_recursive_frames(const Program *program, GPtrArray *functions);

/* symbolic.c. A value as the sum of a constant and a part that is known only by its hash. */
typedef struct {
  uint64_t unknown; /* the hash of a sum is the sum of the hashes */
  int64_t constant;
} Symbolic;

/* `known` keeps results between calls, and frees them with g_free. */
Symbolic symbolic_of(GHashTable *known, Value value);
/* Adds the instructions that `value` is computed from, and that may give another result each time
 * they run: phis, loads and calls. */
void add_inputs(GPtrArray *inputs, Value value);

#endif
