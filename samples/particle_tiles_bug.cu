// Particles are staged tile by tile in carved shared arrays. The tile loops count up to
// blockDim instead of gridDim, so they read past the end of the particle array.
#include <cstdio>

constexpr int SIDE = 4, TILES = 2, ROW = SIDE * TILES, COUNT = ROW * ROW;
__constant__ float particle_mass;

class Vec3 {
public:
    float x, y, z;
    Vec3() = default;
    __host__ __device__ Vec3(float a, float b, float c) : x(a), y(b), z(c) {}
    __device__ Vec3 operator-(const Vec3 &o) const { return Vec3(x - o.x, y - o.y, z - o.z); }
    __device__ Vec3 operator*(float s) const { return Vec3(x * s, y * s, z * s); }
    __device__ Vec3 &operator+=(const Vec3 &o) { x += o.x; y += o.y; z += o.z; return *this; }
};

class Particle {
    Vec3 where, push;
    float rho, p;
public:
    Particle() = default;
    Particle(Vec3 at, float d, float q) : where(at), push(0, 0, 0), rho(d), p(q) {}
    __device__ Vec3 position() const { return where; }
    __host__ __device__ Vec3 &force() { return push; }
    __device__ float density() const { return rho; }
    __device__ float pressure() const { return p; }
};

__device__ void add_tile_forces(Particle &self) {
    extern __shared__ Vec3 staged[];
    int n = blockDim.x * blockDim.y;
    const Vec3 *positions = staged, *densities = staged + n, *pressures = staged + 2 * n;
    for (int j = 0; j < n; j++) {
        float scale = particle_mass * (self.pressure() + pressures[j].x) / (2 * densities[j].x);
        self.force() += (self.position() - positions[j]) * scale;
    }
}

__global__ void forces(const Particle *before, Particle *after) {
    extern __shared__ Vec3 staged[];
    int n = blockDim.x * blockDim.y, slot = threadIdx.y * blockDim.x + threadIdx.x;
    Vec3 *positions = staged, *densities = staged + n, *pressures = staged + 2 * n;
    int me = (blockIdx.y * SIDE + threadIdx.y) * ROW + blockIdx.x * SIDE + threadIdx.x;
    Particle self = before[me];
    for (unsigned ty = 0; ty < blockDim.y; ty++) {
        for (unsigned tx = 0; tx < blockDim.x; tx++) {
            int source = (ty * SIDE + threadIdx.y) * ROW + tx * SIDE + threadIdx.x;
            Particle other = before[source];
            positions[slot] = other.position();
            densities[slot].x = other.density();
            pressures[slot].x = other.pressure();
            __syncthreads();
            add_tile_forces(self);
            __syncthreads();
        }
    }
    after[me] = self;
}

int main() {
    static Particle cloud[COUNT];
    for (int i = 0; i < COUNT; i++)
        cloud[i] = Particle(Vec3(i % ROW, i / ROW, i % 3), 1 << (i % 3), i % 4);
    const float mass = 0.5f;
    cudaMemcpyToSymbol(particle_mass, &mass, sizeof mass);
    Particle *before, *after;
    cudaMalloc(&before, sizeof cloud);
    cudaMalloc(&after, sizeof cloud);
    cudaMemcpy(before, cloud, sizeof cloud, cudaMemcpyHostToDevice);
    size_t bytes = 3 * SIDE * SIDE * sizeof(Vec3);
    forces<<<dim3(TILES, TILES), dim3(SIDE, SIDE), bytes>>>(before, after);
    cudaMemcpy(cloud, after, sizeof cloud, cudaMemcpyDeviceToHost);
    double sum = 0;
    for (Particle &q : cloud) sum += q.force().x + 2.0 * q.force().y + 3.0 * q.force().z;
    printf("force checksum %.4f\n", sum);
    cudaFree(before);
    cudaFree(after);
    return 0;
}
