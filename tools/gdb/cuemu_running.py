"""Stopping, stepping within one CUDA thread, and the `cuda` command that moves to another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

import cuemu_focus as focus
import cuemu_machine as machine
import gdb
from cuemu_machine import WARP_SIZE, Dim, Grid, Thread

STEPPING = ("next", "step", "finish", "until", "advance", "nexti", "stepi")
USAGE = "Say, for example, 'cuda block 1 thread 3', 'cuda thread (0,1,0)' or 'cuda warp 1 lane 0'."
NO_VARIABLES = (
    "[Not built as CUDA C++ with -g -G: 'print' does not know threadIdx or shared memory here, "
    "but 'info cuda' does]"
)


class Session:
    finding: gdb.Breakpoint | None = None
    announced = ""
    warned = False
    place: tuple[int, int] | None = None  # the last address and line seen in a kernel
    travelling = False  # the stops on the way to a thread are not the user's
    conditions: ClassVar[list[tuple[gdb.Breakpoint, str | None]]] = []


def _hidden_breakpoint(place: str, condition: str | None = None) -> gdb.Breakpoint:
    point = gdb.Breakpoint(place, internal=True)
    point.silent = True
    point.condition = condition
    return point


def _is_running(thread: Thread) -> str:
    """As a condition that needs no names, which the user's own might hide."""
    return (
        f"*(unsigned long *){int(machine.records()['now']['thread'].address)} == {thread.address}"
    )


def _users_breakpoints() -> list[gdb.Breakpoint]:
    return [point for point in gdb.breakpoints() if point.visible and point.enabled]


# ---- Stops ----


def _announce(thread: Thread | None) -> None:
    if thread and str(thread) != Session.announced:
        print(f"[Switching focus to CUDA {thread}]")
    Session.announced = str(thread)


def _note_place() -> None:
    if focus.focused() and (frame := focus.user_frame()):
        Session.place = frame.pc(), frame.find_sal().line


def _show_finding() -> None:
    records = machine.records()
    finding = records["finding"]
    message, kind = machine.text(finding["message"]), machine.text(records["finding_kind"])
    print(f"\ncuemu: error: {message} [{kind}]")
    if explanation := machine.text(finding["explanation"]):
        print(f"cause: {explanation}")
    for at in range(int(finding["place_count"])):
        place = finding["places"][at]
        label = machine.text(place["label"]) or machine.text(place["note"])
        if int(place["frame_count"]) and int((site := place["frames"][0])["file"]):
            print(f"  {machine.text(site['file']['name'])}:{int(site['line'])}: {label}")


def _on_stop(event: gdb.StopEvent) -> None:
    found = Session.finding in getattr(event, "breakpoints", ())
    if not machine.is_available() or (Session.travelling and not found):
        return
    _restore_conditions()
    if found:
        _show_finding()
    on_worker = machine.worker() == gdb.selected_thread()
    # A deadlock is found while no thread runs.
    if found and on_worker and not focus.focused() and (stuck := machine.first_parked_thread()):
        focus.look_at(stuck)
    thread, frame = focus.focused(), focus.user_frame()
    _announce(thread)
    _note_place()
    if thread and not focus.has_variables() and not Session.warned:
        Session.warned = True
        print(NO_VARIABLES)
    if frame and (found or thread) and frame != gdb.newest_frame():
        if found or gdb.newest_frame() not in focus.frames():
            frame.select()
            gdb.execute("frame")
    elif not frame and thread and focus.has_variables():
        print("[This CUDA thread has returned; 'continue' goes on with the others]")


def _watch_findings(_event: object = None) -> None:
    if not Session.finding and gdb.lookup_global_symbol("cuemu_stop_at_finding"):
        Session.finding = _hidden_breakpoint("cuemu_stop_at_finding")
        # A silent stop would not tell a front end its reason or its thread.
        Session.finding.silent = not focus.has_front_end()


def _on_exit(_event: object) -> None:
    _restore_conditions()
    Session.announced, Session.place = "", None


# ---- Running to a thread ----


@contextmanager
def _travelling() -> Iterator[None]:
    points = _users_breakpoints()
    for point in points:
        point.enabled = False
    Session.travelling = True
    try:
        yield
    finally:
        Session.travelling = False
        for point in points:
            if point.is_valid():
                point.enabled = True


def _run_to(goal: gdb.Breakpoint, *other_ends: gdb.Breakpoint) -> bool:
    """Deletes the breakpoints. Returns whether the first was the one to be reached."""
    try:
        focus.release()
        with _travelling():
            gdb.execute("continue", to_string=True)
        return bool(goal.hit_count)
    finally:
        for point in (goal, *other_ends):
            point.delete()


def _run_until_started(grid: Grid, block_rank: int, rank: int) -> Thread:
    _note_place()
    if not Session.place:
        raise gdb.GdbError("That thread has not started; stop in its kernel first.")
    pc, line = Session.place
    print(f"[That thread has not started; running until it reaches line {line}]")
    records = machine.records()
    machine.store(records["awaited_grid"], int(grid.value))
    machine.store(records["awaited_rank"], block_rank)
    if not grid.resident(block_rank):
        _run_to(_hidden_breakpoint("cuemu_stop_at_block"))
    block = grid.resident(block_rank) if machine.is_available() else None
    if not block:
        raise gdb.GdbError("The program stopped before that block began.")
    thread = Thread(block, rank)
    goal = _hidden_breakpoint(f"*{pc}", _is_running(thread))
    if not _run_to(goal, _hidden_breakpoint("cuemu_stop_at_block")):
        raise gdb.GdbError(f"The program stopped without that thread having reached line {line}.")
    return thread


# ---- Stepping ----


def _restore_conditions() -> None:
    while Session.conditions:
        point, condition = Session.conditions.pop()
        if point.is_valid():
            point.condition = condition


def _enter(thread: Thread) -> None:
    """Runs until the thread's own code is the innermost frame again."""
    frame = next(focus.frames(), None)
    if not frame and not focus.has_variables():
        return
    if not frame:
        raise gdb.GdbError("This CUDA thread has returned; use 'continue' or 'cuda thread'.")
    if not focus.is_parked() and frame == gdb.newest_frame():
        return
    if not _run_to(_hidden_breakpoint(f"*{frame.pc()}", _is_running(thread))):
        raise gdb.GdbError("The program stopped before this thread could go on.")


def _before_step() -> None:
    """Other threads run while this one waits, and must not stop at the user's breakpoints."""
    selected = gdb.selected_thread()
    if not selected or selected.is_running():
        return
    _restore_conditions()
    thread = focus.focused()
    if not thread:
        return
    _enter(thread)
    for point in _users_breakpoints():
        if point.type == gdb.BP_BREAKPOINT and not point.pending:
            own = point.condition
            Session.conditions.append((point, own))
            point.condition = _is_running(thread) + (f" && ({own})" if own else "")


class BeforeStep(gdb.Command):  # type: ignore[misc]
    """Keep the next step within the CUDA thread in focus. The stepping commands call this."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        _before_step()


# ---- The cuda command ----


def _parse_rank(what: str, text: str, shape: Dim) -> int:
    """A lone number counts through all three dimensions."""
    x, y, z = ([int(part) for part in re.findall(r"\d+", text)] + [0, 0])[:3]
    if x >= (shape.x if "," in text else shape.volume()) or y >= shape.y or z >= shape.z:
        raise gdb.GdbError(f"There is no {what} {text} among {shape}.")
    return x + shape.x * (y + shape.y * z)


def _parse_coordinates(argument: str) -> dict[str, str]:
    numbers = r"\d+(?:\s*,\s*\d+){0,2}"
    pair = rf"\s*(?:(block|thread)\s*(\(\s*{numbers}\s*\)|{numbers})|(kernel|warp|lane)\s+(\d+))\s*"
    if not re.fullmatch(f"(?:{pair})+", argument):
        raise gdb.GdbError(USAGE)
    return {a or c: b or d for a, b, c, d in re.findall(pair, argument)}


def _choose(wanted: dict[str, str], current: Thread) -> tuple[Grid, int, int]:
    grid, block_rank, rank = current.block.grid, current.block.rank, current.rank
    if int(wanted.get("kernel", grid.number)) != grid.number:
        others = [b for b in machine.blocks() if b.grid.number == int(wanted["kernel"])]
        if not others:
            raise gdb.GdbError(f"Kernel {wanted['kernel']} is not running.")
        grid, block_rank, rank = others[0].grid, others[0].rank, 0
    if "block" in wanted:
        block_rank = _parse_rank("block", wanted["block"], grid.grid_dim)
    if "thread" in wanted:
        rank = _parse_rank("thread", wanted["thread"], grid.block_dim)
    warp, lane = (
        int(wanted.get("warp", rank // WARP_SIZE)),
        int(wanted.get("lane", rank % WARP_SIZE)),
    )
    if lane >= WARP_SIZE or warp * WARP_SIZE + lane >= grid.block_dim.volume():
        raise gdb.GdbError(f"There is no lane {lane} of warp {warp} among {grid.block_dim}.")
    return grid, block_rank, warp * WARP_SIZE + lane


def _reach(grid: Grid, block_rank: int, rank: int) -> Thread:
    block = grid.resident(block_rank)
    state = Thread(block, rank).state() if block else machine.NOT_STARTED
    if state == machine.EXITED or grid.has_ended(block_rank):
        raise gdb.GdbError(
            "That thread has ended. To catch it, run again with a breakpoint condition on "
            "blockIdx and threadIdx."
        )
    if block and state != machine.NOT_STARTED:
        return Thread(block, rank)
    return _run_until_started(grid, block_rank, rank)


class Cuda(gdb.Command):  # type: ignore[misc]
    """Show or change the CUDA thread in focus.
    Usage: cuda [kernel N] [block X[,Y[,Z]]] [thread X[,Y[,Z]]] [warp N] [lane N]
    If that thread has not started, the program runs until it reaches the current line."""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        current = focus.current()
        if set(argument.split()) <= {"kernel", "block", "thread", "warp", "lane"}:
            print(f"{current}, warp {current.rank // WARP_SIZE}, lane {current.rank % WARP_SIZE}")
            return
        wanted = _choose(_parse_coordinates(argument), current)
        focus.look_at(current)
        thread = _reach(*wanted)
        focus.look_at(thread)
        Session.announced = ""
        _announce(thread)
        gdb.execute("frame")


def install() -> None:
    Cuda("cuda", gdb.COMMAND_RUNNING)
    BeforeStep("maintenance cuda-step", gdb.COMMAND_MAINTENANCE)
    for command in STEPPING:
        gdb.execute(f"define hook-{command}\nmaintenance cuda-step\nend")
    gdb.events.stop.connect(_on_stop)
    gdb.events.exited.connect(_on_exit)
    gdb.events.new_objfile.connect(_watch_findings)
    _watch_findings()
