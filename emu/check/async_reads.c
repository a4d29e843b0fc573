#include "emu/check/async_reads.h"
#include "abi/mbarrier.h"
#include "abi/tensor_map.h"
#include "base/os.h"
#include "emu/check/order/bulk_writes.h"
#include "emu/check/proxy_fence.h"
#include "emu/check/races/shadow.h"
#include "emu/memory/address_space.h"
#include "emu/report/wording.h"
#include <string.h>

/* A read of one piece: BULK_PIECE aligned bytes. */
typedef struct {
  uint32_t piece;
  uint32_t group, waits_before; /* how many commits and waits came before it */
  Stamp stamp;
  /* Of a copy to a peer: the phase that it belongs to, or NULL before it is attached. */
  const void *barrier;
  unsigned parity;
} Read;

/* One thread's reads in flight, oldest first. All copies to peers are in the first thread's. */
typedef struct {
  ARRAY_OF(Read) reads;
  GroupHistory groups;
  const char *source; /* of the thread's last access, if that was a read of its shared memory */
} ReadQueue;

typedef struct {
  uint32_t count;  /* of its reads in flight */
  unsigned reader; /* the CuemuAsyncReader of `example` */
  Stamp example;   /* one of those reads, or 0 if none is at hand */
  char *copy;      /* where `example` has put the bytes, until it is known to have read them */
} Piece;

typedef struct AsyncReads {
  ReadQueue queues[CUEMU_ASYNC_READERS][MAX_THREADS];
  Piece pieces[SHARED_WINDOW / BULK_PIECE];
  BulkWrites writes;
  ProductQueue products[MAX_THREADS];
  bool has_products, is_disturbed; /* in this block */
} AsyncReads;

#define EACH_QUEUE(queue, reader, block, threads)                                                  \
  for (unsigned reader = 0; reader < CUEMU_ASYNC_READERS; reader++)                                \
    for (ReadQueue *queue = (block)->async_reads->queues[reader];                                  \
         queue < (block)->async_reads->queues[reader] + (threads); queue++)

static const struct {
  const char *name, *noun, *commit, *wait;
} readers[CUEMU_ASYNC_READERS] = {
    [CUEMU_BULK_STORE] = {"a bulk store", "bulk store", "cp.async.bulk.commit_group",
                          "cp.async.bulk.wait_group.read 0"},
    [CUEMU_WGMMA] = {"a wgmma", "wgmma", "wgmma.commit_group", "wgmma.wait_group 0"},
    [CUEMU_BULK_TO_PEER] = {.name = "a bulk copy"}};

static AsyncReads *reads_of(CheckedBlock *block) {
  if (!block->async_reads)
    block->async_reads = address_space_reserve(sizeof(AsyncReads), "asynchronous reads");
  return block->async_reads;
}

static ReadQueue *own_queue(CheckedBlock *block, unsigned reader) {
  return &reads_of(block)
              ->queues[reader][reader == CUEMU_BULK_TO_PEER ? 0 : cuemu_now.thread->rank];
}

static PendingWork work_of(const CheckedBlock *block, unsigned reader, const ReadQueue *queue) {
  return (PendingWork){.launch = block->launch.task->record,
                       .noun = readers[reader].noun,
                       .commit = readers[reader].commit,
                       .wait = readers[reader].wait,
                       .history = &queue->groups};
}

const GroupHistory *async_reads_groups(CheckedBlock *block, unsigned reader) {
  return &own_queue(block, reader)->groups;
}

PendingWork async_reads_work(CheckedBlock *block, unsigned reader) {
  return work_of(block, reader, own_queue(block, reader));
}

ProductQueue *async_reads_products(CheckedBlock *block) {
  reads_of(block)->has_products = true;
  return &block->async_reads->products[cuemu_now.thread->rank];
}

bool async_reads_are_disturbed(const CheckedBlock *block) {
  return block->async_reads && block->async_reads->is_disturbed;
}

static Access access_to(CheckedBlock *block, Object *object, uint32_t piece, uint32_t site) {
  const char *address = block->launch.segment->fast.base + (size_t)piece * BULK_PIECE;
  object_locate(block, address, 0, object);
  return check_describe(object, address, BULK_PIECE, site, ACCESS_READ);
}

static void begin_read(CheckedBlock *block, unsigned reader, uint32_t number) {
  Object object;
  Access access = access_to(block, &object, number, cuemu_now.site);
  /* The read itself reports a piece that is out of bounds. */
  if (!object.region || !object_holds(&object, access.address, BULK_PIECE)) return;
  ReadQueue *queue = own_queue(block, reader);
  Piece *piece = &block->async_reads->pieces[number];
  proxy_check(block, &access, readers[reader].name);
  *piece = (Piece){piece->count + 1, reader, access.stamp, NULL};
  ARRAY_APPEND(&queue->reads,
               ((Read){number, queue->groups.commits, queue->groups.waits, access.stamp, NULL, 0}));
  if (!block->reads_in_flight++) check_resume(block, true);
}

void __cuemu_note_async_read(unsigned reader, const void *from, size_t bytes) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block || (uintptr_t)from % BULK_PIECE || !region_holds(block->launch.segment, from, bytes))
    return;
  uint32_t first = ((const char *)from - block->launch.segment->fast.base) / BULK_PIECE;
  for (uint32_t i = 0; i < bytes / BULK_PIECE; i++) begin_read(block, reader, first + i);
}

void __cuemu_note_async_commit(unsigned reader) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  groups_commit(&own_queue(block, reader)->groups, cuemu_now.site);
  if (reader == CUEMU_BULK_STORE)
    bulk_writes_commit(&block->async_reads->writes, &block->order, cuemu_now.thread->rank);
}

Stamp async_reads_stamp_store(CheckedBlock *block, Stamp own) {
  return bulk_writes_stamp(&reads_of(block)->writes, &block->order, own);
}

void __cuemu_note_bulk_writes_wait(unsigned newest) {
  CheckedBlock *block = cuemu_now.checked;
  if (block)
    bulk_writes_wait(&reads_of(block)->writes, &block->order, cuemu_now.thread->rank, newest);
}

static void forget_read(CheckedBlock *block, const Read *read) {
  Piece *piece = &block->async_reads->pieces[read->piece];
  piece->count--;
  if (piece->example == read->stamp) piece->example = 0;
  block->reads_in_flight--;
}

static void end_read(CheckedBlock *block, const Read *read) {
  Object object;
  Taint taints[BULK_PIECE / 4];
  Access access = access_to(block, &object, read->piece, stamp_site(read->stamp));
  shadow_access(&access, taints);
  forget_read(block, read);
}

void __cuemu_note_async_wait(unsigned reader, unsigned newest) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block) return;
  ReadQueue *queue = own_queue(block, reader);
  Read *reads = queue->reads.items;
  size_t count = 0, total = queue->reads.count;
  uint32_t commits = queue->groups.commits;
  groups_wait(&queue->groups, cuemu_now.site, newest, total && reads[total - 1].group == commits);
  if (reader == CUEMU_WGMMA) products_wait(async_reads_products(block), commits, newest);
  while (count < total && commits - reads[count].group > newest) end_read(block, &reads[count++]);
  if (!count) return;
  queue->reads.count -= count;
  memmove(reads, reads + count, queue->reads.count * sizeof *reads);
}

/* ---- Copies to a peer ---- */

static ReadQueue *peer_copies(const CheckedBlock *block) {
  return block && block->reads_in_flight ? block->async_reads->queues[CUEMU_BULK_TO_PEER] : NULL;
}

void async_reads_attach(CheckedBlock *block, const void *barrier) {
  ReadQueue *queue = peer_copies(block);
  if (!queue || !queue->reads.count) return;
  Object object;
  uint64_t state;
  object_locate(block, barrier, 0, &object);
  if (object.kind != OBJECT_SHARED || !object_holds(&object, barrier, sizeof state)) return;
  memcpy(&state, barrier, sizeof state);
  ARRAY_EACH(read, &queue->reads) {
    if (read->barrier || stamp_thread(read->stamp) != cuemu_now.thread->rank) continue;
    read->barrier = barrier;
    read->parity = state >> PARITY_SHIFT & 1;
  }
}

static void end_peer_copies(CheckedBlock *sender, const void *barrier, unsigned parity) {
  ReadQueue *queue = peer_copies(sender);
  if (!queue) return;
  size_t kept = 0;
  ARRAY_EACH(read, &queue->reads) {
    if (read->barrier == barrier && read->parity == parity)
      forget_read(sender, read);
    else
      queue->reads.items[kept++] = *read;
  }
  queue->reads.count = kept;
}

void async_reads_end_phase(CheckedBlock *block, const void *barrier, unsigned parity) {
  if (!block->cluster) end_peer_copies(block, barrier, parity);
  for (unsigned rank = 0; block->cluster && rank < MAX_CLUSTER_BLOCKS; rank++)
    end_peer_copies(block->cluster->blocks[rank], barrier, parity);
}

static void explain_peer_copy(Finding *finding) {
  const Place *write = finding->places;
  Phrase stored = at_line(place_site(write), write);
  finding_explain(
      finding, CAUSE_ASYNC_NOT_AWAITED,
      "the copy%s completes on the receiver's mbarrier, and no wait has seen that phase "
      "end before the write%s",
      at_line(place_site(write + 1), write).text, stored.text);
  finding_advise(finding,
                 "let the receiver wait for its mbarrier and then signal back, with cluster.sync() "
                 "or an arrival, before the write%s",
                 stored.text);
}

/* ---- Writes to what is being read ---- */

static void find_example(CheckedBlock *block, uint32_t number) {
  Piece *piece = &block->async_reads->pieces[number];
  EACH_QUEUE(queue, reader, block, block->order.thread_count) {
    ARRAY_EACH(read, &queue->reads) {
      if (read->piece != number) continue;
      *piece = (Piece){piece->count, reader, read->stamp, NULL};
      return;
    }
  }
}

static void explain(Finding *finding, const CheckedBlock *owner, const Piece *piece) {
  const ReadQueue *queue = &owner->async_reads->queues[piece->reader][stamp_thread(piece->example)];
  ARRAY_EACH(read, &queue->reads) {
    if (&owner->async_reads->pieces[read->piece] != piece) continue;
    PendingWork work = work_of(owner, piece->reader, queue);
    work.group = read->group;
    work.waits_before = read->waits_before;
    explain_pending_work(finding, &work);
    return;
  }
}

static void report(const CheckedBlock *owner, const Access *write, const Piece *piece) {
  Place now = place_of_access(write);
  Place before = place_of_stamp(write->actor.task->record, piece->example, "read");
  Finding *finding = finding_open_ranked(KIND_SHARED_RACE, SEVERITY_ERROR, now, &before,
                                         object_name(write->object), RANK_OF_PENDING_WORK);
  if (!finding) return;
  finding->message = emu_format("shared memory is overwritten while %s may still read it",
                                readers[piece->reader].name);
  finding->places[0].label =
      emu_format("%u-byte %s by %s", write->size, now.access, place_who(&now).text);
  finding->places[1].note = emu_format(
      "%s is still being read for %s, which has not waited for that",
      object_element(write->object, write->address, write->size).text, place_who(&before).text);
  if (piece->reader == CUEMU_BULK_TO_PEER)
    explain_peer_copy(finding);
  else
    explain(finding, owner, piece);
  finding_close(finding);
}

static void check_against(CheckedBlock *owner, const Access *write) {
  if (!owner || !owner->reads_in_flight || write->object->region != owner->launch.segment) return;
  uint32_t offset = write->address - owner->launch.segment->fast.base;
  for (uint32_t number = offset / BULK_PIECE; number * BULK_PIECE < offset + write->size;
       number++) {
    const Piece *piece = &owner->async_reads->pieces[number];
    if (!piece->count) continue;
    if (!piece->example) find_example(owner, number);
    owner->async_reads->is_disturbed |= piece->reader == CUEMU_WGMMA;
    report(owner, write, piece);
    return;
  }
}

void async_reads_check(CheckedBlock *block, const Access *write) {
  if (write->object->region == block->launch.segment)
    check_against(block, write);
  else if (block->cluster && write->object->kind == OBJECT_SHARED)
    for (unsigned rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++)
      check_against(block->cluster->blocks[rank], write);
}

static Piece *piece_at(const CheckedBlock *block, const char *address) {
  return &block->async_reads->pieces[(address - block->launch.segment->fast.base) / BULK_PIECE];
}

/* A bulk store alternates between a read of its source and a write of the same size. */
void async_reads_follow(CheckedBlock *block, const Access *access) {
  ReadQueue *queue = own_queue(block, CUEMU_BULK_STORE);
  const char *source = queue->source;
  bool is_source = access->kind == ACCESS_READ && access->object->region == block->launch.segment;
  queue->source = is_source ? access->address : NULL;
  if (!source || (uintptr_t)source % BULK_PIECE || !(access->site->flags & SITE_ASYNC_COPY) ||
      access->object->kind != OBJECT_GLOBAL ||
      !region_holds(block->launch.segment, source, access->size))
    return;
  for (uint32_t at = 0; at + BULK_PIECE <= access->size; at += BULK_PIECE) {
    Piece *piece = piece_at(block, source + at);
    if (piece->reader == CUEMU_BULK_STORE && stamp_thread(piece->example) == access->actor.rank)
      piece->copy = (char *)access->address + at;
  }
}

char *check_pending_destination(const char *source) {
  const CheckedBlock *block = cuemu_now.checked;
  if (!block->reads_in_flight || !region_holds(block->launch.segment, source, 1)) return NULL;
  const Piece *piece = piece_at(block, source);
  return piece->example && piece->copy ? piece->copy + (uintptr_t)source % BULK_PIECE : NULL;
}

void check_source_is_read(const char *source) { piece_at(cuemu_now.checked, source)->copy = NULL; }

static void end_products(AsyncReads *all, uint32_t threads) {
  for (uint32_t rank = 0; rank < threads; rank++)
    all->products[rank].products.count = all->products[rank].accumulators.count = 0;
  all->has_products = all->is_disturbed = false;
}

void async_reads_end(CheckedBlock *block) {
  if (block->async_reads) block->async_reads->writes.owner = 0;
  if (block->async_reads && block->async_reads->has_products)
    end_products(block->async_reads, block->order.thread_count);
  if (!block->reads_in_flight) return;
  EACH_QUEUE(queue, reader, block, block->order.thread_count) {
    ARRAY_EACH(read, &queue->reads) forget_read(block, read);
    queue->reads.count = 0;
  }
}

void async_reads_free(CheckedBlock *block) {
  if (!block->async_reads) return;
  EACH_QUEUE(queue, reader, block, MAX_THREADS) ARRAY_CLEAR(&queue->reads);
  for (uint32_t rank = 0; rank < MAX_THREADS; rank++) {
    ARRAY_CLEAR(&block->async_reads->products[rank].products);
    ARRAY_CLEAR(&block->async_reads->products[rank].accumulators);
  }
  os_unreserve(block->async_reads, sizeof(AsyncReads));
}
