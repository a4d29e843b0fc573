// What trigger_events_bug.cu and trigger_events_ok.cu share.
#include <cstdio>

cudaStream_t one, two;
cudaEvent_t trigger, ordinary;
int *data, *out;

void set_up() {
  for (auto *stream : {&one, &two}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  for (auto *event : {&trigger, &ordinary}) cudaEventCreateWithFlags(event, cudaEventDisableTiming);
  for (int **buffer : {&data, &out}) cudaMalloc(buffer, 4);
}

// The second stream then waits for the kernel's trigger, and not for its end.
void launch_with_trigger(void (*kernel)(int *, int), int value) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticEvent};
  attribute.val.programmaticEvent = {trigger, 0, 0};
  cudaLaunchConfig_t config = {1, 1, 0, one, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, data, value);
  cudaStreamWaitEvent(two, trigger);
}

template <class Work> void in_graph(Work work) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(out, 0, 4, one);
  cudaEventRecord(ordinary, one);
  cudaStreamWaitEvent(two, ordinary);
  work();
  cudaEventRecord(ordinary, two);
  cudaStreamWaitEvent(one, ordinary);
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, one);
}
