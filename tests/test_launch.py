"""--launch runs kernels that have no main."""

import json
import re
import shlex

import pytest
from harness import CUEMU, FINDINGS_STATUS, ROOT, execute

KERNELS = ROOT / "tests" / "programs" / "kernels_only.cu"
SMALL = """\
__global__ void sort(int *a, int n) {
  extern __shared__ int b[];
  int id = threadIdx.x + blockDim.x * blockIdx.x;
  if (id < n) b[id] = a[id];
}
__global__ void count(const int *keys, int *bins) { int key = keys[threadIdx.x]; bins[key]++; }
__global__ void arrive(int *order, int *next) { order[atomicAdd(next, 1)] = threadIdx.x; }
__global__ void leak(int *out) { __shared__ int s[4]; out[threadIdx.x] = s[threadIdx.x]; }
__global__ void follow(int **lists) { lists[0][0] = 1; }
int main() { return 9; }
"""


@pytest.fixture
def small(tmp_path):
    """Runs a command on SMALL, saved as Windows saves it."""
    (tmp_path / "k.cu").write_bytes(b"\xef\xbb\xbf" + SMALL.replace("\n", "\r\n").encode())
    return lambda *words, command="run": execute(CUEMU, command, "k.cu", *words, cwd=tmp_path)


def printed(output):
    """Each buffer's numbers."""
    buffers = {}
    for name, values in re.findall(r"^([\w.]+)\[\d+\]: (.*)", output, re.MULTILINE):
        buffers.setdefault(name, []).extend(map(float, re.findall(r"[^\s{},]+", values)))
    return buffers


def test_kinds_of_kernel_buffer_and_fill():
    done = execute(
        CUEMU,
        "run",
        KERNELS,
        "--launch=float in[TILE * TILE] = ramp; weights = {1, 10, 100}",
        "--launch=lib::sum<float, 32><<<rows, 32>>>(in, float[1], TILE * TILE);",
        "--launch",
        "transpose<<<1, dim3(TILE, TILE)>>>(real[TILE][TILE] = uninit, in, TILE) // a comment",
        "--launch=weigh<<<1, 2, 64 << 10>>>(Matrix{2, float m[4] = {1, 2, 3}})",
        "--launch=twice<<<1, 2>>>(__nv_bfloat16 b[3] = 1.5); twice<<<1, 1>>>(Particle p[2] = ramp)",
        "--launch=int ints[100]; float reals[100]; half halves[4]; long dice[99] = random(1, 3)",
        "--print=total,out,m,b,p,ints,reals,halves,dice",
    )
    assert done.returncode == 0, done.stderr
    assert "'framework/extension.h'" in done.stderr and "host code that does not" in done.stderr
    assert len(done.stderr.splitlines()) == 2, done.stderr
    buffers = printed(done.stdout)
    assert buffers["total"] == [sum(range(64))]
    assert buffers["out"] == [x * 8 + y for y in range(8) for x in range(8)]
    assert buffers["m"] == [10, 20, 3, 0] and buffers["b"] == [3, 3, 1.5]
    assert buffers["p"] == list(range(10))
    assert sorted(buffers["ints"]) == list(range(100)) != buffers["ints"]
    assert sorted(buffers["reals"]) == [i / 8 for i in range(100)]
    assert sorted(buffers["halves"]) == [0, 1, 2, 3] and set(buffers["dice"]) == {1, 2, 3}


def test_suggested_lines_run_clean_and_refusals_name_the_parameter():
    done = execute(CUEMU, "run", KERNELS)
    assert done.returncode == 2 and "cannot make the parameter 'nodes'" in done.stderr
    lines = [
        shlex.split(line) for line in re.findall(r"^  cuemu (run .*)", done.stderr, re.MULTILINE)
    ]
    assert len(lines) == 5, done.stderr
    done = execute(CUEMU, *lines[0], *(line[-1] for line in lines[1:]))
    assert done.returncode == 0 and "cuemu:" not in done.stderr, done.stderr


def test_advice_replaces_the_linkers_message(small, tmp_path):
    (tmp_path / "k.cu").write_text(SMALL.replace("int main", "int other"))
    done = small("-DUNUSED=a b")
    assert done.returncode == 2 and "undefined" not in done.stderr
    assert "cuemu run k.cu '-DUNUSED=a b' --launch='sort<<<1, 32, " in done.stderr
    assert "(int[1024], int[1024] = zero)" in done.stderr


def test_advice_follows_the_files_constants_and_its_own_launches(small, tmp_path):
    (tmp_path / "k.cu").write_text(
        """constexpr int WARPS = 2, THREADS = WARPS << 5, HALO = 3;
        __global__ void blur(float *a, int n) { __shared__ float s[2 * HALO + THREADS]; }
        template <class T> __global__ void tile(T *a) { extern __shared__ T t[]; }
        void solve(double *a, int n) {
          dim3 block(THREADS / 4, 2);
          tile<double><<<n, block, (THREADS + 1) * sizeof(double)>>>(a);
        }"""
    )
    advice = small().stderr
    assert "'blur<<<1, 64>>>(float[64], 64)'" in advice
    assert "'tile<double><<<1, dim3(16, 2), 520>>>(double[1024])'" in advice


def test_fix_repairs_a_kernel_that_has_no_program(small, tmp_path):
    source = """__global__ void reverse(int *a) {
  __shared__ int s[64];
  s[threadIdx.x] = a[threadIdx.x];
  a[threadIdx.x] = s[63 - threadIdx.x];
}
"""
    (tmp_path / "k.cu").write_text(source)
    done = small("--write", "--seeds=1", "--launch=reverse<<<1, 64>>>(int[64])", command="fix")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "k.cu").read_text() == source.replace("  a[", "  __syncthreads();\n  a[")


def test_findings_point_into_the_file_and_the_launch_line(small, tmp_path):
    words = [
        "--launch=count<<<1, 8>>>(int[8], int[8] = zero); leak<<<1, 4>>>(int[4])",
        "--launch=sort<<<2, 5, 20>>>(int[8], 10)",
        "--launch=count<<<1, 8>>>(int[8] = random(0, 1), int[2] = zero); sort<<<1, 2000>>>(0, 0)",
        "--json=report.json",
    ]
    done = small(*words)
    assert done.returncode == FINDINGS_STATUS
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert {(f["kind"], f["sites"][0]["file"], f["sites"][0]["line"]) for f in findings} == {
        ("shared-oob", "k.cu", 4),
        ("global-oob", "k.cu", 4),
        ("global-race", "k.cu", 6),
        ("shared-uninit", "k.cu", 8),
        ("api-error", "--launch", 3),
    }
    assert (
        "--launch:2:20: note: it was allocated here\n    2 | sort<<<2, 5, 20>>>(int[8], 10)\n"
        in done.stderr
    )
    assert done.stderr.count("takes indices from 'keys'") == 1
    assert "never checked" not in done.stderr


def test_explore_sees_the_buffers_and_its_replay_line_works(small):
    done = small("--seeds=4", "--launch=arrive<<<1, 8>>>(int[8], int[1])", command="explore")
    assert done.returncode == FINDINGS_STATUS and "different outputs" in done.stderr
    replay = shlex.split(re.search(r"replay: cuemu run (.*)", done.stderr)[1])
    replay.remove("k.cu")
    first = re.search(r"1 \| (order.*)", done.stderr)[1]
    assert small(*replay).stdout == f"{first}\nnext[0]: 8\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sort(int[4], 4)", "1:1: error: this is no launch"),
        ("sort<<<1, 4>>(int[4], 4)", "1:5: error: this '<<<' is not closed"),
        ("sort<<<4>>>(int[4], 4)", "takes the blocks, the threads"),
        ("sort<<<1, 4>>>(int[4, 4)", "1:19: error: this '[' is not closed"),
        ("sort<<<1, 4>>>(int[], 4)", "the length is missing"),
        ("sort<<<1, 4>>>(int[4] = random, 4)", "wrong arguments for 'random'"),
        ("int a[4]; sort<<<1, 4>>>(int a[4], 4)", "there is a buffer 'a' already"),
        ("srot<<<1, 4>>>(int[4], 4)", "there is no kernel 'srot'"),
        ("sort<<<1, 4>>>(int[4])", "'sort' takes 2 arguments, and the launch gives 1"),
        (
            "sort<<<1, 4>>>(float[4], 4)",
            "1:16: error: 'float[4]' does not fit the parameter 'int *a'",
        ),
        ("sort<<<1, 4>>>(int[N], 4)", "1:20: error: use of undeclared identifier 'N'"),
        ("sort<<<1, 4>>>(int[2] = {1, 2, 3}, 4)", "'a' has 2 elements, and its list has 3"),
        ("follow<<<1, 1>>>(int*[4])", "cannot make up the pointers of 'lists'"),
    ],
)
def test_mistake_in_the_line(small, line, message):
    done = small(f"--launch={line}")
    assert done.returncode == 2 and message in done.stderr, done.stderr
    assert done.stderr.count("error:") == 1 and "__cuemu" not in done.stderr


def test_mistake_in_a_kernel_is_shown_as_the_files_own(small, tmp_path):
    (tmp_path / "k.cu").write_text(SMALL.replace("b[id] =", "c[id] ="))
    done = small("--launch=sort<<<1, 4>>>(int[4], 4)")
    assert done.returncode == 2 and done.stderr.startswith("k.cu:4:15: error: use of undeclared")
