"""Random schedules show the outcomes that CUDA allows, and no others."""

import pytest
from harness import ROOT, build

ALLOWED = {
    "message_relaxed",
    "message_narrow",
    "buffering_acq_rel",
    "buffering_narrow",
    "back_plain",
    "copy_lands_early",
    "copy_lands_late",
    "copy_lands_over_store",
    "apart_after_loop",
    "apart_after_branch",
    "butterfly_loses_lanes",
    "reduction_loses_lanes",
    "vote_loses_lanes",
    "broadcast_loses_lanes",
}
NEVER_SHOWN = {
    "message_released",
    "message_fenced",
    "message_by_idiom",
    "buffering_sc",
    "buffering_threadfence",
    "buffering_seq_cst",
    "buffering_across_barrier",
    "back_relaxed",
    "back_after_message",
    "back_to_earlier_block",
    "copy_is_undone",
    "copy_outlasts_wait",
    "apart_on_one_path",
    "apart_after_syncwarp",
    "apart_after_barrier",
    "aggregate_loses_lanes",
    "leaders_lose_lanes",
    "tested_mask_loses_lanes",
}


@pytest.fixture(scope="module")
def litmus(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("litmus"), ROOT / "tests/programs/litmus.cu", "-arch=sm_90"
    )


def shown(run):
    counts = dict(line.split() for line in run.stdout.splitlines())
    assert counts.keys() == ALLOWED | NEVER_SHOWN, run.stderr
    return {name for name, count in counts.items() if int(count)}


def faulty_kernels(run, kind=None):
    return {
        finding["kernel"].split("(")[0]
        for finding in run.report["findings"]
        if finding["severity"] == "error" and kind in (None, finding["kind"])
    }


@pytest.mark.parametrize("seed", [1, 3])
def test_random_schedules_show_what_is_allowed(litmus, seed):
    options = "--schedule=random", f"--seed={seed}", "--shared-fill=zero"
    run = litmus.run(*options)
    assert shown(run) == ALLOWED
    assert not faulty_kernels(run) & NEVER_SHOWN
    assert faulty_kernels(run, "warp-mask") == {
        f"{name}_loses_lanes" for name in ("butterfly", "broadcast", "reduction", "vote")
    }
    assert litmus.run(*options).stdout == run.stdout


def test_the_default_schedule_shows_no_weak_outcome(litmus):
    assert shown(litmus.run()) == {"copy_lands_early"}
