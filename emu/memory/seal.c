#include "emu/memory/seal.h"
#include "base/os.h"
#include "emu/memory/arena.h"
#include <signal.h>

static bool is_sealed;
static void (*_Atomic handler)(void);
static struct sigaction earlier_action;

static void note_obstacle(Region *region, void *is_possible) {
  if (region_is_host_visible(region) || region->rights) *(bool *)is_possible = false;
}

bool seal_is_possible(void) {
  bool is_possible = true;
  arena_each_live(note_obstacle, &is_possible);
  return is_possible;
}

static void protect(Region *region, void *allows) {
  if (region->kind == MEMORY_DEVICE && arena_contains(region->fast.base) && !region->rights)
    os_allow_access(region->fast.base, region->size, *(bool *)allows);
}

/* The access is made again on return. If it was a real fault, the earlier action then gets it. */
static void on_fault(int number, siginfo_t *fault, void *context) {
  (void)context;
  if (arena_contains(fault->si_addr))
    handler();
  else
    sigaction(number, &earlier_action, NULL);
}

void seal_device_memory(void (*on_touch)(void)) {
  if (is_sealed) return;
  is_sealed = true;
  handler = on_touch;
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
            &earlier_action);
  arena_each_live(protect, &(bool){false});
}

void seal_lift(void) {
  if (!is_sealed) return;
  is_sealed = false;
  arena_each_live(protect, &(bool){true});
  struct sigaction current;
  /* The program may have set an action of its own meanwhile. */
  if (sigaction(SIGSEGV, NULL, &current) == 0 && current.sa_sigaction == on_fault)
    sigaction(SIGSEGV, &earlier_action, NULL);
}
