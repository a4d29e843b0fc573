"""Grades for technique: shared memory, budgets, output that is close enough, and partial credit."""

import json

import pytest
from harness import CUEMU, ROOT, execute

TILED = (ROOT / "samples/tile_loop_ok.cu").read_text()
MAIN = TILED[TILED.index("int main") :]
NAIVE = """
    #include <cstdio>
    constexpr int N = 48, TILE = 16;
    __global__ void multiply(const int *a, const int *b, int *c) {
      int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x, sum = 0;
      for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + col];
      __shared__ int token[TILE][TILE];
      token[threadIdx.y][threadIdx.x] = sum;
      __syncthreads();
      c[row * N + col] = token[threadIdx.y][threadIdx.x];
    }
"""


def grade(folder, tests, **sources):
    """Each student's verdict and score in each test."""
    (folder / "class").mkdir(exist_ok=True)
    for name, source in sources.items():
        (folder / f"class/{name}.cu").write_text(source)
    sections = "".join(f"[test {name}]\n{keys}\n" for name, keys in tests.items())
    (folder / "a.ini").write_text(f"[assignment]\nseeds = 0\n{sections}")
    done = execute(CUEMU, "grade", "a.ini", "class", cwd=folder)
    assert done.returncode == 0, done.stderr
    results = {name: folder / f"grades/results/{name}.json" for name in sources}
    return {
        name: [(test["verdict"], test["score"]) for test in json.loads(path.read_text())["tests"]]
        for name, path in results.items()
    }


def test_a_token_array_is_no_tiling(tmp_path):
    tests = {
        "shared": "min_shared_percent = 50\nkernels = other mul*",
        "sectors": "max_global_sectors = 2500",
        "no time": "max_modelled_microseconds = 0.01",
        "all day": "max_modelled_microseconds = 1e6",
        "name": "max_bank_conflicts = 0\nkernels = other",
    }
    results = grade(tmp_path, tests, tiled=TILED, token=NAIVE + MAIN)
    rest = [("too slow", 0), ("passed", 1), ("no launch", 0)]
    assert results["tiled"] == [("passed", 1), ("passed", 1), *rest]
    assert results["token"] == [("too little shared memory", 0), ("too many sectors", 0), *rest]


def test_partial_credit(tmp_path):
    (tmp_path / "sum").write_text("checksum 11580883\n")
    racy = (ROOT / "samples/tile_loop_bug.cu").read_text()
    leaky = TILED.replace("cudaFree(a);", "")
    keys = "points = 10\nexpected = sum\nseeds = 1\npartial_credit ="
    tests = {
        "both": f"{keys} shared-race=50% leak=90%",
        "neither": f"{keys} shared-oob=50%",
        "budget": f"{keys} shared-race=50%\nmax_global_sectors = 1",
    }
    results = grade(tmp_path, tests, racy=racy, leaky=leaky, wrong=leaky.replace("% 7", "% 8"))
    assert results["racy"] == [("faults", 5), ("faults", 0), ("too many sectors", 0)]
    assert results["leaky"] == [("warnings", 9), ("passed", 10), ("too many sectors", 0)]
    assert results["wrong"] == [("wrong output", 0)] * 3
    assert '"faults (5 of 10)"' in (tmp_path / "grades/grades.csv").read_text()


def test_partial_credit_needs_work_that_is_otherwise_right(tmp_path):
    (tmp_path / "sum").write_text("checksum 11580883\n")
    wrong = (ROOT / "samples/tile_loop_bug.cu").read_text().replace("% 7", "% 8")
    unset = """
        #include <cstdio>
        __global__ void add_one(int *x) { *x += 1; }
        int main(int count, char **) {
          int *x;
          cudaMalloc(&x, 4);
          add_one<<<1, 1>>>(x);
          cudaFree(x);
          puts("checksum 11580883");
          return count - 1;
        }
    """
    keys = "points = 10\nexpected = sum\npartial_credit = global-uninit=30%"
    tests = {"output": f"{keys} shared-race=50%", "status": f"{keys}\narguments = fail"}
    assert grade(tmp_path, tests, wrong=wrong, unset=unset) == {
        "wrong": [("wrong output", 0), ("faults", 0)],
        "unset": [("faults", 3), ("not judged", 0)],
    }


PRINTED = "here\\nx1 =  0.50001\\nsum: -3e2 nan\\n"
WHOLE = "here\nx1 =  0.50001\nsum: -3e2 nan\n"
OUTPUTS = [
    (WHOLE.replace("\n", "\r").encode(), "", True),
    (WHOLE.replace("\n", "\r\n").replace(" ", "\xa0").encode("latin-1"), "", True),
    (WHOLE.replace(" ", "\xa0").encode("utf-16"), "", True),
    (b"x1 =  0.50001\n", "", False),
    (b"x1 =  0.50001\n", "other_lines = ignore", True),
    (b"x1 =  0.50001\nhere\n", "other_lines = ignore", False),
    (b"here\nhere\n", "other_lines = ignore", False),
    (b"here\nx1 = .5\nsum: -300.01 nan\n", "tolerance = 1e-4\nseeds = 1", True),
    (b"here\nx1 = .5\nsum: -300.1 nan\n", "tolerance = 1e-4", False),
    (b"here\nx1 = .5\nsum: -300.1 nan\n", "absolute_tolerance = 0.2", True),
    (b"here\nx2 = .5\nsum: -300 nan\n", "absolute_tolerance = 9", False),
    (b"here\nx1 = .5\nsum: -300 0\n", "absolute_tolerance = 9", False),
    (b"", r"pattern = ^x1 = +0\.500\d*$", True),
    (b"", "pattern = ^1", False),
]


def test_output_that_is_close_enough(tmp_path):
    tests = {}
    for number, (expected, keys, _) in enumerate(OUTPUTS):
        (tmp_path / f"{number}.txt").write_bytes(expected)
        tests[number] = f"expected = {number}.txt\n{keys}" if expected else keys
    source = f'#include <cstdio>\nint main() {{ printf("{PRINTED}"); return cudaFree(0); }}\n'
    verdicts = [verdict for verdict, _ in grade(tmp_path, tests, ada=source)["ada"]]
    assert verdicts == ["passed" if passes else "wrong output" for *_, passes in OUTPUTS]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("partial_credit = shared-rice=50%", "'shared-rice' is no kind"),
        ("partial_credit = leak=0.5", "such as shared-race=50%"),
        ("partial_credit = leak=150%", "such as shared-race=50%"),
        ("partial_credit = leak=5% leak=6%", "twice"),
        ("pattern = (", "'pattern' in [assignment]"),
        ("pattern =", "is empty"),
        ("tolerance = 0,1", "takes a number"),
        ("tolerance = 0.1", "does nothing without 'expected'"),
        ("kernels = k", "does nothing without"),
        ("min_shared_percent = 101", "at most 100"),
    ],
)
def test_bad_keys_are_named(tmp_path, keys, cause):
    (tmp_path / "a.ini").write_text(f"[assignment]\n{keys}\n")
    done = execute(CUEMU, "grade", "a.ini", "class", cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
