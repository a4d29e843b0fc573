"""The checked engine where its counters wrap, and where its short cuts must not apply."""

from pathlib import Path

import pytest
from harness import build


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    source = Path(__file__).parent / "programs" / "checked_limits.cu"
    return build(tmp_path_factory.mktemp("limits"), source)


@pytest.mark.parametrize(
    ("scene", "kinds"),
    [
        ("wrap 0", set()),
        ("wrap 1", {"shared-race"}),
        ("wrap 2", {"global-race"}),
        ("wrap 3", {"global-uninit"}),
        ("epochs -1", set()),
        *[(f"epochs {careless}", {"shared-race"}) for careless in (61, 62, 63, 125, 126, 298)],
        ("long", set()),
        ("alias 0", set()),
        ("alias 1", {"global-race"}),
        ("indirect", {"global-race"}),
        ("streams", {"stream-race"}),
        ("host", {"stream-race"}),
        ("half 0", set()),
        ("half 1", {"global-uninit"}),
    ],
)
@pytest.mark.parametrize("schedule", ["warp", "random"])
def test_findings(scenes, scene, kinds, schedule):
    run = scenes.run(f"--schedule={schedule}", "--seed=1", arguments=scene.split())
    assert run.kinds() == kinds, run.stderr
    assert run.stdout == "done 0 0\n"


def test_wild_writes_reach_nothing(scenes):
    run = scenes.run("--keep-going", arguments=["wild"])
    assert {"shared-oob", "global-oob", "local-oob", "host-pointer"} <= run.kinds()
    assert not any("rotate" in finding["kernel"] for finding in run.findings("error"))
    assert run.stdout == "done 0 0\n"


@pytest.mark.parametrize("how", range(9))
def test_spin_is_a_deadlock(scenes, how):
    assert scenes.run(arguments=["spin", how]).kinds() == {"deadlock"}
