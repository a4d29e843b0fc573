#include <complex>

const float table[3] = {1, 2, 3};
__constant__ float device_table[3] = {1, 2, 3};
const int size = 4;
const float pi = 3.14f;
__device__ int by_reference(const int &x) { return x; }

__global__ void variables(float *d, int n) {
  d[0] = table[n];  // <- 'table' is a host variable
  d[1] = by_reference(size);  // <- 'size' is a host variable
  { __shared__ float lanes[warpSize]; lanes[n] = 1; d[2] = lanes[0]; }  // <- warpSize is no constant
  d[3] = device_table[n] + size + pi + warpSize;
}

__global__ void library(float *d) {
  { std::complex<float> z(d[0], d[1]); d[0] = (z * z).real(); }  // <- use its twin in cuda::std
}

__host__ int side() { return 1; }
__device__ int side() { return 2; }  // <- by __host__ and __device__ alone
__device__ double atomicAdd(double *p, double x) { return *p += x; }  // <- CUDA itself defines
__device__ float atomicMax(float *p, float x) { return *p = x; }
__global__ void redefined(double *d, float *f) { atomicAdd(d, 1.0), atomicMax(f, 1.f); }

struct Owner { static __global__ void member() {} };  // <- a member of a class
#define KERNEL(name) __global__ void name(int *out, bool flag)
KERNEL(device_code) { flag++; *out = flag + int{1.5}; }
struct Point { int x, y; };
void host_code(int *out, bool flag, float real) {
  flag++;  // <- ++ on a bool
  { int whole{1.5}; *out = whole; }  // <- a constant in braces
  { Point p = {.y = 1, .x = 2}; *out = p.x; }  // <- in the order of the struct's members
  { int whole{real}; *out = whole + flag; }
}
