// What cuFFT returns for bad arguments and calls out of order. The .out is an H200's.
// flags: -lcufft
#include <cstdio>
#include <cufftXt.h>

static int checked;
#define EXPECT(wanted, call)                                                                       \
  if (long long got = (checked++, call); got != wanted) printf("%s gave %lld\n", #call, got)

static cufftHandle plan;
static size_t size;
static float2 *a, *b;
static int n[] = {8, 6, 4, 2};

static void plan_anew(int length, cufftType type) {
  cufftDestroy(plan);
  cufftPlan1d(&plan, length, type, 1);
}

static cufftResult many(int rank, int *sizes, int *embed, int istride, int idist, int ostride, int odist, int batch) {
  return cufftPlanMany(&plan, rank, sizes, embed, istride, idist, embed, ostride, odist, CUFFT_C2C, batch);
}

static void planning() {
  EXPECT(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  EXPECT(0, plan);
  EXPECT(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, -1, CUFFT_C2C, 1));
  EXPECT(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  EXPECT(CUFFT_INVALID_TYPE, cufftPlan1d(&plan, 0, (cufftType)1, 1));
  EXPECT(CUFFT_INVALID_SIZE, cufftPlan2d(&plan, 0, 4, CUFFT_C2C));
  EXPECT(CUFFT_INVALID_VALUE, cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
  EXPECT(CUFFT_INVALID_VALUE, cufftCreate(nullptr));
  EXPECT(CUFFT_INVALID_VALUE, many(0, n, nullptr, 1, 0, 1, 0, 1));
  EXPECT(CUFFT_INVALID_VALUE, many(4, n, nullptr, 1, 0, 1, 0, 1));
  EXPECT(CUFFT_INVALID_VALUE, many(1, nullptr, nullptr, 1, 0, 1, 0, 1));
  EXPECT(CUFFT_INVALID_SIZE, many(1, n, nullptr, 1, 0, 1, 0, 0));
  EXPECT(CUFFT_INVALID_VALUE, many(1, n, n, 0, 8, 1, 8, 2));
  EXPECT(CUFFT_INVALID_VALUE, many(1, n, n, 1, 8, -1, 8, 2));
  EXPECT(CUFFT_INVALID_VALUE, many(1, n, n, 1, 0, 1, 0, 1));
  EXPECT(CUFFT_INVALID_VALUE, many(1, n, n, 1, 8, 1, -8, 2));
  EXPECT(CUFFT_SUCCESS, many(1, n, nullptr, -1, -1, -1, -1, 2));
  EXPECT(CUFFT_SUCCESS, cufftDestroy(plan));
}

static void stale_plans() {
  EXPECT(CUFFT_INVALID_PLAN, cufftDestroy(plan));
  EXPECT(CUFFT_INVALID_PLAN, cufftExecC2C(plan, a, b, CUFFT_INVERSE));
  EXPECT(CUFFT_INVALID_PLAN, cufftSetStream(plan, 0));
  EXPECT(CUFFT_INVALID_PLAN, cufftGetSize(plan, &size));
  EXPECT(CUFFT_INVALID_PLAN, cufftSetWorkArea(plan, a));
  EXPECT(CUFFT_INVALID_PLAN, cufftSetAutoAllocation(plan, 0));
  EXPECT(CUFFT_INVALID_PLAN, cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_PLAN, cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_PLAN, cufftDestroy(0));
  EXPECT(CUFFT_SUCCESS, cufftDestroy(CUFFT_PLAN_NULL));
}

static void making() {
  cufftCreate(&plan);
  EXPECT(CUFFT_INVALID_PLAN, cufftExecC2C(plan, a, b, CUFFT_INVERSE));
  EXPECT(CUFFT_SUCCESS, cufftSetStream(plan, 0));
  EXPECT(CUFFT_INVALID_PLAN, cufftGetSize(plan, &size));
  EXPECT(CUFFT_SUCCESS, cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_VALUE, cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, nullptr));
  EXPECT(CUFFT_INVALID_SIZE, cufftMakePlan1d(plan, 0, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_SUCCESS, cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_PLAN, cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_VALUE, cufftGetSize(plan, nullptr));
  EXPECT(CUFFT_INVALID_SIZE, cufftEstimate1d(0, CUFFT_C2C, 1, &size));
  EXPECT(CUFFT_INVALID_TYPE, cufftEstimate2d(4, 4, (cufftType)0, &size));
}

static void executing() {
  EXPECT(CUFFT_INVALID_VALUE, cufftExecC2C(plan, a, b, 0));
  EXPECT(CUFFT_INVALID_VALUE, cufftExecC2C(plan, a, b, 2));
  EXPECT(CUFFT_INVALID_VALUE, cufftExecC2C(plan, (float2 *)&a->y, b, CUFFT_FORWARD));
  plan_anew(9, CUFFT_R2C);
  EXPECT(CUFFT_INVALID_VALUE, cufftExecC2R(plan, a, &b->x));
  EXPECT(CUFFT_INVALID_VALUE, cufftExecR2C(plan, &a->y, b));
  plan_anew(9, CUFFT_C2R);
  EXPECT(CUFFT_INVALID_VALUE, cufftExecR2C(plan, &a->x, b));
  EXPECT(CUFFT_INVALID_VALUE, cufftExecC2R(plan, a, &b->y));
  plan_anew(9, CUFFT_D2Z);
  EXPECT(CUFFT_INVALID_VALUE, cufftExecD2Z(plan, (double *)a + 1, (double2 *)b));
  cufftDestroy(plan);
}

static cufftResult typed(cudaDataType input, cudaDataType output) {
  long long length = 8;
  return cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 0, input, nullptr, 1, 0, output, 1, &size, CUDA_C_32F);
}

static void typed_plans() {
  cufftCreate(&plan);
  EXPECT(CUFFT_INVALID_TYPE, typed(CUDA_R_32F, CUDA_R_32F));
  EXPECT(CUFFT_INVALID_TYPE, typed(CUDA_C_32F, CUDA_C_64F));
  EXPECT(CUFFT_SUCCESS, typed(CUDA_R_32F, CUDA_C_32F));
  EXPECT(CUFFT_INVALID_VALUE, cufftXtExec(plan, a, b, CUFFT_INVERSE));
  cufftDestroy(plan);
}

static void work_areas() {
  EXPECT(0, (cufftEstimate1d(16384, CUFFT_Z2Z, 2, &size), size));
  EXPECT(1600000, (cufftEstimate1d(100000, CUFFT_C2C, 2, &size), size));
  EXPECT(524304, (cufftEstimate1d(65536, CUFFT_R2C, 2, &size), size));
  for (int length : {8, 1 << 20}) {
    cufftCreate(&plan);
    cufftSetAutoAllocation(plan, 0);
    cufftMakePlan1d(plan, length, CUFFT_C2C, 1, &size);
    EXPECT((length == 8 ? 0 : 8388608), size);
    EXPECT((length == 8 ? CUFFT_SUCCESS : CUFFT_NO_WORKSPACE), cufftExecC2C(plan, a, b, CUFFT_INVERSE));
    cufftDestroy(plan);
  }
}

static void versions() {
  int value;
  EXPECT(12000, (cufftGetVersion(&value), value));
  EXPECT(12, (cufftGetProperty(MAJOR_VERSION, &value), value));
  EXPECT(CUFFT_INVALID_TYPE, cufftGetProperty((libraryPropertyType)7, &value));
  EXPECT(CUFFT_INVALID_VALUE, cufftGetProperty(MAJOR_VERSION, nullptr));
  EXPECT(cudaSuccess, cudaGetLastError());
}

static void in_a_capture() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT(CUFFT_INTERNAL_ERROR, cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
  EXPECT(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
}

int main() {
  cudaMalloc(&a, 1024), cudaMalloc(&b, 1024);
  cudaMemset(a, 0, 1024);
  planning(), stale_plans(), making(), executing(), typed_plans(), work_areas(), versions(), in_a_capture();
  printf("%d results compared\n", checked);
  cudaFree(a), cudaFree(b);
}
