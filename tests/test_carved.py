"""Arrays that a kernel carves from one buffer."""

import re

import pytest
from harness import ROOT, build

PROGRAMS = ROOT / "tests" / "programs"
SCHEDULES = ([], ["--schedule=random", "--seed=1"])
BUILDS = pytest.mark.parametrize("flags", [[], ["-G"]], ids=["optimised", "-G"])


def either_way(phrase):
    """Which of two names for one address is written last depends on the schedule."""
    return frozenset(re.findall(r"'\w+\[\d+]'", phrase))


@BUILDS
def test_overlaps_are_reported_in_the_programs_names(flags, tmp_path):
    source = PROGRAMS / "carved_overlaps.cu"
    wanted = {
        (marker[1], either_way(marker[2])): number
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (marker := re.search(r"// (error|warning): (.*)", line))
    }
    program = build(tmp_path, source, "-arch=sm_90", *flags)
    for options in SCHEDULES:
        run = program.run(*options)
        found = {(f["severity"], either_way(f["message"])): f for f in run.report["findings"]}
        assert found.keys() == wanted.keys(), run.stderr
        for key, line in wanted.items():
            assert line in [site["line"] for site in found[key]["sites"][:2]], run.stderr
        assert "__syncthreads" not in "".join(f["help"] for f in found.values())


@BUILDS
def test_sharing_a_buffer_on_purpose_is_quiet(flags, tmp_path):
    program = build(tmp_path, PROGRAMS / "carved_idioms.cu", "-arch=sm_90", *flags)
    for options in SCHEDULES:
        run = program.run(*options)
        assert (run.status, run.report["findings"]) == (0, []), run.stderr


def test_a_race_gets_a_barrier_only_if_no_overlap_causes_it(tmp_path):
    run = build(
        tmp_path,
        """
        __device__ int sink[64];
        __global__ void overread() {
          extern __shared__ int pool[];
          int *tile = pool, *sums = pool + 64, t = threadIdx.x;
          tile[t] = t;
          __syncthreads();
          sums[t] = tile[t + 1];
        }
        __global__ void cleared_without_barrier() {
          extern __shared__ int pool[];
          int *first = pool, *second = pool + 64, t = threadIdx.x;
          pool[2 * t] = pool[2 * t + 1] = 0;
          first[t] = second[t] = t + 1;
        }
        __global__ void centre_without_barrier() {
          extern __shared__ int tile[];
          int *centre = tile + 1, t = threadIdx.x;
          tile[t] = t;
          sink[t] = centre[t - 1] + centre[t % 63];
        }
        __device__ int work[128];
        __global__ void across_blocks() {
          int *first = work, *second = work + 32, i = blockIdx.x * 32 + threadIdx.x;
          first[i] = i;
          second[i] = -i - 1;
        }
        int main() {
          across_blocks<<<2, 32>>>();
          overread<<<1, 64, 512>>>();
          cleared_without_barrier<<<1, 64, 512>>>();
          centre_without_barrier<<<1, 64, 512>>>();
          cudaDeviceSynchronize();
        }
        """,
    ).run()
    races = [f for f in run.findings("error") if f["kind"] == "shared-race"]
    assert {f["kernel"].split("(")[0]: "__syncthreads" in f["help"] for f in races} == {
        "overread": False,
        "cleared_without_barrier": True,
        "centre_without_barrier": True,
    }
    assert "'tile[64]' is where 'sums[0]' starts" in run.stderr
    assert "'first[32]' is where 'second[0]' starts" in run.stderr
    assert "shared-oob" not in run.kinds()
