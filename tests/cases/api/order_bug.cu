// What graphs and stream-ordered memory leave unordered is a race, and what they order is not.
__global__ void left(int *v) { *v = 1; }        // <- stream-race
__global__ void right(int *v) { *v = 2; }       // <- stream-race
__global__ void ordered(int *v, int value) { *v = value; }
__global__ void late(int *v) { *v = 3; }        // <- use-after-free
__global__ void afterGraph(int *v) { *v = 4; }  // <- use-after-free
__global__ void inGraph(int *v) { *v = 5; }     // <- stream-race
__global__ void beside(int *v) { *v = 6; }      // <- stream-race
__global__ void pending(int *v) { *v = 7; }     // <- stream-race
__global__ void padding(const int *v, int *out) { *out = v[4] + 1; } // <- global-uninit

int main() {
  cudaStream_t a, b;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  int *d, *brief;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaMalloc(&d, 3 * sizeof(int));

  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&brief, sizeof(int), a);
  ordered<<<1, 1, 0, a>>>(d, 10);
  cudaEventRecord(fork, a);
  cudaStreamWaitEvent(b, fork);
  left<<<1, 1, 0, a>>>(d);
  right<<<1, 1, 0, b>>>(d);
  ordered<<<1, 1, 0, b>>>(brief, 11);
  cudaEventRecord(join, b);
  cudaStreamWaitEvent(a, join);
  ordered<<<1, 1, 0, a>>>(d, 12);
  inGraph<<<1, 1, 0, a>>>(d + 1);
  cudaFreeAsync(brief, a);
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, a);
  cudaGraphLaunch(exec, a);
  beside<<<1, 1, 0, b>>>(d + 1);
  afterGraph<<<1, 1, 0, a>>>(brief);

  cudaMallocAsync(&brief, sizeof(int), a);
  cudaFreeAsync(brief, a);
  late<<<1, 1, 0, a>>>(brief);

  cudaMallocAsync(&brief, sizeof(int), a);
  pending<<<1, 1, 0, a>>>(brief);
  cudaFree(brief); // <- stream-race
  cudaMallocAsync(&brief, sizeof(int), a);
  ordered<<<1, 1, 0, a>>>(brief, 13);
  cudaStreamSynchronize(a);
  cudaFree(brief);

  size_t pitch;
  cudaMallocPitch(&brief, &pitch, 4 * sizeof(int), 2);
  cudaMemset2D(brief, pitch, 0, 4 * sizeof(int), 2);
  padding<<<1, 1>>>(brief, d + 2);
  cudaFree(brief);
  cudaFree(d);
}
