"""Adds what reports need to Numba's IR: lines, the names of arrays, and the indices of accesses.

compiler/nvvm/ reads them. Numba's own debug information has no columns, and gives inlined code the
wrong lines, so this takes its place.
"""

from __future__ import annotations

import os
from typing import Any

from llvmlite import ir

from ._callers import column_at, shown_name, source_text
from ._imports import wrap

_SHARED_SPACE = 3
_BYTECODE_START = 2  # Numba puts an instruction of its own before the function's.


class _Lines:
    """The debug information of one function, which has a module to itself."""

    def __init__(self, lower: Any) -> None:
        self.module, name = lower.module, lower.fndesc.qualname.rpartition(".")[2]
        self.files: dict[str, Any] = {}
        file, line = self.file(lower.func_ir.loc.filename), lower.func_ir.loc.line
        unit = {"language": ir.DIToken("DW_LANG_Python"), "file": file}
        unit["emissionKind"] = ir.DIToken("LineTablesOnly")
        fields = {"name": name, "file": file, "line": line, "isDefinition": True}
        fields["unit"] = self.module.add_debug_info("DICompileUnit", unit, is_distinct=True)
        types = {"types": self.module.add_metadata([])}
        fields["type"] = self.module.add_debug_info("DISubroutineType", types)
        self.subprogram = self.module.add_debug_info("DISubprogram", fields, is_distinct=True)
        self.module.add_named_metadata("llvm.dbg.cu", fields["unit"])
        version = [ir.IntType(32)(2), "Debug Info Version", ir.IntType(32)(3)]
        self.module.add_named_metadata("llvm.module.flags", version)
        lower.function.set_metadata("dbg", self.subprogram)
        if not lower.context.enable_debuginfo:
            self.module.add_named_metadata("cuemu.forced_lines", [])

    def file(self, path: str) -> Any:
        if path not in self.files:
            fields = {"filename": shown_name(path), "directory": os.getcwd()}
            fields["source"] = "" if "-packages/" in path else source_text(path)
            self.files[path] = self.module.add_debug_info("DIFile", fields)
            self.module.add_named_metadata("cuemu.python_files", self.files[path])
        return self.files[path]

    def location(self, loc: Any) -> Any:
        fields = {"scope": self.subprogram, "file": self.file(loc.filename), "discriminator": 0}
        scope = self.module.add_debug_info("DILexicalBlockFile", fields)
        fields = {"line": loc.line or 0, "column": getattr(loc, "cuemu_column", 0), "scope": scope}
        return self.module.add_debug_info("DILocation", fields)


class _NoDebugInfo:
    """Takes whatever Numba asks of its own builder of debug information."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **named: None


def _mark(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, arguments)


def _dispatch(original: Any, interpreter: Any, instruction: Any, keywords: Any) -> Any:
    offset = instruction.offset - _BYTECODE_START
    interpreter.loc.cuemu_column = column_at(interpreter.bytecode.func_id.code, offset)
    return original(interpreter, instruction, keywords)


def _padding_lengths(record: Any) -> set[int]:
    """To LLVM a record is only bytes, so the gaps between its fields do not show."""
    fields = sorted((field[1], field[0].itemsize) for field in record.dtype.fields.values())
    ends = [offset + size for offset, size in fields]
    starts = [offset for offset, _ in fields[1:]] + [record.size]
    return {start - end for start, end in zip(starts, ends, strict=False) if start > end}


def _note_padding(lower: Any) -> None:
    from numba.cuda.types import Array, Record

    kinds = {k.dtype if isinstance(k, Array) else k for k in lower.fndesc.typemap.values()}
    for length in {n for kind in kinds if isinstance(kind, Record) for n in _padding_lengths(kind)}:
        lower.module.add_named_metadata("cuemu.padding", [ir.IntType(64)(length)])


def _pre_lower(original: Any, lower: Any) -> None:
    lower.debuginfo = _NoDebugInfo()
    lower.cuemu_lines = _Lines(lower)
    lower.builder.debug_metadata = lower.cuemu_lines.location(lower.func_ir.loc)
    _note_padding(lower)
    original(lower)


def _lower_block(original: Any, lower: Any, block: Any) -> None:
    """Numba appends a statement's further blocks to the function, and cuemu needs them in order."""
    blocks = lower.function.blocks
    after, count = blocks.index(lower.builder.block) + 1, len(blocks)
    original(lower, block)
    blocks[after:] = blocks[count:] + blocks[after:count]


def _lower_instruction(original: Any, lower: Any, instruction: Any) -> None:
    lower.builder.debug_metadata = lower.cuemu_lines.location(instruction.loc)
    target = getattr(getattr(instruction, "target", None), "name", "")
    lower.builder.cuemu_target = "" if target.startswith("$") else target.partition(".")[0]
    if instruction.is_terminator:
        _mark(lower.builder, "cuemu.keep_block", ir.VoidType())
    original(lower, instruction)


def _make_array(original: Any, context: Any, builder: Any, **given: Any) -> Any:
    """Names a shared or local array after its variable, and gives a shared one its shape."""
    name = getattr(builder, "cuemu_target", "")
    is_shared = given["addrspace"] == _SHARED_SPACE
    given["symbol_name"] = f"{given['symbol_name']}::{name}" if is_shared else name
    array = original(context, builder, **given)
    variable = builder.module.globals[given["symbol_name"]] if is_shared else None
    if variable and variable.initializer:
        shaped = variable.value_type.element
        for length in reversed(given["shape"]):
            shaped = ir.ArrayType(shaped, length)
        variable.value_type, variable.initializer = shaped, ir.Constant(shaped, ir.Undefined)
    return array


def _item_pointer(original: Any, context: Any, builder: Any, **given: Any) -> Any:
    pointer = original(context, builder, **given)
    word, address = ir.IntType(64), builder.bitcast(pointer, ir.IntType(8).as_pointer())
    for axis, (index, length) in enumerate(zip(given["inds"], given["shape"], strict=False)):
        if index.type != word or length.type != word:
            continue
        if given.get("wraparound"):
            is_negative = builder.icmp_signed("<", index, word(0))
            index = builder.select(is_negative, builder.add(length, index), index)
        number = ir.IntType(32)(axis)
        address = _mark(builder, "cuemu.indexed", address.type, address, index, length, number)
    return builder.bitcast(address, pointer.type)


def add_lines() -> None:
    from numba.cuda import cgutils, cudaimpl, lowering
    from numba.cuda.core import interpreter

    wrap(interpreter.Interpreter, "_dispatch", _dispatch)
    wrap(lowering.BaseLower, "pre_lower", _pre_lower)
    wrap(lowering.BaseLower, "lower_block", _lower_block)
    wrap(lowering.Lower, "lower_inst", _lower_instruction)
    wrap(cudaimpl, "_generic_array", _make_array, positional=2)
    wrap(cgutils, "get_item_pointer2", _item_pointer, positional=2)
