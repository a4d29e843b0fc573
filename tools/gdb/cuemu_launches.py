"""`set cuda break_on_launch`: stopping in the first thread of each launch."""

from __future__ import annotations

from contextlib import suppress

import cuemu_focus as focus
import cuemu_machine as machine
import gdb

STOP = "cuemu_stop_at_launch"


def _entry_of(kernel: gdb.Value) -> str:
    """Without -G, the kernel is inlined into the function that calls it."""
    if focus.has_variables():
        with suppress(gdb.error):
            gdb.decode_line(symbol := machine.text(kernel["symbol"]))
            return symbol
    return f"*{int(kernel['checked'])}"


class LaunchWatch(gdb.Breakpoint):  # type: ignore[misc]
    """A breakpoint that stayed on each kernel would cost every thread a stop."""

    def stop(self) -> bool:
        kernel = machine.records()["starting"]["launch"]["kernel"]
        if BreakOnLaunch.wanted == "all" or not int(kernel["is_library"]):
            gdb.Breakpoint(_entry_of(kernel), internal=True, temporary=True)
        return False


class BreakOnLaunch(gdb.Parameter):  # type: ignore[misc]
    """With "application", gdb stops at the start of each launch of one of your kernels.
    With "all", it also stops in the kernels of libraries such as Thrust."""

    set_doc = "Set whether to stop at the start of each kernel launch."
    show_doc = "Show whether to stop at the start of each kernel launch."
    wanted = "none"
    watch: LaunchWatch | None = None

    def get_set_string(self) -> str:
        BreakOnLaunch.wanted = self.value
        _place_watch()
        return ""

    def get_show_string(self, value: str) -> str:
        return f"Break on every kernel launch is set to '{value}'."


def _place_watch(_event: object = None) -> None:
    is_wanted = BreakOnLaunch.wanted != "none"
    if is_wanted and not BreakOnLaunch.watch and gdb.lookup_global_symbol(STOP):
        BreakOnLaunch.watch = LaunchWatch(STOP, internal=True)
    if BreakOnLaunch.watch:
        BreakOnLaunch.watch.enabled = is_wanted


class Settings(gdb.Command):  # type: ignore[misc]
    """Settings for CUDA."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        raise gdb.GdbError("The only CUDA setting is break_on_launch: none, application or all.")


def install() -> None:
    for verb in ("set", "show"):
        Settings(f"{verb} cuda", gdb.COMMAND_SUPPORT, prefix=True)
    choices = ["none", "application", "all"]
    BreakOnLaunch("cuda break_on_launch", gdb.COMMAND_BREAKPOINTS, gdb.PARAM_ENUM, choices)
    gdb.events.new_objfile.connect(_place_watch)
