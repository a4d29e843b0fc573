#include "runtime/memory/variables.h"
#include "emu/memory/arena.h"
#include "emu/memory/module.h"
#include "runtime/core/device.h"
#include <string.h>

typedef struct Copies {
  const CuemuVariable *variable;
  void *storage[MAX_DEVICES];
  Frontier users; /* the launches that use the copy to which the variable points now */
  struct Copies *next;
} Copies;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Copies *all;

static bool is_per_device(const CuemuVariable *variable) {
  return device_count() > 1 && variable->address && variable->kind != VARIABLE_MANAGED;
}

static void initialise(void *storage, const CuemuVariable *variable) {
  if (variable->points_to_images)
    emu_fail("'%s' starts with the address of another variable, which is not supported with "
             "several devices",
             variable->name);
  if (variable->image)
    memcpy(storage, variable->image, variable->size);
  else
    memset(storage, 0, variable->size);
}

/* Needs the lock. Allocates the device's copy if it has none yet. */
static Copies *copies_of(const CuemuVariable *variable, int device) {
  Copies *copies = all;
  while (copies && copies->variable != variable) copies = copies->next;
  if (!copies) {
    copies = emu_alloc(sizeof *copies);
    *copies = (Copies){variable, {*variable->address}, .next = all};
    all = copies;
  }
  if (copies->storage[device]) return copies;
  Region *region = arena_allocate(variable->size, MEMORY_DEVICE, NULL);
  if (!region) emu_fail("no room for '%s' on device %d", variable->name, device);
  region->variable = variable;
  region->device = device;
  region->fast.initialised = variable->size;
  initialise(copies->storage[device] = region->fast.base, variable);
  return copies;
}

void *variable_storage(const CuemuVariable *variable) {
  if (!is_per_device(variable)) return *variable->address;
  HOLD(&lock);
  return copies_of(variable, device_current())->storage[device_current()];
}

#define EACH_PER_DEVICE(variable, module)                                                          \
  for (const CuemuVariable *variable = (module)->variables + 1;                                    \
       variable < (module)->variables + (module)->variable_count; variable++)                      \
    if (is_per_device(variable))

void variables_submit(int device, Queue *queue, Task *grid) {
  if (device_count() == 1) {
    task_submit(queue, grid);
    return;
  }
  const CuemuModule *module = grid->record.module;
  HOLD(&lock);
  EACH_PER_DEVICE(variable, module) {
    Copies *copies = copies_of(variable, device);
    if (*variable->address == copies->storage[device]) continue;
    frontier_await(&copies->users);
    *variable->address = copies->storage[device];
  }
  task_submit(queue, grid);
  EACH_PER_DEVICE(variable, module) { queue_frontier(queue, &copies_of(variable, device)->users); }
}

void variables_reset(int device) {
  if (device_count() == 1) modules_reset();
  HOLD(&lock);
  for (const Copies *copies = all; copies; copies = copies->next)
    if (copies->storage[device]) initialise(copies->storage[device], copies->variable);
}
