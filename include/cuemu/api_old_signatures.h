/* api_old_signatures.h: calls whose parameters changed with CUDA 13, as they were before. */
#ifndef CUEMU_API_OLD_SIGNATURES_H
#define CUEMU_API_OLD_SIGNATURES_H
#include "api_graph.h"

#ifdef __cplusplus
namespace __cuemu {
static CUEMU_INLINE cudaMemLocation location_of(int device) {
  cudaMemLocation location = {
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return location;
}
} // namespace __cuemu

#define CUEMU_OLD CUEMU_REMOVED("pass a cudaMemLocation in place of the device") CUEMU_OVERLOAD
CUEMU_OLD cudaMemPrefetchAsync(const void *start, size_t bytes, int device,
                               cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(start, bytes, __cuemu::location_of(device), 0, stream);
}
CUEMU_OLD cudaMemAdvise(const void *start, size_t bytes, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(start, bytes, advice, __cuemu::location_of(device));
}
#undef CUEMU_OLD

#define CUEMU_OLD CUEMU_REMOVED("leave out the _v2") CUEMU_OVERLOAD
CUEMU_OLD cudaMemPrefetchAsync_v2(const void *start, size_t bytes, cudaMemLocation location,
                                  unsigned flags, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(start, bytes, location, flags, stream);
}
CUEMU_OLD cudaMemAdvise_v2(const void *start, size_t bytes, cudaMemoryAdvise advice,
                           cudaMemLocation location) {
  return ::cudaMemAdvise(start, bytes, advice, location);
}
CUEMU_OLD cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                      unsigned long long *id = 0, cudaGraph_t *graph = 0,
                                      const cudaGraphNode_t **after = 0, size_t *count = 0) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, NULL, count);
}
#undef CUEMU_OLD

/* Where a literal 0 or NULL would suit both forms, the old one is a template, which then loses. */
#define CUEMU_OLD CUEMU_REMOVED("pass NULL for the edge data, before the count") CUEMU_OVERLOAD
CUEMU_OLD cudaGraphAddNode(CUEMU_NEW_NODE, cudaGraphNodeParams *given) {
  return ::cudaGraphAddNode(node, graph, after, NULL, count, given);
}
CUEMU_OLD cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                   const cudaGraphNode_t *to, size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, NULL, count);
}
CUEMU_OLD cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                      const cudaGraphNode_t *to, size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}
CUEMU_OLD cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                            size_t *count) {
  return ::cudaGraphGetEdges(graph, from, to, NULL, count);
}
CUEMU_OLD cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                       size_t *count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, NULL, count);
}
CUEMU_OLD cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         size_t *count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, NULL, count);
}
template <class Count>
CUEMU_OLD cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                   unsigned long long *id, cudaGraph_t *graph,
                                   const cudaGraphNode_t **after, Count *count) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, NULL, count);
}
template <class Count>
CUEMU_OLD cudaStreamUpdateCaptureDependencies(
    cudaStream_t stream, cudaGraphNode_t *after, Count count,
    cudaStreamUpdateCaptureDependenciesFlags flags = cudaStreamAddCaptureDependencies) {
  return ::cudaStreamUpdateCaptureDependencies(stream, after, NULL, count, flags);
}
#undef CUEMU_OLD

#else
/* C has no overloads, so the number of arguments tells the old form from the new. */
CUEMU_REMOVED("pass a cudaMemLocation in place of the device")
CUEMU_OVERLOAD cudaMemPrefetchAsync_v1(const void *start, size_t bytes, int device,
                                       cudaStream_t stream) {
  cudaMemLocation location = {
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return cudaMemPrefetchAsync(start, bytes, location, 0, stream);
}
#define CUEMU_SEVENTH(a, b, c, d, e, f, g, ...) g
#define cudaMemPrefetchAsync(...)                                                                  \
  CUEMU_SEVENTH(__VA_ARGS__, cudaMemPrefetchAsync, cudaMemPrefetchAsync, cudaMemPrefetchAsync_v1,  \
                0)(__VA_ARGS__)
#endif

#endif
