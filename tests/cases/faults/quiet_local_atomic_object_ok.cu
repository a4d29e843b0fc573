// Unlike atomicAdd, the atomics of libcu++ work on local variables.
// needs: cuda/atomic
#include <cstdio>
#include <cuda/atomic>

__global__ void count() {
    cuda::atomic<int, cuda::thread_scope_thread> total(1);
    total.fetch_add(2);
    printf("%d\n", total.exchange(0));
}

int main() {
    count<<<1, 1>>>();
    cudaDeviceSynchronize();
}
