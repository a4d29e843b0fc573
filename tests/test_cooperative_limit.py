"""A cooperative grid may have as many blocks as fit on the emulated SMs."""

import pytest
from harness import build

SOURCE = """
    #include <cooperative_groups.h>
    __device__ int arrived;
    __global__ void count() {
      if (!threadIdx.x) atomicAdd(&arrived, 1);
      cooperative_groups::this_grid().sync();
      if (!threadIdx.x && !blockIdx.x) printf("%d\\n", arrived);
    }
    int main(int, char **argv) {
      int blocks = atoi(argv[1]), threads = 64, each;
      cudaDeviceProp device;
      cudaGetDeviceProperties(&device, 0);
      if (*argv[1] == 'a') {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, count, threads, 0);
        blocks = each * device.multiProcessorCount;
      }
      if (*argv[1] == 'p') cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, count);
      cudaLaunchCooperativeKernel(count, blocks, threads, nullptr);
      cudaDeviceSynchronize();
    }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("cooperative"), SOURCE)


@pytest.mark.parametrize(("sizing", "blocks"), [("active", 128), ("potential", 8), ("128", 128)])
def test_grid_that_fits(program, sizing, blocks):
    run = program.run(arguments=[sizing])
    assert (run.status, run.stdout) == (0, f"{blocks}\n"), run.stderr


def test_larger_grid_needs_more_multiprocessors(program):
    refused = program.run(arguments=["129"])
    assert refused.kinds() == {"api-error"} and not refused.stdout
    assert "only 128 can be resident on the 4 emulated multiprocessors" in refused.stderr
    run = program.run("--multiprocessors=5", arguments=["129"])
    assert (run.status, run.stdout) == (0, "129\n"), run.stderr
