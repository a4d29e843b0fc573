"""Random schedules show what work that nobody has waited for can do."""

import pytest
from harness import ROOT, build

RIGHT = "1 1\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = ROOT / "tests/programs/late_work.cu"
    return build(tmp_path_factory.mktemp("late"), source, "-arch=sm_90a")


def under_seeds(program, name, waits):
    return [
        program.run("--schedule=random", f"--seed={seed}", arguments=[name, str(int(waits))])
        for seed in range(1, 21)
    ]


def outputs(runs):
    return [run.stdout for run in runs]


@pytest.mark.parametrize(
    ("name", "kind", "values"),
    [
        ("bulk_store", "shared-race", "12"),
        ("wgmma", "shared-race", "12"),
        ("early_launch", "stream-race", "01"),
    ],
)
def test_a_missing_wait_changes_the_output(program, name, kind, values):
    runs = under_seeds(program, name, waits=False)
    assert RIGHT in outputs(runs)
    for column in zip(*(run.stdout.split() for run in runs), strict=True):
        assert set(column) == set(values)
    assert all(run.kinds() == {kind} for run in runs)
    assert outputs(under_seeds(program, name, waits=False)) == outputs(runs)
    assert program.run(arguments=[name, "0"]).stdout == RIGHT


def test_a_small_launch_runs_before_or_after_another_streams_work(program):
    assert set(outputs(under_seeds(program, "two_streams", waits=False))) == {RIGHT, "0 0\n"}


def test_a_host_thread_gets_between_the_calls_of_another(program):
    wrong = [
        run for run in under_seeds(program, "host_threads", waits=False) if run.stdout != RIGHT
    ]
    assert wrong
    assert all(run.kinds() == {"stream-race"} for run in wrong)


@pytest.mark.parametrize(
    "name", ["bulk_store", "wgmma", "early_launch", "host_threads", "two_streams"]
)
def test_a_wait_leaves_one_output(program, name):
    for run in under_seeds(program, name, waits=True):
        assert (run.stdout, run.report["findings"]) == (RIGHT, []), run.stderr
