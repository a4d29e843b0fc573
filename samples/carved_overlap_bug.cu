// A tile and a filter are carved from one dynamic shared array. The tile is indexed by image
// position, so in one block it runs over the filter while staying inside the allocation.
#include <cstdio>

constexpr int WIDTH = 64, HEIGHT = 32, SIDE = 16, TAPS = 3;
constexpr int FILTER_AT = 1024, POOL = 2048;

struct Matrix {
    int width;
    const int *cells;
    __device__ int at(int i) const { return cells[i]; }
};

__global__ void weigh(Matrix image, Matrix filter, int *out) {
    extern __shared__ int pool[];
    int *tile = pool;
    int *taps = &pool[FILTER_AT];
    int tx = threadIdx.x, ty = threadIdx.y;
    int pixel = (blockIdx.y * SIDE + ty) * image.width + blockIdx.x * SIDE + tx;
    int cell = pixel;
    if (tx < TAPS && ty < TAPS)
        taps[ty * TAPS + tx] = filter.at(ty * filter.width + tx);
    tile[cell] = image.at(pixel);
    __syncthreads();
    out[pixel] = tile[cell] * taps[ty % TAPS * TAPS + tx % TAPS];
}

int main() {
    static int pixels[WIDTH * HEIGHT];
    const int weights[TAPS * TAPS] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    for (int i = 0; i < WIDTH * HEIGHT; i++) pixels[i] = 100 + i % 37;
    int *image, *filter, *out;
    cudaMalloc(&image, sizeof pixels);
    cudaMalloc(&filter, sizeof weights);
    cudaMalloc(&out, sizeof pixels);
    cudaMemcpy(image, pixels, sizeof pixels, cudaMemcpyHostToDevice);
    cudaMemcpy(filter, weights, sizeof weights, cudaMemcpyHostToDevice);
    dim3 grid(WIDTH / SIDE, HEIGHT / SIDE), block(SIDE, SIDE);
    weigh<<<grid, block, POOL * sizeof(int)>>>(Matrix{WIDTH, image}, Matrix{TAPS, filter}, out);
    cudaMemcpy(pixels, out, sizeof pixels, cudaMemcpyDeviceToHost);
    long long sum = 0;
    for (int v : pixels) sum += v;
    printf("sum %lld\n", sum);
    cudaFree(image);
    cudaFree(filter);
    cudaFree(out);
    return 0;
}
