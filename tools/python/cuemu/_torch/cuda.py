"""The device of torch.cuda, and what is said of the features that cuemu lacks."""

from __future__ import annotations

import ctypes
import types
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from .._imports import wrap
from .._runtime import library
from .backend import check
from .memory import free_and_total

# Properties, and the numbers that cudaDeviceGetAttribute has for them.
_ATTRIBUTES = {
    "shared_memory_per_block": 8,
    "warp_size": 10,
    "multi_processor_count": 16,
    "is_integrated": 18,
    "L2_cache_size": 38,
    "max_threads_per_multi_processor": 39,
    "major": 75,
    "minor": 76,
    "shared_memory_per_multiprocessor": 81,
    "regs_per_multiprocessor": 82,
    "shared_memory_per_block_optin": 97,
}


def _properties(device: int) -> types.SimpleNamespace:
    name, value = ctypes.create_string_buffer(256), ctypes.c_int()
    check(library.cuInit(0) or library.cuDeviceGetName(name, len(name), device))
    properties = types.SimpleNamespace(name=name.value.decode(), total_memory=free_and_total()[1])
    for field, number in _ATTRIBUTES.items():
        check(library.cudaDeviceGetAttribute(ctypes.byref(value), number, device))
        setattr(properties, field, value.value)
    return properties


def _refusal(feature: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise NotImplementedError(f"cuemu does not support {feature} in PyTorch")

    return refuse


def _profile_on_host(original: Any, profile: Any, *arguments: Any, **named: Any) -> None:
    if named.pop("use_cuda", False) | (named.pop("use_device", None) == "cuda"):
        warnings.warn("with cuemu, PyTorch's profiler shows no GPU times", stacklevel=3)
    original(profile, *arguments, **named)


def _leave_uncompiled(original: Any, *arguments: Any, **named: Any) -> Any:
    warnings.warn("with cuemu, torch.compile leaves a function as it is", stacklevel=3)
    return original(*arguments, **{**named, "disable": True})


def adapt(torch: Any) -> None:
    def exchange_device(index: int) -> int:
        if index >= 0:
            torch.accelerator.set_device_index(index)
        return min(index, 0)

    torch._C._cuda_getDevice = lambda: 0
    torch._C._cuda_setDevice = exchange_device
    torch._C._cuda_synchronize = lambda: check(library.cudaDeviceSynchronize())
    vars(torch.cuda).update(
        _initialized=True,
        _exchange_device=exchange_device,
        _maybe_exchange_device=exchange_device,
        _get_device_properties=_properties,
        is_available=lambda: True,
        is_bf16_supported=lambda including_emulation=True: True,
        is_current_stream_capturing=lambda: False,
        device_count=lambda: 1,
        get_arch_list=lambda: ["sm_{0.major}{0.minor}".format(_properties(0))],
        default_generators=(torch.default_generator,),
    )
    torch._C._cuda_getCurrentBlasHandle = _refusal("torch.cuda.current_blas_handle")
    torch.cuda.CUDAGraph.__new__ = _refusal("CUDA graphs")
    torch.cuda.memory.memory_stats_as_nested_dict = _refusal("the allocator's statistics")
    for name in "range_push", "range_pop", "range_start", "range_end", "mark":
        setattr(torch.cuda.nvtx, name, lambda *_: 0)
    wrap(torch, "compile", _leave_uncompiled)
    wrap(torch.autograd.profiler.profile, "__init__", _profile_on_host)
    # On the script's own thread, the work of a backward pass has a line for reports to name.
    torch.autograd.set_multithreading_enabled(False)
