// Kernels as they come in posts and collections: some includes are missing, and the host code
// neither compiles nor links. The macros take names that generated code might use.
#include <framework/extension.h>
#define TILE 8
#define rows 2
#define device 0
typedef float real;
typedef struct {
  int width;
  real *elements;
} Matrix;
struct Particle {
  float2 position;
  half mass;
  short ids[2];
};
struct Node {
  int value;
  Node *next;
};
__constant__ float weights[3];

namespace lib {
template <typename T, int BLOCK> __global__ void sum(const T *__restrict__ in, T *total, size_t n) {
  __shared__ T partial[BLOCK];
  unsigned t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  partial[t] = i < n ? in[i] : T(0);
  for (int step = BLOCK / 2; step; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}
} // namespace lib

static __global__ void transpose(real out[][TILE], const real *in, int width) {
  __shared__ real tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * width + threadIdx.x];
  __syncthreads();
  out[threadIdx.y][threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void weigh(Matrix m, float offset = 0) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = m.elements[threadIdx.x];
  m.elements[threadIdx.x] = staged[threadIdx.x] * weights[1] + offset;
}

__global__ void twice(__nv_bfloat16 *values) { values[threadIdx.x] += values[threadIdx.x]; }
__global__ void twice(Particle *particles) { particles[threadIdx.x].position.x *= 2; }
__global__ void unlink_all(Node *nodes) { nodes[threadIdx.x].next = nullptr; }

void defined_elsewhere();
void does_not_link() { defined_elsewhere(); }
framework::Tensor does_not_compile(framework::Tensor input) { return input; }
