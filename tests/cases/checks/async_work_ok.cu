// Correct idioms that come close to the faults of async_work_bug.cu.
// flags: -arch=sm_90a
#include "async_work.h"
#include <vector>

// One store stays in flight while the other stage is filled. The stage may still be read.
__global__ void two_stages(int *out) {
  __shared__ alignas(16) int stage[2][64];
  for (int round = 0; round < 6; round++) {
    if (threadIdx.x == 0) WAIT(1);
    __syncthreads();
    FILL(stage[round % 2], round);
    FENCE();
    __syncthreads();
    if (threadIdx.x == 0) { STORE(out + 64 * (round + 6 * blockIdx.x), stage[round % 2], 256); COMMIT(); }
    if (stage[round % 2][63 - threadIdx.x] != round) __trap();
  }
  if (threadIdx.x == 0) WAIT(0);
}

// The fence may follow the barrier, in the thread that copies or in any other.
__global__ void late_fence(int *out, int fencer) {
  __shared__ alignas(16) char tile[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == fencer) FENCE();
  if (fencer) __syncthreads();
  if (threadIdx.x == 0) { STORE(out, tile, 64); COMMIT(); WAIT(0); }
}

// A producer warp runs ahead of the consumers, of which one thread releases a stage for all.
__global__ void specialised(int *out) {
  __shared__ alignas(128) uint32_t a[512], b[3][64];
  __shared__ uint64_t full[3], empty[3];
  FILL(a, ONES);
  if (threadIdx.x < 3) init(&full[threadIdx.x], 32), init(&empty[threadIdx.x], 1);
  FENCE();
  __syncthreads();
  float d[4] = {};
  for (int k = 0; k < 8; k++) {
    if (threadIdx.x >= 128) {
      if (k >= 3) await(&empty[k % 3], (k / 3 - 1) & 1);
      b[k % 3][threadIdx.x % 32] = b[k % 3][threadIdx.x % 32 + 32] = ONES;
      FENCE();
      arrive(&full[k % 3]);
    } else {
      await(&full[k % 3], k / 3 & 1);
      MULTIPLY(d, a, b[k % 3], 0);
      WAIT_FOR_PRODUCTS(1);
      if (k && threadIdx.x == 0) arrive(&empty[(k - 1) % 3]);
    }
  }
  if (threadIdx.x < 128) WAIT_FOR_PRODUCTS(0);
  if (threadIdx.x == 0) *out = d[0];
}

// One set of accumulators is used while the other is in flight. An empty asm is no use.
__global__ void two_sums(int *out) {
  __shared__ alignas(128) uint32_t a[512], b[64];
  float even[4] = {}, odd[4] = {};
  FILL(a, ONES);
  FILL(b, ONES);
  FENCE();
  __syncthreads();
  MULTIPLY(even, a, b, 0);
  MULTIPLY(even, a, b, 0);
  MULTIPLY(odd, a, b, 0);
  for (float &sum : odd) asm volatile("" : "+f"(sum)::"memory");
  WAIT_FOR_PRODUCTS(1);
  even[0] *= 2;
  WAIT_FOR_PRODUCTS(0);
  if (threadIdx.x == 0) *out = even[0] + odd[0];
}

// A value goes out and comes back. Each side is used again as soon as its wait allows.
__global__ void round_trip(int *memory) {
  __shared__ alignas(16) int tile[4], back[4];
  __shared__ uint64_t full;
  int *own = memory + 16 * blockIdx.x;
  FILL(tile, 1);
  if (threadIdx.x == 0) init(&full, 1);
  FENCE();
  __syncthreads();
  for (int round = 0; threadIdx.x == 0 && round < 20; round++) {
    STORE(own + round % 2 * 4, tile, 16);
    COMMIT();
    WAIT_FOR_WRITES(1);
  }
  if (threadIdx.x == 0) { ADD(own, tile, 16); ADD(own, tile, 16); COMMIT(); WAIT_FOR_WRITES(0); }
  __syncthreads();
  if (threadIdx.x == 33) own[0] += own[4];
  PTX("fence.proxy.async.global;");
  __syncthreads();
  if (threadIdx.x == 0) { EXPECT(&full, 16); LOAD(back, own, 16, &full); }
  if (threadIdx.x == 33) await(&full, 0), own[0] = 10 * back[0];
}

// The receiver's wait frees the source. Either block may run the fence for a peer's store.
__global__ void __cluster_dims__(2, 1, 1) exchange(int *out, unsigned fencer) {
  __shared__ alignas(16) int tile[4];
  __shared__ uint64_t full;
  init(&full, 1);
  EXPECT(&full, 16);
  FILL(tile, 1);
  FENCE();
  MEET();
  if (blockIdx.x == 0) SEND(tile, tile, 16, &full);
  if (blockIdx.x == 1) await(&full, 0), *(int *)__cluster_map_shared_rank(tile, 0) = tile[0] + 1;
  if (blockIdx.x == 1 && fencer == 1) PTX("fence.proxy.async;");
  MEET();
  if (blockIdx.x == 0 && fencer == 0) FENCE();
  if (blockIdx.x == 0) { STORE(out, tile, 16); COMMIT(); WAIT(0); }
}

// What an asynchronous copy has delivered gets no warning.
__global__ void relay(int *in, int *out) {
  __shared__ alignas(16) int tile[8];
  __pipeline_memcpy_async(tile, in, 16);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(smem(tile + 4)), "l"(in) : "memory");
  STORE(out, tile, 32);
  COMMIT();
  WAIT(0);
}

__global__ void set(int *out, int value) {
  cudaTriggerProgrammaticLaunchCompletion();
  out[threadIdx.x] = value;
}
// It reads its weights early. One thread waits, and the barrier orders the others.
__global__ void layer(int *weights, int *in, int *out) {
  int weight = weights[threadIdx.x];
  if (threadIdx.x == 0) cudaGridDependencySynchronize();
  __syncthreads();
  cudaTriggerProgrammaticLaunchCompletion();
  out[threadIdx.x] = weight * in[63 - threadIdx.x];
}
__global__ void increment(int *value) { ++*value; }

void show(const char *name, const int *value) {
  int host;
  cudaDeviceSynchronize();
  cudaMemcpy(&host, value, 4, cudaMemcpyDeviceToHost);
  printf("%s %d\n", name, host);
}

int main() {
  std::vector<int> host(1 << 15, 7);
  int *a, *b, *c;
  for (int **buffer : {&a, &b, &c}) cudaMalloc(buffer, 4 << 15);
  two_stages<<<2, 64>>>(a);
  show("two_stages", a + 767);
  for (int fencer : {0, 40}) late_fence<<<1, 64>>>(a, fencer);
  specialised<<<1, 160>>>(a);
  relay<<<1, 1>>>(a, b);
  show("specialised", b + 4);
  two_sums<<<1, 128>>>(a);
  show("two_sums", a);
  round_trip<<<3, 64>>>(a);
  show("round_trip", a + 32);
  for (unsigned fencer : {0, 1}) exchange<<<2, 1>>>(a, fencer);
  show("exchange", a);

  cudaStream_t stream, other;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  set<<<1, 64, 0, stream>>>(c, 2);
  set<<<1, 64, 0, stream>>>(a, 1);
  for (int i = 0; i < 4; i++) launch_early(layer, 64, stream, c, i % 2 ? b : a, i % 2 ? a : b);
  show("layers", a);

  // None of these can overlap with the kernel before it.
  launch_early(increment, 1, stream, a);
  cudaStreamSynchronize(stream);
  launch_early(increment, 1, stream, a);
  cudaMemsetAsync(a, 0, 4, stream);
  launch_early(increment, 1, stream, a);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(other, event);
  increment<<<1, 1, 0, other>>>(a);
  cudaEventRecord(event, other);
  cudaStreamWaitEvent(stream, event);
  launch_early(increment, 1, stream, a);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch_early(increment, 1, stream, a);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int i = 0; i < 2; i++) cudaGraphLaunch(exec, stream);
  show("increments", a);

  // An upload waits for the default stream's earlier work, and its source is free at once.
  set<<<1, 64>>>(b, 3);
  cudaMemcpy(a, host.data(), 4 << 15, cudaMemcpyHostToDevice);
  host.assign(host.size(), 8);
  increment<<<1, 1, 0, stream>>>(b);
  increment<<<1, 1>>>(a);
  show("large upload", a);
  cudaMemcpy(a, host.data(), 1024, cudaMemcpyHostToDevice);
  increment<<<1, 1, 0, stream>>>(a);
  show("small upload", a);
  for (int *buffer : {a, b, c}) cudaFree(buffer);
}
