"""Source files as people save them, and code that only nvcc would take."""

import shutil

import pytest
from harness import NVCC, build, execute
from test_cases import skip_without_headers

CLEAN = """\
// COMMENT
#include "size.h"
__global__ void fill(int *values) {
    // COMMENT
    values[threadIdx.x] = 7;
}
int main() {
    int *values;
    cudaMallocManaged(&values, SIZE * sizeof(int));
    fill<<<1, SIZE + 1>>>(values);
    cudaDeviceSynchronize();
    printf("%d\\n", values[1]);
}
"""
ODD_NAME = "d\N{LATIN SMALL LETTER E WITH ACUTE}j\N{LATIN SMALL LETTER A WITH GRAVE} $(x); 'y' #1"


def saved(text, comment, encoding, newline, indent):
    text = text.replace("COMMENT", comment).replace("    ", indent).rstrip("\n")
    return text.replace("\n", newline).encode(encoding)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        (ODD_NAME, ("\u5171\u4eab\u5185\u5b58", "utf-16", "\r\n", "\t")),
        (ODD_NAME, ("\u201cquoted\u201d", "utf-8-sig", "\r\n", "\u00a0\u3000")),
        ("latin", ("gr\u00f6\u00dfe", "latin-1", "\r", "\u00a0")),
        # In Big5 this character ends in the byte of a backslash.
        ("big5", ("\u6210\u529f", "big5", "\n", "  ")),
    ],
)
def test_same_result_and_lines(tmp_path, name, form):
    folder = tmp_path / name
    folder.mkdir()
    (folder / "size.h").write_bytes(saved("// COMMENT\n#define SIZE 4\n", *form))
    (folder / f"{name}.cu").write_bytes(saved(CLEAN, *form))
    run = build(tmp_path, folder / f"{name}.cu").run()
    assert run.stdout == "7\n"
    site = run.findings("error")[0]["sites"][0]
    assert (site["file"].endswith(f"{name}/{name}.cu"), site["line"]) == (True, 5)


def test_pasted_characters_are_named(tmp_path):
    (tmp_path / "a.cpp").write_text("// \u2018\nint\u00a0main() {\n  puts(\u201chi\u201d);\n}\n")
    done = execute(NVCC, "a.cpp", cwd=tmp_path)
    assert done.returncode == 2
    assert "a.cpp:2:4: warning: this is a non-breaking space (U+00A0)" in done.stderr
    assert "a.cpp:3:8: note: this is a curly quote (U+201C)" in done.stderr


def test_lenient_device_code(tmp_path):
    source = """\
        struct Pair { __device__ int Pair::sum() { return 3; } };
        __device__ int nothing(int x) { if (x) return; return 0; }
        __global__ void show(void *memory, int which) {
          extern __shared__ int sized[4];
          extern __shared__ int single;
        #pragma unroll
          sized[3] = single = Pair().sum() + nothing(0);
          void *next = memory + 2 * sizeof(int) - 4, *last = 8 + next;
          last -= which ? 4 : 0;
          switch (which) {
          case 0: case 1: const int a = 5, b = 6;
            int c = a * b;
            *(int *)next = c;
            break;
          case 2: int d = 1; *(int *)next = d;
          default: break;
          }
          unsigned flag;
          asm("{ .reg .pred %p1; setp.ne.u32 %p1, %1, 0; selp.u32 %0, 8, 9, %p1; }"
              : "=r"(flag) : "r"(which));
          if (memory > 0 && blockIdx.y == 1 && threadIdx.x == 0)
            printf("%d %d %u %ld %u\\n", sized[3], ((int *)memory)[1], (unsigned)next % 256,
                   last - memory, flag);
        }
        int main() {
          void *memory;
          cudaMalloc(&memory, 64);
          show<<<{1, 2}, {1, 1}>>>(memory + 16, 1);
          cudaDeviceSynchronize();
        }
    """
    assert build(tmp_path, source).run("--fast").stdout == "3 30 20 8 8\n"


def test_system_header_in_the_dialect(tmp_path):
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "lane.h").write_text(
        '__device__ int lane() { int n; asm("mov.u32 %0, %laneid;" : "=r"(n)); return n; }\n'
    )
    source = """\
        #include <lane.h>
        __global__ void show() { printf("%d", lane()); }
        int main() { show<<<1, 3>>>(); cudaDeviceSynchronize(); }
    """
    assert build(tmp_path, source, "-isystem", "library").run().stdout == "012"


@pytest.mark.slow
def test_code_for_an_older_thrust(tmp_path):
    skip_without_headers("// needs: thrust/functional.h", tmp_path)
    (tmp_path / "a.cu").write_text("""\
        #include <thrust/functional.h>
        struct Twice : thrust::unary_function<int, int> {
          __device__ result_type operator()(argument_type x) const { return 2 * x; }
        };
        __global__ void show() { printf("%d\\n", Twice()(thrust::identity<int>()(4.5f))); }
        int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); }
    """)
    done = execute(NVCC, "-std=c++11", "a.cu", "-run", cwd=tmp_path)
    assert done.stdout == "8\n", done.stderr


def test_host_overflow_wraps(tmp_path):
    source = """\
        __attribute__((noinline)) bool grows(int x) { return x + 1 > x; }
        int main(int count, char **) { printf("%d\\n", grows(INT_MAX - 1 + count)); }
    """
    assert build(tmp_path, source, "-O3").run().stdout == "0\n"


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_host_file_that_only_gcc_takes(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { int in(void) { return N; } return in(); }\n")
    done = execute(NVCC, "a.c", "-DN=7", "-run", cwd=tmp_path)
    assert (done.returncode, "clang refuses 'a.c'" in done.stderr) == (7, True), done.stderr
    assert "error:" in execute(NVCC, "a.c", cwd=tmp_path).stderr


def test_what_only_nvcc_takes(tmp_path):
    source = """\
        struct Number {
          __device__ int one();
          __host__ __device__ int two();
        public:
          int three();
        };
        int Number::one() { return 1; }
        int Number::two() { return 2; }
        __device__ int Number::three() { return 3; }
        int on_host() { return 4; }
        __host__ __device__ int only_used_on_host() { return on_host(); }
        template <class T> __global__ void show() {
          __device__ __shared__ dim3 shape;
          Number n;
          shape.x = n.one() + n.two() + n.three();
          printf("%u ", shape.x);
        }
        main(int argc, char **) {
          int counts[argc + 1] = {0};
          show<int> << <1, 1 >> > ();
          cudaDeviceSynchronize();
          printf("%d %d %d\\n", only_used_on_host(), counts[1], __LINE__);
        }
    """
    assert build(tmp_path, source).run().stdout == "6 4 0 22\n"


def test_variable_length_array_with_a_list(tmp_path):
    source = """\
        int main(int count, char **) {
          int n = count + 3, flat[n] = {1, 2}, after = 9;
          short rows[n][2] = {{1, 2}, {3}};
          char word[n] = "hi";
          printf("%d %d %d %d %d %s\\n", flat[1], flat[3], after, rows[1][0], rows[3][1], word);
        }
    """
    assert build(tmp_path, source).run().stdout == "2 0 9 3 0 hi\n"


def test_chained_comparison_only_gets_a_warning(tmp_path):
    (tmp_path / "a.cu").write_text("int main(int count, char **) { return 5 < count < 3; }\n")
    done = execute(NVCC, "a.cu", "-run", cwd=tmp_path)
    assert done.returncode == 1, done.stderr


def test_constants_from_ceil_and_abs(tmp_path):
    source = """\
        constexpr int blocks = ceil(10 / 4.0), down = std::ceil(-2.5f);
        constexpr int distance = abs(-7);
        __global__ void show() {
          __shared__ int sized[blocks];
          printf("%d %d %d\\n", (int)sizeof sized, down, distance);
        }
        int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); }
    """
    assert build(tmp_path, source).run().stdout == "12 -2 7\n"


def test_launch_bound_that_no_block_can_reach_is_ignored(tmp_path):
    source = """\
        __global__ void __launch_bounds__(2048) kernel() { __syncthreads(); }
        int main() {
          cudaFuncAttributes attributes;
          cudaFuncGetAttributes(&attributes, kernel);
          kernel<<<1, 1024>>>();
          printf("%d %d ", attributes.maxThreadsPerBlock, cudaGetLastError());
          kernel<<<1, 2048>>>();
          printf("%s\\n", cudaGetErrorName(cudaGetLastError()));
          cudaDeviceSynchronize();
        }
    """
    assert build(tmp_path, source).run().stdout == "1024 0 cudaErrorInvalidValue\n"


@pytest.mark.parametrize(
    ("saved_as", "message"),
    [
        ("int main() {}".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("int main() {}".encode("utf-16-be"), "UTF-16 without a byte-order mark"),
        ("int main() {}".encode("utf-16")[:-1], "cannot read 'a.cu'"),
    ],
)
def test_text_that_cannot_be_decoded(tmp_path, saved_as, message):
    (tmp_path / "a.cu").write_bytes(saved_as)
    done = execute(NVCC, "a.cu", cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("flag", ["-O2", "-G"])
@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("__global__ void k(int *p) { thread_local int x; *p = x++; }", "a thread_local variable"),
        ("__global__ void k(int *p, ...) { *p = 1; }", "cannot take '...'"),
        ("__global__ void k(int, ...) {}", "cannot take '...'"),
    ],
)
def test_what_no_kernel_can_do_is_a_located_error(tmp_path, kernel, message, flag):
    (tmp_path / "a.cu").write_text(f"\n{kernel}\n")
    done = execute(NVCC, flag, "-c", "a.cu", cwd=tmp_path)
    last = done.stderr.splitlines()[-1]
    assert done.returncode == 2 and last.startswith("a.cu:2:") and message in last, done.stderr
