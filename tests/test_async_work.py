"""The warnings about asynchronous work. test_cases.py judges the errors of the same programs."""

from pathlib import Path

import pytest
from harness import build


@pytest.mark.parametrize("name", ["async_work_bug.cu", "async_work_ok.cu"])
def test_exactly_the_marked_lines_are_warned_of(name, tmp_path):
    case = Path(__file__).parent / "cases" / "checks" / name
    lines = enumerate(case.read_text().splitlines(), 1)
    wanted = {(line.split()[-1], number) for number, line in lines if "// <~" in line}
    program = build(tmp_path, case, "-arch=sm_90a", "-G")
    for options in ([], ["--schedule=random"], ["--schedule=lockstep"]):
        run = program.run("--disable=leak", *options)
        assert run.lines("warning") == wanted, run.stderr
        assert not wanted & run.lines(), run.stderr
        assert wanted or run.status == 0, run.stderr
