"""The `info cuda` commands."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import cuemu_focus as focus
import cuemu_machine as machine
import gdb
from cuemu_machine import WARP_SIZE, Block, Thread

# VariableKind in abi/abi.h.
STATIC_SHARED, DYNAMIC_SHARED = 2, 3
CELLS_PER_ROW, LINE_WIDTH = 8, 100
UNWRITTEN = "--"


def _table(heading: str, rows: Iterable[tuple[object, ...]]) -> None:
    """Each row starts with whether it holds the focus."""
    lines = [[" ", *heading.split("|")]]
    lines += [["*" if row[0] else " ", *map(str, row[1:])] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(widths[at]) for at, cell in enumerate(line)).rstrip())


def _situation(thread: Thread) -> tuple[str, str]:
    state = thread.state()
    if state in (machine.EXITED, machine.NOT_STARTED):
        return state, ""
    if state != machine.RUNNING:
        return state, thread.waits_at()
    frame = focus.user_frame() if focus.focused() and not focus.is_parked() else None
    return state, f"{frame.find_sal().symtab.filename}:{frame.find_sal().line}" if frame else ""


def _census(threads: list[Thread]) -> str:
    return ", ".join(f"{n} {state}" for state, n in Counter(t.state() for t in threads).items())


def devices(_argument: str) -> None:
    """List the emulated devices."""
    facts = machine.devices()
    if facts is None:
        print("No CUDA devices.")
        return
    warps_per_sm = int(facts["multiprocessor_threads"]) // WARP_SIZE
    kind = machine.text(facts["name"]), f"sm_{int(facts['major'])}{int(facts['minor'])}"
    shape = int(facts["multiprocessors"]), warps_per_sm, WARP_SIZE
    rows = [(False, number, *kind, *shape) for number in range(int(facts["count"]))]
    _table("Dev|Name|SM Type|SMs|Warps/SM|Lanes/Warp", rows)


def kernels(_argument: str) -> None:
    """List the launches that have not ended."""
    grids, thread = machine.grids(), focus.focused()
    if not grids:
        print("No CUDA kernels.")
        return
    active = {block.grid.number for block in machine.blocks()}
    rows = []
    for grid in grids:
        in_focus = thread and thread.block.grid.number == grid.number
        status = "running" if grid.number in active else "queued"
        shape = grid.grid_dim, grid.block_dim, int(grid.launch["dynamic_shared"])
        rows.append((in_focus, grid.number, status, *shape, grid.name))
    _table("Kernel|Status|GridDim|BlockDim|Dynamic shared|Name", rows)


def blocks(_argument: str) -> None:
    """List the blocks that are running, and count the others."""
    current = focus.current().block
    resident, grid = machine.blocks(), current.grid
    rows = [
        (b.segment == current.segment, b.grid.number, b.index, _census(b.threads()))
        for b in resident
    ]
    _table("Kernel|BlockIdx|Threads", rows)
    ended, running = grid.blocks_ended(), sum(b.grid.number == grid.number for b in resident)
    waiting = grid.grid_dim.volume() - ended - running
    print(f"Blocks of kernel {grid.number}: {ended} ended, {waiting} not started.")


def warps(_argument: str) -> None:
    """List the warps of the block in focus."""
    current = focus.current()
    rows = []
    for warp, group in groupby(current.block.threads(), lambda t: t.rank // WARP_SIZE):
        lanes, live = list(group), int(current.block.value["warps"][warp]["live"])
        in_focus = warp == current.rank // WARP_SIZE
        rows.append((in_focus, warp, f"{live:#010x}", lanes[0].index, _census(lanes)))
    _table("Warp|Live lanes|First thread|Lanes", rows)


def lanes(_argument: str) -> None:
    """List the lanes of the warp in focus."""
    current = focus.current()
    first = current.rank - current.rank % WARP_SIZE
    rows = [
        (thread.rank == current.rank, thread.rank - first, thread.index, *_situation(thread))
        for thread in current.block.threads()[first : first + WARP_SIZE]
    ]
    _table("Lane|ThreadIdx|State|Line", rows)


def threads(_argument: str) -> None:
    """List the threads of the running blocks. Neighbours in the same state share a row."""
    current = focus.current().address
    rows = []
    for block in machine.blocks():
        runs = groupby(block.threads(), lambda t: (t.address == current, _situation(t)))
        for (in_focus, situation), group in runs:
            run = list(group)
            rows.append((in_focus, block.index, run[0].index, run[-1].index, len(run), *situation))
    _table("BlockIdx|ThreadIdx|To|Count|State|Line", rows)


def barriers(_argument: str) -> None:
    """Show who waits at each barrier in the block in focus, and who is missing."""
    everyone = focus.current().block.threads()
    waiting: dict[str, list[Thread]] = {}
    missing = []
    for thread in everyone:
        if thread.is_in("at_barrier") or thread.is_in("at_named_barrier"):
            waiting.setdefault(thread.waits_at(), []).append(thread)
        elif thread.is_in("live"):
            missing.append(thread)
    if not waiting:
        print("No thread of this block waits at a barrier.")
        return
    rows = [(False, at, f"{len(ts)} of {len(everyone)}", ts[0].index) for at, ts in waiting.items()]
    _table("Barrier|Arrived|First thread", rows)
    if missing:
        print(f"Still to arrive: {_census(missing)}; the first is thread {missing[0].index}.")


# ---- Shared memory ----


def _shared_variables(block: Block) -> Iterator[gdb.Value]:
    launch = block.grid.launch
    number = launch["kernel"]["shared_variables"]
    while int(number.dereference()):
        yield launch["module"]["variables"][int(number.dereference())]
        number += 1


def _declared_type(name: str, address: int) -> gdb.Type | None:
    """None unless the array is visible from one of the focused thread's frames."""
    for frame in focus.frames():
        symbol = gdb.lookup_symbol(name, frame.block())[0]
        value = symbol.value(frame) if symbol and symbol.is_variable else None
        if value is not None and value.address is not None and int(value.address) == address:
            return value.type
    return None


def _element_type(variable: gdb.Value, address: int) -> gdb.Type:
    element = _declared_type(machine.text(variable["name"]), address)
    if element is not None:
        for _ in range(int(variable["rank"])):
            if element.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
                element = element.strip_typedefs().target()
        return element
    size, scalar = int(variable["element_size"]), int(variable["scalar"])
    names = {1: "signed char", 2: "short", 4: "int", 8: "long"}
    if scalar >> 8 == ord("f"):
        names |= {4: "float", 8: "double"}
    part = scalar & 0xFF or math.gcd(size, 4)
    element = gdb.lookup_type(names.get(part, names[1]))
    return element if element.sizeof == size else element.array(size // element.sizeof - 1)


def _shape_in_c(variable: gdb.Value) -> tuple[gdb.Type, list[int]]:
    """Of an array in a kernel in plain C, the machine knows only the name and the size."""
    frame, size = focus.user_frame(), int(variable["size"])
    symbol = gdb.lookup_symbol(machine.text(variable["name"]), frame.block())[0] if frame else None
    if not symbol or symbol.type.sizeof != size:
        return gdb.lookup_type("unsigned char"), [size]
    element, extents = symbol.type, []
    while element.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
        extents.append(element.strip_typedefs().range()[1] + 1)
        element = element.strip_typedefs().target()
    return element, extents


def _subscripts(cell: int, extents: list[int]) -> str:
    text = ""
    for extent in reversed(extents):
        cell, index = divmod(cell, extent)
        text = f"[{index}]{text}"
    return text


def _member_bytes(kind: gdb.Type) -> list[int]:
    """The offsets that are no padding."""
    kind = kind.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_STRUCT or any(field.bitsize for field in kind.fields()):
        return list(range(kind.sizeof))
    stored = [field for field in kind.fields() if getattr(field, "bitpos", None) is not None]
    return [field.bitpos // 8 + at for field in stored for at in _member_bytes(field.type)]


def _cell_text(value: gdb.Value, written: list[int]) -> str:
    if not any(written):
        return UNWRITTEN
    is_char = value.type.sizeof == 1 and value.type.strip_typedefs().code == gdb.TYPE_CODE_INT
    return (str(int(value)) if is_char else str(value)) + ("" if all(written) else "?")


def _print_cells(cells: list[str], extents: list[int]) -> None:
    width = max(map(len, cells))
    row = extents[-1] if len(extents) > 1 else len(cells)
    fitting = max(1, LINE_WIDTH // (width + 1))
    across = row if len(extents) > 1 and row <= fitting else min(CELLS_PER_ROW, fitting)
    spans = [
        (start + at, min(start + at + across, start + row))
        for start in range(0, len(cells), row)
        for at in range(0, row, across)
    ]
    margin = len(_subscripts(len(cells) - 1, extents))
    for blank, group in groupby(spans, lambda s: set(cells[s[0] : s[1]]) == {UNWRITTEN}):
        run = list(group)
        if blank and len(run) > 1:
            first, last = _subscripts(run[0][0], extents), _subscripts(run[-1][1] - 1, extents)
            print(f"  {first} to {last} never written")
            continue
        for start, end in run:
            values = " ".join(cell.rjust(width) for cell in cells[start:end])
            print(f"  {_subscripts(start, extents).ljust(margin)} {values}")


def _print_array(block: Block, variable: gdb.Value, offset: int, size: int, origin: str) -> None:
    kind = int(variable["kind"])
    if int(variable["element_size"]):
        element = _element_type(variable, block.segment + offset)
        extents = [int(variable["extents"][level]) for level in range(int(variable["rank"]))]
    elif size:
        element, extents = _shape_in_c(variable)
    else:
        return
    step = max(1, element.sizeof)
    if kind != STATIC_SHARED and extents:
        extents[0] = size // step // math.prod(extents[1:])
    count = min(math.prod(extents), size // step)
    written = bytes(gdb.selected_inferior().read_memory(block.written + offset, size or 1))
    first = gdb.Value(block.segment + offset).cast(element.pointer())
    members = _member_bytes(element)
    cells = [_cell_text(first[i], [written[i * step + at] for at in members]) for i in range(count)]
    shape = "".join(f"[{extent}]" for extent in extents)
    name = (
        f"{'extern ' * (kind == DYNAMIC_SHARED)}{element} {machine.text(variable['name'])}{shape}"
    )
    print(f"{name}{origin}: {count - cells.count(UNWRITTEN)} of {count} written")
    if cells:
        _print_cells(cells, extents)


def _arrays(block: Block) -> Iterator[tuple[gdb.Value, int, int, str]]:
    """Each with its offset, its size and, if it is carved from another, a phrase that says so."""
    launch = block.grid.launch
    carved = [block.carved["items"][at] for at in range(int(block.carved["count"]))]
    for variable in _shared_variables(block):
        is_static = int(variable["kind"]) == STATIC_SHARED
        offset = int(variable["offset"] if is_static else launch["kernel"]["dynamic_offset"])
        yield variable, offset, int(variable["size"] if is_static else launch["dynamic_shared"]), ""
        for array in carved:
            if int(array["buffer"]) == int(variable.address):
                start = int(array["offset"])
                origin = f" at byte {start - offset} of {machine.text(variable['name'])}"
                yield array["variable"].dereference(), start, int(array["size"]), origin


def shared(argument: str) -> None:
    """Show the shared arrays of the block in focus, or the one that is named.
    A cell that was never written is shown as --, and one written only in part ends in ?."""
    block = focus.current().block
    arrays = [a for a in _arrays(block) if argument in ("", machine.text(a[0]["name"]))]
    if not arrays:
        raise gdb.GdbError(f"This kernel has no shared variable {argument}".strip() + ".")
    for array in arrays:
        _print_array(block, *array)


TOPICS = (devices, kernels, blocks, warps, lanes, threads, barriers, shared)


class InfoCuda(gdb.Command):  # type: ignore[misc]
    """Information about the CUDA devices, and about what runs on them."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        raise gdb.GdbError(
            f"Say info cuda, and one of: {', '.join(show.__name__ for show in TOPICS)}."
        )


class Topic(gdb.Command):  # type: ignore[misc]
    def __init__(self, show: Callable[[str], None]) -> None:
        self.__doc__, self.show = show.__doc__, show
        super().__init__(f"info cuda {show.__name__}", gdb.COMMAND_STATUS)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.show(argument.strip())


def install() -> None:
    InfoCuda("info cuda", gdb.COMMAND_STATUS, prefix=True)
    for show in TOPICS:
        Topic(show)
