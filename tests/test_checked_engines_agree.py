"""Vectors and fibers report the same findings on generated kernels, faulty ones included.

A kernel takes its offsets, limits and some of its barriers from a list of knobs. With the knobs as
they start it is correct, and each case turns a few of them. CUEMU_ENGINE_SEEDS asks for a longer run.
"""

import json
import os
import random
from collections import Counter

import pytest
from harness import build, execute

SEEDS = int(os.environ.get("CUEMU_ENGINE_SEEDS", "1"))
KERNELS, STATEMENTS, CASES, MOST_KNOBS = 8, 7, 40, 64
CELLS = 96  # for each block, in each array
TYPES = ["int"] * 5 + ["char", "short", "int2", "int4"]
SHAPES = [(64, 1), (32, 1), (96, 1), (16, 4), (40, 1), (8, 5)]

PROGRAM = """\
#include <cstdio>
#include <cstdlib>
struct Knobs {{ int at[{knobs}]; }};
template <class T> __device__ T from(int x) {{ return (T)x; }}
template <> __device__ int2 from(int x) {{ return {{x, x + 1}}; }}
template <> __device__ int4 from(int x) {{ return {{x, x + 1, x + 2, x + 3}}; }}
__device__ int number(int x) {{ return x; }}
__device__ int number(int2 x) {{ return x.x ^ x.y; }}
__device__ int number(int4 x) {{ return x.x ^ x.w; }}
{kernels}
int main(int argc, char **argv) {{
  void (*kernels[])(const int *, int *, int *, int *, Knobs) = {{{names}}};
  Knobs k = {{}};
  for (int i = 5; i < argc; i++) k.at[i - 5] = atoi(argv[i]);
  int *buffers[4], host[3 * {cells} * 4];
  for (int i = 0; i < 3 * {cells} * 4; i++) host[i] = i * 37 % 101;
  for (int *&buffer : buffers) cudaMalloc(&buffer, sizeof host);
  for (int *buffer : buffers) cudaMemcpy(buffer, host, sizeof host - atoi(argv[4]), cudaMemcpyHostToDevice);
  dim3 block(atoi(argv[2]), atoi(argv[3]));
  for (int round = 0; round < 2; round++)
    kernels[atoi(argv[1])]<<<3, block, {cells} * 20>>>(buffers[0], buffers[1], buffers[2], buffers[3], k);
  for (int *buffer : buffers) {{
    cudaMemcpy(host, buffer, sizeof host - atoi(argv[4]), cudaMemcpyDeviceToHost);
    unsigned hash = 0;
    for (int i = 0; i < 3 * {cells} * 4 - atoi(argv[4]) / 4; i++) hash = hash * 31 + host[i];
    printf("%u\\n", hash);
    cudaFree(buffer);
  }}
}}
"""


class Kernel:
    def __init__(self, rng, name):
        self.rng, self.knobs, self.uses_warps = rng, [], False
        self.types = {array: rng.choice(TYPES) for array in ("in", "data", "fixed", "dynamic")}
        self.favourite = rng.choice(["data", "fixed", "fixed", "dynamic"])
        lines = [
            f"__global__ void {name}(const int *input, int *memory, int *sums, int *out, Knobs k) {{",
            f"  __shared__ {self.types['fixed']} fixed[{CELLS}];",
            "  __shared__ int tile[3][33], bins[8];",
            "  extern __shared__ int4 pool[];",
            f"  auto *dynamic = ({self.types['dynamic']} *)pool;",
            f"  int *carved = (int *)pool + {self.knob(CELLS * 4, [0, 4, 28])};",
            "  int t = threadIdx.y * blockDim.x + threadIdx.x, n = blockDim.x * blockDim.y, v = t, own[4];",
            f"  auto *in = (const {self.types['in']} *)input;",
            f"  auto *data = ({self.types['data']} *)memory;",
            f"  if (t < {self.limit()}) fixed[t] = from<{self.types['fixed']}>(t);",
            f"  if (t < {self.limit()}) carved[t] = t * 3;",
            f"  if (t < {self.limit()}) dynamic[t] = from<{self.types['dynamic']}>(t);",
            f"  if (t < {self.limit()}) tile[t / 32][t % 32] = t;",
            f"  if (t < {self.knob(8, [7, 9])}) bins[t] = 0;",
            f"  for (int i = 0; i < {self.knob(4, [3, 5])}; i++) own[i] = i;",
            "  __syncthreads();",
        ]
        for _ in range(STATEMENTS):
            lines += [f"  {self.statement()}", f"  {self.barrier()}"]
        self.text = "\n".join([*lines, f"  out[blockIdx.x * {CELLS} + t] = v + carved[t];", "}"])

    def knob(self, right, others):
        self.knobs.append((right, others))
        return f"k.at[{len(self.knobs) - 1}]"

    def limit(self):
        return self.knob(CELLS, [1, 17, 32, 39, 63])

    def index(self, writes):
        forms = ["t", "t", "t", "(n - 1 - t)", "(t ^ 1)", "(t * 7 % n)"]
        form = self.rng.choice(forms if writes else [*forms, "3", "(t / 2)", "(v & 31)"])
        if self.rng.random() < 0.15:
            return f"{form} * {self.knob(1, [0, 2])}"
        return f"{form} + {self.knob(0, [-1, 1, 2, 32, CELLS])}"

    def cell(self, writes):
        array = self.rng.choice(
            [self.favourite] * 8 + ["data", "fixed"] + ["in"] * 2 * (not writes)
        )
        start = f"blockIdx.x * {self.knob(CELLS, [0, 1, 39])} + " if array in ("in", "data") else ""
        return f"{array}[{start}{self.index(writes)}]", self.types[array]

    def statement(self):
        guard = self.rng.choice(["", "", "", "if (t % 3) ", "if (t == 5) ", "if (t < 20) "])
        kind = self.rng.choices(range(9), [8, 8, 2, 1, 1, 1, 1, 0.5, 1])[0]
        if kind == 0:
            return f"{guard}v += number({self.cell(False)[0]});"
        if kind <= 2:
            cell, element = self.cell(True)
            return (
                f"{guard}{cell} = from<{element}>({f'number({cell}) + 1' if kind == 2 else 'v'});"
            )
        if kind == 3:
            return f"{guard}v += tile[t / 32][t % 32 + {self.knob(0, [1, 2])}];"
        if kind == 4:
            return f"{guard}atomicAdd(&bins[t % {self.knob(8, [9, 1])}], 1);"
        if kind == 5:
            return f"{guard}atomicAdd(&sums[t % 5], v); if (t == {self.knob(-1, [0, 7])}) v += sums[t];"
        if kind == 6:
            return f"{guard}v += own[t % {self.knob(4, [5])}] + bins[2];"
        if kind == 7:
            return f"if (t >= {self.knob(CELLS, [20, 32])}) return;"
        self.uses_warps = True
        return f"v += __shfl_xor_sync({self.knob(-1, [0xFFFF, 1])}, v, 1);"

    def barrier(self):
        kind = self.rng.choices(range(4), [3, 6, 0.5, 2])[0]
        if kind == 0:
            return "__syncthreads();"
        if kind == 1:
            return f"if ({self.knob(1, [0, 0, 0])}) __syncthreads();"
        if kind == 2:
            return f"if (t < {self.knob(CELLS, [0, 32])}) __syncthreads();"
        self.uses_warps = True
        return f"if ({self.knob(1, [0, 0, 0])}) __syncthreads(); else __syncwarp();"

    def case(self):
        values = [right for right, _ in self.knobs]
        weights = [len(others) ** 2 if not any(others) else 1 for _, others in self.knobs]
        for at in self.rng.choices(range(len(values)), weights, k=self.rng.choice([0, 1, 1, 2, 3])):
            values[at] = self.rng.choice(self.knobs[at][1])
        shape = self.rng.choice(SHAPES[:4] if self.uses_warps else SHAPES)
        return [*shape, self.rng.choice([0] * 9 + [CELLS * 44]), *values]


def outcome(program, arguments, options):
    report = program.path.with_suffix(".json")
    done = execute(
        program.path, *arguments, env={"CUEMU_OPTIONS": f"--verbose --json={report} {options}"}
    )
    findings = {
        (finding["kind"], finding["severity"], finding["sites"][0]["line"])
        for finding in json.loads(report.read_text())["findings"]
    }
    # An unset local array holds whatever was on the stack.
    has_garbage = any(kind == "local-uninit" for kind, _, _ in findings)
    return (done.returncode, findings, None if has_garbage else done.stdout), done.stderr


@pytest.mark.parametrize("seed", range(SEEDS))
def test_same_findings_and_same_results(seed, tmp_path):
    rng = random.Random(seed)
    kernels = [Kernel(rng, f"kernel{number}") for number in range(KERNELS)]
    source = PROGRAM.format(
        knobs=MOST_KNOBS,
        cells=CELLS,
        kernels="\n".join(kernel.text for kernel in kernels),
        names=", ".join(f"kernel{number}" for number in range(KERNELS)),
    )
    program, seen = build(tmp_path, source), Counter()
    for number, kernel in enumerate(kernels):
        for _ in range(CASES):
            arguments = [number, *kernel.case()]
            in_vectors, messages = outcome(program, arguments, "--jobs=1")
            on_fibers, _ = outcome(program, arguments, "--jobs=1 --fibers")
            assert in_vectors == on_fibers, f"{arguments}\n{messages}"
            if "checked, in vectors" in messages:
                seen[
                    "faulty" if in_vectors[1] else "given up" if "gave" in messages else "accepted"
                ] += 1
                seen.update(kind for kind, _, _ in in_vectors[1])
    assert min(seen["faulty"], seen["accepted"]) > KERNELS * CASES // 10, seen
    assert seen["given up"] < seen["accepted"] and seen["shared-race"] and seen["shared-oob"], seen


UNDONE = """
    #include <cstdio>
    #include <initializer_list>
    // Every third block reads a cell that nothing has written, after it has changed memory.
    __global__ void advance(int *values, char *flags, int *total, int *sink) {
      __shared__ int cells[257];
      int i = blockIdx.x * 256 + threadIdx.x;
      values[i] += i;
      flags[i] += 3;
      atomicAdd(total, 1);
      cells[threadIdx.x] = 1;
      __syncthreads();
      int next = cells[threadIdx.x + (blockIdx.x % 3 == 0)];
      if (threadIdx.x < 255) sink[i] = next;
    }
    int main() {
      const int blocks = 600, n = blocks * 256;
      int *values, *total, *sink, wrong = 0;
      char *flags;
      for (int **buffer : {&values, &total, &sink}) cudaMallocManaged(buffer, n * sizeof(int));
      cudaMallocManaged(&flags, n);
      for (int round = 0; round < 3; round++) advance<<<blocks, 256>>>(values, flags, total, sink);
      cudaDeviceSynchronize();
      for (int i = 0; i < n; i++) wrong += values[i] != 3 * i || flags[i] != 9;
      printf("%d wrong, %d\\n", wrong, *total / n);
    }"""


def test_a_block_that_is_given_up_leaves_no_trace(tmp_path):
    program = build(tmp_path, UNDONE)
    # With several workers, how many blocks are tried in vectors depends on who takes which.
    for jobs, given_up in (("--jobs=1", "gave 200 blocks up"), ("--jobs=4", "up to fibers")):
        run = program.run("--verbose", jobs, "--disable=leak")
        assert given_up in run.stderr
        assert (run.stdout, run.report["findings"]) == ("0 wrong, 3\n", [])


ONLY_WRITES_VOLATILE = """
    #include <cstdio>
    __global__ void mark(volatile int *marks, int stride) {
      if (threadIdx.x > 3) marks[threadIdx.x * stride] = threadIdx.x;
    }
    int main() {
      int *marks;
      cudaMallocManaged(&marks, 64 * sizeof(int));
      mark<<<1, 64>>>(marks, 1);
      cudaDeviceSynchronize();
      printf("%d\\n", marks[63]);
      mark<<<1, 64>>>(marks, 2);
      cudaFree(marks);
    }"""


def test_a_volatile_write_is_carried_out_and_checked(tmp_path):
    run = build(tmp_path, ONLY_WRITES_VOLATILE).run()
    assert run.stdout == "63\n"
    assert [finding["kind"] for finding in run.report["findings"]] == ["global-oob"]


ENDLESS_AROUND_SHORT_LOOPS = """
    __global__ void search(const int *cells, int *found, int step) {
      int seen = 0;
      for (int round = 0; round < 4; round += step)
        for (int row = 0; row < 30; row++)
          for (int column = 0; column < 30; column++) seen |= cells[(row * column + seen) % 64];
      *found = seen;
    }
    int main() {
      int *cells;
      cudaMalloc(&cells, 64 * sizeof(int));
      cudaMemset(cells, 0, 64 * sizeof(int));
      search<<<1, 1>>>(cells, cells, 0);
      cudaDeviceSynchronize();
    }"""


def test_short_loops_do_not_delay_the_report_of_an_endless_one(tmp_path):
    run = build(tmp_path, ENDLESS_AROUND_SHORT_LOOPS).run("--verbose")
    assert "checked, in vectors" in run.stderr
    assert [finding["kind"] for finding in run.report["findings"]] == ["deadlock"]
