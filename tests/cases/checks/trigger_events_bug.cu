// Work in another stream that waits only for a kernel's programmatic event.
// says: call cudaGridDependencySynchronize() before the read
// says: wait for an event that cudaEventRecord records after the launch
#include "trigger_events.h"

__global__ void produce(int *to, int value) {
  cudaTriggerProgrammaticLaunchCompletion();
  *to = value;  // <- stream-race
}
__global__ void consume(const int *from, int *to) { *to = *from; }  // <- stream-race
__global__ void captured(const int *from, int *to) { *to = *from; }  // <- stream-race
__global__ void by_default(const int *from, int *to) { *to = *from; }  // <- stream-race

int main() {
  set_up();
  launch_with_trigger(produce, 1);
  consume<<<1, 1, 0, two>>>(data, out);
  cudaDeviceSynchronize();
  launch_with_trigger(produce, 2);
  cudaMemcpyAsync(out, data, 4, cudaMemcpyDeviceToDevice, two);  // <- stream-race
  cudaDeviceSynchronize();
  in_graph([] {
    launch_with_trigger(produce, 3);
    captured<<<1, 1, 0, two>>>(data, out);
  });
  cudaDeviceSynchronize();
  two = 0;
  launch_with_trigger(produce, 4);
  by_default<<<1, 1>>>(data, out);
  cudaFree(data), cudaFree(out);
}
