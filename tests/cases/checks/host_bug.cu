// The host reaches device memory through the C library and the API, and registered memory early.
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct List { int count, *items; };

int main(int, char **argv) {
  List *list;
  char *text, *registered = (char *)calloc(64, 1);
  cudaMalloc(&list, sizeof *list);
  cudaMalloc(&text, 4096);
  cudaMalloc(&list->items, 16);  // <- device-pointer
  strcpy(text, argv[0]);  // <- device-pointer
  printf("%d%% %.0s\n", 1, text);  // <- device-pointer

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMemset(text, 0, 64);
  cudaHostRegister(registered, 64, 0);
  cudaMemcpyAsync(registered, text, 64, cudaMemcpyDeviceToHost, stream);  // <- stream-race
  printf("%d\n", registered[3]);  // <- stream-race
  cudaDeviceSynchronize();
  free(text);  // <- device-pointer
}
