#include "emu/execute/tasks/observer.h"

Observer *observers;
bool observer_failed;

void observer_add(Observer *observer) {
  observer->next = observers;
  observers = observer;
}

bool access_initialises(const Access *access) {
  if (access->kind != ACCESS_ATOMIC_WRITE) return access->kind == ACCESS_WRITE;
  const CuemuRegion *segment = &access->object->region->fast;
  return segment != &current_block->segment.fast ||
         segment->writes[(access->address - segment->base) / 4] >=
             tick_stamp(current_block->first_tick);
}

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
