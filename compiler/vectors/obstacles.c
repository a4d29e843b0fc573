/* Finds the reasons why a kernel cannot run as vectors, and has to use the plain engine. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

/* ---- Instructions ---- */

static const char *unsupported_call(Value call) {
  /* The two families are pure computations, although they take pointers. */
  static const char *const known[] = {"__cuemu_activemask", "__cuemu_atomic", "__cuemu_fence",
                                      "__cuemu_exit_thread"},
                           *const families[] = {"__cuemu_mma_", "__cuemu_texture_"};
  Value callee = callee_of(call);
  if (!callee || !LLVMIsDeclaration(callee)) return "it calls through a pointer";
  const char *name = name_of(callee);
  if (is_barrier(call) || is_warp_operation(call))
    return LLVMIsAConstantInt(operand(call, 0)) ? NULL : "it chooses how to wait at run time";
  if (g_str_has_prefix(name, "llvm.") || strcmp(name, FAST_ABORT) == 0) return NULL;
  if (!g_str_has_prefix(name, "__cuemu_"))
    return g_str_has_prefix(name, "cuemu.") ? "it calls through a pointer" : NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (strcmp(name, known[i]) == 0) return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
    if (g_str_has_prefix(name, families[i])) return NULL;
  if (is_pure(callee) && input_count(call) && !calls(call, "__cuemu_register")) return NULL;
  if (calls(call, "__cuemu_vprintf"))
    return "it prints, and the threads' lines have to stay in order";
  return g_strdup_printf("it uses '%s', which needs a running thread", name + strlen("__cuemu_"));
}

static bool fits_a_lane(Value value) {
  Type type = LLVMTypeOf(value);
  return !is_aggregate(type) && LLVMGetTypeKind(type) != LLVMVectorTypeKind;
}

const char *find_unsupported(const Analysis *analysis) {
  EACH_INSTRUCTION(instruction, analysis->thread) {
    const char *obstacle = LLVMIsACallInst(instruction) ? unsupported_call(instruction) : NULL;
    if (obstacle) return obstacle;
    bool fits = fits_a_lane(instruction);
    for (unsigned i = 0; i < input_count(instruction); i++)
      fits &= fits_a_lane(operand(instruction, i));
    if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(operand(instruction, 0)))
      return "it calls alloca";
    if (!fits) return "it computes with whole structs or vectors";
  }
  return NULL;
}

/* ---- Spins ----
 *
 * A group runs until its next barrier, so a loop must not wait for another thread. */

typedef struct {
  const Analysis *analysis;
  const Node *header;
  GHashTable *seen;
  bool has_fence;
} Search;

static const Node *node_at(const Analysis *analysis, unsigned order) {
  return analysis->flow.nodes->pdata[order];
}
#define EACH_NODE_OF_LOOP(node, analysis, header)                                                  \
  for (const Node *node = (header); node;                                                          \
       node = node == (header)->latch ? NULL : node_at(analysis, node->order + 1))

static bool is_rooted_in(const Analysis *analysis, Value load, unsigned argument) {
  return pointer_root(operand(load, 0)) == thread_argument(analysis, argument);
}

static bool is_poll(const Analysis *analysis, Value instruction) {
  if (is_atomic(instruction)) return LLVMGetFirstUse(instruction);
  return LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction) &&
         !is_rooted_in(analysis, instruction, ARGUMENT_LOCALS);
}

static bool depends_on_poll(Search *search, Value value);

static bool some_branch_depends_on_poll(Search *search) {
  EACH_NODE_OF_LOOP(node, search->analysis, search->header) {
    if (node_condition(node) && depends_on_poll(search, node_condition(node))) return true;
  }
  return false;
}

static bool depends_on_poll(Search *search, Value value) {
  const Analysis *analysis = search->analysis;
  const Node *node = LLVMIsAInstruction(value) ? flow_node_of(&analysis->flow, value) : NULL;
  if (!node || !node_is_in_loop(node, search->header) || !g_hash_table_add(search->seen, value))
    return false;
  if (is_poll(analysis, value)) return true;
  /* One thread may poll, and tell the others through memory. */
  if (LLVMIsALoadInst(value) &&
      (search->has_fence || is_rooted_in(analysis, value, ARGUMENT_SHARED) ||
       is_rooted_in(analysis, value, ARGUMENT_LOCALS)))
    return true;
  if (LLVMIsAPHINode(value) && node != search->header && some_branch_depends_on_poll(search))
    return true;
  for (unsigned i = 0; i < operand_count(value); i++)
    if (depends_on_poll(search, operand(value, i))) return true;
  return false;
}

/* Whether `result` comes from an atomicCAS that expects `expected`, which is its own last result.
 */
static bool is_retried_exchange(const Node *header, Value result, Value expected) {
  if (!is_atomic(result) || !LLVMIsAConstantInt(operand(result, 3)) ||
      CUEMU_ATOMIC_OP(constant_operand(result, 3)) != CUEMU_ATOMIC_CAS ||
      without_casts(operand(result, 2)) != expected || !LLVMIsAPHINode(expected) ||
      LLVMGetInstructionParent(expected) != header->block)
    return false;
  unsigned again = LLVMGetIncomingBlock(expected, 0) == header->latch->block ? 0 : 1;
  return without_casts(operand(expected, again)) == result;
}

/* Whether the node ends an atomicCAS retry loop. Such a loop repeats only when another thread has
 * made progress, so it never waits. */
static bool ends_on_exchange(const Node *header, const Node *node) {
  Value test = node_condition(node);
  if (!test || !LLVMIsAICmpInst(test) || !node_dominates(node, header->latch)) return false;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  if (predicate != LLVMIntEQ && predicate != LLVMIntNE) return false;
  Value a = without_casts(operand(test, 0)), b = without_casts(operand(test, 1));
  return !node_is_in_loop(node->successors[predicate == LLVMIntNE], header) &&
         (is_retried_exchange(header, a, b) || is_retried_exchange(header, b, a));
}

static bool is_exiting(const Node *node, const Node *header) {
  return node->successor_count == 2 && !(node_is_in_loop(node->successors[0], header) &&
                                         node_is_in_loop(node->successors[1], header));
}

static bool may_spin(const Analysis *analysis, const Node *header) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  Search search = {analysis, header, seen, false};
  bool polls = false, ends = false;
  EACH_NODE_OF_LOOP(node, analysis, header) {
    if (ends_on_exchange(header, node)) return false;
    ends |= is_exiting(node, header);
    EACH_IN_BLOCK(instruction, node->block) {
      polls |= is_poll(analysis, instruction);
      search.has_fence |= calls(instruction, "__cuemu_fence");
    }
  }
  if (!ends) return true;
  if (!polls && !search.has_fence) return false;
  EACH_NODE_OF_LOOP(node, analysis, header) {
    if (!is_exiting(node, header)) continue;
    if (node_dominates(node, header->latch) ? depends_on_poll(&search, node_condition(node))
                                            : some_branch_depends_on_poll(&search))
      return true;
  }
  return false;
}

const char *find_spin(const Analysis *analysis) {
  EACH_ITEM(const Node *, node, analysis->flow.nodes) {
    if (node->latch && may_spin(analysis, node))
      return "one of its loops may wait for another thread";
  }
  return NULL;
}

/* ---- Divergent warp operations ----
 *
 * In vector code, a warp operation involves only the lanes that are active at it. That is correct
 * unless other lanes of the warp, waiting at a later node or in another group, are on their way to
 * an operation that should meet this one. */

/* An operation whose mask comes from __activemask names only lanes that are present, so it waits
 * for none. */
static bool waits_for_lanes(Value instruction) {
  return is_warp_operation(instruction) && !calls(operand(instruction, 1), "__cuemu_activemask");
}

/* Lanes meet at any two barriers, and at warp operations of one kind whose masks are equal. */
static bool may_meet(Value instruction, Value meeting) {
  if (is_barrier(meeting)) return is_barrier(instruction);
  if (!is_warp_operation(instruction) || operand(instruction, 0) != operand(meeting, 0))
    return false;
  Value mask = operand(instruction, 1), other = operand(meeting, 1);
  return waits_for_lanes(instruction) &&
         (mask == other || !LLVMIsAConstant(mask) || !LLVMIsAConstant(other));
}

/* Sets `leads` for the nodes from which `node` can be reached without passing a barrier. */
static void find_nodes_leading_to(const Node *node, bool *leads) {
  if (leads[node->order]) return;
  leads[node->order] = true;
  EACH_ITEM(const Node *, before, node->predecessors) {
    if (!has_barrier(before)) find_nodes_leading_to(before, leads);
  }
}

static bool starts_with(const Node *node, Value meeting) {
  EACH_IN_BLOCK(instruction, node->block) {
    if (may_meet(instruction, meeting) || is_barrier(instruction))
      return may_meet(instruction, meeting);
  }
  return false;
}

static bool meets_while_divergent(const Analysis *analysis, Value meeting) {
  GPtrArray *nodes = analysis->flow.nodes;
  g_autofree bool *leads = g_new0(bool, nodes->len);
  g_autofree bool *is_join = g_new0(bool, nodes->len);
  g_autofree bool *is_divergent = g_new0(bool, nodes->len);
  EACH_ITEM(const Node *, node, nodes) {
    if (starts_with(node, meeting)) find_nodes_leading_to(node, leads);
  }
  EACH_ITEM(const Node *, node, nodes) {
    if (node_condition(node) && !is_uniform(analysis, node_condition(node)))
      flow_diverge(&analysis->flow, node, leads, (Divergence){is_join, is_divergent});
  }
  return is_divergent[flow_node_of(&analysis->flow, meeting)->order];
}

const char *find_divergent_meeting(const Analysis *analysis) {
  /* With checks, the block is given up if that really happens. */
  if (!analysis->abi.needs_warps || analysis->is_checked) return NULL;
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (!flow_node_of(&analysis->flow, instruction)->is_divergent) continue;
    if (waits_for_lanes(instruction) && meets_while_divergent(analysis, instruction))
      return "the lanes of a warp may meet at different warp operations";
    if (is_barrier(instruction) && meets_while_divergent(analysis, instruction))
      return "the lanes of a warp may reach different barriers";
  }
  return NULL;
}
