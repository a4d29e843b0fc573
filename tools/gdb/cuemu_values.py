"""Showing 16-bit floating-point numbers as numbers, and not as the structs that hold their bits."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass

import gdb

DECODERS: dict[str, Callable[[bytes], float]] = {
    "__half": lambda bits: struct.unpack("<e", bits)[0],
    "__nv_bfloat16": lambda bits: struct.unpack("<f", b"\0\0" + bits)[0],
}


@dataclass
class Number:
    number: float

    def to_string(self) -> str:
        return f"{self.number:.5g}"


def _printer_for(value: gdb.Value) -> Number | None:
    plain = value.type.strip_typedefs()
    decode = DECODERS.get(plain.tag)
    if not decode or not plain.fields():
        return None
    return Number(decode(int(value[plain.fields()[0]]).to_bytes(2, "little")))


def install() -> None:
    gdb.pretty_printers.append(_printer_for)
