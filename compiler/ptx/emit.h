/* emit.h: turning one PTX instruction into LLVM's, at the builder's position.
 *
 * table.c picks a function for the instruction. That takes the modifiers that it understands, and
 * any that is left over is an error, so none is ever ignored by accident. */
#ifndef CUEMU_PTX_EMIT_H
#define CUEMU_PTX_EMIT_H
#include "compiler/ir/values.h"
#include "compiler/ptx/parse.h"
#include "cuemu/primitives.h"

typedef struct {
  const char *name;
  /* b, u, s, f or p for a predicate. Few instructions take the others: U and S for pairs of
   * integers, B for 128 bits, and n for less than a byte. */
  char kind;
  uint8_t bits, lanes;
  uint8_t exponent_bits, fraction_bits;
} PtxType;

static inline unsigned lane_bits(const PtxType *type) { return type->bits / type->lanes; }
/* NULL if there is none of that name. */
const PtxType *ptx_type(const char *name);

/* What the asm statements of one function share. */
typedef struct {
  Value function;
  GPtrArray *scopes; /* innermost last; each maps the names of registers to their allocas */
  Value carry;
} PtxFunction;

typedef struct {
  Value home;    /* an alloca */
  Value initial; /* NULL for an output */
  Value place;   /* where the program keeps an output that is an accumulator; else NULL */
} PtxArgument;

enum { PTX_MOST_TYPES = 4, PTX_MOST_ELEMENTS = 8 };

typedef struct {
  PtxFunction *function;
  Value anchor; /* the asm call, which new code goes before */
  const GArray *arguments;
  const PtxStatement *statement;
  char **modifiers; /* one that has been taken is empty */
  const PtxType *types[PTX_MOST_TYPES];
  unsigned type_count;
  int variant;    /* from the table */
  Value if_guard; /* results are dropped unless this holds; may be NULL */
} Instruction;

_Noreturn void ptx_fail(const Instruction *in, const char *format, ...) PRINTF_LIKE(2);

/* ---- Modifiers (operands.c) ---- */

bool take(Instruction *in, const char *modifier);
/* Consumes the modifier that is among `choices`, a list separated by spaces. Returns its index
 * there, or -1 if the instruction has none of them. */
int take_one(Instruction *in, const char *choices);
/* The same, but it is an error if there is none. */
int need_one(Instruction *in, const char *choices);
void take_all(Instruction *in, const char *choices);
const PtxType *type_at(const Instruction *in, unsigned at);
static inline bool is_signed(const Instruction *in) { return type_at(in, 0)->name[0] == 's'; }

/* ---- Operands (operands.c). Values are integers, whatever their PTX type. ---- */

const PtxOperand *operand_at(const Instruction *in, unsigned at);
static inline bool has_operand(const Instruction *in, unsigned at) {
  return at < in->statement->operand_count;
}
/* A scalar counts as a vector of one. */
const PtxOperand *element_of(const Instruction *in, unsigned at, unsigned element, unsigned count);
Value read_operand(Instruction *in, const PtxOperand *operand, const PtxType *type);
/* A result that is narrower than its register is extended as `is_signed` says. */
void write_operand(Instruction *in, const PtxOperand *operand, Value value, bool is_signed);
Value read_as(Instruction *in, unsigned at, const char *type);
/* Reads operand `at` as the instruction's first type. */
Value source(Instruction *in, unsigned at);
bool is_predicate(const Instruction *in, const PtxOperand *operand);
bool is_immediate(const Instruction *in, unsigned at);
uint64_t immediate(Instruction *in, unsigned at);
void set_result(Instruction *in, Value value);
/* For `d` or `d|p`. */
void set_results(Instruction *in, Value value, Value predicate);
/* The pointer or the integer that `[a + 4]` comes to. */
Value read_address(Instruction *in, unsigned at);
Value new_register(const PtxFunction *function, Type type);
void assign(Instruction *in, Value home, Value value);

/* ---- Control (control.c) ---- */

/* Adds a point that can be jumped to: ends the current block with a jump to the code that follows,
 * and returns that jump. Its successor remains the block that starts there, however that is split
 * later. */
Value add_label(Value anchor);
/* What is built between these two runs only if the condition holds. */
Value begin_if(Value anchor, Value condition);
void end_if(Value anchor, Value branch);
/* Jumps to a label from add_label if the condition holds. If `place` is NULL, set it later with
 * aim_jump. */
Value jump_if(Value anchor, Value condition, Value place);
void aim_jump(Value jump, Value place);

/* What is built between these two runs `count` times. */
typedef struct {
  Value index, home, top, test;
} Repeat;
Repeat begin_repeat(Instruction *in, Value count);
void end_repeat(Instruction *in, const Repeat *repeat);

/* Builds a whole asm statement before `anchor`. */
void ptx_emit_text(PtxFunction *function, Value anchor, const char *source,
                   const GArray *arguments);
/* table.c: any instruction but a branch. */
void ptx_emit_instruction(Instruction *in);

/* ---- Parts that several kinds of instruction use ---- */

/* special.c. NULL if there is no special register of that name. */
Value special_register(const char *name);
Value lane_number(void);

/* reals.c */
typedef enum { NEAREST_EVEN, TOWARD_ZERO, DOWNWARD, UPWARD, NEAREST_AWAY } Rounding;
/* One lane's bits as a float, or as a double for f64. */
Value decode_real(Value bits, const PtxType *type);
/* Rounds a float or a double to one lane's bits. */
Value encode_real(Value real, const PtxType *type, Rounding rounding, bool stays_finite);
Value round_to_integer(Value real, Rounding rounding);
Value flush_subnormal(Value real, const PtxType *type);
Value flush_bits(Value bits, const PtxType *type);
/* Applies .sat and .relu. */
Value limit_real(Value real, bool to_unit, bool to_positive);

/* memory.c */
typedef enum { SPACE_GENERIC, SPACE_SHARED, SPACE_CLUSTER } Space;
Space take_space(Instruction *in);
Value pointer_in(Space space, Value address);
static inline Value pointer_at(Instruction *in, Space space, unsigned at) {
  return pointer_in(space, read_address(in, at));
}
void take_cache_hints(Instruction *in);
/* Each returns `otherwise` if the instruction does not say. */
unsigned take_scope(Instruction *in, unsigned otherwise);
unsigned take_order(Instruction *in, unsigned otherwise);
/* `value` gives the size, and `expected` may be NULL. */
Value build_atomic_op(unsigned op, Value pointer, Value value, Value expected, unsigned scope,
                      unsigned order);

/* accesses.c: an atomic change of one element. */
typedef struct {
  const PtxType *type;
  unsigned op; /* as for unsigned integers, whatever the type */
  unsigned scope, order;
  bool is_bulk_store; /* a part of one */
} Update;
unsigned take_operation(Instruction *in);
bool can_update(const PtxType *type, unsigned op);
/* Returns the value before. */
Value build_update(Instruction *in, const Update *how, Value pointer, Value value);

/* warp.c */
Value warp_operation(unsigned op, Value mask, Value value, Value operand);

/* copies.c: tells the checks that this store is a part of an asynchronous copy. */
void mark_as_copy(Value store);
/* Follows a copy into shared memory. `from` is a null pointer unless all bytes came from there. */
void note_copy(Value to, Value from, Value bytes, Value copied, bool is_bulk);
/* Precedes the reads that a CuemuAsyncReader makes of these bytes. */
void note_async_read(unsigned reader, Value from, Value bytes);

/* mbarrier.c: attaches the thread's copies to the current phase, and counts `bytes` as arrived. */
void mbarrier_complete_bytes(Instruction *in, Value barrier, Value bytes);

/* ---- The instructions, by file ---- */

typedef void Emit(Instruction *in);

/* integers.c. The variant is an LLVMOpcode where several instructions share a function. */
Emit emit_add, emit_add_with_carry, emit_multiply, emit_multiply_with_carry, emit_multiply24,
    emit_divide, emit_extreme, emit_on_pairs, emit_absolute, emit_negate, emit_sad, emit_dot;
/* bits.c */
Emit emit_logic, emit_not, emit_cnot, emit_lop3, emit_shift, emit_funnel, emit_popc, emit_clz,
    emit_brev, emit_bfind, emit_fns, emit_bfe, emit_bfi, emit_bmsk, emit_szext, emit_prmt;
/* video.c. The variant is VIDEO(operation, lanes). */
enum {
  VIDEO_ADD,
  VIDEO_SUB,
  VIDEO_ABSDIFF,
  VIDEO_MIN,
  VIDEO_MAX,
  VIDEO_AVERAGE,
  VIDEO_SHL,
  VIDEO_SHR,
  VIDEO_SET
};
#define VIDEO(operation, lanes) ((operation) * 8 + (lanes))
Emit emit_video, emit_vmad;
/* floats.c */
enum {
  REAL_ADD,
  REAL_SUB,
  REAL_MUL,
  REAL_FMA,
  REAL_DIV,
  REAL_RCP,
  REAL_SQRT,
  REAL_RSQRT,
  REAL_MIN,
  REAL_MAX,
  REAL_ABS,
  REAL_NEG,
  REAL_COPYSIGN,
  REAL_SIN,
  REAL_COS,
  REAL_LG2,
  REAL_EX2,
  REAL_TANH
};
Emit emit_real, emit_testp;
/* choices.c */
Emit emit_mov, emit_setp, emit_set, emit_selp, emit_slct;
/* convert.c */
Emit emit_cvt, emit_pack;
/* memory.c */
Emit emit_cvta, emit_isspacep, emit_mapa, emit_getctarank, emit_fence, emit_hint;
/* accesses.c */
Emit emit_load, emit_store, emit_atomic, emit_wide_atomic, emit_counted_write;
/* copies.c. The variant of emit_async_commit and emit_async_wait is a CuemuAsyncReader. */
Emit emit_copy, emit_copy_commit, emit_copy_wait, emit_async_commit, emit_async_wait,
    emit_proxy_fence, emit_grid_dependency;
/* bulk.c. The variant is 1 for a reduction. */
Emit emit_bulk_copy, emit_tensor_copy;
/* mbarrier.c */
Emit emit_mbarrier_init, emit_mbarrier_fence, emit_mbarrier_arrive, emit_mbarrier_bytes,
    emit_mbarrier_wait, emit_mbarrier_pending, emit_mbarrier_track_copies;
/* warp.c */
Emit emit_shfl, emit_vote, emit_match, emit_redux, emit_elect, emit_activemask, emit_warp_barrier,
    emit_barrier, emit_cluster_barrier, emit_sleep, emit_stop;
/* matrix.c */
Emit emit_matrix_access, emit_movmatrix;
/* products.c */
Emit emit_mma, emit_wgmma, emit_wgmma_wait;

#endif
