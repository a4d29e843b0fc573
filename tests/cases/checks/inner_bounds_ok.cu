// Correct code that comes close to leaving a row, a member or a scope.
// flags: -w
#include <cstdio>

struct Packet {
    int length, payload[1];
};
struct alignas(16) Aligned {
    int length, payload[1];
};
struct Open {
    int length, payload[0];
};
struct Pair {
    int low[4], high[4];
};
struct Planes {
    int cells[2][4];
};
template <typename T> struct Grid {
    T cells[2][4];
    __device__ __noinline__ T &at(int y, int x) { return cells[y][x]; }
};
__device__ int sparse[8][16] = {{1}};

__device__ __noinline__ int sum(const int *begin, const int *end) {
    int total = 0;
    while (begin != end) total += *begin++;
    return total;
}
__device__ int flat(int (*rows)[4], int i) { return rows[0][i]; }
__device__ int &at(int (&rows)[4][4], int y, int x) { return rows[y][x]; }
__device__ __noinline__ int read_if(const int &value, bool valid) { return valid ? value : 0; }

__global__ void bounds(int *memory, int one, int four) {
    __shared__ __align__(16) int tile[4][4];
    __shared__ int cube[2][2][4];
    __shared__ Pair pair;
    __shared__ Planes planes;
    __shared__ Grid<int> grid;
    int mine[2][4];
    for (int i = 0; i < 16; i++) tile[0][i] = cube[0][0][i] = i;
    for (int i = 0; i < 8; i++) ((int *)&pair)[i] = mine[0][i] = planes.cells[0][i] = i;
    for (int i = 0; i < 8; i++) (&grid.at(0, 0))[i] = i;
    printf("flat %d %d %d %d %d\n", flat(tile, 9), cube[one][0][four], mine[one][1],
           (&tile[one][0])[four + 1], sparse[0][16 + four]);
#ifndef __CUDACC_DEBUG__
    at(tile, 0, four + 1) = 5; // Only inlining shows that the row is the first.
#endif
    const int *row = tile[one], *end = &tile[one][four];
    printf("ends %d %d %d %d %d\n", sum(row, end), end[-1], sum(pair.low, &pair.low[4]),
           sum(&grid.at(0, 0), &grid.at(0, four)), read_if(tile[one][four], four < 4));
    printf("casts %d %d %d\n", ((int4 *)tile[0])[one + 1].x, ((int2 *)pair.low)[one + 1].y,
           ((int (*)[8])tile)[one][four + 1]);
    ((Packet *)memory)->payload[four] = 1;
    ((Aligned *)memory)->payload[four + 1] = 2;
    ((Open *)memory)->payload[four + 2] = 3;
    printf("tails %d\n", sum(memory + 5, memory + 8));
}

struct Flush {
    const int *from;
    int *to;
    __device__ ~Flush() { *to += from[1]; }
};
__device__ __noinline__ void twice(int *values) { values[1] = 2 * values[0]; }
__device__ int doubled(int x) {
    int values[2] = {x};
    twice(values);
    return values[1];
}
__device__ const int &smaller(const int &a, const int &b) { return a < b ? a : b; }
template <typename F> __device__ void repeat(int count, F body) {
    for (int i = 0; i < count; i++) body(i);
}
__device__ int depth(const int *outer, int n) {
    int inner[1] = {*outer + 1};
    return n ? depth(inner, n - 1) + *outer : *outer;
}
#define SWAP(a, b) do { int kept[1] = {a}; a = b; b = *kept; } while (0)

__global__ void destructors() {
    int total = 0;
    {
        int values[2] = {1, 2};
        const Flush &flush = Flush{values, &total};
    }
    printf("flushed %d\n", total);
}

__global__ void scopes(int one) {
    int total = 0, values[2] = {5, 6}, *p;
    if (one) p = values;
    {
        int values[2] = {7, 8};
        total += values[one];
    }
    total += p[one];
    for (int i = 0, seen[2] = {}; i < 2; seen[i] = i, i++) {
        int step = doubled(i) + doubled(seen[0]);
        repeat(2, [&](int k) { total += step + k; });
    }
    const int &extended = one + 1, &named = smaller(one, one + 1);
    total += named - one;
    total += smaller(one + 2, one + 3) + extended + ({ int t[2] = {1, 2}; t[one]; });
    SWAP(values[0], values[1]);
    printf("scopes %d %d %d\n", total, values[0], depth(values, 2));
}

int main() {
    int *memory;
    cudaMalloc(&memory, 8 * sizeof(int));
    bounds<<<1, 1>>>(memory, 1, 4);
    destructors<<<1, 1>>>();
    scopes<<<1, 1>>>(1);
    cudaFree(memory);
}
