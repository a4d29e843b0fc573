"""Where cuemu is installed, and its runtime in this process."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path
from typing import Any

# This file is lib/cuemu/python/cuemu/_runtime.py. In a build tree that path has a link in it.
SUPPORT = Path(os.path.abspath(__file__)).parents[2]
TOOLKIT = SUPPORT / "toolkit"
COMPILER = SUPPORT.parents[1] / "bin" / "cuemu-nvcc"

if not (SUPPORT / "libcuemu.so").exists():
    raise ImportError("this copy of cuemu is not built; 'cuemu env' names the one to import")
library = ctypes.CDLL(str(SUPPORT / "libcuemu.so"), ctypes.RTLD_GLOBAL)


def function(name: str, result: Any, *parameters: Any) -> Any:
    """A function of the runtime, with its C types."""
    return ctypes.CFUNCTYPE(result, *parameters)((name, library))


def load_stand_ins(group: str) -> None:
    """Loads libraries that have the names of NVIDIA's. Whoever asks for a name then gets ours."""
    for path in sorted((SUPPORT / "stand-ins" / group).iterdir()):
        ours = ctypes.CDLL(str(path))
        if ctypes.CDLL(path.name, os.RTLD_NOLOAD)._handle != ours._handle:
            raise ImportError(
                f"NVIDIA's {path.name} is loaded already; start Python again, import cuemu "
                "before any package that uses CUDA, and use only a CPU build of PyTorch"
            )


def code_identity() -> str:
    """For the keys of other packages' caches. Our code is for one build and one processor."""
    built = COMPILER.stat().st_mtime_ns
    return f"cuemu {built} {os.uname().nodename} {os.environ.get('CUEMU_CPU')}"


def pass_on_to_children() -> None:
    """A Python that this one starts would otherwise find no GPU, or use one without checks."""
    ours = [str(SUPPORT / "python" / "startup"), str(SUPPORT / "python")]
    others = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(ours + others))
