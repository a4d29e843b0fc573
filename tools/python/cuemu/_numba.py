"""Points numba-cuda at cuemu's toolkit, and keeps its cache apart from a GPU's."""

from __future__ import annotations

import os
import re
from typing import Any

from ._imports import wrap
from ._runtime import SUPPORT, TOOLKIT, code_identity

_VERSION = "0.30"


def _check_version(cuda: Any) -> None:
    if getattr(cuda, "implementation", "") == "NVIDIA":
        import numba_cuda

        if numba_cuda.__version__.startswith(_VERSION + "."):
            return
    raise ImportError(f"cuemu needs numba-cuda {_VERSION}: pip install 'numba-cuda=={_VERSION}.*'")


def _use_our_toolkit() -> None:
    from numba.cuda import cuda_paths

    paths = {
        "nvrtc": SUPPORT / "libcuemu-nvrtc.so",
        "nvvm": SUPPORT / "libcuemu-nvrtc.so",
        "libdevice": SUPPORT / "libdevice.bc",
        "cudalib_dir": TOOLKIT / "lib64",
        "static_cudalib_dir": TOOLKIT / "lib64",
        "include_dir": TOOLKIT / "include",
    }
    cuda_paths.get_cuda_paths._cached_result = {
        name: cuda_paths._env_path_tuple("cuemu", str(path)) for name, path in paths.items()
    }


def _cache_key(original: Any, codegen: Any) -> Any:
    """A kernel has only the engines that the options of its run need."""
    return (*original(codegen), code_identity(), os.environ.get("CUEMU_OPTIONS"))


def _link_allocator(original: Any, kernel: Any, link: Any, context: Any, code: str) -> None:
    """Numba looks in the PTX for the declarations of its allocator's functions."""
    names = re.findall(r'^declare .*@"(NRT_\w+)"', code, re.MULTILINE)
    original(kernel, link, context, "".join(f".extern .func {name}();" for name in names))


def adapt(cuda: Any) -> None:
    if cuda.config.ENABLE_CUDASIM:
        raise ImportError("NUMBA_ENABLE_CUDASIM would run the kernels without cuemu; unset it")
    _check_version(cuda)
    from numba.cuda import codegen, dispatcher
    from numba.cuda.cudadrv.driver import driver

    from ._numba_lines import add_lines
    from ._numba_ptx import make_ptx_only_for_readers

    _use_our_toolkit()
    wrap(codegen.JITCUDACodegen, "magic_tuple", _cache_key)
    wrap(dispatcher._Kernel, "maybe_link_nrt", _link_allocator)
    add_lines()
    make_ptx_only_for_readers()
    # If Numba was imported first, it has already looked for the driver in vain.
    if driver.initialization_error:
        driver.__init__()
