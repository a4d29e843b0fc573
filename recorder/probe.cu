// Prints the GPU's architecture, then its record. Fails if there is no GPU.
#include <cstdio>

int main() {
  cudaDeviceProp device;
  int runtime = 0;
  cudaError_t error = cudaGetDeviceProperties(&device, 0);
  if (error != cudaSuccess) {
    printf("%s\n", cudaGetErrorString(error));
    return 1;
  }
  cudaRuntimeGetVersion(&runtime);
  printf("sm_%d%d\n", device.major, device.minor);
  printf("{\"record\":\"device\",\"side\":\"gpu\",\"name\":\"%s\",\"software\":\"CUDA %d.%d\"}\n",
         device.name, runtime / 1000, runtime % 1000 / 10);
}
