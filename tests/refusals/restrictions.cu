#include <cuda_runtime.h>

constexpr float weights[3] = {1, 2, 3};
__device__ constexpr float device_weights[3] = {1, 2, 3};
struct Taps { static constexpr int offsets[2] = {1, 2}; };
__constant__ int limit;
__managed__ const int fixed = 1;  // <- remove const
template <int Width> __device__ int half_of() { return Width / 2; }

__global__ void constants(float *d, int n) {
  d[0] = weights[n];  // <- 'weights' is a host variable
  d[1] = Taps::offsets[n];  // <- 'offsets' is a host variable
  limit = n;  // <- assign to a __constant__ variable
  { static int first = n; d[2] = first; }  // <- only with a constant
  { float lanes[warpSize]; lanes[n] = 1; d[3] = lanes[0]; }  // <- warpSize is no constant
  { constexpr int width = warpSize; d[4] = width; }  // <- warpSize is no constant
  d[5] = half_of<warpSize>();  // <- warpSize is no constant
  { const uint3 *index = &threadIdx; d[6] = index->x; }  // <- address of a built-in variable

  constexpr float local[3] = {1, 2, 3}, second = weights[1];
  static int calls = 0;
  d[warpSize] = device_weights[n] + local[n] + second + limit + ++calls + (n & threadIdx.x);
#ifdef __HIP__
  constexpr int wavefront = warpSize;
#endif
}
const char *lesson = "write float lanes[warpSize] and see";

__global__ void instructions(int *p, float x, short s) {
  asm("mov.u32 %0, %1;" : "=r"(p[0]) : "r"(p));  // <- needs a 32-bit integer
  asm("mov.b32 %0, %1;" : "=r"(p[1]) : "r"(x));  // <- needs a 32-bit integer
  __sync_fetch_and_add(p, 1);  // <- use atomicAdd
  asm("add.s32 %0, %0, %1;" : "+r"(p[2]) : "n"(4));
  asm("cvt.s32.s16 %0, %1;" : "=r"(p[3]) : "h"(s));
  asm("st.f32 [%0], %1;" : : "l"(p + 4), "f"(x) : "memory");
  atomicAdd(p, 1);
}

__global__ void throws_nothing() noexcept {}  // <- noexcept
__global__ auto deduced() {}  // <- write void
__global__ void moves(int &&x) {}  // <- rvalue reference
__global__ void matrix(int n, float a[][n]) {}  // <- one parameter size another
void sized_on_host(int n, float *out) { float a[n]; a[0] = *out; *out = a[0]; }
_Static_assert(sizeof(int) == 4, "");  // <- keyword of C
template <class T> struct Holder { T::type value; };  // <- 'typename'
