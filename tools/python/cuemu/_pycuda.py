"""Makes PyCUDA compile with cuemu-nvcc, whichever nvcc is in PATH."""

from __future__ import annotations

from typing import Any

from ._imports import wrap
from ._runtime import COMPILER, TOOLKIT, code_identity, load_stand_ins


def _compile(original: Any, **given: Any) -> Any:
    given["nvcc"] = str(COMPILER)
    if given.get("target") == "ptx" and "-rdc=true" in given["options"]:
        load_stand_ins("toolkit")
        given["options"] = [*given["options"], "-ltoir", "-o", "kernel.ptx"]
    return original(**given)


def adapt(compiler: Any) -> None:
    wrap(compiler, "compile_plain", _compile, positional=0)
    # PyCUDA's cache tells compilers apart by this text.
    compiler.get_nvcc_version = lambda _: code_identity()
    compiler.DynamicModule._locate_cuda_libdir = lambda _: (str(TOOLKIT / "lib64"), "lib%s.a")
