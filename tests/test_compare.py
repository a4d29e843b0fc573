"""Comparing the emulator with what an H100 did. tests/recordings/README.md describes the data."""

import re
import shutil
import struct

import pytest
from comparing import DATA, compare, line_of, of_kind, read_records, record_on_cpu, write_records
from harness import CUEMU, ROOT, build, execute

RACE = ROOT / "samples/left_neighbour_bug.cu"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    def built(name):
        if not (folder / name).exists():
            build(folder, DATA / f"{name}.cu", name=name)
        return folder / name

    return built


@pytest.fixture
def judge(program, tmp_path):
    """`spoil` is the argument with which a program goes wrong on purpose."""

    def judged(name, *options, spoil=None, against=None):
        arguments = [] if spoil is None else ["--", spoil]
        recording = against or DATA / f"{name}.rec"
        return compare(tmp_path, f"--against={recording}", *options, program(name), *arguments)

    return judged


@pytest.mark.parametrize("schedule", ["warp", "random", "lockstep"])
def test_what_may_differ_is_no_difference(judge, schedule):
    verdict = judge("kinds", f"--schedule={schedule}", "--seed=3")
    assert verdict.is_alike(), verdict.text
    assert verdict.report["launches_compared"] == 7
    assert verdict.excused("order-dependent") == {(3, "kept"), (5, "result")}
    assert verdict.excused("not-comparable") == {(6, "blocks"), (None, None)}
    assert "differs in what looks like an address" in verdict.text
    assert verdict.report["sides"][0]["name"].startswith("NVIDIA H100")
    assert "32 threads" in verdict.stdout and "cuemu" not in verdict.stdout
    assert re.search(r"worst tolerated error is in launch 0: \w+\[\d+\].* ULP", verdict.text)


def test_a_race_is_pinned_to_its_launch_element_and_line(tmp_path):
    recording = DATA / "left_neighbour_bug.rec"
    program = build(tmp_path, RACE).path
    verdict = compare(tmp_path, f"--against={recording}", "--schedule=random", "--seed=7", program)
    first = verdict.first
    index, line = first["index"], line_of(RACE, "out[t] = ")
    on_gpu = struct.unpack("128i", of_kind(read_records(recording), "data")[-1]["payload"])
    # A thread writes 1, or its number plus 1 if it came before its neighbour.
    here = 1 + index + 1 - on_gpu[index]
    assert (first["launch"], first["kernel"], first["type"]) == (0, "rises(int*)", "int")
    assert first["values"] == [str(on_gpu[index]), str(here)]
    assert (first["writer"]["line"], first["writer"]["thread"]) == (line, [index, 0, 0])
    assert first["allocated_at"]["line"] == line_of(RACE, "cudaMalloc")
    assert [finding["kind"] for finding in first["findings"]] == ["shared-race"]
    for part in (
        f"launch 0, rises(int*): out[{index}] is {on_gpu[index]} for the GPU and {here} for",
        f"{first['count']} elements of 'out' differ",
        f"left_neighbour_bug.cu:{line}:12: written by thread ({index},0,0) of block (0,0,0)",
        "likely cause: ",
    ):
        assert part in verdict.text
    assert (verdict.report["format"], verdict.report["seed"]) == (1, 7)


@pytest.mark.parametrize(
    ("launch", "kernel", "element", "index", "count", "store", "block", "thread"),
    [
        (0, "waves", "out[70]", 70, 1, "out[i] = ", [0, 0, 0], [70, 0, 0]),
        (1, "place", "particles[100].cell", 100, 1, "particles[i] = ", [1, 0, 0], [36, 0, 0]),
        (2, "fill_table", "table[2][0]", 16, 8, "table[threadIdx.y]", [0, 0, 0], [0, 2, 0]),
        (4, "weigh", "weighted[1]", 1, 84, "weighted[threadIdx.x]", [0, 0, 0], [1, 0, 0]),
    ],
)
def test_the_verdict(judge, launch, kernel, element, index, count, store, block, thread):
    verdict = judge("kinds", spoil=launch)
    first, writer = verdict.first, verdict.first["writer"]
    assert verdict.place() == (launch, kernel, index)
    assert (first["element"], first["count"]) == (element, count)
    assert writer["line"] == line_of(DATA / "kinds.cu", store)
    assert (writer["block"], writer["thread"]) == (block, thread)
    assert f"arguments were [] for the GPU and [{launch}] for the emulator" in verdict.text


def test_a_differing_parameter_is_named(judge):
    assert "the parameter extra differs too: 0 against 1" in judge("kinds", spoil=2).text


def test_values_are_shown_in_their_own_types(judge):
    assert judge("kinds", spoil=2).first["values"] == ["-20", "-21"]
    assert judge("kinds", spoil=1).first["values"] == [
        "the address of byte 400 of cells",
        "the address of byte 404 of cells",
    ]
    on_gpu, here = map(float, judge("kinds", spoil=0).first["values"])
    assert here - on_gpu == pytest.approx(0.001, rel=0.01)


@pytest.mark.parametrize(("spoil", "kind"), [(7, "launch"), (8, "output"), (9, "exit")])
def test_differences_outside_memory(judge, spoil, kind):
    first = judge("kinds", spoil=spoil).first
    assert (first["kind"], first["index"]) == (kind, None)
    assert first["launch"] == (7 if kind == "launch" else None)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--atol=0.0011", 0),
        ("--atol=0.0009", 1),
        ("--rtol=0.001", 0),
        ("--rtol=0.0005", 1),
        ("--ulp=9000", 0),
        ("--ulp=8000", 1),
        ("--ulp=9000 --atol=0", 0),
    ],
)
def test_tolerances(judge, options, status):
    """The spoiled element is about 1.4, and off by 0.001."""
    assert judge("kinds", *options.split(), spoil=0).status == status


def test_exact_finds_rounding_and_tolerances_spare_no_integer(judge):
    first = judge("kinds", "--exact").first
    assert first["launch"] == 0 and 1 <= first["ulp"] <= first["worst"]["ulp"] <= 4
    assert judge("kinds", "--rtol=1", "--atol=100", "--ulp=100", spoil=2).place()[0] == 2


@pytest.mark.parametrize(("launch", "type_name"), [(0, "float"), (1, "double"), (2, "float")])
def test_floats_behind_other_types(judge, launch, type_name):
    first = judge("untyped", spoil=launch).first
    assert (first["launch"], first["type"], first["count"]) == (launch, type_name, 1)


def test_never_written_bytes(judge):
    leftovers = [r["payload"] for r in of_kind(read_records(DATA / "leftovers.rec"), "data")]
    assert b"ZZZ" in leftovers[-1], "the GPU copied what the memory's last owner had left"
    assert judge("leftovers").is_alike()
    verdict = judge("leftovers", spoil="skip")
    assert verdict.place() == (1, "fill_some", 10)
    assert "the emulator left that element as it was" in verdict.text


def test_the_order_of_atomics(judge):
    verdict = judge("atomics")
    assert verdict.is_alike(), verdict.text
    excused = verdict.excused("order-dependent")
    assert {(2, "starts"), (3, "links"), (4, "slots")} <= excused
    assert verdict.report["conclusion"] == "partial" and "alike" not in verdict.text


@pytest.mark.parametrize(
    ("name", "launch"), [("atomics", n) for n in (0, 1, 4, 5)] + [("kinds", 3), ("kinds", 5)]
)
def test_atomics_do_not_excuse_wrong_values(judge, name, launch):
    assert judge(name, spoil=launch).first["launch"] == launch


def test_printed_tickets_are_order_dependent(judge):
    verdict = judge("atomics", "--schedule=random", "--seed=1")
    assert verdict.is_alike() and (None, None) in verdict.excused("order-dependent")


def test_a_member_that_varies_does_not_excuse_another(tmp_path):
    source = """\
        struct Tally { int last, seen, sum; };
        __global__ void add(Tally *tally, int term) {
          atomicAdd(&tally->seen, atomicExch(&tally->last, threadIdx.x));
          atomicAdd(&tally->sum, term);
        }
        int main(int argc, char **) {
          Tally *tally;
          cudaMalloc(&tally, sizeof *tally);
          cudaMemset(tally, 0, sizeof *tally);
          add<<<1, 256>>>(tally, argc);
        }
    """
    program = build(tmp_path, source).path
    record_on_cpu(tmp_path / "a.rec", "--schedule=random", "--seed=9", program)
    assert compare(tmp_path, "--against=a.rec", program).excused("order-dependent")
    assert compare(tmp_path, "--against=a.rec", program, "--", "x").first["element"].endswith("sum")


def test_the_order_of_a_calls_arguments(judge):
    verdict = judge("order", "--exact")
    assert verdict.is_alike() and verdict.report["launches_compared"] == 5
    assert verdict.excused("tolerated") and verdict.stdout.endswith("cudaErrorInvalidDevice\n")
    assert judge("order", spoil=0).first["values"] == ["16", "17"]
    missing = judge("order", "--resync", spoil=1).report["differences"]
    assert [(d["kind"], "double" in d["message"]) for d in missing] == [("launch", True)]


def test_what_depends_on_the_machine(judge):
    verdict = judge("machine")
    assert verdict.is_alike() and verdict.excused("not-comparable") == {(1, "ticks")}
    verdict = judge("machine", "--ignore-buffers=^ticks$", "--ignore-buffers=^sums$")
    assert verdict.excused("not-comparable") == {(0, "sums"), (1, "ticks")}
    assert verdict.is_alike() and "again" not in verdict.text
    fewer = judge("machine", "--multiprocessors=4")
    assert fewer.place() == (0, "partial_sums", 0) and fewer.excused("configuration")


def test_the_clock_excuses_only_what_follows_from_it(tmp_path):
    source = """\
        struct Timed { long long start; int sum; };
        __global__ void add(Timed *timed, int term) { *timed = {clock64(), term}; }
        int main(int argc, char **) {
          Timed *timed;
          cudaMalloc(&timed, sizeof *timed);
          add<<<1, 1>>>(timed, argc);
        }
    """
    program = build(tmp_path, source).path
    record_on_cpu(tmp_path / "a.rec", program)
    assert compare(tmp_path, "--against=a.rec", program).is_alike()
    assert compare(tmp_path, "--against=a.rec", program, "--", "x").first["element"].endswith("sum")


def test_resync_stops_rounding_from_piling_up(judge):
    drifted = judge("drift")
    assert 1 < drifted.first["launch"] < 30 and "--resync" in drifted.text
    resynced = judge("drift", "--resync")
    assert resynced.is_alike() and resynced.report["launches_compared"] == 40
    spoiled = judge("drift", "--resync", spoil=33)
    assert [difference["launch"] for difference in spoiled.report["differences"]] == [33]
    assert spoiled.report["launches_compared"] == 40


def test_graphs_and_a_kernel_that_waits_for_the_host(judge):
    verdict = judge("streams")
    assert verdict.status == 3 and verdict.stdout == "115, cudaSuccess\n"
    assert verdict.excused("undecided") == {(0, None), (2, None)}
    assert verdict.report["launches_compared"] == 2


def test_each_way_to_allocate_and_launch(judge):
    verdict = judge("calls", "--exact")
    assert verdict.is_alike() and verdict.report["launches_compared"] == 8
    assert not verdict.report["excused"]


def test_findings_do_not_decide_the_status(judge):
    verdict = judge("failure")
    assert verdict.is_alike() and verdict.report["findings"][0]["kind"] == "assert"
    first = judge("failure", spoil="pass").first
    assert (first["launch"], first["kind"]) == (1, "failure")


def test_fast_compares_too_and_says_what_it_lacks(judge):
    verdict = judge("kinds", "--fast", spoil=2)
    assert verdict.place() == (2, "fill_table", 16)
    assert verdict.first["writer"] is None and "without --fast" in verdict.text


def test_two_recordings_in_either_order(program, tmp_path):
    gpu = DATA / "kinds.rec"
    good = record_on_cpu(tmp_path / "good.rec", program("kinds"))
    bad = record_on_cpu(tmp_path / "bad.rec", program("kinds"), "--", 2)
    for pair in ((gpu, gpu), (good, good)):
        assert compare(tmp_path, *pair).is_alike()
    for pair in ((gpu, good), (good, gpu)):
        verdict = compare(tmp_path, *pair)
        assert verdict.status == 3 and (3, "kept") in verdict.excused("undecided")
    for pair in ((gpu, bad), (bad, gpu), (good, bad)):
        first = compare(tmp_path, *pair).first
        assert (first["element"], first["values"]) == ("table[2][0]", ["-20", "-21"])


@pytest.mark.parametrize(
    ("theirs", "ours", "status"),
    [
        ("took 3.51 ms", "took 1200.7 ms", 0),
        ("Time (s): 0.25", "Time (s):   17", 0),
        ("size=8 seconds=0.0005", "size=8 seconds=0.04", 0),
        ("size=8 seconds=0.0005", "size=9 seconds=0.04", 1),
        ("Runtime: 0.5, gpuTime=2", "Runtime: 31, gpuTime=7.5", 0),
        ("cycles: 12", "cycles: 99", 1),
        ("3.25 m/s", "250.00 m/s", 1),
        ("time 3.25", "time -250", 1),
        ("lifetime: 5", "lifetime: 6", 1),
        ("41.5x faster", "0.3x faster", 0),
        ("10 ms: 5 items", "30 ms: 5 items", 0),
        ("10 ms: 5 items", "30 ms: 6 items", 1),
        ("412.5 GB/s, sum 7", "3.1 GB/s, sum 7", 0),
        ("412.5 GB/s, sum 7", "3.1 GB/s, sum 8", 1),
        ("at 0x7f12c4000000", "at 0x200002400400", 0),
        ("hash 0x7f12c400", "hash 0x20000240", 1),
        ("x = 1.000001", "x = 1.000002", 0),
        ("x = 1.5", "x = 1.6", 1),
        ("count 1000001", "count 1000002", 1),
        ("3 steps", "4 steps", 1),
        ("nan", "-nan", 0),
        ("a\nb", "b\na", 1),
        ("a\nb", "a", 1),
        ("PASSED", "FAILED", 1),
        ("date Monday\nok", "date Friday\nok", 0),
    ],
)
def test_output(tmp_path, theirs, ours, status):
    for side, text in (("gpu", theirs), ("cpu", ours)):
        records = [
            {"record": "device", "side": side},
            {"record": "output", "payload": f"{text}\n".encode()},
            {"record": "end", "exit": 0},
        ]
        write_records(tmp_path / f"{side}.rec", records)
    assert compare(tmp_path, "--ignore-lines=^date", "gpu.rec", "cpu.rec").status == status


def test_printf_may_come_in_any_order_but_not_go_missing(judge, tmp_path):
    records = read_records(DATA / "kinds.rec")
    [output] = of_kind(records, "output")
    lines = output["payload"].splitlines(keepends=True)
    for changed, status in ((lines[::-1], 0), ([lines[1], *lines[1:]], 1)):
        output["payload"] = b"".join(changed)
        assert judge("kinds", against=write_records(tmp_path / "a.rec", records)).status == status


def test_grading_against_a_recording(tmp_path):
    good = (DATA / "untyped.cu").read_text()
    (tmp_path / "class").mkdir()
    (tmp_path / "class/right.cu").write_text(good)
    # The program prints nothing, so only its memory can tell.
    (tmp_path / "class/wrong.cu").write_text(good.replace("spoiled == 2", "1"))
    shutil.copy(DATA / "untyped.rec", tmp_path)
    (tmp_path / "a.ini").write_text(
        "[assignment]\nformat = 1\n[test memory]\nrecording = untyped.rec\npoints = 3\nseeds = 1\n"
    )
    done = execute(CUEMU, "grade", "a.ini", "class", "-o", "marks", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = (tmp_path / "marks/grades.csv").read_text().splitlines()[1:]
    assert rows == ['"right",3,3,"passed"', '"wrong",0,3,"wrong result"']
    assert "launch 2, united(" in (tmp_path / "marks/feedback/wrong.txt").read_text()
