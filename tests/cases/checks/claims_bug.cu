// Uses that can come before an allocation in stream order, or before work in the default stream
// that was submitted when no other stream existed.
// may: global-uninit
// says: can use memory before it is allocated
#include <vector>

struct Buffers {
  int count, *data;
};

__global__ void fill(Buffers buffers) { buffers.data[buffers.count + threadIdx.x] = 1; }  // <- stream-race
__global__ void through_table(int **table) { (*table)[threadIdx.x + 96] = 4; }  // <- stream-race
__global__ void after_memset(int *data) { data[threadIdx.x]++; }  // <- stream-race
__global__ void after_upload(int *data) { data[threadIdx.x]++; }  // <- stream-race
__global__ void over_source(int *data) { data[threadIdx.x] = 2; }  // <- stream-race
__global__ void beside_node(int *data) { data[threadIdx.x] = 3; }  // <- stream-race

// The second stream branches off before the allocation.
void allocate_in_graph(cudaStream_t one, cudaStream_t two) {
  int *memory;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaEventCreate(&event);
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, one);
  cudaStreamWaitEvent(two, event);
  cudaMallocAsync(&memory, 128, one);  // <- stream-race
  beside_node<<<1, 32, 0, two>>>(memory);
  cudaEventRecord(event, two);
  cudaStreamWaitEvent(one, event);
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, one);
}

int main() {
  std::vector<int> values(1 << 16);
  int *cleared, *uploaded, *source, *copy, *pooled;
  for (int **buffer : {&cleared, &uploaded, &source, &copy}) cudaMalloc(buffer, 4 << 16);
  cudaMemcpy(source, values.data(), 4 << 16, cudaMemcpyHostToDevice);
  cudaMemcpy(uploaded, values.data(), 4 << 16, cudaMemcpyHostToDevice);  // <- stream-race
  cudaMemset(cleared, 0, 4 << 16);  // <- stream-race
  cudaMemcpy(copy, source, 4 << 16, cudaMemcpyDeviceToDevice);  // <- stream-race

  cudaStream_t one, two;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
  after_memset<<<1, 32, 0, one>>>(cleared);
  after_upload<<<1, 32, 0, one>>>(uploaded);
  over_source<<<1, 32, 0, one>>>(source);
  cudaDeviceSynchronize();

  cudaMallocAsync(&pooled, 512, one);  // <- stream-race
  fill<<<1, 32, 0, one>>>({0, pooled});
  fill<<<1, 32, 0, two>>>({32, pooled});
  cudaMemsetAsync(pooled + 64, 0, 128, two);  // <- stream-race
  cudaMemcpyAsync(copy, &pooled, sizeof pooled, cudaMemcpyHostToDevice, two);
  through_table<<<1, 32, 0, two>>>((int **)copy);
  allocate_in_graph(one, two);
  cudaDeviceSynchronize();
}
