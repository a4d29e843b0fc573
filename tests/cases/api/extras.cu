// Hints that can be read back, batches of copies, objects that graphs own, and kernels by handle.
#include "show.h"
#include <atomic>
#include <thread>

__global__ void store(int *v, int value) { *v = value; }

static void show_range(const char *label, const void *start, size_t bytes) {
  int values[8][2];
  printf("%s:", label);
  for (int attribute = 1; attribute <= 8; attribute++) {
    int *value = values[attribute - 1];
    bool is_list = attribute == cudaMemRangeAttributeAccessedBy;
    OK(cudaMemRangeGetAttribute(value, is_list ? 8 : 4, cudaMemRangeAttribute(attribute), start, bytes));
    printf(is_list ? " [%d %d]" : " %d", value[0], is_list ? value[1] : 0);
  }
  printf("\n");
}

static void hints() {
  const size_t part = 2 << 20;
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
  char *managed;
  int value;
  OK(cudaMallocManaged(&managed, 2 * part));
  show_range("fresh", managed, 2 * part);
  OK(cudaMemAdvise(managed, part, cudaMemAdviseSetReadMostly, gpu));
  OK(cudaMemAdvise(managed, part, cudaMemAdviseSetPreferredLocation, gpu));
  OK(cudaMemAdvise(managed + part, part, cudaMemAdviseSetPreferredLocation, host));
  OK(cudaMemAdvise(managed, 2 * part, cudaMemAdviseSetAccessedBy, gpu));
  OK(cudaMemAdvise(managed, part, cudaMemAdviseSetAccessedBy, host));
  OK(cudaMemPrefetchAsync(managed, part, gpu, 0));
  OK(cudaMemPrefetchAsync(managed + part, part, host, 0));
  OK(cudaDeviceSynchronize());
  show_range("first", managed, part);
  show_range("second", managed + part, part);
  show_range("both", managed, 2 * part);
  OK(cudaMemAdvise(managed, 2 * part, cudaMemAdviseUnsetReadMostly, gpu));
  OK(cudaMemAdvise(managed, 2 * part, cudaMemAdviseUnsetPreferredLocation, gpu));
  OK(cudaMemAdvise(managed, 2 * part, cudaMemAdviseUnsetAccessedBy, gpu));
  show_range("unset", managed, part);
  OK(cudaMemAdvise(managed + 100, 8, cudaMemAdviseSetReadMostly, gpu));
  show_range("the same page", managed, 8);
  SHOW(cudaMemRangeGetAttribute(&value, 2, cudaMemRangeAttributeReadMostly, managed, 4));
  SHOW(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributeReadMostly, &value, 4));
  SHOW(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributeReadMostly, managed, 0));
  OK(cudaFree(managed));
}

static void batches(cudaStream_t stream) {
  int *d, *pinned;
  OK(cudaMalloc(&d, 16));
  OK(cudaMallocHost(&pinned, 16));
  for (int i = 0; i < 4; i++) pinned[i] = i + 1;
  void *to[] = {d, d + 2};
  const void *from[] = {pinned + 2, pinned};
  size_t bytes[] = {8, 8}, first = 0;
  cudaMemcpyAttributes how = {};
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, stream));
  how.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, 0));
  SHOW(cudaMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, stream));
  printf("%d %d\n", fetch(d), fetch(d + 3));
  OK(cudaFree(d));
  OK(cudaFreeHost(pinned));
}

static std::atomic<int> destroyed;
static void destroy(void *) { destroyed++; }

static void owned_objects(cudaStream_t stream) {
  cudaUserObject_t object;
  cudaGraph_t graph, clone;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 0, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync));
  OK(cudaUserObjectRetain(object, 2));
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
  OK(cudaGraphRetainUserObject(graph, object, 2, cudaGraphUserObjectMove));
  OK(cudaGraphReleaseUserObject(graph, object));
  OK(cudaUserObjectRelease(object));
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphInstantiate(&exec, clone));
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphDestroy(clone));
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaStreamSynchronize(stream));
  printf("destroyed %d\n", +destroyed);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaDeviceSynchronize());
  while (!destroyed) std::this_thread::yield();
  printf("destroyed %d\n", +destroyed);
}

static void handles() {
  cudaKernel_t kernel;
  cudaFunction_t function;
  cudaGraph_t graph;
  cudaGraphNode_t nodes[2];
  int *d, value = 7;
  void *arguments[] = {&d, &value};
  OK(cudaMalloc(&d, 4));
  SHOW(cudaGetKernel(&kernel, store));
  SHOW(cudaGetFuncBySymbol(&function, (const void *)store));
  SHOW(cudaLaunchKernel((const void *)kernel, 1, 1, arguments, 0, 0));
  printf("%d\n", fetch(d));
  cudaKernelNodeParams call = {(void *)store, 1, 1, 0, arguments};
  cudaKernelNodeAttrValue given = {}, back = {};
  given.priority = -1;
  OK(cudaGraphCreate(&graph, 0));
  for (auto &node : nodes) OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call));
  OK(cudaGraphKernelNodeSetAttribute(nodes[0], cudaKernelNodeAttributePriority, &given));
  given.cooperative = 1;
  OK(cudaGraphKernelNodeSetAttribute(nodes[0], cudaKernelNodeAttributeCooperative, &given));
  SHOW(cudaGraphKernelNodeCopyAttributes(nodes[1], nodes[0]));
  for (auto node : nodes) {
    OK(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributePriority, &back));
    OK(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeCooperative, &given));
    printf("priority %d, cooperative %d\n", back.priority, given.cooperative);
  }
  OK(cudaFree(d));
}

int main() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  hints();
  batches(stream);
  handles();
  fflush(stdout);
  owned_objects(stream);
}
