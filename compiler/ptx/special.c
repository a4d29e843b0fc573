/* PTX's special registers. */
#include "compiler/ptx/emit.h"

static Value read_register(unsigned which) { return CALL(I32, "__cuemu_register", i32(which)); }
static Value thread_index(unsigned axis) { return read_register(CUEMU_THREAD_IDX + axis); }
static Value block_dim(unsigned axis) { return read_register(CUEMU_BLOCK_DIM + axis); }
static Value block_index(unsigned axis) { return read_register(CUEMU_BLOCK_IDX + axis); }
static Value grid_dim(unsigned axis) { return read_register(CUEMU_GRID_DIM + axis); }
static Value cluster_dim(unsigned axis) { return CALL(I32, "__cuemu_cluster_dim", i32(axis)); }
static Value cluster_index(unsigned axis) {
  return binary(LLVMUDiv, block_index(axis), cluster_dim(axis));
}
static Value cluster_count(unsigned axis) {
  return binary(LLVMUDiv, grid_dim(axis), cluster_dim(axis));
}
static Value index_in_cluster(unsigned axis) {
  return binary(LLVMURem, block_index(axis), cluster_dim(axis));
}

/* Without `ranks` this is the number of blocks in a cluster. */
static Value over_cluster(unsigned ranks) {
  Value total = i32(!ranks);
  for (unsigned axis = 3; axis-- > 0;) {
    total = binary(LLVMMul, total, cluster_dim(axis));
    if (ranks) total = binary(LLVMAdd, total, index_in_cluster(axis));
  }
  return total;
}

Value lane_number(void) { return with(LLVMAnd, read_register(CUEMU_THREAD_RANK), 31); }

/* The bits of the thread's rank that `mask` selects, as a number. */
static Value rank_field(unsigned mask) {
  return with(LLVMLShr, with(LLVMAnd, read_register(CUEMU_THREAD_RANK), mask), __builtin_ctz(mask));
}

enum { BELOW = 1, OWN = 2, ABOVE = 4 };

static Value lane_mask(unsigned which) {
  Value own = binary(LLVMShl, i32(1), lane_number()), below = with(LLVMSub, own, 1);
  Value lower = which == OWN                               ? own
                : which == BELOW || which == (OWN | ABOVE) ? below
                                                           : binary(LLVMOr, below, own);
  return which & ABOVE ? complement(lower) : lower;
}

/* Blocks are dealt to the multiprocessors in turn. Without `own` this is their number. */
static Value multiprocessor(unsigned own) {
  Value count = build_call(I32, "__cuemu_multiprocessors", NULL, 0), rank = i32(0);
  for (unsigned axis = 3; own && axis-- > 0;)
    rank = binary(LLVMAdd, binary(LLVMMul, rank, grid_dim(axis)), block_index(axis));
  return own ? binary(LLVMURem, rank, count) : count;
}

/* The device's clock runs at 1 GHz. */
static Value time_from_bit(unsigned bit) {
  return with(LLVMLShr, build_call(I64, "__cuemu_nanoseconds", NULL, 0), bit);
}

Value special_register(const char *name) {
  static const struct {
    const char *name;
    Value (*read)(unsigned argument);
    unsigned argument;
    bool has_axes;
  } registers[] = {
      {"%tid", thread_index, 0, true},
      {"%ntid", block_dim, 0, true},
      {"%ctaid", block_index, 0, true},
      {"%nctaid", grid_dim, 0, true},
      {"%clusterid", cluster_index, 0, true},
      {"%nclusterid", cluster_count, 0, true},
      {"%cluster_ctaid", index_in_cluster, 0, true},
      {"%cluster_nctaid", cluster_dim, 0, true},
      {"%cluster_ctarank", over_cluster, true, false},
      {"%cluster_nctarank", over_cluster, false, false},
      {"%laneid", rank_field, 31, false},
      {"%warpid", rank_field, 31 << 5, false},
      {"%nwarpid", i32, 64, false},
      {"%smid", multiprocessor, true, false},
      {"%nsmid", multiprocessor, false, false},
      {"%lanemask_eq", lane_mask, OWN, false},
      {"%lanemask_lt", lane_mask, BELOW, false},
      {"%lanemask_le", lane_mask, BELOW | OWN, false},
      {"%lanemask_gt", lane_mask, ABOVE, false},
      {"%lanemask_ge", lane_mask, OWN | ABOVE, false},
      {"%clock", time_from_bit, 0, false},
      {"%clock_hi", time_from_bit, 32, false},
      {"%clock64", time_from_bit, 0, false},
      {"%globaltimer", time_from_bit, 0, false},
      {"%globaltimer_lo", time_from_bit, 0, false},
      {"%globaltimer_hi", time_from_bit, 32, false},
      {"%dynamic_smem_size", read_register, CUEMU_DYNAMIC_SHARED_SIZE, false},
      {"%warpsize", i32, 32, false},
      {"WARP_SZ", i32, 32, false},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
    if (!g_str_has_prefix(name, registers[i].name)) continue;
    const char *rest = name + strlen(registers[i].name);
    if (!registers[i].has_axes && !*rest) return registers[i].read(registers[i].argument);
    if (registers[i].has_axes && rest[0] == '.' && rest[1] >= 'x' && rest[1] <= 'z' && !rest[2])
      return registers[i].read(rest[1] - 'x');
  }
  return NULL;
}
