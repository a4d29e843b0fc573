// Thrust's sorts, merges and set operations, and its sequential algorithms inside a kernel.
// The .out is what an H100 printed.
// needs: thrust/version.h
#include "../show.h"
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>

struct Particle {
  float mass;
  short cell; // padding follows
  __host__ __device__ bool operator<(const Particle &other) const { return cell < other.cell; }
};

__global__ void make(Particle *particles, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) particles[i].mass = i, particles[i].cell = scramble(i, 50);
}
__global__ void masses(const Particle *particles, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = particles[i].mass;
}
__global__ void sort_rows(int *rows) {
  int *row = rows + 20 * threadIdx.x;
  thrust::sort(thrust::seq, row, row + 20, [](int a, int b) { return a > b; });
  row[0] = thrust::reduce(thrust::seq, row, row + 5);
}

int main() {
  const int n = 20011;
  float *reals = filled<float>(n, 5000);
  int *a = filled<int>(n, 30000), *b = filled<int>(n, 777), *both = unwritten<int>(2 * n);
  thrust::sort_by_key(thrust::device, reals, reals + n, b);
  show("sort_by_key keys", reals, n);
  show("sort_by_key values", b, n);
  thrust::sort(thrust::device_pointer_cast(a), thrust::device_pointer_cast(a + n));
  thrust::sort(thrust::device_pointer_cast(b), thrust::device_pointer_cast(b + 1000));
  show("sort", a, n);
  thrust::merge(thrust::device, a, a + n, b, b + 1000, both);
  show("merge", both, n + 1000);
  show("set_intersection", both, thrust::set_intersection(thrust::device, a, a + n, b, b + 1000, both) - both);

  Particle *particles = unwritten<Particle>(n);
  make<<<n / 256 + 1, 256>>>(particles, n);
  thrust::stable_sort(thrust::device, particles, particles + n);
  masses<<<n / 256 + 1, 256>>>(particles, reals, n);
  show("stable_sort of structs", reals, n);
  sort_rows<<<1, 40>>>(b + 1000);
  show("sequential", b + 1000, 800);
}
