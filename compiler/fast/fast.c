/* The passes of the fast engine, in order. */
#include "compiler/fast/fast.h"
#include "compiler/engine.h"
#include "compiler/fast/plan.h"
#include "compiler/ir/pointers.h"

/* In instructions. Vector code takes long to compile, and the more so the wider it is. */
enum { LARGEST_WIDE = 150, LARGEST_MEDIUM = 1500, LARGEST_KERNEL = 6000, LARGEST_FILE = 12000 };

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

static bool has_rows(const Plan *plan) {
  return LLVMGetFirstUse(plan_register(plan, CUEMU_THREAD_IDX + 1));
}

static void choose_lanes(Plan *plan) {
  EACH_INSTRUCTION(instruction, plan->thread) {
    plan->size++;
    plan->abi.needs_warps |= needs_warps(instruction);
  }
  /* A group stays within one row, and rows of 16 are common. */
  if (plan->abi.needs_warps || (!has_rows(plan) && plan->size <= LARGEST_WIDE))
    plan->abi.lanes = FAST_MAX_LANES;
  else
    plan->abi.lanes = plan->size <= LARGEST_MEDIUM ? 16 : 8;
}

static void prepare(Plan *plan) {
  choose_lanes(plan);
  simplify_warp_numbers(plan);
  place_locals(plan);
  split_address_steps(plan->thread);
}

/* Returns the obstacle, if there is one. */
static const char *analyse(Plan *plan) {
  const char *obstacle = find_unsupported(plan);
  if (obstacle) return obstacle;
  if (plan->size > LARGEST_KERNEL) return "it is too large";
  if (!flow_build(&plan->flow, plan->thread)) return "it jumps into a loop";
  return find_spin(plan);
}

/* Returns the function, or NULL and the obstacle. `budget` is in instructions. */
static Value vectorise(Plan *plan, size_t *budget, const char **obstacle) {
  find_shapes(plan);
  *obstacle =
      plan->size > *budget ? "its source file has too much device code" : find_parted_meeting(plan);
  if (*obstacle) return NULL;
  *budget -= plan->size;
  find_cuts(plan);
  Value run = emit_kernel(plan);
  g_autofree char *name = g_strconcat("cuemu.vectors.", plan->kernel->abi.symbol, NULL);
  set_name(run, name);
  return run;
}

static void describe(Module module, const Plan *plan, Value run, Value run_across_rows) {
  const CuemuFastKernel *abi = &plan->abi;
  Value none = LLVMConstNull(PTR);
  Value fields = LLVMConstStructInContext(
      context,
      VALUES(run ? run : none, add_string(module, abi->obstacle),
             run_across_rows ? run_across_rows : none, i32(abi->lanes), i32(abi->frame_bytes),
             i32(abi->local_bytes), i32(abi->barrier_count), i32(abi->needs_warps),
             i32(abi->widest_grid)),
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
    if (!plan->abi.obstacle) plan->abi.obstacle = analyse(plan);
    Value run = plan->abi.obstacle ? NULL : vectorise(plan, &budget, &plan->abi.obstacle);
    plan->spans_rows = run && plan->abi.needs_warps && has_rows(plan);
    describe(module, plan, run,
             plan->spans_rows ? vectorise(plan, &budget, &(const char *){0}) : NULL);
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
  module_checkpoint(module, "fast");
  return module;
}
