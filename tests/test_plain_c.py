"""Kernels in plain C, built by the system's C compiler."""

import pytest
from harness import ROOT, build

SAMPLE = ROOT / "samples/plain_c_reverse.c"
VARIED = """\
#include <cuda.h>
#include <stdio.h>
typedef struct { double scale; short bias; } Line;
typedef struct { int a, b, c; } Triple;
__global__ void work(int *out, char step, Line line, int reach) {
  __shared__ int first[32];
  __shared__ Triple triples[32], copies[32];
  __shared__ int same;
  int t = threadIdx.x, *dynamic = cuemuDynamicShared();
  first[t + reach] = t;
  dynamic[t] = t * step;
  triples[t] = (Triple){t, t, t};
  same = 1;
  __syncthreads();
  copies[t] = triples[31 - t];
  __syncthreads();
  if (reach) return;
  int value = first[t] + dynamic[31 - t] + copies[t ^ 1].c + __shfl_xor_sync(~0u, t, 1) + same;
  atomicAdd(out, (int)(value * line.scale) + line.bias);
}
int main(int argc, char **argv) {
  int *out, sum, reach = argc == 1 ? 0 : *argv[1] == '-' ? -1 : 1;
  char step = 2;
  Line line = {2.0, -1};
  cudaMalloc((void **)&out, 4);
  cudaMemset(out, 0, 4);
  cuemuLaunch(work, "pc{ds}i", (dim3){3, 1, 1}, (dim3){32, 1, 1}, (void *[]){&out, &step, &line, &reach}, 128, 0);
  cudaMemcpy(&sum, out, 4, cudaMemcpyDeviceToHost);
  printf("%d", sum);
}
"""


def test_sample(tmp_path):
    run = build(tmp_path, SAMPLE).run()
    assert (run.status, run.stdout, run.stderr) == (0, "no error: 1063 1000 1127\n", "")
    racy = build(tmp_path, SAMPLE, "-DFORGET_BARRIER").run()
    assert racy.lines() == {("shared-race", 10), ("shared-race", 14), ("shared-uninit", 14)}


@pytest.mark.parametrize("flags", [[], ["-Xcompiler", "-O2,-g"]])
def test_parameters_memory_and_bounds(tmp_path, flags):
    (tmp_path / "varied.c").write_text(VARIED)
    program = build(tmp_path, tmp_path / "varied.c", *flags)
    for options in ([], ["--schedule=random", "--seed=1"], ["--fast"]):
        run = program.run(*options)
        assert (run.stdout, run.kinds()) == (str(3 * (2 * (5 * 496 + 32) - 32)), set()), run.stderr
    for direction in "+-":
        assert program.run(arguments=[direction]).lines() == {("shared-oob", 10)}
