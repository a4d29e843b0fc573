"""What --fast and --sample-blocks run where, and what they say about it."""

import os
import platform
import pty
import re
import subprocess
from pathlib import Path

import pytest
from harness import FINDINGS_STATUS, NVCC, build, execute

SOURCE = r"""
#include <cassert>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#define PLACE (blockIdx.x * blockDim.x + threadIdx.x)

__device__ int meet(int depth) { __syncthreads(); return depth ? 2 * meet(depth - 1) + meet(0) : 1; }
__global__ void recursive(int *out) { out[threadIdx.x] = meet(3); }
__global__ void spins(int *out) {
  if (threadIdx.x == 63) atomicExch(out + 64, 1);
  while (!atomicAdd(out + 64, 0)) {}
  out[threadIdx.x] = 5;
}
__global__ void prints(int *out) { if (out[0] < 0) printf("negative\n"); }
__global__ void two_shuffles(int *out) {
  int t = threadIdx.x;
  if (t & 1) out[t] = __shfl_xor_sync(~0u, t, 1);
  else out[t] = 3 * __shfl_xor_sync(~0u, 2 * t, 1);
}
__global__ void halves(int *out) {
  int t = threadIdx.x, v = t;
  if (t % 32 < 12) v = __shfl_sync(0xfffu, v, 3);
  else v = __shfl_sync(0xfffff000u, v * v, 20);
  out[t] = __shfl_xor_sync(~0u, v, 16);
}
__constant__ int constant;
__global__ void spaces(int *out) {
  __shared__ int shared;
  int local, *pointers[] = {out, &shared, &constant, &local}, *p = pointers[threadIdx.x % 4];
  out[threadIdx.x] = __isGlobal(p) + 2 * __isClusterShared(p) + 3 * __isConstant(p) + 4 * __isLocal(p);
}
__global__ void counts(int *counters, const int *seen, int *out) {
  atomicAdd(&counters[2 * PLACE], PLACE);
  out[PLACE] = seen[2 * PLACE];
}
__global__ void counts_far(int *counters) { atomicAdd(&counters[PLACE * 7919 % 100003], 1); }
__global__ void gathers(const int *in, int *out) {
  int sum = 0;
  for (int at = PLACE * 7 % 1000, end = at + PLACE % 31; at < end; at++) sum += in[in[at]];
  out[PLACE] = sum;
}
__global__ void asserts(int *out) {
  int x = PLACE, y = blockIdx.y * blockDim.y + threadIdx.y;
  assert(x != 233 || y != 7);
  out[y * 1000 + x] = 1;
}
__global__ void overruns(int *out, unsigned culprit) {
  out[blockIdx.x == culprit ? -1 : (int)PLACE] = 1;
}
__global__ void endless(int *out) {
  for (unsigned i = 0, x = threadIdx.x; i < 1000; i++)
    if ((x = x * x + blockIdx.x) == 12345 && i == 999) atomicAdd(out, 1);
}

enum { COUNT = 1 << 18 };
int *a, *b, *c;
void show(const char *name) {
  cudaDeviceSynchronize();
  unsigned hash = 0;
  for (int i = 0; i < COUNT; i++) hash = hash * 1000003 + a[i] + 3 * b[i];
  printf("%s %x\n", name, hash);
  for (int i = 0; i < COUNT; i++) a[i] = b[i] = 0;
}
#define RUN(kernel, blocks, threads, ...) (kernel<<<blocks, threads>>>(__VA_ARGS__), show(#kernel))

int main(int argc, char **argv) {
  for (int **p : {&a, &b, &c}) cudaMallocManaged(p, COUNT * sizeof(int));
  for (int i = 0; i < COUNT; i++) a[i] = b[i] = 0, c[i] = i * 37 % 5000;
  if (argc > 1) {
    if (!strcmp(argv[1], "asserts")) asserts<<<dim3(100, 3), dim3(10, 5)>>>(a);
    else if (!strcmp(argv[1], "endless")) endless<<<2147483647, 1024>>>(a);
    else overruns<<<101, 32>>>(a, atoi(argv[1]));
    show(argv[1]);
    return 0;
  }
  RUN(recursive, 1, 64, a);
  RUN(spins, 1, 64, a);
  RUN(prints, 1, 64, a);
  RUN(two_shuffles, 1, 64, a);
  RUN(halves, 1, 64, a);
  RUN(spaces, 1, 64, a);
  RUN(counts, 50, 100, a, c, b);
  RUN(counts, 50, 100, a + 1, a + 1, b); // each thread has to see its own addition
  RUN(counts_far, 1024, 256, a);
  RUN(gathers, 1024, 256, c, a);
}
"""
ON_FIBERS = {
    "recursive": "it is recursive",
    "spins": "one of its loops may wait for another thread",
    "prints": "it prints",
    "two_shuffles": "the lanes of a warp may meet at different warp operations",
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("fast"), SOURCE, "-arch=sm_90")


def test_each_launch_says_where_it_runs_and_agrees_with_the_checks(program):
    checked, fast = program.run(), program.run("--fast", "--verbose")
    assert (checked.status, fast.status) == (0, 0), checked.stderr + fast.stderr
    assert fast.stdout == checked.stdout
    launches = re.findall(r"launch \d+: (\w+).*, unchecked, (.*)", fast.stderr)
    assert len(launches) == len(checked.stdout.splitlines())
    for kernel, engine in launches:
        wanted = f"on fibers: {ON_FIBERS[kernel]}" if kernel in ON_FIBERS else "in vectors"
        assert engine.startswith(wanted), kernel


def test_assert_in_fused_blocks_names_its_thread(program):
    run = program.run("--fast", "--verbose", arguments=["asserts"])
    assert "in vectors" in run.stderr
    assert run.status == FINDINGS_STATUS
    (site,) = run.findings("error")[0]["sites"]
    assert (site["block"], site["thread"]) == ([23, 1, 0], [3, 2, 0])


@pytest.mark.parametrize(("culprit", "found"), [(0, True), (50, True), (100, True), (51, False)])
def test_samples_run_from_the_first_block_to_the_last(program, culprit, found):
    run = program.run("--sample-blocks=3", arguments=[culprit])
    assert run.kinds() == ({"global-oob"} if found else set())
    assert run.report["sampled"] == {"blocks_per_launch": 3, "checked_blocks": 3, "blocks": 101}
    assert "checked 3 of 101 blocks" in run.stderr


def test_sampling_changes_no_result(program):
    sampled = program.run("--sample-blocks=2")
    assert (sampled.status, sampled.stdout) == (0, program.run("--fast").stdout), sampled.stderr


@pytest.mark.parametrize("options", ["", "--fast"])
def test_largest_grid_starts_and_shows_progress(program, options):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "CUEMU_OPTIONS": f"{options} --jobs=1"}
    with subprocess.Popen([program.path, "endless"], stderr=theirs, env=environment) as child:
        os.close(theirs)
        try:
            shown = ""
            while " left" not in shown:
                shown += os.read(ours, 1000).decode()
        finally:
            child.kill()
            os.close(ours)
    assert re.search(r"cuemu: endless: 0% of 2147483647 blocks, about \d+ \w+ left", shown)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the levels are those of x86-64")
def test_executable_names_the_instructions_that_it_misses(tmp_path, monkeypatch):
    monkeypatch.setenv("CUEMU_CPU", "x86-64-v2")
    path = build(tmp_path, "__global__ void k() {} int main() { k<<<1, 1>>>(); }").path
    assert execute(path).returncode == 0
    if " fma4 " in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs a processor without FMA4")
    path.write_bytes(path.read_bytes().replace(b"+sse3,", b"+fma4,"))
    done = execute(path)
    assert done.returncode == 2
    assert "built for a processor with fma4, which this one lacks" in done.stderr


def test_unknown_processor_is_refused(tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k() {}\n")
    done = execute(NVCC, "-c", "k.cu", cwd=tmp_path, env={"CUEMU_CPU": "z80"})
    assert done.returncode == 2
    assert "CUEMU_CPU is 'z80'" in done.stderr


# Each kernel also runs on the host, which gives the expected result.
AGAINST_HOST = r"""
#include <cstdio>
#include <cstring>
enum { COUNT = 1 << 14, BYTES = 32 * COUNT };
#define BOTH __host__ __device__

template <class T> struct Divide {
  static BOTH void run(int i, const unsigned *random, char *out) {
    // The dividends lie beside multiples of the divisor, where an error would show.
    T by = (T)random[i] >> i % 31, near = (T)random[i + 1];
    if (by == 0 || by == (T)-1) by = 3;
    near = (T)((unsigned)(near - near % by) + i % 3 - 1);
    ((T *)out)[i] = near / by;
    ((T *)out)[COUNT + i] = near % by;
  }
};
template <class T, int STRIDE, int FIELDS> struct Store {
  static BOTH void run(int i, const unsigned *random, char *out) {
    unsigned value = random[i];
    if (i % 256 < 64 || value % 3)
      for (int at = 0; at < FIELDS; at++) ((T *)out)[STRIDE * i + at] = T(value % 100 + at);
  }
};
struct Leave {
  static BOTH void run(int i, const unsigned *random, char *out) {
    unsigned value = random[i] % 1000 + 1, steps = 0;
    for (; value != 1; steps++) {
      value = value % 2 ? 3 * value + 1 : value / 2;
      if (value > 5000) { steps += value; break; }
    }
    ((unsigned *)out)[i] = steps;
  }
};

template <class Job> __global__ void kernel(const unsigned *random, char *out) {
  Job::run(blockIdx.x * blockDim.x + threadIdx.x, random, out);
}
template <class Job> void compare(const unsigned *random, char *out) {
  static char wanted[BYTES];
  memset(wanted, 0x55, BYTES);
  memset(out, 0x55, BYTES);
  for (int i = 0; i < COUNT; i++) Job::run(i, random, wanted);
  kernel<Job><<<COUNT / 256, 256>>>(random, out);
  cudaDeviceSynchronize();
  putchar(memcmp(out, wanted, BYTES) ? 'x' : '.');
}
template <class... Job> void compare_all(const unsigned *random, char *out) {
  (compare<Job>(random, out), ...);
}
int main() {
  unsigned *random, state = 1;
  char *out;
  cudaMallocManaged(&random, (COUNT + 1) * sizeof *random);
  cudaMallocManaged(&out, BYTES);
  for (int i = 0; i <= COUNT; i++) state = state * 1664525 + 1013904223, random[i] = state ^ state >> 15;
  compare_all<Divide<int>, Divide<unsigned>, Leave, Store<char, 3, 1>, Store<short, 2, 2>,
              Store<float, 2, 1>, Store<float, 3, 3>, Store<double, 4, 2>>(random, out);
}
"""


def test_vectors_divide_leave_loops_and_store_with_gaps_as_the_host_does(tmp_path):
    program = build(tmp_path, AGAINST_HOST)
    for options in ([], ["--fast"]):
        run = program.run("--verbose", *options)
        assert (run.stdout, run.kinds()) == ("." * 8, set()), run.stderr
        assert run.stderr.count("in vectors") == 8, run.stderr
