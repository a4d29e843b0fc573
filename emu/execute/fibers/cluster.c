#include "emu/execute/fibers/cluster.h"
#include "base/util.h"
#include "emu/check/check.h"
#include "emu/execute/fibers/abort.h"
#include "emu/execute/fibers/divergence.h"
#include "emu/memory/segment.h"
#include <stdlib.h>
#include <string.h>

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
  CheckedCluster *checked; /* NULL if the launch is not checked, or once it has been freed */
  Member members[MAX_CLUSTER_BLOCKS];
  struct Cluster *next;
} Cluster;

static _Thread_local Cluster *clusters;

/* The end of the list if the cluster has not begun. */
static Cluster **link_to(const Block *block, uint32_t *rank) {
  uint64_t first_block;
  *rank = grid_cluster_rank(block->grid, block->rank, &first_block);
  Cluster **link = &clusters;
  while (*link && ((*link)->grid != block->grid || (*link)->first_block != first_block))
    link = &(*link)->next;
  return link;
}

void cluster_enter(Block *block) {
  uint32_t rank;
  Cluster **link = link_to(block, &rank);
  if (cluster_size(&block->grid->launch) > MAX_CLUSTER_BLOCKS)
    emu_fail("a cluster can have %d blocks at most", MAX_CLUSTER_BLOCKS);
  if (!*link) {
    *link = emu_alloc(sizeof **link);
    (*link)->grid = block->grid;
    (*link)->size = cluster_size(&block->grid->launch);
    (*link)->phase = 1;
    grid_cluster_rank(block->grid, block->rank, &(*link)->first_block);
    if (block->grid->checked) (*link)->checked = check_cluster_new();
  }
  (*link)->members[rank].block = block;
  if ((*link)->checked) check_cluster_join((*link)->checked, block->checked, rank);
}

void cluster_leave(Block *block) {
  uint32_t rank;
  Cluster *cluster = *link_to(block, &rank);
  cluster->members[rank].ended = true;
  cluster->ended++;
}

static Block *take_member(Cluster *cluster) {
  for (Member *member = cluster->members; member < cluster->members + cluster->size; member++) {
    Block *block = member->block;
    if (!block) continue;
    member->block = NULL;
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
    if (cluster->checked) check_cluster_free(cluster->checked);
    cluster->checked = NULL;
    Block *block = take_member(cluster);
    if (block) return block;
    *link = cluster->next;
    free(cluster);
  }
  return NULL;
}

Block *cluster_block_at(const Block *block, const void *address) {
  const Cluster *cluster = clusters ? *link_to(block, &(uint32_t){0}) : NULL;
  for (uint32_t rank = 0; cluster && rank < cluster->size; rank++) {
    Block *peer = cluster->members[rank].block;
    if (peer && segment_is_near(&peer->segment, address)) return peer;
  }
  return NULL;
}

/* ---- Primitives ---- */

unsigned __cuemu_cluster_dim(unsigned axis) {
  CuemuDim shape = cluster_shape(&current_block->grid->launch);
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

/* Threads that have returned count as arrived. */
static void open_if_all_arrived(Cluster *cluster) {
  for (const Member *member = cluster->members; member < cluster->members + cluster->size; member++)
    if (!member->ended && (!member->block || member->arrived < member->block->live)) return;
  for (uint32_t rank = 0; rank < cluster->size; rank++) cluster->members[rank].arrived = 0;
  if (cluster->checked) check_cluster_open(cluster->checked);
  cluster->phase++;
  current_block->slice.advanced = true;
}

void __cuemu_cluster_arrive(unsigned order) {
  Block *block = current_block;
  uint32_t rank;
  Cluster *cluster = *link_to(block, &rank);
  if (!cluster) {
    if (block->grid->checked) check_lone_arrival(order, cuemu_now.site);
    return;
  }
  if (cluster->checked) check_cluster_arrive(order);
  cluster->members[rank].arrived++;
  cluster->members[rank].arrived_in[cuemu_now.thread->rank] = cluster->phase;
  block->slice.advanced = true;
  cuemu_made_progress();
  open_if_all_arrived(cluster);
}

void __cuemu_cluster_wait(void) {
  Block *block = current_block;
  uint32_t rank, site = cuemu_now.site;
  Cluster *cluster = *link_to(block, &rank);
  if (!cluster) {
    if (block->grid->checked) check_lone_wait(site);
    __cuemu_barrier(CUEMU_BARRIER_ANY_SITE, 0);
    return;
  }
  while (cluster->members[rank].arrived_in[cuemu_now.thread->rank] == cluster->phase) {
    cuemu_now.site = site;
    __cuemu_sleep(0);
    if (cluster->members[rank].arrived) open_if_all_arrived(cluster);
  }
  divergence_note_meeting(block);
  if (cluster->checked) check_cluster_pass();
}

static void report_absent(unsigned rank) {
  Finding *finding =
      finding_open(KIND_SHARED_OOB, SEVERITY_ERROR, place_of_caller("map"), NULL, NULL);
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
    report_absent(rank);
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
  return grid_cluster_rank(current_block->grid, (owner ? owner : current_block)->rank,
                           &(uint64_t){0});
}
