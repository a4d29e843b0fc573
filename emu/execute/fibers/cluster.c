#include "emu/execute/fibers/cluster.h"
#include "base/util.h"
#include "emu/check/order/order.h"
#include "emu/execute/fibers/abort.h"
#include "emu/report/finding.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_MEMBERS = 16 };

typedef struct {
  Block *block; /* NULL before it begins */
  bool ended;
  uint32_t arrived;
  uint8_t arrived_in[MAX_THREADS]; /* by thread: the phase of its last arrival */
} Member;

typedef struct Cluster {
  const Grid *grid;
  uint64_t first_block;
  uint32_t size, ended;
  uint8_t phase;
  Knowledge arriving, passed;
  Member members[MAX_MEMBERS];
  struct Cluster *next;
} Cluster;

static _Thread_local Cluster *clusters;

static CuemuDim shape_of(const Launch *launch) {
  return launch->cluster.x ? launch->cluster : (CuemuDim){1, 1, 1};
}

static uint64_t rank_in(CuemuDim dim, CuemuDim at) {
  return at.x + dim.x * (at.y + (uint64_t)dim.y * at.z);
}

uint64_t cluster_block_of_turn(const Launch *launch, uint64_t turn) {
  CuemuDim shape = shape_of(launch), grid = launch->grid_dim;
  CuemuDim which = dim_unrank((CuemuDim){grid.x / shape.x, grid.y / shape.y, grid.z / shape.z},
                              turn / cluster_size(launch));
  CuemuDim within = dim_unrank(shape, turn % cluster_size(launch));
  return rank_in(grid, (CuemuDim){which.x * shape.x + within.x, which.y * shape.y + within.y,
                                  which.z * shape.z + within.z});
}

/* Returns the block's rank in its cluster. */
static uint32_t locate(const Block *block, uint64_t *first_block) {
  const Launch *launch = &block->grid->launch;
  CuemuDim shape = shape_of(launch), at = dim_unrank(launch->grid_dim, block->rank);
  CuemuDim within = {at.x % shape.x, at.y % shape.y, at.z % shape.z};
  *first_block =
      rank_in(launch->grid_dim, (CuemuDim){at.x - within.x, at.y - within.y, at.z - within.z});
  return rank_in(shape, within);
}

/* The end of the list if the cluster has not begun. */
static Cluster **link_to(const Block *block, uint32_t *rank) {
  uint64_t first_block;
  *rank = locate(block, &first_block);
  Cluster **link = &clusters;
  while (*link && ((*link)->grid != block->grid || (*link)->first_block != first_block))
    link = &(*link)->next;
  return link;
}

/* Unlike a block's own ticks, the stamps of global memory do not tell what is left from before. */
static void set_segment_kind(Block *block, MemoryKind kind) {
  const Launch *launch = &block->grid->launch;
  size_t words = (launch->kernel->dynamic_offset + launch->dynamic_shared + 3) / 4;
  block->segment.kind = kind;
  if (!block->grid->checked) return;
  memset(block->segment.fast.writes, 0, words * sizeof *block->segment.fast.writes);
  memset(block->segment.fast.reads, 0, words * sizeof *block->segment.fast.reads);
}

void cluster_enter(Block *block) {
  uint32_t rank;
  Cluster **link = link_to(block, &rank);
  if (cluster_size(&block->grid->launch) > MAX_MEMBERS)
    emu_fail("a cluster can have %d blocks at most", MAX_MEMBERS);
  if (!*link) {
    *link = emu_alloc(sizeof **link);
    (*link)->grid = block->grid;
    (*link)->size = cluster_size(&block->grid->launch);
    (*link)->phase = 1;
    locate(block, &(*link)->first_block);
  }
  (*link)->members[rank].block = block;
  set_segment_kind(block, MEMORY_CLUSTER);
}

void cluster_leave(Block *block) {
  uint32_t rank;
  Cluster *cluster = *link_to(block, &rank);
  block->segment.freed = true;
  cluster->members[rank].ended = true;
  cluster->ended++;
}

static Block *take_member(Cluster *cluster) {
  for (Member *member = cluster->members; member < cluster->members + cluster->size; member++) {
    Block *block = member->block;
    if (!block) continue;
    member->block = NULL;
    block->segment.freed = false;
    set_segment_kind(block, MEMORY_SHARED);
    return block;
  }
  return NULL;
}

Block *cluster_take_unneeded(const Grid *grid, bool is_over) {
  for (Cluster **link = &clusters, *cluster; (cluster = *link);) {
    if (cluster->grid != grid || (!is_over && cluster->ended < cluster->size)) {
      link = &cluster->next;
      continue;
    }
    Block *block = take_member(cluster);
    if (block) return block;
    *link = cluster->next;
    knowledge_clear(&cluster->arriving);
    knowledge_clear(&cluster->passed);
    free(cluster);
  }
  return NULL;
}

Block *cluster_block_at(const Block *block, const void *address) {
  const Cluster *cluster = clusters ? *link_to(block, &(uint32_t){0}) : NULL;
  for (uint32_t rank = 0; cluster && rank < cluster->size; rank++) {
    Block *peer = cluster->members[rank].block;
    if (peer && (uintptr_t)address - (uintptr_t)peer->segment.fast.base + SHARED_WINDOW <
                    2 * (uintptr_t)SHARED_WINDOW)
      return peer;
  }
  return NULL;
}

/* ---- Primitives ---- */

unsigned __cuemu_cluster_dim(unsigned axis) {
  CuemuDim shape = shape_of(&current_block->grid->launch);
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

/* Threads that have returned count as arrived. */
static void open_if_all_arrived(Cluster *cluster) {
  for (const Member *member = cluster->members; member < cluster->members + cluster->size; member++)
    if (!member->ended && (!member->block || member->arrived < member->block->live)) return;
  for (uint32_t rank = 0; rank < cluster->size; rank++) cluster->members[rank].arrived = 0;
  knowledge_join(&cluster->passed, &cluster->arriving);
  knowledge_clear(&cluster->arriving);
  cluster->phase++;
  current_block->advanced = true;
}

void __cuemu_cluster_arrive(void) {
  Block *block = current_block;
  uint32_t rank;
  Cluster *cluster = *link_to(block, &rank);
  if (!cluster) return; /* a cluster of one block waits at the block's own barrier */
  if (block->grid->checked) {
    __cuemu_fence(CUEMU_SCOPE_CLUSTER, CUEMU_RELEASE);
    knowledge_join(&cluster->arriving, &current_thread()->released[REACH_WIDE]);
  }
  cluster->members[rank].arrived++;
  cluster->members[rank].arrived_in[cuemu_now.thread->rank] = cluster->phase;
  block->advanced = true;
  cuemu_made_progress();
  open_if_all_arrived(cluster);
}

void __cuemu_cluster_wait(void) {
  Block *block = current_block;
  uint32_t rank, site = cuemu_now.site;
  Cluster *cluster = *link_to(block, &rank);
  if (!cluster) {
    __cuemu_barrier(CUEMU_BARRIER_ANY_SITE, 0);
    return;
  }
  while (cluster->members[rank].arrived_in[cuemu_now.thread->rank] == cluster->phase) {
    cuemu_now.site = site;
    __cuemu_sleep(0);
    if (cluster->members[rank].arrived) open_if_all_arrived(cluster);
  }
  knowledge_join(&current_thread()->known, &cluster->passed);
  block->uses_clocks |= block->grid->checked;
}

static void report_absent(Block *block, unsigned rank) {
  Finding *finding =
      finding_open(KIND_SHARED_OOB, SEVERITY_ERROR,
                   place_of_thread(block, current_thread(), cuemu_now.site, "map"), NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("use of the shared memory of a block that is not in the cluster");
  finding->places[0].label =
      emu_format("%s asks for that of rank %u", place_who(&finding->places[0]).text, rank);
  finding->help = "a rank counts the blocks of one cluster from 0; see cluster.num_blocks()";
  finding_close(finding);
}

void *__cuemu_cluster_map(const void *shared, unsigned rank) {
  Block *block = current_block;
  uint32_t site = cuemu_now.site;
  const Cluster *cluster = *link_to(block, &(uint32_t){0});
  if (rank >= (cluster ? cluster->size : 1)) {
    report_absent(block, rank);
    abort_after_block(block, DEVICE_TRAPPED);
    return (void *)shared;
  }
  if (!cluster) return (void *)shared;
  const Member *member = &cluster->members[rank];
  /* Programs may form the pointer before the cluster's first barrier. */
  while (!member->block) {
    cuemu_now.site = site;
    __cuemu_sleep(0);
  }
  cuemu_now.site = site;
  const Block *owner = cluster_block_at(block, shared);
  return owner
             ? member->block->segment.fast.base + ((const char *)shared - owner->segment.fast.base)
             : (void *)shared;
}

unsigned __cuemu_cluster_rank_of(const void *shared) {
  const Block *owner = cluster_block_at(current_block, shared);
  return locate(owner ? owner : current_block, &(uint64_t){0});
}
