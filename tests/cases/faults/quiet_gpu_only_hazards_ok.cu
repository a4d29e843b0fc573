// Correct uses of __restrict__, __ldg, constant memory, memcpy and recursion.
#include <cstdio>
#include <cstring>

constexpr int THREADS = 64;

// Threads exchange values, but each read needs a load of its own.
__device__ int reduce(int *__restrict__ cells) {
    for (int half = THREADS / 2; half; half /= 2) {
        if (threadIdx.x < half) cells[threadIdx.x] += cells[threadIdx.x + half];
        __syncthreads();
    }
    return cells[0];
}

__device__ void scan(int *__restrict__ cells) {
    int t = threadIdx.x;
    for (int step = 1; step < THREADS; step *= 2) {
        int left = t >= step ? cells[t - step] : 0;
        __syncthreads();
        cells[t] += left;
        __syncthreads();
    }
}

// nvcc keeps a load that an iteration may skip.
__device__ void sort(int *__restrict__ cells) {
    int t = threadIdx.x;
    for (int phase = 0; phase < THREADS; phase++) {
        if (t % 2 == phase % 2 && t + 1 < THREADS && cells[t] < cells[t + 1]) {
            int smaller = cells[t];
            cells[t] = cells[t + 1];
            cells[t + 1] = smaller;
        }
        __syncthreads();
    }
}

// nvcc reads again once the pointer has been given to an atomic.
__device__ int counted(int *__restrict__ count) {
    int before = *count;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(count, 1);
    __syncthreads();
    return *count - before;
}

// A promise ends with its call, and nvcc takes none from a local variable.
__device__ int get(const int *__restrict__ cells, int at) { return cells[at]; }
__device__ int *row(int *__restrict__ cells, int at) { return cells + at; }

__global__ void exchange(const int *__restrict__ in, int *__restrict__ out, int rounds) {
    __shared__ int cells[THREADS + 1];
    int t = threadIdx.x, sum = 0, *next = row(cells, t + 1);
    int *__restrict__ local = cells;
    cells[THREADS * (t == 0) + t] = 0;
    for (int round = 0; round < rounds; round++) {
        __syncthreads();
        cells[t] = in[t] + round;
        __syncthreads();
        sum += get(cells, t + 1) + *next + local[t + 1];
        out[t] += in[0];
    }
    __syncthreads();
    scan(cells);
    sort(cells);
    out[t] += sum + reduce(cells);
    out[t] += counted(cells) - 1;
}

// What an earlier launch wrote, and what the thread itself overwrites afterwards.
__global__ void in_place(int *cells) { cells[threadIdx.x] = __ldg(cells + threadIdx.x) + 1; }

__constant__ int table[THREADS], staged[THREADS];
__device__ __noinline__ void copy(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }
__global__ void stage(int *constants, const int *in) { copy(constants, in); }
__global__ void add_constants(int *out) {
    copy(out, table);
    copy(out, staged);
}

struct Triple { int x, y, z; };
__device__ int count_down(const int *in, int n) { return n ? in[n % 4] + count_down(in, n - 1) : 0; }
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void copies_and_calls(int *out, int same) {
    Triple *triples = (Triple *)out;
    triples[1] = triples[same];
    memcpy(out + 4, out, 4 * same * sizeof(int));
    out[0] = count_down(out, 300) + fibonacci(15);
}

int main() {
    int cells[THREADS], *in, *out, *constants;
    for (int i = 0; i < THREADS; i++) cells[i] = i;
    cudaMalloc(&in, sizeof cells);
    cudaMalloc(&out, sizeof cells);
    cudaMemcpy(in, cells, sizeof cells, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, sizeof cells);
    cudaGetSymbolAddress((void **)&constants, staged);
    exchange<<<1, THREADS>>>(in, out, 3);
    in_place<<<1, THREADS>>>(out);
    stage<<<1, THREADS>>>(constants, in);
    add_constants<<<1, THREADS>>>(out);
    copies_and_calls<<<1, 1>>>(out, 1);
    cudaMemcpy(cells, out, sizeof cells, cudaMemcpyDeviceToHost);
    printf("%d %d\n", cells[0], cells[THREADS - 1]);
    cudaFree(in);
    cudaFree(out);
}
