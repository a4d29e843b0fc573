// SIZE launches of a kernel that does nothing, each followed by a synchronisation.
#include <cuda_runtime.h>

#include "bench.h"

__global__ void empty() {}

int main(int argc, char **argv) {
    int n = bench_size(argc, argv, 1, BENCH_MAX_LENGTH);
    bench_timer timer = bench_timer_new();
    while (bench_more(&timer)) {
        bench_start(&timer);
        for (int i = 0; i < n; i++) {
            empty<<<1, 1>>>();
            CUDA_CHECK(cudaDeviceSynchronize());
        }
        bench_stop(&timer);
    }
    bench_report("empty", n, &timer, 0);
    return 0;
}
