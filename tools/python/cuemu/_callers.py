"""Finds the user's line behind a launch, a copy or an allocation. See runtime/python/callers.c."""

from __future__ import annotations

import atexit
import functools
import io
import itertools
import linecache
import os
import sys
from collections.abc import Iterable
from ctypes import c_char_p, c_uint32, c_void_p, py_object
from types import CodeType, FrameType

from ._runtime import function

_new_file = function("cuemu_python_file", c_void_p, c_char_p, c_char_p, c_char_p)
_new_site = function("cuemu_python_site", c_void_p, c_void_p, c_char_p, c_uint32, c_uint32)
_LIBRARY_FOLDERS = tuple(os.path.dirname(path) + os.sep for path in (os.__file__, __file__))
_UNKNOWN_SITE: int = _new_site(None, b"", 0, 0)


def source_text(path: str) -> str:
    """The text of a file or of a notebook's cell; empty if Python does not have it."""
    return "".join(linecache.getlines(path))


def shown_name(path: str) -> str:
    """A file below the current folder is named from there."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def column_at(code: CodeType, offset: int) -> int:
    """Of the instruction at that offset, counted from 1. Before Python 3.11 it is unknown, and 0."""
    positions: Iterable[tuple[int | None, ...]] = getattr(code, "co_positions", list)()
    column = next(itertools.islice(positions, max(offset, 0) // 2, None), (None,) * 4)[2]
    return 0 if column is None else int(column) + 1


@functools.cache
def _is_library(path: str) -> bool:
    return path.startswith((*_LIBRARY_FOLDERS, "<frozen ")) or "-packages/" in path


@functools.cache
def _file(path: str, text: str) -> int:
    names = os.fsencode(shown_name(path)), os.fsencode(os.path.abspath(path))
    return int(_new_file(*names, text.encode(errors="replace")))


# Code objects from different files can be equal, so the path is part of the key.
@functools.cache
def _site(path: str, code: CodeType, offset: int, line: int) -> int:
    file = _file(path, source_text(path))
    return int(_new_site(file, code.co_name.encode(), line, column_at(code, offset)))


def _locate() -> int:
    frame: FrameType | None = sys._getframe()
    while frame and _is_library(frame.f_code.co_filename):
        frame = frame.f_back
    if not frame:
        return _UNKNOWN_SITE
    return _site(frame.f_code.co_filename, frame.f_code, frame.f_lasti, frame.f_lineno or 0)


def start() -> None:
    function("cuemu_python_start", None, py_object)(_locate)
    atexit.register(function("cuemu_python_stop", None))
    # What the script prints has to keep its place among findings and the output of kernels.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
