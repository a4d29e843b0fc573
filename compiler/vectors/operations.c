/* Which operations of instrumented code the vector engine can lower, and how. */
#include "abi/groups.h"
#include "compiler/ir/loops.h"
#include "compiler/vectors/requests.h"

enum { ATOMIC_HOW = 4, ATOMIC_ORDER, ATOMIC_TAINT, ATOMIC_SITE };

/* These serve reports, the taints of memory and calls, and the fibers' polls. Those with a result
 * give 0. */
static const char *const needless[] = {
    "hook_read_taint", "hook_written_taint",  "hook_argument_taint", "hook_result_taint",
    "hook_warp_taint", "hook_before_call",    "hook_after_call",     "hook_locals",
    "hook_add_local",  "hook_restore_locals", "hook_set_scope",      "hook_enter_loop",
    "hook_paid_loop",  "hook_open_views",     "cuemu_carve_save"};

static void remove_calls(Module module, const char *name) {
  Value function = LLVMGetNamedFunction(module, name);
  if (!function) return;
  EACH_USE(use, function) {
    Value call = LLVMGetUser(use);
    replace_instruction(call,
                        is_kind(call, LLVMVoidTypeKind) ? NULL : LLVMConstNull(LLVMTypeOf(call)));
  }
}

/* Only accesses that keep their kernel on fibers use scratch memory. It has to exist all the same,
 * or the optimiser would take them to be unreachable, and remove them. */
static void supply_scratch(Module module, const char *name) {
  Type type = LLVMArrayType2(I64, round_up(sizeof(CuemuScratch), 8) / 8);
  Value scratch = LLVMAddGlobal(module, type, "cuemu.scratch");
  LLVMSetInitializer(scratch, LLVMConstNull(type));
  LLVMSetLinkage(scratch, LLVMInternalLinkage);
  LLVMSetAlignment(scratch, _Alignof(CuemuScratch));
  EACH_USE(use, LLVMGetNamedFunction(module, name)) replace_instruction(LLVMGetUser(use), scratch);
}

static void save_view_tables(const Program *program, GHashTable *views) {
  EACH_USE(use, LLVMGetNamedFunction(program->module, "hook_open_views")) {
    Value call = LLVMGetUser(use);
    g_hash_table_insert(views, g_strdup(name_of(function_of(call))),
                        LLVMGetInitializer(operand(call, 0)));
  }
}

static bool may_be_deferred(const Program *program, Value atomic) {
  const CuemuSite *site = site_entry(&program->sites, constant_operand(atomic, ATOMIC_SITE));
  return site->flags & SITE_RESULT_UNUSED && !(site->flags & SITE_WIDENED) &&
         site->access == ACCESS_ATOMIC_WRITE && site->scope >= CUEMU_SCOPE_DEVICE &&
         operand(atomic, ATOMIC_ORDER) == i32(CUEMU_RELAXED) &&
         CUEMU_ATOMIC_OP(constant_operand(atomic, ATOMIC_HOW)) != CUEMU_ATOMIC_STORE &&
         CUEMU_ATOMIC_OP(constant_operand(atomic, ATOMIC_HOW)) != CUEMU_ATOMIC_EXCH;
}

static void defer_atomics(const Program *program, Module module) {
  EACH_USE(use, LLVMGetNamedFunction(module, "cuemu_atomic")) {
    Value atomic = LLVMGetUser(use);
    if (!may_be_deferred(program, atomic)) continue;
    build_before(atomic);
    HOOK_CALL("hook_deferred_atomic", operand(atomic, 0), operand(atomic, 1), operand(atomic, 2),
              operand(atomic, 3), operand(atomic, ATOMIC_HOW), operand(atomic, ATOMIC_TAINT),
              operand(atomic, ATOMIC_SITE));
    replace_instruction(atomic, i64(0));
  }
}

static bool is_check(const char *name) {
  return g_str_has_prefix(name, "request_") || strcmp(name, "cuemu_defer_atomic") == 0 ||
         strcmp(name, "cuemu_check_never_written") == 0;
}

/* A check changes nothing that the program can see, but it may not return. Two barriers that the
 * optimiser merged would hide that threads wait at different ones. */
static void describe_declarations(Module module) {
  enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };
  EACH_FUNCTION(function, module) {
    if (!LLVMIsDeclaration(function)) continue;
    if (is_check(name_of(function))) {
      add_attribute(function, LLVMAttributeFunctionIndex, "memory", ONLY_INACCESSIBLE_MEMORY);
      add_function_attribute(function, "nounwind");
    } else if (!g_str_has_prefix(name_of(function), "__cuemu_") || is_pure(function)) {
      continue;
    }
    add_function_attribute(function, "nomerge");
  }
}

void lower_operations(const Program *program, Module module, GHashTable *views) {
  save_view_tables(program, views);
  for (size_t i = 0; i < G_N_ELEMENTS(needless); i++) remove_calls(module, needless[i]);
  supply_scratch(module, "hook_read_scratch");
  supply_scratch(module, "hook_written_scratch");
  module_link_hooks(module, "local_taints");
  module_link_hooks(module, "grouped");
  defer_atomics(program, module);
  describe_declarations(module);
}

/* ---- After the optimiser ---- */

static const char *obstacle_in(Value call) {
  static const struct {
    const char *prefix, *reason;
  } known[] = {{"cuemu_atomic", "it uses the result or the order of an atomic on global memory"},
               {"cuemu_carve_find", "it passes carved arrays to functions or through memory"},
               {"cuemu_read", "it has volatile accesses"},
               {"cuemu_write", "it has volatile accesses, or may write to a constant"},
               {"cuemu_copy", "it copies large objects"},
               {"cuemu_fill", "it clears large objects"},
               {"__cuemu_fence", "it has fences"},
               {"__cuemu_activemask", "it asks which lanes are active"},
               {"__cuemu_texture_", "it uses textures"},
               {"__cuemu_mma_", "it uses tensor cores"},
               {"__cuemu_note_", "it uses asynchronous or cluster operations"},
               {"hook_", "one of its checks needs a running thread"},
               {"cuemu_", "one of its checks needs a running thread"}};
  const char *name = callee_of(call) ? name_of(callee_of(call)) : "";
  if (is_check(name) || g_str_has_prefix(name, "cuemu_fast_")) return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (g_str_has_prefix(name, known[i].prefix)) return known[i].reason;
  return NULL;
}

static unsigned finest_part(Value request) {
  if (constant_operand(request, REQUEST_KIND) > GROUP_UPDATE ||
      (calls(request, "request_any") && constant_operand(request, REQUEST_VIEW) != NO_VIEW))
    return 4;
  uint64_t bits = constant_operand(request, REQUEST_SIZE) |
                  larger(1, constant_operand(request, REQUEST_ALIGNMENT)) | 4;
  return bits & -bits;
}

static bool has_round(const Loop *loop, const GPtrArray *rounds) {
  EACH_ITEM(Value, round, rounds) {
    if (loop_contains(loop, round)) return true;
  }
  return false;
}

/* A short loop always ends, but it would multiply the time until an endless loop around it is given
 * up. So its rounds count too, if the optimiser has not unrolled it. */
static void count_short_loops(Value thread) {
  g_autoptr(GPtrArray) rounds = g_ptr_array_new();
  EACH_INSTRUCTION(call, thread) {
    if (calls(call, "request_round")) g_ptr_array_add(rounds, call);
  }
  if (!rounds->len) return;
  g_autoptr(GPtrArray) loops = find_loops(thread);
  EACH_ITEM(const Loop *, loop, loops) {
    if (has_round(loop, rounds)) continue;
    build_before(LLVMGetBasicBlockTerminator(loop->latch));
    build_call(VOID, "request_round", NULL, 0);
  }
}

const char *settle_requests(Analysis *analysis) {
  analysis->abi.finest_access = 4;
  if (analysis->view_table)
    memcpy(&analysis->written_views,
           LLVMGetAsString(analysis->view_table, &(size_t){0}) + offsetof(CuemuViewTable, written),
           sizeof analysis->written_views);
  EACH_INSTRUCTION(call, analysis->thread) {
    if (!LLVMIsACallInst(call)) continue;
    if (obstacle_in(call)) return obstacle_in(call);
    if (is_access_request(call))
      analysis->abi.finest_access = smaller(analysis->abi.finest_access, finest_part(call));
    else if (calls(call, "request_that") && operand(call, 0) == LLVMConstAllOnes(I1))
      replace_instruction(call, NULL);
  }
  count_short_loops(analysis->thread);
  find_stable_accesses(analysis);
  return NULL;
}
