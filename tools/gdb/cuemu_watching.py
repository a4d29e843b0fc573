"""Watchpoints that were set in a kernel."""

from __future__ import annotations

import cuemu_focus as focus
import cuemu_machine as machine
import gdb

WATCHPOINTS = (
    gdb.BP_WATCHPOINT,
    gdb.BP_HARDWARE_WATCHPOINT,
    gdb.BP_READ_WATCHPOINT,
    gdb.BP_ACCESS_WATCHPOINT,
)
IN_THREAD = "$_in_cuda_thread()"

_in_kernels: list[gdb.Breakpoint] = []
_on_shared: list[gdb.Breakpoint] = []


class InCudaThread(gdb.Function):  # type: ignore[misc]
    """Whether a CUDA thread is running. Between blocks, none is."""

    def invoke(self) -> bool:
        return machine.running_thread() is not None


def _is_on_shared(point: gdb.Breakpoint, block: machine.Block) -> bool:
    address = gdb.parse_and_eval(point.expression.removeprefix("-location ")).address
    launch = block.grid.launch
    size = int(launch["kernel"]["dynamic_offset"]) + int(launch["dynamic_shared"])
    return address is not None and 0 <= int(address) - block.segment < size


def _on_created(point: gdb.Breakpoint) -> None:
    if point.type in WATCHPOINTS and (thread := focus.focused()):
        _in_kernels.append(point)
        if _is_on_shared(point, thread.block):
            _on_shared.append(point)


def _on_resume(_event: object) -> None:
    """Filling the next block's memory is no change that the program made."""
    for point in _on_shared:
        if point.is_valid() and not (own := point.condition or "").startswith(IN_THREAD):
            point.condition = IN_THREAD + (f" && ({own})" if own else "")


def _on_exit(_event: object) -> None:
    """At the next start their addresses could not be computed, and gdb 13 would abort."""
    _on_shared.clear()
    while _in_kernels:
        if (point := _in_kernels.pop()).is_valid():
            print(f"Watchpoint {point.number} deleted because its kernel is gone.")
            point.delete()


def install() -> None:
    InCudaThread("_in_cuda_thread")
    gdb.events.breakpoint_created.connect(_on_created)
    gdb.events.cont.connect(_on_resume)
    gdb.events.exited.connect(_on_exit)
