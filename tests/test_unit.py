"""The Criterion tests in tests/unit, which call cuemu's parts directly."""

import re

import pytest
from harness import BUILD, ROOT, execute

UNIT_TESTS = BUILD / "tests" / "unit-tests"


@pytest.mark.skipif(
    not UNIT_TESTS.exists(), reason="needs Criterion (libcriterion-dev) in the build"
)
def test_every_unit_test_passes(tmp_path):
    sources = "".join(path.read_text() for path in (ROOT / "tests" / "unit").glob("*.c"))
    written = len(re.findall(r"^Test\(", sources, re.MULTILINE))
    done = execute(UNIT_TESTS, "--color=never", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"Passing: (\d+)", done.stderr)[1]) >= written, done.stderr
