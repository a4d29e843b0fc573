#include "emu/check/taints.h"
#include "emu/check/causes/unwritten.h"
#include "emu/check/faults/partial_mask.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/check/races/shadow.h"
#include "emu/check/faults/unwritten_reads.h"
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
  /* Of shared memory: the array, while the block that read it first is running. */
  Object array;
  uint32_t actor, element_size;
  uint64_t count_as_bytes;       /* see UnwrittenRead */
  const FailedCall *failed_call; /* these two are the region's, which may be gone */
  const CuemuSite *refused_host_write;
  uint32_t lane; /* these two are of a shuffle; see check_absent_lane */
  bool stayed_apart;
} TaintSource;

static SpinLock lock;
static TaintSource *sources[TABLE_SIZE / 2];
static uint32_t table[TABLE_SIZE], source_count = 1;
static atomic_bool distrusts_global;
static _Atomic uint64_t padding_lengths;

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

/* NULL for a taint that names no source. */
static const TaintSource *source_of(Taint taint) {
  uint32_t number = taint >> TAINT_SOURCE_SHIFT;
  return number < FIRST_READ_SOURCE ? NULL : sources[number - FIRST_READ_SOURCE];
}

Stamp taint_last_update(const Access *access, const char *address) {
  if (access->object->kind != OBJECT_SHARED) return 0;
  Stamp atomic = shadow_last_atomic(access->object->region, address);
  return stamp_tick(atomic) < access->actor.block->first_tick ? 0 : atomic;
}

static bool is_set(const Region *region, uint64_t offset) {
  return !shadow_taint_at(region, &offset);
}

static uint64_t count_as_bytes(const Region *region, uint32_t element_size) {
  uint64_t count = region->size / element_size;
  bool ends_there = count > 1 && count < region->size && is_set(region, 0) &&
                    is_set(region, count - 1) && !is_set(region, count) &&
                    !is_set(region, region->size - 1);
  return ends_there ? count : 0;
}

static void describe_read(TaintSource *source, const Access *access, const char *address,
                          uint32_t size, Stamp atomic) {
  const Object *object = access->object;
  bool is_shared = object->kind == OBJECT_SHARED;
  uint32_t site = stamp_site(access->stamp);
  source->kind = is_shared ? KIND_SHARED_UNINIT : KIND_GLOBAL_UNINIT;
  source->place = place_of_running(cuemu_now.checked, site, "read");
  source->what = object_element(object, address, size);
  source->array = *object;
  source->failed_call = object->region->failed_call;
  source->refused_host_write = object->region->refused_host_write;
  source->actor = access->actor.block->actor;
  source->element_size = size;
  if (object->kind == OBJECT_GLOBAL && object->region->kind != MEMORY_HEAP)
    source->count_as_bytes = count_as_bytes(object->region, size);
  if (!atomic || stamp_site(atomic) == site) return;
  source->last_atomic = stamp_site(atomic);
  source->atomic = place_of_stamp(access->actor.task->record, atomic, "atomic");
}

Taint taint_of_read(const Access *access, uint32_t at, uint32_t size, Stamp update) {
  const Object *object = access->object;
  const char *address = access->address + at;
  bool is_shared = object->kind == OBJECT_SHARED;
  if (is_shared ? access->site->flags & SITE_READS_AHEAD : distrusts_global) return 0;
  TaintSource *fresh;
  spin_lock(&lock);
  Taint taint = intern(access->site, object_name(object), address - object->base, &fresh);
  if (fresh) describe_read(fresh, access, address, size, update);
  spin_unlock(&lock);
  /* An atomic has done arithmetic on the value already. */
  return update ? taint : taint | TAINT_COPIED;
}

Taint check_absent_lane(const CuemuThread *thread, uint32_t site, uint32_t lane,
                        bool stayed_apart) {
  const CheckedBlock *block = cuemu_now.checked;
  TaintSource *fresh;
  spin_lock(&lock);
  Taint taint = intern(site_in(block, site), NULL, lane + stayed_apart * WARP_SIZE, &fresh);
  if (fresh) {
    fresh->stayed_apart = stayed_apart;
    fresh->lane = lane;
    fresh->kind = KIND_WARP_MASK;
    fresh->place =
        place_of_thread(block->launch.task->record, block->order.rank, thread, site, "warp");
  }
  spin_unlock(&lock);
  return taint;
}

static uint64_t count_written(const Object *array, uint64_t element_size, Stamp block_start) {
  const CuemuRegion *segment = &array->region->fast;
  const Stamp *writes = segment->writes + (array->base - segment->base) / 4;
  uint64_t count = 0;
  for (uint64_t at = 0; at + element_size <= array->size; at += element_size) {
    /* An element was written even if what it got was computed from garbage. */
    Stamp write = writes[at / 4] & ~STAMP_TAINTED;
    count += write >= block_start && write < STAMP_TAINTED;
  }
  return count;
}

static void explain_source(Finding *finding, const TaintSource *source) {
  const CheckedBlock *block = cuemu_worker ? cuemu_now.checked : NULL;
  UnwrittenRead read = {source->site, source->what.text, source->kind == KIND_SHARED_UNINIT,
                        .follows_atomic = source->last_atomic != 0,
                        .count_as_bytes = source->count_as_bytes};
  if (read.is_shared && block && block->order.actor == source->actor) {
    const CuemuVariable *variable = source->array.variable;
    uint64_t size = larger(variable ? variable->element_size : 0, source->element_size);
    read.module = block->launch.launch->module;
    read.threads = block->order.thread_count;
    read.length = source->array.size / size;
    /* Shadow memory has a stamp for each word. */
    if (size % 4 == 0)
      read.written = count_written(&source->array, size, tick_stamp(block->order.first_tick));
  }
  explain_unwritten(finding, &read);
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
  if (!is_shared) finding->memory = source->array.region;
  explain_source(finding, source);
  explain_failed_writer(finding, source->failed_call, source->refused_host_write);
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

static const char *local_name(Taint taint) {
  uint32_t variable = (taint >> TAINT_SOURCE_SHIFT) - (TAINT_OF_LOCAL(0) >> TAINT_SOURCE_SHIFT);
  return cuemu_now.checked->launch.launch->module->variables[variable].name;
}

static void describe_unset_local(Finding *finding, TaintUse use) {
  finding->message =
      emu_format("use of the local variable '%s' before it is set", finding->variable);
  finding->places[0].label = emu_format("in %s, %s", place_who(finding->places).text, uses[use]);
  finding->help =
      "on a GPU a local variable starts as garbage; give it a value where it is declared";
}

static void report_unset_local(Taint taint, TaintUse use, uint32_t site) {
  Finding *finding =
      finding_open(KIND_LOCAL_UNINIT, SEVERITY_WARNING,
                   place_of_running(cuemu_now.checked, site, "use"), NULL, local_name(taint));
  if (!finding) return;
  describe_unset_local(finding, use);
  finding_close(finding);
}

/* As finding_open, and describes the source. */
static Finding *open_at_source(const TaintSource *source) {
  bool is_read = source->kind == KIND_SHARED_UNINIT || source->kind == KIND_GLOBAL_UNINIT;
  Finding *finding = finding_open(
      source->kind, is_read || source->stayed_apart ? SEVERITY_ERROR : SEVERITY_WARNING,
      source->place, NULL, source->variable);
  if (!finding) return NULL;
  if (is_read)
    describe_uninitialised(finding, source);
  else if (source->stayed_apart)
    describe_partial_mask(finding, source->lane);
  else if (source->kind == KIND_WARP_MASK)
    describe_absent_lane(finding, source);
  else
    describe_unset_local(finding, USE_GLOBAL_STORE);
  return finding;
}

void cuemu_taint_used(Taint taint, uint32_t use, uint32_t site) {
  if (taint_is_of_local(taint)) {
    report_unset_local(taint, use, site);
    return;
  }
  if (use == USE_ADDRESS) cuemu_now.thread->excused_site = site;
  const TaintSource *source = source_of(taint);
  if (source && source->kind == KIND_GLOBAL_UNINIT && !(source->site->flags & SITE_LIBRARY))
    unwritten_read_was_used(cuemu_now.checked->launch.task->record->serial, source->site,
                            source->array.region);
  Finding *finding = source ? open_at_source(source) : NULL;
  if (!finding) return;
  if (use != USE_READ)
    finding_add_note(finding, place_of_running(cuemu_now.checked, site, "use"), uses[use]);
  finding_close(finding);
}

void taint_reaches_host(Taint taint, Place place) {
  Finding *finding = source_of(taint) ? open_at_source(source_of(taint)) : NULL;
  if (!finding) return;
  finding_add_note(finding, place, "a copy of the value reaches the host here");
  finding_close(finding);
}

/* ---- Stores to global memory ---- */

/* A local's taint numbers a variable of this module, which another kernel could not look up. So the
 * store becomes its source. */
static Taint taint_of_stored_local(const Access *access, Taint local) {
  TaintSource *fresh;
  spin_lock(&lock);
  Taint taint = intern(access->site, local_name(local), ANY_ELEMENT, &fresh);
  if (fresh) {
    fresh->kind = KIND_LOCAL_UNINIT;
    fresh->place = place_of_running(cuemu_now.checked, stamp_site(access->stamp), "use");
  }
  spin_unlock(&lock);
  return (taint & ~(Taint)TAINT_BYTES) | TAINT_COPIED | (local & TAINT_BYTES);
}

void taints_store_globally(const Access *access, Taint *taints) {
  Taint used = 0;
  for (Taint *taint = taints; taint < taints + (access->size + 3) / 4; taint++) {
    if (!(*taint & TAINT_COPIED)) {
      used = larger(used, *taint);
      *taint = 0;
    } else if (taint_is_of_local(*taint)) {
      *taint = taint_of_stored_local(access, *taint);
    }
  }
  if (used) cuemu_taint_used(used, USE_GLOBAL_STORE, stamp_site(access->stamp));
}

/* ---- Padding ---- */

void taints_learn_padding(const CuemuModule *module) {
  if (module->padding_lengths & ~padding_lengths) padding_lengths |= module->padding_lengths;
}

bool taint_may_be_padding(Taint taint, uint64_t length) {
  if (length > CUEMU_LONGEST_PADDING || !(padding_lengths >> length & 1)) return false;
  if (taint_is_unwritten(taint)) return true;
  /* Nothing reads padding as a floating-point number. */
  const TaintSource *source = source_of(taint);
  return taint & TAINT_COPIED && !(source && source->site->flags & SITE_FLOATING);
}

bool taint_is_rest_of_word(Taint taint, uint64_t length) {
  const TaintSource *source = source_of(taint);
  return source && !(source->site->flags & (SITE_FLOATING | SITE_WHOLE_COPY)) &&
         length < source->element_size;
}

bool taints_hold_garbage(const Taint *taints, uint32_t size) {
  for (uint32_t start = 0, end; start < size; start = end + 1) {
    for (end = start; end < size && taints[end / 4] >> end % 4 & 1;) end++;
    Taint taint = taints[start / 4] | TAINT_BYTES;
    /* Padding comes with the members around it, and is never all that is stored. */
    bool may_be_padding = end - start < size && taint_may_be_padding(taint, end - start);
    if (end > start && taint != TAINT_POISONED && !may_be_padding) return true;
  }
  return false;
}
