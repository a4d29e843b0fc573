/* replay.h: what one block did to its shared memory, for the page that --trace writes. */
#ifndef CUEMU_REPLAY_H
#define CUEMU_REPLAY_H
#include "emu/check/carved/carved.h"
#include "emu/observe/banks/requests.h"
#include "emu/observe/notes/block_note.h"
#include "emu/observe/replay/threads.h"
#include <jansson.h>

/* The page's script has these two lists too. */
typedef enum {
  EVENT_READ,
  EVENT_WRITE,
  EVENT_ATOMIC,
  EVENT_ARRIVAL,
  EVENT_BARRIER,
  EVENT_FINDING
} EventKind;
enum {
  EVENT_FLOATING = 1,
  EVENT_WHOLE_COPY = 2,
  EVENT_RACES = 4,
  EVENT_CLASHES = 8,
  EVENT_INITIALISES = 16,
  EVENT_IN_WORST_GROUP = 32
};

typedef struct {
  const CuemuSite *site;
  uint32_t offset;      /* in the segment */
  uint32_t request;     /* the step of its request's first lane */
  uint32_t instruction; /* of its warp, numbered from 1 in each warp's order; 0 for none */
  uint16_t thread;
  uint8_t kind, size, flags;
  uint8_t wavefronts, conflicts, width; /* of its request */
} ReplayEvent;

/* The first occurrence of a finding in the block. */
typedef struct {
  const Finding *finding;
  uint64_t step; /* may lie beyond the steps that were kept */
} ReplayFinding;

typedef struct {
  BlockNote note;
  Launch launch;
  uint64_t launch_number, rank;
  uint32_t serial;
  RequestLog *log;
  uint32_t instruction_count;
  ThreadLog threads;
  CarvedArrays carved;
  ARRAY_OF(ReplayEvent) events;
  ARRAY_OF(unsigned char) values; /* what each write and atomic left, one after another */
  uint64_t left_out;
  ARRAY_OF(ReplayFinding) findings;
  bool next_access_races, ended;
} Replay;

/* wanted.c */
void read_wanted_options(void);
bool is_wanted_launch(const Grid *grid);
bool is_wanted_block(const Block *block);

/* replay_json.c: the recording, as model.js describes it. */
enum { RECORDING_FORMAT = 2 };
json_t *replay_json(const Replay *replay);

/* replay_page.c */
/* The recording in a page that this version wrote. Fails if there is none. */
json_t *replay_load(const char *path);
/* `beside` is another recording to show on the left, or NULL. Returns false with errno. The file is
 * replaced whole or not at all. */
bool replay_save(const Replay *replay, const json_t *beside, const char *path);

#endif
