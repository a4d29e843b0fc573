"""The device library, and the math that a program's output alone cannot judge."""

import pytest
from harness import NVCC, ROOT, build, execute

ACCURACY = ROOT / "tests/programs/math_accuracy.cu"
# In ULP. The others stay within 1.5.
LOOSER = {"tanf": 3, "erff": 2.5, "tanhf": 2.5}


def test_functions_are_accurate_and_alike_in_every_engine(tmp_path):
    program = build(tmp_path, ACCURACY)
    run = program.run()
    rows = [line.split() for line in run.stdout.splitlines()]
    assert (run.status, len(rows)) == (0, 35), run.stderr
    assert not [row for row in rows if float(row[1]) > LOOSER.get(row[0], 1.5)]
    assert program.run("--fast").stdout == run.stdout
    assert build(tmp_path, ACCURACY, "-G").run().stdout == run.stdout


FLAGGED = """
    #include <cuda_fp16.h>
    __global__ void show(float tiny, float above, float below, half a, half b, half c) {
      printf("%d %d %d\\n", tiny * 2 > 0, above * below - 1 != 0, float(a * b + c) != 0);
    }
    int main() {
      show<<<1, 1>>>(1e-40f, 1 + 0x1p-13f, 1 - 0x1p-13f, 1 + 0x1p-7f, 1 - 0x1p-7f, -1.0f);
      cudaDeviceSynchronize();
    }
"""


@pytest.mark.parametrize(
    ("flags", "printed"),
    [("-fmad=false", "1 0 0"), ("-ftz=true", "0 1 1"), ("--use_fast_math -ftz=false", "1 1 1")],
)
def test_flags_choose_flushing_and_fusing(flags, printed, tmp_path):
    assert build(tmp_path, FLAGGED, *flags.split()).run().stdout == f"{printed}\n"


def test_removed_features_work_with_a_warning(tmp_path):
    (tmp_path / "old.cu").write_text(
        "texture<int> table;\n"
        "__global__ void k() { int sum = __shfl_down((int)threadIdx.x, 3);\n"
        "  if (threadIdx.x < 4) sum += __ballot(threadIdx.x & 1);\n"
        '  if (threadIdx.x == 0) printf("%d\\n", sum); }\n'
        "int main() { k<<<1, 32>>>(); cudaDeviceSynchronize(); }\n"
    )
    done = execute(NVCC, "old.cu", "-o", "old", cwd=tmp_path)
    warned = [line for line in done.stderr.splitlines() if "current nvcc refuses" in line]
    assert {line[:8] for line in warned} >= {"old.cu:1", "old.cu:2", "old.cu:3"}, done.stderr
    assert execute(tmp_path / "old").stdout == "13\n"


def test_unwritten_angle_only_passes_through_the_library(tmp_path):
    """sinf branches on its argument, which is no decision of the program's."""
    source = """
        __global__ void k(float *out) {
          __shared__ float angles[2], sines[2];
          if (threadIdx.x == 0) angles[0] = 1;
          sines[threadIdx.x] = sinf(angles[threadIdx.x]);
          if (threadIdx.x < USED) out[threadIdx.x] = sines[threadIdx.x];
        }
        int main() { float *out; cudaMalloc(&out, 8); k<<<1, 2>>>(out); cudaFree(out); }
    """
    assert not build(tmp_path, source, "-DUSED=1").run().kinds()
    assert build(tmp_path, source, "-DUSED=2").run().lines() >= {("shared-uninit", 5)}


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("#include <cuda_fp4.h>\n__nv_fp4_e2m1 x;", "4-bit floating-point"),
        (
            """#include <mma.h>
            using namespace nvcuda::wmma;
            fragment<matrix_a, 8, 8, 32, experimental::precision::s4, row_major> x;""",
            "WMMA on 4-bit",
        ),
    ],
)
def test_what_is_unsupported_is_named(source, named, tmp_path):
    (tmp_path / "a.cu").write_text(source)
    done = execute(NVCC, "-c", "a.cu", cwd=tmp_path)
    assert done.returncode and "cuemu does not support" in done.stderr and named in done.stderr


@pytest.mark.parametrize("flags", [[], ["-w", "-std=c++11"]])
def test_wide_shift_of_constants_beside_an_overloaded_shift(flags, tmp_path):
    source = """
        #include <cstdio>
        struct Count {
          int value;
          __device__ Count operator<<(int n) const { return {value + n}; }
          __device__ Count operator>>(int n) const { return {value - n}; }
        };
        template <class T> __device__ T there_and_back(T x) { return x << 40 >> 33; }
        __global__ void kernel() {
          printf("%x %d %d\\n", (1u << 32) - 1, there_and_back(1), there_and_back(Count{1}).value);
        }
        int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }
    """
    assert build(tmp_path, source, *flags).run().stdout == "ffffffff 0 8\n"
