// Graphs built node by node: every kind of node, clones, updates, memory and conditions.
#include "show.h"
#include <initializer_list>

__device__ int symbol;
__global__ void affine(int *v, int factor, int term) { *v = *v * factor + term; }
__global__ void add(int *to, const int *from) { *to += *from; }
__global__ void choose(cudaGraphConditionalHandle handle, const int *v) { cudaGraphSetConditional(handle, *v); }
__global__ void countDown(cudaGraphConditionalHandle handle, int *v) { v[1] += v[0], cudaGraphSetConditional(handle, --v[0] > 0); }
static void tick(void *count) { ++*(int *)count; }

static cudaStream_t stream;
static int *d;

template <class... T> static cudaGraphNode_t launchNode(cudaGraph_t graph, cudaGraphNode_t after, void (*kernel)(T...), T... values) {
  void *arguments[] = {&values...};
  cudaKernelNodeParams call = {(void *)kernel, 1, 1, 0, arguments};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &call));
  return node;
}

static cudaGraph_t newGraph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph));
  return exec;
}

static void run(const char *label, cudaGraphExec_t exec) {
  OK(cudaGraphLaunch(exec, stream));
  printf("%s: %d %d\n", label, fetch(d), fetch(d + 1));
}

static void diamond() {
  cudaGraph_t graph = newGraph(), child = newGraph(), clone;
  cudaGraphNode_t fill, sides[2], meet, copy, host, record, twin;
  cudaEvent_t done;
  int ticks = 0;
  OK(cudaEventCreate(&done));
  cudaMemsetParams fives = {d, 0, 5, sizeof(int), 2, 1};
  cudaHostNodeParams callback = {tick, &ticks};
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &fives));
  sides[0] = launchNode(graph, fill, affine, d, 2, 1);
  launchNode(child, nullptr, affine, d + 1, 10, 0);
  OK(cudaGraphAddChildGraphNode(&sides[1], graph, &fill, 1, child));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphAddEmptyNode(&meet, graph, sides, 2));
  cudaGraphNode_t sum = launchNode(graph, meet, add, d, (const int *)d + 1);
  OK(cudaGraphAddMemcpyNodeToSymbol(&copy, graph, &sum, 1, symbol, d, sizeof(int), 0, cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddHostNode(&host, graph, &copy, 1, &callback));
  OK(cudaGraphAddEventRecordNode(&record, graph, &host, 1, done));
  size_t nodes, edges, later;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  OK(cudaGraphNodeGetDependentNodes(fill, nullptr, nullptr, &later));
  printf("%zu nodes, %zu edges, %zu after the root\n", nodes, edges, later);

  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaEventSynchronize(done));
  int seen;
  OK(cudaMemcpyFromSymbol(&seen, symbol, sizeof seen));
  printf("symbol %d, ticks %d\n", seen, ticks);
  fives.value = 7;
  OK(cudaGraphExecMemsetNodeSetParams(exec, fill, &fives));
  run("another value", exec);
  OK(cudaGraphNodeSetEnabled(exec, sides[0], 0));
  run("one disabled", exec);
  SHOW(cudaGraphNodeSetEnabled(exec, host, 0));
  OK(cudaGraphNodeSetEnabled(exec, sides[0], 1));

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&twin, sides[0], clone));
  cudaKernelNodeParams call;
  OK(cudaGraphKernelNodeGetParams(twin, &call));
  int factor = 100 * *(int *)call.kernelParams[1], term = 0;
  void *arguments[] = {&d, &factor, &term};
  call.kernelParams = arguments;
  OK(cudaGraphKernelNodeSetParams(twin, &call));
  cudaGraphExecUpdateResultInfo outcome;
  SHOW(cudaGraphExecUpdate(exec, clone, &outcome));
  run("updated", exec);
  factor = 3;
  SHOW(cudaGraphExecKernelNodeSetParams(exec, sides[0], &call));
  run("by the first graph's node", exec);
  OK(cudaGraphDestroyNode(twin));
  SHOW(cudaGraphExecUpdate(exec, clone, &outcome));
  printf("outcome %d\n", outcome.result);

  SHOW(cudaGraphAddDependencies(graph, &fill, sides, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &fill, &host, nullptr, 1));
  SHOW(cudaGraphAddEmptyNode(&twin, clone, &fill, 1));
  SHOW(cudaGraphKernelNodeGetParams(fill, &call));
  call.blockDim = 2000;
  SHOW(cudaGraphAddKernelNode(&twin, graph, nullptr, 0, &call));
  SHOW(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, graph));
}

static void memory() {
  cudaGraph_t graph, clone;
  int *scratch, *kept;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, 64, stream));
  OK(cudaMallocAsync(&kept, 64, stream));
  OK(cudaMemcpyAsync(scratch, d, 8, cudaMemcpyDefault, stream));
  affine<<<1, 1, 0, stream>>>(scratch, 1, 1);
  OK(cudaMemcpyAsync(kept, scratch, 8, cudaMemcpyDefault, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  SHOW(cudaGraphClone(&clone, graph));
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaMemset(d, 0, 8));
  for (int round = 0; round < 3; round++) {
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaMemcpyAsync(d, kept, 8, cudaMemcpyDefault, stream));
    OK(cudaFreeAsync(kept, stream));
  }
  run("through graph memory", exec);
  SHOW(cudaGraphLaunch(exec, stream));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  printf("it outlives the graph: %d\n", fetch(kept));
  SHOW(cudaFree(kept));
}

static cudaGraph_t *condition(cudaGraph_t graph, cudaGraphNode_t after, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams given = {cudaGraphNodeTypeConditional};
  cudaGraphNode_t node;
  given.conditional = {handle, type, size};
  OK(cudaGraphAddNode(&node, graph, &after, nullptr, after != nullptr, &given));
  return given.conditional.phGraph_out;
}

static void conditions() {
  cudaGraphConditionalHandle handle;
  for (auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch}) {
    cudaGraph_t graph = newGraph();
    OK(cudaGraphConditionalHandleCreate(&handle, graph));
    cudaGraph_t *bodies = condition(graph, launchNode(graph, nullptr, choose, handle, (const int *)d), handle, type, 2);
    for (int body = 0; body < 2; body++) launchNode(bodies[body], nullptr, affine, d + 1, 0, 10 + body);
    cudaGraphExec_t exec = instantiate(graph);
    for (int value = 0; value < 3; value++) {
      int start[2] = {value, -1};
      OK(cudaMemcpy(d, start, sizeof start, cudaMemcpyDefault));
      run(type == cudaGraphCondTypeIf ? "if" : "switch", exec);
    }
  }
  cudaGraph_t graph = newGraph();
  OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  launchNode(*condition(graph, nullptr, handle, cudaGraphCondTypeWhile, 1), nullptr, countDown, handle, d);
  cudaGraphExec_t exec = instantiate(graph);
  for (int count : {10, 4}) {
    int start[2] = {count, 0};
    OK(cudaMemcpy(d, start, sizeof start, cudaMemcpyDefault));
    run("while", exec);
  }
}

// Each step is tried in a capture of its own.
#define DURING_CAPTURE(call) \
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); \
  OK(cudaEventRecord(inside, stream)); \
  SHOW(call); \
  printf("  then %s\n", cudaGetErrorName(cudaStreamEndCapture(stream, &graph)))

static void spoiltCaptures() {
  cudaGraph_t graph;
  cudaEvent_t inside, outside;
  cudaStream_t side;
  int *more;
  cudaGraphExec_t empty = instantiate(newGraph());
  OK(cudaEventCreate(&inside));
  OK(cudaEventCreate(&outside));
  OK(cudaStreamCreate(&side));
  OK(cudaEventRecord(outside, side));
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  DURING_CAPTURE(cudaMalloc(&more, 4));
  DURING_CAPTURE(cudaMemset(d, 0, 4));
  DURING_CAPTURE(cudaDeviceSynchronize());
  DURING_CAPTURE(cudaStreamQuery(stream));
  DURING_CAPTURE(cudaStreamSynchronize(side));
  DURING_CAPTURE(cudaEventQuery(inside));
  DURING_CAPTURE(cudaStreamWaitEvent(stream, outside));
  DURING_CAPTURE(cudaGraphLaunch(empty, stream));
  DURING_CAPTURE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  DURING_CAPTURE(cudaStreamWaitEvent(side, inside));
  DURING_CAPTURE((cudaStreamWaitEvent(side, inside), cudaMemsetAsync(d, 0, 4, side)));
  SHOW(cudaStreamWaitEvent(side, inside));
  SHOW(cudaEventQuery(inside));
}

int main() {
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&d, 2 * sizeof(int)));
  diamond();
  memory();
  conditions();
  spoiltCaptures();
  SHOW(cudaFree(d));
}
