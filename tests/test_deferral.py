"""Work that the profilers defer, and processes that share the modelled GPU."""

import json
from itertools import pairwise

import pytest
from harness import BUILD, FINDINGS_STATUS, ROOT, build, execute

TOOLS = BUILD / "lib/cuemu/toolkit/bin"
NEVER_RUN = "2944 blocks of 6 launches were never run"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("deferral"), ROOT / "tests/profilers/deferred.cu").path


@pytest.fixture
def nsys(program, tmp_path):
    def run(then, options="--defer-after=1", status=0):
        env = {"CUEMU_OPTIONS": options, "CUDA_MPS_PIPE_DIRECTORY": str(tmp_path)}
        words = ["profile", "-f", "true", "-o", "out", program, then]
        done = execute(TOOLS / "nsys", *words, cwd=tmp_path, env=env)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.mark.parametrize("then", ["nothing", "reset"])
def test_work_that_nothing_reads_is_not_run_and_that_is_said(nsys, then):
    said = nsys(then).stderr
    assert NEVER_RUN in said and "5 of 6 launches were not counted" in said
    assert "[leak]" not in said


def test_deferring_changes_no_modelled_time(nsys):
    whole = [nsys("nothing", options) for options in ("", "--defer-after=1 --every-block")]
    assert not any("never run" in done.stderr or "not counted" in done.stderr for done in whole)
    times = {done.stdout.splitlines()[0] for done in (*whole, nsys("nothing"))}
    assert len(times) == 1 and times.pop().startswith("time 0.0")


@pytest.mark.parametrize(
    ("then", "result"),
    [
        ("copy", "sum 6\n"),
        ("pool", "sum 6\n"),
        ("other", "sum 16\n"),
        ("managed", "element 6\n"),
        ("library", "element 6\n"),
        ("speak", "spoke\ntime"),
    ],
)
def test_results_that_are_read_are_computed(nsys, then, result):
    done = nsys(then)
    assert result in done.stdout and "never run" not in done.stderr


@pytest.mark.parametrize(
    ("then", "finding", "status"),
    [
        ("stray", "block (2,0,0)", FINDINGS_STATUS),
        ("twice", "freed already", 0),
        ("freed", "[use-after-free]", FINDINGS_STATUS),
    ],
)
def test_mistakes_are_found_in_spite_of_deferring(nsys, then, finding, status):
    assert finding in nsys(then, status=status).stderr


def test_a_sampled_block_may_wait_for_another(nsys):
    assert "element 6\n" in nsys("beside", "--defer-after=1 --disable=global-race").stdout


def test_processes_take_turns_unless_mps_is_on(nsys, tmp_path):
    def control(*words, status=0, typed=""):
        env = {"CUDA_MPS_PIPE_DIRECTORY": str(tmp_path)}
        command = [TOOLS / "nvidia-cuda-mps-control", *words]
        done = execute("sh", "-c", 'printf %s "$0" | "$@"', typed, *command, env=env)
        assert done.returncode == status, done.stderr
        return done.stderr

    assert "no daemon runs" in control("-d")
    assert "already running" in control("-d", status=1)
    assert "2 processes share the modelled GPU with MPS" in nsys("share").stderr
    assert "'get_server_list'" in control(typed="get_server_list\n", status=2)
    control(typed="quit\r\n")
    assert "Cannot find" in control(typed="quit\n", status=1)
    assert "without MPS" in nsys("share").stderr
    slices = json.loads((tmp_path / "out.nsys-rep").read_text())["traceEvents"]
    kernels = [each["args"] for each in slices if each["args"].get("type") == "kernel"]
    switches = [
        later["start_ns"] - earlier["start_ns"] - earlier["time_ns"]
        for earlier, later in pairwise(kernels)
        if earlier["process"] != later["process"]
    ]
    assert len(kernels) == 12 and min(switches) > 134_000
