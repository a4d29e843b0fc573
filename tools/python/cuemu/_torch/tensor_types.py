"""torch.cuda.FloatTensor and its kin. In a CPU build of PyTorch they cannot make a tensor."""

from __future__ import annotations

from typing import Any

from .._imports import wrap


class _TensorType(type):
    original: Any
    empty: Any

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        return cls.empty(0, dtype=cls.original.dtype, device="cuda").new(*arguments, **named)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.original)

    def __getattr__(cls, name: str) -> Any:
        return getattr(cls.original, name)

    def __repr__(cls) -> str:
        return repr(cls.original)


def adapt(torch: Any) -> None:
    has_set_device = False

    def set_default(original: Any, kind: Any) -> None:
        nonlocal has_set_device
        is_cuda = isinstance(kind, _TensorType)
        original(getattr(torch, kind.original.__name__) if is_cuda else kind)
        if is_cuda or has_set_device:
            torch.set_default_device("cuda" if is_cuda else None)
        has_set_device = is_cuda

    for name, kind in list(vars(torch.cuda).items()):
        if isinstance(kind, type(torch.FloatTensor)):
            # Tensor.type() knows a type by its whole name.
            members = {"original": kind, "empty": torch.empty}
            setattr(torch.cuda, name, _TensorType(f"torch.cuda.{name}", (), members))
    wrap(torch._C, "_set_default_tensor_type", set_default)
