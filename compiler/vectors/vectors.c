/* The passes of the fast engine, in order. */
#include "compiler/vectors/vectors.h"
#include "compiler/ir/long_code.h"
#include "compiler/ir/pointers.h"
#include "compiler/vectors/requests.h"

enum { LARGEST_SCALAR = 400 }; /* in instructions */
enum { NARROWEST_ROW = 3 };

#define COMBINE "instcombine<no-verify-fixpoint>"
/* The first inlining makes the call of the step direct, and the second one inlines that. */
static const char passes[] =
    "function(mem2reg),always-inline,always-inline,globaldce,function(sroa,early-cse,"
    "simplifycfg," COMBINE ",jump-threading,simplifycfg,early-cse,loop-mssa(licm),adce," COMBINE
    ",simplifycfg)";

static bool needs_warps(Value instruction) {
  Value pointer = accessed_pointer(instruction);
  /* Textbook code relies on a warp's volatile accesses going in step. */
  if (pointer) return LLVMGetVolatile(instruction) && !LLVMIsAAllocaInst(pointer_root(pointer));
  return is_warp_operation(instruction) || calls(instruction, "__cuemu_activemask");
}

static void prepare(Analysis *analysis) {
  EACH_INSTRUCTION(instruction, analysis->thread) {
    analysis->size++;
    analysis->abi.needs_warps |= needs_warps(instruction);
    analysis->abi.barrier_count += is_barrier(instruction);
  }
  simplify_warp_numbers(analysis);
  split_address_steps(analysis->thread);
}

static bool uses_thread_index(const Analysis *analysis) {
  return LLVMGetFirstUse(thread_register(analysis, CUEMU_THREAD_IDX));
}

/* Returns the reason why the kernel cannot run as vectors, or NULL if it can. */
static const char *analyse(Analysis *analysis) {
  const char *obstacle = find_unsupported(analysis);
  if (obstacle) return obstacle;
  if (!flow_build(&analysis->flow, analysis->thread)) return "its jumps do not form proper loops";
  CuemuFastKernel *abi = &analysis->abi;
  /* The checks take one block at a time. */
  abi->fusing_width =
      !analysis->is_checked && sees_only_place_in_grid(analysis) ? likely_row_length(analysis) : 0;
  abi->narrowest_row =
      uses_thread_index(analysis) && !abi->barrier_count && !abi->needs_warps ? NARROWEST_ROW : 0;
  choose_lanes(analysis);
  place_locals(analysis);
  if (!analysis->is_checked) find_sums(analysis);
  if ((obstacle = find_spin(analysis))) return obstacle;
  find_shapes(analysis);
  abi->streams = only_streams(analysis);
  return find_divergent_meeting(analysis);
}

/* A kernel that mostly gathers may run faster one thread at a time. That is ruled out with atomics,
 * whose results would depend on the form that ran. */
static bool wants_scalar_form(const Analysis *analysis) {
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (is_atomic(instruction)) return false;
  }
  return !analysis->is_checked && !analysis->abi.needs_warps && !analysis->abi.barrier_count &&
         !analysis->abi.local_bytes && analysis->size <= LARGEST_SCALAR && mostly_gathers(analysis);
}

/* Prepares the analysis for one form of the kernel's code. Returns false if the kernel does not get
 * that form. Call it for the forms in their order. */
static bool take_form(Analysis *analysis, CuemuFastForm form) {
  if (form == FORM_VECTORS) return true;
  if (form == FORM_ACROSS_ROWS ? !analysis->abi.needs_warps || !has_rows(analysis)
                               : !wants_scalar_form(analysis))
    return false;
  analysis->spans_rows = form == FORM_ACROSS_ROWS;
  if (form == FORM_SCALAR) analysis->lanes = 1;
  find_shapes(analysis);
  return !find_divergent_meeting(analysis);
}

/* Returns a CuemuFastCode. */
static Value add_form(Analysis *analysis, CuemuFastForm form) {
  static const char *const names[] = {"vectors", "across_rows", "scalar"};
  Value run = LLVMConstNull(PTR);
  analysis->frame_bytes = 0;
  if (!analysis->abi.obstacle && take_form(analysis, form)) {
    find_cuts(analysis);
    g_autofree char *name = g_strdup_printf("cuemu.%s%s.%s", analysis->is_checked ? "grouped_" : "",
                                            names[form], analysis->kernel->abi.symbol);
    set_name(run = emit_kernel(analysis), name);
  }
  return LLVMConstStructInContext(
      context, VALUES(run, i32(analysis->lanes), i32(analysis->frame_bytes)), false);
}

static void describe(Module module, const Analysis *analysis, Value *forms) {
  const CuemuFastKernel *abi = &analysis->abi;
  Value views = analysis->view_table ? add_constant(module, analysis->view_table, "cuemu.views")
                                     : LLVMConstNull(PTR);
  if (analysis->view_table) LLVMSetAlignment(views, _Alignof(CuemuViewTable));
  Value fields = LLVMConstStructInContext(
      context,
      VALUES(LLVMConstArray2(LLVMTypeOf(forms[0]), forms, FORM_COUNT),
             add_string(module, abi->obstacle), i32(abi->local_bytes), i32(abi->barrier_count),
             i32(abi->needs_warps), i32(abi->widest_grid), i32(abi->narrowest_row),
             i32(abi->fusing_width), i32(abi->streams), i64(abi->sums.others),
             i32(abi->sums.parameter), i32(abi->sums.bytes), views, i64(abi->finest_access)),
      false);
  g_assert(size_of(LLVMTypeOf(fields)) == sizeof *abi);
  g_autofree char *name = (analysis->is_checked ? grouped_name : fast_name)(analysis->kernel);
  LLVMSetLinkage(add_constant(module, fields, name), LLVMExternalLinkage);
}

static void emit_kernels(Module module, GPtrArray *analyses) {
  EACH_ITEM(Analysis *, analysis, analyses) {
    if (!analysis->abi.obstacle) analysis->abi.obstacle = analyse(analysis);
    Value forms[FORM_COUNT];
    for (int form = 0; form < FORM_COUNT; form++) forms[form] = add_form(analysis, form);
    /* A kernel that ignores threadIdx is serial code, whose long loops will be given up. */
    if (analysis->is_checked && !analysis->abi.obstacle)
      analysis->kernel->prefers_vectors = uses_thread_index(analysis);
    describe(module, analysis, forms);
    if (analysis->thread) LLVMDeleteFunction(analysis->thread);
  }
}

/* `views` is NULL for code without checks. */
static Optimisation start_vectors(const Program *program, Module module, GHashTable *views) {
  g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func(g_free);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    Analysis analysis = {kernel, views != NULL,
                         .view_table =
                             views ? g_hash_table_lookup(views, kernel->abi.symbol) : NULL};
    g_ptr_array_add(analyses, g_memdup2(&analysis, sizeof analysis));
  }
  build_threads(program, module, analyses);
  EACH_ITEM(Analysis *, analysis, analyses) {
    if (analysis->thread && analysis->is_checked)
      analysis->abi.obstacle = settle_requests(analysis);
    if (analysis->thread) prepare(analysis);
  }
  module_run_passes(module, "function(dce,loop-simplify,lcssa)");
  module_checkpoint(module, "threads");
  module_link_hooks(module, "fast");
  emit_kernels(module, analyses);
  module_internalise_hooks(module);
  module_checkpoint(module, "vectors");
  return optimisation_start(module, passes);
}

Optimisation start_fast_engine(const Program *program) {
  return start_vectors(program, program_copy_module(program), NULL);
}

Optimisation start_grouped_engine(const Program *program) {
  Module module = program_copy_module(program);
  g_autoptr(GHashTable) views = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  lower_operations(program, module, views);
  return start_vectors(program, module, views);
}

Module finish_vector_engine(Optimisation engine) {
  Module module = optimisation_finish(engine);
  finish_gathers(module);
  module_checkpoint(module, "fast");
  spare_huge_loops(module);
  return module;
}
