/* The passes of the fast engine, in order. */
#include "compiler/fast/fast.h"
#include "compiler/engine.h"
#include "compiler/fast/plan.h"
#include "compiler/ir/pointers.h"

/* In instructions. Vector code takes long to compile, and the more so the wider it is. */
enum { LARGEST_WIDE = 150, LARGEST_MEDIUM = 1500, LARGEST_KERNEL = 6000, LARGEST_FILE = 20000 };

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

static void choose_lanes(Plan *plan) {
  EACH_INSTRUCTION(instruction, plan->thread) {
    plan->size++;
    plan->abi.needs_warps |= needs_warps(instruction);
  }
  /* A group stays within one row, and rows of 16 are common. */
  bool has_rows = LLVMGetFirstUse(plan_argument(plan, ARGUMENT_REGISTERS + CUEMU_THREAD_IDX + 1));
  if (plan->abi.needs_warps || (!has_rows && plan->size <= LARGEST_WIDE))
    plan->abi.lanes = FAST_MAX_LANES;
  else
    plan->abi.lanes = plan->size <= LARGEST_MEDIUM ? 16 : 8;
}

static void prepare(Plan *plan) {
  choose_lanes(plan);
  place_locals(plan);
  split_address_steps(plan->thread);
}

/* Returns the obstacle, if there is one. */
static const char *analyse(Plan *plan) {
  const char *obstacle = find_unsupported(plan);
  if (obstacle) return obstacle;
  if (plan->size > LARGEST_KERNEL) return "it is too large";
  if (!flow_build(&plan->flow, plan->thread)) return "it jumps into a loop";
  if ((obstacle = find_spin(plan))) return obstacle;
  find_shapes(plan);
  if ((obstacle = find_parted_meeting(plan))) return obstacle;
  find_cuts(plan);
  return NULL;
}

static void describe(Module module, const Plan *plan, Value run) {
  const CuemuFastKernel *abi = &plan->abi;
  Value fields = LLVMConstStructInContext(
      context,
      VALUES(run, add_string(module, abi->obstacle), i32(abi->lanes), i32(abi->frame_bytes),
             i32(abi->local_bytes), i32(abi->barrier_count), i32(abi->needs_warps)),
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
  size_t total = 0;
  EACH_ITEM(Plan *, plan, plans) {
    if (!plan->abi.obstacle) plan->abi.obstacle = analyse(plan);
    if (!plan->abi.obstacle && (total += plan->size) > LARGEST_FILE)
      plan->abi.obstacle = "its source file has too much device code";
    Value run = LLVMConstNull(PTR);
    if (!plan->abi.obstacle) {
      g_autofree char *name = g_strconcat("cuemu.vectors.", plan->kernel->abi.symbol, NULL);
      run = emit_kernel(plan);
      set_name(run, name);
    }
    describe(module, plan, run);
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
