"""The race detector against plain vector clocks, on generated kernels.

A kernel is a list of steps that programs/race_steps.cu carries out. Its signals return their place
in each flag's history, which is all that the oracle needs to know about the schedule.
CUEMU_ORACLE_SEEDS asks for a longer run.
"""

import itertools
import json
import os
import random
import struct
from collections import Counter, defaultdict, deque, namedtuple
from pathlib import Path

import pytest
from harness import build, execute

READ, WRITE, ATOMIC, NARROW_ATOMIC, BARRIER, SYNCWARP, SHUFFLE, FENCE, SIGNAL = range(9)
Step = namedtuple("Step", "kind block thread target offset size value", defaults=[0] * 5)
BLOCKS, THREADS, FLAGS = 3, 72, 4
ACTIVE = [0, 1, 2, 31, 32, 33, 71]
ARRAYS = [("global-race", name) for name in ("a", "b", "c", "array")] + [
    ("shared-race", name) for name in "efgh"
]
SEEDS = int(os.environ.get("CUEMU_ORACLE_SEEDS", "100"))


def lanes_step(rng, kind, block, thread):
    whole = (1 << min(32, THREADS - thread // 32 * 32)) - 1
    mask = whole if rng.random() < 0.6 else (rng.getrandbits(32) | 1 << thread % 32) & whole
    return Step(kind, block, thread, value=mask)


def generate(rng):
    """Few threads and few bytes, so that most accesses meet."""
    blocks = rng.sample(range(BLOCKS), rng.choice([1, 1, 2, 3]))
    threads = rng.sample(ACTIVE, rng.randint(2, 5))
    # Atomics on data return no ticket, so a kernel that has them must release nothing.
    has_fences = rng.random() < 0.6
    sizes = [rng.choice([[4], [4], [1, 2], [4, 8, 16], [1, 2, 4, 8, 16]]) for _ in ARRAYS]
    kinds = [
        rng.choice(
            [[READ, WRITE], [READ] * 4 + [WRITE], [ATOMIC] * 4 + [NARROW_ATOMIC, READ, WRITE]]
        )
        for _ in ARRAYS
    ]
    weights = [6] + [rng.choice([0, 0.5, 2, 4]) for _ in range(4)]
    steps = []
    for serial in range(1, rng.randint(20, 120)):
        block, thread = rng.choice(blocks), rng.choice(threads)
        (what,) = rng.choices([READ, BARRIER, SYNCWARP, SHUFFLE, SIGNAL], weights)
        if what == READ:
            target = rng.randrange(len(ARRAYS))
            kind = rng.choice(kinds[target])
            kind = READ if kind > WRITE and has_fences else kind
            size = 4 if kind > WRITE else rng.choice(sizes[target])
            offset = rng.randrange(max(1, max(sizes[target]) // size, 4 // size)) * size
            steps.append(Step(kind, block, thread, target, offset, size, serial * 2))
        elif what == BARRIER:
            steps.append(Step(BARRIER, block))
        elif what != SIGNAL:
            steps.append(lanes_step(rng, what, block, thread))
        else:
            for kind in (FENCE, SIGNAL, FENCE):
                if (kind == SIGNAL or has_fences) and rng.random() < 0.9:
                    flag = rng.choice([0, 0, 0, rng.randrange(FLAGS)])
                    steps.append(Step(kind, block, thread, flag, value=rng.random() < 0.85))
    return steps


def members(step):
    if step.kind == BARRIER:
        return [(step.block, thread) for thread in range(THREADS)]
    if step.kind in (SYNCWARP, SHUFFLE):
        first = step.thread // 32 * 32
        return [(step.block, first + lane) for lane in range(32) if step.value >> lane & 1]
    return [(step.block, step.thread)]


def in_possible_order(steps, tickets):
    queues, served = defaultdict(deque), Counter()
    groups = [members(step) for step in steps]
    for at, group in enumerate(groups):
        for who in group:
            queues[who].append(at)
    left = list(range(len(steps)))
    while left:
        at = next(
            at
            for at in left
            if all(queues[who][0] == at for who in groups[at])
            and (steps[at].kind != SIGNAL or tickets[at] == served[steps[at].target])
        )
        left.remove(at)
        served[steps[at].target] += steps[at].kind == SIGNAL
        for who in groups[at]:
            queues[who].popleft()
        yield steps[at], groups[at]


def conflict(a, b):
    same_block = a.block == b.block
    if a.target != b.target or (ARRAYS[a.target][0] == "shared-race" and not same_block):
        return False
    if a.offset + a.size <= b.offset or b.offset + b.size <= a.offset:
        return False
    if min(a.kind, b.kind) >= ATOMIC:
        return NARROW_ATOMIC in (a.kind, b.kind) and not same_block
    return (a.kind, b.kind) != (READ, READ)


def share(clocks, owners):
    joined = 0
    for owner in owners:
        joined |= clocks[owner]
    clocks.update(dict.fromkeys(owners, joined))


def racy_arrays(order, reader_needs_fence):
    """A clock has a bit for each access that is known to have happened."""
    known, released, pending = defaultdict(int), defaultdict(int), defaultdict(int)
    signals, accesses, racy = defaultdict(list), [], set()
    for step, group in order:
        who = group[0]
        if step.kind in (BARRIER, SYNCWARP):
            share(known, group)
            for clocks, wide in itertools.product((released, pending), (0, 1)):
                share(clocks, [(member, wide) for member in group])
        elif step.kind == FENCE:
            for wide in range(step.value + 1):
                known[who] |= pending[who, wide]
            for wide in range(step.value + 1):
                released[who, wide] = known[who]
        elif step.kind == SIGNAL:
            for earlier, narrowly, widely in signals[step.target]:
                pending[who, 0] |= narrowly if earlier.block == step.block else 0
                pending[who, 1] |= widely if earlier.value and step.value else 0
            sent = [released[who, wide] for wide in (0, 1)]
            if not reader_needs_fence:
                known[who] |= pending[who, 0] | pending[who, 1]
                sent = [sent[wide] | pending[who, wide] for wide in (0, 1)]
            signals[step.target].append((step, *sent))
        elif step.kind != SHUFFLE:
            for bit, earlier in enumerate(accesses):
                if not known[who] >> bit & 1 and conflict(earlier, step):
                    racy.add(ARRAYS[step.target])
            known[who] |= 1 << len(accesses)
            accesses.append(step)
    return racy


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    source = Path(__file__).parent / "programs" / "race_steps.cu"
    return build(tmp_path_factory.mktemp("oracle"), source).path


def detect(interpreter, steps, options):
    """Returns the tickets, and the arrays with a finding by severity."""
    listing, report = interpreter.with_suffix(".steps"), interpreter.with_suffix(".json")
    listing.write_bytes(struct.pack(f"{7 * len(steps)}I", *itertools.chain(*steps)))
    done = execute(interpreter, listing, env={"CUEMU_OPTIONS": f"--json={report} {options}"})
    assert done.returncode in (0, 66), done.stderr
    found = defaultdict(set)
    for finding in json.loads(report.read_text())["findings"]:
        if finding.get("variable") != "flags":
            found[finding["severity"]].add((finding["kind"], finding.get("variable")))
    return [int(word) for word in done.stdout.split()], found


@pytest.mark.parametrize("schedule", ["warp", "random", "lockstep"])
def test_detector_agrees_with_vector_clocks(interpreter, schedule):
    tally = Counter()
    for seed in range(SEEDS * (3 if schedule == "warp" else 1)):
        steps = generate(random.Random(f"{schedule} {seed}"))
        tickets, found = detect(interpreter, steps, f"--schedule={schedule} --seed={seed}")
        order = list(in_possible_order(steps, tickets))
        by_the_model, on_a_gpu = racy_arrays(order, True), racy_arrays(order, False)
        assert found["error"] == on_a_gpu, f"seed {seed}"
        assert found["error"] | found["warning"] == by_the_model, f"seed {seed}"
        tally.update(racy=len(on_a_gpu), clean=len(ARRAYS) - len(by_the_model))
    assert min(tally["racy"], tally["clean"]) > SEEDS
