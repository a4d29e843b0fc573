/* Reads through a __restrict__ parameter that nvcc may serve from an earlier value.
 *
 * To the compiler, a barrier cannot change what such a pointer points to. So it keeps a value in a
 * register from one access to the next read of the same address, unless the function itself may
 * have written there in between. This pass keeps that same value, and compares it with what the
 * read really finds. Code that never reads an address twice gets no check, and code whose result
 * the compiler cannot change gets no finding. A random schedule may also use the kept value. */
#include "abi/hazards.h"
#include "compiler/instrument/hazards.h"
#include "compiler/ir/values.h"
#include "compiler/model/promises.h"

/* One __restrict__ pointer, and what the function does with it. */
typedef struct {
  Value pointer;
  GPtrArray *accesses; /* plain loads and stores at an offset from it */
  GPtrArray *writers;  /* whatever else may write through it */
  bool escapes;        /* nvcc then assumes that a barrier may write through it */
  GHashTable *seen, *known;
  GPtrArray *choices; /* of the whole function: selects between a kept value and one just read */
} Promise;

/* The accesses to one address, and the two variables that follow its value. */
typedef struct {
  const Promise *promise;
  GPtrArray *accesses;
  GPtrArray *losses;  /* what may change the value, or the address */
  GPtrArray *rereads; /* the loads that nvcc removes */
  Value reuse, value;
} Cell;

static bool is_plain_access(Value access) {
  return site_of(access) && !LLVMGetVolatile(access) && !is_aggregate(accessed_type(access));
}

/* nvcc reads again after a barrier if the pointer is given to an atomic, even on another path. */
static bool lets_escape(Value user, Value pointer) {
  if (LLVMIsAStoreInst(user)) return operand(user, 0) == pointer;
  return LLVMIsACallInst(user) && !is_memory_copy(user) && !is_memory_fill(user);
}

/* After a phi or a select the pointer is not exact: it may be another one. */
static void follow_uses(Promise *promise, Value pointer, bool is_exact) {
  if (!g_hash_table_add(promise->seen, pointer)) return;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, UNCHECKED_METADATA) || metadata_of(user, ENGINE_METADATA) ||
        is_note(user))
      continue;
    if (lets_escape(user, pointer))
      promise->escapes = true;
    else if (accessed_pointer(user) && is_exact && is_plain_access(user))
      g_ptr_array_add(promise->accesses, user);
    else if (LLVMIsAStoreInst(user) ||
             (LLVMIsACallInst(user) && (!is_memory_copy(user) || operand(user, 0) == pointer)))
      g_ptr_array_add(promise->writers, user);
    else if (is_pointer(user) && !LLVMIsALoadInst(user))
      follow_uses(promise, user, is_exact && LLVMIsAGetElementPtrInst(user));
  }
}

/* How far the second access lies after the first. False if that is no constant. */
static bool find_distance(const Promise *promise, Value first, Value second, int64_t *distance) {
  Symbolic a = symbolic_of(promise->known, accessed_pointer(first)),
           b = symbolic_of(promise->known, accessed_pointer(second));
  *distance = (int64_t)((uint64_t)b.constant - a.constant);
  return a.unknown == b.unknown;
}

static bool is_same_cell(const Promise *promise, Value a, Value b) {
  int64_t distance;
  return accessed_type(a) == accessed_type(b) && find_distance(promise, a, b, &distance) &&
         !distance;
}

static bool may_overlap(const Promise *promise, Value a, Value b) {
  int64_t distance;
  return !find_distance(promise, a, b, &distance) ||
         (distance < (int64_t)size_of(accessed_type(a)) &&
          distance > -(int64_t)size_of(accessed_type(b)));
}

static bool may_synchronise(Value instruction) {
  static const char *const primitives[] = {
      "__cuemu_barrier", "__cuemu_named_barrier", "__cuemu_tile_barrier", "__cuemu_cluster_wait",
      "__cuemu_warp",    "__cuemu_fence",         "__cuemu_atomic"};
  for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
    if (calls_prefix(instruction, primitives[i])) return true;
  return is_device_call(instruction);
}

static Value load_reuse(const Cell *cell) { return LLVMBuildLoad2(builder, I32, cell->reuse, ""); }

static void build_after_phis(Value instruction) {
  while (LLVMIsAPHINode(LLVMGetNextInstruction(instruction)))
    instruction = LLVMGetNextInstruction(instruction);
  build_after(instruction);
}

static void forget_after(const Cell *cell, Value instruction) {
  build_after_phis(instruction);
  LLVMBuildStore(builder, i32(0), cell->reuse);
}

static void follow_access(const Cell *cell, Value access) {
  Value value = LLVMIsALoadInst(access) ? access : operand(access, 0);
  build_after(access);
  if (g_ptr_array_find(cell->rereads, access, NULL)) {
    /* The variable has no value until the first access. */
    Value kept =
        LLVMBuildFreeze(builder, LLVMBuildLoad2(builder, LLVMTypeOf(access), cell->value, ""), "");
    Value fresh = LLVMBuildFreeze(builder, access, "");
    Value name =
        add_string(LLVMGetGlobalParent(function_of(access)), restrict_name(cell->promise->pointer));
    Value is_kept = HOOK_CALL("hook_reread", operand(access, 0), pointer_root(operand(access, 0)),
                              load_reuse(cell), compare(LLVMIntNE, as_bits(kept), as_bits(fresh)),
                              name, i32(site_of(access)));
    value = LLVMBuildSelect(builder, is_kept, kept, fresh, "");
    g_ptr_array_add(cell->promise->choices, value);
  }
  LLVMBuildStore(builder, value, cell->value);
  LLVMBuildStore(builder, i32(site_of(access)), cell->reuse);
}

static unsigned predecessor_count(BasicBlock block) {
  unsigned count = 0;
  EACH_USE(use, LLVMBasicBlockAsValue(block)) count++;
  return count;
}

/* In `if (first) *p = x; __syncthreads(); y = *p;`, nvcc takes `y` from `x` in the first thread,
 * and moves the read of all others into an `else`, before the barrier. */
static void follow_skipped_store(const Cell *cell, Value store) {
  Value jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(store));
  BasicBlock join = LLVMGetNumSuccessors(jump) == 1 ? LLVMGetSuccessor(jump, 0) : NULL;
  bool is_read_there = false;
  EACH_ITEM(Value, load, cell->rereads) is_read_there |= LLVMGetInstructionParent(load) == join;
  if (!is_read_there || predecessor_count(join) != 2) return;
  Value first = LLVMGetFirstInstruction(join);
  LLVMIsAPHINode(first) ? build_after_phis(first) : build_before(first);
  Value reuse = load_reuse(cell),
        is_known = compare_with(LLVMIntNE, with(LLVMAnd, reuse, REUSE_SITE), 0);
  LLVMBuildStore(builder, pick(is_known, reuse, i32(site_of(store) | REUSE_SKIPPED)), cell->reuse);
}

static void follow_cell(Cell *cell, const GPtrArray *synchronising) {
  Value first = cell->accesses->pdata[0];
  cell->reuse = build_alloca(function_of(first), I32, 4, "");
  cell->value = build_alloca(function_of(first), accessed_type(first), 16, "");
  EACH_ITEM(Value, access, cell->accesses) {
    follow_access(cell, access);
    if (LLVMIsAStoreInst(access)) follow_skipped_store(cell, access);
  }
  EACH_ITEM(Value, loss, cell->losses) forget_after(cell, loss);
  EACH_ITEM(Value, call, synchronising) {
    build_before(call);
    LLVMBuildStore(builder, with(LLVMOr, load_reuse(cell), REUSE_SYNCHRONISED), cell->reuse);
  }
}

static void find_cell(Cell *cell, Value first) {
  const Promise *promise = cell->promise;
  EACH_ITEM(Value, access, promise->accesses) {
    if (is_same_cell(promise, first, access))
      g_ptr_array_add(cell->accesses, access);
    else if (LLVMIsAStoreInst(access) && may_overlap(promise, first, access))
      g_ptr_array_add(cell->losses, access);
  }
  g_ptr_array_extend(cell->losses, promise->writers, NULL, NULL);
  g_ptr_array_add(cell->losses, promise->pointer);
  add_inputs(cell->losses, accessed_pointer(first));
}

static void find_rereads(Cell *cell, const GPtrArray *loops) {
  g_autoptr(GHashTable) provides = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) loses = g_hash_table_new(NULL, NULL);
  EACH_ITEM(Value, access, cell->accesses) g_hash_table_add(provides, access);
  EACH_ITEM(Value, loss, cell->losses) g_hash_table_add(loses, loss);
  EACH_ITEM(Value, access, cell->accesses) {
    if (LLVMIsALoadInst(access) &&
        is_served_from_earlier(&(Availability){provides, loses, loops}, access))
      g_ptr_array_add(cell->rereads, access);
  }
}

static void check_promise(const Promise *promise, const GPtrArray *synchronising) {
  g_autoptr(GPtrArray) loops = find_loops(function_of(promise->pointer));
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  EACH_ITEM(Value, first, promise->accesses) {
    if (g_hash_table_contains(done, first)) continue;
    g_autoptr(GPtrArray) accesses = g_ptr_array_new(), losses = g_ptr_array_new(),
                         rereads = g_ptr_array_new();
    Cell cell = {.promise = promise, .accesses = accesses, .losses = losses, .rereads = rereads};
    find_cell(&cell, first);
    EACH_ITEM(Value, access, accesses) g_hash_table_add(done, access);
    find_rereads(&cell, loops);
    if (rereads->len) follow_cell(&cell, synchronising);
  }
}

void check_rereads(Checker *checker, GPtrArray *choices) {
  g_autoptr(GPtrArray) synchronising = g_ptr_array_new();
  EACH_ITEM(Value, instruction, checker->code) {
    if (may_synchronise(instruction)) g_ptr_array_add(synchronising, instruction);
  }
  if (!synchronising->len) return;
  g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  EACH_ITEM(Value, pointer, checker->code) {
    /* The promise of an outer function includes those of the functions that it calls. */
    if (!metadata_of(pointer, RESTRICT_METADATA) || g_hash_table_contains(covered, pointer))
      continue;
    g_autoptr(GPtrArray) accesses = g_ptr_array_new(), writers = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Promise promise = {pointer, accesses, writers, false, seen, known, choices};
    follow_uses(&promise, pointer, true);
    if (promise.escapes) continue;
    EACH_ITEM(Value, access, accesses) {
      for (Value step = accessed_pointer(access); step != pointer; step = operand(step, 0))
        g_hash_table_add(covered, step);
    }
    check_promise(&promise, synchronising);
  }
}

void use_kept_values(const GPtrArray *choices) {
  EACH_ITEM(Value, choice, choices) {
    Value fresh = operand(choice, 2), load = operand(fresh, 0);
    LLVMReplaceAllUsesWith(load, choice);
    LLVMSetOperand(fresh, 0, load);
  }
}
