"""What torch.cuda tells of memory, and storages on the device."""

from __future__ import annotations

import ctypes
from typing import Any

from .._runtime import library
from .backend import check


def free_and_total(device: object = None) -> tuple[int, int]:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    check(library.cudaMemGetInfo(ctypes.byref(free), ctypes.byref(total)))
    return free.value, total.value


def _in_use(device: object = None) -> int:
    free, total = free_and_total()
    return total - free


def _allow_storages(torch: Any) -> None:
    """Copying and loading a tensor make its storage first, which a CPU build would refuse."""
    original = torch.UntypedStorage.__new__

    def new(cls: Any, *sizes: Any, **named: Any) -> Any:
        if named.get("device") is None or torch.device(named["device"]).type != "cuda":
            return original(cls, *sizes, **named)
        return torch.empty(sizes or 0, dtype=torch.uint8, device=named["device"]).untyped_storage()

    torch.UntypedStorage.__new__ = staticmethod(new)


def adapt(torch: Any, backend: ctypes.CDLL) -> None:
    peak = ctypes.c_size_t.in_dll(backend, "cuemu_torch_peak_bytes")

    def reset_peak(device: object = None) -> None:
        peak.value = _in_use()

    for module in torch.cuda, torch.cuda.memory:
        vars(module).update(
            mem_get_info=free_and_total,
            memory_allocated=_in_use,
            memory_reserved=_in_use,
            max_memory_allocated=lambda device=None: peak.value,
            max_memory_reserved=lambda device=None: peak.value,
            reset_peak_memory_stats=reset_peak,
        )
    torch._C._cuda_emptyCache = lambda: None
    _allow_storages(torch)
