"""Runs a function before or after another package's module is imported, to adapt it."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple


class Hook(NamedTuple):
    """Either function may raise ImportError, which then refuses the import."""

    before: Callable[[], None] | None = None
    after: Callable[[ModuleType], None] | None = None


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, loader: Any, hook: Hook) -> None:
        self.loader, self.hook = loader, hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        if self.hook.before:
            self.hook.before()
        return self.loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        if self.hook.after:
            self.hook.after(module)


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, Hook] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.hooks:
            return None
        for finder in sys.meta_path:
            can_find = finder is not self and hasattr(finder, "find_spec")
            if can_find and (spec := finder.find_spec(name, path, target)):
                return self.wrap(spec)
        return None

    def wrap(self, spec: ModuleSpec) -> ModuleSpec:
        """Another finder may itself have asked this one, as numba-cuda's does."""
        loader: Any = spec.loader
        if loader and not isinstance(loader, _Loader):
            loader = _Loader(loader, self.hooks[spec.name])
        spec.loader = loader
        return spec


_finder = _Finder()


def on_import(name: str, hook: Hook) -> None:
    """If the module has been imported already, both functions run now. A namespace package has no
    code, and cannot have a hook."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _finder.hooks[name] = hook
    if sys.modules.get(name) and hook.before:
        hook.before()
    if sys.modules.get(name) and hook.after:
        hook.after(sys.modules[name])


def wrap(owner: Any, name: str, wrapper: Callable[..., Any], positional: int | None = None) -> None:
    """Replaces a function or a method by `wrapper`, which gets the original as its first argument.

    With `positional`, the wrapper gets all but that many of the other arguments by name.
    """
    original = getattr(owner, name)
    names = original.__code__.co_varnames if positional is not None else ()

    @functools.wraps(original)
    def wrapped(*arguments: Any, **named: Any) -> Any:
        named.update(list(zip(names, arguments, strict=False))[positional:])
        return wrapper(original, *arguments[:positional], **named)

    setattr(owner, name, wrapped)
