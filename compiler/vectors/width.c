/* Estimates of what a kernel's vector code costs, and the number of lanes that follows from them.
 */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

enum {
  FEWEST_LANES = 8,
  USUAL_ROW = 16,
  /* In instructions. Vector code takes long to compile, and the more so the wider it is. */
  LARGEST_WIDE = 300,
  LARGEST_MEDIUM = 1500,
  /* Costs are in units of roughly one instruction. */
  USUAL_ITERATIONS = 16,
  GROUP_COST = 20,
  BRANCH_COST = 4,
  CHECK_COST = 50,
  GATHER_COST = 3, /* for each lane */
};

typedef struct {
  double all, gathers;
} Cost;

static double weight_of(const Node *node) {
  double weight = 1;
  for (const Node *loop = node->loop; loop; loop = loop->outer) weight *= USUAL_ITERATIONS;
  return weight;
}

static bool is_scattered(const Analysis *analysis, Value instruction) {
  Value pointer = accessed_pointer(instruction);
  return pointer && !is_uniform(analysis, pointer) && !short_stride(analysis, instruction) &&
         !likely_consecutive_index(analysis, instruction);
}

static unsigned registers_for(const Analysis *analysis, Value value) {
  if (shape_of(analysis, value).kind != SHAPE_VARYING || is_redone_by_lane(analysis, value))
    return 0;
  unsigned register_bytes = native_has("avx512f") ? 64 : native_has("avx2") ? 32 : 16;
  uint64_t bytes = is_kind(value, LLVMVoidTypeKind) ? 4 : larger(4, size_of(LLVMTypeOf(value)));
  return larger(1, bytes * analysis->lanes / register_bytes);
}

/* The cost of spills. Loop-carried values that do not fit in registers need a store and a load in
 * each iteration. */
static double spills_in(const Analysis *analysis, const Node *header) {
  unsigned carried = 0, room = native_has("avx512f") ? 24 : 12;
  EACH_IN_BLOCK(phi, header->block)
  carried += LLVMIsAPHINode(phi) ? registers_for(analysis, phi) : 0;
  return carried > room ? 2 * (carried - room) : 0;
}

/* The estimated cost of the kernel for one thread. */
static Cost estimate(const Analysis *analysis) {
  Cost cost = {(double)GROUP_COST / analysis->lanes, 0};
  EACH_ITEM(const Node *, node, analysis->flow.nodes) {
    double weight = weight_of(node) / analysis->lanes;
    /* In a divergent loop all lanes wait for the slowest, which costs more in a wider group. */
    if (node->loop && node->loop->is_divergent && !node->loop->dominator->is_divergent)
      weight *= 1 + (double)analysis->lanes / 64;
    cost.all += weight * (BRANCH_COST + (node->latch ? spills_in(analysis, node) : 0));
    EACH_IN_BLOCK(instruction, node->block) {
      if (LLVMIsATerminatorInst(instruction) || LLVMIsAPHINode(instruction)) continue;
      if (is_scattered(analysis, instruction))
        cost.gathers += weight * GATHER_COST * analysis->lanes;
      cost.all +=
          weight * (is_access_request(instruction) ? CHECK_COST
                    : is_barrier(instruction)      ? GROUP_COST
                                              : larger(1, registers_for(analysis, instruction)));
    }
  }
  cost.all += cost.gathers;
  return cost;
}

static unsigned most_lanes(const Analysis *analysis) {
  unsigned most = analysis->size <= LARGEST_WIDE     ? FAST_MAX_LANES
                  : analysis->size <= LARGEST_MEDIUM ? 16
                                                     : FEWEST_LANES;
  if (!has_rows(analysis) || analysis->abi.fusing_width) return most;
  int32_t row = likely_row_length(analysis); /* a group never spans two rows */
  return smaller(most, larger(FEWEST_LANES, row > 0 ? row : USUAL_ROW));
}

void choose_lanes(Analysis *analysis) {
  if (analysis->abi.needs_warps) {
    analysis->lanes = FAST_MAX_LANES;
    return;
  }
  unsigned best = 0;
  double least = 0;
  for (analysis->lanes = FEWEST_LANES; analysis->lanes <= most_lanes(analysis);
       analysis->lanes *= 2) {
    find_shapes(analysis);
    double cost = estimate(analysis).all;
    if (best && cost >= least) continue;
    best = analysis->lanes;
    least = cost;
  }
  analysis->lanes = best;
}

bool mostly_gathers(const Analysis *analysis) {
  Cost cost = estimate(analysis);
  return 2 * cost.gathers > cost.all;
}

bool only_streams(const Analysis *analysis) {
  EACH_ITEM(const Node *, node, analysis->flow.nodes) {
    if (node->latch) return false;
  }
  return estimate(analysis).gathers == 0;
}
