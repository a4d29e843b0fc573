// Copies that fill a host buffer exactly, through pointers that change what they point to.
#include <cstdio>
#include <cstdlib>
#include <utility>

struct Pair { int first, second; };
static void grow(int **buffer) { *buffer = (int *)realloc(*buffer, 256); }
static int *larger(int *old) { return (int *)realloc(old, 256); }

int main(int argc, char **) {
  int *device, rows[4][16], small[2], sum = 0;
  cudaMalloc(&device, 256);
  cudaMemset(device, 1, 256);
#define FILL(to, bytes) cudaMemcpy(to, device, bytes, cudaMemcpyDeviceToHost), sum += *((char *)(to) + bytes - 1)

  FILL(rows[0], 256);
  FILL(&rows[3][15], 4);
  Pair pair;
  FILL(&pair.first, 8);
  int *p = (int *)malloc(4), *q = (int *)malloc(4), *r = (int *)malloc(4), *s = small, *t = rows[0];
  p = (int *)realloc(p, 256), grow(&q), r = larger(r);
  FILL(p, 256), FILL(q, 256), FILL(r, 256);
  std::swap(s, t);
  FILL(s, 256);
  int *either = small;
  if (argc) either = argc > 5 ? t : p;
  FILL(either, 256);
  int *previous = new int[64], *current = previous;
  for (int count = 32; count; count /= 2) {
    previous = current, current = new int[count];
    FILL(previous, 8 * count);
    delete[] previous;
  }
  cudaMemcpy(small + 2, device, 0, cudaMemcpyDeviceToHost);
  printf("%d\n", sum);
  cudaFree(device);
}
