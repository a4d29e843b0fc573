"""`cuemu verify`, and the witnesses of `cuemu explore`."""

import json
import os
import pty
import random
import shlex
import subprocess

import pytest
from harness import CUEMU, FINDINGS_STATUS, ROOT, build, execute

STATUSES = {"proved": 0, "error": FINDINGS_STATUS, "incomplete": 3}
# For a longer comparison with brute force, raise this in the environment.
GENERATED = int(os.environ.get("CUEMU_GENERATED_SCRIPTS", "6"))


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("verdicts"), ROOT / "tests/programs/verdicts.cu")


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    return build(tmp_path_factory.mktemp("script"), ROOT / "tests/programs/atomic_script.cu")


def ask(command, program, arguments, *options):
    report = program.path.with_name("asked.json")
    done = execute(CUEMU, command, f"--json={report}", *options, program.path, "--", *arguments)
    return done, json.loads(report.read_text())


def verify(program, *arguments, options=("--seconds=300",)):
    done, report = ask("verify", program, arguments, *options)
    assert done.returncode == STATUSES[report["verdict"]], done.stderr
    return report


@pytest.mark.parametrize(
    ("scene", "orders"), [("histogram", 0), ("exact_sum", 0), ("locked", 6), ("streams", 2)]
)
def test_proved(scenes, scene, orders):
    report = verify(scenes, scene)
    assert (report["verdict"], report["covered"]["orders"]) == ("proved", orders)


@pytest.mark.parametrize(
    ("scene", "option", "gap"),
    [
        ("rounded_sum", "--seconds=1", "floating-point sum"),
        ("counts_tries", "--seconds=1", "depend on the order"),
        ("store_buffering", "--seconds=300", "weak memory"),
        ("timed", "--seconds=1", "clock"),
        ("same_value", "--seconds=1", "global-race warning"),
        ("absent_lane", "--seconds=1", "warp-mask warning"),
        ("per_multiprocessor", "--seconds=1", "where on the GPU"),
        ("host_thread", "--seconds=1", "several threads"),
        ("polls", "--seconds=1", "polls"),
        ("nothing", "--seconds=1", "no kernel"),
        ("idle_race", "--disable=global-race", "checks off"),
    ],
)
def test_what_is_not_covered_is_never_proved(scenes, scene, option, gap):
    report = verify(scenes, scene, options=[option])
    assert report["verdict"] == "incomplete" and gap in " ".join(report["covered"]["gaps"])


@pytest.mark.parametrize(
    ("scene", "kind"),
    [("unlucky", "global-oob"), ("one_sided", "global-race"), ("early_use", "stream-race")],
)
def test_an_error_comes_with_its_replay(scenes, scene, kind):
    report = verify(scenes, scene)
    assert report["verdict"] == "error"
    again = execute(CUEMU, *shlex.split(report["replay"])[1:])
    assert again.returncode == FINDINGS_STATUS and f"[{kind}]" in again.stderr


def test_a_kernel_without_a_program(tmp_path):
    source = tmp_path / "k.cu"
    source.write_text("__global__ void k(int *a) { a[atomicAdd(a, 1)] = threadIdx.x; }")
    done = execute(CUEMU, "verify", source, "--launch=k<<<1, 3>>>(int[4] = 1)")
    assert done.returncode == 0 and "6 different outputs" in done.stderr, done.stderr


def test_a_second_process_is_not_overlooked(scenes, tmp_path):
    script = tmp_path / "both"
    script.write_text(f"#!/bin/sh\n'{scenes.path}' nothing\n'{scenes.path}' one_sided\n")
    script.chmod(0o755)
    assert execute(CUEMU, "verify", script).returncode == FINDINGS_STATUS


def step(operation, held, value):
    """The word's new value and the result; None if the thread has to wait."""
    if operation == "b" or (operation == "w" and held < value) or (operation == "t" and held):
        return None
    return {
        "a": (held + value, 0),
        "m": (max(held, value), 0),
        "f": (held + value, held),
        "x": (value, held),
        "c": (held or value, held),
        "l": (held, held),
        "w": (held, held),
        "t": (value, 0),
    }[operation]


def brute_force(scripts, words=(0, 0), found=None):
    """The outputs of all interleavings, with None for a deadlock."""
    found = found or (0,) * len(scripts)
    if not any(scripts):
        return {"".join(f"{number} " for number in words + found)}
    if all(script.startswith("b") for script in scripts):
        passed = [script[3:] for script in scripts]
        return brute_force(passed, words, tuple(32 * number for number in found))
    outputs = set()
    for thread, script in enumerate(scripts):
        at = int(script[1]) if script else 0
        if script and (result := step(script[0], words[at], int(script[2]))):
            outputs |= brute_force(
                [*scripts[:thread], script[3:], *scripts[thread + 1 :]],
                (*words[:at], result[0], *words[at + 1 :]),
                (*found[:thread], found[thread] * 32 + result[1], *found[thread + 1 :]),
            )
    return outputs or {None}


def generated(seed):
    draw = random.Random(seed)
    while True:
        scripts = [
            "".join(
                draw.choice("aamfxcllwwt") + draw.choice("001") + draw.choice("123")
                for _ in range(length)
            )
            for length in draw.choice([(2, 2, 1), (3, 3), (2, 1, 1), (1, 1, 1, 1)])
        ]
        if seed % 3 == 0:
            cuts = [3 * draw.randint(0, len(script) // 3) for script in scripts]
            scripts = [
                f"{script[:cut]}b00{script[cut:]}"
                for script, cut in zip(scripts, cuts, strict=True)
            ]
        outputs = brute_force(scripts)
        if None not in outputs and len(outputs) > 1:
            return scripts


@pytest.mark.parametrize(
    "scripts",
    [
        ["t01f11x00", "t01f12x00"],
        ["a01", "a02", "w01"],
        ["m03a03", "a03"],
        *map(generated, range(GENERATED)),
    ],
    ids="-".join,
)
def test_search_finds_what_brute_force_finds(interpreter, scripts):
    as_blocks = "b" not in scripts[0] and scripts[0][2] != "2"
    report = verify(interpreter, "blocks" if as_blocks else "lanes", *scripts)
    gaps, outputs = report["covered"]["gaps"], set(report["covered"]["outputs"])
    assert report["verdict"] == "proved" or all("weak memory" in gap for gap in gaps), gaps
    assert outputs >= brute_force(scripts) if gaps else outputs == brute_force(scripts)


@pytest.mark.parametrize(
    ("scene", "outputs"), [("far_race", {"0\n", "7\n"}), ("host_race", {"0 1\n", "1 1\n"})]
)
def test_a_witness_shows_both_orders(scenes, scene, outputs):
    done, report = ask("explore", scenes, [scene], "--seeds=2")
    assert "changes the output\n" in done.stderr
    assert {outcome["stdout"] for outcome in report["outcomes"]} == outputs
    (race,) = report["findings"]
    assert {order["stdout"] for order in race["witness"]["orders"]} == outputs
    for order in race["witness"]["orders"]:
        trace = f"--trace={scenes.path}.html"
        again = scenes.run(*order["options"].split(), trace, arguments=[scene])
        assert again.stdout == order["stdout"]


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_witness_shows_a_lost_update_whichever_thread_came_first(scenes, seed):
    _, report = ask("explore", scenes, ["lost_update"], "--seeds=1", f"--seed={seed}")
    orders = report["findings"][0]["witness"]["orders"]
    assert {order["stdout"] for order in orders} == {"1\n", "2\n"}


def test_a_witness_says_if_no_order_matters(scenes):
    done, report = ask("explore", scenes, ["idle_race"], "--seeds=2")
    assert report["findings"][0]["witness"]["effect"] == "same"
    assert "changes the output in no order that was tried" in done.stderr


def test_seeds_interleave_the_end_of_a_long_launch(scenes):
    runs = (
        scenes.run("--schedule=random", f"--seed={seed}", arguments=["late_race"])
        for seed in range(1, 9)
    )
    assert any(run.stdout != "32\n" for run in runs)


@pytest.mark.parametrize(
    "option", ["--order=0.1", "--order=0.0.0,", "--hold=3:read:0,0", "--until=3"]
)
def test_a_damaged_replay_is_refused(scenes, option):
    done = execute(CUEMU, "run", option, scenes.path, "--", "locked")
    assert done.returncode == 2 and option.split("=")[0] in done.stderr


@pytest.mark.parametrize(
    ("scene", "words"), [("host_thread", "could differ"), ("same_value", "1 warning")]
)
def test_last_line_on_a_terminal(scenes, scene, words):
    ours, theirs = pty.openpty()
    command = [CUEMU, "run", "--no-progress", scenes.path, "--", scene]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    last = os.read(ours, 1 << 16).decode().splitlines()[-1]
    os.close(ours)
    os.close(theirs)
    assert words in last
