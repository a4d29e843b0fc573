"""torch.cuda's streams and events. A stream's id is its cudaStream_t."""

from __future__ import annotations

import sys
import weakref
from ctypes import byref, c_float, c_void_p
from typing import Any

from .._runtime import library
from .backend import check

_DISABLE_TIMING = 2
_NOT_READY = 600


def _handle(stream: Any) -> c_void_p:
    stream = sys.modules["torch"].cuda.current_stream() if stream is None else stream
    return c_void_p(stream.stream_id)


class Event:
    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._as_parameter_ = handle = c_void_p()
        flags = 0 if enable_timing else _DISABLE_TIMING
        check(library.cudaEventCreateWithFlags(byref(handle), flags))
        self.cuda_event = handle.value
        weakref.finalize(self, library.cudaEventDestroy, handle)

    def record(self, stream: Any = None) -> None:
        check(library.cudaEventRecord(self, _handle(stream)))

    def wait(self, stream: Any = None) -> None:
        check(library.cudaStreamWaitEvent(_handle(stream), self, 0))

    def synchronize(self) -> None:
        check(library.cudaEventSynchronize(self))

    def query(self) -> bool:
        status = library.cudaEventQuery(self)
        check(0 if status == _NOT_READY else status)
        return not status

    def elapsed_time(self, end_event: Event) -> float:
        milliseconds = c_float()
        check(library.cudaEventElapsedTime(byref(milliseconds), self, end_event))
        return milliseconds.value


def _stream_class(torch: Any) -> Any:
    """It extends PyTorch's class for any device, which the operators take."""

    def new(cls: Any, device: Any = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return torch.Stream.__new__(cls, **identity)
        return torch.Stream.__new__(cls, "cuda" if device is None else device, priority=priority)

    def record_event(stream: Any, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(stream)
        return event

    members = {
        "__new__": new,
        "record_event": record_event,
        "wait_event": lambda stream, event: event.wait(stream),
        "wait_stream": lambda stream, other: record_event(other).wait(stream),
        "cuda_stream": property(lambda stream: stream.stream_id),
    }
    return type("Stream", (torch.Stream,), members)


def adapt(torch: Any) -> None:
    def current(device: int) -> tuple[int, int, int]:
        stream = torch.accelerator.current_stream()
        return stream.stream_id, stream.device_index, stream.device_type

    def make_current(**identity: int) -> None:
        torch.accelerator.set_stream(torch.Stream(**identity))

    # Only a CUDA build has these functions, which torch.cuda calls.
    vars(torch._C).update(
        _cuda_getCurrentStream=current,
        _cuda_getCurrentRawStream=lambda device: current(device)[0],
        _cuda_getDefaultStream=lambda device: (0, *current(device)[1:]),
        _cuda_getStreamFromExternal=lambda handle, device: (handle, *current(device)[1:]),
        _cuda_setStream=make_current,
    )
    torch.cuda.Stream, torch.cuda.Event = _stream_class(torch), Event
