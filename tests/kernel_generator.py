"""Random CUDA programs that are free of races, so that every engine has to print the same.

Each kernel draws on a random part of the lists below, since some of the fast engine's forms are
only for kernels that lack barriers, atomics or local arrays.

`kernel_generator.py SEED COUNT` prints a program for comparing with a GPU. Build it with
-arch=sm_90 -fmad=false. A few kernels differ where nvcc folds a float literal of 2^63 or 2^64
inexactly, as docs/math.md describes."""

import random
import sys

from mixed_types import DEFINITIONS, VARIABLES, MixedWriter

PROLOGUE = r"""
#include <cstdio>
enum { INPUTS = 1 << 14, SLOTS = 20, MAX_THREADS = 1024, COUNTERS = 64 };
struct Mixed { char tag; short count; float weight; double total; };
struct Settings { int offsets[4]; double scale; };
#define PLACE_IN_TILE                                                                    \
  int size = blockDim.x * blockDim.y * blockDim.z;                                       \
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;           \
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * size + t, total = size * gridDim.x * gridDim.y;
#define PLACE_IN_ROW                                                                     \
  int size = blockDim.x, t = threadIdx.x, i = blockIdx.x * size + t, total = size * gridDim.x;
#define PLACE_IN_GRID                                                                    \
  int t = blockIdx.x * blockDim.x + threadIdx.x, width = gridDim.x * blockDim.x;         \
  int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + t;                           \
  int total = width * gridDim.y * blockDim.y;
#define SLOT(Type, number) ((Type *)(out + (number) * MAX_THREADS))
#define FINISH                                                                           \
  { w ^= trail + (d == d ? __double_as_longlong(d) : 1);                                 \
    out[i] += a ^ b * 3 ^ s * 5 ^ c ^ (unsigned)(w ^ w >> 32) ^ (f == f ? __float_as_uint(f) : 1); \
    return; }
typedef void Kernel(const unsigned *, unsigned *, unsigned *, unsigned *, Settings, int);
__constant__ unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
unsigned *in, *out, *sums, *peaks;

__device__ Mixed mix(unsigned x, float y) { return {(char)x, (short)(x >> 3), y, x * 0.5}; }
__device__ unsigned digits(unsigned x) {
  for (unsigned count = 1;; count++)
    if ((x /= 100) == 0) return count;
}

void run(const char *name, Kernel *kernel, dim3 grid, dim3 block, int n) {
  for (int i = 0; i < SLOTS * MAX_THREADS; i++) out[i] = sums[i % COUNTERS] = peaks[i % COUNTERS] = 0;
  kernel<<<grid, block>>>(in, out, sums, peaks, {{3, 0, 9, n}, 0.375}, n);
  cudaDeviceSynchronize();
  unsigned long long hash = 0;
  for (int i = 0; i < SLOTS * MAX_THREADS; i++)
    hash = hash * 1000003 + out[i] + sums[i % COUNTERS] + 3 * peaks[i % COUNTERS];
  printf("%s %ux%ux%u %llx\n", name, block.x, block.y, block.z, hash);
}
"""

MAIN = """
int main() {
  cudaMallocManaged(&in, INPUTS * 4);
  cudaMallocManaged(&out, SLOTS * MAX_THREADS * 4);
  cudaMallocManaged(&sums, COUNTERS * 4);
  cudaMallocManaged(&peaks, COUNTERS * 4);
  for (unsigned i = 0; i < INPUTS; i++) in[i] = (i * 2654435761u ^ i >> 3) * 40503u >> i % 29;
%s
}
"""


def lines(text: str) -> list[str]:
    """An entry on each line, or several with a broken bar between them."""
    return [entry.strip() for line in text.strip().splitlines() for entry in line.split(" ¦ ")]


VALUES = lines("""
    a ¦ b ¦ a ¦ b ¦ s ¦ c ¦ t ¦ i ¦ n ¦ 7u ¦ 0x80000001u ¦ (w >> 7) ¦ (int)f ¦ f ¦ (long long)d
    (unsigned char)(t + 250) ¦ (short)(i * 999) ¦ settings.offsets[b & 3] ¦ primes[a & 7]
    in[i] ¦ in[i + n] ¦ in[n] ¦ in[total - i] ¦ in[3 * i + 1] ¦ in[4 * i + 3] ¦ in[i * n]
    in[min(i + 3, total - n)] ¦ in[max(i - n, 0) + n] ¦ in[i % (n * 20)] ¦ in[(size_t)i * n % 99]
    in[i / 32 * n + i % 32] ¦ (t ? in[(unsigned)i - 1] : 0) ¦ (i >= n ? in[i - n] : 0)
    ((const unsigned char *)in)[i] ¦ ((const short *)in)[2 * i] ¦ ((const uint2 *)in)[i].y
    ((const unsigned long long *)in)[i + 1] ¦ ((const uint3 *)in)[b % 999].z ¦ digits(a)
""")
VALUES_IN_BLOCKS = lines("""
    blockIdx.x ¦ threadIdx.x ¦ (threadIdx.x >> 5) ¦ (threadIdx.x & 31) ¦ (threadIdx.x & ~7u)
    (threadIdx.x / 16) ¦ (threadIdx.x / 16 * 4) ¦ in[threadIdx.x % 16 * 4] ¦ in[threadIdx.x / 8 * 2]
""")
OPERATIONS = lines("""
    ({} + {}) ¦ ({} - {}) ¦ ({} * {}) ¦ ({} ^ {}) ¦ ({} & {}) ¦ ({} | {}) ¦ ({} / ({} | 1))
    ((int)({} >> 1) % (int)({} % 1000 + 1001)) ¦ ({} % 7 + {} / 10) ¦ ({} << ({} & 31))
    ((int){} >> ({} & 31)) ¦ min((int){}, (int){}) ¦ (__popc({}) + __clz({})) ¦ __umulhi({}, {})
    ({} / (in[n] >> n | 1) + {} % n) ¦ ((int){} / (n - 9) + (int)({} * n) % -n)
    (in[{} % INPUTS] + {}) ¦ (in[{} & (n * 64 - 1)] - {})
""")
ARITHMETIC = lines("""
    a = {}; ¦ b += {}; ¦ s = (int){} >> 3; ¦ c = c * 3 + {}; ¦ w = w * 31 + {};
    w /= {} % 77 + 1ull; ¦ w = w << ({} & 63) | w >> 9; ¦ w += __umul64hi(w, {} * w);
    f = f * 0.75f + (int){}; ¦ f = sqrtf({} % 1000) - f; ¦ f = fminf(f, {}) / 3;
    f = floorf(f / ({} | 1)); ¦ f = fmodf(f, {} % 9 + 1);
    f = (float)(d * 1e-3 + {}); ¦ d = d * settings.scale + {}; ¦ d = sqrt(fabs(d) + {}) - f;
    d = fmax(d, (double)(long long)w) / ({} | 1);
    {{ Mixed m = mix({}, f); if (m.tag < 0) m = mix(b, 2); s += m.count; d += m.total + m.weight; }}
""")
# The last bits of these are not a GPU's.
APPROXIMATE = lines("f = expf({} % 9 - 4.0f) + sinf(f);")
STORES = lines("""
    SLOT(unsigned, 1)[i] += {}; ¦ SLOT(unsigned, 2)[(i + n) % total] ^= {};
    SLOT(unsigned, 3)[(i * 7 + n) % total] = {}; ¦ SLOT(char, 4)[i] += {};
    SLOT(short, 5)[total - i] = {}; ¦ SLOT(uchar4, 6)[i] = make_uchar4({}, a, c, 1);
    SLOT(uint3, 7)[i] = make_uint3(b, {}, s); ¦ SLOT(uint3, 7)[i].y += {};
    SLOT(uint4, 10)[i] = ((const uint4 *)in)[{} % 999]; ¦ SLOT(long long, 14)[i] += w * {};
    SLOT(int, 10)[4 * i + 2] = {}; SLOT(int, 10)[4 * i] = a; SLOT(float, 10)[4 * i + 3] = s; SLOT(int, 10)[4 * i + 1] = b;
    {{ unsigned v = {}; SLOT(int, 16)[2 * i + 1] = v; a += SLOT(int, 16)[2 * i + 1]; SLOT(int, 16)[2 * i] = s; }}
""")
LOCALS = lines("""
    local[{} % 8] ^= a; ¦ local[n] += {}; ¦ a += local[{} % 8]; ¦ b ^= local[n] + {};
    records[{} % 3] = mix(a, 1); ¦ s += records[{} % 3].count + records[n % 3].tag;
""")
ATOMICS = lines("""
    atomicAdd(&sums[0], {}); ¦ atomicAdd(&sums[a % COUNTERS], {}); ¦ atomicMax(&peaks[a % 8], {});
    atomicXor(&peaks[8], {}); ¦ b ^= atomicAdd(&out[i], {}); ¦ atomicAdd((float *)peaks + 9, {} % 2);
    atomicAdd((unsigned long long *)peaks + 8, w + {});
""")
UNIFORM_TESTS = lines("n > 3 ¦ blockIdx.y & 1 ¦ in[n] & 64")
PLACE_TESTS = lines("t < 40 ¦ t % 3 ¦ t < 32 ¦ t > 15 ¦ i < total - n ¦ t == n")
WARP_OPERATIONS = lines("""
    __shfl_xor_sync(~0u, {}, 5) ¦ __shfl_down_sync(~0u, {}, n, 16) ¦ __shfl_sync(~0u, {}, n)
    __shfl_up_sync(~0u, {}, 3, 8) ¦ __shfl_sync(~0u, {}, b & 31) ¦ __ballot_sync(~0u, {} & 4)
    __any_sync(~0u, {} % 32 == 0) ¦ __reduce_max_sync(~0u, (int){}) ¦ __match_any_sync(~0u, {} % 3)
    (unsigned)(__shfl_xor_sync(~0u, w + {}, 1) >> 20) ¦ __shfl_xor_sync(0xffffu << (t & 16), {}, 9)
    __all_sync(0xffu << (t & 24), {} % 8) ¦ (unsigned)__shfl_down_sync(~0u, d + {}, 2)
""")
TILE_WRITES = lines("""
    tile[t] = {}; ¦ tile[(t * 7 + n) % size] = {}; ¦ if (b & 2) tile[size - 1 - t] = {};
    atomicAdd(&tile[a % size], {}); ¦ atomicMin(&tile[n], {}); ¦ atomicAdd(&tile[0], {});
""")
TILE_READS = lines("size - 1 - t ¦ a % size ¦ n ¦ t + 1 < size ? t + 1 : 0 ¦ t / 2 * 2")
# Whole warps first. No count of threads is a multiple of 7, so `i * 7 % total` is a permutation.
SHAPES = {
    "PLACE_IN_ROW": (["dim3(3), dim3(96)", "dim3(2), dim3(256)"], ["dim3(5), dim3(45)"]),
    "PLACE_IN_TILE": (
        ["dim3(2, 2), dim3(16, 16)", "dim3(2), dim3(32, 3)", "dim3(1, 3), dim3(4, 8, 2)"],
        ["dim3(3), dim3(9, 5)", "dim3(2), dim3(1, 20)"],
    ),
    "PLACE_IN_GRID": (
        ["dim3(5, 3), dim3(8, 8)"],
        ["dim3(9, 2), dim3(5, 3)", "dim3(100), dim3(1)", "dim3(1, 2), dim3(2, 25)"],
    ),
}


class KernelWriter:
    """A kernel either uses warp operations or returns early, since a shuffle needs its source.

    With `steady`, it has only what a GPU is expected to give the same bits for."""

    def __init__(self, rng: random.Random, steady: bool):
        self.rng = rng
        self.mixed = MixedWriter(rng, steady)
        self.place = rng.choice(list(SHAPES))
        self.in_blocks = self.place != "PLACE_IN_GRID"
        self.uses_warps = self.in_blocks and rng.random() < 0.4
        # On a GPU, a barrier after a return may hang.
        self.may_return = not (self.in_blocks if steady else self.uses_warps)
        self.values = VALUES + VALUES_IN_BLOCKS * self.in_blocks
        self.statements = [ARITHMETIC + APPROXIMATE * (not steady), STORES] + [
            s for s in (LOCALS, ATOMICS) if rng.random() < 0.5
        ]
        self.mixed_count = 8 if steady else 2
        self.counters: list[str] = []

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.rng.random() < 0.3:
            return f"(unsigned){self.rng.choice(self.values + self.counters * 3)}"
        operation = self.rng.choice(OPERATIONS).format(self.value(depth - 1), self.value(depth - 1))
        return f"(unsigned){operation}"

    def test(self) -> str:
        if self.rng.random() < 0.4:
            return self.rng.choice(PLACE_TESTS)
        test = f"{self.value(1)} % 5 < 2"
        if self.rng.random() < 0.3:
            test += f" {self.rng.choice(['&&', '||'])} {self.test()}"
        return test

    def block(self, depth: int, together: bool, may_leave_loop: bool) -> str:
        count = self.rng.randint(1, 3)
        return " ".join(
            ["{", *(self.statement(depth, together, may_leave_loop) for _ in range(count)), "}"]
        )

    def loop(self, depth: int, together: bool) -> str:
        counter = f"k{len(self.counters)}"
        together = together and self.rng.random() < 0.6
        heads = ["int K = 0; K < n; K++", "int K = 4; K; K >>= 1"]
        if not together:
            heads += [
                f"int K = {self.value(1)} % 5; K > 0; K--",
                "size_t K = i; K < 2 * total - n; K += total",
                "int K = i; K < 2 * total - n; K += total",
            ]
        self.counters += [counter]
        body = f"{{ a += in[{counter}]; {self.block(depth, together, not together)} }}"
        self.counters.pop()
        if not together and self.rng.random() < 0.2:
            return f"{{ int {counter} = 0; do {body} while (++{counter} < 4 && (a & 1)); }}"
        return f"for ({self.rng.choice(heads).replace('K', counter)}) {body}"

    def meeting(self) -> str:
        if self.uses_warps and self.rng.random() < 0.7:
            return f"a += {self.rng.choice(WARP_OPERATIONS).format(self.value(1))};"
        write = self.rng.choice(TILE_WRITES).format(self.value(1))
        wait = self.rng.choice(["__syncthreads()", "s += __syncthreads_count(b & 1)"])
        return f"{write} __syncthreads(); b += tile[{self.rng.choice(TILE_READS)}]; {wait};"

    def statement(self, depth: int, together: bool, may_leave_loop: bool) -> str:
        """`together`: all threads that have not returned get here equally often."""
        kind = self.rng.random() * (1 if depth else 0.55)
        if kind < 0.15 and together and self.in_blocks:
            return self.meeting()
        if kind < 0.1 and may_leave_loop:
            return f"if ({self.test()}) {{ b++; {self.rng.choice(['break', 'continue'])}; }}"
        if 0.15 <= kind < 0.19 and self.may_return:
            return f"if ({self.value(1)} % 8 == 1) FINISH"
        if kind < 0.3:
            return self.mixed.statement()
        if kind < 0.55:
            return self.rng.choice(self.rng.choice(self.statements)).format(self.value())
        if kind < 0.75:
            return self.loop(depth - 1, together)
        together = together and kind < 0.82
        first, second = (self.block(depth - 1, together, may_leave_loop) for _ in range(2))
        if kind > 0.96:
            cases = f"case 0: {first} case 2: {second} break; case 3: a++;"
            return f"switch ({self.value(1)} % 4) {{ {cases} }}"
        test = self.rng.choice(UNIFORM_TESTS) if together else self.test()
        return f"if ({test}) {first}" + (f" else {second}" if self.rng.random() < 0.5 else "")

    def kernel(self, name: str) -> str:
        depth, count = self.rng.choice([(3, 3), (2, 4), (1, 5), (2, 2)])
        statements = [self.statement(depth, True, False) for _ in range(count)]
        statements += [self.mixed.statement() for _ in range(self.mixed_count)]
        self.rng.shuffle(statements)
        body = "\n  ".join(statements)
        tile = "__shared__ unsigned tile[256]; tile[t] = a; __syncthreads();" * ("tile" in body)
        return f"""
__global__ void {name}(const unsigned *in, unsigned *out, unsigned *sums, unsigned *peaks,
                       Settings settings, int n) {{
  {self.place}
  unsigned a = in[i], b = t, local[8] = {{}};
  Mixed records[3] = {{}};
  int s = -i;
  signed char c = i;
  unsigned long long w = a, trail = 0;
  float f = t;
  double d = i;
  {VARIABLES}
  {tile}
  {body}
  FINISH
}}"""

    def shapes(self) -> list[str]:
        whole, ragged = SHAPES[self.place]
        return whole if self.uses_warps else whole + ragged


def generate(seed: int, kernel_count: int, steady: bool = False) -> str:
    rng = random.Random(seed)
    kernels, launches = [], []
    for number in range(kernel_count):
        writer, name = KernelWriter(rng, steady), f"kernel{number}"
        kernels.append(writer.kernel(name))
        launches += [f'  run("{name}", {name}, {s}, {rng.randint(2, 6)});' for s in writer.shapes()]
    main = MAIN.replace("%s", "\n".join(launches))
    return PROLOGUE + DEFINITIONS + "\n".join(kernels) + main


if __name__ == "__main__":
    print(generate(int(sys.argv[1]), int(sys.argv[2]), steady=True), end="")
