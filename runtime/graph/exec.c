/* Making and updating executable graphs. */
#include "runtime/core/capture.h"
#include "runtime/graph/graph.h"
#include <stdlib.h>

typedef enum { UNSEEN, ON_PATH, PLACED } Visit;

/* Appends the node to the graph's topological order, after its dependencies. Returns false if the
 * graph has a cycle. */
static bool place(Node *node, Visit *visits) {
  if (visits[node->index] != UNSEEN) return visits[node->index] == PLACED;
  visits[node->index] = ON_PATH;
  EACH_NODE(earlier, node->after) if (!place(earlier, visits)) return false;
  visits[node->index] = PLACED;
  ARRAY_APPEND(&node->graph->order, node);
  return true;
}

static bool put_in_order(Graph *graph) {
  Visit *visits = emu_alloc((graph->nodes.count + 1) * sizeof *visits);
  bool is_acyclic = true;
  EACH_NODE(node, graph->nodes) {
    is_acyclic = is_acyclic && place(node, visits);
    for (size_t i = 0; i < node->work.graph_count; i++)
      is_acyclic &= put_in_order(node->work.graphs[i]);
  }
  free(visits);
  return is_acyclic;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(exec);
  TRY(handle_check(HANDLE_GRAPH, graph));
  TRY(capture_check_unsafe_call());
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    emu_fail("%s: launching graphs from device code is not supported", api_call.name);
  REQUIRE_FLAGS(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
                           cudaGraphInstantiateFlagUseNodePriority);
  Graph *copy = graph_copy(graph);
  if (!put_in_order(copy)) {
    graph_free(copy);
    return api_fail(cudaErrorInvalidValue, "the graph has a cycle");
  }
  *exec = handle_new(HANDLE_EXEC, sizeof **exec);
  **exec = (Exec){copy, .flags = flags & ~cudaGraphInstantiateFlagUpload};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags) {
  API_BEGIN();
  return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *given) {
  API_BEGIN();
  REQUIRE_POINTER(given);
  cudaError_t code = cudaGraphInstantiate(exec, graph, given->flags);
  given->errNode_out = NULL;
  given->result_out = code == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return code;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(flags);
  TRY(handle_check(HANDLE_EXEC, exec));
  *flags = exec->flags;
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t handle) {
  GRAPH_BEGIN();
  Stream *stream;
  TRY(handle_check(HANDLE_EXEC, exec));
  return stream_find(handle, &stream);
}

/* A kernel that has not finished may still write a conditional handle, so wait for it before that
 * memory is freed. */
static void let_go_of_conditions(Exec *exec) {
  if (exec->graph->conditions) frontier_await(&exec->latest);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_EXEC, exec));
  handle_forget(HANDLE_EXEC, exec);
  let_go_of_conditions(exec);
  graph_free(exec->graph);
  frontier_clear(&exec->latest);
  free(exec);
  return cudaSuccess;
}

/* ---- Updates ---- */

static bool has_same_edges(const Node *a, const Node *b) {
  if (a->after.count != b->after.count) return false;
  EACH_NODE(earlier, a->after)
  if (!nodes_has(&b->after, b->graph->nodes.items[earlier->index])) return false;
  return true;
}

static cudaGraphExecUpdateResultInfo compare_graphs(const Graph *old, const Graph *new);

static cudaGraphExecUpdateResult compare_work(const Work *old, const Work *new) {
  if (old->type != new->type) return cudaGraphExecUpdateErrorNodeTypeChanged;
  if (old->graph_count != new->graph_count) return cudaGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < old->graph_count; i++)
    TRY(compare_graphs(old->graphs[i], new->graphs[i]).result);
  return cudaGraphExecUpdateSuccess;
}

/* The nodes of the two graphs are paired in the order of their creation. */
static cudaGraphExecUpdateResultInfo compare_graphs(const Graph *old, const Graph *new) {
  if (old->nodes.count != new->nodes.count)
    return (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateErrorTopologyChanged, NULL, NULL};
  EACH_NODE(node, new->nodes) {
    const Node *partner = old->nodes.items[node->index];
    cudaGraphExecUpdateResult result = has_same_edges(node, partner)
                                           ? compare_work(&partner->work, &node->work)
                                           : cudaGraphExecUpdateErrorTopologyChanged;
    if (result != cudaGraphExecUpdateSuccess)
      return (cudaGraphExecUpdateResultInfo){result, node, NULL};
  }
  return (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateSuccess, NULL, NULL};
}

static void inherit(Graph *new, const Graph *old);

static void inherit_within(Work *new, const Work *old) {
  for (size_t i = 0; i < new->graph_count; i++) inherit(new->graphs[i], old->graphs[i]);
}

/* After an update, the program still refers to nodes by the handles of the graph that it first
 * instantiated. */
static void inherit(Graph *new, const Graph *old) {
  EACH_NODE(node, new->nodes) {
    const Node *partner = old->nodes.items[node->index];
    node->source_id = partner->source_id;
    node->is_disabled = partner->is_disabled;
    inherit_within(&node->work, &partner->work);
  }
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(outcome);
  *outcome = (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateError, NULL, NULL};
  TRY(handle_check(HANDLE_EXEC, exec));
  TRY(handle_check(HANDLE_GRAPH, graph));
  *outcome = compare_graphs(exec->graph, graph);
  if (outcome->result != cudaGraphExecUpdateSuccess) {
    /* A program may check `outcome` instead of the returned code, so do not warn. */
    api_call.site = NULL;
    return api_fail(cudaErrorGraphExecUpdateFailure, "the graphs differ in structure");
  }
  Graph *copy = graph_copy(graph);
  put_in_order(copy);
  inherit(copy, exec->graph);
  let_go_of_conditions(exec);
  graph_free(exec->graph);
  exec->graph = copy;
  return cudaSuccess;
}

cudaError_t exec_set_work(Exec *exec, const Node *source, Work work) {
  Node *node = graph_find_copy(exec->graph, source);
  if (!node || work.memory || compare_work(&node->work, &work) != cudaGraphExecUpdateSuccess) {
    work_clear(&work);
    return api_fail(cudaErrorInvalidValue,
                    "the executable graph has no such node, or it cannot change in this way");
  }
  inherit_within(&work, &node->work);
  for (size_t i = 0; i < work.graph_count; i++) put_in_order(work.graphs[i]);
  node_set_work(node, work);
  return cudaSuccess;
}

static cudaError_t find_switchable(Exec *exec, Node *source, Node **node) {
  TRY(handle_check(HANDLE_EXEC, exec));
  TRY(handle_check(HANDLE_NODE, source));
  *node = graph_find_copy(exec->graph, source);
  REQUIRE(*node && (*node)->work.type <= cudaGraphNodeTypeMemset, cudaErrorInvalidValue,
          "the node is no kernel, copy or memset of this executable graph");
  return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t source,
                                    unsigned is_enabled) {
  GRAPH_BEGIN();
  Node *node;
  TRY(find_switchable(exec, source, &node));
  node->is_disabled = !is_enabled;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t source,
                                    unsigned *is_enabled) {
  GRAPH_BEGIN();
  Node *node;
  REQUIRE_POINTER(is_enabled);
  TRY(find_switchable(exec, source, &node));
  *is_enabled = !node->is_disabled;
  return cudaSuccess;
}
