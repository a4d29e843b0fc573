"""Numba makes PTX of every kernel that it launches. cuemu runs the IR, and spares it that time."""

from __future__ import annotations

import re
from contextvars import ContextVar
from typing import Any

from ._imports import wrap

_is_for_launch = ContextVar("is_for_launch", default=False)


def _for_launch(original: Any, *arguments: Any, **named: Any) -> Any:
    before = _is_for_launch.set(True)
    try:
        return original(*arguments, **named)
    finally:
        _is_for_launch.reset(before)


def _assembly(original: Any, library: Any, cc: Any = None) -> Any:
    from numba.cuda import config

    if not _is_for_launch.get():
        return original(library, cc)
    if config.DUMP_ASSEMBLY:
        original(library, cc)
    return [library.get_ltoir(cc).decode().strip("\0")]


def _assembly_to_read(original: Any, library: Any, cc: Any = None) -> str:
    """Leaves out the long last line of compiler/nvvm/listing.c."""
    return re.sub(r"(?m)^// cuemu runs this IR: .*", "", original(library, cc))


def make_ptx_only_for_readers() -> None:
    from numba.cuda import codegen, dispatcher

    wrap(dispatcher._Kernel, "__init__", _for_launch)
    wrap(codegen.CUDACodeLibrary, "_link_all", _for_launch)
    wrap(codegen.CUDACodeLibrary, "get_asm_strs", _assembly)
    wrap(codegen.CUDACodeLibrary, "get_asm_str", _assembly_to_read)
