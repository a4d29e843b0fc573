"""The four schedules, seeds, and exploring many of them."""

import json
import os

import pytest
from harness import CUEMU, FINDINGS_STATUS, ROOT, build, execute

FAULTS = ROOT / "tests/cases/faults"


def numbers(text):
    return [int(word) for word in text.split() if word.lstrip("-").isdigit()]


def explore(program, *options):
    report = program.path.with_name("explored.json")
    done = execute(CUEMU, "explore", f"--json={report}", *options, program.path)
    return done, json.loads(report.read_text())


def test_old_emulator_shares_one_counter_among_blocks(tmp_path):
    program = build(tmp_path, FAULTS / "forum1_old_style_bug.cu")
    old, zeroed = program.run("--schedule=deviceemu"), program.run("--shared-fill=zero")
    assert numbers(old.stdout) == list(range(1, 513))
    assert numbers(zeroed.stdout) == 2 * list(range(1, 257))
    assert "shared-race" in old.kinds() & zeroed.kinds()


def test_seeds_replay(tmp_path):
    program = build(tmp_path, FAULTS / "left_neighbour_bug.cu")
    assert program.run("--schedule=deviceemu").stdout == "total 127\n"
    drawn = program.run("--schedule=random")
    seed = f"--seed={drawn.report['seed']}"
    assert seed in drawn.stderr
    for jobs in (1, 64):
        again = program.run("--schedule=random", seed, f"--jobs={jobs}")
        assert (again.stdout, again.report) == (drawn.stdout, drawn.report)


@pytest.mark.parametrize("schedule", ["warp", "lockstep"])
def test_warp_synchronous_code_gives_the_books_answer(schedule, tmp_path):
    run = build(tmp_path, FAULTS / "warp_tail_bug.cu").run(f"--schedule={schedule}")
    assert run.stdout == (FAULTS / "warp_tail_ok.out").read_text()
    assert "shared-race" in run.kinds()


@pytest.fixture(scope="module")
def lockstep(tmp_path_factory):
    return build(tmp_path_factory.mktemp("lockstep"), ROOT / "tests/programs/lockstep.cu")


@pytest.mark.parametrize("option", ["--schedule=warp", "--schedule=lockstep", "--fast"])
@pytest.mark.parametrize("scene", ["shared", "global", "divergent"])
def test_lanes_stay_in_step_in_every_block(lockstep, scene, option):
    assert lockstep.run(option, arguments=[scene]).stdout == "0 wrong\n"


@pytest.mark.parametrize(
    "name", ["left_neighbour", "warp_tail", "tile_loop", "grid_barrier", "restrict_exchange"]
)
def test_explore_shows_what_a_race_does(name, tmp_path):
    program = build(tmp_path, FAULTS / f"{name}_bug.cu")
    done, report = explore(program, "--seeds=20")
    assert done.returncode == FINDINGS_STATUS
    assert f"{len(report['outcomes'])} different outputs in 20 schedules" in done.stderr
    assert sorted(seed for o in report["outcomes"] for seed in o["seeds"]) == list(range(1, 21))
    for outcome in report["outcomes"][:3]:
        replay = program.run("--schedule=random", f"--seed={outcome['seeds'][0]}", "--jobs=7")
        assert replay.stdout == outcome["stdout"]


def test_explore_shows_what_a_missing_proxy_fence_does(tmp_path):
    _, report = explore(build(tmp_path, FAULTS / "proxy_fence_bug.cu", "-arch=sm_90"), "--seeds=6")
    assert len(report["outcomes"]) > 1


@pytest.mark.parametrize("name", ["warp_tail", "tile_loop", "grid_barrier"])
def test_explore_finds_one_output_of_a_correct_program(name, tmp_path):
    done, report = explore(build(tmp_path, FAULTS / f"{name}_ok.cu"), "--seeds=20")
    assert done.returncode == 0
    assert [o["stdout"] for o in report["outcomes"]] == [(FAULTS / f"{name}_ok.out").read_text()]


def test_shards_merge_to_the_whole(tmp_path):
    program = build(tmp_path, FAULTS / "left_neighbour_bug.cu")
    _, whole = explore(program, "--seeds=10")
    shards = [tmp_path / f"{i}.json" for i in (1, 2, 3)]
    for shard in shards:
        execute(
            CUEMU, "explore", "--seeds=10", f"--shard={shard.stem}/3", "--json", shard, program.path
        )
    merged = tmp_path / "merged.json"
    assert (
        execute(CUEMU, "merge", "--json", merged, *reversed(shards)).returncode == FINDINGS_STATUS
    )
    assert json.loads(merged.read_text()) == whole
    for given, complaint in (
        (shards[1:], "shard 1/3 is missing"),
        (shards + shards[:1], "already"),
    ):
        done = execute(CUEMU, "merge", *given)
        assert done.returncode == 2 and complaint in done.stderr


def test_output_and_findings_do_not_depend_on_workers(tmp_path):
    program = build(
        tmp_path,
        """
        __global__ void talk() {
          __shared__ int cell[4];
          if (threadIdx.x == 0) printf("%d\\n", blockIdx.x);
          if (blockIdx.x > 100) cell[threadIdx.x + 4] = 1;
        }
        int main() { talk<<<2000, 128>>>(); }
        """,
    )
    one, many = program.run("--jobs=1"), program.run("--jobs=64")
    assert numbers(many.stdout) == list(range(2000))
    assert one.report == many.report
    assert [f["count"] for f in many.findings("error")] == [1899 * 128]


def test_explore_runs_as_many_at_a_time_as_the_affinity_has_cores(tmp_path):
    """Each run notes how many threads the explorer has."""
    source = r"""
        #include <cstdlib>
        int main() { cudaFree(0); return system("ls /proc/$EXPLORER/task | wc -l >> threads"); }
        """
    program, core = build(tmp_path, source).path, min(os.sched_getaffinity(0))
    script = f'EXPLORER=$$ exec taskset -c {core} "$0" explore --no-progress --seeds=3 "$1"'
    done = execute("bash", "-c", script, CUEMU, program, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert set((tmp_path / "threads").read_text().split()) == {"1"}
