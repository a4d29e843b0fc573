"""Programs that carry their own expectations; tests/cases/README.md describes them."""

import re
import shlex
import zlib
from pathlib import Path

import pytest
from harness import FINDINGS_STATUS, NVCC, build, execute

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.cu"))
MARKER = re.compile(r"// <([-~]) (.*)$")


def header(text, key):
    line = re.search(rf"^// {key}:(.*)", text, re.MULTILINE)
    return shlex.split(line[1]) if line else []


def marked(text, signs="-~"):
    return {
        (kind, number)
        for number, line in enumerate(text.splitlines(), 1)
        if (marker := MARKER.search(line)) and marker[1] in signs
        for kind in marker[2].split()
    }


def skip_without_headers(text, folder):
    for name in header(text, "needs"):
        (folder / "probe.cu").write_text(f"#include <{name}>\n")
        if execute(NVCC, "-E", "probe.cu", "-o", "probe.ii", cwd=folder).returncode:
            pytest.skip(f"needs <{name}>, from the CUDA Toolkit or CCCL")


def judge(case, program, options):
    text = case.read_text()
    wanted = marked(text)
    run = program.run(*header(text, "options"), *options)
    context = f"{' '.join(options)}\n{run.stderr}"
    assert marked(text, "-") <= run.lines(), context
    assert wanted <= run.lines() | run.lines("warning"), context
    assert run.kinds() <= {kind for kind, _ in wanted} | set(header(text, "may")), context
    assert run.status == (FINDINGS_STATUS if run.kinds() else 0), context
    mistakes = [finding for finding in run.report["findings"] if not finding["follows"]]
    assert set(header(text, "cause")) <= {finding["cause"] for finding in mistakes}, context
    for count in header(text, "errors"):
        assert sum(finding["severity"] == "error" for finding in mistakes) == int(count), context
    if not options:
        for sentence in re.findall(r"^// says: (.*)", text, re.MULTILINE):
            assert sentence in run.stderr, context
    if not wanted:
        assert run.stdout == case.with_suffix(".out").read_text(), context


def builds():
    for case in CASES:
        name = f"{case.parent.name}/{case.stem}"
        text = case.read_text()
        marks = [pytest.mark.slow] if header(text, "slow") == ["yes"] else []
        yield pytest.param(case, [], id=name, marks=marks)
        # A fixed third of them, to keep the suite short.
        if zlib.crc32(name.encode()) % 3 == 0 and not header(text, "needs"):
            is_slow = case.parent.name != "checks"
            yield pytest.param(case, ["-G"], id=f"{name}-G", marks=[pytest.mark.slow] * is_slow)


@pytest.mark.parametrize(("case", "flags"), list(builds()))
def test_case(case, flags, tmp_path):
    text = case.read_text()
    skip_without_headers(text, tmp_path)
    # A faulty case never runs with --fast, so it is built as `cuemu run` would build it.
    engines = ["--cuemu-engines=checked"] if marked(text) else []
    program = build(tmp_path, case, "-arch=sm_90", *engines, *header(text, "flags"), *flags)
    judge(case, program, [])
    for seed in () if header(text, "seeds") == ["no"] else (1, 2, 3):
        judge(case, program, ["--schedule=random", f"--seed={seed}"])
    if not marked(text):
        judge(case, program, ["--fast"])
