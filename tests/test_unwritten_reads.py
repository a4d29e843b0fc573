"""A read of unwritten global memory that repeats is passed over, and hides no other fault."""

import re

from harness import build

WARM_UP = """
    const int BLOCKS = 1024, N = BLOCKS * 256;
    __global__ void warm_up(float *x, float *other, float *y, const float *__restrict__ z,
                            bool has_more) {
      int i = blockIdx.x * 256 + threadIdx.x, block = has_more ? blockIdx.x : 0;
      float *source = block == 600 ? other : x;
      float value = source[block == 1023 ? i + 1 : i];
      y[i] = value + 1;
      if (block == 700) y[i] = 2 * x[i];
      y[i] += z[i];
      if (block == 750) y[i] = 3 * z[i];
      if (block == 900 && !threadIdx.x) x[800 * 256] = 1;
    }
    int main(int count, char **) {
      float *x, *other, *y, *z;
      cudaMalloc(&x, N * 4);
      cudaMalloc(&other, N * 4);
      cudaMalloc(&y, N * 4);
      cudaMalloc(&z, N * 4);
      warm_up<<<BLOCKS, 256>>>(x, other, y, z, count > 1);
      cudaFree(x);
      cudaFree(other);
      cudaFree(y);
      cudaFree(z);
    }"""


def errors(run):
    return [
        (finding["kind"], finding["variable"], finding["sites"][0]["line"], finding["count"])
        for finding in run.findings("error")
    ]


def test_repeats_run_in_vectors_and_hide_nothing(tmp_path):
    program = build(tmp_path, WARM_UP)
    plain = program.run("--jobs=1", "--verbose")
    assert "seen at least 10000 times" in plain.stderr
    # If no block got through, the engine would give up 11 as it tries ever more rarely.
    assert int(re.search(r"gave (\d+) blocks up", plain.stderr)[1]) < 8
    vectors = program.run("--jobs=1", arguments=["more"])
    assert errors(vectors) == errors(program.run("--jobs=1", "--fibers", arguments=["more"]))
    kinds = sorted(kind for kind, *_ in errors(vectors))
    assert kinds == ["global-oob", "global-race", *["global-uninit"] * 4]
