// Times the kernels that the arguments name, or all of them.
#include "launches.h"
#define GLOBAL
#include "kernels.h"
#include "fresh.h"

#define AS_KERNEL(name, ...) name,
static void (*const kernels[])(const unsigned *, const float *, float *, int) = {LAUNCHES(AS_KERNEL)};

int main(int argc, char **argv) {
    size_t bytes = WORDS * sizeof(float);
    float *host = (float *)bench_alloc(bytes), *in, *out;
    unsigned *keys;
    CUDA_CHECK(cudaMalloc(&keys, bytes));
    CUDA_CHECK(cudaMalloc(&in, bytes));
    CUDA_CHECK(cudaMalloc(&out, bytes));
    bench_fill_uint((unsigned *)host, WORDS, 1, 0xffffffff);
    CUDA_CHECK(cudaMemcpy(keys, host, bytes, cudaMemcpyHostToDevice));
    bench_fill_float(host, WORDS, 2, 255);
    CUDA_CHECK(cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice));

    for (int i = 0; i < LAUNCH_COUNT; i++) {
        const Launch *launch = &launches[i];
        if (!is_wanted(launch, argc, argv)) continue;
        dim3 blocks(launch->blocks[0], launch->blocks[1], launch->blocks[2]);
        dim3 threads(launch->threads[0], launch->threads[1], launch->threads[2]);
        CUDA_CHECK(cudaMemset(out, 0, bytes));
        kernels[i]<<<blocks, threads>>>(keys, in, out, launch->n);
        // Some kernels add to their output, so only the first launch's is summed.
        CUDA_CHECK(cudaMemcpy(host, out, bytes, cudaMemcpyDeviceToHost));
        bench_timer timer = bench_timer_new();
        while (bench_more(&timer)) {
            bench_start(&timer);
            kernels[i]<<<blocks, threads>>>(keys, in, out, launch->n);
            CUDA_CHECK(cudaGetLastError());
            CUDA_CHECK(cudaDeviceSynchronize());
            bench_stop(&timer);
        }
        bench_report(launch->name, launch->n, &timer, bench_checksum_coarse(host, WORDS));
    }
    CUDA_CHECK(cudaFree(keys));
    CUDA_CHECK(cudaFree(in));
    CUDA_CHECK(cudaFree(out));
    free(host);
    return 0;
}
