#include "emu/observe/notes/block_note.h"

void note_add(BlockNote **list, BlockNote *note, Block *block) {
  *note = (BlockNote){block, *list};
  *list = note;
}

void *note_take(BlockNote **list, const Block *block) {
  while (*list && (*list)->block != block) list = &(*list)->next;
  BlockNote *note = *list;
  if (note) *list = note->next;
  return note;
}

/* The same block is likely to be asked for next, so it moves to the front. */
void *note_find(BlockNote **list, const Block *block) {
  BlockNote *note = note_take(list, block);
  if (note) note_add(list, note, note->block);
  return note;
}
