"""Gives a CPU build of PyTorch the device "cuda". pytorch/ has the part that is in C++."""

from __future__ import annotations

from typing import Any, NoReturn

_OLDEST = (2, 8)


def obstacle(torch: Any) -> str | None:
    """Why this PyTorch cannot run kernels with cuemu, if it cannot."""
    version = tuple(int(part) for part in torch.__version__.split(".")[:2])
    if version >= _OLDEST and not torch.version.cuda and not torch.version.hip:
        return None
    return (
        "cuemu needs a CPU build of PyTorch {}.{} or later, and this is {}; install ".format(
            *_OLDEST, torch.__version__ if version < _OLDEST else "a build for GPUs"
        )
        + "conda-forge's pytorch-cpu, or choose 'CPU' at https://pytorch.org/get-started"
    )


def _refuse_device(torch: Any, reason: str) -> None:
    """A script that chooses its device must not go on without kernels, and seem to be checked."""

    def refuse() -> NoReturn:
        raise RuntimeError(reason)

    torch.cuda.is_available = lambda: True
    torch.cuda._lazy_init = refuse


def adapt(torch: Any) -> None:
    if reason := obstacle(torch):
        _refuse_device(torch, reason)
        return
    from . import backend, cuda, memory, streams, tensor_types

    try:
        library = backend.start(torch)
    except (ImportError, OSError) as error:
        # The script may use PyTorch only on the CPU.
        _refuse_device(torch, str(error))
        return
    memory.adapt(torch, library)
    streams.adapt(torch)
    cuda.adapt(torch)
    tensor_types.adapt(torch)
