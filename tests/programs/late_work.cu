// Work that a random schedule may do late. The arguments name one case, and whether it waits.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

constexpr int N = 32;

__global__ void reuse_source(int *out, bool waits) {
  __shared__ alignas(16) int stage[N];
  for (int &value : stage) value = 1;
  asm volatile("fence.proxy.async;" ::: "memory");
  unsigned from = __cvta_generic_to_shared(stage);
  // A short copy of a constant size is compiled differently from a long one.
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;" ::"l"(out), "r"(from) : "memory");
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 112;" ::"l"(out + 4), "r"(from + 16) : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  if (waits) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  for (int &value : stage) value = 2;
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

__device__ unsigned long long describe(const void *tile) {
  return __cvta_generic_to_shared(tile) >> 4 | 8ull << 16 | 16ull << 32;
}

// Two products build on each other. The second has A in registers and negated, and B transposed.
__device__ void multiply(float (&d)[8], const void *a, const void *b) {
#define D "{%0,%1,%2,%3,%4,%5,%6,%7}"
  asm volatile("wgmma.fence.sync.aligned;"
               "wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16 " D ", %8, %9, 0, 1, 1, 0, 0;"
               "wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16 " D ", {%10,%10,%10,%10}, %9, 1, -1, 1, 1;"
               "wgmma.commit_group.sync.aligned;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
               : "l"(describe(a)), "l"(describe(b)), "r"(0x3f803f80 + 0x80 * (threadIdx.x % 3)) : "memory");
}

// B is doubled while the second round may still read it, which doubles that round's sums.
__global__ void reuse_operand(int *out, bool waits) {
  __shared__ alignas(128) unsigned short a[1024], b[256];
  for (int i = threadIdx.x; i < 1024; i += 128) a[i] = 0x4200 + i % 11 * 0x10, b[i % 256] = 0x3f80 + i % 256 % 7 * 0x20;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  float first[8] = {}, second[8] = {};
  multiply(first, a, b);
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  multiply(second, a, b);
  if (waits) asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 128) b[i] += 0x80;
  __syncthreads();
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  int factor = second[0] / first[0];
  for (int i = 0; i < 8; i++) factor *= second[i] == factor * first[i];
  if (threadIdx.x % 4 == 1) out[threadIdx.x / 4] = factor;
}

__global__ void produce(int *data) {
  cudaTriggerProgrammaticLaunchCompletion();
  data[threadIdx.x] = 1;
}

__global__ void consume(const int *data, int *out, bool waits) {
  if (waits && threadIdx.x == 0) cudaGridDependencySynchronize();
  __syncthreads();
  out[threadIdx.x] = data[threadIdx.x];
}

void launch_early(int *data, int *out, bool waits) {
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {1, N, 0, nullptr, &early, 1};
  produce<<<1, N>>>(data);
  cudaLaunchKernelEx(&config, consume, (const int *)data, out, waits);
}

__global__ void compare(const int *data, int expected, int *out) { *out = (char)*data == expected; }

void share_stream(int *data, int *out, bool waits) {
  std::mutex lock;
  auto work = [&](int mine, int *answer) {
    std::unique_lock<std::mutex> hold(lock, std::defer_lock);
    if (waits) hold.lock();
    cudaMemsetAsync(data, mine, sizeof *data);
    compare<<<1, 1>>>(data, mine, answer);
  };
  cudaMemset(out, 0, N * sizeof *out);
  std::thread first(work, 1, out), second(work, 2, out + N - 4);
  first.join();
  second.join();
}

__global__ void add_one(const int *data, int *out) { out[threadIdx.x] = data[threadIdx.x] + 1; }

void clear_beside(int *data, int *out, bool waits) {
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  add_one<<<1, N, 0, streams[0]>>>(data, out);
  cudaMemsetAsync(data, 0xff, N * sizeof *data, streams[!waits]);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

int main(int, char **arguments) {
  const char *name = arguments[1];
  bool waits = atoi(arguments[2]);
  int result[N], *data, *out;
  cudaMalloc(&data, sizeof result);
  cudaMalloc(&out, sizeof result);
  cudaMemset(data, 0, sizeof result);
  if (!strcmp(name, "bulk_store")) reuse_source<<<1, 1>>>(out, waits);
  if (!strcmp(name, "wgmma")) reuse_operand<<<1, 128>>>(out, waits);
  if (!strcmp(name, "early_launch")) launch_early(data, out, waits);
  if (!strcmp(name, "host_threads")) share_stream(data, out, waits);
  if (!strcmp(name, "two_streams")) clear_beside(data, out, waits);
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d %d\n", result[0], result[N - 4]);
  cudaFree(data);
  cudaFree(out);
}
