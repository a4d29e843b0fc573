/* The PTX instructions that are supported. docs/libraries.md lists them for users. */
#include "compiler/ptx/emit.h"

/* An instruction without side effects always runs, and its predicate only decides whether its
 * results are kept. That avoids branches. */
typedef enum { COMPUTES, ACTS } Effect;

typedef struct {
  const char *name;
  const char *kinds; /* that its first type may have; NULL if it needs no type */
  uint8_t fewest_operands, most_operands;
  Effect effect;
  Emit *emit;
  int variant;
} Row;

#define VIDEO_ROWS(name, operation)                                                                \
  {name, "us", 3, 4, COMPUTES, emit_video, VIDEO(operation, 1)},                                   \
      {name "2", "us", 4, 4, COMPUTES, emit_video, VIDEO(operation, 2)}, {                         \
    name "4", "us", 4, 4, COMPUTES, emit_video, VIDEO(operation, 4)                                \
  }

/* The first row that fits is taken, so a name stands before its own prefixes. */
static const Row rows[] = {
    {"add", "us", 3, 3, COMPUTES, emit_add, LLVMAdd},
    {"sub", "us", 3, 3, COMPUTES, emit_add, LLVMSub},
    {"addc", "us", 3, 3, COMPUTES, emit_add_with_carry, LLVMAdd},
    {"subc", "us", 3, 3, COMPUTES, emit_add_with_carry, LLVMSub},
    {"mul", "us", 3, 3, COMPUTES, emit_multiply, 0},
    {"mad", "us", 4, 4, COMPUTES, emit_multiply, 0},
    {"madc", "us", 4, 4, COMPUTES, emit_multiply_with_carry, 0},
    {"mul24", "us", 3, 3, COMPUTES, emit_multiply24, 0},
    {"mad24", "us", 4, 4, COMPUTES, emit_multiply24, 0},
    {"div", "us", 3, 3, COMPUTES, emit_divide, LLVMUDiv},
    {"rem", "us", 3, 3, COMPUTES, emit_divide, LLVMURem},
    {"min", "us", 3, 3, COMPUTES, emit_extreme, false},
    {"max", "us", 3, 3, COMPUTES, emit_extreme, true},
    {"add", "US", 3, 3, COMPUTES, emit_on_pairs, LLVMAdd},
    {"min", "US", 3, 3, COMPUTES, emit_on_pairs, false},
    {"max", "US", 3, 3, COMPUTES, emit_on_pairs, true},
    {"abs", "s", 2, 2, COMPUTES, emit_absolute, 0},
    {"neg", "s", 2, 2, COMPUTES, emit_negate, 0},
    {"sad", "us", 4, 4, COMPUTES, emit_sad, 0},
    {"dp2a", "us", 4, 4, COMPUTES, emit_dot, 2},
    {"dp4a", "us", 4, 4, COMPUTES, emit_dot, 4},

    {"and", "bpus", 3, 3, COMPUTES, emit_logic, LLVMAnd},
    {"or", "bpus", 3, 3, COMPUTES, emit_logic, LLVMOr},
    {"xor", "bpus", 3, 3, COMPUTES, emit_logic, LLVMXor},
    {"not", "bp", 2, 2, COMPUTES, emit_not, 0},
    {"cnot", "b", 2, 2, COMPUTES, emit_cnot, 0},
    {"lop3", "b", 5, 6, COMPUTES, emit_lop3, 0},
    {"shl", "b", 3, 3, COMPUTES, emit_shift, LLVMShl},
    {"shr", "bus", 3, 3, COMPUTES, emit_shift, LLVMLShr},
    {"shf", "b", 4, 4, COMPUTES, emit_funnel, 0},
    {"popc", "b", 2, 2, COMPUTES, emit_popc, 0},
    {"clz", "b", 2, 2, COMPUTES, emit_clz, 0},
    {"brev", "b", 2, 2, COMPUTES, emit_brev, 0},
    {"bfind", "us", 2, 2, COMPUTES, emit_bfind, 0},
    {"fns", "b", 4, 4, COMPUTES, emit_fns, 0},
    {"bfe", "us", 4, 4, COMPUTES, emit_bfe, 0},
    {"bfi", "b", 5, 5, COMPUTES, emit_bfi, 0},
    {"bmsk", "b", 3, 3, COMPUTES, emit_bmsk, 0},
    {"szext", "us", 3, 3, COMPUTES, emit_szext, 0},
    {"prmt", "b", 4, 4, COMPUTES, emit_prmt, 0},

    VIDEO_ROWS("vadd", VIDEO_ADD),
    VIDEO_ROWS("vsub", VIDEO_SUB),
    VIDEO_ROWS("vabsdiff", VIDEO_ABSDIFF),
    VIDEO_ROWS("vmin", VIDEO_MIN),
    VIDEO_ROWS("vmax", VIDEO_MAX),
    VIDEO_ROWS("vset", VIDEO_SET),
    {"vmad", "us", 4, 4, COMPUTES, emit_vmad, 0},
    {"vavrg2", "us", 4, 4, COMPUTES, emit_video, VIDEO(VIDEO_AVERAGE, 2)},
    {"vavrg4", "us", 4, 4, COMPUTES, emit_video, VIDEO(VIDEO_AVERAGE, 4)},
    {"vshl", "us", 3, 4, COMPUTES, emit_video, VIDEO(VIDEO_SHL, 1)},
    {"vshr", "us", 3, 4, COMPUTES, emit_video, VIDEO(VIDEO_SHR, 1)},

    {"add", "f", 3, 3, COMPUTES, emit_real, REAL_ADD},
    {"sub", "f", 3, 3, COMPUTES, emit_real, REAL_SUB},
    {"mul", "f", 3, 3, COMPUTES, emit_real, REAL_MUL},
    {"fma", "f", 4, 4, COMPUTES, emit_real, REAL_FMA},
    {"mad", "f", 4, 4, COMPUTES, emit_real, REAL_FMA},
    {"div", "f", 3, 3, COMPUTES, emit_real, REAL_DIV},
    {"rcp", "f", 2, 2, COMPUTES, emit_real, REAL_RCP},
    {"sqrt", "f", 2, 2, COMPUTES, emit_real, REAL_SQRT},
    {"rsqrt", "f", 2, 2, COMPUTES, emit_real, REAL_RSQRT},
    {"min", "f", 3, 3, COMPUTES, emit_real, REAL_MIN},
    {"max", "f", 3, 3, COMPUTES, emit_real, REAL_MAX},
    {"abs", "f", 2, 2, COMPUTES, emit_real, REAL_ABS},
    {"neg", "f", 2, 2, COMPUTES, emit_real, REAL_NEG},
    {"copysign", "f", 3, 3, COMPUTES, emit_real, REAL_COPYSIGN},
    {"sin", "f", 2, 2, COMPUTES, emit_real, REAL_SIN},
    {"cos", "f", 2, 2, COMPUTES, emit_real, REAL_COS},
    {"lg2", "f", 2, 2, COMPUTES, emit_real, REAL_LG2},
    {"ex2", "f", 2, 2, COMPUTES, emit_real, REAL_EX2},
    {"tanh", "f", 2, 2, COMPUTES, emit_real, REAL_TANH},
    {"testp", "f", 2, 2, COMPUTES, emit_testp, 0},

    {"mov", "bpusfB", 2, 2, COMPUTES, emit_mov, 0},
    {"setp", "busf", 3, 4, COMPUTES, emit_setp, 0},
    {"set", "usf", 3, 4, COMPUTES, emit_set, 0},
    {"selp", "busf", 4, 4, COMPUTES, emit_selp, 0},
    {"slct", "busf", 4, 4, COMPUTES, emit_slct, 0},
    {"cvt.pack", "usn", 3, 4, COMPUTES, emit_pack, 0},
    {"cvt", "usf", 2, 3, COMPUTES, emit_cvt, 0},

    {"ld", "busfB", 2, 3, ACTS, emit_load, 0},
    {"ldu", "busf", 2, 2, ACTS, emit_load, 0},
    {"st.async", "busf", 3, 3, ACTS, emit_counted_write, false},
    {"red.async", "bus", 3, 3, ACTS, emit_counted_write, true},
    {"st", "busfB", 2, 3, ACTS, emit_store, 0},
    {"atom", "B", 3, 5, ACTS, emit_wide_atomic, 0},
    {"atom", "busf", 3, 5, ACTS, emit_atomic, true},
    {"red", "busf", 2, 3, ACTS, emit_atomic, false},
    {"cvta", "u", 2, 2, COMPUTES, emit_cvta, 0},
    {"isspacep", NULL, 2, 2, COMPUTES, emit_isspacep, 0},
    {"mapa", "u", 3, 3, ACTS, emit_mapa, 0},
    {"getctarank", "u", 2, 2, ACTS, emit_getctarank, 0},
    {"fence.proxy", NULL, 0, 2, ACTS, emit_proxy_fence, 0},
    {"fence.mbarrier_init", NULL, 0, 0, ACTS, emit_mbarrier_fence, 0},
    {"fence", NULL, 0, 0, ACTS, emit_fence, 0},
    {"membar", NULL, 0, 0, ACTS, emit_fence, 1},
    {"prefetch", NULL, 1, 1, COMPUTES, emit_hint, 0},
    {"prefetchu", NULL, 1, 1, COMPUTES, emit_hint, 0},
    {"applypriority", NULL, 2, 2, COMPUTES, emit_hint, 0},
    {"discard", NULL, 2, 2, COMPUTES, emit_hint, 0},
    {"createpolicy", "b", 1, 4, COMPUTES, emit_hint, 0},
    {"griddepcontrol", NULL, 0, 0, ACTS, emit_grid_dependency, 0},
    {"setmaxnreg", NULL, 1, 1, COMPUTES, emit_hint, 0},
    {"pmevent", NULL, 1, 1, COMPUTES, emit_hint, 0},

    {"cp.async.bulk.tensor", NULL, 3, 6, ACTS, emit_tensor_copy, false},
    {"cp.reduce.async.bulk.tensor", NULL, 3, 4, ACTS, emit_tensor_copy, true},
    {"cp.reduce.async.bulk", "busf", 3, 4, ACTS, emit_bulk_copy, true},
    {"cp.async.bulk.prefetch", NULL, 2, 3, COMPUTES, emit_hint, 0},
    {"cp.async.bulk.commit_group", NULL, 0, 0, ACTS, emit_async_commit, CUEMU_BULK_STORE},
    {"cp.async.bulk.wait_group", NULL, 1, 1, ACTS, emit_async_wait, CUEMU_BULK_STORE},
    {"cp.async.bulk", NULL, 3, 6, ACTS, emit_bulk_copy, false},
    {"cp.async.commit_group", NULL, 0, 0, ACTS, emit_copy_commit, 0},
    {"cp.async.wait_group", NULL, 1, 1, ACTS, emit_copy_wait, 0},
    {"cp.async.wait_all", NULL, 0, 0, ACTS, emit_copy_wait, 0},
    {"cp.async.mbarrier.arrive", "b", 1, 1, ACTS, emit_mbarrier_track_copies, 0},
    {"cp.async", NULL, 3, 5, ACTS, emit_copy, 0},

    {"mbarrier.init", "b", 2, 2, ACTS, emit_mbarrier_init, 0},
    {"mbarrier.inval", "b", 1, 1, COMPUTES, emit_hint, 0},
    {"mbarrier.arrive", "b", 2, 3, ACTS, emit_mbarrier_arrive, false},
    {"mbarrier.arrive_drop", "b", 2, 3, ACTS, emit_mbarrier_arrive, true},
    {"mbarrier.expect_tx", "b", 2, 2, ACTS, emit_mbarrier_bytes, 1},
    {"mbarrier.complete_tx", "b", 2, 2, ACTS, emit_mbarrier_bytes, -1},
    {"mbarrier.test_wait", "b", 3, 3, ACTS, emit_mbarrier_wait, 0},
    {"mbarrier.try_wait", "b", 3, 4, ACTS, emit_mbarrier_wait, 0},
    {"mbarrier.pending_count", "b", 2, 2, COMPUTES, emit_mbarrier_pending, 0},

    {"shfl", "b", 4, 5, ACTS, emit_shfl, 0},
    {"vote", "bp", 2, 3, ACTS, emit_vote, 0},
    {"match", "b", 3, 3, ACTS, emit_match, 0},
    {"redux", "bus", 3, 3, ACTS, emit_redux, 0},
    {"elect.sync", NULL, 2, 2, ACTS, emit_elect, 0},
    {"activemask", "b", 1, 1, ACTS, emit_activemask, 0},
    {"bar.warp.sync", NULL, 1, 1, ACTS, emit_warp_barrier, 0},
    {"barrier.cluster", NULL, 0, 0, ACTS, emit_cluster_barrier, 0},
    {"bar", NULL, 1, 4, ACTS, emit_barrier, 0},
    {"barrier", NULL, 1, 4, ACTS, emit_barrier, 0},
    {"nanosleep", "u", 1, 1, ACTS, emit_sleep, 0},
    {"exit", NULL, 0, 0, ACTS, emit_stop, false},
    {"trap", NULL, 0, 0, ACTS, emit_stop, true},
    {"brkpt", NULL, 0, 0, ACTS, emit_stop, true},

    {"ldmatrix", "b", 2, 2, ACTS, emit_matrix_access, false},
    {"stmatrix", "b", 2, 2, ACTS, emit_matrix_access, true},
    {"movmatrix", "b", 2, 2, ACTS, emit_movmatrix, 0},
    {"mma.sync", "sf", 4, 4, ACTS, emit_mma, 0},
    {"wgmma.mma_async", "sf", 4, 8, ACTS, emit_wgmma, 0},
    {"wgmma.wait_group", NULL, 1, 1, ACTS, emit_wgmma_wait, CUEMU_WGMMA},
    {"wgmma.fence", NULL, 0, 0, COMPUTES, emit_hint, 0},
    {"wgmma.commit_group", NULL, 0, 0, ACTS, emit_async_commit, CUEMU_WGMMA},
};

static void take_types(Instruction *in) {
  for (char **modifier = in->modifiers; *modifier; modifier++) {
    const PtxType *type = ptx_type(*modifier);
    if (!type || in->type_count == PTX_MOST_TYPES) continue;
    in->types[in->type_count++] = type;
    **modifier = '\0';
  }
}

static const Row *find_row(const Instruction *in) {
  const char *name = in->statement->name;
  bool is_known = false;
  for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
    size_t length = strlen(row->name);
    if (strncmp(name, row->name, length) != 0 || (name[length] && name[length] != '.')) continue;
    if (!row->kinds || (in->type_count && strchr(row->kinds, in->types[0]->kind))) return row;
    is_known = true;
  }
  ptx_fail(in, is_known ? "lacks a type, or has one that is not supported" : "is not supported");
}

void ptx_emit_instruction(Instruction *in) {
  const PtxStatement *statement = in->statement;
  g_auto(GStrv) modifiers = in->modifiers = g_strsplit(statement->name, ".", -1);
  take_types(in);
  const Row *row = find_row(in);
  g_auto(GStrv) words = g_strsplit(row->name, ".", -1);
  for (char **word = words; *word; word++) take(in, *word);
  if (statement->operand_count < row->fewest_operands) ptx_fail(in, "has too few operands");
  if (statement->operand_count > row->most_operands)
    ptx_fail(in, "is not supported with %u operands", statement->operand_count);

  Value guard = statement->guard ? read_operand(in, statement->guard, ptx_type("pred")) : NULL;
  Value branch = guard && row->effect == ACTS ? begin_if(in->anchor, guard) : NULL;
  in->if_guard = branch ? NULL : guard;
  in->variant = row->variant;
  row->emit(in);
  if (branch) end_if(in->anchor, branch);
  for (char **left = modifiers; *left; left++)
    if (**left) ptx_fail(in, "is not supported with '.%s'", *left);
}
