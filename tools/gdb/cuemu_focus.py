"""Which CUDA thread the debugger looks at.

A parked thread is shown without changing a register: an unwinder makes its frames the callers of
the worker's innermost frame, and a filter hides that one. So resuming is safe in any front end.
"""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cuemu_machine as machine
import gdb
import gdb.unwinder
from cuemu_machine import Thread
from gdb.FrameDecorator import FrameDecorator

# What fiber_switch leaves on a parked stack, from its top down. See emu/execute/fibers/fiber.c.
# Registers that the debugger can do without are None.
SAVED_ON_X86 = ("r15", "r14", "r13", "r12", "rbx", "rbp", "rip")
SAVED_ON_ARM = (*(f"x{number}" for number in range(19, 30)), "pc", *[None] * 8)
OWN_SOURCES = ("/emu/observe/debugger.c", "/lib/cuemu/include/", "/include/cuemu/")


@dataclass
class FrameId:
    sp: gdb.Value
    pc: gdb.Value


@dataclass
class Parked:
    thread: Thread
    worker_at: tuple[int, int]  # sp and pc
    registers: dict[str, int]


_parked: Parked | None = None


def _position(frame: Any) -> tuple[int, int]:
    return int(frame.read_register("sp")), int(frame.read_register("pc"))


def _saved_registers(thread: Thread) -> dict[str, int]:
    """By their own names, since an unwinder cannot use gdb's aliases."""
    is_arm = "aarch64" in gdb.newest_frame().architecture().name()
    names, stack = (SAVED_ON_ARM, "sp") if is_arm else (SAVED_ON_X86, "rsp")
    fiber, size = int(thread.value["fiber"]), 8 * len(names)
    saved = struct.unpack(f"<{len(names)}Q", gdb.selected_inferior().read_memory(fiber, size))
    return {name: word for name, word in zip(names, saved, strict=True) if name} | {
        stack: fiber + size
    }


class ParkedUnwinder(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __call__(self, pending: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if not _parked or _position(pending) != _parked.worker_at:
            return None
        word = pending.read_register("sp").type
        # gdb takes a caller whose frame lies below its callee's for a corrupt stack.
        below = gdb.Value(int(_parked.thread.value["fiber"]) - 16).cast(word)
        info = pending.create_unwind_info(FrameId(below, pending.read_register("pc")))
        for name, value in _parked.registers.items():
            info.add_saved_register(name, gdb.Value(value).cast(word))
        return info


def _is_shown(frame: gdb.Frame) -> bool:
    """Whether it is the focused thread's, and has source."""
    if _parked and _position(frame) == _parked.worker_at:
        return False
    table = frame.find_sal().symtab
    return bool(table and not table.filename.endswith(OWN_SOURCES[0]) and not _is_in_library(frame))


def _is_in_library(frame: gdb.Frame) -> bool:
    library = gdb.solib_name(frame.pc())
    return bool(library) and os.path.basename(library).startswith(("libc.so", "ld-linux"))


def frames() -> Iterator[gdb.Frame]:
    frame = gdb.newest_frame()
    while frame:
        if _is_shown(frame):
            yield frame
        frame = frame.older()


def user_frame() -> gdb.Frame | None:
    """The innermost frame that is in the user's own code."""
    for frame in frames():
        if not any(part in frame.find_sal().symtab.fullname() for part in OWN_SOURCES):
            return frame
    return None


@cache
def has_front_end() -> bool:
    """Whether gdb speaks its machine interface. Its Python API does not tell."""
    command = Path("/proc/self/cmdline").read_bytes().split(b"\0--args\0")[0]
    return bool(re.search(rb"\0--?i(nterpreter)?[=\0]mi", command))


class WithFullPath(FrameDecorator):  # type: ignore[misc]
    """Filtered frames lack the field from which a front end would take it."""

    def filename(self) -> str | None:
        table = self.inferior_frame().find_sal().symtab
        return str(table.fullname()) if table else None


class DeviceFrames:
    """Keeps the machine's own frames out of the backtraces of CUDA threads."""

    name, priority, enabled = "cuemu", 100, True

    def filter(self, decorators: Iterator[Any]) -> Iterator[Any]:
        if has_front_end():
            decorators = map(WithFullPath, decorators)
        at_finding = gdb.newest_frame().name() == "cuemu_stop_at_finding"
        if not (focused() or at_finding) or not user_frame():
            return decorators
        return (each for each in decorators if _is_shown(each.inferior_frame()))


def focused() -> Thread | None:
    """None while a host thread is selected."""
    worker = machine.worker()
    if not worker or worker != gdb.selected_thread():
        return None
    return _parked.thread if _parked else machine.running_thread()


def current() -> Thread:
    """The thread that commands are about, even while a host thread is selected."""
    thread = focused() or machine.running_thread() or machine.first_parked_thread()
    if not thread:
        raise gdb.GdbError("No CUDA thread is running; stop in a kernel first.")
    return thread


def has_variables() -> bool:
    """Whether the program was built with -G."""
    return gdb.lookup_static_symbol("threadIdx") is not None


def is_parked() -> bool:
    return _parked is not None


def _pack(dim: machine.Dim) -> bytes:
    return struct.pack("<3I", *dim)


def _point_variables_at(thread: Thread) -> None:
    records, block = machine.records(), thread.block
    view = records["focus"]
    machine.store(view["thread"], thread.address)
    machine.store(view["shared"], block.segment)
    machine.store(view["block_index"], _pack(block.index))
    machine.store(view["block_dim"], _pack(block.grid.block_dim))
    machine.store(view["grid_dim"], _pack(block.grid.grid_dim))
    machine.store(records["view"], int(view.address))


_restore_view: tuple[int, bytes] | None = None


def _forget(_event: object = None) -> None:
    global _parked, _restore_view
    _parked, _restore_view = None, None


def release(_event: object = None) -> None:
    """Goes back to the running thread. The program may be running already."""
    restore = _restore_view
    _forget()
    if restore:
        gdb.selected_inferior().write_memory(*restore)


def look_at(thread: Thread) -> None:
    """It has to have started, and not to have exited."""
    global _parked, _restore_view
    release()
    if worker := machine.worker():
        worker.switch()
    gdb.invalidate_cached_frames()
    if thread.state() != machine.RUNNING:
        records = machine.records()
        _restore_view = int(records["view"].address), struct.pack("<Q", int(records["now"]))
        _parked = Parked(thread, _position(gdb.newest_frame()), _saved_registers(thread))
        _point_variables_at(thread)
        gdb.invalidate_cached_frames()
    if frame := user_frame():
        frame.select()


def install() -> None:
    gdb.unwinder.register_unwinder(None, ParkedUnwinder("cuemu"), replace=True)
    gdb.frame_filters[DeviceFrames.name] = DeviceFrames()
    gdb.events.cont.connect(release)
    gdb.events.exited.connect(_forget)
