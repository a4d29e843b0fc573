#include "emu/memory/module.h"
#include "base/array.h"
#include "emu/memory/arena.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Sorted by address, and replaced whole, so that kernels can search it without a lock. */
typedef struct Literals {
  struct Literals *replaced;
  size_t count;
  const CuemuVariable *all[];
} Literals;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(const CuemuModule *) loaded;
static _Atomic(Literals *) literals;

static int compare_images(const void *a, const void *b) {
  return three_way((uintptr_t)(*(const CuemuVariable *const *)a)->image,
                   (uintptr_t)(*(const CuemuVariable *const *)b)->image);
}

static void add_literals(const CuemuModule *module) {
  Literals *old = literals;
  size_t count = old ? old->count : 0;
  Literals *new = emu_alloc(sizeof *new + (count + module->variable_count) * sizeof(void *));
  for (size_t i = 0; i < count; i++) new->all[i] = old->all[i];
  for (uint32_t i = 1; i < module->variable_count; i++)
    if (module->variables[i].kind == VARIABLE_LITERAL) new->all[count++] = &module->variables[i];
  new->count = count;
  new->replaced = old;
  qsort((void *)new->all, count, sizeof(void *), compare_images);
  literals = new;
}

const CuemuVariable *module_find_literal(const char *address) {
  const Literals *known = literals;
  size_t low = 0, high = known ? known->count : 0;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((const char *)known->all[middle]->image <= address)
      low = middle + 1;
    else
      high = middle;
  }
  const CuemuVariable *below = low ? known->all[low - 1] : NULL;
  return below && (uint64_t)(address - (const char *)below->image) <= below->size ? below : NULL;
}

static void point_to_storage(const CuemuModule *module, const CuemuVariable *variable) {
  char **words = *variable->address;
  for (size_t word = 0; word < variable->size / sizeof *words; word++) {
    const CuemuVariable *target = NULL;
    for (const CuemuVariable *other = module->variables + 1;
         other < module->variables + module->variable_count; other++) {
      bool within = other->address && other->image &&
                    (uintptr_t)words[word] - (uintptr_t)other->image <= other->size;
      if (within && (!target || other->image > target->image)) target = other;
    }
    if (target)
      words[word] = (char *)*target->address + (words[word] - (const char *)target->image);
  }
}

static void initialise(const CuemuModule *module, bool is_fresh) {
  for (const CuemuVariable *variable = module->variables + 1;
       variable < module->variables + module->variable_count; variable++) {
    if (!variable->address) continue;
    if (variable->image)
      memcpy(*variable->address, variable->image, variable->size);
    else if (!is_fresh)
      memset(*variable->address, 0, variable->size);
    if (variable->points_to_images) point_to_storage(module, variable);
  }
}

static void allocate(const CuemuVariable *variable) {
  Region *region = arena_allocate(
      variable->size, variable->kind == VARIABLE_MANAGED ? MEMORY_MANAGED : MEMORY_DEVICE, NULL);
  if (!region)
    emu_fail("no room for the %llu bytes of '%s'", (unsigned long long)variable->size,
             variable->name);
  region->variable = variable;
  region->fast.initialised = variable->size;
  *variable->address = region->fast.base;
}

void module_load(const CuemuModule *module) {
  if (module->abi_version != CUEMU_ABI_VERSION)
    emu_fail(
        "part of this program was compiled by another version of cuemu; build all of it again");
  pthread_mutex_lock(&lock);
  bool known = false;
  ARRAY_EACH(other, &loaded) known |= *other == module;
  if (!known) {
    ARRAY_APPEND(&loaded, module);
    for (uint32_t i = 1; i < module->variable_count; i++)
      if (module->variables[i].address) allocate(&module->variables[i]);
    initialise(module, true);
    add_literals(module);
  }
  pthread_mutex_unlock(&lock);
}

void module_reset(const CuemuModule *module) { initialise(module, false); }

void modules_reset(void) {
  pthread_mutex_lock(&lock);
  ARRAY_EACH(module, &loaded) initialise(*module, false);
  pthread_mutex_unlock(&lock);
}

/* 2 for a match with the suffix, 1 without, else 0. */
static int match(const char *candidate, const char *symbol, const char *suffix) {
  size_t length = strlen(symbol);
  if (!candidate || strncmp(candidate, symbol, length) != 0) return 0;
  return strcmp(candidate + length, suffix) == 0 ? 2 : candidate[length] == '\0';
}

const CuemuKernel *module_kernel(const CuemuModule *module, const char *symbol,
                                 const char *suffix) {
  const CuemuKernel *best = NULL;
  for (const CuemuKernel *kernel = module->kernels; kernel < module->kernels + module->kernel_count;
       kernel++)
    if (match(kernel->symbol, symbol, suffix) > (best != NULL)) best = kernel;
  return best;
}

const CuemuVariable *module_variable(const CuemuModule *module, const char *symbol,
                                     const char *suffix) {
  const CuemuVariable *best = NULL;
  for (const CuemuVariable *variable = module->variables + 1;
       variable < module->variables + module->variable_count; variable++)
    if (variable->address && match(variable->symbol, symbol, suffix) > (best != NULL))
      best = variable;
  return best;
}
