#include "emu/check/async_copy.h"
#include "abi/mbarrier.h"
#include "base/os.h"
#include "emu/check/async_reads.h"
#include "emu/check/proxy_fence.h"
#include "emu/check/races/copy_sources.h"
#include "emu/check/races/shadow.h"
#include "emu/memory/address_space.h"
#include "emu/report/wording.h"
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 16, PIECE_WORDS = PIECE_BYTES / 4 };

/* Part of a copy, within one aligned run of 16 bytes. */
typedef struct {
  uint32_t offset, size;
  uint32_t group, waits_before; /* how many commits and waits came before it */
  Stamp stamp;
  Taint taints[PIECE_WORDS];
  const char *source; /* in global memory, or NULL; see races/copy_sources.h */
  uint64_t digest;
  uint32_t source_size; /* the rest is filled in */
} Piece;

/* One thread's pieces in flight, oldest first. */
typedef struct {
  ARRAY_OF(Piece) pieces;
  GroupHistory groups;
  uint64_t landed; /* how many pieces came before these */
} PieceQueue;

/* The pieces that land when a phase of an mbarrier ends: for each thread, those before a number. */
typedef struct Phase {
  const void *barrier;
  unsigned parity;
  struct Phase *next;
  uint64_t before[];
} Phase;

typedef struct Copies {
  Stamp *in_flight; /* by byte of the segment; 0 for none */
  Phase *phases;
  bool used; /* by this block */
  PieceQueue queues[MAX_THREADS];
} Copies;

static Copies *copies_of(CheckedBlock *block) {
  if (!block->copies) {
    block->copies = emu_alloc(sizeof(Copies));
    block->copies->in_flight =
        address_space_reserve(SHARED_WINDOW * sizeof(Stamp), "asynchronous copies");
  }
  block->copies->used = true;
  return block->copies;
}

static PieceQueue *own_queue(CheckedBlock *block) {
  return &copies_of(block)->queues[cuemu_now.thread->rank];
}

static Access access_to(CheckedBlock *block, Object *object, const Piece *piece, AccessKind kind) {
  const char *address = block->launch.segment->fast.base + piece->offset;
  object_locate(block, address, 0, object);
  return check_describe(object, address, piece->size, stamp_site(piece->stamp), kind);
}

/* The fast paths turn down every access to a tainted word. So words in flight are given a taint,
 * which sends their accesses to copies_check. Words that are tainted or split already need none. */
static void set_traps(Access access, const Piece *piece, Taint taint) {
  if (piece->offset % 4) return;
  access.size = 4;
  for (uint32_t word = 0; word < piece->size / 4; word++, access.address += 4)
    if (!piece->taints[word]) shadow_set_written(&access, taint);
}

/* The write cells of a piece of whole words that the piece's thread has written last, and whose
 * taint bits are `taint_bit`. Else NULL. Nearly every piece is one, and needs no further checks. */
static Stamp *plain_cells(const CheckedBlock *block, const Piece *piece, Stamp taint_bit) {
  Stamp *cells = block->launch.segment->fast.writes + piece->offset / 4;
  if (block->slow_path_only || (piece->offset | piece->size) % 4) return NULL;
  for (uint32_t word = 0; word < piece->size / 4; word++)
    if (piece->taints[word] || (cells[word] ^ taint_bit ^ piece->stamp) >= STAMP_ATOMIC)
      return NULL;
  return cells;
}

static bool trap_plain_piece(CheckedBlock *block, const Piece *piece) {
  Stamp *cells = plain_cells(block, piece, 0);
  if (!cells) return false;
  Region *segment = block->launch.segment;
  region_need_byte_shadow(segment);
  for (uint32_t word = 0; word < piece->size / 4; word++) cells[word] |= STAMP_TAINTED;
  for (uint32_t i = 0; i < piece->size; i++) segment->taints[piece->offset + i] = TAINT_POISONED;
  memset(segment->fast.base + piece->offset + SHARED_FILTER_AT, 0, piece->size);
  return true;
}

static bool land_plain_piece(CheckedBlock *block, const Piece *piece, bool by_own_wait) {
  Stamp *cells = plain_cells(block, piece, STAMP_TAINTED);
  if (!cells) return false;
  const char *address = block->launch.segment->fast.base + piece->offset;
  for (uint32_t word = 0; word < piece->size / 4; word++) cells[word] &= ~STAMP_TAINTED;
  return !by_own_wait || cuemu_try_write(address, address, piece->size, stamp_site(piece->stamp));
}

/* False if the copy itself was reported. */
static bool trap_piece(CheckedBlock *block, Piece *piece) {
  Object object;
  Access access = access_to(block, &object, piece, ACCESS_READ);
  if (!object_holds(&object, access.address, piece->size)) return false;
  shadow_access(&access, piece->taints);
  set_traps(access, piece, TAINT_POISONED);
  return true;
}

/* The piece is made in its place, since copying one that was just stored stalls the processor. */
static void launch_piece(CheckedBlock *block, uint32_t offset, uint32_t size, Stamp stamp,
                         const char *source, uint32_t source_size) {
  PieceQueue *queue = own_queue(block);
  ARRAY_RESERVE(&queue->pieces, 1);
  Piece *piece = &queue->pieces.items[queue->pieces.count];
  *piece = (Piece){offset,
                   size,
                   queue->groups.commits,
                   queue->groups.waits,
                   stamp,
                   .source = source,
                   .source_size = source_size};
  if (source) piece->digest = source_digest(source, source_size);
  if (!trap_plain_piece(block, piece) && !trap_piece(block, piece)) return;
  for (uint32_t i = 0; i < size; i++) block->copies->in_flight[offset + i] = stamp;
  queue->pieces.count++;
  block->copies_in_flight++;
}

static void check_source(CheckedBlock *block, const Piece *piece) {
  if (!piece->source || !source_region(piece->source, piece->source_size) ||
      source_digest(piece->source, piece->source_size) == piece->digest)
    return;
  Actor actor = running_actor(block);
  report_changed_source(&actor, piece->source, piece->source_size, piece->stamp);
}

/* After its own thread's wait a piece counts as written now, so other threads still need a barrier.
 * An mbarrier has done that ordering itself. */
static void land(CheckedBlock *block, PieceQueue *queue, uint32_t count, bool by_own_wait) {
  if (!count) return;
  for (Piece *piece = queue->pieces.items; piece < queue->pieces.items + count; piece++) {
    memset(block->copies->in_flight + piece->offset, 0, piece->size * sizeof(Stamp));
    check_source(block, piece);
    if (land_plain_piece(block, piece, by_own_wait)) continue;
    Object object;
    Access access = access_to(block, &object, piece, ACCESS_WRITE);
    if (by_own_wait)
      shadow_access(&access, piece->taints);
    else
      set_traps(access, piece, 0);
  }
  block->copies_in_flight -= count;
  queue->landed += count;
  queue->pieces.count -= count;
  memmove(queue->pieces.items, queue->pieces.items + count, queue->pieces.count * sizeof(Piece));
}

void __cuemu_note_copy(void *to, const void *from, size_t bytes, size_t copied, int is_bulk) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  if (!source_region(from, copied)) copied = 0;
  if (copied && is_bulk) proxy_check_global(block, from, copied);
  Stamp stamp = check_describe(NULL, to, 0, cuemu_now.site, ACCESS_WRITE).stamp;
  if (!region_holds(block->launch.segment, to, bytes)) {
    if (copied && block->cluster) multicast_begin(&block->multicasts, from, copied, stamp);
    return;
  }
  uint32_t start = (char *)to - block->launch.segment->fast.base;
  for (uint32_t at = 0, size; at < bytes; at += size) {
    uint32_t offset = start + at, from_source = at < copied ? copied - at : 0;
    size = smaller(offset % 4 ? 4 - offset % 4 : PIECE_BYTES - offset % PIECE_BYTES, bytes - at);
    launch_piece(block, offset, size, stamp, from_source ? (const char *)from + at : NULL,
                 smaller(size, from_source));
  }
}

void __cuemu_note_commit(void) {
  if (cuemu_now.checked) groups_commit(&own_queue(cuemu_now.checked)->groups, cuemu_now.site);
}

void __cuemu_note_wait(unsigned newest) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  PieceQueue *queue = own_queue(block);
  const Piece *pieces = queue->pieces.items;
  uint32_t count = 0, total = queue->pieces.count, commits = queue->groups.commits;
  groups_wait(&queue->groups, cuemu_now.site, newest, total && pieces[total - 1].group == commits);
  while (count < total && commits - pieces[count].group > newest) count++;
  land(block, queue, count, true);
}

static Phase **find_phase(Copies *copies, const void *barrier, unsigned parity) {
  Phase **link = &copies->phases;
  while (*link && ((*link)->barrier != barrier || (*link)->parity != parity)) link = &(*link)->next;
  return link;
}

/* A block can wait only for its own barriers. The arrival that follows reports a bad address. */
void __cuemu_note_attach(const void *barrier) {
  CheckedBlock *block = cuemu_now.checked;
  uint64_t state;
  async_reads_attach(block, barrier);
  if (block) multicast_attach(&block->multicasts, cuemu_now.thread->rank, barrier);
  if (!block || !block->copies_in_flight ||
      !region_holds(block->launch.segment, barrier, sizeof state))
    return;
  memcpy(&state, barrier, sizeof state);
  unsigned parity = state >> PARITY_SHIFT & 1;
  Phase **link = find_phase(block->copies, barrier, parity);
  if (!*link) *link = emu_alloc(sizeof(Phase) + block->order.thread_count * sizeof(uint64_t));
  const PieceQueue *queue = own_queue(block);
  (*link)->barrier = barrier;
  (*link)->parity = parity;
  (*link)->before[cuemu_now.thread->rank] = queue->landed + queue->pieces.count;
}

static void drop_phase(Phase **link) {
  Phase *phase = *link;
  *link = phase->next;
  free(phase);
}

void __cuemu_note_phase_end(const void *barrier, unsigned parity) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block || !barrier) return;
  async_reads_end_phase(block, barrier, parity);
  for (unsigned rank = 0; block->cluster && rank < MAX_CLUSTER_BLOCKS; rank++) {
    CheckedBlock *sender = block->cluster->blocks[rank];
    if (sender && sender->multicasts.count)
      multicast_end(&sender->multicasts, &sender->order, barrier);
  }
  Phase **link = block->copies ? find_phase(block->copies, barrier, parity) : NULL;
  if (!link || !*link) return;
  for (uint32_t rank = 0; rank < block->order.thread_count; rank++) {
    PieceQueue *queue = &block->copies->queues[rank];
    if ((*link)->before[rank] > queue->landed)
      land(block, queue, (*link)->before[rank] - queue->landed, false);
  }
  drop_phase(link);
}

static bool is_attached(const Copies *copies, uint32_t rank, const Piece *piece) {
  const PieceQueue *queue = &copies->queues[rank];
  for (const Phase *phase = copies->phases; phase; phase = phase->next)
    if (phase->before[rank] > queue->landed + (piece - queue->pieces.items)) return true;
  return false;
}

static void explain_attached(Finding *finding) {
  const Place *access = finding->places;
  Phrase used = at_line(place_site(access), access);
  finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                  "the copy%s completes on an mbarrier, and no wait has seen that phase end before "
                  "the %s%s",
                  at_line(place_site(access + 1), access).text, access->access, used.text);
  finding_advise(
      finding,
      "wait for that mbarrier before the %s%s; if there is a wait, check its parity, which "
      "is 0 for the barrier's first phase and flips with each use, and that expect_tx "
      "counts all the bytes",
      access->access, used.text);
  finding->mistake = (Mistake){finding->kernel, (uintptr_t)finding->variable};
}

/* The copy's thread may only be behind. The running thread's own copies then show what its wait
 * would have done. */
static void explain_piece(Finding *finding, const CheckedBlock *block, uint32_t rank,
                          const Piece *piece) {
  const PieceQueue *queue = &block->copies->queues[rank],
                   *own = &block->copies->queues[cuemu_now.thread->rank];
  PendingWork work = {block->launch.task->record,
                      "copy",
                      "__pipeline_commit() or cp.async.commit_group",
                      "__pipeline_wait_prior(0) or cp.async.wait_group 0",
                      &queue->groups,
                      piece->group,
                      piece->waits_before};
  bool is_behind = own->groups.waits > queue->groups.waits, has_twin = false;
  ARRAY_EACH(twin, &own->pieces) has_twin |= twin->group == piece->group;
  if (is_behind) work.history = &own->groups;
  if (is_attached(block->copies, rank, piece))
    explain_attached(finding);
  else
    (is_behind && !has_twin ? explain_wait_of_other_thread : explain_pending_work)(finding, &work);
}

static void explain(Finding *finding, const CheckedBlock *block, const Access *access, Stamp copy) {
  uint32_t rank = stamp_thread(copy), offset = access->address - block->launch.segment->fast.base;
  const PieceQueue *queue = &block->copies->queues[rank];
  for (size_t i = queue->pieces.count; i-- > 0;) {
    const Piece *piece = &queue->pieces.items[i];
    if (piece->offset >= offset + access->size || offset >= piece->offset + piece->size) continue;
    explain_piece(finding, block, rank, piece);
    return;
  }
}

static void report(const CheckedBlock *block, const Access *access, Stamp copy) {
  Place now = place_of_access(access);
  Place before = place_of_stamp(access->actor.task->record, copy, "write");
  Finding *finding = finding_open_ranked(KIND_SHARED_RACE, SEVERITY_ERROR, now, &before,
                                         object_name(access->object), RANK_OF_PENDING_WORK);
  if (!finding) return;
  finding->message =
      emu_format("shared memory is used before its asynchronous copy was waited for");
  finding->places[0].label =
      emu_format("%u-byte %s by %s", access->size, now.access, place_who(&now).text);
  finding->places[1].note = emu_format(
      "%s is still being copied for %s",
      object_element(access->object, access->address, access->size).text, place_who(&before).text);
  finding->help =
      "commit the copy and wait for it first; __syncthreads() does not wait for copies, "
      "but is needed after the wait if other threads use the data";
  if (block == cuemu_now.checked) explain(finding, block, access, copy);
  finding_close(finding);
}

Stamp copies_find(const CheckedBlock *block, const Access *access) {
  if (!block->copies_in_flight || access->object->region != block->launch.segment) return 0;
  const Stamp *copies =
      block->copies->in_flight + (access->address - block->launch.segment->fast.base);
  for (uint32_t i = 0; i < access->size; i++)
    if (copies[i]) return copies[i];
  return 0;
}

void copies_check(const CheckedBlock *block, const Access *access) {
  Stamp copy = copies_find(block, access);
  if (copy) report(block, access, copy);
}

void copies_end(CheckedBlock *block) {
  if (block->multicasts.capacity) ARRAY_CLEAR(&block->multicasts);
  Copies *copies = block->copies;
  if (!copies || !copies->used) return;
  for (PieceQueue *queue = copies->queues; queue < copies->queues + block->order.thread_count;
       queue++) {
    ARRAY_EACH(piece, &queue->pieces) {
      memset(copies->in_flight + piece->offset, 0, piece->size * sizeof(Stamp));
    }
    queue->pieces.count = 0;
    queue->groups = (GroupHistory){0};
  }
  while (copies->phases) drop_phase(&copies->phases);
  copies->used = false;
  block->copies_in_flight = 0;
}

void copies_free(CheckedBlock *block) {
  if (!block->copies) return;
  for (unsigned rank = 0; rank < MAX_THREADS; rank++)
    ARRAY_CLEAR(&block->copies->queues[rank].pieces);
  os_unreserve(block->copies->in_flight, SHARED_WINDOW * sizeof(Stamp));
  free(block->copies);
}
