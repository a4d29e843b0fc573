// Programs that come close to a fault, and are correct.
#include <cstdio>

struct Padded { char tag; double value; short last; };
struct Bits { unsigned low : 3, high : 9; };
struct Maybe { bool has; int value; };
struct Shape { __device__ virtual int sides() const { return 3; } };
__device__ int result;

__device__ __noinline__ Padded make(int i) { Padded p; p.tag = 'a', p.value = i, p.last = 2; return p; }
__device__ __noinline__ int sum(const int *from, const int *to) { int s = 0; while (from != to) s += *from++; return s; }
__device__ __noinline__ int oneBased(const int *array) { return array[1]; }
__device__ __noinline__ int backwards(const int *end) { return end[-1]; }
__device__ __noinline__ Maybe pass(Maybe m) { return m; }

__global__ void wholeStructs(Padded *out, Maybe *maybe) {
  __shared__ Padded staged[4];
  __shared__ Maybe empty;
  __shared__ Bits bits;
  staged[0].tag = 1, staged[0].value = 2, staged[0].last = 3;
  out[0] = staged[0];
  out[1] = make(4);
  empty.has = false;
  *maybe = pass(empty);
  bits.high = 7;
  result = bits.high + out[0].last + (maybe->has ? maybe->value : 0);
}

__global__ void pointersOutside() {
  __shared__ int first[32], second[32];
  int local[3] = {1, 2, 3}, next[3] = {4, 5, 6};
  for (int i = 0; i < 32; i++) first[i] = 1, second[i] = 2;
  int *buffers[] = {first, second};
  int *volatile centre = second + 16;
  result = sum(first, first + 32) + sum(local, local + 3) + oneBased(next - 1) + oneBased(second - 1) +
           backwards(first + 32) + backwards(local + 3) + buffers[local[0]][31] + centre[-16];
}

__global__ void garbageThatIsDropped(int n, int zero) {
  __shared__ int tile[64];
  int t = threadIdx.x;
  if (t < n) tile[t] = t;
  __syncthreads();
  int loaded = tile[t], masked = tile[63] & zero;
  int sum = __shfl_down_sync(~0u, loaded, 1) + loaded;
  int least = min(loaded, 5);
  if (t == 0) result = sum + masked + least + (t < n ? loaded : 0);
}

// Only cell 0 is used, and it never depends on the cells beyond n.
__global__ void garbageInTheTail(int n) {
  __shared__ float part[64];
  int t = threadIdx.x;
  if (t < n) part[t] = 1;
  for (int half = n / 2; half; half /= 2) {
    __syncthreads();
    float other = part[(t + half) % 64];
    __syncthreads();
    part[t] += other;
  }
  if (t == 0) result = part[0];
}

__global__ void halfWritten(char *text) {
  __shared__ char word[8];
  word[0] = 'o', word[1] = 'k', word[2] = 0;
  memcpy(text, word, 8);
  Shape shape, *volatile pointer = &shape;
  printf("%s %d\n", text, pointer->sides());
}

__global__ void slowButFinite(int rounds) {
  unsigned x = 1;
  for (int i = 0; i < rounds; i++) x = x * 5 + 1;
  result = x & 0;
}

static void show() {
  int value;
  cudaMemcpyFromSymbol(&value, result, sizeof value);
  printf("%d\n", value);
}

int main() {
  char *buffer;
  cudaMalloc(&buffer, 256);
  wholeStructs<<<1, 1>>>((Padded *)buffer, (Maybe *)(buffer + 128));
  show();
  pointersOutside<<<1, 1>>>();
  show();
  garbageThatIsDropped<<<1, 64>>>(10, 0);
  show();
  garbageInTheTail<<<1, 64>>>(16);
  show();
  halfWritten<<<1, 1>>>(buffer + 192);
  slowButFinite<<<1, 1>>>(50000000);
  show();
  cudaFree(buffer);
}
