"""Code that builds here and that current nvcc refuses gets a warning, and other code gets none.

In `refusals/`, a line that ends in `// <- WORDS` must get a warning with those words. The markers
are model-labelled; where nvcc 13 is installed, it is asked too.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import NVCC, execute
from test_cases import MARKER, header, skip_without_headers

FILES = sorted((Path(__file__).parent / "refusals").glob("*.cu"))
REAL_NVCC = shutil.which("nvcc", path=Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin"))
needs_nvcc = pytest.mark.skipif(
    not REAL_NVCC
    or "NVIDIA Corporation" not in (about := execute(REAL_NVCC, "-V").stdout)
    or "release 13." not in about,
    reason="needs NVIDIA's nvcc 13",
)
LAUNCH = "template <class F> __global__ void run(F f) { f(); }\n"

# Each has a source, its flags, words of the warning, and flags that make nvcc take it, if any do.
PROGRAMS = {
    "default architecture": (
        "__global__ void k(int *p) { *p = __reduce_add_sync(~0u, *p); }",
        [],
        "needs sm_80, and nvcc builds for sm_75 by default; build with -arch=sm_80",
        ["-arch=sm_80"],
    ),
    "oldest of two architectures": (
        '__global__ void k() { asm volatile("cp.async.wait_all;"); }',
        ["-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_90,code=sm_90"],
        "'cp.async' needs sm_80",
        None,
    ),
    "clusters": (
        "__global__ void __cluster_dims__(2, 1, 1) k() {}",
        ["-arch=sm_80"],
        "build with -arch=sm_90",
        ["-arch=sm_90"],
    ),
    "device lambda": (
        LAUNCH + "void f() { run<<<1, 1>>>([] __device__ {}); }",
        [],
        "only with --extended-lambda",
        ["--extended-lambda"],
    ),
    "unmarked lambda": (
        LAUNCH + "void f() { run<<<1, 1>>>([] {}); }",
        ["--extended-lambda"],
        "write [=] __device__",
        None,
    ),
    "local class": (
        LAUNCH + "void f() { struct F { __device__ void operator()() {} }; run<<<1, 1>>>(F()); }",
        [],
        "move the class out",
        None,
    ),
    "runtime API on the device": (
        "__global__ void k(int *p) { *p = cudaGetLastError(); }",
        [],
        "'cudaGetLastError' only with -rdc=true",
        ["-rdc=true"],
    ),
    "bounds on a device function": (
        "__launch_bounds__(256) __device__ void f() {}",
        [],
        "only on a kernel",
        None,
    ),
    "constant memory": (
        "__constant__ float a[9000], b[9000];\n__global__ void k(float *p) { *p = a[1] + b[1]; }",
        [],
        "take 72000 bytes",
        None,
    ),
    "assert": (
        "__global__ void k(int n) { assert(n); }",
        [],
        "add #include <cassert>",
        ["-include", "cassert"],
    ),
    "fixed-width integer": ("uint8_t byte;", [], "add #include <cstdint>", None),
    "exception": ("std::exception *caught;", [], "add #include <exception>", None),
    "non-breaking space": ("int\u00a0x;", [], "a non-breaking space", None),
}
GUARDED = """\
__global__ void k(int *p) {
#if __CUDA_ARCH__ >= 800
  *p = __reduce_add_sync(~0u, *p);
#endif
}
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *p, double x) { return *p += x; }
#endif
// assert(uint8_t) in a comment needs no header.
"""


def compile_text(folder, text, *flags, compiler=NVCC):
    (folder / "a.cu").write_text(text)
    return execute(compiler, *flags, "-c", "a.cu", cwd=folder)


def refusals(folder, text, *flags):
    """The warnings of each line."""
    done = compile_text(folder, text, *flags)
    assert done.returncode == 0, done.stderr
    found = {}
    for line, words in re.findall(r"a\.cu:(\d+)\S* warning: (.*) \[nvcc-refuses]", done.stderr):
        found[int(line)] = found.get(int(line), "") + words
    assert bool(found) == ("[nvcc-refuses]" in done.stderr), done.stderr
    return found


def marked(text):
    lines = enumerate(text.splitlines(), 1)
    return {number: marker[2] for number, line in lines if (marker := MARKER.search(line))}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_marked_lines_and_no_others(path, tmp_path):
    text = path.read_text()
    found = refusals(tmp_path, text)
    assert found.keys() == marked(text).keys(), found
    for line, words in marked(text).items():
        assert words in found[line]
    if remedy := header(text, "accepted with"):
        assert not refusals(tmp_path, text, *remedy)


@pytest.mark.parametrize("name", PROGRAMS)
def test_warning_and_its_remedy(name, tmp_path):
    text, flags, words, remedy = PROGRAMS[name]
    assert words in "".join(refusals(tmp_path, text, *flags).values())
    if remedy:
        assert not refusals(tmp_path, text, *remedy)


def test_code_that_is_guarded_by_the_architecture(tmp_path):
    assert not refusals(tmp_path, GUARDED)


def test_thrust_and_cub(tmp_path):
    skip_without_headers("// needs: cub/block/block_reduce.cuh", tmp_path)
    text = """\
        #include <cub/block/block_reduce.cuh>
        #include <thrust/extrema.h>
        __global__ void k(int *p) {
          *p = cub::BlockReduce<int, 64>().Sum(thrust::min(p[0], cuda::std::max(p[1], p[2])));
        }
    """
    assert not refusals(tmp_path, text)


def test_flags_hide_them_or_make_them_errors(tmp_path):
    text = PROGRAMS["assert"][0]
    assert not refusals(tmp_path, text, "-w")
    done = compile_text(tmp_path, text, "-w", "--Werror=nvcc-refuses", "-o", "strict.o")
    assert (done.returncode, (tmp_path / "strict.o").exists()) == (2, False)
    assert "a.cu:1: error: nvcc does not know 'assert'" in done.stderr


@needs_nvcc
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_nvcc_refuses_the_marked_lines(path, tmp_path):
    """nvcc stops at the first of its phases that finds errors, so those lines go and it runs again."""
    text = path.read_text()
    lines, refused = text.splitlines(), set()
    while (done := compile_text(tmp_path, "\n".join(lines), compiler=REAL_NVCC)).returncode:
        new = {int(line) for line in re.findall(r"a\.cu[(:](\d+)\S* error", done.stderr)} - refused
        assert new, done.stderr
        refused |= new
        lines = ["" if number in refused else line for number, line in enumerate(lines, 1)]
    assert refused == marked(text).keys()


@needs_nvcc
@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.slow
def test_nvcc_refuses_the_programs(name, tmp_path):
    text, flags, _, remedy = PROGRAMS[name]
    assert compile_text(tmp_path, text, *flags, compiler=REAL_NVCC).returncode
    if remedy:
        assert compile_text(tmp_path, text, *remedy, compiler=REAL_NVCC).returncode == 0
