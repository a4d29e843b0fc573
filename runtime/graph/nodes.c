/* Adding nodes, and changing what they do. */
#include "runtime/graph/graph.h"
#include <string.h>

static cudaError_t check_new_node(CUEMU_NEW_NODE) {
  REQUIRE_POINTER(node);
  TRY(graph_check_members(graph, after, count));
  for (size_t i = 0; i < count; i++)
    REQUIRE(!nodes_has(&(NodeList){(Node **)after, .count = i}, after[i]), cudaErrorInvalidValue,
            "a dependency is listed twice");
  return cudaSuccess;
}

static cudaError_t set_work(Node *node, Work work) {
  if (work.type != node->work.type || work.memory) {
    work_clear(&work);
    return api_fail(cudaErrorInvalidValue,
                    "the node is of another type, or of one that cannot change");
  }
  node_set_work(node, work);
  return cudaSuccess;
}

/* `make` is a call that fills in `work` from the function's last parameters. */
#define ADDER(function, make, ...)                                                                 \
  cudaError_t function(CUEMU_NEW_NODE, __VA_ARGS__) {                                              \
    GRAPH_BEGIN();                                                                                 \
    Work work;                                                                                     \
    TRY(check_new_node(node, graph, after, count));                                                \
    TRY(make);                                                                                     \
    *node = graph_add(graph, after, count, work);                                                  \
    return cudaSuccess;                                                                            \
  }
#define SETTER(function, make, ...)                                                                \
  cudaError_t function(cudaGraphNode_t node, __VA_ARGS__) {                                        \
    GRAPH_BEGIN();                                                                                 \
    Work work;                                                                                     \
    TRY(handle_check(HANDLE_NODE, node));                                                          \
    TRY(make);                                                                                     \
    return set_work(node, work);                                                                   \
  }
#define EXEC_SETTER(function, make, ...)                                                           \
  cudaError_t function(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__) {                  \
    GRAPH_BEGIN();                                                                                 \
    Work work;                                                                                     \
    TRY(handle_check(HANDLE_EXEC, exec));                                                          \
    TRY(handle_check(HANDLE_NODE, node));                                                          \
    TRY(make);                                                                                     \
    return exec_set_work(exec, node, work);                                                        \
  }
#define NODE_CALLS(adder, setter, exec_setter, ...)                                                \
  ADDER(adder, __VA_ARGS__)                                                                        \
  SETTER(setter, __VA_ARGS__)                                                                      \
  EXEC_SETTER(exec_setter, __VA_ARGS__)

#define WORK_OF(kind, work, ...)                                                                   \
  work_of(&(cudaGraphNodeParams){cudaGraphNodeType##kind, __VA_ARGS__}, work)

static cudaError_t make_kernel(const cudaKernelNodeParams *given, Work *work) {
  REQUIRE_POINTER(given);
  return WORK_OF(Kernel, work,
                 .kernel = {given->func, given->gridDim, given->blockDim, given->sharedMemBytes,
                            given->kernelParams, given->extra});
}

static cudaError_t make_box(const cudaMemcpy3DParms *given, Work *work) {
  REQUIRE_POINTER(given);
  return WORK_OF(Memcpy, work, .memcpy.copyParams = *given);
}

static cudaError_t make_copy(Transfer transfer, Work *work) {
  *work = work_of_transfer(transfer);
  return transfer_check(&transfer);
}

static cudaError_t make_symbol_copy(Transfer transfer, const void *symbol, size_t offset,
                                    bool to_symbol, Work *work) {
  TRY(transfer_resolve_symbol(&transfer, symbol, offset, to_symbol));
  return make_copy(transfer, work);
}

static cudaError_t make_memset(const cudaMemsetParams *given, Work *work) {
  REQUIRE_POINTER(given);
  return WORK_OF(Memset, work,
                 .memset = {given->dst, given->pitch, given->value, given->elementSize,
                            given->width, given->height});
}

static cudaError_t make_host(const cudaHostNodeParams *given, Work *work) {
  REQUIRE_POINTER(given);
  return WORK_OF(Host, work, .host = {given->fn, given->userData});
}

static cudaError_t make_allocation(cudaMemAllocNodeParams *given, Work *work) {
  REQUIRE_POINTER(given);
  TRY(WORK_OF(MemAlloc, work, .alloc = {given->poolProps, .bytesize = given->bytesize}));
  given->dptr = work->memory->region->fast.base;
  return cudaSuccess;
}

/* clang-format off */
NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           make_kernel(given, &work), const cudaKernelNodeParams *given)
NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           make_box(given, &work), const cudaMemcpy3DParms *given)
NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
           cudaGraphExecMemcpyNodeSetParams1D,
           make_copy((Transfer){to, from, bytes, .kind = kind}, &work),
           void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol,
           make_symbol_copy((Transfer){NULL, from, bytes, .kind = kind}, to, offset, true, &work),
           const void *to, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol,
           make_symbol_copy((Transfer){to, NULL, bytes, .kind = kind}, from, offset, false, &work),
           void *to, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           make_memset(given, &work), const cudaMemsetParams *given)
NODE_CALLS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           make_host(given, &work), const cudaHostNodeParams *given)
NODE_CALLS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
           cudaGraphExecEventRecordNodeSetEvent,
           WORK_OF(EventRecord, &work, .eventRecord = {event}), cudaEvent_t event)
NODE_CALLS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
           cudaGraphExecEventWaitNodeSetEvent,
           WORK_OF(WaitEvent, &work, .eventWait = {event}), cudaEvent_t event)
ADDER(cudaGraphAddChildGraphNode, WORK_OF(Graph, &work, .graph.graph = child), cudaGraph_t child)
EXEC_SETTER(cudaGraphExecChildGraphNodeSetParams,
            WORK_OF(Graph, &work, .graph.graph = child), cudaGraph_t child)
ADDER(cudaGraphAddMemAllocNode, make_allocation(given, &work), cudaMemAllocNodeParams *given)
ADDER(cudaGraphAddMemFreeNode, work_of_free(pointer, &work), void *pointer)
SETTER(cudaGraphNodeSetParams, work_of(given, &work), cudaGraphNodeParams *given)
EXEC_SETTER(cudaGraphExecNodeSetParams, work_of(given, &work), cudaGraphNodeParams *given)
/* clang-format on */

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                             const cudaGraphEdgeData *edges, size_t count,
                             cudaGraphNodeParams *given) {
  GRAPH_BEGIN();
  Work work;
  TRY(check_new_node(node, graph, after, count));
  TRY(work_of(given, &work));
  if (work.type == cudaGraphNodeTypeKernel && edges && count)
    work.kernel.shape.starts_early = edges[count - 1].type == cudaGraphDependencyTypeProgrammatic;
  *node = graph_add(graph, after, count, work);
  return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(CUEMU_NEW_NODE) {
  API_BEGIN();
  return cudaGraphAddNode(node, graph, after, NULL, count,
                          &(cudaGraphNodeParams){.type = cudaGraphNodeTypeEmpty});
}

/* ---- The attributes of kernel nodes ---- */

static cudaError_t check_kernel_node(const Node *node) {
  TRY(handle_check(HANDLE_NODE, node));
  REQUIRE(node->work.type == cudaGraphNodeTypeKernel, cudaErrorInvalidValue,
          "the node is no kernel");
  if (node->work.routine)
    emu_fail("%s: cuemu does not support the attributes of a library's node", api_call.name);
  return cudaSuccess;
}

static cudaLaunchAttributeValue *attributes_of(Node *node) {
  if (!node->attributes)
    node->attributes = emu_alloc(LAUNCH_ATTRIBUTE_COUNT * sizeof *node->attributes);
  return node->attributes;
}

void node_copy_attributes(Node *to, const Node *from) {
  for (int id = 0; (from->attributes || to->attributes) && id < LAUNCH_ATTRIBUTE_COUNT; id++)
    attributes_of(to)[id] = from->attributes ? from->attributes[id] : (cudaLaunchAttributeValue){0};
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(value);
  TRY(check_kernel_node(node));
  LaunchShape shape = node->work.kernel.shape;
  TRY(launch_apply_attribute(&shape, id, value));
  TRY(launch_check(node->work.kernel.function, shape));
  node->work.kernel.shape = shape;
  attributes_of(node)[id] = *value;
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue *value) {
  GRAPH_BEGIN();
  REQUIRE_POINTER(value);
  REQUIRE((unsigned)id < LAUNCH_ATTRIBUTE_COUNT, cudaErrorInvalidValue,
          "there is no launch attribute %d", (int)id);
  TRY(check_kernel_node(node));
  LaunchShape shape = node->work.kernel.shape;
  *value = attributes_of(node)[id];
  if (id == cudaLaunchAttributeCooperative) value->cooperative = shape.is_cooperative;
  if (id == cudaLaunchAttributeClusterDimension)
    memcpy(&value->clusterDim, &shape.cluster, sizeof shape.cluster);
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  GRAPH_BEGIN();
  TRY(check_kernel_node(to));
  TRY(check_kernel_node(from));
  LaunchShape shape = to->work.kernel.shape;
  shape.cluster = from->work.kernel.shape.cluster;
  shape.is_cooperative = from->work.kernel.shape.is_cooperative;
  TRY(launch_check(to->work.kernel.function, shape));
  to->work.kernel.shape = shape;
  node_copy_attributes(to, from);
  return cudaSuccess;
}
