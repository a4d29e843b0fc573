/* The driver API for streams and events, whose handles are the runtime's. */
#include "runtime/core/context.h"
#include "runtime/core/stream.h"
#include "runtime/driver/driver.h"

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

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  FORWARD(cudaEventRecordWithFlags(event, stream, flags));
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) {
  FORWARD(cudaStreamGetId(stream, id));
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device) {
  FORWARD(cudaStreamGetDevice(stream, device));
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  FORWARD(cudaStreamCopyAttributes(to, from));
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr start, size_t bytes, unsigned flags) {
  FORWARD(cudaStreamAttachMemAsync(stream, as_pointer(start), bytes, flags));
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *context) {
  DRIVER_BEGIN();
  Stream *stream;
  REQUIRE_POINTER(context);
  TRY(stream_find(handle, &stream));
  *context = context_numbered(stream == handle ? stream->context : context_current_number());
  return CUDA_SUCCESS;
}
