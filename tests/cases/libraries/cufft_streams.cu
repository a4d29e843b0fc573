// cuFFT in streams and graphs, with work areas and callbacks. Every way must give what the plain
// plan gives. The .out is an H200's.
// flags: -lcufft_static -rdc=true
#include <cmath>
#include <cstdio>
#include <cufftXt.h>

constexpr int X = 3, Y = 4, Z = 5, N = X * Y * Z, LONG = 20000;
static float2 *input, *wanted, *output;
static size_t size;

static void compare(const char *name, int count = N) {
  cudaDeviceSynchronize();
  int equal = 0;
  for (int i = 0; i < count; i++) equal += cuCabsf(cuCsubf(output[i], wanted[i])) < 1e-3f;
  printf("%s: %d of %d\n", name, equal, count);
  cudaMemset(output, 0, count * sizeof *output);
}

template <class Make> static void with_made_plan(const char *name, Make make) {
  cufftHandle plan;
  cufftCreate(&plan);
  make(plan);
  cufftXtExec(plan, input, output, CUFFT_FORWARD);
  compare(name);
  cufftDestroy(plan);
}

static void ways_to_plan() {
  int n[] = {X, Y, Z};
  long long wide[] = {X, Y, Z};
  with_made_plan("3d", [&](cufftHandle p) {
    cufftEstimate3d(X, Y, Z, CUFFT_C2C, &size), cufftGetSize3d(p, X, Y, Z, CUFFT_C2C, &size);
    cufftMakePlan3d(p, X, Y, Z, CUFFT_C2C, &size);
  });
  with_made_plan("many", [&](cufftHandle p) {
    cufftEstimateMany(3, n, n, 1, N, n, 1, N, CUFFT_C2C, 1, &size);
    cufftGetSizeMany(p, 3, n, n, 1, N, n, 1, N, CUFFT_C2C, 1, &size);
    cufftMakePlanMany(p, 3, n, n, 1, N, n, 1, N, CUFFT_C2C, 1, &size);
  });
  with_made_plan("many64", [&](cufftHandle p) {
    cufftGetSizeMany64(p, 3, wide, wide, 1, N, wide, 1, N, CUFFT_C2C, 1, &size);
    cufftMakePlanMany64(p, 3, wide, wide, 1, N, wide, 1, N, CUFFT_C2C, 1, &size);
  });
  with_made_plan("typed", [&](cufftHandle p) {
    cufftXtGetSizeMany(p, 3, wide, 0, 1, 0, CUDA_C_32F, 0, 1, 0, CUDA_C_32F, 1, &size, CUDA_C_32F);
    cufftXtMakePlanMany(p, 3, wide, 0, 1, 0, CUDA_C_32F, 0, 1, 0, CUDA_C_32F, 1, &size, CUDA_C_32F);
  });
}

__device__ cufftComplex load_scaled(void *data, size_t at, void *factor, void *) {
  return cuCmulf(((cufftComplex *)data)[at], *(cufftComplex *)factor);
}
__device__ void store_halved(void *data, size_t at, cufftComplex value, void *, void *) {
  ((cufftComplex *)data)[at] = make_float2(value.x / 2, value.y / 2);
}
__device__ cufftCallbackLoadC load_pointer = load_scaled;
__device__ cufftCallbackStoreC store_pointer = store_halved;

static void in_a_graph(cufftHandle plan, cudaStream_t stream, const char *name) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cufftSetStream(plan, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cufftExecC2C(plan, input, output, CUFFT_FORWARD);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  compare("only captured");
  cudaDeviceSynchronize();
  cudaGraphLaunch(executable, stream);
  cudaGraphLaunch(executable, stream);
  compare(name);
  cudaGraphExecDestroy(executable), cudaGraphDestroy(graph);
}

static void with_callbacks(cufftHandle plan, cudaStream_t stream) {
  void *load, *store, *factor = input + LONG;
  input[LONG] = make_float2(2, 0);
  cudaMemcpyFromSymbol(&load, load_pointer, sizeof load);
  cudaMemcpyFromSymbol(&store, store_pointer, sizeof store);
  cufftXtSetCallback(plan, &load, CUFFT_CB_LD_COMPLEX, &factor);
  cufftXtSetCallback(plan, &store, CUFFT_CB_ST_COMPLEX, nullptr);
  cufftXtSetCallbackSharedSize(plan, CUFFT_CB_ST_COMPLEX, 64);
  cufftExecC2C(plan, input, output, CUFFT_FORWARD);
  compare("callbacks");
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  printf("callbacks in a capture: %d", cufftExecC2C(plan, input, output, CUFFT_FORWARD));
  printf(", %d\n", cudaStreamEndCapture(stream, &graph));
  cudaGetLastError();
  cufftXtClearCallback(plan, CUFFT_CB_LD_COMPLEX);
  cufftExecC2C(plan, input, output, CUFFT_FORWARD);
  compare("only halved");
}

// Two executions of one plan may overlap if each has its own work area.
static void with_work_areas(cudaStream_t *streams) {
  cufftHandle plan;
  void *areas[2];
  cufftCreate(&plan);
  cufftSetAutoAllocation(plan, 0);
  cufftGetSize2d(plan, 1, LONG, CUFFT_C2C, &size);
  cufftMakePlan2d(plan, 1, LONG, CUFFT_C2C, &size);
  for (int i = 0; i < 2; i++) {
    cudaMalloc(&areas[i], size);
    cufftSetWorkArea(plan, areas[i]);
    cufftSetStream(plan, streams[i]);
    cufftExecC2C(plan, input, i ? output : wanted, CUFFT_FORWARD);
  }
  compare("work areas", LONG);
  cufftDestroy(plan);
  cudaFree(areas[0]), cudaFree(areas[1]);
}

int main() {
  for (float2 **array : {&input, &wanted, &output}) cudaMallocManaged(array, (LONG + 1) * sizeof(float2));
  for (int i = 0; i < LONG; i++) input[i] = make_float2(i * i % 23, i % 5);
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  cufftHandle plan;
  cufftPlan3d(&plan, X, Y, Z, CUFFT_C2C);
  cufftExecC2C(plan, input, wanted, CUFFT_FORWARD);
  ways_to_plan();
  in_a_graph(plan, streams[0], "graph");
  cudaDeviceSynchronize();
  with_callbacks(plan, streams[0]);
  cufftDestroy(plan);
  with_work_areas(streams);
  for (float2 *array : {input, wanted, output}) cudaFree(array);
}
