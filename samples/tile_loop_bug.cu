// A tiled matrix product with no barrier at the end of the tile loop: the next tile is loaded
// while other threads still read the current one.
#include <cstdio>

constexpr int N = 48, TILE = 16;

__global__ void multiply(const int *a, const int *b, int *c) {
    __shared__ int left[TILE][TILE], right[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    int sum = 0;
    for (int base = 0; base < N; base += TILE) {
        left[ty][tx] = a[row * N + base + tx];
        right[ty][tx] = b[(base + ty) * N + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[ty][k] * right[k][tx];
    }
    c[row * N + col] = sum;
}

int main() {
    static int host[N * N];
    int *a, *b, *c;
    cudaMalloc(&a, sizeof host);
    cudaMalloc(&b, sizeof host);
    cudaMalloc(&c, sizeof host);
    for (int i = 0; i < N * N; i++) host[i] = i % 7;
    cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
    for (int i = 0; i < N * N; i++) host[i] = i % 11;
    cudaMemcpy(b, host, sizeof host, cudaMemcpyHostToDevice);
    multiply<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(a, b, c);
    cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
    long long checksum = 0;
    for (int i = 0; i < N * N; i++) checksum += host[i] * (i % 13 + 1);
    printf("checksum %lld\n", checksum);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
    return 0;
}
