// Mistakes that give the intended result on a CPU, and that a GPU or nvcc punishes.
#include <cstdio>
#include <cstring>

constexpr int THREADS = 64;

__global__ void in_loop(float *__restrict__ cells, float *out, int rounds) {
    int t = threadIdx.x;
    float sum = 0;
    for (int round = 0; round < rounds; round++) {
        cells[t] = sum + round;
        __syncthreads();
        sum += cells[t + 1];  // <- global-race
        __syncthreads();
    }
    out[t] = sum;
}

__device__ __noinline__ int own_cell(int *__restrict__ cells) {
    cells[threadIdx.x] = 1;
    __syncwarp();
    if (threadIdx.x == 0) cells[5] = 2;
    __syncwarp();
    return cells[threadIdx.x];  // <- shared-race
}

__device__ int broadcast(int *__restrict__ cell, int value) {
    if (threadIdx.x == 0) *cell = value;
    __syncthreads();
    return *cell;  // <- shared-race
}

__global__ void in_helpers(float *out) {
    __shared__ int cells[THREADS], cell;
    int sum = own_cell(cells);
    sum += broadcast(&cell, 7);
    out[threadIdx.x] = sum;
}

__global__ void read_only_cache(float *cells, float *out) {
    int t = threadIdx.x;
    cells[t] = t;
    __syncthreads();
    float x = __ldg(&cells[t + 1]), y;          // <- global-race
    float4 four = __ldg((float4 *)cells + 1);  // <- global-race
    asm("ld.global.nc.f32 %0, [%1];" : "=f"(y) : "l"(cells + 2));  // <- global-race
    out[t] = x + y + four.x;
}

__constant__ int table[THREADS], calls;
struct View { int *data; };
__device__ __noinline__ void clear(View view) { view.data[threadIdx.x] = 0; }  // <- global-oob

__global__ void constants() {
    clear(View{table});
    atomicAdd(&calls, 1);  // <- global-oob
}

__global__ void registered(int *input) { input[1] = input[0]; }  // <- global-oob

__device__ __noinline__ void bump(int *count) { atomicAdd(count, 1); }  // <- local-oob

__global__ void locals(float *out, int count) {
    int mine = 0, digits[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    bump(&mine);
    atomicMax(&count, 3);                       // <- local-oob
    memcpy(digits + 1, digits, 7 * sizeof(int));  // <- local-oob
    memcpy(out, out + 1, count * sizeof(float));  // <- global-oob
    out[0] = mine + digits[7];
}

int main() {
    float *cells, *out;
    cudaMalloc(&cells, 2 * THREADS * sizeof(float));
    cudaMalloc(&out, THREADS * sizeof(float));
    cudaMemset(cells, 0, 2 * THREADS * sizeof(float));
    in_loop<<<1, THREADS>>>(cells, out, 3);
    in_helpers<<<1, THREADS>>>(out);
    read_only_cache<<<1, THREADS>>>(cells, out);
    constants<<<1, THREADS>>>();
    locals<<<1, 1>>>(out, 8);
    static int input[2];
    cudaHostRegister(input, sizeof input, cudaHostRegisterReadOnly);
    registered<<<1, 1>>>(input);
    cudaHostUnregister(input);
    cudaFree(cells);
    cudaFree(out);
}
