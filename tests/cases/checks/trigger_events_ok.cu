// Work that waits for a programmatic event, and in some other way for the kernel's end.
#include "trigger_events.h"

__global__ void produce(int *to, int value) {
  cudaTriggerProgrammaticLaunchCompletion();
  *to = value;
}
__global__ void consume(const int *from, int *to, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  *to = *from;
}

void show() {
  int value;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, out, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}

int main() {
  set_up();
  launch_with_trigger(produce, 1);
  consume<<<1, 1, 0, two>>>(data, out, true);
  show();

  launch_with_trigger(produce, 2);
  cudaEventRecord(ordinary, one);
  cudaStreamWaitEvent(two, ordinary);
  consume<<<1, 1, 0, two>>>(data, out, false);
  show();

  launch_with_trigger(produce, 3);
  cudaStreamSynchronize(one);
  consume<<<1, 1, 0, two>>>(data, out, false);
  show();

  produce<<<1, 1, 0, one>>>(data, 4);
  cudaEventRecord(trigger, one);
  cudaStreamWaitEvent(two, trigger);
  consume<<<1, 1, 0, two>>>(data, out, false);
  show();

  in_graph([] {
    launch_with_trigger(produce, 5);
    consume<<<1, 1, 0, two>>>(data, out, true);
  });
  show();
  cudaFree(data), cudaFree(out);
}
