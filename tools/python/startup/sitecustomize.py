"""With this folder in PYTHONPATH, a script and its children start with cuemu imported."""

import importlib.machinery
import importlib.util
import os
import sys


def run_hidden_sitecustomize() -> None:
    """This module hides the one that the system or the user may have."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec and spec.loader:
        sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


def start_cuemu() -> None:
    """Python would only print an exception, and then run the script without checks."""
    try:
        importlib.import_module("cuemu")
    except (ImportError, OSError, SyntaxError, TypeError, AttributeError) as error:
        print(f"cuemu: error: cannot start in this Python: {error}", file=sys.stderr, flush=True)
        os._exit(2)


start_cuemu()
run_hidden_sitecustomize()
