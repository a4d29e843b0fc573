// Subscripts that leave their row or their member, and stay inside the variable or the allocation.
// flags: -w --expt-relaxed-constexpr
#include <array>
#include <cstdio>

struct Lists {
    int head[1];
    int keys[4];
    int grid[2][4];
    int count;
};
typedef struct {
    float position[3], mass;
} Body;
template <int N> struct Matrix {
    int cells[N][N];
    __device__ int &operator()(int y, int x) { return cells[y][x]; }  // <- shared-oob
};

__device__ Lists on_device;
__constant__ int weights[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};

__device__ __noinline__ int cell(int (*rows)[4], int y, int x) {
    return rows[y][x];  // <- shared-oob
}
__device__ __noinline__ void clear(int &value) { value = 0; }

__device__ int &at(int (*rows)[4], int y, int x) { return rows[y][x]; }  // <- shared-oob
__shared__ int everywhere[4][4];
__device__ void corner() { everywhere[1][4] = 1; }  // <- shared-oob

__global__ void constants() {
    __shared__ int tile[4][4];
    at(tile, 1, 3) = 1;
    at(tile, 1, 4) = 1;  // <- shared-oob
    corner();
}

__global__ void rows(int *out, int zero, int four) {
    __shared__ int tile[4][4];
    __shared__ float4 vectors[2][4];
    __shared__ int cube[2][4][4];
    for (int i = 0; i < 16; i++) tile[0][i] = i;
    out[0] = tile[zero][four];                      // <- shared-oob
    out[1] = tile[1][zero - 1];                     // <- shared-oob
    tile[1][4] = 1;                                 // <- shared-oob
    atomicAdd(&tile[2][four], 1);                   // <- shared-oob
    clear(tile[1][four]);                           // <- shared-oob
    vectors[zero][four].y = 1;                      // <- shared-oob
    vectors[zero][four] = make_float4(1, 2, 3, 4);  // <- shared-oob
    cube[zero][four][1] = 1;                        // <- shared-oob
    out[2] = four ? tile[1][four] : tile[1][zero];  // <- shared-oob
    out[2] = cell(tile, 1, four);
    int mine[2][4] = {};
    mine[zero][four] = 1;                       // <- local-oob
    out[3] = mine[1][0] + weights[zero][four];  // <- global-oob
    auto matrix = (int (*)[4])out;
    matrix[1][four] = 0;  // <- global-oob
}

__global__ void members(Body *bodies, Lists given, int *out, int one, int four) {
    __shared__ Lists s;
    extern __shared__ char raw[];
    s.head[one] = 1;            // <- shared-oob
    s.keys[four] = 1;           // <- shared-oob
    s.keys[4] = 1;              // <- shared-oob
    s.grid[one][four] = 1;      // <- shared-oob
    s.grid[one + 1][0] = 1;     // <- shared-oob
    Lists &carved = *reinterpret_cast<Lists *>(raw);
    carved.keys[four] = 1;      // <- shared-oob
    on_device.keys[four] = 1;   // <- global-oob
    for (int axis = 0; axis <= 3; axis++) bodies[one].position[axis] = 0;  // <- global-oob
    Lists mine = {};
    mine.keys[four] = 1;        // <- local-oob
    out[0] = mine.keys[4];      // <- local-oob
    out[1] = given.keys[four];  // <- local-oob
}

__global__ void accessors(int zero, int four) {
    __shared__ Matrix<4> m;
    __shared__ std::array<int, 4> pairs[2];
    m(zero, four) = 1;      // <- shared-oob
    pairs[zero][four] = 1;  // <- shared-oob
}

__device__ const int &least(const int &a, const int &b) { return a < b ? a : b; }
__global__ void temporary(int *out, int one, int four) {
    const int &kept = least(one + 1, four);
    *out = kept;  // <- local-oob
}

struct Part {
    int weights[3];
    float x;
};
// says: at byte 12 of element 4 of 'parts'
__global__ void one_struct_too_many(Part *parts) { parts[threadIdx.x].x = 1; }  // <- global-oob

int main() {
    int *out;
    Body *bodies;
    cudaMalloc(&out, 16 * sizeof(int));
    cudaMalloc(&bodies, 4 * sizeof(Body));
    constants<<<1, 1>>>();
    rows<<<1, 1>>>(out, 0, 4);
    members<<<1, 1, sizeof(Lists)>>>(bodies, Lists{}, out, 1, 4);
    temporary<<<1, 1>>>(out, 1, 4);
    one_struct_too_many<<<1, 5>>>((Part *)out);
    accessors<<<1, 1>>>(0, 4);
    cudaFree(out);
    cudaFree(bodies);
}
