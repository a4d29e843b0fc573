"""The cases of Thrust and CUB that take too long to compile for every run of the suite."""

import os
from pathlib import Path

import pytest
import test_cases

SLOW = sorted((Path(__file__).parent / "cases" / "libraries" / "slow").glob("*.cu"))


@pytest.mark.skipif(not os.environ.get("CUEMU_SLOW_TESTS"), reason="set CUEMU_SLOW_TESTS=1 to run")
@pytest.mark.parametrize("case", SLOW, ids=lambda case: case.stem)
def test_slow_case(case, tmp_path):
    test_cases.test_case(case, [], tmp_path)
