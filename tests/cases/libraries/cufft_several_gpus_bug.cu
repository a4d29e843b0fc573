// Mistakes around transforms on several GPUs, each of which is reported at the call.
// flags: -lcufft
// options: --devices=2
// says: cufftXtMalloc succeeds, but allocates nothing for CUFFT_XT_FORMAT_OUTPUT
// says: 'input' is in CUFFT_XT_FORMAT_INPLACE_SHUFFLED, which the input of this plan cannot be; first restore natural order
// says: 'input' is not a descriptor from cufftXtMalloc, or has been freed
#include <cstdlib>
#include <cufftXt.h>

static int ids[] = {0, 1};
static size_t work[2];
static float2 zeros[64 * 64];

static cufftHandle on_two() {
  cufftHandle plan;
  cufftCreate(&plan);
  cufftXtSetGPUs(plan, 2, ids);
  return plan;
}

static cudaLibXtDesc *allocate(cufftHandle plan, bool is_filled = true) {
  cudaLibXtDesc *data;
  cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE);
  if (is_filled) cufftXtMemcpy(plan, data, zeros, CUFFT_COPY_HOST_TO_DEVICE);
  return data;
}

__global__ void clear(float2 *values) {
  values[threadIdx.x] = float2{}; // <- stream-race
}

__global__ void clear_in_order(float2 *values) { values[threadIdx.x] = float2{}; }

static void contents() {
  cufftHandle small = on_two(), large = on_two(), line = on_two();
  cufftMakePlan2d(small, 32, 32, CUFFT_C2C, work);
  cufftMakePlan2d(large, 64, 64, CUFFT_C2C, work);
  cufftMakePlan1d(line, 64, CUFFT_C2C, 1, (size_t *)malloc(sizeof(size_t))); // <- global-oob
  cudaLibXtDesc *data = allocate(small, false);
  cudaMemset(data->descriptor->data[0], 0, data->descriptor->size[0]);
  cufftXtExecDescriptorC2C(small, data, data, CUFFT_FORWARD); // <- global-uninit
  cufftXtExecDescriptorC2C(large, data, data, CUFFT_FORWARD); // <- global-oob
  cufftXtMalloc(small, &data, CUFFT_XT_FORMAT_OUTPUT); // <~ api-error
  data = allocate(line);
  cufftXtMemcpy(line, malloc(64 * sizeof(float)), data, CUFFT_COPY_DEVICE_TO_HOST); // <- global-oob
  cufftXtExecDescriptorC2C(line, data, data, CUFFT_FORWARD);
  float2 half[32];
  cufftXtMemcpy(line, half, data, CUFFT_COPY_DEVICE_TO_HOST); // <- global-oob
  cufftXtExecDescriptorC2C(line, data, data, CUFFT_INVERSE); // <- api-error
  cufftXtFree(data);
  cufftXtExecDescriptor(line, data, data, CUFFT_FORWARD); // <- api-error
}

// Only the real values of each row have to be set, and not its padding.
static void padding() {
  cufftHandle plan = on_two();
  cufftMakePlan2d(plan, 32, 32, CUFFT_R2C, work);
  cudaLibXtDesc *data = allocate(plan, false);
  for (int gpu : ids) cudaMemset2D(data->descriptor->data[gpu], 34 * sizeof(float), 0, 32 * sizeof(float), 16);
  cufftXtExecDescriptorR2C(plan, data, data);
}

static void races() {
  cufftHandle plan = on_two();
  cudaStream_t own, other;
  cufftMakePlan2d(plan, 32, 32, CUFFT_C2C, work);
  cudaLibXtDesc *data = allocate(plan);
  float2 *second = (float2 *)data->descriptor->data[1];
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  cudaSetDevice(1);
  cudaStreamCreate(&other);
  // Without a stream, this transform waits for all work. With one, it is ordered with the default streams.
  clear_in_order<<<1, 32, 0, other>>>(second);
  cufftXtExecDescriptorC2C(plan, data, data, CUFFT_FORWARD);
  cufftSetStream(plan, own);
  clear_in_order<<<1, 32>>>(second);
  cufftXtExecDescriptorC2C(plan, data, data, CUFFT_INVERSE);
  clear_in_order<<<1, 32>>>(second);
  cudaDeviceSynchronize();
  cufftXtExecDescriptorC2C(plan, data, data, CUFFT_FORWARD); // <- stream-race
  clear<<<1, 32, 0, other>>>(second);
  cudaStreamSynchronize(own), cudaDeviceSynchronize();
  data = allocate(plan);
  clear<<<1, 32, 0, other>>>((float2 *)data->descriptor->data[1]);
  cufftXtMemcpy(plan, zeros, data, CUFFT_COPY_DEVICE_TO_HOST); // <- stream-race
}

int main() { contents(), padding(), races(); }
