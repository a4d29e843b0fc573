"""Random CUDA programs that are free of races, so that every engine has to print the same."""

import random

PROLOGUE = """
#include <cstdio>
enum { INPUTS = 1 << 14, SLOTS = 5, MAX_THREADS = 4096 };
#define PLACE                                                                            \\
  int size = blockDim.x * blockDim.y * blockDim.z;                                       \\
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;           \\
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * size + t, total = size * gridDim.x * gridDim.y;
#define PLACE_IN_ROW                                                                     \\
  int size = blockDim.x, t = threadIdx.x, i = blockIdx.x * size + t, total = size * gridDim.x;
#define FINISH                                                                           \\
  { out[i] += a ^ b * 3 ^ s * 5 ^ (unsigned)(w ^ w >> 32) ^ (f == f ? __float_as_uint(f) : 1); \\
    return; }
typedef void Kernel(const unsigned *, unsigned *, unsigned *, int);
unsigned *in, *out, *sums;

void run(const char *name, Kernel *kernel, dim3 grid, dim3 block, int n) {
  for (int i = 0; i < SLOTS * MAX_THREADS; i++) out[i] = sums[i % 16] = 0;
  kernel<<<grid, block>>>(in, out, sums, n);
  cudaDeviceSynchronize();
  unsigned long long hash = 0;
  for (int i = 0; i < SLOTS * MAX_THREADS; i++) hash = hash * 1000003 + out[i] + sums[i % 16];
  printf("%s %ux%ux%u %llx\\n", name, block.x, block.y, block.z, hash);
}
"""

MAIN = """
int main() {
  cudaMallocManaged(&in, INPUTS * 4);
  cudaMallocManaged(&out, SLOTS * MAX_THREADS * 4);
  cudaMallocManaged(&sums, 64);
  for (unsigned i = 0; i < INPUTS; i++) in[i] = (i * 2654435761u ^ i >> 3) * 40503u >> i % 29;
%s
}
"""

VALUES = [
    *["in[min(i + 3, total - n)]", "in[i % (n * 20)]", "in[i / 32 * n + i % 32]", "in[4 * i + 3]"],
    *["a", "b", "a", "b", "s", "t", "i", "n", "blockIdx.x", "threadIdx.x", "7u", "0x80000001u"],
    *["(threadIdx.x >> 5)", "(threadIdx.x & 31)", "(threadIdx.x / 16)", "(threadIdx.x & ~7u)"],
    *[
        "(unsigned)(w >> 7)",
        "(int)f",
        "(unsigned)f",
        "(unsigned char)(t + 250)",
        "(short)(i * 999)",
    ],
    *["in[i]", "in[i + n]", "in[3 * i + 1]", "in[total - i]", "in[n]", "in[(size_t)i * n % 99]"],
    *[
        "(t ? in[(unsigned)i - 1] : 0)",
        "((const unsigned char *)in)[i]",
        "((const short *)in)[2 * i]",
    ],
    *["((const uint2 *)in)[i].y", "(unsigned)((const unsigned long long *)in)[i + 1]"],
]
OPERATIONS = [
    *["({} + {})", "({} - {})", "({} * {})", "({} ^ {})", "({} & {})", "({} | {})"],
    *[
        "((unsigned){} / ({} | 1))",
        "((int)({} >> 1) % (int)({} % 1000 + 1001))",
        "({} % 7 + {} / 10)",
    ],
    *[
        "({} << ({} & 31))",
        "((int){} >> ({} & 31))",
        "min((int){}, (int){})",
        "(__popc({}) + __clz({}))",
    ],
    *["__umulhi({}, {})", "(in[{} % INPUTS] + {})", "(local[{} % 8] + {})"],
]
REALS = [
    *["f * 0.75f + (int){}", "sqrtf({} % 1000) - f", "fminf(f, {}) / 3", "floorf(f / ({} | 1))"],
    *["expf({} % 9 - 4.0f) + sinf(f)", "(float)((double)f * 1e-3 + {})", "fmodf(f, {} % 9 + 1)"],
]
UNIFORM_TESTS = ["n > 3", "blockIdx.x & 1", "in[blockIdx.x] & 64"]
PLACE_TESTS = ["t < 40", "t % 3", "threadIdx.x < 32", "threadIdx.x > 15", "i < total - n", "t == n"]
WARP_OPERATIONS = [
    *["__shfl_xor_sync(~0u, {}, 5)", "__shfl_down_sync(~0u, {}, n, 16)", "__shfl_sync(~0u, {}, n)"],
    *[
        "__shfl_up_sync(~0u, {}, 3, 8)",
        "__shfl_sync(~0u, {}, b & 31)",
        "__ballot_sync(~0u, {} & 4)",
    ],
    *["__any_sync(~0u, {} % 32 == 0)", "__reduce_max_sync(~0u, (int){})"],
    *["__match_any_sync(~0u, {} % 3)", "(unsigned)(__shfl_xor_sync(~0u, w + {}, 1) >> 20)"],
    *["__shfl_xor_sync(0xffffu << (t & 16), {}, 9)", "__all_sync(0xffu << (t & 24), {} % 8)"],
]
SIMPLE_STATEMENTS = [
    *["out[2 * total + (i + n) % total] ^= {};"],
    *["a = {};", "b += {};", "s = (int){} >> 3;", "w = w * 31 + {};", "w /= {} % 77 + 1ull;"],
    *["local[{} % 8] ^= a;", "local[n] += {};", "out[total + i] += {};"],
    *["out[4 * total + (i * 7 + n) % total] = {};", "((char *)out)[12 * total + i] += {};"],
    *[
        "atomicAdd(&sums[0], {});",
        "atomicMax(&sums[1 + a % 8], {});",
        "b ^= atomicAdd(&out[i], {});",
    ],
]
ROWS = ["dim3(3), dim3(96)", "dim3(2), dim3(256)"]
RAGGED_ROWS = ["dim3(5), dim3(45)"]
TILES = ["dim3(2, 2), dim3(16, 16)", "dim3(2), dim3(32, 3)", "dim3(1, 3), dim3(4, 8, 2)"]
RAGGED_TILES = ["dim3(3), dim3(9, 5)"]


class KernelWriter:
    """A kernel either uses warp operations or returns early, since a shuffle needs its source."""

    def __init__(self, rng):
        self.rng = rng
        self.uses_warps = rng.random() < 0.4
        self.in_rows = rng.random() < 0.5
        self.counters = []

    def value(self, depth=2):
        if depth == 0 or self.rng.random() < 0.3:
            return f"(unsigned){self.rng.choice(VALUES + self.counters * 3)}"
        operation = self.rng.choice(OPERATIONS).format(self.value(depth - 1), self.value(depth - 1))
        return f"(unsigned){operation}"

    def test(self):
        if self.rng.random() < 0.4:
            return self.rng.choice(PLACE_TESTS)
        test = f"{self.value(1)} % 5 < 2"
        if self.rng.random() < 0.3:
            test += f" {self.rng.choice(['&&', '||'])} {self.test()}"
        return test

    def block(self, depth, together, may_leave_loop):
        count = self.rng.randint(1, 3)
        return " ".join(
            ["{", *(self.statement(depth, together, may_leave_loop) for _ in range(count)), "}"]
        )

    def loop(self, depth, together):
        counter = f"k{len(self.counters)}"
        together = together and self.rng.random() < 0.6
        heads = ["int K = 0; K < n; K++", "int K = 4; K; K >>= 1"]
        if not together:
            heads += [
                f"int K = {self.value(1)} % 5; K > 0; K--",
                "size_t K = i; K < 2 * total - n; K += total",
            ]
        self.counters += [counter]
        body = self.block(depth, together, not together)
        self.counters.pop()
        return (
            f"for ({self.rng.choice(heads).replace('K', counter)}) {{ a += in[{counter}]; {body} }}"
        )

    def meeting(self):
        if self.uses_warps and self.rng.random() < 0.7:
            return f"a += {self.rng.choice(WARP_OPERATIONS).format(self.value(1))};"
        source = self.rng.choice(["size - 1 - t", "a % size", "n", "t + 1 < size ? t + 1 : 0"])
        wait = self.rng.choice(["__syncthreads()", "s += __syncthreads_count(b & 1)"])
        return f"tile[t] = {self.value(1)}; __syncthreads(); b += tile[{source}]; {wait};"

    def statement(self, depth, together, may_leave_loop):
        """`together`: all threads that have not returned get here equally often."""
        kind = self.rng.random() * (1 if depth else 0.55)
        if kind < 0.15 and together:
            return self.meeting()
        if kind < 0.1 and may_leave_loop:
            return f"if ({self.test()}) {{ b++; {self.rng.choice(['break', 'continue'])}; }}"
        if 0.15 <= kind < 0.19 and not self.uses_warps:
            return f"if ({self.value(1)} % 8 == 1) FINISH"
        if kind < 0.48:
            return self.rng.choice(SIMPLE_STATEMENTS).format(self.value())
        if kind < 0.55:
            return f"f = {self.rng.choice(REALS).format(self.value(1))};"
        if kind < 0.75:
            return self.loop(depth - 1, together)
        together = together and kind < 0.82
        first, second = (self.block(depth - 1, together, may_leave_loop) for _ in range(2))
        if kind > 0.96:
            return f"switch ({self.value(1)} % 4) {{ case 0: {first} case 2: {second} break; case 3: a++; }}"
        test = self.rng.choice(UNIFORM_TESTS) if together else self.test()
        return f"if ({test}) {first}" + (f" else {second}" if self.rng.random() < 0.5 else "")

    def kernel(self, name):
        body = "\n  ".join(self.statement(3, True, False) for _ in range(4))
        return f"""
__global__ void {name}(const unsigned *in, unsigned *out, unsigned *sums, int n) {{
  __shared__ unsigned tile[256];
  {"PLACE_IN_ROW" if self.in_rows else "PLACE"}
  unsigned a = in[i], b = t, local[8] = {{}};
  int s = -i;
  unsigned long long w = a;
  float f = t;
  tile[t] = a;
  {body}
  FINISH
}}"""

    def shapes(self):
        whole, ragged = (ROWS, RAGGED_ROWS) if self.in_rows else (TILES, RAGGED_TILES)
        return whole if self.uses_warps else whole + ragged


def generate(seed, kernel_count):
    rng = random.Random(seed)
    kernels, launches = [], []
    for number in range(kernel_count):
        writer, name = KernelWriter(rng), f"kernel{number}"
        kernels.append(writer.kernel(name))
        launches += [f'  run("{name}", {name}, {s}, {rng.randint(2, 6)});' for s in writer.shapes()]
    return PROLOGUE + "\n".join(kernels) + MAIN.replace("%s", "\n".join(launches))
