// What the cases of this folder print with. Their .out files are what an H100 printed under
// CUDA 13.0.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))
#define OK(call)                                                                                   \
  do {                                                                                             \
    if (int code = (call)) printf("%s failed with %d\n", #call, code);                             \
  } while (0)

template <class T> T fetch(const T *on_device) {
  T value = 0;
  OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDefault));
  return value;
}
