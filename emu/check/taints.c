#include "emu/check/taints.h"
#include "emu/check/races/shadow.h"
#include <stdlib.h>
#include <string.h>

/* Each element that a site reads gets a source of its own, until there are too many. */
enum { EXACT_SOURCES = 1 << 14, TABLE_SIZE = 1 << 19 };
/* Smaller numbers in a taint are those of local variables. */
enum { FIRST_READ_SOURCE = 1 << 24 };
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
} TaintSource;

static SpinLock lock;
static TaintSource *sources[TABLE_SIZE / 2];
static uint32_t table[TABLE_SIZE], source_count = 1;
static atomic_bool distrusts_global;

void check_distrust_global_memory(void) { distrusts_global = true; }
bool global_memory_is_distrusted(void) { return distrusts_global; }

static uint32_t *slot_for(const CuemuSite *site, const char *variable, int64_t element) {
  for (uint64_t at = mix_bits((uintptr_t)site + mix_bits(element));; at++) {
    uint32_t *slot = &table[at % TABLE_SIZE];
    const TaintSource *source = sources[*slot];
    if (!source ||
        (source->site == site && source->variable == variable && source->element == element))
      return slot;
  }
}

/* Sets `*fresh` to a source that the caller has to describe. Needs the lock. */
static Taint intern(const CuemuSite *site, const char *variable, int64_t element,
                    TaintSource **fresh) {
  uint32_t *slot = slot_for(site, variable, element);
  if (!*slot && source_count >= EXACT_SOURCES)
    slot = slot_for(site, variable, element = ANY_ELEMENT);
  *fresh = NULL;
  if (!*slot) {
    if (source_count == COUNT_OF(sources))
      emu_fail("too many places read memory that was never written");
    *fresh = sources[source_count] = emu_alloc(sizeof **fresh);
    **fresh = (TaintSource){.site = site, .variable = variable, .element = element};
    *slot = source_count++;
  }
  return (FIRST_READ_SOURCE + *slot) << TAINT_SOURCE_SHIFT | TAINT_BYTES;
}

bool taint_is_of_local(Taint taint) {
  return taint > TAINT_POISONED && taint >> TAINT_SOURCE_SHIFT < FIRST_READ_SOURCE;
}

static void describe_read(TaintSource *source, const Access *access, const char *address,
                          uint32_t size) {
  const Object *object = access->object;
  bool is_shared = object->kind == OBJECT_SHARED;
  uint32_t site = stamp_site(access->stamp);
  source->kind = is_shared ? KIND_SHARED_UNINIT : KIND_GLOBAL_UNINIT;
  source->place = place_of_running(cuemu_now.checked, site, "read");
  source->what = object_element(object, address, size);
  Stamp atomic = is_shared ? shadow_last_atomic(object->region, address) : 0;
  if (stamp_tick(atomic) < access->actor.block->first_tick || stamp_site(atomic) == site) return;
  source->last_atomic = stamp_site(atomic);
  source->atomic = place_of_stamp(access->actor.task->record, atomic, "atomic");
}

Taint taint_of_read(const Access *access, uint32_t at, uint32_t size) {
  const Object *object = access->object;
  const char *address = access->address + at;
  if (object->kind == OBJECT_SHARED ? access->site->flags & SITE_READS_AHEAD : distrusts_global)
    return 0;
  TaintSource *fresh;
  spin_lock(&lock);
  Taint taint = intern(access->site, object_name(object), address - object->base, &fresh);
  if (fresh) describe_read(fresh, access, address, size);
  spin_unlock(&lock);
  return taint;
}

Taint check_absent_lane(const CuemuThread *thread, uint32_t site, uint32_t lane) {
  const CheckedBlock *block = cuemu_now.checked;
  TaintSource *fresh;
  spin_lock(&lock);
  Taint taint = intern(site_in(block, site), NULL, lane, &fresh);
  if (fresh) {
    fresh->kind = KIND_WARP_MASK;
    fresh->place =
        place_of_thread(block->launch.task->record, block->order.rank, thread, site, "warp");
  }
  spin_unlock(&lock);
  return taint;
}

static void describe_uninitialised(Finding *finding, const TaintSource *source) {
  bool is_shared = source->kind == KIND_SHARED_UNINIT;
  Place *read = &finding->places[0];
  finding->message = emu_format("use of uninitialised %s memory", is_shared ? "shared" : "global");
  read->label = emu_format("%s reads %s, which nothing has written%s", place_who(read).text,
                           source->what.text, is_shared ? " in this block" : "");
  if (source->last_atomic)
    finding_add_note(finding, source->atomic,
                     "this atomic only changed the garbage that was there");
  finding->help = is_shared ? "shared memory starts as garbage in every block; write it, and call "
                              "__syncthreads(), before it is read"
                            : "cudaMalloc does not clear memory; fill it with cudaMemset, "
                              "cudaMemcpy or a kernel first";
}

static void describe_absent_lane(Finding *finding, const TaintSource *source) {
  finding->message = emu_format("use of a value shuffled from a lane that took no part");
  finding->places[0].label =
      emu_format("%s reads from a lane that has returned, does not exist or is not in the mask",
                 place_who(&source->place).text);
  finding->help = "such a shuffle gives an undefined value; let every source lane take part, or "
                  "ignore the result";
}

static const char *const uses[] = {[USE_BRANCH] = "the value decides this branch",
                                   [USE_ADDRESS] = "the value forms this address",
                                   [USE_PRINT] = "the value is printed here",
                                   [USE_GLOBAL_STORE] = "the value goes to global memory here"};

static void report_unset_local(Taint taint, TaintUse use, uint32_t site) {
  const CheckedBlock *block = cuemu_now.checked;
  uint32_t variable = (taint >> TAINT_SOURCE_SHIFT) - (TAINT_OF_LOCAL(0) >> TAINT_SOURCE_SHIFT);
  const char *name = block->launch.launch->module->variables[variable].name;
  Finding *finding = finding_open(KIND_LOCAL_UNINIT, SEVERITY_WARNING,
                                  place_of_running(block, site, "use"), NULL, name);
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
  if (use == USE_ADDRESS) cuemu_now.thread->excused_site = site;
  if (taint >> TAINT_SOURCE_SHIFT < FIRST_READ_SOURCE) return;
  const TaintSource *source = sources[(taint >> TAINT_SOURCE_SHIFT) - FIRST_READ_SOURCE];
  bool is_lane = source->kind == KIND_WARP_MASK;
  Finding *finding = finding_open(source->kind, is_lane ? SEVERITY_WARNING : SEVERITY_ERROR,
                                  source->place, NULL, source->variable);
  if (!finding) return;
  if (is_lane)
    describe_absent_lane(finding, source);
  else
    describe_uninitialised(finding, source);
  if (use != USE_READ)
    finding_add_note(finding, place_of_running(cuemu_now.checked, site, "use"), uses[use]);
  finding_close(finding);
}
