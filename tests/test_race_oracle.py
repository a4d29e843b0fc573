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

READ, WRITE, ATOMIC, BARRIER, CLUSTER_BARRIER, SYNCWARP, SHUFFLE, FENCE = range(8)
UPDATE, LOAD, STORE = SIGNALS = range(8, 11)
BLOCK, CLUSTER, DEVICE, SYSTEM = SCOPES = range(4)
RELAXED, ACQUIRE, RELEASE, ACQ_REL = range(4)
Step = namedtuple(
    "Step", "kind block thread target offset size value scope order", defaults=[0] * 7
)
BLOCKS, THREADS, FLAGS = 4, 72, 4
STORED_FLAG = FLAGS - 1  # one thread stores to it, and none updates it
ACTIVE = [0, 1, 2, 31, 32, 33, 71]
ARRAYS = [("global-race", name) for name in ("a", "b", "c", "array")] + [
    ("shared-race", name) for name in "efgh"
]
SEEDS = int(os.environ.get("CUEMU_ORACLE_SEEDS", "100"))


def lanes_step(rng, kind, block, thread):
    whole = (1 << min(32, THREADS - thread // 32 * 32)) - 1
    mask = whole if rng.random() < 0.6 else (rng.getrandbits(32) | 1 << thread % 32) & whole
    return Step(kind, block, thread, value=mask)


def any_scope(rng):
    return rng.choices(SCOPES, [1, 2, 6, 1])[0]


def signal_steps(rng, who, storer, stores, fence_chance):
    """One signal between two fences, which may be missing. `stores` is how many came before."""
    orders = {UPDATE: [RELAXED, ACQUIRE, RELEASE, ACQ_REL], LOAD: [RELAXED, ACQUIRE]}
    kind = rng.choice([UPDATE, UPDATE, LOAD, STORE])
    order = rng.choice(orders.get(kind, [RELAXED, RELEASE])) if fence_chance else RELAXED
    flag = rng.choice([0, 0, 0, rng.randrange(STORED_FLAG)])
    if kind == STORE or (kind == LOAD and rng.random() < 0.7):
        flag = STORED_FLAG
    who = storer if kind == STORE else who
    before, after = (
        [Step(FENCE, *who, scope=any_scope(rng))] * (rng.random() < fence_chance) for _ in "ab"
    )
    signal = Step(kind, *who, flag, value=stores, scope=any_scope(rng), order=order)
    return [*before, signal, *after]


def generate(rng, cluster_size):
    """Few threads and few bytes, so that most accesses meet."""
    blocks = rng.sample(range(BLOCKS), rng.choice([1, 1, 2, 3]) + (cluster_size > 1))
    threads = rng.sample(ACTIVE, rng.choice([1, 2, 2, 3, 4, 5]))
    # Atomics on data return no ticket, so a kernel that has them must release nothing.
    fence_chance = rng.choice([0, 0, 0.01, 0.5, 0.9])
    sizes = [rng.choice([[4], [4], [1, 2], [4, 8, 16], [1, 2, 4, 8, 16]]) for _ in ARRAYS]
    kinds = [
        rng.choice([[READ, WRITE], [READ] * 4 + [WRITE], [ATOMIC] * 5 + [READ, WRITE], [ATOMIC]])
        for _ in ARRAYS
    ]
    weights = [6] + [rng.choice([0, 0.5, 2, 4]) for _ in range(3)] + [rng.choice([0, 2, 8, 24])]
    weights.append(rng.choice([0, 0.5, 1]) * (cluster_size - 1))
    steps = []
    for serial in range(1, rng.randint(20, 120)):
        block, thread = rng.choice(blocks), rng.choice(threads)
        (what,) = rng.choices([READ, BARRIER, SYNCWARP, SHUFFLE, UPDATE, CLUSTER_BARRIER], weights)
        if what == READ:
            target = rng.randrange(len(ARRAYS))
            kind = rng.choice(kinds[target])
            kind = READ if kind == ATOMIC and fence_chance else kind
            size = 4 if kind == ATOMIC else rng.choice(sizes[target])
            offset = rng.randrange(max(1, max(sizes[target]) // size, 4 // size)) * size
            steps.append(
                Step(kind, block, thread, target, offset, size, serial * 2, any_scope(rng))
            )
        elif what in (BARRIER, CLUSTER_BARRIER):
            steps.append(Step(what, block, 0, order=rng.choice([RELAXED, RELEASE])))
        elif what != UPDATE:
            steps.append(lanes_step(rng, what, block, thread))
        else:
            stores = sum(step.kind == STORE for step in steps)
            storer = blocks[0], threads[0]
            steps += signal_steps(rng, (block, thread), storer, stores, fence_chance)
    return steps


def members(step):
    if step.kind == BARRIER:
        return [(step.block, thread) for thread in range(THREADS)]
    if step.kind == CLUSTER_BARRIER:
        return list(itertools.product((step.block, step.block ^ 1), range(THREADS)))
    if step.kind in (SYNCWARP, SHUFFLE):
        first = step.thread // 32 * 32
        return [(step.block, first + lane) for lane in range(32) if step.value >> lane & 1]
    return [(step.block, step.thread)]


def in_possible_order(steps, tickets):
    queues, written = defaultdict(deque), Counter()
    groups = [members(step) for step in steps]
    for at, group in enumerate(groups):
        for who in group:
            queues[who].append(at)

    def is_due(step, ticket):
        """A load may get an older value than the newest."""
        if step.kind == LOAD:
            return ticket <= written[step.target]
        return step.kind not in SIGNALS or ticket == written[step.target]

    left = list(range(len(steps)))
    while left:
        at = next(
            at
            for at in left
            if all(queues[who][0] == at for who in groups[at]) and is_due(steps[at], tickets[at])
        )
        left.remove(at)
        written[steps[at].target] += steps[at].kind in (UPDATE, STORE)
        for who in groups[at]:
            queues[who].popleft()
        yield steps[at], groups[at], tickets[at]


def common_scopes(a, b, cluster_size):
    """The scopes that include both threads, and that both steps have."""
    same_cluster = a.block // cluster_size == b.block // cluster_size
    narrowest = BLOCK if a.block == b.block else CLUSTER if same_cluster else DEVICE
    return range(narrowest, min(a.scope, b.scope) + 1)


def conflict(a, b, cluster_size):
    same_block = a.block == b.block
    if a.target != b.target or (ARRAYS[a.target][0] == "shared-race" and not same_block):
        return False
    if a.offset + a.size <= b.offset or b.offset + b.size <= a.offset:
        return False
    if a.kind == b.kind == ATOMIC:
        return not common_scopes(a, b, cluster_size)
    return (a.kind, b.kind) != (READ, READ)


def share(clocks, owners):
    joined = 0
    for owner in owners:
        joined |= clocks[owner]
    clocks.update(dict.fromkeys(owners, joined))


class Oracle:
    """A clock has a bit for each access that is known to have happened."""

    def __init__(self, cluster_size, reader_needs_fence):
        self.cluster_size, self.reader_needs_fence = cluster_size, reader_needs_fence
        self.known = defaultdict(int)
        # By thread and scope: the halves of release and acquire patterns that have a fence.
        self.fenced, self.pending = defaultdict(int), defaultdict(int)
        # By thread, scope and flag: the halves of those that have none.
        self.released, self.seen = defaultdict(int), defaultdict(int)
        # By flag and ticket: the release sequences that the value belongs to.
        self.sequences, self.accesses, self.racy = defaultdict(lambda: [[]]), [], set()

    def barrier(self, group):
        share(self.known, group)
        for clocks, scope in itertools.product((self.fenced, self.pending), SCOPES):
            share(clocks, [(member, scope) for member in group])

    def cluster_barrier(self, step, group):
        passed = 0
        for who in group:
            passed |= self.known[who] if step.order else self.fenced[who, CLUSTER]
        for who in group:
            self.known[who] |= passed

    def fence(self, step, who):
        for scope in range(step.scope + 1):
            self.known[who] |= self.pending[who, scope]
        for scope in range(step.scope + 1):
            self.fenced[who, scope] = self.known[who]

    def read_flag(self, step, who, ticket):
        for earlier, sent in self.sequences[step.target][ticket]:
            for scope in common_scopes(earlier, step, self.cluster_size):
                if step.order & ACQUIRE or not self.reader_needs_fence:
                    self.known[who] |= sent[scope]
                if not step.order & ACQUIRE:
                    self.pending[who, scope] |= sent[scope]
                    self.seen[who, scope, step.target] |= sent[scope]
        for scope in range(step.scope + 1) if step.order & ACQUIRE else ():
            self.known[who] |= self.seen[who, scope, step.target]

    def write_flag(self, step, who):
        sent = []
        for scope in range(step.scope + 1):
            if step.order & RELEASE:
                self.released[who, scope, step.target] = self.known[who]
            passed_on = 0 if self.reader_needs_fence else self.pending[who, scope]
            sent.append(
                self.released[who, scope, step.target] | self.fenced[who, scope] | passed_on
            )
        history = self.sequences[step.target]
        history.append([*([] if step.kind == STORE else history[-1]), (step, sent)])

    def access(self, step, who):
        for bit, earlier in enumerate(self.accesses):
            if not self.known[who] >> bit & 1 and conflict(earlier, step, self.cluster_size):
                self.racy.add(ARRAYS[step.target])
        self.known[who] |= 1 << len(self.accesses)
        self.accesses.append(step)

    def racy_arrays(self, order):
        for step, group, ticket in order:
            if step.kind in (BARRIER, SYNCWARP):
                self.barrier(group)
            elif step.kind == CLUSTER_BARRIER:
                self.cluster_barrier(step, group)
            elif step.kind == FENCE:
                self.fence(step, group[0])
            elif step.kind <= ATOMIC:
                self.access(step, group[0])
            if step.kind in (UPDATE, LOAD):
                self.read_flag(step, group[0], ticket)
            if step.kind in (UPDATE, STORE):
                self.write_flag(step, group[0])
        return self.racy


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    source = Path(__file__).parent / "programs" / "race_steps.cu"
    return build(tmp_path_factory.mktemp("oracle"), source, "-arch=sm_90").path


def detect(interpreter, steps, cluster_size, options):
    """Returns the tickets, and the arrays with a finding by severity."""
    listing, report = interpreter.with_suffix(".steps"), interpreter.with_suffix(".json")
    listing.write_bytes(struct.pack(f"{len(Step._fields) * len(steps)}I", *itertools.chain(*steps)))
    env = {"CUEMU_OPTIONS": f"--json={report} {options}"}
    done = execute(interpreter, listing, str(cluster_size), env=env)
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
        cluster_size = 2 if seed % 3 == 0 else 1
        steps = generate(random.Random(f"{schedule} {seed}"), cluster_size)
        options = f"--schedule={schedule} --seed={seed}"
        tickets, found = detect(interpreter, steps, cluster_size, options)
        order = list(in_possible_order(steps, tickets))
        by_the_model, on_a_gpu = (
            Oracle(cluster_size, it).racy_arrays(order) for it in (True, False)
        )
        assert found["error"] == on_a_gpu, f"seed {seed}"
        assert found["error"] | found["warning"] == by_the_model, f"seed {seed}"
        tally.update(racy=len(on_a_gpu), clean=len(ARRAYS) - len(by_the_model))
    assert min(tally["racy"], tally["clean"]) > SEEDS
