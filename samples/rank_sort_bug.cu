// A rank sort that works in one block is launched as two. Shared memory is sized for one
// block's threads but indexed as though the whole grid shared it.
#include <cstdio>

constexpr int BLOCKS = 2, THREADS = 5, COUNT = BLOCKS * THREADS;

__global__ void rank_sort(int *keys, int n) {
    extern __shared__ int cache[];
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    cache[id] = keys[id];
    __syncthreads();
    int mine = cache[id];
    int rank = 0;
    for (int j = 0; j < n; j++) {
        int other = cache[j];
        if (other < mine || (other == mine && j < id)) rank++;
    }
    keys[rank] = mine;
}

int main() {
    int values[COUNT] = {42, 7, 19, 7, 88, 3, 56, 19, 1, 64};
    int *keys;
    cudaMalloc(&keys, sizeof values);
    cudaMemcpy(keys, values, sizeof values, cudaMemcpyHostToDevice);
    rank_sort<<<BLOCKS, THREADS, THREADS * sizeof(int)>>>(keys, COUNT);
    cudaMemcpy(values, keys, sizeof values, cudaMemcpyDeviceToHost);
    printf("sorted");
    for (int v : values) printf(" %d", v);
    printf("\n");
    cudaFree(keys);
    return 0;
}
