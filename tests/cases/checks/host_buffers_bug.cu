// Copies that fit the device's allocation, and not the host's buffer.
#include <cstdlib>
#include <string>

__device__ int table[64];
static int totals[8];

int main(int argc, char **) {
  int n = 63 + argc, *device, few[16] = {}, varying[n / 2];
  size_t bytes = n * sizeof(int);
  std::string needs_cleanup(100, ' ');
  cudaMalloc(&device, bytes);
  cudaMemset(device, 0, bytes);

  int *in_elements = (int *)malloc(n), *one = new int(n), *halves = new int[n / 2], *later;
  cudaMemcpy(in_elements, device, bytes, cudaMemcpyDeviceToHost);      // <- global-oob
  cudaMemcpy(one, device, bytes, cudaMemcpyDeviceToHost);              // <- global-oob
  cudaMemcpyAsync(halves, device, bytes, cudaMemcpyDeviceToHost);      // <- global-oob
  int *spare = few;
  cudaMemcpy(&spare, device, 16, cudaMemcpyDeviceToHost);              // <- global-oob
  cudaMemcpy(device, few, 17 * sizeof(int), cudaMemcpyHostToDevice);   // <- global-oob
  cudaMemcpy(varying, device, bytes, cudaMemcpyDeviceToHost);          // <- global-oob
  cudaMemcpyFromSymbol(totals, table, sizeof table);                   // <- global-oob
  later = (int *)calloc(n, sizeof(int));
  later += 1;
  cudaMemcpyToSymbol(table, later, bytes);                             // <- global-oob
  cudaFree(device);
}
