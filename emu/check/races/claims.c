#include "emu/check/races/claims.h"
#include "emu/check/faults/missing_wait.h"
#include "emu/memory/arena.h"
#include <string.h>

typedef struct {
  Claim claim;
  TaskRecord task;
} Entry;

/* A new claim replaces one for the same range, or else the oldest. */
typedef struct Claims {
  SpinLock lock;
  unsigned oldest;
  Entry entries[8];
} Claims;

static Entry *entry_for(Claims *claims, Claim claim) {
  for (Entry *entry = claims->entries; entry < claims->entries + COUNT_OF(claims->entries); entry++)
    if (entry->claim.start == claim.start && entry->claim.size == claim.size &&
        entry->claim.kind == claim.kind)
      return entry;
  return &claims->entries[claims->oldest++ % COUNT_OF(claims->entries)];
}

void claim_add(const TaskRecord *task, Claim claim) {
  Region *region = claim.size ? arena_find(claim.start) : NULL;
  /* Freed memory gets its claim too, since a graph's is freed until its allocation has run. */
  if (!region) return;
  if (!region->claims) region->claims = emu_alloc(sizeof(Claims));
  Claims *claims = region->claims;
  spin_lock(&claims->lock);
  *entry_for(claims, claim) = (Entry){claim, *task};
  spin_unlock(&claims->lock);
}

static bool races_with(const Entry *entry, const TaskOrder *task, Claim access) {
  const Claim *claim = &entry->claim;
  /* cudaFree is in no stream, and has to follow only the memory's uses. */
  if (claim->kind == CLAIM_ALLOCATION && task->record->frees_memory &&
      task->record->stream.kind == STREAM_NONE)
    return false;
  return claim->size && (claim->kind != CLAIM_READ || access.kind != CLAIM_READ) &&
         access.start < claim->start + claim->size && claim->start < access.start + access.size &&
         (int32_t)(task->record->serial - entry->task.serial) > 0 &&
         !task_follows(task, &entry->task);
}

static bool find_rival(Claims *claims, const TaskOrder *task, Claim access, Entry *rival) {
  bool is_found = false;
  spin_lock(&claims->lock);
  for (size_t i = 0; !is_found && i < COUNT_OF(claims->entries); i++) {
    is_found = races_with(&claims->entries[i], task, access);
    if (is_found) *rival = claims->entries[i];
  }
  spin_unlock(&claims->lock);
  return is_found;
}

static void report(const Access *access, const Entry *rival) {
  static const char *const nouns[] = {"read", "write", "allocation"}, *const verbs[] = {
                                                                          "read", "written",
                                                                          "allocated"};
  ClaimKind kind = rival->claim.kind;
  Place other = place_on_host(rival->task.call_site, &rival->task, nouns[kind]);
  Finding *finding = finding_open(KIND_STREAM_RACE, SEVERITY_ERROR, place_of_access(access), &other,
                                  object_name(access->object));
  if (!finding) return;
  Place *now = &finding->places[0], *before = &finding->places[1];
  const char *user = now->task ? now->task : "the host";
  finding->message = kind == CLAIM_ALLOCATION
                         ? emu_format("%s can use memory before it is allocated", user)
                         : emu_format("data race between %s and %s", user, before->task);
  finding->memory = access->object->region;
  now->label = emu_format("%u-byte %s by %s", access->size, now->access, place_who(now).text);
  before->note = emu_format("%s was %s by %s, with no wait in between",
                            object_element(access->object, access->address, access->size).text,
                            verbs[kind], before->task);
  const TaskRecord *own = access->actor.task->record;
  explain_missing_wait(finding, (Side){&rival->task, rival->task.call_site},
                       (Side){own, own->kind == TASK_HOST ? place_site(now) : own->call_site});
  finding_close(finding);
}

void claims_check(const Access *access) {
  Claims *claims = access->object->region->claims;
  if (!claims || !access->actor.task->has_rivals) return;
  Claim own = {kind_writes(access->kind) ? CLAIM_WRITE : CLAIM_READ, access->address, access->size};
  Entry rival;
  if (find_rival(claims, access->actor.task, own, &rival)) report(access, &rival);
}

typedef struct {
  ClosedAllocations *closed;
  const TaskOrder *launch;
} Closing;

static void close_if_claimed(Region *region, void *context) {
  const Closing *closing = context;
  Claim whole = {CLAIM_WRITE, region->fast.base, region->size};
  Entry rival;
  if (!region->claims || !find_rival(region->claims, closing->launch, whole, &rival)) return;
  region_close(region);
  ARRAY_APPEND(closing->closed, region->fast.base);
}

void claims_close(ClosedAllocations *closed, const TaskOrder *launch, const CuemuKernel *kernel,
                  const char *arguments) {
  Closing closing = {closed, launch};
  if (!launch->has_rivals) return;
  if (kernel->loads_pointers) {
    arena_each_live(close_if_claimed, &closing);
    return;
  }
  /* A pointer may be a member of a struct, so this takes every word of the arguments for one. */
  for (uint32_t at = 0; at + sizeof(char *) <= kernel->parameter_bytes; at += sizeof(char *)) {
    const char *pointer;
    memcpy((void *)&pointer, arguments + at, sizeof pointer);
    Region *region = arena_contains(pointer) ? arena_find(pointer) : NULL;
    if (region) close_if_claimed(region, &closing);
  }
}

void claims_reopen(ClosedAllocations *closed) {
  ARRAY_EACH(base, closed) {
    Region *region = arena_find(*base);
    if (region) region_reopen(region);
  }
  ARRAY_CLEAR(closed);
}
