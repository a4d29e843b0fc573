"""The wheel's commands. This becomes _cuemu/__init__.py, beside bin/ and lib/."""

import os
import signal
import sys
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these signals, and the user's program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "bin", name)
    os.execv(program, [program, *sys.argv[1:]])


def run_cuemu() -> NoReturn:
    _become("cuemu")


def run_nvcc() -> NoReturn:
    _become("cuemu-nvcc")
