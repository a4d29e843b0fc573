// Thrust on structs with padding that nothing writes, and on values of 8 and 16 bytes, which pass
// between blocks in other ways than ints do.
// The .out is what an H100 printed.
// needs: thrust/version.h
#include "../show.h"
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>

template <class Wide> struct Padded {
  char small;
  Wide wide;
  __host__ __device__ Padded operator+(const Padded &other) const {
    Padded sum;
    sum.small = small ^ other.small, sum.wide = wide + other.wide;
    return sum;
  }
};
struct Odd {
  template <class T> __device__ bool operator()(const T &a) const { return a.small & 1; }
};

template <class T> __global__ void make(T *items, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) items[i].small = scramble(i, 100), items[i].wide = scramble(i, 7);
}
template <class T> __global__ void flatten(const T *items, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = items[i].small + 128 * int(items[i].wide);
}

int main() {
  const int n = 20011, blocks = n / 256 + 1;
  int *out = unwritten<int>(n);
  auto *narrow = unwritten<Padded<int>>(n);
  make<<<blocks, 256>>>(narrow, n);
  thrust::inclusive_scan(thrust::device, narrow, narrow + n, narrow);
  flatten<<<blocks, 256>>>(narrow, out, n);
  show("scan of 8 bytes", out, n);
  printf("max_element %d\n", int(thrust::max_element(thrust::device, out, out + n) - out));

  auto *wide = unwritten<Padded<double>>(n);
  make<<<blocks, 256>>>(wide, n);
  printf("reduce %g\n", thrust::reduce(thrust::device, wide, wide + n, Padded<double>{}).wide);
  int left = thrust::remove_if(thrust::device, wide, wide + n, Odd()) - wide;
  thrust::inclusive_scan(thrust::device, wide, wide + left, wide);
  flatten<<<blocks, 256>>>(wide, out, left);
  show("remove_if, scan of 16 bytes", out, left);

  double *reals = filled<double>(n, 1000);
  thrust::exclusive_scan(thrust::device, reals, reals + n, reals, 0.5);
  show("scan of doubles", reals, n);
}
