"""Importing this package puts cuemu in the place of the GPU, for the rest of the process.

It is also an IPython extension (`%load_ext cuemu`) and a pytest plugin (`pytest -p cuemu`).
PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys
from typing import Any

from . import _callers, _findings, _packages, _runtime
from ._findings import Finding, describe, take_findings

__all__ = ["Finding", "describe", "take_findings"]

_runtime.load_stand_ins("driver")
_runtime.pass_on_to_children()
_callers.start()
_packages.watch()


def _show_findings(*_: object) -> None:
    sys.stderr.write(describe(take_findings()))


def load_ipython_extension(shell: Any) -> None:
    """Shows the findings of each cell under that cell."""
    _findings.keep_quiet()
    shell.events.register("post_run_cell", _show_findings)


def pytest_configure(config: Any) -> None:
    config.pluginmanager.import_plugin("cuemu._pytest_plugin")
