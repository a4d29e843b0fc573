/* Finds the accesses to shared memory that cannot race: reads of an array that nothing changes
 * between the barriers around them, and atomics on one that nothing else touches there.
 *
 * A block is given up unless all its threads go on from one barrier. So the accesses of an epoch
 * all lie between one barrier and those that follow it. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/requests.h"

enum { ANY_ARRAY = -1 };

static bool may_be_shared(Value request) {
  return is_access_request(request) && constant_operand(request, REQUEST_KIND) <= GROUP_UPDATE &&
         (calls(request, "request_shared") || constant_operand(request, REQUEST_VIEW) == NO_VIEW);
}

static int array_of(const Analysis *analysis, Value request) {
  Value origin = operand(request, REQUEST_ORIGIN),
        shared = thread_argument(analysis, ARGUMENT_SHARED);
  int64_t offset;
  bool is_known = calls(request, "request_shared") && pointer_base(origin) == shared &&
                  pointer_constant_offset(origin, shared, &offset);
  return is_known ? (int)offset : ANY_ARRAY;
}

static void collect_epoch(Value from, GPtrArray *requests, GHashTable *seen) {
  for (Value at = from; !is_barrier(at); at = LLVMGetNextInstruction(at)) {
    if (may_be_shared(at)) g_ptr_array_add(requests, at);
    if (!LLVMIsATerminatorInst(at)) continue;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(at); i++)
      if (g_hash_table_add(seen, LLVMGetSuccessor(at, i)))
        collect_epoch(LLVMGetFirstInstruction(LLVMGetSuccessor(at, i)), requests, seen);
    return;
  }
}

static unsigned kinds_on(GHashTable *kinds, int array) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(kinds, GINT_TO_POINTER(array)));
}

static void find_conflicts(const Analysis *analysis, Value start, GHashTable *unstable) {
  g_autoptr(GPtrArray) requests = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL), kinds = g_hash_table_new(NULL, NULL);
  collect_epoch(start, requests, seen);
  unsigned all_kinds = 0;
  EACH_ITEM(Value, request, requests) {
    int array = array_of(analysis, request);
    unsigned kind = 1U << constant_operand(request, REQUEST_KIND);
    g_hash_table_insert(kinds, GINT_TO_POINTER(array),
                        GUINT_TO_POINTER(kinds_on(kinds, array) | kind));
    all_kinds |= kind;
  }
  EACH_ITEM(Value, request, requests) {
    int array = array_of(analysis, request);
    unsigned found =
        array == ANY_ARRAY ? all_kinds : kinds_on(kinds, array) | kinds_on(kinds, ANY_ARRAY);
    if (found != 1U << GROUP_READ && found != 1U << GROUP_UPDATE)
      g_hash_table_add(unstable, request);
  }
}

void find_stable_accesses(const Analysis *analysis) {
  g_autoptr(GHashTable) unstable = g_hash_table_new(NULL, NULL);
  find_conflicts(analysis, first_instruction(analysis->thread), unstable);
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (is_barrier(instruction))
      find_conflicts(analysis, LLVMGetNextInstruction(instruction), unstable);
  }
  EACH_INSTRUCTION(request, analysis->thread) {
    if (calls(request, "request_shared") && !g_hash_table_contains(unstable, request))
      LLVMSetOperand(request, REQUEST_KIND, i32(GROUP_STABLE));
  }
}
