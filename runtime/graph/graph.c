#include "runtime/graph/graph.h"
#include "runtime/core/capture.h"
#include <stdlib.h>

/* ---- Lists ---- */

bool nodes_has(const NodeList *list, const Node *node) {
  EACH_NODE(other, *list) if (other == node) return true;
  return false;
}

void nodes_merge(NodeList *list, Node *const *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!nodes_has(list, nodes[i])) ARRAY_APPEND(list, nodes[i]);
}

static void nodes_remove(NodeList *list, const Node *doomed) {
  size_t kept = 0;
  EACH_NODE(node, *list) if (node != doomed) list->items[kept++] = node;
  list->count = kept;
}

/* ---- Graphs ---- */

Graph *graph_new(void) { return handle_new(HANDLE_GRAPH, sizeof(Graph)); }

Node *graph_add(Graph *graph, Node *const *after, size_t count, Work work) {
  static uint64_t last_id;
  Node *node = handle_new(HANDLE_NODE, sizeof *node);
  *node = (Node){graph, graph->nodes.count, ++last_id, .work = work};
  for (size_t i = 0; i < count; i++) ARRAY_APPEND(&node->after, after[i]);
  ARRAY_APPEND(&graph->nodes, node);
  return node;
}

void node_set_work(Node *node, Work work) {
  if (work.type == cudaGraphNodeTypeKernel) {
    work.kernel.shape.cluster = node->work.kernel.shape.cluster;
    work.kernel.shape.is_cooperative = node->work.kernel.shape.is_cooperative;
  }
  work_clear(&node->work);
  node->work = work;
}

static void add_condition(Graph *graph, Condition given) {
  Condition *condition = emu_alloc(sizeof *condition);
  *condition = given;
  condition->next = graph->conditions;
  graph->conditions = condition;
}

Graph *graph_copy(const Graph *graph) {
  Graph *copy = graph_new();
  copy->is_nested = graph->is_nested;
  graph_share_objects(copy, graph);
  EACH_NODE(node, graph->nodes) {
    Node *twin = graph_add(copy, NULL, 0, work_copy(&node->work));
    twin->source_id = node->id;
    node_copy_attributes(twin, node);
  }
  EACH_NODE(node, graph->nodes) {
    EACH_NODE(earlier, node->after)
    ARRAY_APPEND(&copy->nodes.items[node->index]->after, copy->nodes.items[earlier->index]);
  }
  for (const Condition *condition = graph->conditions; condition; condition = condition->next) {
    pooled_hold(condition->value);
    add_condition(copy, *condition);
  }
  return copy;
}

static void free_node(Node *node) {
  handle_forget(HANDLE_NODE, node);
  work_clear(&node->work);
  ARRAY_CLEAR(&node->after);
  free(node->attributes);
  free(node);
}

void graph_free(Graph *graph) {
  handle_forget(HANDLE_GRAPH, graph);
  graph_release_objects(graph);
  EACH_NODE(node, graph->nodes) free_node(node);
  for (Condition *condition; (condition = graph->conditions); free(condition)) {
    graph->conditions = condition->next;
    pooled_drop(condition->value);
  }
  ARRAY_CLEAR(&graph->nodes);
  ARRAY_CLEAR(&graph->order);
  free(graph);
}

Node *graph_find_copy(const Graph *graph, const Node *source) {
  EACH_NODE(node, graph->nodes) {
    Node *found = node->source_id == source->id ? node : NULL;
    for (size_t i = 0; i < node->work.graph_count && !found; i++)
      found = graph_find_copy(node->work.graphs[i], source);
    if (found) return found;
  }
  return NULL;
}

cudaError_t graph_check_copyable(const Graph *graph) {
  EACH_NODE(node, graph->nodes) {
    REQUIRE(!node->work.memory, cudaErrorNotSupported,
            "a graph with memory nodes or conditions cannot be copied");
  }
  return cudaSuccess;
}

cudaError_t graph_check_members(const Graph *graph, Node *const *nodes, size_t count) {
  TRY(handle_check(HANDLE_GRAPH, graph));
  REQUIRE(nodes || !count, cudaErrorInvalidValue, "the list of nodes is null");
  for (size_t i = 0; i < count; i++) {
    TRY(handle_check(HANDLE_NODE, nodes[i]));
    REQUIRE(nodes[i]->graph == graph, cudaErrorInvalidValue, "a node is of another graph");
  }
  return cudaSuccess;
}

/* ---- The calls ---- */

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  API_ENTER();
  REQUIRE_POINTER(graph);
  REQUIRE_FLAGS(flags, 0);
  *graph = graph_new();
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(clone);
  TRY(handle_check(HANDLE_GRAPH, graph));
  TRY(graph_check_copyable(graph));
  *clone = graph_copy(graph);
  (*clone)->is_nested = false;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_GRAPH, graph));
  REQUIRE(!graph->is_nested, cudaErrorInvalidValue, "the graph belongs to a node of another");
  TRY(capture_check_unused(graph));
  graph_free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t doomed) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_NODE, doomed));
  Graph *graph = doomed->graph;
  TRY(capture_check_unused(graph));
  nodes_remove(&graph->nodes, doomed);
  EACH_NODE(node, graph->nodes) {
    node->index -= node->index > doomed->index;
    nodes_remove(&node->after, doomed);
  }
  free_node(doomed);
  return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count) {
  GRAPH_BEGIN();
  TRY(graph_check_members(graph, from, count));
  TRY(graph_check_members(graph, to, count));
  for (size_t i = 0; i < count; i++) {
    REQUIRE(from[i] != to[i], cudaErrorInvalidValue, "a node cannot wait for itself");
    REQUIRE(!nodes_has(&to[i]->after, from[i]), cudaErrorInvalidValue, "the edge exists already");
    ARRAY_APPEND(&to[i]->after, from[i]);
    if (to[i]->work.type == cudaGraphNodeTypeKernel)
      to[i]->work.kernel.shape.starts_early =
          edges && edges[i].type == cudaGraphDependencyTypeProgrammatic;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count) {
  GRAPH_BEGIN();
  (void)edges;
  TRY(graph_check_members(graph, from, count));
  TRY(graph_check_members(graph, to, count));
  for (size_t i = 0; i < count; i++) {
    REQUIRE(nodes_has(&to[i]->after, from[i]), cudaErrorInvalidValue, "there is no such edge");
    nodes_remove(&to[i]->after, from[i]);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  GRAPH_BEGIN();
  Condition condition = {.has_default = flags, .default_value = value};
  REQUIRE_POINTER(handle);
  REQUIRE_FLAGS(flags, cudaGraphCondAssignDefault);
  TRY(handle_check(HANDLE_GRAPH, graph));
  TRY(pooled_new_for_graph(sizeof value, true, &condition.value));
  add_condition(graph, condition);
  *handle = (uintptr_t)condition.value->region->fast.base;
  return cudaSuccess;
}
