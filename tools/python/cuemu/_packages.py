"""The one table of what cuemu does about other packages."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType

from ._imports import Hook, on_import
from ._runtime import load_stand_ins


def _adapter(name: str) -> Hook:
    """Calls `adapt` of our module of that name, which costs nothing until then."""

    def adapt(module: ModuleType) -> None:
        importlib.import_module(name, __package__).adapt(module)

    return Hook(after=adapt)


def _refusal(message: str) -> Hook:
    """An ImportError lets a package for which this one is optional go on without it."""

    def refuse() -> None:
        raise ImportError(f"cuemu does not support {message}")

    return Hook(before=refuse)


_HOOKS = {
    "cuda.bindings": Hook(before=functools.partial(load_stand_ins, "toolkit")),
    "numba.cuda": _adapter("._numba"),
    "pycuda.compiler": _adapter("._pycuda"),
    "torch": _adapter("._torch"),
    "torch.utils.cpp_extension": _adapter("._torch.extensions"),
    "cupy": _refusal(
        "CuPy, which has NVIDIA's runtime built in; keep the arrays in NumPy, and launch the "
        "kernel with Numba, cuda.core or PyCUDA"
    ),
    "triton": _refusal(
        "Triton, whose kernels are not CUDA; TRITON_INTERPRET=1 runs them on a CPU, without cuemu"
    ),
}


def watch() -> None:
    for name, hook in _HOOKS.items():
        on_import(name, hook)
