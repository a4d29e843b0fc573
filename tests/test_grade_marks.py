"""No mark is stored that the student has not earned."""

import os

import pytest
from harness import CUEMU, execute

GOOD = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"


def grade(folder, keys, source=GOOD, before=":"):
    (folder / "class").mkdir(exist_ok=True)
    (folder / "class/ada.cu").write_text(source)
    (folder / "a.ini").write_text(f"[assignment]\nseeds = 0\n{keys}\n")
    return execute("bash", "-c", f'{before}; exec "$0" grade a.ini class', CUEMU, cwd=folder)


def verdict(folder):
    return (folder / "grades/grades.csv").read_text().split(",")[-1].strip().strip('"')


def stores_nothing(folder, done):
    assert done.returncode == 2, done.stderr
    return {path.name for path in (folder / "grades").rglob("*")} == {"roster.json"}


@pytest.mark.parametrize("limit", ["-v 200000", "-f 2", "-n 10"])
def test_a_limit_of_the_machine_costs_no_marks(tmp_path, limit):
    assert stores_nothing(tmp_path, grade(tmp_path, "", before=f"ulimit {limit}"))
    assert "ada: 1 of 1\n" in grade(tmp_path, "").stderr


@pytest.mark.parametrize(
    ("keys", "source", "cause"),
    [
        ("program = p\nbuild = nvcc -E ada.cu -o /dev/full", GOOD, "No space left"),
        ("program = p\nbuild = kill -KILL $$", GOOD, "Killed"),
        ("program = p\nbuild = no-such-make", GOOD, "no-such-make"),
        ("flags = --no-such-flag", GOOD, "--no-such-flag"),
        ("", "#include <csignal>\nint main() { raise(SIGKILL); }", "Killed"),
    ],
)
def test_other_failures_that_are_not_the_students(tmp_path, keys, source, cause):
    done = grade(tmp_path, keys, source)
    assert stores_nothing(tmp_path, done) and cause in done.stderr


def test_a_killed_compiler(tmp_path):
    """clang waits at the pipe until it is killed. The macro hides the pipe from cuemu-nvcc, which
    starts clang again if it suspects a precompiled header."""
    build = (
        "mkfifo h.c; nvcc -c ada.cu & exec 3>h.c;"
        " while kill -0 $!; do kill -KILL $(cat /proc/$!/task/$!/children); sleep 0.1; done 2>&-;"
        " wait $!"
    )
    done = grade(tmp_path, f"program = p\nbuild = {build}", '#define PIPE "h.c"\n#include PIPE\n')
    assert stores_nothing(tmp_path, done) and "ended by a signal: Killed" in done.stderr


def test_a_failed_regrading_leaves_no_earlier_mark_to_merge(tmp_path):
    assert grade(tmp_path, "").returncode == 0
    assert grade(tmp_path, "", GOOD + "// new\n", before="ulimit -v 200000").returncode == 2
    assert "has not been graded" in execute(CUEMU, "merge", "grades", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("keys", "source", "expected"),
    [
        ("", "#error ld: No space left on device\n", "does not build"),
        ("max_sectors_per_request = 4", "int main() { cudaFree(0); }", "no launch"),
        ("max_bank_conflicts = 0\nverify_seconds = 9", GOOD, "passed"),
        ("verify_seconds = 1", GOOD.replace("{}", "{ clock64(); }"), "not judged"),
        (
            "expected = ok",
            '#include <cstdio>\nint main() { printf("ok\\n%cno", 0); }',
            "wrong output",
        ),
    ],
)
def test_the_students_own_results(tmp_path, keys, source, expected):
    (tmp_path / "ok").write_text("ok\n")
    done = grade(tmp_path, keys, source, before="export CUDA_VISIBLE_DEVICES=")
    assert done.returncode == 0 and verdict(tmp_path) == expected, done.stderr


def test_what_nvcc_refuses(tmp_path):
    source = GOOD.replace("k() {}", "k() { __reduce_add_sync(1, 1); }")  # It needs -arch=sm_80.
    assert "ada: 1 of 1" in grade(tmp_path, "", source).stderr
    assert "[nvcc-refuses]" in (tmp_path / "grades/feedback/ada.txt").read_text()
    for build in ("", "program = p\nbuild = nvcc ada.cu -o p"):
        grade(tmp_path, f"nvcc_refuses = fail\n{build}", source)
        assert verdict(tmp_path) == "does not build"
        assert "[nvcc-refuses]" in (tmp_path / "grades/feedback/ada.txt").read_text()


def test_as_many_jobs_as_the_affinity_has_cores(tmp_path):
    """Each build notes how many threads the grader has."""
    (tmp_path / "class").mkdir()
    (tmp_path / "class/bob.cu").write_text(GOOD)
    keys = f"program = p\nbuild = ls /proc/$PPID/task | wc -l >> {tmp_path}/threads; cp /bin/true p"
    core = min(os.sched_getaffinity(0))
    grade(tmp_path, keys, before=f"taskset -pc {core} $$")
    assert (tmp_path / "threads").read_text() == "1\n1\n"
