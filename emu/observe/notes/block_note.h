/* block_note.h: what an observer keeps about each running block.
 *
 * A block stays on its worker, so a thread-local list of notes needs no lock. */
#ifndef CUEMU_OBSERVE_NOTES_BLOCK_NOTE_H
#define CUEMU_OBSERVE_NOTES_BLOCK_NOTE_H
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/observer.h"

/* The start of an observer's own structure. */
typedef struct BlockNote {
  Block *block;
  struct BlockNote *next;
} BlockNote;

void note_add(BlockNote **list, BlockNote *note, Block *block);
/* These return NULL if the block has none. */
void *note_find(BlockNote **list, const Block *block);
void *note_take(BlockNote **list, const Block *block);

#endif
