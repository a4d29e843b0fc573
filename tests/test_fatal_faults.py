"""Programs get the errors that an H100 gives them, with nvcc 13.0."""

from pathlib import Path

import pytest
from harness import FINDINGS_STATUS, build, execute

SOURCE = Path(__file__).parent / "programs" / "fatal_faults.cu"
STOPPING = [
    ("null", "global-oob", "cudaErrorIllegalAddress"),
    ("host", "host-pointer", "cudaErrorIllegalAddress"),
    ("misaligned", "misaligned", "cudaErrorMisalignedAddress"),
]


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("fatal"), SOURCE)


@pytest.mark.parametrize(("scene", "kind", "error"), STOPPING)
def test_the_faulting_block_ends_and_no_other_starts(scenes, scene, kind, error):
    run = scenes.run("--jobs=1", arguments=[scene])
    assert run.stdout.split()[1:] == [error, error, "1"]
    assert (run.status, run.kinds()) == (FINDINGS_STATUS, {kind})
    assert run.findings("error")[0]["count"] >= 32
    assert run.report["stopped_in"].startswith("scale(") and "--keep-going" in run.stderr


@pytest.mark.parametrize(("scene", "kind"), [row[:2] for row in STOPPING])
def test_keep_going_runs_every_block(scenes, scene, kind):
    run = scenes.run("--keep-going", arguments=[scene])
    assert run.stdout == "cudaSuccess cudaSuccess cudaSuccess 64\n"
    assert run.kinds() == {kind} and not run.report.get("stopped_in")


def test_shared_memory_must_be_aligned_too(scenes):
    assert (
        scenes.run(arguments=["misaligned-shared"]).stdout.split()[1:3]
        == ["cudaErrorMisalignedAddress"] * 2
    )


@pytest.mark.parametrize("options", [["--jobs=1"], ["--jobs=4"], ["--schedule=random", "--seed=1"]])
@pytest.mark.parametrize("scene", ["waiting", "searching"])
def test_a_loop_that_the_fault_makes_endless_stops_too(scenes, scene, options):
    run = scenes.run(*options, arguments=[scene])
    assert run.kinds() == {"global-oob"}
    assert run.stdout.split()[1] == "cudaErrorIllegalAddress"


@pytest.mark.parametrize(
    ("scene", "error"),
    [
        ("frame-200k", "cudaSuccess"),
        ("frame-500k", "cudaErrorMemoryAllocation"),
        ("frame-600k", "cudaErrorInvalidValue"),
        ("pointer", "cudaErrorMissingConfiguration"),
        ("heap", "cudaErrorInvalidValue"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--fast"]])
def test_a_refusal_does_not_last(scenes, scene, error, options):
    run = scenes.run(*options, arguments=[scene])
    assert run.stdout.split()[:3] == [error, "cudaSuccess", "cudaSuccess"]


def test_a_kernel_called_through_a_pointer_is_located(scenes):
    line = SOURCE.read_text().splitlines().index("    kernel(cells, count);") + 1
    assert scenes.run(arguments=["pointer", "unchecked"]).lines() == {("api-error", line)}


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    source = r"""
        #include <cstdio>
        int main() {
          int count = -1;
          void *p;
          cudaError_t counted = cudaGetDeviceCount(&count), allocated = cudaMalloc(&p, 4);
          printf("%d %s %s", count, cudaGetErrorName(counted), cudaGetErrorName(allocated));
          if (!allocated) cudaFree(p);
        }"""
    return build(tmp_path_factory.mktemp("counter"), source)


@pytest.mark.parametrize(
    ("visible", "count"), [("", 0), ("-1", 0), ("none", 0), ("3", 1), ("1,0", 2), ("0,-1,1", 1)]
)
def test_visible_devices(counter, visible, count):
    environment = {"CUDA_VISIBLE_DEVICES": visible, "CUEMU_OPTIONS": "--devices=2"}
    assert execute(counter.path, env=environment).stdout == (
        f"{count} cudaSuccess cudaSuccess" if count else "-1 cudaErrorNoDevice cudaErrorNoDevice"
    )
