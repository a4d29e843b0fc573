/* Which object a pointer belongs to, and whether an access stays within it. */
#include "emu/check/faults/fault.h"
#include "emu/check/faults/inner_fault.h"
#include "emu/check/state.h"
#include "emu/memory/arena.h"
#include "emu/memory/module.h"
#include "emu/memory/segment.h"

/* An address this close to 0 comes from a null pointer, and not from the host's memory. */
enum { NULL_PAGES = 1 << 24 };
/* An Occurrence.detail that neither a race nor another fault of an access has. */
enum { SUBSCRIPT_DETAIL = ~(1 << 16) };

static const CuemuVariable *variable_at(const CheckedBlock *block, uint32_t number) {
  return number ? &block->launch.launch->module->variables[number] : NULL;
}

static void locate_shared(const CheckedBlock *owner, const char *origin,
                          const CuemuVariable *variable, Object *object) {
  const Launch *launch = owner->launch.launch;
  Region *segment = owner->launch.segment;
  if (!variable || (variable->kind != VARIABLE_SHARED && variable->kind != VARIABLE_DYNAMIC_SHARED))
    variable = segment_array_near(launch, origin - segment->fast.base);
  bool is_static = variable && variable->kind == VARIABLE_SHARED;
  *object = (Object){.kind = OBJECT_SHARED,
                     .base = segment->fast.base +
                             (is_static ? variable->offset : launch->kernel->dynamic_offset),
                     .size = is_static ? variable->size : launch->dynamic_shared,
                     .region = segment,
                     .variable = variable};
}

static bool locate_in_cluster(const CheckedBlock *block, const char *origin, Object *object) {
  for (unsigned rank = 0; block->cluster && rank < MAX_CLUSTER_BLOCKS; rank++) {
    const CheckedBlock *peer = block->cluster->blocks[rank];
    if (!peer || !segment_is_near(peer->launch.segment, origin)) continue;
    locate_shared(peer, origin, NULL, object);
    return true;
  }
  return false;
}

static bool locate_local(const CheckedBlock *block, const char *origin, Object *object) {
  for (const CuemuLocal *local = cuemu_now.thread->locals; local; local = local->next) {
    const CuemuVariable *variable = variable_at(block, local->variable);
    if ((uintptr_t)origin - (uintptr_t)local->base > variable->size) continue;
    *object = (Object){OBJECT_LOCAL, local->base, variable->size, NULL, local->taints, variable};
    if (local->ended && *local->ended & local->bit) object->kind = OBJECT_DEAD_LOCAL;
    return true;
  }
  *object = (Object){.kind = OBJECT_DEAD_LOCAL};
  return (uintptr_t)origin - (uintptr_t)block->launch.stacks.start < block->launch.stacks.size;
}

static bool locate_read_only(const CheckedBlock *block, const char *origin, Object *object) {
  *object = (Object){.kind = OBJECT_READ_ONLY,
                     .base = (char *)block->launch.parameters,
                     .size = block->launch.launch->kernel->parameter_bytes};
  if (object_holds(object, origin, 0)) return true;
  const CuemuVariable *literal = module_find_literal(origin);
  if (literal)
    *object = (Object){.kind = OBJECT_READ_ONLY,
                       .base = (char *)literal->image,
                       .size = literal->size,
                       .variable = literal};
  return literal != NULL;
}

static EscapedPointer *find_escaped(CheckedBlock *block, const char *pointer) {
  const CuemuThread *thread = cuemu_now.thread;
  for (uint32_t i = 0; i < smaller(thread->escaped_count, MAX_ESCAPED); i++)
    if (block->escaped[thread->rank][i].pointer == pointer) return &block->escaped[thread->rank][i];
  return NULL;
}

void object_locate(CheckedBlock *block, const char *origin, uint32_t site, Object *object) {
  const CuemuVariable *named = variable_at(block, site_in(block, site)->variable);
  const EscapedPointer *escaped =
      !named || named->kind == VARIABLE_POINTER ? find_escaped(block, origin) : NULL;
  if (escaped) origin = escaped->origin;
  if (!arena_contains(origin)) {
    if (segment_is_near(block->launch.segment, origin)) {
      locate_shared(block, origin, named, object);
      return;
    }
    if (locate_in_cluster(block, origin, object) || locate_local(block, origin, object) ||
        locate_read_only(block, origin, object))
      return;
  }
  Region *region = arena_find(origin);
  bool is_null = (uintptr_t)origin + NULL_PAGES < 2 * (uintptr_t)NULL_PAGES;
  if (region)
    *object = object_of_region(region);
  else
    *object = (Object){.kind = arena_contains(origin) || is_null ? OBJECT_UNALLOCATED : OBJECT_HOST,
                       .base = (char *)origin};
  if (!object->variable) object->variable = named;
}

/* Whether the pointer's own address would lead to another object, or to none. */
static bool needs_origin(const Object *object, const char *pointer) {
  if (!arena_contains(object->base)) return !object_holds(object, pointer, 0);
  const Region *reached = arena_contains(pointer) ? arena_entry(pointer) : NULL;
  return reached && reached != arena_entry(object->base);
}

/* The fast paths would take it for a pointer into the allocation that it has reached. */
static void follow_far_pointer(CheckedBlock *block, const Object *object, const char *pointer,
                               uint32_t site) {
  const Region *reached = arena_entry(pointer);
  block->has_far_pointers = true;
  check_resume(block, true);
  if (site && region_holds(reached, pointer, 1) && !reached->freed)
    fault_far_pointer(place_of_running(block, site, "store"), object, pointer);
}

void cuemu_pointer_escapes(const char *pointer, const char *origin, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  CuemuThread *thread = cuemu_now.thread;
  Object object;
  object_locate(block, origin, 0, &object);
  if (object.kind > OBJECT_READ_ONLY) return;
  bool has_left = needs_origin(&object, pointer);
  if (has_left && arena_contains(object.base)) follow_far_pointer(block, &object, pointer, site);
  EscapedPointer *escaped = find_escaped(block, pointer);
  if (!escaped && has_left)
    escaped = &block->escaped[thread->rank][thread->escaped_count++ % MAX_ESCAPED];
  if (escaped) *escaped = (EscapedPointer){pointer, object.base};
}

static bool is_outside(const Object *object, const char *address, uint64_t size) {
  return object->kind <= OBJECT_READ_ONLY && !(object->region && object->region->freed) &&
         !object_holds(object, address, size);
}

static void report_outside(const Access *access, uint64_t size) {
  const CheckedLaunch *launch = &cuemu_now.checked->launch;
  const Object *object = access->object;
  WrongIndex index = {launch->launch,
                      launch->task->record,
                      launch->parameters,
                      access->site,
                      object,
                      (int64_t)((uintptr_t)access->address - (uintptr_t)object->base),
                      size,
                      access->actor.block->rank,
                      access->actor.rank};
  fault_out_of_bounds(place_of_access(access), object, access->address, size, &index);
}

static void note_dynamic_reach(const Object *object, const char *address, uint64_t size) {
  CheckedBlock *block = cuemu_now.checked;
  uint64_t end = (uintptr_t)address - (uintptr_t)object->base + size;
  if (object->kind == OBJECT_SHARED && end <= SHARED_WINDOW &&
      object->base ==
          block->launch.segment->fast.base + block->launch.launch->kernel->dynamic_offset)
    block->dynamic_reach = larger(block->dynamic_reach, end);
}

static void report_bad_pointer(const Access *access, uint64_t size) {
  const CheckedLaunch *launch = &cuemu_now.checked->launch;
  fault_invalid_pointer(
      place_of_access(access), access->object, access->address, size,
      &(PointerSource){launch->task->record, launch->launch->kernel, launch->parameters});
}

static void report(const Object *object, const char *address, uint64_t size, uint32_t site,
                   AccessKind kind, bool is_admitted) {
  CuemuThread *thread = cuemu_now.thread;
  bool is_excused = thread->excused_site == site;
  thread->excused_site = 0;
  if (is_excused) return;
  if (kind_writes(kind) && !is_admitted) note_dynamic_reach(object, address, size);
  Access access = check_describe(object, address, 0, site, kind);
  bool is_freed = object->region && object->region->freed;
  /* The complement keeps these details apart from those of races. */
  Occurrence occurrence = {
      site,
      ~(object->kind << 3 | is_freed << 2 | object_holds(object, address, size) << 1 | is_admitted),
      object->variable};
  if (repeats_count(access.repeats, access_thread(&access), occurrence)) return;
  if (is_admitted)
    fault_misaligned(place_of_access(&access), object, address, size, access.site->alignment);
  else if (object->kind == OBJECT_DEAD_LOCAL && object->variable)
    fault_ended_scope(place_of_access(&access), object->variable,
                      site_in(cuemu_now.checked, object->variable->offset), size);
  else if (is_outside(object, address, size))
    report_outside(&access, size);
  else if (object->kind == OBJECT_HOST || object->kind == OBJECT_UNALLOCATED)
    report_bad_pointer(&access, size);
  else
    fault_report(place_of_access(&access), object, address, size);
  repeats_learn(access.repeats, access_thread(&access), occurrence);
}

static Verdict judge(const Object *object, const char *address, uint64_t size, uint32_t site,
                     AccessKind kind) {
  bool is_admitted = object_admits(object, address, size, kind_writes(kind));
  if (is_admitted && is_aligned(site_in(cuemu_now.checked, site), address)) return VERDICT_ALLOWED;
  report(object, address, size, site, kind, is_admitted);
  /* A GPU may keep a local variable in registers, where alignment means nothing. */
  if (is_admitted) return object->region ? VERDICT_MISALIGNED : VERDICT_ALLOWED;
  bool has_no_page = object->kind == OBJECT_UNALLOCATED || object->kind == OBJECT_HOST ||
                     (object->region && object->region->rights);
  return has_no_page ? VERDICT_ILLEGAL_ADDRESS : VERDICT_REFUSED;
}

Verdict check_bounds(const char *address, const char *origin, uint64_t size, uint32_t site,
                     AccessKind kind, Object *object) {
  object_locate(cuemu_now.checked, origin, site, object);
  return judge(object, address, size, site, kind);
}

/* For a variable whose address the machine does not know. Only distances matter, so any aligned
 * address can stand for it. */
static Object stand_in(const CheckedBlock *block, uint32_t number) {
  const CuemuVariable *variable = variable_at(block, number);
  return (Object){.kind = variable->kind == VARIABLE_LITERAL ? OBJECT_READ_ONLY : OBJECT_LOCAL,
                  .base = (char *)block->launch.stacks.start,
                  .size = variable->size,
                  .variable = variable};
}

void cuemu_local_fault(int64_t offset, uint32_t size, uint32_t site) {
  const CuemuSite *source = site_in(cuemu_now.checked, site);
  Object object = stand_in(cuemu_now.checked, source->variable);
  judge(&object, (const char *)((uintptr_t)object.base + offset), size, site, source->access);
  check_poison(&cuemu_now.read, size);
}

void cuemu_scope_fault(uint32_t variable, uint32_t size, uint32_t site) {
  Object object = stand_in(cuemu_now.checked, variable);
  object.kind = OBJECT_DEAD_LOCAL;
  report(&object, object.base, size, site, site_in(cuemu_now.checked, site)->access, false);
}

/* `fault` still lacks its object and its element. */
static void report_within_object(SubscriptFault fault, const char *origin, int64_t offset,
                                 uint32_t local, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  if (cuemu_now.thread->excused_site == site) return;
  Object object;
  if (local)
    object = stand_in(block, local);
  else
    object_locate(block, origin, site, &object);
  fault.object = &object;
  fault.element = (const char *)((uintptr_t)(local ? object.base : origin) + offset);
  /* What leaves the whole object is reported by the check of the access itself. */
  if (!object_admits(&object, fault.element, 1, false)) return;
  AccessKind kind = site_in(block, site)->access;
  Access access = check_describe(&object, fault.element, 0, site, kind);
  Occurrence occurrence = {site, SUBSCRIPT_DETAIL, object.variable};
  if (repeats_count(access.repeats, access_thread(&access), occurrence)) return;
  fault_subscript(place_of_running(block, site, kind ? access_name(kind) : "access"), &fault);
  repeats_learn(access.repeats, access_thread(&access), occurrence);
}

void cuemu_subscript_fault(const CuemuSubscript *subscript, int64_t index, const char *origin,
                           int64_t offset, uint32_t local, uint32_t site, uint32_t written_at) {
  SubscriptFault fault = {.subscript = subscript,
                          .index = index,
                          .written_at = written_at ? site_in(cuemu_now.checked, written_at) : NULL,
                          .is_returned = written_at == site};
  report_within_object(fault, origin, offset, local, site);
}

void cuemu_index_fault(int64_t index, uint64_t length, uint32_t axis, const char *origin,
                       int64_t offset, uint32_t local, uint32_t site) {
  SubscriptFault fault = {.subscript = &(CuemuSubscript){.length = length},
                          .index = index < 0 ? (int64_t)((uint64_t)index - length) : index,
                          .is_axis = true,
                          .axis = axis};
  report_within_object(fault, origin, offset, local, site);
}
