import os
import signal

import pytest

# A shell starts background jobs with SIGINT ignored, and children inherit that. A handler is not
# inherited, so with one installed the tests can interrupt the programs that they start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def private_environment(tmp_path_factory):
    """The tests share one cache, whose precompiled headers halve the time of a build."""
    with pytest.MonkeyPatch.context() as patch:
        base = tmp_path_factory.getbasetemp()
        run = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("CUEMU_CACHE", str(run / "cache"))
        patch.delenv("CUEMU_OPTIONS", raising=False)
        yield


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("CUEMU_SLOW_TESTS"):
        pytest.skip("slow; set CUEMU_SLOW_TESTS=1 to run it")
