// Each thread reads its left neighbour's cell with no barrier in between. Running the threads one
// after another, as -deviceemu did, gives the intended 127 every time and hides the race.
#include <cstdio>

constexpr int THREADS = 128;

__global__ void rises(int *out) {
    __shared__ int cell[THREADS];
    int t = threadIdx.x;
    cell[t] = -1;
    __syncthreads();
    cell[t] = t;
    int left = t > 0 ? cell[t - 1] : 0;
    out[t] = t - left;
}

int main() {
    int steps[THREADS], total = 0;
    int *out;
    cudaMalloc(&out, sizeof steps);
    rises<<<1, THREADS>>>(out);
    cudaMemcpy(steps, out, sizeof steps, cudaMemcpyDeviceToHost);
    for (int step : steps) total += step;
    printf("total %d\n", total);
    cudaFree(out);
    return 0;
}
