/* carved.h: arrays that a kernel carves from one buffer, and that run into each other.
 *
 * No bounds are declared for such an array, and correct code often reaches past one on purpose. So
 * the check goes by what happens to values. A write through one name clobbers a value if that was
 * written through another name. It is a mistake only if the program then reads the byte through
 * that other name, as if its value were still there. overlap_rule.c has the details. */
#ifndef CUEMU_CHECK_CARVED_H
#define CUEMU_CHECK_CARVED_H
#include "abi/carving.h"
#include "emu/memory/launch.h"
#include "emu/report/finding.h"

/* The block that a Carving serves. */
typedef struct {
  const Launch *launch;
  const TaskRecord *record;
  Region *segment;
  uint64_t rank;
  bool keeps_list; /* someone looks at carving_arrays */
} CarvingBlock;

CuemuCarving *carving_new(void);
void carving_free(CuemuCarving *carving);
void carving_begin_block(CuemuCarving *carving, CarvingBlock block);
/* Reports the overlaps that needed the whole block's evidence. */
void carving_end_block(CuemuCarving *carving);

/* Another block of the cluster accesses this one's shared memory, through no name that it knows. */
void carving_note_visit(CuemuCarving *carving, const char *address, uint32_t size, bool writes);

/* The running thread's access at `site` races with one at `earlier_site`. If an overlap explains
 * that, this reports the overlap instead, and returns true. */
bool carving_explains_race(const char *address, uint32_t size, Stamp stamp, Stamp earlier,
                           bool both_write);
/* For a race that an overlap may have caused, advice that names the two arrays; else NULL. The
 * text is never freed. */
const char *carving_race_advice(const char *address, uint32_t size, Stamp stamp, Stamp earlier);

/* A carved array as the user would picture it: it ends where the next one starts. */
typedef struct {
  const CuemuVariable *variable;
  const CuemuVariable *buffer;
  uint32_t offset, size; /* in the segment */
} CarvedArray;

typedef struct CarvedArrays {
  uint32_t count;
  CarvedArray items[MAX_CARVES]; /* by rising offset */
} CarvedArrays;

/* The arrays that the block has carved from its shared memory. The list is kept up to date. */
const CarvedArrays *carving_arrays(const CuemuCarving *carving);

#endif
