/* The functions that -fsanitize=thread calls before each access, which pass the access on to the
 * checks.
 *
 * The program has one copy of each __shared__ variable, but each block needs its own, so the
 * program's copy is only a staging area. Before a read, the block's bytes are copied into it. A
 * hook runs before the write that it announces, so the written value is copied to the block at the
 * thread's next access or barrier. */
#include "runtime/plain_c/hooks.h"
#include "base/util.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/arena.h"
#include "emu/memory/atomic_op.h"
#include "runtime/plain_c/image.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *staged, *address, *origin; /* `staged` is what the program touches */
  size_t size;
  uint32_t site;
} Target;

static Target pending;
static char *before; /* what the pending write's bytes held */

/* Returns false if the address is in neither shared nor device memory. */
static bool locate(Target *target, const void *after, AccessKind access, uint8_t scope) {
  char *segment = cuemu_now.shared;
  int64_t offset;
  uint32_t variable = image_shared_variable(target->staged, &offset);
  target->address = target->origin = target->staged;
  if (variable) {
    target->origin = segment + image_module()->variables[variable].offset;
    target->address = target->origin + offset;
  } else if ((uintptr_t)target->staged - (uintptr_t)segment < SHARED_WINDOW) {
    target->origin = segment + cuemu_now.dynamic_offset;
  } else if (!arena_contains(target->staged)) {
    return false;
  }
  bool is_scalar = target->size <= 8 && (target->size & (target->size - 1)) == 0;
  target->site = image_site(after, (CuemuSite){.access = access,
                                               .scope = scope,
                                               .variable = variable,
                                               .flags = is_scalar ? 0 : SITE_WHOLE_COPY});
  return true;
}

static void store(const Target *target, const char *value) {
  if (!current_block->grid->checked) {
    memcpy(target->address, value, target->size);
    return;
  }
  for (size_t at = 0; at < target->size; at += CUEMU_MAX_ACCESS) {
    size_t count = smaller(CUEMU_MAX_ACCESS, target->size - at);
    cuemu_now.written = (CuemuScratch){0};
    memcpy(cuemu_now.written.bytes, value + at, count);
    cuemu_write(target->address + at, target->origin, count, target->site);
  }
}

void plain_c_finish_write(void) {
  Target write = pending;
  if (!write.size) return;
  pending.size = 0;
  char *value = memcpy(emu_alloc(write.size), write.staged, write.size);
  memcpy(write.staged, before, write.size);
  store(&write, value);
  free(value);
}

static void begin_write(Target target) {
  before = emu_resize(before, target.size);
  memcpy(before, target.staged, target.size);
  pending = target;
}

static void on_write(void *address, size_t size, const void *after) {
  Target target = {.staged = address, .size = size};
  if (!current_block) return;
  plain_c_finish_write();
  if (locate(&target, after, ACCESS_WRITE, 0)) begin_write(target);
}

static void fetch(const Target *target) {
  if (!current_block->grid->checked) {
    memmove(target->staged, target->address, target->size);
    return;
  }
  char *value = emu_alloc(target->size);
  for (size_t at = 0; at < target->size; at += CUEMU_MAX_ACCESS) {
    size_t count = smaller(CUEMU_MAX_ACCESS, target->size - at);
    cuemu_read(target->address + at, target->origin, count, target->site);
    memcpy(value + at, cuemu_now.read.bytes, count);
    /* Plain C has no tracking of uninitialised values, so reading one is reported as using it. */
    if (cuemu_now.read.taints[0] && target->size <= 8)
      cuemu_taint_used(cuemu_now.read.taints[0], USE_READ, target->site);
  }
  if (target->staged != target->address) memcpy(target->staged, value, target->size);
  free(value);
}

/* gcc announces the write of `a = b` before the read, when they are structs. Both calls then come
 * from one source position, and the write has yet to happen. */
static bool is_same_statement(const Target *read) {
  const CuemuSite *a = &image_module()->sites[pending.site],
                  *b = &image_module()->sites[read->site];
  return pending.size == read->size && a->line && a->line == b->line && a->column == b->column &&
         memcmp(before, pending.staged, pending.size) == 0;
}

static void on_read(void *address, size_t size, const void *after) {
  Target target = {.staged = address, .size = size};
  if (!current_block || !locate(&target, after, ACCESS_READ, 0)) return;
  Target postponed = pending.size && pending.staged != target.staged && is_same_statement(&target)
                         ? pending
                         : (Target){0};
  if (postponed.size) pending.size = 0;
  plain_c_finish_write();
  /* Any read may be a spin, since the hooks do not tell which are volatile. */
  Thread *thread = current_thread();
  if (thread->polled == target.address)
    schedule_after_poll(current_block, target.address, target.site);
  thread->polled = target.address;
  fetch(&target);
  if (postponed.size) begin_write(postponed);
}

#define CALLER __builtin_return_address(0)
#define HOOKS(size)                                                                                \
  void __tsan_read##size(void *address) { on_read(address, size, CALLER); }                        \
  void __tsan_write##size(void *address) { on_write(address, size, CALLER); }                      \
  void __tsan_unaligned_read##size(void *address) { on_read(address, size, CALLER); }              \
  void __tsan_unaligned_write##size(void *address) { on_write(address, size, CALLER); }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void *address, size_t size) { on_read(address, size, CALLER); }
void __tsan_write_range(void *address, size_t size) { on_write(address, size, CALLER); }

void *__tsan_memmove(void *to, void *from, size_t size) {
  on_read(from, size, CALLER);
  char *value = memcpy(emu_alloc(size), from, size);
  on_write(to, size, (const char *)CALLER - 1);
  memcpy(to, value, size);
  free(value);
  return to;
}
void *__tsan_memcpy(void *to, void *from, size_t size) __attribute__((alias("__tsan_memmove")));

void *__tsan_memset(void *to, int byte, size_t size) {
  on_write(to, size, CALLER);
  return memset(to, byte, size);
}

/* All blocks share one staging area, so only one worker may run them. */
void __tsan_init(void) {}
__attribute__((constructor(103))) static void use_one_worker(void) { emu_options.jobs = 1; }

void __tsan_func_entry(void *caller) {
  if (current_block && (char *)__builtin_frame_address(0) < cuemu_now.thread->stack_limit)
    cuemu_stack_overflow(image_site(caller, (CuemuSite){0}));
}
void __tsan_func_exit(void) {}

void __cuemu_c_step(void) {
  plain_c_finish_write();
  cuemu_now.site = image_site(CALLER, (CuemuSite){0});
  cuemu_now.arguments[0] = 0;
}

static uint64_t apply_atomic(const Target *target, uint64_t value, uint64_t expected,
                             unsigned how) {
  if (current_block->grid->checked)
    return cuemu_atomic(target->address, target->origin, value, expected, how, CUEMU_RELAXED, 0,
                        target->site);
  bool changed;
  uint64_t old = atomic_apply(target->address, value, expected, how, false, &changed);
  if (!changed) schedule_after_poll(current_block, target->address, target->site);
  return old;
}

unsigned long long __cuemu_c_atomic(volatile void *address, const void *value, const void *expected,
                                    unsigned how, void *old) {
  Target target = {.staged = (char *)address, .size = CUEMU_ATOMIC_BYTES(how)};
  uint64_t bits = 0, wanted = 0;
  memcpy(&bits, value, target.size);
  memcpy(&wanted, expected, target.size);
  plain_c_finish_write();
  if (!locate(&target, CALLER, ACCESS_ATOMIC_WRITE, CUEMU_SCOPE_DEVICE))
    target.site = image_site(CALLER, (CuemuSite){.access = ACCESS_ATOMIC_WRITE});
  bits = apply_atomic(&target, bits, wanted, how);
  memcpy(old, &bits, target.size);
  return bits;
}
