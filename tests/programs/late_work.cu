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
  if (!strcmp(name, "early_launch")) launch_early(data, out, waits);
  if (!strcmp(name, "host_threads")) share_stream(data, out, waits);
  if (!strcmp(name, "two_streams")) clear_beside(data, out, waits);
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d %d\n", result[0], result[N - 4]);
  cudaFree(data);
  cudaFree(out);
}
