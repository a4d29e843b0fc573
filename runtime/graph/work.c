#include "runtime/graph/work.h"
#include "runtime/graph/graph.h"
#include "runtime/memory/memory.h"
#include <stdlib.h>

enum { MAX_BODIES = 1 << 16 };

Work work_copy(const Work *work) {
  Work copy = *work;
  if (work->routine) routine_hold(work->routine);
  if (work_has_kernel(work)) copy.kernel = kernel_call_copy(&work->kernel);
  if (work->memory) pooled_hold(work->memory);
  if (work->graph_count) copy.graphs = emu_alloc(work->graph_count * sizeof(Graph *));
  for (size_t i = 0; i < work->graph_count; i++) copy.graphs[i] = graph_copy(work->graphs[i]);
  return copy;
}

void work_clear(Work *work) {
  if (work->routine) routine_drop(work->routine);
  if (work_has_kernel(work)) free((void *)work->kernel.arguments);
  if (work->memory) pooled_drop(work->memory);
  for (size_t i = 0; i < work->graph_count; i++) graph_free(work->graphs[i]);
  free((void *)work->graphs);
}

cudaError_t work_of_free(const void *pointer, Work *work) {
  const Region *region = arena_find(pointer);
  REQUIRE(region && region->flags & REGION_IN_GRAPH, cudaErrorInvalidValue,
          "a graph can free only what a graph allocated");
  *work = (Work){cudaGraphNodeTypeMemFree, .call = api_call};
  return pooled_find(pointer, &work->memory);
}

static cudaError_t take_kernel(const cudaKernelNodeParamsV2 *given, Work *work) {
  Registered *function;
  TRY(find_kernel(given->func, &function));
  LaunchShape shape = {given->gridDim, given->blockDim, .shared_bytes = given->sharedMemBytes};
  return kernel_call_new(function, shape, (Arguments){given->kernelParams, given->extra},
                         &work->kernel);
}

static cudaError_t take_memset(const cudaMemsetParamsV2 *given, Work *work) {
  unsigned size = given->elementSize;
  REQUIRE(size == 1 || size == 2 || size == 4, cudaErrorInvalidValue,
          "the element size must be 1, 2 or 4");
  REQUIRE(given->width && given->height && given->width <= SIZE_MAX / size, cudaErrorInvalidValue,
          "the width or the height is out of range");
  cudaPitchedPtr to = {given->dst, given->height > 1 ? given->pitch : 0, given->width,
                       given->height};
  work->transfer =
      transfer_of_fill(to, given->value, size, (cudaExtent){given->width * size, given->height, 1});
  return transfer_check(&work->transfer);
}

static void make_room_for_graphs(Work *work, size_t count) {
  work->graph_count = count;
  work->graphs = emu_alloc(count * sizeof(Graph *));
}

static cudaError_t take_child(const cudaChildGraphNodeParams *given, Work *work) {
  TRY(handle_check(HANDLE_GRAPH, given->graph));
  bool moves = given->ownership == cudaGraphChildGraphOwnershipMove;
  if (moves)
    REQUIRE(!given->graph->is_nested, cudaErrorInvalidValue, "the graph belongs to another");
  else
    TRY(graph_check_copyable(given->graph));
  make_room_for_graphs(work, 1);
  work->graphs[0] = moves ? given->graph : graph_copy(given->graph);
  work->graphs[0]->is_nested = true;
  return cudaSuccess;
}

static cudaError_t take_allocation(cudaMemAllocNodeParamsV2 *given, Work *work) {
  REQUIRE(given->poolProps.allocType == cudaMemAllocationTypePinned &&
              given->poolProps.location.type == cudaMemLocationTypeDevice,
          cudaErrorInvalidValue, "poolProps must ask for pinned memory on a device");
  TRY(device_check_number(given->poolProps.location.id));
  TRY(pooled_new_for_graph(given->bytesize, false, &work->memory));
  given->dptr = work->memory->region->fast.base;
  return cudaSuccess;
}

static cudaError_t take_condition(cudaConditionalNodeParams *given, Work *work) {
  static const unsigned most_bodies[] = {[cudaGraphCondTypeIf] = 2,
                                         [cudaGraphCondTypeWhile] = 1,
                                         [cudaGraphCondTypeSwitch] = MAX_BODIES};
  REQUIRE((unsigned)given->type < COUNT_OF(most_bodies), cudaErrorInvalidValue,
          "%d is not a type of condition", (int)given->type);
  REQUIRE(given->size && given->size <= most_bodies[given->type], cudaErrorInvalidValue,
          "this type of condition has 1 to %u bodies", most_bodies[given->type]);
  const Region *region = arena_find_live((void *)(uintptr_t)given->handle);
  REQUIRE(region && region->flags & REGION_IN_GRAPH, cudaErrorInvalidValue,
          "the handle is not from cudaGraphConditionalHandleCreate");
  work->condition.type = given->type;
  work->condition.value = (const unsigned *)region->fast.base;
  TRY(pooled_find(work->condition.value, &work->memory));
  make_room_for_graphs(work, given->size);
  for (size_t i = 0; i < given->size; i++) (work->graphs[i] = graph_new())->is_nested = true;
  given->phGraph_out = work->graphs;
  return cudaSuccess;
}

cudaError_t work_of(cudaGraphNodeParams *given, Work *work) {
  REQUIRE_POINTER(given);
  *work = (Work){given->type, .call = api_call};
  switch (given->type) {
  case cudaGraphNodeTypeKernel: return take_kernel(&given->kernel, work);
  case cudaGraphNodeTypeMemcpy:
    TRY(transfer_of_box(&given->memcpy.copyParams, &work->transfer));
    return transfer_check(&work->transfer);
  case cudaGraphNodeTypeMemset: return take_memset(&given->memset, work);
  case cudaGraphNodeTypeHost:
    REQUIRE_POINTER(given->host.fn);
    work->host = (cudaHostNodeParams){given->host.fn, given->host.userData};
    return cudaSuccess;
  case cudaGraphNodeTypeGraph: return take_child(&given->graph, work);
  case cudaGraphNodeTypeEmpty: return cudaSuccess;
  case cudaGraphNodeTypeWaitEvent:
    return handle_check(HANDLE_EVENT, work->event = given->eventWait.event);
  case cudaGraphNodeTypeEventRecord:
    return handle_check(HANDLE_EVENT, work->event = given->eventRecord.event);
  case cudaGraphNodeTypeMemAlloc: return take_allocation(&given->alloc, work);
  case cudaGraphNodeTypeMemFree: return work_of_free(given->free.dptr, work);
  case cudaGraphNodeTypeConditional: return take_condition(&given->conditional, work);
  default:
    return api_fail(cudaErrorInvalidValue, "cuemu has no nodes of type %d", (int)given->type);
  }
}
