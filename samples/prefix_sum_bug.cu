// The program of docs/tutorial.md. One block computes the prefix sums of the numbers from 1 to 64,
// so the last sum should be 2080. The loop has no barriers.
#include <cstdio>

constexpr int THREADS = 64;

__global__ void prefix_sum(int *out) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x;
    sums[t] = t + 1;
    __syncthreads();
    for (int stride = 1; stride < THREADS; stride *= 2) {
        int left = t >= stride ? sums[t - stride] : 0;
        sums[t] += left;
    }
    out[t] = sums[t];
}

int main() {
    int sums[THREADS], *out;
    cudaMalloc(&out, sizeof sums);
    prefix_sum<<<1, THREADS>>>(out);
    cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost);
    printf("last sum %d\n", sums[THREADS - 1]);
    cudaFree(out);
    return 0;
}
