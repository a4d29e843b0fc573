/* The driver API for streams, events and capture, whose handles are the runtime's. */
#include "runtime/driver.h"

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  FORWARD(cudaStreamCreateWithFlags(stream, flags));
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  FORWARD(cudaStreamCreateWithPriority(stream, flags, priority));
}

CUresult cuStreamDestroy(CUstream stream) { FORWARD(cudaStreamDestroy(stream)); }

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
  FORWARD(cudaStreamGetFlags(stream, flags));
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
  FORWARD(cudaStreamGetPriority(stream, priority));
}

CUresult cuStreamQuery(CUstream stream) { FORWARD(cudaStreamQuery(stream)); }

CUresult cuStreamSynchronize(CUstream stream) { FORWARD(cudaStreamSynchronize(stream)); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  FORWARD(cudaStreamWaitEvent(stream, event, flags));
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                             unsigned flags) {
  FORWARD(
      cudaStreamAddCallback(stream, (cudaStreamCallback_t)(void (*)(void))callback, data, flags));
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
  FORWARD(cudaLaunchHostFunc(stream, function, data));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  FORWARD(cudaEventCreateWithFlags(event, flags));
}

CUresult cuEventDestroy(CUevent event) { FORWARD(cudaEventDestroy(event)); }

CUresult cuEventRecord(CUevent event, CUstream stream) { FORWARD(cudaEventRecord(event, stream)); }

CUresult cuEventQuery(CUevent event) { FORWARD(cudaEventQuery(event)); }

CUresult cuEventSynchronize(CUevent event) { FORWARD(cudaEventSynchronize(event)); }

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  FORWARD(cudaEventElapsedTime(milliseconds, start, end));
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  FORWARD(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)mode));
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  FORWARD(cudaStreamEndCapture(stream, graph));
}

CUresult cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, unsigned long long flags) {
  FORWARD(cudaGraphInstantiate(exec, graph, flags));
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  FORWARD(cudaGraphLaunch(exec, stream));
}

CUresult cuGraphExecDestroy(CUgraphExec exec) { FORWARD(cudaGraphExecDestroy(exec)); }

CUresult cuGraphDestroy(CUgraph graph) { FORWARD(cudaGraphDestroy(graph)); }
