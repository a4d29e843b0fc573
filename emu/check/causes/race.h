/* race.h: why two threads of one launch race, and what would order them. */
#ifndef CUEMU_CHECK_CAUSES_RACE_H
#define CUEMU_CHECK_CAUSES_RACE_H
#include "emu/check/causes/program_text.h"
#include "emu/report/finding.h"

typedef struct {
  uint32_t site;
  bool writes, is_atomic;
  uint32_t thread; /* ranks */
  uint64_t block;
} RaceSide;

typedef struct {
  const TaskRecord *launch;
  RaceSide sides[2];
  uint32_t barrier; /* the site of the last one that both threads passed; 0 if there was none */
  bool is_shared;
  bool block_uses_signals; /* such as fences, named barriers and mbarriers */
} Race;

typedef enum { REACH_WARP, REACH_BLOCK, REACH_GRID } Reach;

static inline Reach race_reach(const Race *race) {
  const RaceSide *a = &race->sides[0], *b = &race->sides[1];
  if (a->block != b->block) return REACH_GRID;
  return a->thread / WARP_SIZE == b->thread / WARP_SIZE ? REACH_WARP : REACH_BLOCK;
}

/* For finding_open_ranked. A repair has to cover the occurrence whose threads are furthest apart.
 */
unsigned race_rank(const Race *race);
/* Sets the help, and the cause if there is evidence for one. `element` is what the threads share.
 * Returns how the second side stands to the first, for its note: "with no barrier in between". */
const char *explain_race(Finding *finding, const Race *race, const char *element);

/* ---- Between the files of this folder ---- */

/* A race whose sides are in the order that the program means them to have. */
typedef struct {
  Finding *finding;
  const Race *race;
  const CuemuModule *module;
  const char *element;
  const RaceSide *first, *second;
  bool is_in_one_function; /* else nothing is known about their order */
  bool second_is_in_next_round;
} Story;

static inline const CuemuSite *story_site(const Story *story, const RaceSide *side) {
  return &story->module->sites[side->site];
}

/* race_words.c */
/* "line 12", in the user's own code. */
Phrase story_line(const Story *story, uint32_t site);
Phrase story_statement(const Story *story, uint32_t site);
/* "thread 3", or "thread (3,1)" in a block of two dimensions. */
Phrase story_thread(const Story *story, const RaceSide *side);
Phrase story_block(const Story *story, const RaceSide *side);
/* "reads", "writes" or "updates". */
const char *story_verb(const RaceSide *side);
/* A bit for each axis along which the sides differ, although the first one's index ignores it. */
unsigned story_ignored_axes(const Story *story);
/* Such as ": the index does not depend on threadIdx.y", if that is why both chose one element. */
Phrase story_ignored_index(const Story *story);

/* race.c */
bool is_one_statement(const Story *story);

/* Each of these returns false, and changes nothing, unless its cause fits. */
bool explain_missing_fence(const Story *story); /* handovers.c */
bool explain_short_stride(const Story *story);  /* updates.c */
bool explain_slot(const Story *story);
bool explain_lost_update(const Story *story);

/* across_blocks.c */
void explain_narrow_scope(const Story *story);
void explain_across_blocks(const Story *story);
/* within_block.c. Returns false if the evidence does not decide. */
bool explain_within_block(const Story *story);

#endif
