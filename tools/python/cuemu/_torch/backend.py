"""Builds pytorch/backend/ for the PyTorch that is in use, once, and loads it."""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from .._runtime import COMPILER, SUPPORT, function

HEADERS = SUPPORT / "pytorch" / "include"
_SOURCES = SUPPORT / "pytorch" / "backend"


def cache_folder() -> Path:
    """Ours is inside the one of the `cuemu` command, which also makes sure that it is private."""
    asked = subprocess.run(
        [COMPILER, "--cuemu-cache-folder"],
        capture_output=True,
        check=False,
    )
    if asked.returncode:
        raise ImportError(os.fsdecode(asked.stderr).strip())
    folder = Path(os.fsdecode(asked.stdout).removesuffix("\n"), "pytorch")
    folder.mkdir(exist_ok=True)
    return folder


def check(status: int) -> None:
    """As C10_CUDA_CHECK."""
    if status:
        function("cudaGetLastError", None)()
        reason = function("cudaGetErrorString", ctypes.c_char_p, ctypes.c_int)(status)
        raise RuntimeError(f"CUDA error: {reason.decode()}")


def engines() -> bytes | None:
    name: bytes | None = function("cuemu_python_engines", ctypes.c_char_p)()
    return name


def _flags(torch: Any) -> list[str]:
    package = Path(torch.__file__).parent
    # conda keeps the headers in the environment's folder, which the libraries' links lead to.
    prefix = (package / "lib" / "libc10.so").resolve().parents[1]
    folders = HEADERS, SUPPORT / "include", package / "include", prefix / "include"
    return [
        *("-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", "-DNDEBUG", "-w"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(f"-I{folder}" for folder in folders),
        str(_SOURCES / "backend.cpp"),
        *(f"-L{package / 'lib'}", "-lc10", "-ltorch_cpu"),
    ]


def _identity(torch: Any) -> str:
    """The runtime's functions are found in the process, so any copy of cuemu can use the result."""
    library = Path(torch.__file__).with_name("lib").joinpath("libtorch_cpu.so").resolve()
    status = library.stat()
    digest = hashlib.sha256(repr((library, status.st_size, status.st_mtime_ns)).encode())
    sources = *_SOURCES.iterdir(), *HEADERS.glob("c10/*/*"), SUPPORT / "include/cuemu/tensors.h"
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:32]


def _build(torch: Any, library: Path) -> None:
    if sys.stderr and sys.stderr.isatty():
        print("cuemu: preparing for this PyTorch, which is done only once", file=sys.stderr)
    draft = library.with_suffix(".draft")
    command = [*shlex.split(os.environ.get("CXX") or "c++"), *_flags(torch), "-o", str(draft)]
    try:
        subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise ImportError(
            f"cuemu cannot build its backend for PyTorch {torch.__version__}, which needs g++:\n"
            f"{getattr(error, 'stderr', error)}"
        ) from None
    draft.replace(library)


def start(torch: Any) -> ctypes.CDLL:
    library = cache_folder() / f"backend-{_identity(torch)}.so"
    with library.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not library.exists():
            _build(torch, library)
    backend = ctypes.CDLL(str(library))
    backend.cuemu_torch_start()
    return backend
