/* Estimates of what a kernel's vector code costs, and the number of lanes that follows from them.
 */
#include "compiler/fast/plan.h"
#include "compiler/ir/pointers.h"

enum {
  FEWEST_LANES = 8,
  USUAL_ROW = 16,
  /* In instructions. Vector code takes long to compile, and the more so the wider it is. */
  LARGEST_WIDE = 300,
  LARGEST_MEDIUM = 1500,
  /* The rest is in about the time of one instruction. */
  USUAL_ITERATIONS = 16,
  GROUP_COST = 20,
  BRANCH_COST = 4,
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

static bool is_scattered(const Plan *plan, Value instruction) {
  Value pointer = accessed_pointer(instruction);
  return pointer && !is_uniform(plan, pointer) && !short_stride(plan, instruction) &&
         !likely_consecutive_index(plan, instruction);
}

static unsigned registers_for(const Plan *plan, Value value) {
  if (shape_of(plan, value).kind != SHAPE_VARYING || is_redone_by_lane(plan, value)) return 0;
  unsigned register_bytes = native_has("avx512f") ? 64 : native_has("avx2") ? 32 : 16;
  uint64_t bytes = is_kind(value, LLVMVoidTypeKind) ? 4 : larger(4, size_of(LLVMTypeOf(value)));
  return larger(1, bytes * plan->lanes / register_bytes);
}

/* The values that a loop carries need a store and a load each time round unless they fit. */
static double spills_in(const Plan *plan, const Node *header) {
  unsigned carried = 0, room = native_has("avx512f") ? 24 : 12;
  EACH_IN_BLOCK(phi, header->block) carried += LLVMIsAPHINode(phi) ? registers_for(plan, phi) : 0;
  return carried > room ? 2 * (carried - room) : 0;
}

/* For one thread. */
static Cost estimate(const Plan *plan) {
  Cost cost = {(double)GROUP_COST / plan->lanes, 0};
  EACH_ITEM(const Node *, node, plan->flow.nodes) {
    double weight = weight_of(node) / plan->lanes;
    /* The more lanes, the longer they wait for the slowest. */
    if (node->loop && node->loop->is_apart && !node->loop->dominator->is_apart)
      weight *= 1 + (double)plan->lanes / 64;
    cost.all += weight * (BRANCH_COST + (node->latch ? spills_in(plan, node) : 0));
    EACH_IN_BLOCK(instruction, node->block) {
      if (LLVMIsATerminatorInst(instruction) || LLVMIsAPHINode(instruction)) continue;
      if (is_scattered(plan, instruction)) cost.gathers += weight * GATHER_COST * plan->lanes;
      cost.all += weight * (is_barrier(instruction) ? GROUP_COST
                                                    : larger(1, registers_for(plan, instruction)));
    }
  }
  cost.all += cost.gathers;
  return cost;
}

static unsigned most_lanes(const Plan *plan) {
  unsigned most = plan->size <= LARGEST_WIDE     ? FAST_MAX_LANES
                  : plan->size <= LARGEST_MEDIUM ? 16
                                                 : FEWEST_LANES;
  if (!has_rows(plan) || plan->abi.fusing_width) return most;
  int32_t row = likely_row_length(plan); /* a group stays within one */
  return smaller(most, larger(FEWEST_LANES, row > 0 ? row : USUAL_ROW));
}

void choose_lanes(Plan *plan) {
  if (plan->abi.needs_warps) {
    plan->lanes = FAST_MAX_LANES;
    return;
  }
  unsigned best = 0;
  double least = 0;
  for (plan->lanes = FEWEST_LANES; plan->lanes <= most_lanes(plan); plan->lanes *= 2) {
    find_shapes(plan);
    double cost = estimate(plan).all;
    if (best && cost >= least) continue;
    best = plan->lanes;
    least = cost;
  }
  plan->lanes = best;
}

bool mostly_gathers(const Plan *plan) {
  Cost cost = estimate(plan);
  return 2 * cost.gathers > cost.all;
}

bool only_streams(const Plan *plan) {
  EACH_ITEM(const Node *, node, plan->flow.nodes) {
    if (node->latch) return false;
  }
  return estimate(plan).gathers == 0;
}
