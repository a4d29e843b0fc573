"""--counters, --profile and --gpu-time. benchmarks/timing measures the model's error."""

import os
import pty
import subprocess

import pytest
from harness import CUEMU, ROOT, TIMEOUT, build, execute

SIDE, ROUNDS = 512, 3000


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("timing"), ROOT / "tests" / "timing" / "profiled.cu")


@pytest.fixture(scope="module")
def small(program):
    run = program.run("--counters", arguments=["small"])
    assert (run.status, run.stderr) == (0, "")
    return run.report["launches"]


@pytest.fixture(scope="module")
def transposes(program):
    return program.run("--gpu-time", "--profile", arguments=["transposes"])


def profiles(launches, kernel):
    return [launch["profile"] for launch in launches if kernel in launch["kernel"]]


def without_process(launches):
    return [{**launch, "process": None} for launch in launches]


def test_operations_are_counted_by_pipe(small):
    (profile,) = profiles(small, "arithmetic")
    assert profile["flops"] == {
        "fp32": {"add": 0, "mul": 0, "fma": 640},
        "fp64": {"add": 0, "mul": 64, "fma": 0},
        "tensor": 0,
        "total": 1344,
    }
    instructions = profile["instructions"]
    assert (instructions["fp32"], instructions["fp64"], instructions["load_store"]) == (20, 2, 6)
    assert (profile["barriers"], profile["shuffles"], profile["branches"]) == (2, 2, 0)


def test_only_branches_that_split_a_warp_diverge(small):
    by_lane, by_warp = profiles(small, "branching")
    assert (by_lane["divergent_branches"], by_warp["divergent_branches"]) == (12, 0)
    assert by_lane["instructions"]["total"] > by_warp["instructions"]["total"]
    (switch,) = profiles(small, "cases")
    assert switch["branches"] == 1
    assert switch["divergent_branches"] == 1


def test_atomics_are_counted_by_kind(small):
    (profile,) = profiles(small, "counting")
    assert profile["shared_atomics"] == {"requests": 6, "wavefronts": 96, "operations": 192}
    assert profile["global_reductions"] == {"requests": 6, "sectors": 6, "operations": 192}
    assert profile["global_atomics"] == {"requests": 3, "sectors": 3, "operations": 3}


def test_shared_memory_limits_occupancy(small):
    (profile,) = profiles(small, "hoarding")
    assert profile["occupancy"]["block_limits"]["shared"] == 5
    assert profile["occupancy"]["theoretical"] == 20 / 64
    assert profile["modelled"]["limit"] == "launch"


def test_a_long_loop_is_scaled_up_and_labelled(program, small):
    whole = program.run("--counters", "--counted-blocks=3", arguments=["small"]).report["launches"]
    assert [launch["kernel"][:9] for launch in small if launch["scaled"]] == ["long_loop"]
    assert not any(launch["scaled"] for launch in whole)
    for launches in (small, whole):
        (launch,) = (launch for launch in launches if "long_loop" in launch["kernel"])
        assert launch["global_loads"]["sectors"] == 4 * ROUNDS
        assert launch["profile"]["flops"]["total"] == 32 * ROUNDS
        assert launch["profile"]["modelled_cold"]["dram_read_bytes"] == 128 * ROUNDS
        assert launch["profile"]["modelled"]["limit"] == "latency"
    sampled, exact = (profiles(both, "long_loop")[0]["modelled"] for both in (small, whole))
    assert sampled["time_ns"] == pytest.approx(exact["time_ns"], rel=0.01)


@pytest.mark.parametrize("schedule", ["lockstep", "random"])
def test_counts_do_not_depend_on_the_schedule(program, small, schedule):
    run = program.run("--counters", f"--schedule={schedule}", "--seed=1", arguments=["small"])
    assert without_process(run.report["launches"]) == without_process(small)


def test_a_sample_gives_the_whole_launchs_counts_and_results(program, transposes):
    assert [line.split()[0] for line in transposes.stdout.splitlines()] == ["0"] * 3
    whole = program.run("--banks", "--counters", arguments=["transposes"]).report["launches"]
    for sampled, exact in zip(transposes.report["launches"], whole, strict=True):
        assert (sampled["scaled"], sampled["counted_blocks"]) == (True, 128)
        assert (exact["scaled"], exact["counted_blocks"]) == (False, 256)
        assert sampled["lines"] == exact["lines"]
        assert sampled["profile"]["instructions"] == exact["profile"]["instructions"]
        assert sampled["profile"]["modelled_cold"]["dram_read_bytes"] == 4 * SIDE * SIDE
        assert sampled["profile"]["modelled"]["dram_read_bytes"] == 0


def test_blocks_that_are_not_counted_are_still_checked(program):
    run = program.run("--counters", "--keep-going", arguments=["stray"])
    assert [launch["counted_blocks"] for launch in run.report["launches"]] == [128, 128]
    assert [(f["kind"], f["count"]) for f in run.findings("error")] == [("global-oob", 512)]


def test_events_teach_the_lesson_of_the_transpose(transposes):
    naive, tiled, padded = (int(line.split()[1]) for line in transposes.stdout.splitlines())
    assert padded < min(naive, tiled)
    kernels = [launch["profile"]["modelled"]["time_ns"] for launch in transposes.report["launches"]]
    assert sum(kernels[:2]) < naive < sum(kernels[:2]) + 20000
    assert transposes.report["model"]["events"]
    assert "events gave times that are modelled for an H100" in transposes.stderr


def test_the_table_puts_kernels_side_by_side(transposes):
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in transposes.stderr.splitlines()}
    assert rows["naive"].startswith("* 2 256 x 256 9.44 MB - 0 ")
    assert rows["tiled<0>"].startswith("* 2 256 x 256 2.10 MB 1.0 270336 ")
    assert rows["tiled<1>"].startswith("* 2 256 x 256 2.10 MB 1.0 16384 ")
    assert "modelled time" in rows["kernel"]
    assert "sample" in rows["*:"]


def test_copies_overlap_only_across_streams(program):
    report = program.run("--counters", arguments=["overlap"]).report
    pageable, fill, *pinned = report["transfers"]
    up, down = sorted(pinned, key=lambda transfer: transfer["stream"])
    assert [t["kind"] for t in (pageable, fill, up, down)] == ["HtoD", "memset", "HtoD", "DtoH"]
    assert pageable["time_ns"] > up["time_ns"] > fill["time_ns"]
    assert down["start_ns"] < up["start_ns"] + up["time_ns"]
    assert report["launches"][0]["profile"]["start_ns"] > up["start_ns"] + up["time_ns"]


def on_terminal(*command):
    """What the command writes to a terminal that is its standard error."""
    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, timeout=TIMEOUT, check=True)
    os.write(terminal, b"THE END")
    text = b""
    while not text.endswith(b"THE END"):
        text += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    return text.decode()


def test_timing_a_kernel_gets_one_note_and_only_on_a_terminal(program):
    command = [CUEMU, "run", "--no-progress", program.path, "--"]
    assert on_terminal(*command, "transposes").count("--gpu-time") == 1
    assert "--gpu-time" not in on_terminal(*command, "small")
    assert execute(*command, "transposes").stderr == ""


def test_what_cannot_be_modelled_is_said(program):
    refused = execute(CUEMU, "run", "--gpu-time", "--fast", program.path, "--", "small")
    assert refused.returncode == 2
    assert "--gpu-time needs the checked engine" in refused.stderr
    partial = program.run("--gpu-time", "--kernels=branching*", arguments=["small"])
    assert "leave out 5 launches" in partial.stderr
