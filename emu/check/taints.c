#include "emu/check/taints.h"
#include "base/util.h"
#include "emu/check/races/shadow.h"
#include "emu/report/finding.h"
#include <stdlib.h>
#include <string.h>

/* Each element that a site reads gets an origin of its own, until there are too many. */
enum { EXACT_ORIGINS = 1 << 14, TABLE_SIZE = 1 << 19 };
#define ANY_ELEMENT INT64_MIN

typedef struct {
  const CuemuSite *site;
  const char *variable;
  int64_t element;
  FindingKind kind;
  Place place;
  Phrase what;
  uint32_t last_atomic; /* the site of one that updated the never-written value */
  Place atomic;
} Origin;

static SpinLock lock;
static Origin *origins[TABLE_SIZE / 2];
static uint32_t table[TABLE_SIZE], origin_count = 1;
static atomic_bool distrusts_global;

void origins_distrust_global_memory(void) { distrusts_global = true; }
bool origins_are_distrusted(void) { return distrusts_global; }

static uint32_t *slot_for(const CuemuSite *site, const char *variable, int64_t element) {
  for (uint64_t at = mix_bits((uintptr_t)site + mix_bits(element));; at++) {
    uint32_t *slot = &table[at % TABLE_SIZE];
    const Origin *origin = origins[*slot];
    if (!origin ||
        (origin->site == site && origin->variable == variable && origin->element == element))
      return slot;
  }
}

/* Sets `*fresh` to an origin that the caller has to describe. Needs the lock. */
static Taint intern(const CuemuSite *site, const char *variable, int64_t element, Origin **fresh) {
  uint32_t *slot = slot_for(site, variable, element);
  if (!*slot && origin_count >= EXACT_ORIGINS)
    slot = slot_for(site, variable, element = ANY_ELEMENT);
  *fresh = NULL;
  if (!*slot) {
    if (origin_count == COUNT_OF(origins))
      emu_fail("too many places read memory that was never written");
    *fresh = origins[origin_count] = emu_alloc(sizeof **fresh);
    **fresh = (Origin){.site = site, .variable = variable, .element = element};
    *slot = origin_count++;
  }
  return (FIRST_READ_ORIGIN + *slot) << TAINT_ORIGIN_SHIFT | TAINT_BYTES;
}

/* Thrust's set operations compare keys from beyond a tile's end, and then ignore the result. */
static bool reads_ahead_on_purpose(const CuemuSite *site) {
  return site->flags & SITE_LIBRARY && site->file &&
         strstr(site->file->path, "/thrust/system/cuda/detail/set_operations.");
}

Taint origin_of_read(Block *block, const Object *object, const char *address, uint32_t size,
                     uint32_t site) {
  bool is_shared = object->kind == OBJECT_SHARED;
  if (is_shared ? reads_ahead_on_purpose(block_site(block, site)) : distrusts_global) return 0;
  Origin *fresh;
  spin_lock(&lock);
  Taint taint =
      intern(block_site(block, site), object_name(object), address - object->base, &fresh);
  if (fresh) {
    fresh->kind = is_shared ? KIND_SHARED_UNINIT : KIND_GLOBAL_UNINIT;
    fresh->place = place_of_thread(block, current_thread(), site, "read");
    fresh->what = object_element(object, address, size);
    Stamp atomic = is_shared ? shadow_last_atomic(object->region, address) : 0;
    if (stamp_tick(atomic) >= block->first_tick && stamp_site(atomic) != site) {
      fresh->last_atomic = stamp_site(atomic);
      fresh->atomic = place_in_launch(&block->grid->task.record, block->rank, stamp_thread(atomic),
                                      stamp_site(atomic), "atomic");
    }
  }
  spin_unlock(&lock);
  return taint;
}

Taint origin_absent_lane(Block *block, const Thread *thread, uint32_t lane) {
  Origin *fresh;
  spin_lock(&lock);
  Taint taint = intern(block_site(block, thread->site), NULL, lane, &fresh);
  if (fresh) {
    fresh->kind = KIND_WARP_MASK;
    fresh->place = place_of_thread(block, thread, thread->site, "warp");
  }
  spin_unlock(&lock);
  return taint;
}

static void describe_uninitialised(Finding *finding, const Origin *origin) {
  bool is_shared = origin->kind == KIND_SHARED_UNINIT;
  Place *read = &finding->places[0];
  finding->message = emu_format("use of uninitialised %s memory", is_shared ? "shared" : "global");
  read->label = emu_format("%s reads %s, which nothing has written%s", place_who(read).text,
                           origin->what.text, is_shared ? " in this block" : "");
  if (origin->last_atomic)
    finding_add_note(finding, origin->atomic,
                     "this atomic only changed the garbage that was there");
  finding->help = is_shared ? "shared memory starts as garbage in every block; write it, and call "
                              "__syncthreads(), before it is read"
                            : "cudaMalloc does not clear memory; fill it with cudaMemset, "
                              "cudaMemcpy or a kernel first";
}

static void describe_absent_lane(Finding *finding, const Origin *origin) {
  finding->message = emu_format("use of a value shuffled from a lane that took no part");
  finding->places[0].label =
      emu_format("%s reads from a lane that has returned, does not exist or is not in the mask",
                 place_who(&origin->place).text);
  finding->help = "such a shuffle gives an undefined value; let every source lane take part, or "
                  "ignore the result";
}

static const char *const uses[] = {[USE_BRANCH] = "the value decides this branch",
                                   [USE_ADDRESS] = "the value forms this address",
                                   [USE_PRINT] = "the value is printed here",
                                   [USE_GLOBAL_STORE] = "the value goes to global memory here"};

static void report_unset_local(Taint taint, TaintUse use, uint32_t site) {
  const Block *block = current_block;
  uint32_t variable = (taint >> TAINT_ORIGIN_SHIFT) - (TAINT_OF_LOCAL(0) >> TAINT_ORIGIN_SHIFT);
  const char *name = block->grid->launch.module->variables[variable].name;
  Finding *finding =
      finding_open(KIND_LOCAL_UNINIT, SEVERITY_WARNING,
                   place_of_thread(block, current_thread(), site, "use"), NULL, name);
  if (!finding) return;
  finding->message = emu_format("use of the local variable '%s' before it is set", name);
  finding->places[0].label = emu_format("in %s, %s", place_who(finding->places).text, uses[use]);
  finding->help =
      "on a GPU a local variable starts as garbage; give it a value where it is declared";
  finding_close(finding);
}

void cuemu_taint_used(Taint taint, uint32_t use, uint32_t site) {
  if (taint_is_of_local(taint)) {
    report_unset_local(taint, use, site);
    return;
  }
  if (use == USE_ADDRESS) current_thread()->excused_site = site;
  if (taint >> TAINT_ORIGIN_SHIFT < FIRST_READ_ORIGIN) return;
  const Origin *origin = origins[(taint >> TAINT_ORIGIN_SHIFT) - FIRST_READ_ORIGIN];
  bool is_lane = origin->kind == KIND_WARP_MASK;
  Finding *finding = finding_open(origin->kind, is_lane ? SEVERITY_WARNING : SEVERITY_ERROR,
                                  origin->place, NULL, origin->variable);
  if (!finding) return;
  if (is_lane)
    describe_absent_lane(finding, origin);
  else
    describe_uninitialised(finding, origin);
  if (use != USE_READ)
    finding_add_note(finding, place_of_thread(current_block, current_thread(), site, "use"),
                     uses[use]);
  finding_close(finding);
}
