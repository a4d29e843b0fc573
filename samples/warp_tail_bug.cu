// The last warp of a reduction trusts volatile and lockstep execution, which independent
// thread scheduling does not provide.
#include <cstdio>

constexpr int BLOCKS = 4, THREADS = 128, N = BLOCKS * THREADS;

__device__ void finish_in_warp(volatile int *part, int lane) {
    for (int gap = 32; gap > 0; gap /= 2) {
        part[lane] = part[lane] + part[lane + gap];
    }
}

__global__ void block_sums(const int *in, int *out) {
    __shared__ int part[THREADS];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    for (int gap = THREADS / 2; gap > 32; gap /= 2) {
        if (t < gap) part[t] += part[t + gap];
        __syncthreads();
    }
    if (t < 32) finish_in_warp(part, t);
    if (t == 0) out[blockIdx.x] = part[0];
}

int main() {
    int values[N], sums[BLOCKS] = {};
    for (int i = 0; i < N; i++) values[i] = i % 23 + 1;
    int *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, sizeof sums);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    block_sums<<<BLOCKS, THREADS>>>(in, out);
    cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost);
    printf("sums %d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
    cudaFree(in);
    cudaFree(out);
    return 0;
}
