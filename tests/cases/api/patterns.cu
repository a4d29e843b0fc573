// Patterns from real programs that the order of streams makes correct.
#include "show.h"
#include <atomic>
#include <thread>

__global__ void fill(int *v, int value) { v[threadIdx.x] = value; }
__global__ void add(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }
__global__ void say(int number) { printf("kernel %d\n", number); }

static int *d, *pinned;
static cudaStream_t streams[2];
static cudaEvent_t events[2];

// Each half of the pinned buffer is filled again once its event says that it has been copied.
static void double_buffering() {
  OK(cudaMemset(d, 0, 32));
  for (int round = 0; round < 6; round++) {
    int half = round % 2;
    while (cudaEventQuery(events[half]) == cudaErrorNotReady) std::this_thread::yield();
    pinned[half] = round;
    OK(cudaMemcpyAsync(d + 2 + half, pinned + half, 4, cudaMemcpyHostToDevice, streams[half]));
    OK(cudaEventRecord(events[half], streams[half]));
    add<<<1, 1, 0, streams[half]>>>(d + half, d + 2 + half);
  }
  printf("halves %d %d\n", fetch(d), fetch(d + 1));
}

// The host learns of the end from a host function, and makes no call of its own.
static void signal_by_host_function() {
  static std::atomic<bool> done;
  fill<<<1, 1, 0, streams[0]>>>(pinned, 41);
  OK(cudaLaunchHostFunc(streams[0], [](void *) { pinned[0]++, done = true; }, nullptr));
  while (!done) std::this_thread::yield();
  printf("signalled %d\n", pinned[0]);
  fill<<<1, 1, 0, streams[1]>>>(pinned, 43);
  OK(cudaDeviceSynchronize());
}

static void handed_between_threads() {
  std::thread([] { fill<<<1, 1, 0, streams[0]>>>(pinned, 5), cudaStreamSynchronize(streams[0]); }).join();
  printf("handed over %d\n", pinned[0]);
}

static void in_a_destroyed_stream() {
  cudaStream_t brief;
  OK(cudaStreamCreate(&brief));
  fill<<<1, 1, 0, brief>>>(d, 6);
  OK(cudaStreamDestroy(brief));
  printf("after its end %d\n", fetch(d));
}

// The launches of one executable graph follow each other, even in different streams.
static void one_graph_in_two_streams() {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  fill<<<1, 2>>>(d, 1);
  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, streams[0]>>>(d, d + 1);
  OK(cudaStreamEndCapture(streams[0], &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  for (int round = 0; round < 4; round++) OK(cudaGraphLaunch(exec, streams[round % 2]));
  OK(cudaGraphExecDestroy(exec));
  printf("replayed %d\n", fetch(d));
}

static void printing_in_turn() {
  say<<<1, 1, 0, streams[0]>>>(1);
  OK(cudaStreamAddCallback(streams[0], [](cudaStream_t, cudaError_t, void *) { puts("the callback"); }, nullptr, 0));
  say<<<1, 1, 0, streams[0]>>>(2);
  OK(cudaLaunchHostFunc(streams[0], [](void *) { puts("the host function"); }, nullptr));
  OK(cudaDeviceSynchronize());
}

int main() {
  OK(cudaMalloc(&d, 32));
  OK(cudaMallocHost(&pinned, 8));
  for (int i = 0; i < 2; i++) OK(cudaStreamCreate(streams + i) ?: cudaEventCreate(events + i));
  double_buffering();
  signal_by_host_function();
  handed_between_threads();
  in_a_destroyed_stream();
  one_graph_in_two_streams();
  printing_in_turn();
}
