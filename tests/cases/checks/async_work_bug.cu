// Work that is still under way: bulk stores, wgmma, dependent launches and uploads.
// flags: -arch=sm_90a
#include "async_work.h"
#include <cuda.h>
#include <vector>

__global__ void never_committed(int *out) {
  __shared__ alignas(16) int tile[32];
  FILL(tile, 1);
  FENCE();
  STORE(out, tile, 128); // <- shared-race
  WAIT(0);
  tile[31] = 2; // <- shared-race
}

__global__ void no_barrier_after_wait(int *out) {
  __shared__ alignas(16) int tile[64];
  FILL(tile, 1);
  FENCE();
  __syncthreads();
  if (threadIdx.x == 0) { STORE(out, tile, 256); COMMIT(); } // <- shared-race
  __syncthreads();
  if (threadIdx.x == 0) WAIT(0);
  tile[threadIdx.x] = 2; // <- shared-race
}

__global__ void wrong_thread_waits(int *out) {
  __shared__ alignas(16) int tile[64];
  FILL(tile, 1);
  FENCE();
  __syncthreads();
  if (threadIdx.x == 0) { STORE(out, tile, 256); COMMIT(); } // <- shared-race
  if (threadIdx.x == 32) WAIT(0);
  __syncthreads();
  atomicAdd(&tile[threadIdx.x], 1); // <- shared-race
}

__global__ void tensor_store(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) int tile[32];
  FILL(tile, 1);
  FENCE();
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];" ::"l"(&map), "r"(smem(tile))); // <- shared-race
  COMMIT();
  tile[20] = 2; // <- shared-race
  WAIT(0);
}

__global__ void __cluster_dims__(2, 1, 1) peer_overwrites(int *out) {
  __shared__ alignas(16) int tile[4];
  FILL(tile, 1);
  FENCE();
  if (blockIdx.x == 0) { STORE(out, tile, 16); COMMIT(); } // <- shared-race
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
  if (blockIdx.x == 1) *(int *)__cluster_map_shared_rank(tile, 0) = 2; // <- shared-race
  PTX("barrier.cluster.arrive; barrier.cluster.wait;");
  WAIT(0);
}

__global__ void destination_in_flight(int *out) {
  __shared__ alignas(16) int tile[4];
  FILL(tile, 1);
  FENCE();
  STORE(out, tile, 16); // <- global-race
  COMMIT();
  ADD(out + 4, tile, 16); // <- global-race
  COMMIT();
  WAIT(0);
  out[8] = out[0]; // <- global-race
  WAIT_FOR_WRITES(1);
  out[9] = out[5]; // <- global-race
}

__global__ void source_in_flight(int *in) {
  __shared__ alignas(16) int tile[8];
  __shared__ uint64_t full;
  init(&full, 1);
  EXPECT(&full, 16);
  LOAD(tile, in, 16, &full); // <- global-race
  in[2] += 1; // <- global-race
  await(&full, 0);
  __pipeline_memcpy_async(tile + 4, in + 4, 16); // <- global-race
  __pipeline_commit();
  in[7] += 1; // <- global-race
  __pipeline_wait_prior(0);
  __pipeline_memcpy_async(tile + 4, in + 8, 16, 12); // <- global-race
  __pipeline_commit();
  in[9] += 1;
  in[8] += 1; // <- global-race
  __pipeline_wait_prior(0);
}

__global__ void __cluster_dims__(2, 1, 1) sender_goes_on() {
  __shared__ alignas(16) int tile[4];
  __shared__ uint64_t full;
  init(&full, 1);
  EXPECT(&full, 16);
  FILL(tile, 1);
  FENCE();
  MEET();
  if (blockIdx.x == 0) SEND(tile, tile, 16, &full); // <- shared-race
  if (blockIdx.x == 0) tile[0] = 2; // <- shared-race
  MEET();
  if (blockIdx.x == 1) await(&full, 0);
  MEET();
}

__global__ void __cluster_dims__(2, 1, 1) source_of_multicast(int *in) {
  __shared__ alignas(16) int tile[4];
  __shared__ uint64_t full;
  init(&full, 1);
  EXPECT(&full, 16);
  MEET();
  if (blockIdx.x == 0) CAST(tile, in, 16, &full, 2); // <- global-race
  if (blockIdx.x == 0) in[0] += 1; // <- global-race
  MEET();
  if (blockIdx.x == 1) await(&full, 0);
  MEET();
}

__global__ void load_without_fence(int *in) {
  __shared__ alignas(16) int tile[4];
  __shared__ uint64_t full;
  init(&full, 1);
  in[1] = 1; // <~ global-race
  FENCE();
  EXPECT(&full, 16);
  LOAD(tile, in, 16, &full); // <~ global-race
  await(&full, 0);
}

__global__ void __cluster_dims__(2, 1, 1) peer_without_fence(int *out) {
  __shared__ alignas(16) int tile[4];
  FILL(tile, 1);
  FENCE();
  MEET();
  if (blockIdx.x == 1) *(int *)__cluster_map_shared_rank(tile, 0) = 2; // <~ shared-race
  MEET();
  if (blockIdx.x == 0) { STORE(out, tile, 16); COMMIT(); WAIT(0); } // <~ shared-race
}

// The first warp group has waited, and the second has not.
__global__ void other_group_still_reads() {
  __shared__ alignas(128) uint32_t a[512], b[128];
  float d[4] = {};
  FILL(a, ONES);
  FILL(b, ONES);
  FENCE();
  __syncthreads();
  MULTIPLY(d, a, b, 1); // <- shared-race
  if (threadIdx.x < 128) WAIT_FOR_PRODUCTS(0);
  __syncthreads();
  if (threadIdx.x == 0) b[3] = 0; // <- shared-race
  WAIT_FOR_PRODUCTS(0);
}

__global__ void early_sums(float *out) {
  __shared__ alignas(128) uint32_t a[512], b[64];
  float d[4] = {};
  FILL(a, ONES);
  FILL(b, ONES);
  FENCE();
  __syncthreads();
  MULTIPLY(d, a, b, 0); // <~ local-uninit
  WAIT_FOR_PRODUCTS(1);
  float sum = d[0] + 1; // <~ local-uninit
  d[3] = 0; // <~ local-uninit
  WAIT_FOR_PRODUCTS(0);
  out[threadIdx.x] = sum + d[1];
}

__global__ void product_without_fence() {
  __shared__ alignas(128) uint32_t a[512], b[64];
  float d[4] = {};
  FILL(a, ONES);
  FENCE();
  FILL(b, ONES); // <~ shared-race
  __syncthreads();
  MULTIPLY(d, a, b, 0); // <~ shared-race
  WAIT_FOR_PRODUCTS(0);
}

__global__ void only_one_writer_fences(int *out) {
  __shared__ alignas(16) int tile[64];
  FILL(tile, 1); // <~ shared-race
  if (threadIdx.x == 0) FENCE();
  PTX("fence.proxy.async.global;");
  __syncthreads();
  if (threadIdx.x == 0) { STORE(out, tile, 256); COMMIT(); WAIT(0); } // <~ shared-race
}

__global__ void counts_after_fence(int *out) {
  __shared__ alignas(16) int bins[4];
  FILL(bins, 0);
  FENCE();
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 4], 1); // <~ shared-race
  __syncthreads();
  if (threadIdx.x == 0) { STORE(out, bins, 16); COMMIT(); WAIT(0); } // <~ shared-race
}

__global__ void first(const int *in, int *out) {
  PTX("griddepcontrol.launch_dependents;");
  int value = in[threadIdx.x]; // <- stream-race
  out[threadIdx.x] = value; // <- stream-race
}
__global__ void clears_input(int *in) {
  in[threadIdx.x] = 0; // <- stream-race
  PTX("griddepcontrol.wait;");
}
__global__ void one_thread_waits(int *in, int *out) {
  if (threadIdx.x == 0) cudaGridDependencySynchronize();
  out[threadIdx.x] = in[threadIdx.x]; // <- stream-race
}
__global__ void triggers_first() {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
}
__global__ void third(int *in, int *out) { *out = *in; } // <- stream-race
__global__ void in_graph(int *in, int *out) { *out = *in; } // <- stream-race
__global__ void after_edge(int *in, int *out) { *out = *in; } // <- stream-race
__global__ void after_upload(int *in, int *out) { *out = *in; } // <- stream-race

int main() {
  std::vector<int> host(1 << 15);
  int *a, *b, *c;
  for (int **buffer : {&a, &b, &c}) cudaMalloc(buffer, 4 << 15), cudaMemset(*buffer, 0, 4 << 15);
  never_committed<<<1, 1>>>(a);
  no_barrier_after_wait<<<1, 64>>>(a);
  wrong_thread_waits<<<1, 64>>>(a);
  CUtensorMap map;
  const cuuint64_t size = 32, no_pitch = 0;
  const cuuint32_t box = 32, step = 1;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, a, &size, &no_pitch, &box, &step, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  tensor_store<<<1, 1>>>(map);
  peer_overwrites<<<2, 1>>>(a);
  destination_in_flight<<<1, 1>>>(a);
  source_in_flight<<<1, 1>>>(a);
  sender_goes_on<<<2, 1>>>();
  source_of_multicast<<<2, 1>>>(a);
  load_without_fence<<<1, 1>>>(a);
  peer_without_fence<<<2, 1>>>(a);
  other_group_still_reads<<<1, 256>>>();
  early_sums<<<1, 128>>>((float *)a);
  product_without_fence<<<1, 128>>>();
  only_one_writer_fences<<<1, 64>>>(a);
  counts_after_fence<<<1, 64>>>(a);

  first<<<1, 64>>>(a, b);
  launch_early(clears_input, 64, 0, a);
  first<<<1, 64>>>(a, b);
  launch_early(one_thread_waits, 64, 0, b, c);
  first<<<1, 64>>>(a, b);
  launch_early(triggers_first, 1, 0);
  launch_early(third, 1, 0, b, c);
  cudaDeviceSynchronize();

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  first<<<1, 64, 0, stream>>>(a, b);
  launch_early(in_graph, 1, stream, b, c);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  cudaDeviceSynchronize();

  cudaGraphNode_t nodes[2];
  void *arguments[2][2] = {{&a, &b}, {&b, &c}};
  const cudaKernelNodeParams kernels[2] = {{(void *)first, 1, 1, 0, arguments[0]}, {(void *)after_edge, 1, 1, 0, arguments[1]}};
  const cudaGraphEdgeData edge = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  cudaGraphCreate(&graph, 0);
  for (int i = 0; i < 2; i++) cudaGraphAddKernelNode(&nodes[i], graph, nullptr, 0, &kernels[i]);
  cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], &edge, 1);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, stream);
  cudaDeviceSynchronize();

  cudaMemcpy2D(a, 512, host.data(), 512, 512, 256, cudaMemcpyHostToDevice); // <- stream-race
  after_upload<<<1, 1, 0, stream>>>(a + 32767, c);
  cudaDeviceSynchronize();
}
