/* analysis.h: what the fast engine finds out about a kernel before it writes the vector code.
 *
 * The engine runs a group of consecutive threads as the lanes of vectors. It starts from `thread`,
 * one optimised function that holds all that a thread does. Its arguments are listed below, each of
 * its getelementptrs has one index, and it has no allocas. */
#ifndef CUEMU_VECTORS_ANALYSIS_H
#define CUEMU_VECTORS_ANALYSIS_H
#include "abi/vectors.h"
#include "compiler/ir/program.h"
#include "compiler/vectors/flow.h"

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
  bool is_checked;        /* see requests.h */
  Value view_table;       /* its bytes, if it is checked and has one */
  uint32_t written_views; /* as that table says */
  Value thread;
  CuemuFastKernel abi; /* without its forms */
  size_t size;         /* in instructions */
  Flow flow;
  /* The rest is for the form that is being written. */
  unsigned lanes, frame_bytes;
  bool spans_rows;
  GHashTable *shapes; /* of Shape */
  GPtrArray *cuts;    /* of Cut */
} Analysis;

static inline Value thread_argument(const Analysis *analysis, unsigned which) {
  return LLVMGetParam(analysis->thread, which);
}
static inline Value thread_register(const Analysis *analysis, unsigned which) {
  return thread_argument(analysis, ARGUMENT_REGISTERS + which);
}
static inline bool has_rows(const Analysis *analysis) {
  return LLVMGetFirstUse(thread_register(analysis, CUEMU_THREAD_IDX + 1));
}
static inline bool is_barrier(Value instruction) { return calls(instruction, "__cuemu_barrier"); }
static inline bool has_barrier(const Node *node) {
  EACH_IN_BLOCK(instruction, node->block) {
    if (is_barrier(instruction)) return true;
  }
  return false;
}
static inline bool is_warp_operation(Value instruction) {
  return calls(instruction, "__cuemu_warp");
}
static inline bool is_request(Value instruction) { return calls_prefix(instruction, "request_"); }
static inline bool is_access_request(Value instruction) {
  return calls(instruction, "request_shared") || calls(instruction, "request_any");
}
static inline bool is_atomic(Value instruction) { return calls(instruction, "__cuemu_atomic"); }
static inline uint64_t constant_operand(Value user, unsigned at) {
  return LLVMConstIntGetZExtValue(operand(user, at));
}
/* Without the callee of a call. */
static inline unsigned input_count(Value instruction) {
  return operand_count(instruction) - (LLVMIsACallInst(instruction) != NULL);
}
/* Whether the atomic adds integers of at least 4 bytes, and nothing uses its result. */
static inline bool is_unused_addition(Value atomic) {
  return LLVMIsAConstantInt(operand(atomic, 3)) && !LLVMGetFirstUse(atomic) &&
         CUEMU_ATOMIC_OP(constant_operand(atomic, 3)) == CUEMU_ATOMIC_ADD &&
         CUEMU_ATOMIC_BYTES(constant_operand(atomic, 3)) >= 4;
}
static inline bool is_whole_bytes(Type type) {
  return LLVMSizeOfTypeInBits(layout, type) == 8 * size_of(type) && size_of(type) <= 8;
}
/* The bytes that an address step moves for each unit of its index. */
static inline uint64_t step_scale(Value step) { return size_of(LLVMGetGEPSourceElementType(step)); }

/* thread.c: gives each analysis its `thread`, or an obstacle. Nothing else is left in the module.
 */
void build_threads(const Program *program, Module module, GPtrArray *analyses);
/* addresses.c: moves the allocas to the group's local memory, and splits the address steps. */
void place_locals(Analysis *analysis);
void split_address_steps(Value function);

/* indices.c: the usual `blockIdx.x * blockDim.x + threadIdx.x`. */
/* Turns signed division of that index by a power of two into a shift or a mask. That is correct
 * only while the index is not negative, so it also limits the size of the grid. */
void simplify_warp_numbers(Analysis *analysis);
/* The constant that stands for blockDim.x in it, FUSES_ANY_WIDTH, or 0 if the kernel lacks it. */
int32_t likely_row_length(const Analysis *analysis);
bool sees_only_place_in_grid(const Analysis *analysis);

/* width.c */
void choose_lanes(Analysis *analysis);
/* These two need find_shapes to have run. */
bool mostly_gathers(const Analysis *analysis);
bool only_streams(const Analysis *analysis);

/* strides.c: how the lanes of a load or a store lie in memory. */
enum { LONGEST_SHORT_STRIDE = 4 }; /* up to here, a wide load and a shuffle beat a gather */

/* The base of the shared or local memory that the pointer is known to point into; else NULL. Both
 * are small, so offsets fit 32 bits. Both have margins, so idle lanes may safely read beside an
 * active one. */
Value own_memory(const Analysis *analysis, Value pointer);
/* The distance between neighbouring lanes, in elements. 0 if it is unknown or above
 * LONGEST_SHORT_STRIDE. */
unsigned short_stride(const Analysis *analysis, Value access);
/* If one index makes the address vary, and it probably rises by 1 from lane to lane, returns it;
 * else NULL. The generated code tests that at run time. */
Value likely_consecutive_index(const Analysis *analysis, Value access);
/* Whether an earlier access in its block is within a cache line of it. */
bool follows_neighbour(Value access);
/* Stores that come one after another, and together leave no gap between the lanes, as those of a
 * float4 do. Fills `fields` in the order of their addresses, and returns the last; else NULL. */
Value find_fields(const Analysis *analysis, Value store, Value fields[LONGEST_SHORT_STRIDE]);

/* shapes.c: also sets `is_join` and `is_divergent` on the nodes. */
void find_shapes(Analysis *analysis);
Shape shape_of(const Analysis *analysis, Value value);
static inline bool is_uniform(const Analysis *analysis, Value value) {
  Shape shape = shape_of(analysis, value);
  return shape.kind == SHAPE_LINEAR && !shape.stride;
}
/* If `sum` adds a varying and a uniform value, returns the varying one, provided that it is
 * available wherever the sum is; else NULL. */
Value varying_term(const Analysis *analysis, Value sum);
/* Whether computing a widened value for lane 0 gives the correct base even while lane 0 is idle. */
bool has_plain_base(const Analysis *analysis, Value value);
/* Whether an access that needs this value for one lane computes it from its operands, rather than
 * extracting it from a vector. */
bool is_redone_by_lane(const Analysis *analysis, Value value);

/* obstacles.c: these return why the kernel has to run on fibers, or NULL. */
const char *find_unsupported(const Analysis *analysis);
const char *find_spin(const Analysis *analysis);
const char *find_divergent_meeting(const Analysis *analysis);

/* sums.c: sets `abi.sums`. */
void find_sums(Analysis *analysis);
bool adds_to_sums(const Analysis *analysis, Value atomic);

/* gathers.c: replaces its placeholders. Call it after the optimiser. */
void finish_gathers(Module module);

/* cuts.c */
void find_cuts(Analysis *analysis);

/* control.c: returns `void run(const CuemuFastBlock *)`. */
Value emit_kernel(Analysis *analysis);

#endif
