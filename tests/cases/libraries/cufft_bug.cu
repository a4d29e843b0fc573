// Mistakes around cuFFT, each of which is reported at the call.
// flags: -lcufft
// cause: wrong-stride size-in-elements
// says: in place, each row of n real values needs room for 2 * (n/2 + 1) of them
// says: the spectrum of each row of n real values has n/2 + 1 complex values
// says: in place, rows of n real values start 2 * (n/2 + 1) values apart
// says: 'idata' needs 16 elements of 8 bytes, and the first half of them was filled
// says: cufftExecZ2Z is given a plan of type CUFFT_C2C
#include <cufft.h>

template <class T> static T *zeros(size_t count) {
  T *array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return array;
}

__global__ void clear(float2 *values) {
  values[threadIdx.x] = float2{}; // <- stream-race
}

static void sizes() {
  cufftHandle plan;
  cufftPlan2d(&plan, 6, 10, CUFFT_R2C);
  float *unpadded = zeros<float>(60);
  cufftExecR2C(plan, unpadded, (float2 *)unpadded); // <- global-oob
  cufftExecR2C(plan, zeros<float>(60), zeros<float2>(6 * 5)); // <- global-oob
  cufftExecR2C(plan, (float *)zeros<char>(60), zeros<float2>(6 * 6)); // <- global-oob
  int n = 10;
  cufftPlanMany(&plan, 1, &n, &n, 1, 10, &n, 1, 10, CUFFT_R2C, 4);
  cufftExecR2C(plan, zeros<float>(40), zeros<float2>(4 * 6)); // <- global-oob
  int shape[] = {4, 6}, swapped[] = {6, 4};
  cufftPlanMany(&plan, 2, shape, swapped, 1, 24, shape, 1, 24, CUFFT_C2C, 1); // <~ api-error
}

static void contents() {
  cufftHandle plan;
  float2 *half_set, *result = zeros<float2>(16);
  cudaMalloc(&half_set, 16 * sizeof(float2));
  cudaMemset(half_set, 0, 16 * sizeof(float));
  cufftPlan1d(&plan, 16, CUFFT_C2C, 1);
  cufftExecC2C(plan, half_set, result, CUFFT_FORWARD); // <- global-uninit
  cufftExecZ2Z(plan, (double2 *)result, (double2 *)result, CUFFT_FORWARD); // <~ api-error
  cufftExecC2C(plan, result, result, 0); // <- api-error
  float2 *gone = zeros<float2>(16);
  cudaFree(gone);
  cufftExecC2C(plan, gone, result, CUFFT_FORWARD); // <- use-after-free
  float *packed;
  cudaMalloc(&packed, 6 * 8 * sizeof(float));
  cudaMemset(packed, 0, 6 * 6 * sizeof(float));
  cufftPlan2d(&plan, 6, 6, CUFFT_R2C);
  cufftExecR2C(plan, packed, (float2 *)packed); // <- global-uninit
}

static void races() {
  cudaStream_t first, second;
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  cufftHandle plan;
  float2 *a = zeros<float2>(20000), *b = zeros<float2>(20000), *c = zeros<float2>(20);
  cufftPlan1d(&plan, 20, CUFFT_C2C, 1);
  cufftSetStream(plan, first);
  cufftExecC2C(plan, c, c, CUFFT_FORWARD); // <- stream-race
  clear<<<1, 20, 0, second>>>(c);
  // The two executions share the plan's work area.
  cufftPlan1d(&plan, 20000, CUFFT_C2C, 1);
  cufftSetStream(plan, first);
  cufftExecC2C(plan, a, a, CUFFT_FORWARD); // <- stream-race
  cufftSetStream(plan, second);
  cufftExecC2C(plan, b, b, CUFFT_FORWARD); // <- stream-race
  cudaDeviceSynchronize();
  cufftSetWorkArea(plan, zeros<char>(20000));
  cufftExecC2C(plan, b, b, CUFFT_FORWARD); // <- global-oob
  cudaDeviceSynchronize();
}

int main() { sizes(), contents(), races(); }
