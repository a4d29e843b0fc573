// Thrust's transformations, reductions, scans, compactions and searches, with its iterators.
// The .out is what an H100 printed.
// needs: thrust/version.h
// flags: --extended-lambda
#include "../show.h"
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>
#include <thrust/universal_vector.h>
using namespace thrust::placeholders;

template <class T> void show(const char *label, const thrust::device_vector<T> &v) {
  show(label, thrust::raw_pointer_cast(v.data()), v.size());
}
struct Odd {
  __host__ __device__ bool operator()(int a) const { return a & 1; }
};
struct InCircle {
  __host__ __device__ int operator()(int i) const {
    thrust::default_random_engine engine;
    engine.discard(2 * i);
    thrust::uniform_real_distribution<float> unit(0, 1);
    thrust::complex<float> z;
    z.real(unit(engine)), z.imag(unit(engine));
    return thrust::norm(z) < 1;
  }
};

int main() {
  const int n = 30011;
  thrust::device_vector<int> a(n), b(n), c(n);
  thrust::counting_iterator<int> zero(0);
  thrust::tabulate(a.begin(), a.end(), [] __device__(int i) { return scramble(i, 1000); });
  thrust::transform(a.begin(), a.end(), zero, b.begin(), 3 * _1 + _2);
  show("transform", b);
  thrust::for_each(thrust::make_zip_iterator(thrust::make_tuple(a.begin(), b.begin())),
                   thrust::make_zip_iterator(thrust::make_tuple(a.end(), b.end())),
                   [] __device__(thrust::tuple<int &, int &> t) { thrust::get<1>(t) ^= thrust::get<0>(t); });
  thrust::replace_if(b.begin(), b.end(), Odd(), -1);
  thrust::reverse(b.begin(), b.end());
  thrust::gather(a.begin(), a.end(), b.begin(), c.begin());
  show("zip, replace, reverse, gather", c);

  printf("count_if %d\n", int(thrust::count_if(a.begin(), a.end(), Odd())));
  printf("inner_product %.0f\n", thrust::inner_product(a.begin(), a.end(), b.begin(), 0.0));
  printf("max_element %d\n", int(thrust::max_element(b.begin(), b.end()) - b.begin()));
  printf("find %d\n", int(thrust::find(a.begin(), a.end(), 777) - a.begin()));
  printf("points in the circle %d\n", thrust::transform_reduce(zero, zero + 5000, InCircle(), 0, thrust::plus<int>()));

  thrust::device_vector<double> wide(a.begin(), a.end());
  thrust::exclusive_scan(wide.begin(), wide.end(), wide.begin(), 0.5);
  show("scan of doubles", wide);
  thrust::device_vector<int> keys(n);
  thrust::transform(zero, zero + n, keys.begin(), _1 / 37);
  thrust::inclusive_scan_by_key(keys.begin(), keys.end(), a.begin(), c.begin());
  show("inclusive_scan_by_key", c);
  c.resize(thrust::reduce_by_key(keys.begin(), keys.end(), a.begin(), b.begin(), c.begin()).second - c.begin());
  show("reduce_by_key", c);
  thrust::adjacent_difference(a.begin(), a.end(), b.begin());
  show("adjacent_difference", b);
  thrust::lower_bound(keys.begin(), keys.end(), a.begin(), a.end(), b.begin());
  show("lower_bound", b);
  keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
  show("unique", keys);
  b.erase(thrust::remove_if(b.begin(), b.end(), Odd()), b.end());
  show("remove_if", b);

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  thrust::stable_partition(thrust::cuda::par.on(stream), a.begin(), a.end(), Odd());
  show("stable_partition", a);
  cudaStreamDestroy(stream);
  thrust::universal_vector<int> managed(100, 3);
  managed[7] = 4;
  printf("universal_vector %d\n", thrust::reduce(thrust::device, managed.begin(), managed.end()));
  try {
    thrust::device_vector<char> huge(size_t(1) << 50);
  } catch (const std::bad_alloc &) {
    puts("bad_alloc");
  }
}
