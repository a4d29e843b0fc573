"""Grading a class, whole and in shards."""

import csv
import json
import os
import random
from xml.etree import ElementTree

import pytest
from harness import CUEMU, ROOT, execute

EXAMPLE = ROOT / "samples/grading"
# CUEMU_TEST_CLASS=200 tries a whole year's worth.
CLASS_SIZE = int(os.environ.get("CUEMU_TEST_CLASS", "0"))
GOOD = (EXAMPLE / "submissions/padded.cu").read_text()


def in_host_code(statement):
    return GOOD + f"#include <unistd.h>\nstatic int early = [] {{ {statement}; return 0; }}();\n"


SUBMISSIONS = {
    "passed": GOOD,
    "faults": GOOD.replace("__syncthreads();", ""),
    "wrong output": GOOD.replace("= tile[", "= 1 + tile["),
    "bank conflicts": GOOD.replace("[33]", "[32]"),
    "does not build": GOOD + "</failure> \x01 &",
    "crash": in_host_code("abort()"),
    "out of time": in_host_code("for (volatile int i = 0;;) i = i + 1"),
    "out of memory": in_host_code("for (;;) memset(malloc(1 << 20), 1, 1 << 20)"),
    "too much output": in_host_code('for (;;) puts("again")'),
}
NAMES = ["Zoë Ñandú", "=cmd()", "-o x", 'O"Brien, <b>', "$(touch x)", "@a", "+1", "李雷", "z"]


def make_class(folder):
    """Returns each student's verdict."""
    verdicts = dict(zip(NAMES, SUBMISSIONS, strict=True))
    chooser = random.Random(1)
    for number in range(CLASS_SIZE - len(verdicts)):
        verdicts[f"student {number}"] = chooser.choice(["passed"] * 6 + list(SUBMISSIONS))
    for number, (name, verdict) in enumerate(verdicts.items()):
        path = folder / name / "my work.cu" if number % 2 else folder / f"{name}.cu"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// {number}\n{SUBMISSIONS[verdict]}")
    return verdicts


def make_assignment(folder, old="", new="", encoding="utf-8"):
    for name in ("main.cu", "transposed.txt"):
        (folder / name).write_bytes((EXAMPLE / name).read_bytes())
    text = (
        (EXAMPLE / "assignment.ini")
        .read_text()
        .replace("seconds = 10", "seconds = 2\nmemory_mb = 300")
    )
    (folder / "a.ini").write_bytes(text.replace(old, new).replace("\n", "\r\n").encode(encoding))


def grade(folder, *options):
    return execute(CUEMU, "grade", "a.ini", "class", *options, cwd=folder)


def test_a_class_whole_and_in_shards(tmp_path):
    verdicts = make_class(tmp_path / "class")
    make_assignment(tmp_path, encoding="utf-16")
    assert grade(tmp_path, "-o", "whole").returncode == 0
    whole = tmp_path / "whole"

    rows = list(csv.reader((whole / "grades.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["student", "score", "max_score", "correct", "no bank conflicts"]
    assert not any(row[0][0] in "=+-@" for row in rows)
    assert {row[0].removeprefix("'"): row[4] for row in rows[1:]} == verdicts
    for name, verdict in verdicts.items():
        score = json.loads((whole / "gradescope" / name / "results.json").read_text())["score"]
        assert score == {"passed": 10, "bank conflicts": 8}.get(verdict, 0)
    feedback = (whole / "feedback/=cmd().txt").read_text()
    assert "\ncause: " in feedback and "help:" not in feedback
    suites = ElementTree.parse(whole / "junit.xml").getroot()
    assert {s.get("name") for s in suites if s.get("failures") == "0"} == {
        n for n, v in verdicts.items() if v == "passed"
    }
    assert "%3Dcmd%28%29/my%20work.cu" in (whole / "findings.sarif").read_text()

    for shard in "1234":
        if shard == "4":
            early = execute(CUEMU, "merge", "-o", "joined", *"123", cwd=tmp_path)
            assert early.returncode == 2 and "has not been graded" in early.stderr
        assert grade(tmp_path, "-o", shard, f"--shard={shard}/4").returncode == 0
    assert execute(CUEMU, "merge", "-o", "joined", *"1234", cwd=tmp_path).returncode == 0
    for name in ("grades.csv", "junit.xml", "findings.sarif"):
        assert (tmp_path / "joined" / name).read_bytes() == (whole / name).read_bytes()

    # Only what is missing or has changed is graded again.
    (whole / "results/Zoë Ñandú.json").unlink()
    (tmp_path / "class/z.cu").write_text(GOOD)
    fresh = [
        line
        for line in grade(tmp_path, "-o", "whole").stderr.splitlines()[:-1]
        if "graded before" not in line
    ]
    assert sorted(fresh) == ["Zoë Ñandú: 10 of 10", "z: 10 of 10"]


def test_feedback_names_the_cause(tmp_path):
    files = {
        "direct.cu": "__global__ void transpose(const int *in, int *out) {"
        " out[32 * threadIdx.y + threadIdx.x] = in[32 * threadIdx.x + threadIdx.y]; }",
        "racy.cu": SUBMISSIONS["faults"],
        "own main/main.cu": GOOD,
        "packed.zip": "PK",
    }
    for name, text in files.items():
        (tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "class" / name).write_text(text)
    make_assignment(tmp_path)
    assert "0 of 4 submissions" in grade(tmp_path).stderr
    feedback = {path.stem: path.read_text() for path in (tmp_path / "grades/feedback").iterdir()}
    assert "uncoalesced" in feedback["direct"] and "32.0 sectors" in feedback["direct"]
    assert "See 'correct'" in feedback["racy"]
    assert "\ncause: " in feedback["racy"] and "help:" not in feedback["racy"]
    assert "__syncthreads" not in "".join(
        path.read_text() for path in (tmp_path / "grades").rglob("*") if path.is_file()
    )
    assert "'main.cu' was replaced" in feedback["own main"]
    assert "'packed.zip' is not among them" in feedback["packed.zip"]


def test_a_build_command_finds_nvcc(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/one.cu").write_text(GOOD)
    make_assignment(tmp_path, "provided =", "build = nvcc *.cu -o app\nprogram = app\nprovided =")
    assert "one: 10 of 10" in grade(tmp_path).stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("points = 8", "pionts = 8", "no key called 'pionts'"),
        ("points = 8", "points = 8,5", "takes a number"),
        ("points = 8", "points = 8\npoints = 9", "twice"),
        ("= transposed.txt", "= gone.txt", "no 'gone.txt'"),
        ("points = 8", "recording = main.cu", "main.cu' is not a cuemu recording"),
        (
            "[test no bank conflicts]",
            "[test  correct ]",
            "the section [test  correct ] appears twice",
        ),
        ("= transposed.txt", "=", "'expected' in [assignment] is empty"),
        ("= transposed.txt", "= /dev/null", "'expected' file of [test correct] is empty"),
        ("max_bank_conflicts = 0", "max_bank_conflicts =", "is empty"),
        ("format = 1", "nvcc_refuses = yes", "takes 'warn' or 'fail'"),
        ("format = 1", "format = 2", "newer cuemu"),
        ("[test correct]", "[correct]", "[correct] is neither"),
    ],
)
def test_bad_assignment(tmp_path, old, new, complaint):
    make_assignment(tmp_path, old, new)
    done = grade(tmp_path)
    assert done.returncode == 2 and complaint in done.stderr
