/* work.h: what a node of a graph does, kept so that it can be done again and again. */
#ifndef CUEMU_RUNTIME_WORK_H
#define CUEMU_RUNTIME_WORK_H
#include "runtime/core/routine.h"
#include "runtime/launch/launch.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/transfer.h"

typedef struct CUgraph_st Graph;

/* A Work owns its kernel arguments and nested graphs, and has a reference to its allocation. */
typedef struct {
  cudaGraphNodeType type;
  ApiCall call; /* the call that created the node, which reports name */
  union {
    KernelCall kernel;
    Transfer transfer;
    cudaHostNodeParams host;
    cudaEvent_t event;
    struct {
      cudaGraphConditionalNodeType type;
      const unsigned *value;
    } condition;
  };
  Routine *routine; /* of a kernel node that a library made; `kernel` is then unused */
  Pooled *memory;   /* the allocation that it makes or frees */
  Graph **graphs;   /* a child, or the bodies of a condition */
  size_t graph_count;
} Work;

static inline bool work_has_kernel(const Work *work) {
  return work->type == cudaGraphNodeTypeKernel && !work->routine;
}

Work work_copy(const Work *work);
void work_clear(Work *work);

static inline Work work_of_transfer(Transfer transfer) {
  return (Work){transfer.fill_size ? cudaGraphNodeTypeMemset : cudaGraphNodeTypeMemcpy, api_call,
                .transfer = transfer};
}
cudaError_t work_of_free(const void *pointer, Work *work);
/* Converts a node's parameters to a Work, and fills in the members of `given` that CUDA documents
 * as outputs. */
cudaError_t work_of(cudaGraphNodeParams *given, Work *work);

#endif
