// Each line that ends in a kind must get a warning of that kind, and no other line any finding.
#include <cstdio>
#include <initializer_list>

constexpr int N = 32;

struct Reading {
  char unit;
  double value;
  short sensor;
};
struct alignas(16) Point {
  float x, y, z;
};
struct Tagged {
  int tag;
  union {
    short small;
    int large;
  };
};

__device__ void set(Reading &to) { to.unit = 'm', to.value = 1, to.sensor = 2; }
__device__ void set(Point &to) { to.x = to.y = to.z = 1; }
__device__ void set(Tagged &to) { to.tag = 0, to.small = 1; }
__host__ __device__ int total(const Reading &of) { return of.unit + of.value + of.sensor; }
__host__ __device__ int total(const Point &of) { return of.x + of.y + of.z; }
__host__ __device__ int total(const Tagged &of) { return of.tag ? of.large : of.small; }

template <class T> __global__ void inPlace(T *out) { set(out[threadIdx.x]); }

template <class T> __global__ void fromLocal(T *out) {
  T local;
  set(local);
  out[threadIdx.x] = local;
}

template <class T, class Word> __global__ void byWords(T *out) {
  __shared__ T staged[N];
  set(staged[threadIdx.x]);
  __syncthreads();
  for (int i = threadIdx.x; i < N * sizeof(T) / sizeof(Word); i += N)
    ((Word *)out)[i] = ((Word *)staged)[i];
}

template <class T> __global__ void use(const T *in, int *out) {
  out[threadIdx.x] = total(in[threadIdx.x]);
}

template <class T> void leavePadding() {
  for (auto kernel : {inPlace<T>, fromLocal<T>, byWords<T, int>, byWords<T, long long>}) {
    T *device, *managed, host[N];
    int *totals;
    cudaMalloc(&device, sizeof host);
    cudaMalloc(&totals, N * sizeof(int));
    cudaMallocManaged(&managed, sizeof host);
    kernel<<<1, N>>>(device);
    kernel<<<1, N>>>(managed);
    use<<<1, N>>>(device, totals);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) host[i] = managed[i];
    if (total(host[0]) != total(host[N - 1])) printf("wrong\n");
    cudaFree(device);
    cudaFree(totals);
    cudaFree(managed);
  }
}

__global__ void sumIntoStruct(Reading *out) {
  Reading sum;
  sum.unit = 'm';
  sum.sensor = 0;
  for (int i = 0; i < 4; i++) sum.value += i;
  out[threadIdx.x] = sum;  // local-uninit
}

__global__ void forgetMember(Reading *out, Reading *unread) {
  Reading reading;
  reading.unit = 'm';
  reading.sensor = 0;
  out[threadIdx.x] = reading;  // local-uninit
  unread[threadIdx.x] = reading;
}

struct Summer {
  double *to;
  int count, spare;
  double sum;
};

__global__ void sumBesidePointer(double *out) {
  Summer summer;
  summer.to = out;
  summer.count = 4;
  Summer copy = summer;
  for (int i = 0; i < copy.count; i++) copy.sum += i;
  copy.to[threadIdx.x] = copy.sum;  // local-uninit
}

__global__ void bitsBesidePointer(double *out) {
  struct {
    double *to;
    unsigned low : 3, high : 5;
  } packed;
  packed.to = out;
  packed.low = 2;
  packed.to[threadIdx.x] = packed.low;
}

template <class T> __device__ T firstOnly() {
  T result;
  result.x = 1;
  return result;
}

__device__ Tagged smallTagged() {
  Tagged result;
  result.tag = 0, result.small = 1;
  return result;
}

struct Bits {
  unsigned x : 3, y : 5;
};

__global__ void fromResults(double *out) {
  Point point = firstOnly<Point>();
  Tagged tagged = smallTagged();
  out[threadIdx.x] = point.x + total(tagged) + firstOnly<Bits>().x + firstOnly<char4>().x;
  out[threadIdx.x] += point.y;  // local-uninit
}

__global__ void inner(double *out) {
  if (threadIdx.x != 7) out[threadIdx.x] = 1;
}

__global__ void lettersByWords(long long *out) {
  __shared__ long long words[2];
  for (int i = 0; i < 11; i++) ((char *)words)[i] = 'a' + i;
  for (int i = 0; i < 2; i++) out[i] = words[i];
}

__global__ void flag(int *out) { *out = 1; }  // global-race

int main() {
  leavePadding<Reading>();
  leavePadding<Point>();
  leavePadding<Tagged>();

  Reading *readings, host[N];
  cudaMalloc(&readings, 2 * sizeof host);
  sumIntoStruct<<<1, N>>>(readings);
  forgetMember<<<1, N>>>(readings, readings + N);
  cudaMemcpy(host, readings, sizeof host, cudaMemcpyDeviceToHost);
  flag<<<1, N>>>((int *)readings);
  cudaFree(readings);

  double *cells, row[N];
  cudaMalloc(&cells, 2 * sizeof row);
  inner<<<1, N>>>(cells);
  bitsBesidePointer<<<1, N>>>(cells + N);
  fromResults<<<1, N>>>(cells + N);
  sumBesidePointer<<<1, N>>>(cells + N);
  cudaMemcpy(row, cells, 7 * sizeof(double), cudaMemcpyDeviceToHost);
  cudaMemcpy(row, cells, sizeof row, cudaMemcpyDeviceToHost);     // global-uninit
  cudaMemcpy2D(row, 16, cells, 32, 16, 8, cudaMemcpyDeviceToHost);
  cudaMemcpy2D(row, 16, cells + 2, 32, 16, 8, cudaMemcpyDeviceToHost);  // global-uninit
  lettersByWords<<<1, 1>>>((long long *)cells);
  cudaMemcpy(row, cells, 16, cudaMemcpyDeviceToHost);  // global-uninit
  cudaFree(cells);
}
