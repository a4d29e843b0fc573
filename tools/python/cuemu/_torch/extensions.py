"""Has torch.utils.cpp_extension build with cuemu-nvcc."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any

from .._imports import wrap
from .._runtime import SUPPORT, TOOLKIT, code_identity
from . import obstacle
from .backend import HEADERS, engines

_CUDA_SYMBOL = re.compile(r"undefined symbol: _ZN\w*?(2at|3c10)\w*?(4cuda|CUDA)")


def _include_paths(original: Any, *arguments: Any, **named: Any) -> list[str]:
    return [str(HEADERS), str(SUPPORT / "include"), *original(*arguments, **named)]


def _build_directory(original: Any, name: str, verbose: bool) -> Any:
    """Keeps a build for cuemu apart from one for a GPU."""
    return original(os.path.join("cuemu", name), verbose)


def _with_system_folders(flags: list[str], folders: list[str]) -> list[str]:
    """setuptools names PyTorch's folders with -I, and only the system's headers are precompiled."""
    changes = {shlex.quote(f"-I{path}"): f"-isystem {shlex.quote(path)}" for path in folders}
    changes |= {f"-I{path}": f"-isystem {shlex.quote(path)}" for path in folders}
    return [changes.get(flag, flag) for flag in flags]


def _own_flags(is_for_this_run: bool) -> list[str]:
    """Ninja builds anew when a command changes, so one of these changes with cuemu."""
    built = hashlib.sha256(code_identity().encode()).hexdigest()[:16]
    wanted = engines() if is_for_this_run else None
    return [
        f"-DBUILT_BY_CUEMU={built}",
        *([f"--cuemu-engines={wanted.decode()}"] if wanted else []),
    ]


def _edit_rules(text: str, has_openmp: bool) -> str:
    """A CPU build of PyTorch does not track the headers of a .cu file. C++ files go to cuemu-nvcc
    too, which precompiles PyTorch's headers, and checks what their code does with device memory."""
    # Neither PYTORCH_NVCC nor a compiler cache, which would preprocess all of PyTorch's headers.
    nvcc = shlex.quote(str(TOOLKIT / "bin" / "nvcc")).replace("$", "$$")
    text = re.sub(r"(?m)^nvcc = .*", lambda _: f"nvcc = {nvcc}", text)
    tracking = "  depfile = $out.d\n  deps = gcc\n  command = $nvcc -MMD -MF $out.d "
    text = re.sub(r"(?<=rule cuda_compile\n)  command = \$nvcc ", tracking, text)
    if has_openmp:
        return text
    text = re.sub(r"(?m)^(cflags =.*?) -B \S+", r"\1", text)
    return text.replace("$cxx -MMD", "$nvcc --forward-unknown-to-host-compiler $cuemu_flags -MMD")


def _write_ninja_file(original: Any, **given: Any) -> None:
    if not given["with_cuda"]:
        original(**given)
        return
    folders = sys.modules[original.__module__].include_paths("cuda")
    for name in "cflags", "cuda_cflags":
        given[name] = _with_system_folders(given[name], [*folders, sysconfig.get_path("include")])
    own = _own_flags(is_for_this_run=given["library_target"] is not None)
    # The host code of a .cu file is mostly bindings, which take long to optimise and gain nothing.
    given["cuda_post_cflags"] = [*(given["cuda_post_cflags"] or []), *own, "-O0"]
    original(**given)
    path = Path(given["path"])
    has_openmp = "-fopenmp" in given["cflags"] + (given["post_cflags"] or [])
    path.write_text(f"cuemu_flags = {own[0]}\n" + _edit_rules(path.read_text(), has_openmp))


def _import_module(original: Any, *arguments: Any, **named: Any) -> Any:
    try:
        return original(*arguments, **named)
    except (ImportError, OSError) as error:
        if not _CUDA_SYMBOL.search(str(error)):
            raise
        raise ImportError(
            f"this extension calls into PyTorch's CUDA libraries, which cuemu does not support: {error}"
        ) from None


def adapt(extensions: Any) -> None:
    if reason := obstacle(sys.modules["torch"]):

        def refuse(*_: object) -> None:
            raise RuntimeError(reason)

        extensions._join_cuda_home = refuse
        return
    extensions.CUDA_HOME = str(TOOLKIT)
    wrap(extensions, "include_paths", _include_paths)
    wrap(extensions, "_get_build_directory", _build_directory)
    wrap(extensions, "_write_ninja_file", _write_ninja_file, positional=0)
    wrap(extensions, "_import_module_from_library", _import_module)
