// No fault. cuda::atomic_ref takes minima of single bytes in an allocation of five. The library
// does that with a compare-and-swap of the whole word around each byte.
// needs: cuda/atomic
#include <cstdio>
#include <cuda/atomic>

constexpr int GROUPS = 5, THREADS = 40;

__global__ void group_min(signed char *lowest) {
    cuda::atomic_ref<signed char, cuda::thread_scope_device> cell(lowest[threadIdx.x % GROUPS]);
    cell.fetch_min((signed char)(100 - threadIdx.x), cuda::memory_order_relaxed);
}

int main() {
    signed char result[GROUPS], *lowest;
    cudaMalloc(&lowest, sizeof result);
    cudaMemset(lowest, 127, sizeof result);
    group_min<<<1, THREADS>>>(lowest);
    cudaMemcpy(result, lowest, sizeof result, cudaMemcpyDeviceToHost);
    printf("lowest");
    for (int v : result) printf(" %d", v);
    printf("\n");
    cudaFree(lowest);
    return 0;
}
