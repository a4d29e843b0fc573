// Work that a random schedule may do late. The arguments name one case, and whether it waits.
#include <cstdio>
#include <cstdlib>
#include <cstring>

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

int main(int, char **arguments) {
  const char *name = arguments[1];
  bool waits = atoi(arguments[2]);
  int result[N], *data, *out;
  cudaMalloc(&data, sizeof result);
  cudaMalloc(&out, sizeof result);
  cudaMemset(data, 0, sizeof result);
  if (!strcmp(name, "bulk_store")) reuse_source<<<1, 1>>>(out, waits);
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d %d\n", result[1], result[N - 1]);
  cudaFree(data);
  cudaFree(out);
}
