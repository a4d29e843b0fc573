/* plan.h: what the fast engine finds out about a kernel before it writes the vector code.
 *
 * It starts from `thread`, one optimised function that holds all that a thread does. Its arguments
 * are listed below, its address arithmetic is in steps of one index, and it has no allocas. */
#ifndef CUEMU_FAST_PLAN_H
#define CUEMU_FAST_PLAN_H
#include "compiler/fast/flow.h"
#include "compiler/program.h"
#include "emu/fast_abi.h"

enum {
  ARGUMENT_PARAMETERS,
  ARGUMENT_SHARED,
  ARGUMENT_LOCALS, /* of the whole group */
  ARGUMENT_LANE,
  ARGUMENT_REGISTERS,
  ARGUMENT_COUNT = ARGUMENT_REGISTERS + FAST_REGISTER_COUNT
};

enum { MAX_BLOCK_THREADS = 1024 };

#define FAST_ABORT "cuemu_fast_abort"

/* How a value differs among the lanes that compute it together. */
typedef enum {
  SHAPE_UNSET,
  /* Lane n holds base + n * stride, and only the base is kept. */
  SHAPE_LINEAR,
  /* The same unless a 32-bit index wrapped around between two lanes before it was widened. Lanes
   * that use such a value as an address would then be 4 GiB apart, so accesses trust the stride. */
  SHAPE_WIDENED,
  SHAPE_VARYING
} ShapeKind;

typedef struct {
  ShapeKind kind;
  unsigned zeros; /* low bits of the base that are known to be 0 */
  int64_t stride;
} Shape;

/* A barrier, and the values that are used after it. */
typedef struct {
  Value call;
  unsigned number;
  GPtrArray *saved;      /* in the frame */
  GPtrArray *recomputed; /* each after its operands */
} Cut;

typedef struct {
  Kernel *kernel;
  Value thread;
  CuemuFastKernel abi; /* without the functions */
  size_t size;         /* in instructions */
  bool spans_rows;     /* a group may hold parts of several rows */
  Flow flow;
  GHashTable *shapes; /* of Shape */
  GPtrArray *cuts;    /* of Cut */
} Plan;

static inline Value plan_argument(const Plan *plan, unsigned which) {
  return LLVMGetParam(plan->thread, which);
}
static inline Value plan_register(const Plan *plan, unsigned which) {
  return plan_argument(plan, ARGUMENT_REGISTERS + which);
}
static inline bool is_barrier(Value instruction) { return calls(instruction, "__cuemu_barrier"); }
static inline bool is_warp_operation(Value instruction) {
  return calls(instruction, "__cuemu_warp");
}
static inline bool is_atomic(Value instruction) { return calls(instruction, "__cuemu_atomic"); }
static inline uint64_t constant_operand(Value user, unsigned at) {
  return LLVMConstIntGetZExtValue(operand(user, at));
}
/* Without the callee of a call. */
static inline unsigned input_count(Value instruction) {
  return operand_count(instruction) - (LLVMIsACallInst(instruction) != NULL);
}
/* The bytes that an address step moves for each unit of its index. */
static inline uint64_t step_scale(Value step) { return size_of(LLVMGetGEPSourceElementType(step)); }

/* thread.c: gives each plan its `thread`, or an obstacle. Nothing else is left in the module. */
void build_threads(const Program *program, Module module, GPtrArray *plans);
/* addresses.c: moves the allocas to the group's local memory, and splits the address steps. */
void place_locals(Plan *plan);
void split_address_steps(Value function);
/* Makes `i / 32` and `i % 32` of the usual `int i` unsigned, which limits the grid. */
void simplify_warp_numbers(Plan *plan);

/* shapes.c: also marks the nodes that are joins or apart. */
void find_shapes(Plan *plan);
Shape shape_of(const Plan *plan, Value value);
static inline bool is_uniform(const Plan *plan, Value value) {
  Shape shape = shape_of(plan, value);
  return shape.kind == SHAPE_LINEAR && !shape.stride;
}
/* Address arithmetic that an access does again for a single lane, from the operands. */
bool is_redone_by_lane(const Plan *plan, Value value);

/* obstacles.c: these return why the kernel has to run on fibers, or NULL. */
const char *find_unsupported(const Plan *plan);
const char *find_spin(const Plan *plan);
const char *find_parted_meeting(const Plan *plan);

/* cuts.c */
void find_cuts(Plan *plan);

/* control.c: returns `void run(const CuemuFastBlock *)`. */
Value emit_kernel(Plan *plan);

#endif
