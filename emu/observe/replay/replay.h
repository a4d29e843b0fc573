/* replay.h: what one block did to its shared memory, for the page that --trace writes. */
#ifndef CUEMU_REPLAY_H
#define CUEMU_REPLAY_H
#include "emu/check/carved/carved.h"
#include "emu/observe/banks/requests.h"
#include "emu/observe/notes/block_note.h"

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
  EVENT_INITIALISES = 16
};

typedef struct {
  const CuemuSite *site;
  uint32_t offset;  /* in the segment */
  uint32_t request; /* the step of its request's first lane */
  uint16_t thread;
  uint8_t kind, size, flags;
  uint8_t wavefronts; /* of its request */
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
  CarvedArrays carved;
  ARRAY_OF(ReplayEvent) events;
  ARRAY_OF(unsigned char) values; /* what each write and atomic left, one after another */
  uint64_t left_out;
  ARRAY_OF(ReplayFinding) findings;
  bool next_access_races, ended;
} Replay;

/* Returns false with errno. The file is replaced whole or not at all. */
bool replay_save(const Replay *replay, const char *path);

#endif
