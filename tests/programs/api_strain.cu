// Repeats a kind of use of the API, and prints whether it worked and how much memory it kept.
// Arguments: the kind, and the number of rounds.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define OK(call) \
  do { \
    if (cudaError_t code = (call)) printf("%s: %s\n", #call, cudaGetErrorName(code)), exit(1); \
  } while (0)

__device__ unsigned total;
__global__ void increment(int *v) { v[threadIdx.x]++; }
__global__ void tally() { atomicAdd(&total, 1); }

static long resident_kib() {
  long pages = 0;
  malloc_trim(0); // How long the queues happened to get must not count.
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || fscanf(file, "%*d %ld", &pages) != 1) exit(1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

static void expect(int wanted, const int *on_device, cudaStream_t stream) {
  int value = -1;
  OK(cudaMemcpyAsync(&value, on_device, sizeof value, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  if (value != wanted) printf("got %d for %d\n", value, wanted), exit(1);
}

static void launches(int rounds) {
  int *d;
  OK(cudaMalloc(&d, 4 * sizeof(int)));
  OK(cudaMemset(d, 0, 4 * sizeof(int)));
  for (int round = 0; round < rounds; round++) increment<<<1, 4>>>(d);
  expect(rounds, d + 3, 0);
  OK(cudaFree(d));
}

// Nothing ever waits for these streams.
static void brief_streams(int rounds) {
  for (int round = 0; round < rounds; round++) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    tally<<<1, 1, 0, stream>>>();
    OK(cudaStreamDestroy(stream));
  }
}

static void wide_graph(int width) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  cudaKernelNodeParams call = {(void *)tally, 1, 1};
  OK(cudaGraphCreate(&graph, 0));
  for (int i = 0; i < width; i++) OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call));
  OK(cudaGraphInstantiate(&exec, graph));
  for (int round = 0; round < 3; round++) OK(cudaGraphLaunch(exec, 0));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
}

// Every kind of object is made, used and destroyed.
static void whole_life() {
  cudaStream_t first, second;
  cudaEvent_t ready;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  int *d, *brief, *managed, calls = 0;
  OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&ready));
  OK(cudaMalloc(&d, 16));
  OK(cudaMallocManaged(&managed, 16));
  OK(cudaMallocAsync(&brief, 16, first));
  OK(cudaMemsetAsync(brief, 0, 16, first));
  increment<<<1, 4, 0, first>>>(brief);
  OK(cudaEventRecord(ready, first));
  OK(cudaStreamWaitEvent(second, ready));
  OK(cudaMemcpyAsync(d, brief, 16, cudaMemcpyDefault, second));
  OK(cudaFreeAsync(brief, second));
  OK(cudaStreamBeginCapture(second, cudaStreamCaptureModeThreadLocal));
  increment<<<1, 4, 0, second>>>(d);
  OK(cudaLaunchHostFunc(second, [](void *count) { ++*(int *)count; }, &calls));
  OK(cudaStreamEndCapture(second, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, second));
  expect(2, d + 3, second);
  managed[0] = calls;
  OK(cudaMemPrefetchAsync(managed, 16, cudaMemLocation{cudaMemLocationTypeDevice}, 0, cudaStreamPerThread));
  increment<<<1, 1, 0, cudaStreamPerThread>>>(managed);
  tally<<<2, 2, 0, cudaStreamPerThread>>>();
  expect(2, managed, cudaStreamPerThread);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  OK(cudaEventDestroy(ready));
  OK(cudaStreamDestroy(first));
  OK(cudaStreamDestroy(second));
  OK(cudaFree(managed));
  OK(cudaFree(d));
  OK(cudaGetLastError());
}

static cudaStream_t common_stream;
static cudaEvent_t common_event;

// All threads use the same streams and event, on each device in turn.
static void common_objects() {
  int *d, *pinned, plain[4] = {}, devices;
  size_t bytes;
  OK(cudaGetDeviceCount(&devices));
  for (int device = devices - 1; device >= 0; device--) {
    OK(cudaSetDevice(device));
    OK(cudaFuncSetAttribute(tally, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    tally<<<8, 2>>>();
  }
  OK(cudaMalloc(&d, sizeof plain));
  OK(cudaMallocHost(&pinned, sizeof plain));
  OK(cudaHostRegister(plain, sizeof plain, 0));
  OK(cudaMemcpyAsync(d, plain, sizeof plain, cudaMemcpyDefault, common_stream));
  increment<<<1, 4, 0, common_stream>>>(d);
  OK(cudaMemcpyAsync(pinned, d, sizeof plain, cudaMemcpyDefault, common_stream));
  OK(cudaEventRecord(common_event, common_stream));
  OK(cudaStreamWaitEvent(cudaStreamPerThread, common_event));
  OK(cudaEventSynchronize(common_event));
  if (pinned[3] != 1) printf("got %d for 1\n", pinned[3]), exit(1);
  OK(cudaMemGetInfo(&bytes, &bytes));
  OK(cudaDeviceSynchronize());
  OK(cudaHostUnregister(plain));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(d));
  OK(cudaGetLastError());
}

constexpr int HOST_THREADS = 8;

static void in_threads(void (*use)(), int rounds) {
  std::vector<std::thread> threads;
  for (int i = 0; i < HOST_THREADS; i++)
    threads.emplace_back([=] {
      for (int round = 0; round < rounds; round++) use();
    });
  for (auto &thread : threads) thread.join();
}

static void host_threads(int rounds) {
  in_threads(whole_life, rounds);
  OK(cudaStreamCreate(&common_stream));
  OK(cudaEventCreate(&common_event));
  in_threads(common_objects, rounds);
}

static pthread_barrier_t everyone;

// Whichever thread recorded last, the event comes after the work of all of them.
static void await_own_work() {
  static thread_local int sent, received;
  sent++;
  OK(cudaLaunchHostFunc(common_stream, [](void *count) { ++*(int *)count; }, &received));
  OK(cudaEventRecord(common_event, common_stream));
  pthread_barrier_wait(&everyone);
  OK(cudaEventSynchronize(common_event));
  if (received != sent) printf("got %d for %d\n", received, sent), exit(1);
  pthread_barrier_wait(&everyone);
}

static void one_event(int rounds) {
  pthread_barrier_init(&everyone, nullptr, HOST_THREADS);
  OK(cudaStreamCreate(&common_stream));
  OK(cudaEventCreate(&common_event));
  in_threads(await_own_work, rounds);
}

static void far_ends(int gib) {
  int *d;
  size_t count = (size_t(gib) << 30) / sizeof(int);
  OK(cudaMalloc(&d, count * sizeof(int)));
  for (int *end : {d, d + count - 1}) {
    OK(cudaMemset(end, 0, sizeof(int)));
    increment<<<1, 1>>>(end);
    expect(1, end, 0);
  }
  printf("%ld\n", resident_kib());
  OK(cudaFree(d));
}

int main(int, char **argv) {
  int rounds = atoi(argv[2]);
  if (!strcmp(argv[1], "far_ends")) return far_ends(rounds), 0;
  auto use = !strcmp(argv[1], "launches")        ? launches
             : !strcmp(argv[1], "brief_streams") ? brief_streams
             : !strcmp(argv[1], "wide_graph")    ? wide_graph
             : !strcmp(argv[1], "one_event")     ? one_event
                                                 : host_threads;
  // The first pass fills the tables that have a fixed size. The backlog of any one pass may raise
  // the heap's high-water mark, but only a leak grows in all of them.
  long after[4];
  for (long &kib : after) {
    use(rounds);
    OK(cudaDeviceSynchronize());
    kib = resident_kib();
  }
  printf("%ld\n", std::min({after[1] - after[0], after[2] - after[1], after[3] - after[2]}));
}
