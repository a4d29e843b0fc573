// Written as in 2008, which nvcc still accepts: no return type on main, two qualifiers on a local
// shared variable, and no synchronisation before the program ends.
#include <cuda.h>
#include <stdio.h>

__global__ void tally() {
    __device__ __shared__ float visits;
    float seen = ++visits;
    printf("%.0f\n", seen);
}

main() {
    dim3 blocks(2, 1, 1);
    dim3 threads(256, 1, 1);
    tally<<<blocks, threads>>>();
}
