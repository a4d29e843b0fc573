"""A GPU's registers and stack, which a CPU does not run out of."""

import shutil

import pytest
from harness import NVCC, Program, build, execute

HUNGRY = """
    #include <cstdio>
    #define STIR(name, attribute, words)                                              \\
      __global__ void attribute name(unsigned *out, int rounds) {                     \\
        unsigned state[words], folded = 0;                                            \\
        _Pragma("unroll") for (int k = 0; k < words; k++) state[k] = threadIdx.x * k; \\
        _Pragma("unroll 1") for (int r = 0; r < rounds; r++)                          \\
          _Pragma("unroll") for (int k = 0; k < words; k++)                           \\
            state[k] = state[k] * 3 + state[(k + 7) % words];                         \\
        _Pragma("unroll") for (int k = 0; k < words; k++) folded ^= state[k];         \\
        out[threadIdx.x] = folded;                                                    \\
      }
    STIR(hungry, , 96)
    STIR(modest, , 32)
    STIR(bounded, __launch_bounds__(1024), 96)
    STIR(capped, __maxnreg__(64), 96)
    __global__ void in_memory(unsigned *out, int rounds) {
      unsigned bins[128] = {};
      for (int r = 0; r < rounds; r++) bins[(threadIdx.x + r) % 128]++;
      out[threadIdx.x] = bins[rounds];
    }
    int main() {
      unsigned *out;
      int blocks, threads;
      cudaMalloc(&out, 4096);
      cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, hungry);
      hungry<<<1, threads>>>(out, 1);
      modest<<<1, 1024>>>(out, 1);
      bounded<<<1, 1024>>>(out, 1);
      capped<<<1, 1024>>>(out, 1);
      in_memory<<<1, 1024>>>(out, 1);
      hungry<<<1, 1024>>>(out, 1);
      cudaFree(out);
    }
"""
TOO_LARGE = {("api-error", 32)}


def without_toolkit(folder, *flags):
    (folder / "case.cu").write_text(HUNGRY)
    done = execute(
        NVCC, *flags, "case.cu", "-o", "case", cwd=folder, env={"CUEMU_NVIDIA_HEADERS": "none"}
    )
    assert done.returncode == 0, done.stderr
    return Program(folder / "case").run()


def test_an_estimate_of_too_many_registers_warns(tmp_path):
    run = without_toolkit(tmp_path)
    assert (run.lines("warning"), run.lines()) == (TOO_LARGE, set())


def test_maxrregcount_lowers_the_estimate(tmp_path):
    assert without_toolkit(tmp_path, "-rdc=true", "-maxrregcount=64").report["findings"] == []


@pytest.mark.skipif(not shutil.which("ptxas"), reason="needs ptxas, from the CUDA Toolkit")
def test_the_count_of_ptxas_fails_the_launch(tmp_path):
    run = build(tmp_path, HUNGRY).run()
    assert (run.lines("warning"), run.lines()) == (set(), TOO_LARGE)
    assert "cudaErrorLaunchOutOfResources" in run.stderr


def test_recursion_is_judged_by_the_stack_of_a_gpu(tmp_path):
    program = build(
        tmp_path,
        """
        #include <cstdio>
        #include <cstdlib>
        __device__ int parent[1000];
        __device__ int root(int x) { return x ? parent[x] = root(x - 1) : 0; }
        __device__ int loop(int x) { return x ? parent[x] + loop(x - 1) : 0; }
        __global__ void find(int depth) { parent[0] = root(depth) + loop(999); }
        int main(int, char **words) {
          find<<<1, 1>>>(atoi(words[1]));
          puts(cudaGetErrorName(cudaDeviceSynchronize()));
        }
        """,
    )
    shallow, deep, deeper = (program.run(arguments=[depth]) for depth in (20, 100, 999))
    assert shallow.report["findings"] == []
    assert (deep.kinds("warning"), deep.stdout) == ({"stack-overflow"}, "cudaSuccess\n")
    assert (deeper.kinds(), deeper.stdout) == ({"stack-overflow"}, "cudaErrorIllegalAddress\n")
