// The driver API's graphs, pools, pointers, and entry points by name.
// flags: -lcuda
#include "show.h"
#include <cuda.h>

#undef SHOW
#define SHOW(call) printf("%s: %d\n", #call, call)

__global__ void affine(unsigned *v, unsigned factor, unsigned term) { *v = *v * factor + term; }
static void tick(void *count) { ++*(int *)count; }

static CUcontext context;
static CUstream stream;
static CUfunction function;
static CUdeviceptr d;

static void graphs() {
  CUgraph graph;
  CUgraphExec exec;
  CUgraphNode fill, kernel, copy, host;
  CUgraphNodeType type;
  unsigned factor = 3, term = 1, back = 0;
  int ticks = 0;
  size_t count;
  void *arguments[] = {&d, &factor, &term};
  CUDA_MEMSET_NODE_PARAMS fives = {d, 0, 5, 4, 1, 1};
  CUDA_KERNEL_NODE_PARAMS call = {function, 1, 1, 1, 1, 1, 1, 0, arguments}, asked;
  CUDA_HOST_NODE_PARAMS callback = {tick, &ticks};
  CUDA_MEMCPY3D home = {};
  home.srcMemoryType = CU_MEMORYTYPE_DEVICE, home.srcDevice = d;
  home.dstMemoryType = CU_MEMORYTYPE_HOST, home.dstHost = &back;
  home.WidthInBytes = 4, home.Height = home.Depth = 1;
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &fives, context));
  OK(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &call));
  OK(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &home, context));
  OK(cuGraphAddHostNode(&host, graph, nullptr, 0, &callback));
  OK(cuGraphAddDependencies(graph, &copy, &host, nullptr, 1));
  OK(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  OK(cuGraphNodeGetType(copy, &type));
  OK(cuGraphKernelNodeGetParams(kernel, &asked));
  printf("%zu edges, type %d, same function %d, factor %u\n", count, type, asked.func == function, *(unsigned *)asked.kernelParams[1]);
  OK(cuGraphInstantiate(&exec, graph, 0));
  struct {
    CUdeviceptr v;
    unsigned factor, term;
  } packed = {d, 10, 2};
  size_t size = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  call.kernelParams = nullptr, call.extra = extra;
  for (int round = 0; round < 2; round++) {
    OK(cuGraphLaunch(exec, stream));
    OK(cuStreamSynchronize(stream));
    printf("%u after %d ticks\n", back, ticks);
    OK(cuGraphExecKernelNodeSetParams(exec, kernel, &call));
  }
  CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, stream};
  OK(cuLaunchKernelEx(&config, function, nullptr, extra));
  printf("packed %u\n", fetch((unsigned *)d));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 2000, 1, 1, 0, stream, arguments, nullptr));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, extra));
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  OK(cuGraphExecDestroy(exec));
  OK(cuGraphDestroy(graph));
}

static void pools() {
  CUmemPoolProps wanted = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool;
  CUdeviceptr brief;
  cuuint64_t used;
  OK(cuMemPoolCreate(&pool, &wanted));
  OK(cuMemAllocFromPoolAsync(&brief, 1024, pool, stream));
  OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  printf("used %d\n", int(used));
  CUmemoryPool found = nullptr;
  OK(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, brief));
  OK(found != pool);
  OK(cuMemFreeAsync(brief, stream));
  OK(cuMemPoolDestroy(pool));
}

static void pointers() {
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MAPPED, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS};
  long values[6];
  void *places[] = {values, values + 1, values + 2, values + 3, values + 4, values + 5};
  for (int plain = 0; plain < 2; plain++) {
    for (long &value : values) value = 9;
    OK(cuPointerGetAttributes(6, asked, places, plain ? (CUdeviceptr)values : d));
    for (long value : values) printf("%d ", int(value));
    printf("\n");
  }
}

static void entry_points() {
  CUresult (*found)(CUdevice *, int) = nullptr;
  CUdriverProcAddressQueryResult status;
  cudaDriverEntryPointQueryResult outcome;
  CUdevice device = -1;
  SHOW(cuGetProcAddress("cuDeviceGet", (void **)&found, 13000, 0, &status));
  SHOW(found(&device, 0));
  SHOW(cuGetProcAddress("cuNothing", (void **)&found, 13000, 0, &status));
  printf("status %d, null %d\n", status, !found);
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", (void **)&found, 13000, cudaEnableDefault, &outcome));
  printf("status %d, null %d\n", outcome, !found);
  SHOW(cudaGetDriverEntryPointByVersion("cuDeviceGet", (void **)&found, 13000, cudaEnableDefault, &outcome));
  SHOW(found(&device, 99));
}

int main() {
  CUcontext of_stream;
  OK(cudaGetFuncBySymbol(&function, (const void *)affine));
  OK(cuMemAlloc(&d, 8));
  OK(cuCtxGetCurrent(&context));
  OK(cuStreamCreate(&stream, 0));
  OK(cuStreamGetCtx(stream, &of_stream));
  printf("the stream's context %d\n", of_stream == context);
  graphs();
  pools();
  pointers();
  entry_points();
  OK(cuMemFree(d));
}
