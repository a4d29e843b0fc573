"""Reading launches, blocks and threads from the stopped program. See emu/observe/debugger.c."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import gdb

WARP_SIZE = 32
SITE_LIBRARY = 1
NOT_STARTED, EXITED, RUNNING = "not started", "exited", "running"
# The masks of a Warp in which a live thread may be waiting.
WAITS = {
    "at_barrier": "at barrier",
    "at_named_barrier": "at named barrier",
    "in_operation": "at warp operation",
    "resting": "spinning",
}


class Dim(NamedTuple):
    x: int
    y: int
    z: int

    @staticmethod
    def of(value: gdb.Value) -> Dim:
        return Dim(int(value["x"]), int(value["y"]), int(value["z"]))

    def volume(self) -> int:
        return self.x * self.y * self.z

    def unrank(self, rank: int) -> Dim:
        return Dim(rank % self.x, rank // self.x % self.y, rank // self.x // self.y)

    def __str__(self) -> str:
        return f"({self.x},{self.y},{self.z})"


def records() -> gdb.Value:
    symbol = gdb.lookup_global_symbol("cuemu_debugged")
    if symbol is None:
        raise gdb.GdbError("This program was not built by cuemu-nvcc, or has been stripped.")
    return symbol.value()


def is_available() -> bool:
    return bool(gdb.selected_inferior().pid and gdb.lookup_global_symbol("cuemu_debugged"))


def devices() -> gdb.Value | None:
    """None before the program's first CUDA call."""
    symbol = gdb.lookup_global_symbol("cuemu_debugged_devices") if is_available() else None
    return symbol.value() if symbol and int(symbol.value()["count"]) else None


def store(place: gdb.Value, data: int | bytes) -> None:
    if isinstance(data, int):
        data = data.to_bytes(place.type.sizeof, "little")
    gdb.selected_inferior().write_memory(int(place.address), data)


def text(pointer: gdb.Value) -> str:
    return str(pointer.string(errors="replace")) if int(pointer) else ""


@dataclass
class Grid:
    value: gdb.Value

    @property
    def launch(self) -> gdb.Value:
        return self.value["launch"]

    @property
    def name(self) -> str:
        return text(self.launch["kernel"]["name"])

    @property
    def number(self) -> int:
        return int(self.value["number"])

    @property
    def grid_dim(self) -> Dim:
        return Dim.of(self.launch["grid_dim"])

    @property
    def block_dim(self) -> Dim:
        return Dim.of(self.launch["block_dim"])

    def _record(self) -> gdb.Value:
        return next(entry for entry in _grid_records() if int(entry["grid"]) == int(self.value))

    def blocks_ended(self) -> int:
        return int(self._record()["blocks_ended"])

    def has_ended(self, rank: int) -> bool:
        record = self._record()
        return rank < int(record["ended_size"]) and bool(record["ended"][rank])

    def resident(self, rank: int) -> Block | None:
        matches = (b for b in blocks() if b.grid.number == self.number and b.rank == rank)
        return next(matches, None)


@dataclass
class Block:
    value: gdb.Value
    written: int  # the address of a flag for each byte of its segment
    carved: gdb.Value  # the arrays that it has carved from its shared memory

    @property
    def grid(self) -> Grid:
        return Grid(self.value["grid"])

    @property
    def rank(self) -> int:
        return int(self.value["rank"])

    @property
    def index(self) -> Dim:
        return self.grid.grid_dim.unrank(self.rank)

    @property
    def segment(self) -> int:
        return int(self.value["segment"]["fast"]["base"])

    def threads(self) -> list[Thread]:
        return [Thread(self, rank) for rank in range(int(self.value["thread_count"]))]


@dataclass
class Thread:
    block: Block
    rank: int

    @property
    def value(self) -> gdb.Value:
        return self.block.value["threads"][self.rank]

    @property
    def address(self) -> int:
        """What CuemuNow.thread holds while it runs."""
        return int(self.value["abi"].address)

    @property
    def index(self) -> Dim:
        return self.block.grid.block_dim.unrank(self.rank)

    def is_in(self, mask: str) -> bool:
        warp = self.block.value["warps"][self.rank // WARP_SIZE]
        return bool(int(warp[mask]) >> self.rank % WARP_SIZE & 1)

    def state(self) -> str:
        if not self.is_in("live"):
            return EXITED
        if self.address == int(records()["now"]["thread"]):
            return RUNNING
        if not int(self.value["fiber"]) or not int(self.value["site"]):
            return NOT_STARTED
        return next((state for mask, state in WAITS.items() if self.is_in(mask)), "ready")

    def waits_at(self) -> str:
        """The user's line at which it last paused."""
        sites, abi = self.block.grid.launch["module"]["sites"], self.value["abi"]
        depth = min(int(abi["depth"]), abi["calls"].type.range()[1] + 1)
        calls = [int(abi["calls"][level]) for level in reversed(range(depth))]
        for number in (int(self.value["site"]), *calls):
            while number:
                site = sites[number]
                if not int(site["flags"]) & SITE_LIBRARY:
                    return f"{text(site['file']['name'])}:{int(site['line'])}"
                number = int(site["caller"])
        return ""

    def __str__(self) -> str:
        grid = self.block.grid
        return f"kernel {grid.number} {grid.name}, block {self.block.index}, thread {self.index}"


def _grid_records() -> Iterator[gdb.Value]:
    entry = records()["grids"]
    while int(entry):
        yield entry
        entry = entry["next"]


def grids() -> list[Grid]:
    return [Grid(entry["grid"]) for entry in _grid_records()] if is_available() else []


def blocks() -> list[Block]:
    """Those that have begun and not ended."""
    if not is_available():
        return []
    found, entry = [], records()["first_block"]
    while int(entry):
        written = int(entry["written"].address)
        found.append(Block(entry["note"]["block"], written, entry["carved"]))
        entry = entry["note"]["next"].cast(entry.type)
    return sorted(found, key=lambda block: (block.grid.number, block.rank))


def running_thread() -> Thread | None:
    if not is_available() or not int(now := records()["now"]) or not int(now["thread"]):
        return None
    threads = (Thread(block, int(now["thread"]["rank"])) for block in blocks())
    return next((thread for thread in threads if thread.address == int(now["thread"])), None)


def first_parked_thread() -> Thread | None:
    threads = (thread for block in blocks() for thread in block.threads())
    return next((t for t in threads if t.state() not in (EXITED, NOT_STARTED, RUNNING)), None)


def worker() -> gdb.InferiorThread | None:
    tid = int(records()["worker"]) if is_available() else 0
    return next((t for t in gdb.selected_inferior().threads() if t.ptid[1] == tid), None)
