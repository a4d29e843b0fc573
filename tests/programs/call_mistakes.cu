// Mistakes with streams, pointers, calls and waits. The first argument names the one to make.
#include <initializer_list>
#include <cstring>
#include <vector>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

constexpr int N = 64, BYTES = N * sizeof(int);
int *a, *b, *c, host[N];
cudaStream_t one, two;
cudaEvent_t event;

__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x; }

__global__ void add(const int *x, const int *y, int *out) {
  int sum = x[threadIdx.x];
  sum += y[threadIdx.x];
  if (sum >= 0) out[threadIdx.x] = sum;
}

// ---- Streams ----

void two_results_unawaited() {
  fill<<<1, N, 0, one>>>(a);
  fill<<<1, N, 0, one>>>(b);  // second fill
  add<<<1, N, 0, two>>>(a, b, c);  // first add
}

void non_blocking() {
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);  // non-blocking
  fill<<<1, N, 0, one>>>(a);
  cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost);
}

void recorded_early() {
  cudaEventRecord(event, one);  // early record
  fill<<<1, N, 0, one>>>(a);
  cudaStreamWaitEvent(two, event);
  add<<<1, N, 0, two>>>(a, a, c);
}

void waits_early() {
  fill<<<1, N, 0, one>>>(a);
  cudaStreamWaitEvent(two, event);
  cudaEventRecord(event, one);  // late record
  add<<<1, N, 0, two>>>(a, a, c);
}

void wrong_waiter() {
  fill<<<1, N, 0, one>>>(a);
  cudaEventRecord(event, one);
  cudaStreamWaitEvent(one, event);  // wrong waiter
  add<<<1, N, 0, two>>>(a, a, c);
}

void other_stream() {
  cudaMallocManaged(&a, BYTES);
  fill<<<1, N, 0, one>>>(a);
  cudaStreamSynchronize(two);  // other stream
  host[0] = a[0];
  host[1] = a[1];
}

void one_buffer_for_all() {
  for (cudaStream_t stream : {one, two}) cudaMemsetAsync(a, stream == one, BYTES, stream);
}

// ---- Pointers ----

void freed_early() {
  cudaMemset(a, 0, BYTES);
  cudaFree(a);  // early free
  add<<<1, N>>>(a, a, c);
  cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost);
}

void freed_twice() {
  cudaFree(a);  // first free
  cudaFree(a);
}

void host_argument() {
  cudaMemset(a, 0, BYTES);
  add<<<1, N>>>(a, host, c);  // host argument
}

void failed_allocation() {
  cudaMalloc(&a, size_t(1) << 50);  // huge
  cudaMemcpy(a, host, BYTES, cudaMemcpyHostToDevice);
  fill<<<1, N>>>(a);
}

void null_argument() { fill<<<1, N>>>(nullptr); }

void host_fills_device_memory() {
  for (int i = 0; i < N; i++) a[i] = i;
  a[0] = 1;
  add<<<1, N>>>(a, a, c);
}

__global__ void wide_rows(float4 *out) {
  __shared__ __align__(16) float tile[2][33];
  *reinterpret_cast<float4 *>(tile[threadIdx.x]) = float4{};
  out[threadIdx.x] = *reinterpret_cast<float4 *>(tile[threadIdx.x]);
}
void padded_rows() { wide_rows<<<1, 2>>>(reinterpret_cast<float4 *>(a)); }

// ---- Calls ----

void large_block() {
  fill<<<1, dim3(32, 33)>>>(a);
  add<<<1, N>>>(a, a, c);
}

void empty_grid() { fill<<<N / 256, 256>>>(a); }

void no_opt_in() {
  fill<<<1, N, 64 << 10>>>(a);
  cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost);
}

void swapped_copy() {
  cudaMemcpy(host, a, BYTES, cudaMemcpyHostToDevice);  // swapped
  add<<<1, N>>>(a, a, c);
}

void size_in_elements() {
  cudaMalloc(&a, N);  // elements
  cudaMemcpy(a, host, BYTES, cudaMemcpyHostToDevice);
  add<<<1, N>>>(a, a, c);
}

void address_of_pointer() {
  int *result = host;
  cudaMemset(a, 0, BYTES);
  cudaMemcpy(&result, a, BYTES, cudaMemcpyDeviceToHost);
}

void address_of_vector() {
  auto &results = *new std::vector<int>(N);  // It is never destroyed, since the copy may break it.
  cudaMemset(a, 0, BYTES);
  cudaMemcpy(&results, a, BYTES, cudaMemcpyDeviceToHost);
}

void unawaited_and_unwritten() {
  fill<<<1, N, 0, one>>>(a);
  add<<<1, N, 0, two>>>(a, a, c);
  cudaDeviceSynchronize();
  add<<<1, N>>>(b, a, c);
}

// ---- Waits within a kernel ----

__global__ void phases(int arrivals, int bytes, int first_parity) {
  __shared__ __mbarrier_t full;
  if (threadIdx.x == 0) __mbarrier_init(&full, arrivals);
  __syncthreads();
  if (bytes && threadIdx.x == 0)
    asm volatile("mbarrier.expect_tx.b64 [%0], %1;" ::"l"(&full), "r"(bytes) : "memory");
  __mbarrier_arrive(&full);
  __syncthreads();
  while (!__mbarrier_test_wait_parity(&full, first_parity)) {}  // phase
}
void wrong_phase() { phases<<<1, N>>>(N, 0, 1); }
void too_few_arrivals() { phases<<<1, N>>>(2 * N, 0, 0); }
void too_few_bytes() { phases<<<1, N>>>(N, 128, 0); }

__global__ void named(int other) {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;");
  else
    asm volatile("bar.sync %0, 64;" ::"r"(other));
}
void named_barriers() { named<<<1, N>>>(2); }

__global__ void keep_lock(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {}
}
void kept_lock() {
  cudaMemset(a, 0, BYTES);
  keep_lock<<<2, 1>>>(a);
}

__global__ void stage(const int *in, int *out, bool commits, bool waits) {
  __shared__ int tile[N];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
  if (commits) __pipeline_commit();
  if (waits) __pipeline_wait_prior(0);  // copy wait
  if (!commits || !waits) __syncthreads();
  out[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
void copy(bool commits, bool waits) {
  cudaMemset(a, 0, BYTES);
  stage<<<1, N>>>(a, c, commits, waits);
}
void no_commit() { copy(false, true); }
void no_barrier() { copy(true, true); }
void no_wait() { copy(true, false); }

#define MISTAKE(name) {#name, name}
const struct {
  const char *name;
  void (*make)();
} mistakes[] = {
    MISTAKE(two_results_unawaited), MISTAKE(non_blocking), MISTAKE(recorded_early),
    MISTAKE(waits_early), MISTAKE(wrong_waiter), MISTAKE(other_stream), MISTAKE(one_buffer_for_all),
    MISTAKE(freed_early), MISTAKE(freed_twice),
    MISTAKE(host_argument), MISTAKE(failed_allocation), MISTAKE(null_argument),
    MISTAKE(host_fills_device_memory), MISTAKE(padded_rows), MISTAKE(large_block),
    MISTAKE(empty_grid), MISTAKE(no_opt_in), MISTAKE(swapped_copy), MISTAKE(size_in_elements),
    MISTAKE(address_of_pointer), MISTAKE(wrong_phase), MISTAKE(too_few_arrivals),
    MISTAKE(too_few_bytes), MISTAKE(named_barriers), MISTAKE(kept_lock), MISTAKE(no_commit),
    MISTAKE(no_barrier), MISTAKE(no_wait), MISTAKE(address_of_vector),
    MISTAKE(unawaited_and_unwritten)};

int main(int argc, char **argv) {
  for (int **buffer : {&a, &b}) cudaMalloc(buffer, BYTES);
  cudaMalloc(&c, BYTES);
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  cudaEventCreate(&event);
  for (const auto &mistake : mistakes)
    if (argc > 1 && strcmp(argv[1], mistake.name) == 0) mistake.make();
  cudaDeviceSynchronize();
}
