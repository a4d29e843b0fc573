"""This becomes the wheel's cuemu.py. It gives way to the package, which lies beside the runtime.

A .pth file would not do, since a notebook that has just run pip does not read it.
PYTEST_DONT_REWRITE
"""

import importlib.machinery
import importlib.util
import os
import sys

_folder = os.path.join(os.path.dirname(__file__), "_cuemu", "lib", "cuemu", "python")
_spec = importlib.machinery.PathFinder.find_spec(__name__, [_folder])
if not _spec or not _spec.loader:
    raise ImportError(f"'{_folder}' is incomplete; install cuemu again")
sys.modules[__name__] = _package = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_package)
