/* What a program can ask about a graph. */
#include "runtime/graph/graph.h"
#include "runtime/memory/memory.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Returns a list as CUDA does. A null array asks only for the count, and an array that is too long
 * is padded with nulls. */
static cudaError_t hand_out(const NodeList *list, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges,
                            size_t *count) {
  REQUIRE_POINTER(count);
  for (size_t i = 0; nodes && i < *count; i++) nodes[i] = i < list->count ? list->items[i] : NULL;
  if (nodes && edges) memset(edges, 0, *count * sizeof *edges);
  *count = nodes ? smaller(*count, list->count) : list->count;
  return cudaSuccess;
}

static cudaError_t hand_over(NodeList list, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges,
                             size_t *count) {
  cudaError_t code = hand_out(&list, nodes, edges, count);
  ARRAY_CLEAR(&list);
  return code;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_GRAPH, graph));
  return hand_out(&graph->nodes, nodes, NULL, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_GRAPH, graph));
  NodeList roots = {0};
  EACH_NODE(node, graph->nodes) if (!node->after.count) ARRAY_APPEND(&roots, node);
  return hand_over(roots, nodes, NULL, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(count);
  REQUIRE(!from == !to, cudaErrorInvalidValue, "only one of the two lists is null");
  TRY(handle_check(HANDLE_GRAPH, graph));
  NodeList starts = {0}, ends = {0};
  EACH_NODE(node, graph->nodes) {
    EACH_NODE(earlier, node->after) {
      ARRAY_APPEND(&starts, earlier);
      ARRAY_APPEND(&ends, node);
    }
  }
  size_t capacity = from ? *count : 0;
  hand_over(starts, from, NULL, &capacity);
  return hand_over(ends, to, edges, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_NODE, node));
  return hand_out(&node->after, nodes, edges, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_NODE, node));
  NodeList later = {0};
  EACH_NODE(other, node->graph->nodes)
  if (nodes_has(&other->after, node)) ARRAY_APPEND(&later, other);
  return hand_over(later, nodes, edges, count);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(found);
  TRY(handle_check(HANDLE_NODE, original));
  TRY(handle_check(HANDLE_GRAPH, clone));
  *found = graph_find_copy(clone, original);
  REQUIRE(*found, cudaErrorInvalidValue, "the graph has no copy of that node");
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(type);
  TRY(handle_check(HANDLE_NODE, node));
  *type = node->work.type;
  return cudaSuccess;
}

/* ---- What a node does ---- */

static cudaKernelNodeParams kernel_of(const KernelCall *call) {
  if (!call->function)
    emu_fail("%s: cuemu does not support the parameters of a library's node", api_call.name);
  return (cudaKernelNodeParams){(void *)call->function->handle, call->shape.grid, call->shape.block,
                                call->shape.shared_bytes,       call->arguments,  NULL};
}

static cudaPitchedPtr side_of(const void *start, Pitch pitch, size_t width) {
  return (cudaPitchedPtr){(void *)start, pitch.row, width, pitch.row ? pitch.layer / pitch.row : 0};
}

static cudaMemcpy3DParms copy_of(const Transfer *copy) {
  return (cudaMemcpy3DParms){
      .srcPtr = side_of(copy->from, copy->from_pitch, copy->bytes),
      .dstPtr = side_of(copy->to, copy->to_pitch, copy->bytes),
      .extent = {copy->bytes, larger(1, copy->rows), larger(1, copy->layers)},
      .kind = copy->kind};
}

static cudaMemsetParams memset_of(const Transfer *fill) {
  return (cudaMemsetParams){fill->to,
                            fill->to_pitch.row,
                            fill->value,
                            fill->fill_size,
                            fill->bytes / fill->fill_size,
                            larger(1, fill->rows)};
}

static cudaMemAllocNodeParams allocation_of(const Region *region) {
  cudaMemPoolProps pool = {cudaMemAllocationTypePinned,
                           .location = {cudaMemLocationTypeDevice, region_device(region)}};
  return (cudaMemAllocNodeParams){pool, NULL, 0, region->size, region->fast.base};
}

#define GETTER(function, kind, Type, value)                                                        \
  cudaError_t function(cudaGraphNode_t node, Type *result) {                                       \
    GRAPH_BEGIN();                                                                                 \
    REQUIRE_POINTER(result);                                                                       \
    TRY(handle_check(HANDLE_NODE, node));                                                          \
    Work *work = &node->work;                                                                      \
    REQUIRE(work->type == cudaGraphNodeType##kind, cudaErrorInvalidValue,                          \
            "the node is of another type");                                                        \
    *(__typeof__(value) *)result = value;                                                          \
    return cudaSuccess;                                                                            \
  }
GETTER(cudaGraphKernelNodeGetParams, Kernel, cudaKernelNodeParams, kernel_of(&work->kernel))
GETTER(cudaGraphMemcpyNodeGetParams, Memcpy, cudaMemcpy3DParms, copy_of(&work->transfer))
GETTER(cudaGraphMemsetNodeGetParams, Memset, cudaMemsetParams, memset_of(&work->transfer))
GETTER(cudaGraphHostNodeGetParams, Host, cudaHostNodeParams, work->host)
GETTER(cudaGraphChildGraphNodeGetGraph, Graph, cudaGraph_t, work->graphs[0])
GETTER(cudaGraphEventRecordNodeGetEvent, EventRecord, cudaEvent_t, work->event)
GETTER(cudaGraphEventWaitNodeGetEvent, WaitEvent, cudaEvent_t, work->event)
GETTER(cudaGraphMemAllocNodeGetParams, MemAlloc, cudaMemAllocNodeParams,
       allocation_of(work->memory->region))
GETTER(cudaGraphMemFreeNodeGetParams, MemFree, void, (void *)work->memory->region->fast.base)

/* ---- Graphviz ---- */

static void print_node(FILE *out, const Node *node) {
  const Work *work = &node->work;
  fprintf(out, "  n%zu [label=\"", node->index);
  for (const char *at = work_has_kernel(work) ? work->kernel.function->kernel->name
                                              : work->call.name;
       *at; at++)
    fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
  fprintf(out, "\"];\n");
  EACH_NODE(earlier, node->after) fprintf(out, "  n%zu -> n%zu;\n", earlier->index, node->index);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
  GRAPH_BEGIN();
  (void)flags;
  REQUIRE_POINTER(path);
  TRY(handle_check(HANDLE_GRAPH, graph));
  FILE *out = fopen(path, "w");
  REQUIRE(out, cudaErrorOperatingSystem, "cannot write the file: %s", strerror(errno));
  fprintf(out, "digraph {\n");
  EACH_NODE(node, graph->nodes) print_node(out, node);
  fprintf(out, "}\n");
  REQUIRE(fclose(out) == 0, cudaErrorOperatingSystem, "cannot write the file: %s", strerror(errno));
  return cudaSuccess;
}
