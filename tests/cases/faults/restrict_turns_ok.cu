// One thread at a time updates a value behind a __restrict__ pointer. nvcc cannot keep such a value
// in a register, so each round reads it again.
#include <cstdio>

__global__ void take_turns(int *__restrict__ turn, int *__restrict__ rounds) {
    int round = 0;
    do {
        __syncthreads();
        if (threadIdx.x == round) ++*turn;
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(rounds, 1);
        round++;
    } while (*turn < 5);
}

int main() {
    int *cells;
    cudaMallocManaged(&cells, 2 * sizeof(int));
    cells[0] = cells[1] = 0;
    take_turns<<<1, 32>>>(cells, cells + 1);
    cudaDeviceSynchronize();
    printf("%d %d\n", cells[0], cells[1]);
    cudaFree(cells);
}
