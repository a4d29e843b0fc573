"""Findings as data, for whoever shows or judges them itself."""

from __future__ import annotations

import json
import threading
from ctypes import c_char_p
from typing import Any

from ._runtime import function

Finding = dict[str, Any]

_take = function("cuemu_python_take_findings", c_char_p)
_describe = function("cuemu_python_describe", c_char_p, c_char_p)
keep_quiet = function("cuemu_python_keep_quiet", None)
_lock = threading.Lock()


def take_findings() -> list[Finding]:
    """Waits for the device, and returns what was found, or found again, since the last call.

    Each finding is as in the JSON report. What is taken is the caller's to judge, and no longer
    makes the process exit with status 66.
    """
    with _lock:
        findings: list[Finding] = json.loads(_take())
    return findings


def describe(findings: list[Finding]) -> str:
    """The text that cuemu would have printed."""
    with _lock:
        text: bytes = _describe(json.dumps(findings).encode())
    return text.decode(errors="replace")
