"""The cases of Thrust and CUB that take too long to compile for every run of the suite."""

from pathlib import Path

import pytest
import test_cases

SLOW = sorted((Path(__file__).parent / "cases" / "libraries" / "slow").glob("*.cu"))


@pytest.mark.slow
@pytest.mark.parametrize("case", SLOW, ids=lambda case: case.stem)
def test_slow_case(case, tmp_path):
    test_cases.test_case(case, [], tmp_path)
