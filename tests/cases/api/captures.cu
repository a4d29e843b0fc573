// What may be done while a stream is captured, in each mode and from each thread.
// may: api-error
#include "show.h"
#include <thread>

__device__ int symbol;
__global__ void idle() {}
static void nothing(void *) {}
static void callback(cudaStream_t, cudaError_t, void *) {}

static cudaStream_t stream, side, made;
static cudaEvent_t inside, outside, spare;
static int *d, *pinned, *managed, *doomed, *more, plain[1024];

// Prints the call's code, then that of the capture's end, then the number of nodes.
template <class Call> static void attempt(cudaStreamCaptureMode mode, bool elsewhere, Call call) {
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  int code;
  OK(cudaMalloc(&doomed, 4));
  OK(cudaEventRecord(outside, side));
  OK(cudaDeviceSynchronize());
  OK(cudaStreamBeginCapture(stream, mode));
  OK(cudaEventRecord(inside, stream));
  if (elsewhere)
    std::thread([&] { code = call(); }).join();
  else
    code = call();
  int end = cudaStreamEndCapture(stream, &graph);
  if (!end) OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  printf(" %d/%d/%zu", code, end, nodes);
}

#define TRY(call) \
  printf("%s:", #call); \
  for (int mode = 0; mode < 3; mode++) \
    for (int elsewhere = 0; elsewhere < 2; elsewhere++) attempt(cudaStreamCaptureMode(mode), elsewhere, [&] { return call; }); \
  printf("\n")

int main() {
  cudaStreamCaptureStatus status;
  cudaFuncAttributes about;
  cudaGraph_t graph, empty;
  cudaGraphExec_t exec;
  size_t size;
  float time;
  int number;
  unsigned flags;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  OK(cudaEventCreate(&inside));
  OK(cudaEventCreate(&outside));
  OK(cudaMalloc(&d, 4));
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaMallocManaged(&managed, 4));
  OK(cudaGraphCreate(&empty, 0));
  OK(cudaMemcpyToSymbol(symbol, plain, 4));
  idle<<<1, 1>>>();
  TRY(cudaMalloc(&more, 4));
  TRY(cudaMallocManaged(&more, 4));
  TRY(cudaMallocHost(&more, 4));
  TRY(cudaFree(doomed));
  TRY(cudaFree(nullptr));
  TRY(cudaHostRegister(plain, 64, 0) ?: cudaHostUnregister(plain));
  cudaHostUnregister(plain);
  TRY(cudaMallocAsync(&more, 4, side) ?: cudaFreeAsync(more, side));
  TRY(cudaFreeAsync(doomed, stream));
  TRY(cudaMemGetInfo(&size, &size));
  TRY(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  TRY(cudaFuncGetAttributes(&about, idle));
  TRY(cudaDeviceSynchronize());
  TRY(cudaStreamSynchronize(stream));
  TRY(cudaStreamSynchronize(side));
  TRY(cudaStreamSynchronize(0));
  TRY(cudaStreamQuery(side));
  TRY(cudaEventSynchronize(outside));
  TRY(cudaEventQuery(outside));
  TRY(cudaEventSynchronize(inside));
  TRY(cudaEventElapsedTime(&time, outside, outside));
  TRY(cudaEventElapsedTime(&time, outside, inside));
  TRY(cudaEventCreate(&spare) ?: cudaEventDestroy(spare));
  TRY(cudaStreamCreate(&made) ?: cudaStreamDestroy(made));
  TRY(cudaStreamGetFlags(stream, &flags));
  TRY(cudaStreamGetPriority(stream, &number));
  TRY(cudaStreamGetDevice(stream, &number));
  TRY(cudaFreeAsync(doomed, side));
  TRY(cudaFreeHost(nullptr));
  TRY(cudaGraphCreate(&graph, 0) ?: cudaGraphDestroy(graph));
  TRY(cudaStreamIsCapturing(0, &status));
  TRY(cudaStreamWaitEvent(0, inside));
  TRY(cudaEventRecord(outside, 0));
  TRY(cudaLaunchKernel(idle, 1, 1, nullptr, 0, 0));
  TRY(cudaLaunchKernel(idle, 1, 1, nullptr, 0, side));
  TRY(cudaLaunchKernel(idle, 1, 1, nullptr, 0, stream));
  TRY(cudaLaunchKernel(idle, 1, 2000, nullptr, 0, stream));
  TRY(cudaMemcpy(d, plain, 4, cudaMemcpyDefault));
  TRY(cudaMemcpyAsync(d, plain, 4, cudaMemcpyDefault, stream));
  TRY(cudaMemcpyAsync(&number, d, 4, cudaMemcpyDefault, stream));
  TRY(cudaMemcpyAsync(&number, d, 4, cudaMemcpyDefault, side));
  TRY(cudaMemcpyAsync(d, pinned, 0, cudaMemcpyDefault, stream));
  TRY(cudaMemcpyAsync(nullptr, pinned, 4, cudaMemcpyHostToDevice, stream));
  TRY(cudaMemcpyToSymbolAsync(symbol, pinned, 4, 0, cudaMemcpyDefault, stream));
  TRY(cudaMemPrefetchAsync(managed, 4, cudaMemLocation{cudaMemLocationTypeDevice}, 0, stream));
  TRY(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachGlobal));
  TRY(cudaLaunchHostFunc(stream, nothing, nullptr));
  TRY(cudaStreamAddCallback(stream, callback, nullptr, 0));
  TRY(cudaGraphInstantiate(&exec, empty));
  TRY(cudaGraphLaunch(exec, side));
  TRY(cudaStreamEndCapture(side, &graph));
  TRY(cudaStreamEndCapture(stream, &graph));
}
