// Every thread increments two shared counters that nobody cleared, without atomics.
#include <cuda.h>
#include <stdio.h>

__global__ void count_threads() {
    __device__ __shared__ float in_array[1];
    __device__ __shared__ float in_scalar;
    float first = ++in_array[0];
    float second = ++in_scalar;
    if (threadIdx.x % 64 == 0) printf("array %.1f scalar %.1f\n", first, second);
}

int main() {
    dim3 blocks(2, 1, 1), threads(256, 1, 1);
    count_threads<<<blocks, threads>>>();
    cudaDeviceSynchronize();
    return 0;
}
