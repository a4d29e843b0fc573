"""The shortcuts that keep builds quick must change neither results nor findings."""

import os
import shutil

import pytest
from harness import CUEMU, NVCC, build, execute

STATEMENTS = 1000
# One kernel is too long to optimise. The other has more accesses than get their checks inline.
LONG = """#include <cstdio>
__global__ void huge(const unsigned *p, unsigned *out) {
  unsigned t = threadIdx.x, s = 0;
  %s
  out[t] = s;
}
__global__ void medium(const unsigned *p, unsigned *out, int race) {
  unsigned t = threadIdx.x, s = 0;
  %s
  out[race ? 0 : t] += s;
}
int main(int argc, char **) {
  int count = %d * 32;
  unsigned *p, *out;
  cudaMallocManaged(&p, (count - (argc > 1)) * sizeof *p);
  cudaMallocManaged(&out, 32 * sizeof *out);
  for (int i = 0; i < count - (argc > 1); i++) p[i] = i | 1;
  huge<<<1, 32>>>(p, out);
  medium<<<1, 32>>>(p, out, argc > 1);
  cudaDeviceSynchronize();
  printf("%%u", out[3]);
}
"""


def chain(count):
    return " ".join(f"s = s * p[t + {i} * 32] + {i};" for i in range(count))


def value_of_chain(count, thread):
    value = 0
    for i in range(count):
        value = (value * (thread + i * 32 | 1) + i) % 2**32
    return value


@pytest.mark.slow
def test_long_functions_keep_results_and_findings(tmp_path):
    program = build(tmp_path, LONG % (chain(STATEMENTS), chain(140), STATEMENTS))
    wanted = (value_of_chain(STATEMENTS, 3) + value_of_chain(140, 3)) % 2**32
    for options in ([], ["--schedule=random"], ["--fast"]):
        run = program.run(*options)
        assert (run.stdout, run.kinds()) == (str(wanted), set()), run.stderr
    faulty = program.run("--keep-going", arguments=["faulty"])
    assert faulty.lines() >= {("global-oob", 4), ("global-race", 10)}, faulty.stderr


MANY_KERNELS = """#include <cstdio>
template <int N> __global__ void mix(const unsigned *p, unsigned *out, int race) {
  __shared__ unsigned cells[32];
  unsigned t = threadIdx.x, s = N;
  %s
  cells[t] = __shfl_xor_sync(~0u, s, 1);
  if (!race) __syncthreads();
  out[t] = cells[t ^ 1];
}
template <int N> void launch(const unsigned *p, unsigned *out, int race) {
  if constexpr (N > 0) launch<N - 1>(p, out, 0);
  mix<N><<<1, 32>>>(p, out, race);
}
int main(int argc, char **) {
  unsigned *p, *out;
  cudaMallocManaged(&p, 100 * 32 * sizeof *p);
  cudaMallocManaged(&out, 32 * sizeof *out);
  for (int i = 0; i < 100 * 32; i++) p[i] = i | 1;
  launch<31>(p, out, argc > 1);
  cudaDeviceSynchronize();
  printf("%%u", out[3]);
}
"""


@pytest.mark.slow
def test_every_kernel_of_a_large_file_runs_in_vectors(tmp_path):
    program = build(tmp_path, MANY_KERNELS % chain(100), "--cuemu-engines=grouped")
    run = program.run("--verbose")
    assert run.stderr.count("checked, in vectors") == 32 and not run.kinds(), run.stderr
    assert program.run("--fibers").stdout == run.stdout
    assert program.run(arguments=["race"]).lines() == {("shared-race", 6), ("shared-race", 8)}


POINTERS = """#include <cstdio>
__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
__global__ void k(int n) {
  volatile int kept[9];
  for (int i = 0; i < 9; i++) kept[i] = i;
  printf("%d ", chosen(kept[n]));
}
__global__ void other() {}
int main() {
  k<<<1, 1>>>(4);
  other<<<1, 1>>>();
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, k);
  cudaDeviceSynchronize();
  printf("%d", attributes.localSizeBytes >= 9 * sizeof(int));
}
"""


def test_run_builds_the_engines_that_its_options_need(tmp_path):
    (tmp_path / "a.cu").write_text(POINTERS)
    for options, variable in (([], ""), ([], "--fast"), (["--kernels=other"], "")):
        done = execute(
            CUEMU, "run", *options, "a.cu", cwd=tmp_path, env={"CUEMU_OPTIONS": variable}
        )
        assert (done.returncode, done.stdout) == (0, "8 1"), done.stderr


def test_engine_that_was_left_out_is_an_error(tmp_path):
    run = build(tmp_path, POINTERS, "--cuemu-engines=unchecked").run()
    assert run.status == 2 and "build it with cuemu-nvcc" in run.stderr, run.stderr


# A flag for the linker rules out lld.
@pytest.mark.parametrize("flags", [[], ["-Xlinker", "-O1"]])
def test_constructors_run_in_order_with_either_linker(tmp_path, flags):
    source = """
        #include <cstdio>
        struct Say { Say(const char *word) { printf("%s ", word); } };
        inline Say a("inline");
        Say b("plain");
        Say c __attribute__((init_priority(1000)))("early");
        __attribute__((constructor(200))) void first() { printf("first "); }
        __attribute__((destructor)) void last() { printf("last"); }
        int main() {}
        """
    assert build(tmp_path, source, *flags).run().stdout == "first early inline plain last"


# Long enough for its machine code to be generated in pieces. Both objects have these local symbols.
IN_PIECES = """#include <cstdio>
static __device__ unsigned total;
static __device__ __noinline__ unsigned twice(unsigned x) { return 2 * x; }
static __device__ unsigned (*chosen)(unsigned) = twice;
template <int N> static __global__ void mix(const unsigned *p) {
  unsigned t = threadIdx.x, s = 0;
  %s
  if (t == 3) total += s;
}
static __global__ void show() { printf("%%u ", chosen(total)); }
template <int N> static void launch(const unsigned *p) {
  if constexpr (N > 1) launch<N - 1>(p);
  mix<N><<<1, 32>>>(p);
}
void ENTRY(const unsigned *p) {
  launch<KERNELS>(p);
  show<<<1, 1>>>();
}
"""
CALLS_BOTH = """void first(const unsigned *), second(const unsigned *);
int main() {
  unsigned *p;
  cudaMallocManaged(&p, 40 * 32 * sizeof *p);
  for (int i = 0; i < 40 * 32; i++) p[i] = i | 1;
  first(p);
  second(p);
  cudaDeviceSynchronize();
}
"""


@pytest.mark.slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one processor makes one piece")
def test_objects_made_in_pieces_keep_their_symbols_local(tmp_path):
    (tmp_path / "part.cu").write_text(IN_PIECES % chain(40))
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/objcopy").symlink_to(shutil.which("false"))

    def global_symbols(entry, kernels, output, path=os.environ["PATH"]):
        flags = ["-v", "-c", f"-DENTRY={entry}", f"-DKERNELS={kernels}", "part.cu", "-o", output]
        done = execute(NVCC, *flags, cwd=tmp_path, env={"PATH": path})
        assert done.returncode == 0 and "#$ objcopy" in done.stderr, done.stderr
        return execute("nm", "--extern-only", "--format=just-symbols", tmp_path / output).stdout

    # If a tool fails, the object is made in one go.
    whole = global_symbols("first", 6, "whole.o", f"{tmp_path}/broken:{os.environ['PATH']}")
    assert global_symbols("first", 6, "first.o") == whole != ""
    global_symbols("second", 7, "second.o")
    program = build(tmp_path, CALLS_BOTH, tmp_path / "first.o", tmp_path / "second.o")
    wanted = "".join(f"{2 * kernels * value_of_chain(40, 3) % 2**32} " for kernels in (6, 7))
    for options in ([], ["--fibers"], ["--fast"]):
        run = program.run(*options)
        assert (run.stdout, run.kinds()) == (wanted, set()), run.stderr
