/* The operations of instrumented code, for vectors. They are inlined into the code of one thread,
 * and the compiler then turns each of the requests below into a check of a whole group.
 *
 * A block is given up before any access goes wrong or any taint is read or used. So an access
 * always goes to its own address, and only local variables ever have a taint. An operation that is
 * missing here keeps its kernel on fibers. */
#include "abi/carving.h"
#include "abi/groups.h"
#include "abi/hazards.h"
#include "emu/inline/hooks.h"

/* See compiler/vectors/requests.h. */
void request_that(bool condition);
void request_shared(const char *address, uint32_t site, uint32_t size, uint32_t alignment,
                    uint32_t kind, const char *array, uint64_t limit);
void request_any(const char *address, uint32_t site, uint32_t size, uint32_t alignment,
                 uint32_t kind, const char *origin, uint32_t view);
void request_round(void);

/* ---- Accesses ---- */

HOOK const char *hook_read_view(const char *address, const char *origin, uint32_t view,
                                uint32_t size, uint32_t alignment, uint32_t site) {
  request_any(address, site, size, alignment, GROUP_READ, origin, view);
  return address;
}

HOOK const char *hook_read_input(const char *address, const char *origin, uint32_t view,
                                 uint32_t size, uint32_t alignment, uint32_t site) {
  return hook_read_view(address, origin, view, size, alignment, site);
}

HOOK const char *hook_read(const char *address, const char *origin, uint32_t size,
                           uint32_t alignment, uint32_t site) {
  return hook_read_view(address, origin, NO_VIEW, size, alignment, site);
}

HOOK char *hook_write_view(char *address, const char *origin, uint32_t view, uint32_t size,
                           uint32_t alignment, Taint taint, uint32_t site) {
  request_that(!taint);
  request_any(address, site, size, alignment, GROUP_WRITE, origin, view);
  return address;
}

HOOK char *hook_write(char *address, const char *origin, uint32_t size, uint32_t alignment,
                      Taint taint, uint32_t site) {
  return hook_write_view(address, origin, NO_VIEW, size, alignment, taint, site);
}

/* Only a volatile write has another target. The call keeps its kernel on fibers. */
HOOK void hook_finish_write(const char *target, char *address, const char *origin, uint32_t size,
                            uint32_t site) {
  if (target != address) cuemu_write(address, origin, size, site);
}

HOOK const char *hook_read_shared(const char *address, const char *array, uint64_t limit,
                                  UNUSED char *segment, uint32_t size, uint32_t alignment,
                                  uint32_t site) {
  request_shared(address, site, size, alignment, GROUP_READ, array, limit);
  return address;
}

HOOK char *hook_write_shared(char *address, const char *array, uint64_t limit, UNUSED char *segment,
                             uint32_t size, uint32_t alignment, Taint taint, uint32_t site) {
  request_that(!taint);
  request_shared(address, site, size, alignment, GROUP_WRITE, array, limit);
  return address;
}

/* An element whose subscripts all fit lies within its array. The compiler knows by this limit that
 * it needs no further test. */
HOOK const char *hook_read_element(const char *address, const char *array, bool fits, char *segment,
                                   uint32_t size, uint32_t alignment, uint32_t site) {
  request_that(fits);
  return hook_read_shared(address, array, SHARED_WINDOW, segment, size, alignment, site);
}

HOOK char *hook_write_element(char *address, const char *array, bool fits, char *segment,
                              uint32_t size, uint32_t alignment, Taint taint, uint32_t site) {
  request_that(fits);
  return hook_write_shared(address, array, SHARED_WINDOW, segment, size, alignment, taint, site);
}

HOOK uint64_t hook_atomic_shared(char *address, const char *array, uint64_t limit, uint64_t value,
                                 uint64_t expected, uint32_t how, UNUSED bool is_used, Taint taint,
                                 uint32_t site) {
  request_that(!taint);
  request_shared(address, site, CUEMU_ATOMIC_BYTES(how), CUEMU_ATOMIC_BYTES(how), GROUP_UPDATE,
                 array, limit);
  return __cuemu_atomic(address, value, expected, how, CUEMU_RELAXED);
}

/* The compiler calls this in place of cuemu_atomic, where nothing can depend on the atomic. */
HOOK void hook_deferred_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                               uint32_t how, Taint taint, uint32_t site) {
  request_that(!taint);
  request_any(address, site, CUEMU_ATOMIC_BYTES(how), CUEMU_ATOMIC_BYTES(how),
              GROUP_DEFERRED_UPDATE, origin, NO_VIEW);
  cuemu_defer_atomic(address, value, expected, how);
}

HOOK uint64_t hook_dynamic_size(void) { return __cuemu_register(CUEMU_DYNAMIC_SHARED_SIZE); }

/* ---- Bounds, scopes and hazards ---- */

HOOK bool hook_local_fits(uint64_t offset, uint64_t limit, uint32_t size, uint32_t alignment,
                          UNUSED uint32_t site) {
  request_that((size <= limit) & (offset <= limit - size) & ((offset & (alignment - 1)) == 0));
  return true;
}

HOOK void hook_subscript(bool may_be_outside, UNUSED const void *subscript, uint64_t index,
                         uint64_t length, UNUSED const char *origin, UNUSED int64_t offset,
                         UNUSED uint32_t local, UNUSED uint32_t site, UNUSED uint32_t written_at) {
  request_that(!may_be_outside | (index < length));
}

HOOK void hook_index(uint64_t index, uint64_t length, UNUSED uint32_t axis,
                     UNUSED const char *origin, UNUSED int64_t offset, UNUSED uint32_t local,
                     UNUSED uint32_t site) {
  request_that(index < length);
}

HOOK void cuemu_scope_fault(UNUSED uint32_t variable, UNUSED uint32_t size, UNUSED uint32_t site) {
  request_that(false);
}

HOOK void hook_escape(const char *pointer, const char *origin, UNUSED uint32_t site) {
  request_any(pointer, 0, 0, 1, GROUP_ESCAPE, origin, NO_VIEW);
}

HOOK void hook_escape_array(const char *pointer, const char *array, uint64_t limit) {
  request_that((uintptr_t)pointer - (uintptr_t)array <= limit);
}

HOOK bool hook_reread(UNUSED const char *address, UNUSED const char *origin, uint32_t reuse,
                      bool has_changed, UNUSED const char *name, UNUSED uint32_t site) {
  request_that(!may_be_stale(reuse, has_changed));
  return false;
}

HOOK void hook_non_coherent_read(UNUSED const char *address, UNUSED const char *origin,
                                 int32_t view, UNUSED uint32_t site) {
  cuemu_check_never_written((uint32_t)view);
}

HOOK void hook_check_overlap(const char *to, UNUSED const char *origin, const char *from,
                             uint64_t size, UNUSED uint32_t site) {
  request_that(!copy_overlaps(to, from, size));
}

/* ---- Carved arrays ----
 *
 * Here a carve is a number for the place where a name was given, above the bits of an owner cell.
 */

enum { NAME_SHIFT = 8 };

HOOK uint32_t cuemu_carve_buffer(UNUSED const char *start, uint32_t variable) {
  return 2 * variable << NAME_SHIFT;
}

HOOK uint32_t cuemu_carve(UNUSED const char *start, UNUSED const char *from, UNUSED uint32_t parent,
                          uint32_t site) {
  return (2 * site + 1) << NAME_SHIFT;
}

HOOK void hook_carved_read(const char *address, uint32_t size, uint32_t carve,
                           UNUSED uint32_t site) {
  request_any(address, carve >> NAME_SHIFT, size, 1, GROUP_CARVED, NULL, NO_VIEW);
}

HOOK void hook_carved_write(const char *address, uint32_t size, uint32_t owner, uint32_t site) {
  hook_carved_read(address, size, owner, site);
}

HOOK void cuemu_carved_access(const char *address, uint64_t size, uint32_t owner, uint32_t site) {
  request_that(size <= CUEMU_MAX_ACCESS);
  hook_carved_read(address, size, owner, site);
}

/* ---- Taints, loops and warps ---- */

HOOK void hook_use(Taint taint, UNUSED uint32_t use, UNUSED uint32_t site) { request_that(!taint); }
HOOK void hook_set_argument_taint(UNUSED uint32_t at, Taint taint) { request_that(!taint); }
HOOK void hook_set_result_taint(UNUSED uint32_t at, Taint taint) { request_that(!taint); }

HOOK void hook_loop(UNUSED uint64_t state, UNUSED uint32_t site) { request_round(); }

HOOK uint64_t hook_warp(uint32_t op, uint32_t mask, uint64_t value, uint32_t operand,
                        uint32_t width, Taint taint, UNUSED uint32_t site) {
  request_that(!taint);
  return __cuemu_warp(op, mask, value, operand, width);
}
