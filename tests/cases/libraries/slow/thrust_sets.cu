// Thrust's set operations compare keys from beyond a tile's end, and then ignore the result.
// The .out is what an H100 printed.
// needs: thrust/version.h
#include "../show.h"
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>

struct Pair {
  int high, low;
  __host__ __device__ bool operator<(const Pair &other) const {
    return high < other.high || (high == other.high && low < other.low);
  }
};

__global__ void make(Pair *pairs, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  pairs[i] = {i * step / 10, i * step % 10};
}

int main() {
  const int n = 80 * 128, few = 128;
  int *a = unwritten<int>(n), *b = unwritten<int>(n), *out = unwritten<int>(2 * n);
  thrust::sequence(thrust::device, a, a + n, 0, 2);
  thrust::sequence(thrust::device, b, b + n, 0, 3);
  show("union", out, thrust::set_union(thrust::device, a, a + n, b, b + few, out) - out);
  show("difference", out, thrust::set_difference(thrust::device, a, a + n, b, b + few, out) - out);
  show("symmetric_difference", out, thrust::set_symmetric_difference(thrust::device, a, a + n, b, b + few, out) - out);

  Pair *p = unwritten<Pair>(n), *q = unwritten<Pair>(n), *both = unwritten<Pair>(n);
  make<<<n / 128, 128>>>(p, 2);
  make<<<n / 128, 128>>>(q, 3);
  show("intersection of structs", both, thrust::set_intersection(thrust::device, p, p + n, q, q + few, both) - both);
}
