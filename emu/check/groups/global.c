/* The checks of a group's access to global memory, on the shadow that all blocks share. */
#include "abi/cells.h"
#include "emu/check/groups/state.h"
#include "emu/check/races/shadow.h"
#include "emu/check/taints.h"
#include "emu/check/faults/unwritten_reads.h"
#include "emu/memory/arena.h"
#include "emu/memory/atomic_op.h"

enum { MOST_DEFERRED = 1 << 19, CELLS_PER_LINE = 8 };

bool is_blocks_stamp(const Speculation *speculation, Stamp held) {
  return held >= speculation->many_readers && held < STAMP_TAINTED &&
         tick_owner(stamp_tick(held))->actor == speculation->order.actor;
}

/* ---- One cell at a time ---- */

static bool is_of_launch(Speculation *speculation, Stamp held) {
  uint64_t chunk = stamp_tick(held) / TICKS_PER_CHUNK;
  if (held >= STAMP_TAINTED) return false;
  if (chunk == speculation->subsuming_chunk) return true;
  if (cuemu_chunk_owners[chunk].task != speculation->launch.task->record->serial) return false;
  speculation->subsuming_chunk = chunk;
  return true;
}

INLINE bool is_past(Speculation *speculation, Stamp held, Stamp own) {
  if (held < speculation->horizon) return true;
  /* An atomic of this launch may not have been carried out yet. */
  if (held >= STAMP_TAINTED || (held & STAMP_ATOMIC && is_of_launch(speculation, held)))
    return false;
  if ((held ^ own) < STAMP_ATOMIC) return true;
  Actor actor = {speculation->launch.task, &speculation->order, stamp_thread(own)};
  return stamp_tick(held) != speculation->order.first_tick && order_of(&actor, held) == ORDERED;
}

/* Lists are left to the plain rules. With `records`, the access is entered in them for good. */
static bool passes_plain_rules(const Target *target, uint64_t offset, uint32_t width, Stamp own,
                               AccessKind kind, bool records) {
  Speculation *speculation = target->speculation;
  Object object = object_of_region(target->region);
  Access access = {{speculation->launch.task, &speculation->order, stamp_thread(own)},
                   &object,
                   object.base + offset,
                   width,
                   kind,
                   own,
                   .site = &speculation->launch.launch->module->sites[target->access.site]};
  if (speculation->deferred.count || target->stamp & STAMP_ATOMIC ||
      !shadow_finds_nothing(&speculation->hold, &access))
    return false;
  if (!records) return true;
  CuemuThread thread = {.rank = access.actor.rank}, *before = cuemu_now.thread;
  cuemu_now.thread = &thread;
  shadow_access_holding(&speculation->hold, &access, (Taint[1]){0});
  cuemu_now.thread = before;
  return true;
}

INLINE bool are_reads_past(const Target *target, uint64_t offset, uint32_t width, Stamp read,
                           Stamp own) {
  return as_list(read) ? passes_plain_rules(target, offset, width, own, ACCESS_WRITE, false)
                       : is_past(target->speculation, read, own);
}

/* Whether `read` is of the launch, and conflicts with just what the new access conflicts with. */
INLINE bool is_alike(const Target *target, Stamp read) {
  Speculation *speculation = target->speculation;
  if ((read ^ target->stamp) & STAMP_ATOMIC || !is_of_launch(speculation, read)) return false;
  const CuemuSite *sites = speculation->launch.launch->module->sites;
  return !(read & STAMP_ATOMIC) ||
         (sites[stamp_site(read)].access == ACCESS_ATOMIC_WRITE &&
          sites[stamp_site(read)].scope == sites[target->access.site].scope);
}

/* For a read or an atomic, and a stamp of that kind which is not below the horizon. */
INLINE bool stands_for(const Target *target, Stamp read, Stamp own) {
  return is_alike(target, read) &&
         (target->is_never_written || (read ^ own) < STAMP_ATOMIC ||
          stamp_tick(read) == target->speculation->order.first_tick ||
          atomic_load_explicit(&tick_owner(stamp_tick(read))->is_retired, memory_order_acquire));
}

/* Whether such an access would change nothing, so that workers which share words need not take
 * turns. */
INLINE bool is_known(const Target *target, uint64_t offset, uint32_t width, Stamp own) {
  Stamp horizon = target->speculation->horizon,
        read = cell_load(cells_at(target->region, offset, width, false));
  if (target->access.kind == GROUP_WRITE || read < horizon) return false;
  Stamp write = cell_load(cells_at(target->region, offset, width, true));
  return write < horizon && (write || offset + width <= target->initialised) &&
         stands_for(target, read, own);
}

/* For a plain read or an atomic. */
INLINE bool note_read(const Target *target, uint64_t offset, uint32_t width, Stamp *cell,
                      Stamp own) {
  Speculation *speculation = target->speculation;
  Stamp read = cell_load(cell), left = own;
  if (read >= speculation->horizon) {
    if (stands_for(target, read, own)) return true;
    bool is_same = is_alike(target, read);
    /* A cell would need a list to hold both a plain read and an atomic. */
    if (!is_same && is_of_launch(speculation, read)) return false;
    if (!are_reads_past(target, offset, width, read, own)) {
      if (!is_same)
        return target->is_never_written &&
               passes_plain_rules(target, offset, width, own, ACCESS_READ, true);
      left = own - speculation->now + speculation->many_readers;
    }
  }
  *log_end(&speculation->log) = read;
  if (!target->is_never_written)
    log_add(&speculation->log, (LogEntry){target->region, offset, 1, width, false});
  cell_store(cell, left);
  return true;
}

INLINE bool note_cell(const Target *target, uint64_t offset, uint32_t width, Stamp own) {
  Speculation *speculation = target->speculation;
  Stamp *write_cell = cells_at(target->region, offset, width, true),
        *read_cell = cells_at(target->region, offset, width, false), write = cell_load(write_cell);
  if (!is_past(speculation, write, own)) return false;
  if (target->access.kind != GROUP_WRITE)
    return (write || offset + width <= target->initialised) &&
           note_read(target, offset, width, read_cell, own);
  if (!are_reads_past(target, offset, width, cell_load(read_cell), own)) return false;
  *log_end(&speculation->log) = write;
  if ((write ^ own) >= STAMP_ATOMIC)
    log_add(&speculation->log, (LogEntry){target->region, offset, 1, width, true});
  cell_store(write_cell, own);
  return true;
}

INLINE bool is_split(const Region *region, uint64_t offset) {
  return __atomic_load_n(&region->fast.writes[offset / 4], __ATOMIC_ACQUIRE) == SPLIT;
}

INLINE void hold_target(const Target *target, uint64_t offset) {
  hold_cells(&target->speculation->hold, target->region, offset, target->stamp | STAMP_THREADS);
}

INLINE bool note_byte(const Target *target, uint64_t offset, Stamp own) {
  if (is_split(target->region, offset) && is_known(target, offset, 1, own)) return true;
  hold_target(target, offset);
  if (!is_split(target->region, offset)) shadow_split(target->region, offset);
  return note_cell(target, offset, 1, own);
}

INLINE bool note_thread(const Target *target, uint64_t offset, Stamp own) {
  for (uint64_t end = offset + target->access.size, width; offset < end; offset += width) {
    width = offset % 4 == 0 && end - offset >= 4 && !is_split(target->region, offset) ? 4 : 1;
    if (width == 4 && is_known(target, offset, 4, own)) continue;
    if (width == 4) hold_target(target, offset);
    /* Another worker may have split the word in the meantime. */
    if (is_split(target->region, offset)) width = 1;
    if (!(width == 4 ? note_cell(target, offset, 4, own) : note_byte(target, offset, own)))
      return false;
  }
  return true;
}

/* ---- Neighbouring threads with neighbouring addresses ---- */

typedef struct {
  uint64_t offset;
  uint32_t count, width; /* of cells, and the bytes that each covers */
  uint32_t each;         /* a thread has 2^each cells */
  Stamp first_own;
} Run;

#define OWN_STAMPS(run, at)                                                                        \
  ((((Stamps){0, 1, 2, 3} + (at)) >> (run).each << STAMP_THREAD_SHIFT) + (run).first_own)

/* Accepts cells that only this thread has touched since the last barrier, or with `has_past` false,
 * in the whole launch. Changes nothing if it returns false. */
SHARES_CELLS INLINE bool note_run(const Target *target, Run run, bool writes, bool has_past) {
  Speculation *speculation = target->speculation;
  Stamp *write_cells = cells_at(target->region, run.offset, run.width, true),
        *read_cells = cells_at(target->region, run.offset, run.width, false),
        *changed = writes ? write_cells : read_cells, *saved = log_end(&speculation->log);
  Stamp horizon = speculation->horizon, past_start = speculation->past_start,
        past_end = past_start + speculation->past_span;
  Stamp least_write = !writes && run.offset + (uint64_t)run.count * run.width > target->initialised;
  Stamps passes = ~(Stamps){0}, was_own = passes;
  for (size_t at = 0; at < run.count; at += STAMPS_PER_VECTOR) {
    Stamps write = *(Stamps *)(write_cells + at), read = *(Stamps *)(read_cells + at),
           own = OWN_STAMPS(run, at);
    Stamps own_write = IS_BELOW(write ^ own, STAMP_ATOMIC),
           own_read = IS_BELOW(read ^ own, STAMP_ATOMIC);
    Stamps past_write = IS_BELOW(write, horizon), past_read = IS_BELOW(read, horizon);
    if (has_past) {
      past_write |= IS_BELOW(write, past_end) & ~IS_BELOW(write, past_start);
      past_read |= IS_BELOW(read, past_end) & ~IS_BELOW(read, past_start);
    }
    Stamps refused = writes ? write | read : write | read | IS_BELOW(write, least_write);
    passes &= (past_write | own_write) & (past_read | own_read) & ~refused;
    was_own &= writes ? own_write : own_read;
    *(Stamps *)(saved + at) = writes ? write : read;
  }
  if (!all_hold(&passes)) return false;
  if (all_hold(&was_own) && !writes) return true;
  if (!target->is_never_written && !all_hold(&was_own))
    log_add(&speculation->log,
            (LogEntry){target->region, run.offset, run.count, run.width, writes});
  for (size_t at = 0; at < run.count; at += STAMPS_PER_VECTOR)
    *(Stamps *)(changed + at) = OWN_STAMPS(run, at);
  /* A block that works on a tile gives the processor too many streams to follow by itself. */
  for (size_t at = run.count; at < (size_t)2 * run.count; at += CELLS_PER_LINE) {
    __builtin_prefetch(write_cells + at, 1);
    __builtin_prefetch(read_cells + at);
  }
  return true;
}

/* The usual case, a word for each thread before any barrier, gets code of its own. */
SHARES_CELLS INLINE bool note_any_run(const Target *target, Run run, bool writes) {
  if (run.width != 4 || run.each || target->speculation->past_span)
    return note_run(target, run, writes, true);
  return note_run(target, (Run){run.offset, run.count, 4, 0, run.first_own}, writes, false);
}

/* For threads in one line, of which the first is at `offset`. Returns those that it has dealt with.
 */
SHARES_CELLS INLINE uint32_t note_neighbours(const Target *target, CuemuThreads threads,
                                             uint64_t offset) {
  uint32_t size = target->access.size, first = first_of(threads.mask);
  uint32_t width = (size | offset) % 4 ? 1 : 4, cells = width == 4 ? size / 4 : size;
  uint32_t lanes = __builtin_ctzll(~(uint64_t)(threads.mask >> first));
  lanes &= cells == 1 ? ~3U : cells == 2 ? ~1U : ~0U;
  if (!lanes) return 0;
  Stamp first_own = target->stamp | (Stamp)(threads.first + first) << STAMP_THREAD_SHIFT;
  if ((width == 4 || is_split(target->region, offset)) &&
      is_known(target, offset, width, first_own))
    return 0;
  hold_target(target, offset);
  for (uint64_t at = offset / 4 * 4; width == 1 && at < offset + (uint64_t)lanes * size; at += 4)
    if (!is_split(target->region, at)) shadow_split(target->region, at);
  Run run = {offset, lanes * cells, width, __builtin_ctz(cells), first_own};
  bool passes = target->access.kind == GROUP_WRITE ? note_any_run(target, run, true)
                                                   : note_any_run(target, run, false);
  return passes ? (uint32_t)(((uint64_t)1 << lanes) - 1) << first : 0;
}

/* The size of the access is a power of 2, and it is aligned to that. */
SHARES_CELLS FOR_EACH_PROCESSOR static uint32_t note_lines(const Target *target,
                                                           CuemuThreads threads, uint64_t lane_0) {
  uint32_t shift = __builtin_ctz(target->access.size), done = 0;
  for (uint32_t left = threads.mask, lanes; left; left &= ~lanes) {
    uint64_t offset = lane_0 + ((uint64_t)first_of(left) << shift);
    lanes = lanes_in_line(left, offset, shift);
    done |= note_neighbours(target, (CuemuThreads){threads.first, lanes}, offset);
  }
  return done;
}

/* ---- The entries ---- */

INLINE bool may_read_unwritten(const Speculation *speculation, CuemuGroupAccess access,
                               const Region *region) {
  return global_memory_is_distrusted() ||
         (unwritten_reads_launch == speculation->launch.task->record->serial &&
          access.kind == GROUP_READ &&
          unwritten_read_is_known(&speculation->launch.launch->module->sites[access.site], region));
}

INLINE Target target_of(Speculation *speculation, CuemuGroupAccess access, const char *origin) {
  GroupView view = access.view == NO_VIEW ? (GroupView){arena_entry(origin), false}
                                          : speculation->views[access.view];
  Region *region = view.region;
  if (!region) cuemu_give_up();
  return (Target){speculation,
                  region,
                  access,
                  speculation->now | (access.kind == GROUP_DEFERRED_UPDATE ? STAMP_ATOMIC : 0) |
                      access.site,
                  may_read_unwritten(speculation, access, region)
                      ? UINT64_MAX
                      : __atomic_load_n(&region->fast.initialised, __ATOMIC_RELAXED),
                  view.is_never_written};
}

/* The cache misses of all lanes can overlap. If the first still keeps its line, the group has most
 * likely come back to the lines of the last one. */
INLINE void prefetch_lanes(const Target *target, uint32_t mask, Addresses addresses) {
  const CuemuRegion *region = &target->region->fast;
  const CuemuLine *first = line_at(region, address_of(addresses, first_of(mask)) - region->base);
  if (target->speculation->kept[first_of(mask)].line == first) return;
  EACH_BIT(lane, mask) {
    uint64_t word = (uint64_t)(address_of(addresses, lane) - region->base) / 4;
    __builtin_prefetch(region->writes + word);
    __builtin_prefetch(region->reads + word);
    __builtin_prefetch(region->lines + word / LINE_WORDS);
    __builtin_prefetch(region->base + 4 * word);
  }
}

SHARES_CELLS __attribute__((noinline)) static void
note_lanes(const Target *given, CuemuThreads threads, Addresses addresses) {
  const Target target = *given; /* which no store to a cell can change */
  CuemuGroupAccess access = target.access;
  /* Of threads that read or update one address, two say all that there is to say. */
  if (!addresses.stride && access.kind != GROUP_WRITE)
    threads.mask = 1U << first_of(threads.mask) | 1U << last_of(threads.mask);
  prefetch_lanes(&target, threads.mask, addresses);
  if (access.kind == GROUP_WRITE && access.size == 4 && access.alignment == 4) {
    hold_release(&target.speculation->hold);
    if (!(threads.mask &= ~scatter_words(given, threads, addresses))) return;
  }
  if (target.speculation->keeping_lanes) release_kept_lines(target.speculation);
  EACH_BIT(lane, threads.mask) {
    if (!note_thread(&target, address_of(addresses, lane) - target.region->fast.base,
                     target.stamp | (Stamp)(threads.first + lane) << STAMP_THREAD_SHIFT))
      cuemu_give_up();
  }
}

INLINE void note_group(Speculation *speculation, CuemuGroupAccess access, CuemuThreads threads,
                       Addresses addresses, const char *origin) {
  Target target = target_of(speculation, access, origin);
  const char *base = target.region->fast.base;
  if (!all_fit(access, threads.mask, addresses, base, target.region->fast.open_bytes))
    cuemu_give_up();
  addresses = straightened(addresses, threads.mask, access.size);
  uint64_t lane_0 = (uintptr_t)addresses.start - (uintptr_t)base;
  if (addresses.stride == access.size && access.kind != GROUP_DEFERRED_UPDATE &&
      !((access.size | lane_0) & (access.size - 1U))) {
    if (speculation->keeping_lanes) release_kept_lines(speculation);
    if (access.size >= 4) threads.mask &= ~summarise_group(&target, threads, lane_0);
    if (threads.mask) threads.mask &= ~note_lines(&target, threads, lane_0);
  }
  if (threads.mask) note_lanes(&target, threads, addresses);
  hold_release(&speculation->hold);
}

SHARES_CELLS void check_global(Speculation *speculation, CuemuGroupAccess access,
                               CuemuThreads threads, Addresses addresses, const char *origin) {
  if (access.view != NO_VIEW) {
    uint64_t size = speculation->shortcuts.inputs[access.view].size;
    if (size && all_fit(access, threads.mask, addresses,
                        speculation->shortcuts.inputs[access.view].base, size))
      return;
  }
  note_group(speculation, access, threads, addresses, origin);
}

void cuemu_check_never_written(uint32_t view) {
  if (view >= CUEMU_MAX_VIEWS || !cuemu_now.speculation->views[view].is_never_written)
    cuemu_give_up();
}

void cuemu_defer_atomic(char *address, uint64_t value, uint64_t expected, uint32_t how) {
  Speculation *speculation = cuemu_now.speculation;
  size_t count = speculation->deferred.count;
  DeferredAtomic *last = count ? &speculation->deferred.items[count - 1] : NULL;
  if (last && last->address == address && last->how == how &&
      CUEMU_ATOMIC_OP(how) == CUEMU_ATOMIC_ADD)
    last->value += value;
  else if (count < MOST_DEFERRED)
    ARRAY_APPEND(&speculation->deferred, ((DeferredAtomic){address, value, expected, how}));
  else
    cuemu_give_up();
  speculation->past_span = 0;
}
