"""Fails each test whose kernels have an error. `pytest -p cuemu` loads this.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from ._findings import Finding, describe, keep_quiet, take_findings


class CuemuWarning(UserWarning):
    """Findings that are only warnings."""


def _judge() -> None:
    findings = take_findings()
    if any(finding["severity"] == "error" for finding in findings):
        pytest.fail(describe(findings).rstrip(), pytrace=False)
    if findings:
        warnings.warn(CuemuWarning(describe(findings).rstrip()), stacklevel=1)


def _judge_phase(item: Any, call: Any) -> Iterator[None]:
    """A wrong result may fail the test first. The finding that explains it is then shown too."""
    failure = pytest.CallInfo.from_call(_judge, call.when).excinfo
    if failure and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
        item.add_report_section(call.when, "cuemu", str(failure.value))
    elif failure:
        call.excinfo = failure
    yield


def _take_expected() -> Callable[[], list[Finding]]:
    """Gives a function that takes the findings so far, which then do not fail the test."""
    return take_findings


def pytest_sessionstart() -> None:
    keep_quiet()


pytest_runtest_makereport = pytest.hookimpl(hookwrapper=True, tryfirst=True)(_judge_phase)
cuemu_findings = pytest.fixture(name="cuemu_findings")(_take_expected)
