// Plain char is signed on both sides, whatever the processor.
#include <climits>
#include <cstdio>

__global__ void widen(char letter) { printf("%d %d\n", letter, CHAR_MIN); }

int main() {
  char letter = 200;
  printf("%d %d\n", letter, CHAR_MIN);
  widen<<<1, 1>>>(letter);
  cudaDeviceSynchronize();
}
