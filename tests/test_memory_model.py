"""Scopes, locks and barriers whose findings must be the same under every schedule."""

from pathlib import Path

import pytest
from harness import build

NO_FENCE, BLOCK_FENCE, FENCE = range(3)


@pytest.fixture(scope="module", params=["-O2", "-G"])
def program(request, tmp_path_factory):
    source = Path(__file__).parent / "programs" / "memory_model.cu"
    return build(tmp_path_factory.mktemp("model"), source, "-arch=sm_90", request.param)


@pytest.mark.parametrize(
    ("kernel", "first", "second", "error", "warning"),
    [
        ("locked", 0, FENCE, None, None),
        ("locked", 0, NO_FENCE, None, "global-race"),
        ("locked", 1, NO_FENCE, None, "global-race"),
        ("locked", 0, BLOCK_FENCE, None, "global-race"),
        ("locked", 1, BLOCK_FENCE, None, "global-race"),
        ("locked_by_block", 0, 0, None, None),
        ("elected", 0, 0, None, None),
        ("acquire_pattern", 0, 0, None, None),
        ("numbered_barriers", 1, 0, None, None),
        ("numbered_barriers", 2, 0, "deadlock", None),
        ("block_syncs", 0, 0, "barrier-divergence", None),
        ("grid_syncs", 0, 0, "barrier-divergence", None),
        ("grid_rounds", 0, 0, "global-race", None),
        ("grid_rounds", 1, 0, None, None),
        ("skipped_barrier", 0, 0, None, "barrier-divergence"),
        ("count", 1, 0, None, None),
        ("count", 0, 0, "stream-race", None),
        ("tell_host", 1, 0, None, None),
        ("tell_host", 0, 0, "stream-race", None),
    ],
)
def test_findings(program, kernel, first, second, error, warning):
    for options in ([], ["--schedule=random", "--seed=1"], ["--schedule=random", "--seed=2"]):
        run = program.run(*options, arguments=[kernel, str(first), str(second)])
        assert run.kinds() == {error} - {None}, run.stderr
        assert run.kinds("warning") == {warning} - {None}, run.stderr


def test_skipped_barrier_is_not_blamed_on_a_return(program):
    run = program.run(arguments=["skipped_barrier", "0", "0"])
    assert "let no branch, loop or return skip the barrier" in run.stderr
    assert "returned" not in run.stderr


def test_a_missing_grid_barrier_is_not_blamed_on_a_fence(program):
    run = program.run(arguments=["grid_rounds", "0", "0"])
    assert "call grid.sync() at the end of the loop" in run.stderr
    assert "__threadfence" not in run.stderr


def test_a_deadlock_at_a_grid_barrier_names_it(program):
    run = program.run(arguments=["one_block_syncs", "0", "0"])
    assert run.kinds() == {"deadlock"}
    assert "waits for all 2 blocks" in run.stderr


def test_only_the_systems_scope_includes_another_device(tmp_path):
    source = """\
        __global__ void count(int *sum, bool is_wide) {
          is_wide ? atomicAdd_system(sum, 1) : atomicAdd(sum, 1);
        }
        int main(int, char **arguments) {
          int *sum;
          cudaMallocManaged(&sum, sizeof *sum);
          *sum = 0;
          for (int launch = 0; launch < 2; launch++) {
            cudaStream_t stream;
            cudaSetDevice(arguments[1][launch] - '0');
            cudaStreamCreate(&stream);
            count<<<2, 32, 0, stream>>>(sum, *arguments[2] == 's');
          }
        }
    """
    counter = build(tmp_path, source)
    for devices, scope in (("11", "device"), ("01", "system")):
        assert not counter.run("--devices=2", arguments=[devices, scope]).kinds()
    (race,) = counter.run("--devices=2", arguments=["01", "device"]).findings("error")
    assert (race["kind"], race["cause"]) == ("stream-race", "narrow-scope")
    assert "atomicAdd_system" in race["help"]
