// The checks see what cuBLAS reads and writes, and report at the call in the terms of its arguments.
// flags: -lcublas -lcublasLt
// cause: wrong-stride size-in-elements freed-too-early missing-wait device-memory-on-host host-argument
// says: cublasSgemm writes 'C' with m = 4, n = 4, ldc = 8, up to C[27], but there is room for 16 elements
// says: 'C' has room for 16 elements, which is enough if ldc is 4, but ldc is 8
// says: cublasSgemm reads 'C' with m = 4, n = 4, ldc = 4, and C[0] was never written
// says: its old values are read unless beta is 0
// says: cublasSsymv reads 'A' with n = 4, lda = 4, and A[1] was never written
// says: cublasSgemm failed with CUBLAS_STATUS_INVALID_VALUE, and the program never checked
// says: lda is 3, but 'A' is stored by columns, and each has m = 4 elements
// says: the arguments 'A' and 'C' of cublasSgemm overlap
// says: strideC is 3, so its 2 results run into each other
// says: the handle was never created, or has been destroyed
// says: the array of pointers has to be in device memory too
// says: the results Carray[0] and Carray[2] of cublasSgemmBatched overlap
// says: they start 12 bytes apart
// says: it reads 'alpha' as CUDA_R_16F, which has 2 bytes, but the variable has 4
// says: it reads 'beta' as CUDA_R_32F, which has 4 bytes, but the variable has 8
// says: 'C' has half of the bytes that it needs; check that it holds elements of 4 bytes
#include <cublasLt.h>
#include <cublas_v2.h>

constexpr auto N = CUBLAS_OP_N;
static cublasHandle_t handle;
static const float one = 1, zero = 0;

static float *fresh(int count = 16) {
  float *memory;
  cudaMalloc(&memory, count * sizeof(float));
  return memory;
}

static float *cleared(int count = 16) {
  float *memory = fresh(count);
  cudaMemset(memory, 0, count * sizeof(float));
  return memory;
}

__global__ void set(float *to) { *to = 1; }  // <- stream-race
__global__ void set_upper(float *a) { if (threadIdx.x <= threadIdx.y) a[threadIdx.x + 4 * threadIdx.y] = 1; }
__global__ void add(float *to, const float *from) { *to += *from; }  // <- global-uninit

static void bounds(float *a, float *b) {
  float *c = fresh(), *few = fresh(4), *gone = cleared(), host[4];
  cublasSgemm(handle, N, N, 4, 4, 4, &one, a, 4, b, 4, &zero, c, 8);  // <- global-oob
  cublasSscal(handle, 16, &one, c, 1);  // That it is unwritten follows from the line above.
  cublasScopy(handle, 16, a, 1, few, 1);  // <- global-oob
  cublasSaxpy(handle, 9, &one, a, -2, b, 1);  // <- global-oob
  cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, a, 2, -4, b, 2, 4, &zero, c, 2, 4, 2);  // <- global-oob
  cublasGetVector(5, sizeof(float), a, 1, host, 1);  // <- global-oob
  cudaFree(gone);
  cublasSaxpy(handle, 4, &one, gone, 1, b, 1);  // <- use-after-free
}

static void unwritten(float *a, float *b) {
  float *upper = fresh(), *copy = fresh(), *strided = fresh(), *refused = fresh();
  cublasSgemm(handle, N, N, 4, 4, 4, &one, a, 4, b, 4, &one, fresh(), 4);  // <- global-uninit
  cublasSscal(handle, 16, &zero, fresh(), 1);  // <- global-uninit
  set_upper<<<1, dim3(4, 4)>>>(upper);
  cublasSsymv(handle, CUBLAS_FILL_MODE_LOWER, 4, &one, upper, 4, a, 1, &zero, b, 1);  // <- global-uninit
  cublasScopy(handle, 16, upper, 1, copy, 1);
  cublasSaxpy(handle, 2, &one, copy, 1, b, 1);  // <- global-uninit
  cublasScopy(handle, 8, a, 1, strided, 2);
  add<<<1, 1>>>(b, strided + 1);
  cublasSgemm(handle, N, N, 4, 4, 4, &one, a, 3, b, 4, &zero, refused, 4);  // <- api-error
  cublasSscal(handle, 16, &one, refused, 1);  // <- global-uninit
}

static void races(float *a, float *b) {
  float *c = cleared(), *managed;
  cublasSgemm(handle, N, N, 4, 4, 4, &one, c, 4, b, 4, &zero, c, 4);  // <- global-race
  cublasSaxpy(handle, 8, &one, c, 1, c + 1, 1);  // <- global-race
  cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &zero, c, 2, 3, 2);  // <- global-race
  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaMallocManaged(&managed, sizeof(float));
  cudaDeviceSynchronize();
  set<<<1, 1, 0, other>>>(c + 5);
  cublasSaxpy(handle, 16, &one, c, 1, b, 1);  // <- stream-race
  cudaDeviceSynchronize();
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSasum(handle, 16, a, 1, managed);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  cublasSscal(handle, 16, managed, c, 1);  // <- stream-race
  cudaDeviceSynchronize();
}

static float **on_device(float *first, float *second, float *third) {
  float *pointers[] = {first, second, third}, **array = (float **)fresh();
  cudaMemcpy(array, pointers, sizeof pointers, cudaMemcpyHostToDevice);
  return array;
}

static void batches(float *a) {
  float *c = fresh(), **as = on_device(a, a, a);
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, on_device(c, c + 4, c), 2, 3);  // <- global-race
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, on_device(c + 8, c + 3, c), 2, 3);  // <- global-race
  // These results interleave, and share no element.
  cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, on_device(c, c + 2, c + 4), 6, 3);
}

static void types(float *a) {
  constexpr auto H = CUDA_R_16F, F = CUDA_R_32F;
  constexpr auto ANY = CUBLAS_GEMM_DEFAULT;
  float *c = cleared();
  double wide = 1;
  __half narrow = 1.0f, pair[] = {1.0f, 0.0f};
  cublasGemmEx(handle, N, N, 2, 2, 2, &one, a, H, 2, a, H, 2, &zero, c, H, 2, CUBLAS_COMPUTE_16F, ANY);  // <- api-error
  cublasGemmEx(handle, N, N, 2, 2, 2, &one, a, H, 2, a, H, 2, &zero, c, H, 2, H, ANY);  // <- api-error
  cublasGemmStridedBatchedEx(handle, N, N, 2, 2, 2, &one, a, F, 2, 4, a, F, 2, 4, &wide, c, F, 2, 4, 2, CUBLAS_COMPUTE_32F, ANY);  // <- api-error
  cublasScalEx(handle, 2, &narrow, F, c, H, 1, F);  // <- api-error
  cublasGemmEx(handle, N, N, 2, 2, 2, &narrow, a, H, 2, a, H, 2, &zero, c, H, 2, CUBLAS_COMPUTE_16F, ANY);
  cublasGemmEx(handle, N, N, 2, 2, 2, pair, a, H, 2, a, H, 2, pair + 1, c, H, 2, CUBLAS_COMPUTE_16F, ANY);
  cublasGemmEx(handle, N, N, 2, 2, 2, &one, a, H, 2, a, H, 2, &zero, fresh(2), F, 2, CUBLAS_COMPUTE_32F, ANY);  // <- global-oob
}

static void short_bias(float *a, float *b) {
  cublasLtMatmulDescOpaque_t operation;
  cublasLtMatrixLayoutOpaque_t layout;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
  float *bias = cleared(3), *d = fresh();
  cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutInit(&layout, CUDA_R_32F, 4, 4, 4);
  cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
  cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
  cublasLtMatmul((cublasLtHandle_t)handle, &operation, &one, a, &layout, b, &layout, &zero, d, &layout, d, &layout, nullptr, nullptr, 0, 0);  // <- global-oob
}

int main() {
  float *a = cleared(), *b = cleared(), *arrays[] = {a};
  cublasHandle_t gone;
  cublasCreate(&handle);
  bounds(a, b);
  unwritten(a, b);
  races(a, b);
  batches(a);
  types(a);
  short_bias(a, b);
  cublasSscal(handle, 16, a, b, 1);  // <- device-pointer
  cublasSnrm2(handle, 16, a, 1, b);  // <- device-pointer
  cublasCreate(&gone);
  cublasDestroy(gone);
  cublasSscal(gone, 16, &one, b, 1);  // <- api-error
  // This stops the device.
  cublasSgemmBatched(handle, N, N, 1, 1, 1, &one, arrays, 1, arrays, 1, &zero, arrays, 1, 1);  // <- host-pointer
  cudaDeviceSynchronize();
}
