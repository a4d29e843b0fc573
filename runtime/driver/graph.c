/* The driver API for graphs and capture. Its handles are the runtime's, and so are the layouts of
 * the structures that are passed on by a cast. */
#include "runtime/core/context.h"
#include "runtime/driver/driver.h"

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  FORWARD(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)mode));
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  FORWARD(cudaStreamEndCapture(stream, graph));
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  FORWARD(cudaStreamIsCapturing(stream, (cudaStreamCaptureStatus *)status));
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                CUgraph *graph, const CUgraphNode **after,
                                const CUgraphEdgeData **edges, size_t *count) {
  FORWARD(cudaStreamGetCaptureInfo(stream, (cudaStreamCaptureStatus *)status,
                                   (unsigned long long *)id, graph, after,
                                   (const cudaGraphEdgeData **)edges, count));
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  FORWARD(cudaThreadExchangeStreamCaptureMode((cudaStreamCaptureMode *)mode));
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) { FORWARD(cudaGraphCreate(graph, flags)); }

CUresult cuGraphClone(CUgraph *clone, CUgraph graph) { FORWARD(cudaGraphClone(clone, graph)); }

CUresult cuGraphDestroy(CUgraph graph) { FORWARD(cudaGraphDestroy(graph)); }

CUresult cuGraphDestroyNode(CUgraphNode node) { FORWARD(cudaGraphDestroyNode(node)); }

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *edges, size_t count) {
  FORWARD(cudaGraphAddDependencies(graph, from, to, (const cudaGraphEdgeData *)edges, count));
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count) {
  FORWARD(cudaGraphRemoveDependencies(graph, from, to, (const cudaGraphEdgeData *)edges, count));
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  FORWARD(cudaGraphGetNodes(graph, nodes, count));
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  FORWARD(cudaGraphGetRootNodes(graph, nodes, count));
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges,
                         size_t *count) {
  FORWARD(cudaGraphGetEdges(graph, from, to, (cudaGraphEdgeData *)edges, count));
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges,
                                    size_t *count) {
  FORWARD(cudaGraphNodeGetDependencies(node, nodes, (cudaGraphEdgeData *)edges, count));
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges,
                                      size_t *count) {
  FORWARD(cudaGraphNodeGetDependentNodes(node, nodes, (cudaGraphEdgeData *)edges, count));
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
  FORWARD(cudaGraphNodeGetType(node, (cudaGraphNodeType *)type));
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode original, CUgraph clone) {
  FORWARD(cudaGraphNodeFindInClone(found, original, clone));
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char *path, unsigned flags) {
  FORWARD(cudaGraphDebugDotPrint(graph, path, flags));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags) {
  FORWARD(cudaGraphInstantiate(exec, graph, flags));
}

CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome) {
  FORWARD(cudaGraphExecUpdate(exec, graph, (cudaGraphExecUpdateResultInfo *)outcome));
}

CUresult cuGraphExecDestroy(CUgraphExec exec) { FORWARD(cudaGraphExecDestroy(exec)); }

CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode node, unsigned is_enabled) {
  FORWARD(cudaGraphNodeSetEnabled(exec, node, is_enabled));
}

CUresult cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode node, unsigned *is_enabled) {
  FORWARD(cudaGraphNodeGetEnabled(exec, node, is_enabled));
}

CUresult cuGraphUpload(CUgraphExec exec, CUstream stream) {
  FORWARD(cudaGraphUpload(exec, stream));
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  FORWARD(cudaGraphLaunch(exec, stream));
}

CUresult cuGraphAddEmptyNode(CUEMU_NEW_DRIVER_NODE) {
  FORWARD(cudaGraphAddEmptyNode(node, graph, after, count));
}

CUresult cuGraphAddChildGraphNode(CUEMU_NEW_DRIVER_NODE, CUgraph child) {
  FORWARD(cudaGraphAddChildGraphNode(node, graph, after, count, child));
}

CUresult cuGraphAddEventRecordNode(CUEMU_NEW_DRIVER_NODE, CUevent event) {
  FORWARD(cudaGraphAddEventRecordNode(node, graph, after, count, event));
}

CUresult cuGraphAddEventWaitNode(CUEMU_NEW_DRIVER_NODE, CUevent event) {
  FORWARD(cudaGraphAddEventWaitNode(node, graph, after, count, event));
}

CUresult cuGraphAddHostNode(CUEMU_NEW_DRIVER_NODE, const CUDA_HOST_NODE_PARAMS *given) {
  FORWARD(cudaGraphAddHostNode(node, graph, after, count, (const cudaHostNodeParams *)given));
}

CUresult cuGraphAddMemsetNode(CUEMU_NEW_DRIVER_NODE, const CUDA_MEMSET_NODE_PARAMS *given,
                              CUcontext context) {
  DRIVER_BEGIN();
  TRY(context_device(context, &(int){0}));
  return (CUresult)cudaGraphAddMemsetNode(node, graph, after, count,
                                          (const cudaMemsetParams *)given);
}

CUresult cuGraphAddMemcpyNode(CUEMU_NEW_DRIVER_NODE, const CUDA_MEMCPY3D *given,
                              CUcontext context) {
  DRIVER_BEGIN();
  cudaMemcpy3DParms box;
  TRY(context_device(context, &(int){0}));
  TRY(driver_convert_box(given, &box));
  return (CUresult)cudaGraphAddMemcpyNode(node, graph, after, count, &box);
}

static cudaError_t convert_kernel(const CUDA_KERNEL_NODE_PARAMS *given,
                                  cudaKernelNodeParams *call) {
  REQUIRE_POINTER(given);
  *call = (cudaKernelNodeParams){given->func ? (void *)given->func : given->kern,
                                 {given->gridDimX, given->gridDimY, given->gridDimZ},
                                 {given->blockDimX, given->blockDimY, given->blockDimZ},
                                 given->sharedMemBytes,
                                 given->kernelParams,
                                 given->extra};
  return cudaSuccess;
}

CUresult cuGraphAddKernelNode(CUEMU_NEW_DRIVER_NODE, const CUDA_KERNEL_NODE_PARAMS *given) {
  DRIVER_BEGIN();
  cudaKernelNodeParams call;
  TRY(convert_kernel(given, &call));
  return (CUresult)cudaGraphAddKernelNode(node, graph, after, count, &call);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *given) {
  DRIVER_BEGIN();
  cudaKernelNodeParams call;
  TRY(convert_kernel(given, &call));
  return (CUresult)cudaGraphKernelNodeSetParams(node, &call);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *given) {
  DRIVER_BEGIN();
  cudaKernelNodeParams call;
  TRY(convert_kernel(given, &call));
  return (CUresult)cudaGraphExecKernelNodeSetParams(exec, node, &call);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *result) {
  DRIVER_BEGIN();
  cudaKernelNodeParams call;
  REQUIRE_POINTER(result);
  TRY(cudaGraphKernelNodeGetParams(node, &call));
  *result = (CUDA_KERNEL_NODE_PARAMS){call.func,         call.gridDim.x,
                                      call.gridDim.y,    call.gridDim.z,
                                      call.blockDim.x,   call.blockDim.y,
                                      call.blockDim.z,   call.sharedMemBytes,
                                      call.kernelParams, NULL,
                                      call.func,         NULL};
  return CUDA_SUCCESS;
}
