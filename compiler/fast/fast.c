/* The passes of the fast engine, in order. */
#include "compiler/fast/fast.h"
#include "compiler/engine.h"
#include "compiler/fast/plan.h"
#include "compiler/ir/pointers.h"

/* In instructions, since vector code takes long to compile. */
enum { LARGEST_KERNEL = 6000, LARGEST_FILE = 12000, LARGEST_SCALAR = 400 };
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

static void prepare(Plan *plan) {
  EACH_INSTRUCTION(instruction, plan->thread) {
    plan->size++;
    plan->abi.needs_warps |= needs_warps(instruction);
    plan->abi.barrier_count += is_barrier(instruction);
  }
  simplify_warp_numbers(plan);
  split_address_steps(plan->thread);
}

/* Returns the obstacle, if there is one. */
static const char *analyse(Plan *plan, size_t budget) {
  const char *obstacle = find_unsupported(plan);
  if (obstacle) return obstacle;
  if (plan->size > LARGEST_KERNEL) return "it is too large";
  if (plan->size > budget) return "its source file has too much device code";
  if (!flow_build(&plan->flow, plan->thread)) return "its jumps do not form proper loops";
  CuemuFastKernel *abi = &plan->abi;
  abi->fusing_width = sees_only_place_in_grid(plan) ? likely_row_length(plan) : 0;
  bool has_vectors = LLVMGetFirstUse(plan_register(plan, CUEMU_THREAD_IDX));
  abi->narrowest_row = has_vectors && !abi->barrier_count && !abi->needs_warps ? NARROWEST_ROW : 0;
  choose_lanes(plan);
  place_locals(plan);
  find_sums(plan);
  if ((obstacle = find_spin(plan))) return obstacle;
  find_shapes(plan);
  abi->streams = only_streams(plan);
  return find_parted_meeting(plan);
}

/* With atomics, the results would tell which form ran. */
static bool wants_scalar_form(const Plan *plan) {
  EACH_INSTRUCTION(instruction, plan->thread) {
    if (is_atomic(instruction)) return false;
  }
  return !plan->abi.needs_warps && !plan->abi.barrier_count && !plan->abi.local_bytes &&
         plan->size <= LARGEST_SCALAR && mostly_gathers(plan);
}

/* Finds the shapes for the form. False if the kernel does without it. The forms come in order. */
static bool take_form(Plan *plan, CuemuFastForm form) {
  if (form == FORM_VECTORS) return true;
  if (form == FORM_ACROSS_ROWS ? !plan->abi.needs_warps || !has_rows(plan)
                               : !wants_scalar_form(plan))
    return false;
  plan->spans_rows = form == FORM_ACROSS_ROWS;
  if (form == FORM_SCALAR) plan->lanes = 1;
  find_shapes(plan);
  return !find_parted_meeting(plan);
}

/* Returns a CuemuFastCode. */
static Value add_form(Plan *plan, CuemuFastForm form, size_t *budget) {
  static const char *const names[] = {"vectors", "across_rows", "scalar"};
  Value run = LLVMConstNull(PTR);
  plan->frame_bytes = 0;
  if (!plan->abi.obstacle && plan->size <= *budget && take_form(plan, form)) {
    *budget -= plan->size;
    find_cuts(plan);
    g_autofree char *name = g_strdup_printf("cuemu.%s.%s", names[form], plan->kernel->abi.symbol);
    set_name(run = emit_kernel(plan), name);
  }
  return LLVMConstStructInContext(context, VALUES(run, i32(plan->lanes), i32(plan->frame_bytes)),
                                  false);
}

static void describe(Module module, const Plan *plan, Value *forms) {
  const CuemuFastKernel *abi = &plan->abi;
  Value fields = LLVMConstStructInContext(
      context,
      VALUES(LLVMConstArray2(LLVMTypeOf(forms[0]), forms, FORM_COUNT),
             add_string(module, abi->obstacle), i32(abi->local_bytes), i32(abi->barrier_count),
             i32(abi->needs_warps), i32(abi->widest_grid), i32(abi->narrowest_row),
             i32(abi->fusing_width), i32(abi->streams), i64(abi->sums.others),
             i32(abi->sums.parameter), i32(abi->sums.bytes)),
      false);
  g_assert(size_of(LLVMTypeOf(fields)) == sizeof *abi);
  g_autofree char *name = fast_name(plan->kernel);
  LLVMSetLinkage(add_constant(module, fields, name), LLVMExternalLinkage);
}

static int compare_sizes(const void *a, const void *b) {
  return three_way((*(Plan *const *)a)->size, (*(Plan *const *)b)->size);
}

static void emit_kernels(Module module, GPtrArray *plans) {
  g_ptr_array_sort(plans, compare_sizes);
  size_t budget = LARGEST_FILE;
  EACH_ITEM(Plan *, plan, plans) {
    if (!plan->abi.obstacle) plan->abi.obstacle = analyse(plan, budget);
    Value forms[FORM_COUNT];
    for (int form = 0; form < FORM_COUNT; form++) forms[form] = add_form(plan, form, &budget);
    describe(module, plan, forms);
    if (plan->thread) LLVMDeleteFunction(plan->thread);
  }
}

Module build_fast_engine(const Program *program) {
  Module module = engine_copy(program);
  g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    g_ptr_array_add(plans, g_memdup2(&(Plan){.kernel = kernel}, sizeof(Plan)));
  }
  build_threads(program, module, plans);
  EACH_ITEM(Plan *, plan, plans) {
    if (plan->thread) prepare(plan);
  }
  module_run_passes(module, "function(dce,loop-simplify,lcssa)");
  module_checkpoint(module, "threads");
  module_link_hooks(module, "fast");
  emit_kernels(module, plans);
  module_seal_hooks(module);
  module_checkpoint(module, "vectors");
  module_run_passes(module, passes);
  finish_gathers(module);
  module_checkpoint(module, "fast");
  return module;
}
