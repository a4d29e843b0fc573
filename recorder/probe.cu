// Prints the GPU's architecture, then its record. Fails if there is no GPU.
#include <cuda_runtime_api.h>
#include <stdio.h>

int main() {
  cudaDeviceProp device;
  int runtime = 0, driver = 0;
  cudaError_t error = cudaGetDeviceProperties(&device, 0);
  if (error != cudaSuccess) {
    printf("%s\n", cudaGetErrorString(error));
    return 1;
  }
  cudaRuntimeGetVersion(&runtime);
  cudaDriverGetVersion(&driver);
  printf("sm_%d%d\n", device.major, device.minor);
  printf("{\"record\":\"device\",\"side\":\"gpu\",\"name\":\"%s\",\"software\":\"CUDA %d.%d\","
         "\"architecture\":\"sm_%d%d\",\"driver\":%d,\"multiprocessors\":%d}\n",
         device.name, runtime / 1000, runtime % 1000 / 10, device.major, device.minor, driver,
         device.multiProcessorCount);
}
