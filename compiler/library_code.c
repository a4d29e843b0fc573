#include "compiler/library_code.h"
#include "compiler/ir/pointers.h"
#include "cuemu/primitives.h"

#define SPARED_TAG "cuemu-spared"

/* In instructions. A kernel that only applies the user's function stays below the first. */
enum { SMALLEST_SPARED = 600, LARGEST_REPEATED = 100 };

static bool lies_in(LLVMMetadataRef location, const char *part_of_path) {
  CuemuSite site = site_at(location);
  return site.file && site.flags & SITE_LIBRARY && strstr(site.file->path, part_of_path);
}

/* ---- Values that pass from block to block ----
 *
 * CUB compacts an array in place by having each block write only after it has seen the counts of
 * those before it, which they publish after they have read. No fence says so. */

static bool compacts(Value kernel) {
  return g_regex_match_simple("DeviceSelectSweep|UniqueAgent|UniqueByKey", name_of(kernel), 0, 0);
}

static bool is_in_look_back(Value instruction) {
  for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction); location;
       location = LLVMDILocationGetInlinedAt(location))
    if (lies_in(location, "/cub/agent/single_pass_scan_operators.")) return true;
  return false;
}

/* Each lane reads the count of another block, and the first one publishes for them all. */
static void order_look_back(Value call) {
  if (calls(call, "__cuemu_warp") && operand(call, 0) == i32(CUEMU_VOTE_ANY) &&
      is_in_look_back(call)) {
    build_before(call);
    CALL(I64, "__cuemu_warp", i32(CUEMU_WARP_SYNC), operand(call, 1), i64(0), i32(0), i32(32));
  }
  if (!calls(call, "__cuemu_atomic") || !is_in_look_back(call) ||
      !LLVMIsAConstantInt(operand(call, 3)) || operand(call, 4) != i32(CUEMU_RELAXED))
    return;
  unsigned op = CUEMU_ATOMIC_OP(LLVMConstIntGetZExtValue(operand(call, 3)));
  if (op == CUEMU_ATOMIC_LOAD || op == CUEMU_ATOMIC_STORE)
    LLVMSetOperand(call, 4, i32(op == CUEMU_ATOMIC_LOAD ? CUEMU_ACQUIRE : CUEMU_RELEASE));
}

/* ---- Objects that move as words ----
 *
 * CUB loads and stores any type as integers, padding and all. As copies those keep track of which
 * bytes were ever written. */

static bool is_word_access(Value access) {
  return accessed_pointer(access) && !LLVMGetVolatile(access) && !mark_of(access, UNCHECKED_MARK);
}

static bool is_cubs_move(Value access) {
  return lies_in(LLVMInstructionGetDebugLoc(access), "/cub/thread/thread_load.") ||
         lies_in(LLVMInstructionGetDebugLoc(access), "/cub/thread/thread_store.");
}

static void move_as_bytes(Value store) {
  Value load = LLVMIsALoadInst(operand(store, 0));
  if (!load || !is_kind(load, LLVMIntegerTypeKind) || !is_word_access(load) ||
      !is_word_access(store) || !(is_cubs_move(load) || is_cubs_move(store)) ||
      LLVMGetNextUse(LLVMGetFirstUse(load)))
    return;
  uint64_t bytes = size_of(LLVMTypeOf(load));
  Value word = build_alloca(function_of(store), LLVMArrayType(I8, bytes), bytes, "word");
  build_before(load);
  LLVMBuildMemCpy(builder, word, 1, operand(load, 0), LLVMGetAlignment(load), i64(bytes));
  build_before(store);
  LLVMBuildMemCpy(builder, operand(store, 1), LLVMGetAlignment(store), word, 1, i64(bytes));
  replace_instruction(store, NULL);
  replace_instruction(load, NULL);
}

/* ---- Time to compile ---- */

static void add_callees(GHashTable *reached, Value function) {
  if (LLVMIsDeclaration(function) || !g_hash_table_add(reached, function)) return;
  EACH_INSTRUCTION(instruction, function) {
    if (callee_of(instruction)) add_callees(reached, callee_of(instruction));
  }
}

static bool is_in_library(Value function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  return subprogram &&
         site_at(LLVMDIBuilderCreateDebugLocation(context, 1, 0, subprogram, NULL)).flags &
             SITE_LIBRARY;
}

static bool is_large(Value kernel) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  add_callees(reached, kernel);
  size_t size = 0;
  EACH_FUNCTION(function, LLVMGetGlobalParent(kernel)) {
    if (!g_hash_table_contains(reached, function)) continue;
    EACH_INSTRUCTION(instruction, function) size++;
  }
  return size >= SMALLEST_SPARED;
}

/* The functions that only the large kernels of libraries reach. */
static GHashTable *library_functions(const Program *program) {
  g_autoptr(GHashTable) by_others = g_hash_table_new(NULL, NULL);
  GHashTable *by_libraries = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, program->module) {
    if (program_kernel(program, function))
      add_callees(is_in_library(function) && is_large(function) ? by_libraries : by_others,
                  function);
  }
  EACH_FUNCTION(function, program->module) {
    if (g_hash_table_contains(by_others, function)) g_hash_table_remove(by_libraries, function);
  }
  return by_libraries;
}

/* Decides bottom up. Returns what a call will cost. */
static size_t limit_inlining(Value function, GHashTable *libraries, GHashTable *costs) {
  void *known;
  if (LLVMIsDeclaration(function)) return 1;
  if (g_hash_table_lookup_extended(costs, function, NULL, &known)) return GPOINTER_TO_SIZE(known);
  g_hash_table_insert(costs, function, NULL);
  size_t size = 0, calls = 0;
  EACH_INSTRUCTION(instruction, function) {
    size += callee_of(instruction)
                ? limit_inlining(callee_of(instruction), libraries, costs)
                : !accessed_pointer(instruction) && !LLVMIsAAllocaInst(instruction);
  }
  EACH_USE(use, function) calls++;
  if (calls > 1 && size > LARGEST_REPEATED && g_hash_table_contains(libraries, function) &&
      is_in_library(function)) {
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    size = 1;
  }
  g_hash_table_insert(costs, function, GSIZE_TO_POINTER(size));
  return size;
}

void keep_library_calls(Program *program) {
  g_autoptr(GHashTable) libraries = library_functions(program);
  g_autoptr(GHashTable) costs = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, program->module) limit_inlining(function, libraries, costs);
}

void adapt_library_code(Program *program) {
  g_autoptr(GHashTable) libraries = library_functions(program);
  g_autoptr(GHashTable) compacting = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    if (program_kernel(program, function) && compacts(function)) add_callees(compacting, function);
  }
  EACH_ITEM(Value, function, functions) {
    g_autoptr(GPtrArray) code = g_ptr_array_new();
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    EACH_INSTRUCTION(instruction, function) {
      g_ptr_array_add(LLVMIsAStoreInst(instruction) ? stores : code, instruction);
    }
    if (g_hash_table_contains(compacting, function)) {
      EACH_ITEM(Value, instruction, code) order_look_back(instruction);
    }
    EACH_ITEM(Value, store, stores) move_as_bytes(store);
    if (g_hash_table_contains(libraries, function)) set_function_tag(function, SPARED_TAG, "");
  }
}

/* These kernels spend their time in the machine, so more would double the time to compile a sort
 * and not make it faster. */
void spare_library_code(Module module) {
  bool any = false;
  EACH_FUNCTION(function, module) any |= function_tag(function, SPARED_TAG) != NULL;
  if (!any) return;
  module_run_passes(module, "always-inline,globaldce,function(sroa,early-cse,simplifycfg,"
                            "instcombine<no-verify-fixpoint>,adce)");
  EACH_FUNCTION(function, module) {
    if (!function_tag(function, SPARED_TAG)) continue;
    remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    add_function_attribute(function, "noinline");
    add_function_attribute(function, "optnone");
  }
}
