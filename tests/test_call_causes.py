"""Each mistake in programs/call_mistakes.cu is one error, which names its cause and its repair."""

import json
import re
from pathlib import Path

import pytest
from harness import CUEMU, build, execute

SOURCE = Path(__file__).parent / "programs" / "call_mistakes.cu"

# A word in braces stands for the number of the line that ends with it as a comment.
MISTAKES = {
    "two_results_unawaited": (
        "missing-wait",
        "fill at line {second fill} and the launch of add at line {first add} are in different",
        "after the launch of fill at line {second fill}, call cudaEventRecord",
    ),
    "non_blocking": (
        "missing-wait",
        "created at line {non-blocking} is non-blocking",
        "cudaStreamWaitEvent(0, event)",
    ),
    "recorded_early": ("missing-wait", "recorded at line {early record}, which is before", "after"),
    "waits_early": (
        "missing-wait",
        "before the event is recorded at line {late record}",
        "after the record at line {late record}",
    ),
    "wrong_waiter": ("missing-wait", "holds back the stream that recorded", "line {wrong waiter}"),
    "other_stream": (
        "missing-wait",
        "the wait at line {other stream} is for another stream",
        "cudaDeviceSynchronize()",
    ),
    "one_buffer_for_all": ("shared-buffer", "in several streams", "its own buffer"),
    "freed_early": ("freed-too-early", "freed at line {early free} before", "only after"),
    "host_argument": (
        "host-argument",
        "argument 2 ('y') of the launch of add at line {host argument}",
        "cudaMalloc",
    ),
    "failed_allocation": ("failed-call", "the cudaMalloc at line {huge} had failed", "that size"),
    "null_argument": ("null-pointer", "argument 1 ('out')", "cudaMalloc"),
    "host_fills_device_memory": ("device-memory-on-host", "the host", "cudaMemcpyHostToDevice"),
    "padded_rows": ("misaligned-rows", "each row of 'tile' has 132 bytes", "36 elements"),
    "large_block": ("block-out-of-range", "32 x 33 = 1056 threads", "at most 1024 threads"),
    "empty_grid": ("grid-out-of-range", "0 blocks", "round the number of blocks up"),
    "no_opt_in": ("dynamic-size", "65536 bytes", "cudaFuncSetAttribute(fill, "),
    "swapped_copy": ("failed-call", "the cudaMemcpy at line {swapped}", "swap the two pointers"),
    "size_in_elements": (
        "size-in-elements",
        "at line {elements} has 64 bytes, and cudaMemcpy is given 256",
        "give the buffer 256 bytes",
    ),
    "address_of_pointer": ("address-of-pointer", "the destination is the address", "without '&'"),
    "address_of_vector": ("address-of-pointer", "the address of a container", "its data()"),
    "wrong_phase": ("wrong-phase", "the wait at line {phase} is for the wrong phase", "parity 0"),
    "too_few_arrivals": ("arrival-count", "'full' expects 128 arrivals", "initialise it"),
    "too_few_bytes": ("byte-count", "128 bytes more", "expect_tx"),
    "named_barriers": ("arrival-count", "waits for 64 threads, and only 32", "the same barrier"),
    "kept_lock": ("flag-never-set", "'lock', which stays 1", "release it"),
    "no_commit": ("async-not-awaited", "only for committed groups", "the wait at line {copy wait}"),
    "no_wait": ("async-not-awaited", "has not waited for it", "__pipeline_wait_prior(0)"),
}


def with_lines(text):
    lines = [line.rpartition("// ")[2] for line in SOURCE.read_text().splitlines()]
    return re.sub(r"\{(.*?)\}", lambda mark: str(lines.index(mark[1]) + 1), text)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("calls"), SOURCE, "-arch=sm_90")


@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.parametrize(
    "options", [[], ["--schedule=random", "--seed=1"]], ids=["default", "seed"]
)
def test_one_error_has_the_cause_and_the_repair(program, name, options):
    cause, explanation, repair = MISTAKES[name]
    run = program.run("--disable=leak", *options, arguments=[name])
    (error,) = (finding for finding in run.report["findings"] if not finding["follows"])
    assert (error["severity"], error["cause"]) == ("error", cause)
    assert with_lines(explanation) in error["explanation"]
    assert with_lines(repair) in error["help"]
    # Launches that overlap may each print their part before the mistake as a whole is known.
    assert options or run.stderr.count(": error: ") == 1
    assert "cuemu: 1 error, 0 warnings" in run.stderr


def test_a_barrier_for_a_copy_goes_after_its_wait(program):
    for seed in range(4):
        options = ["--schedule=random", f"--seed={seed}"] if seed else []
        run = program.run("--disable=leak", *options, arguments=["no_barrier"])
        (error,) = (finding for finding in run.report["findings"] if not finding["follows"])
        assert re.search(r"wait for it,? and (then )?call __syncthreads", error["help"])


def test_a_missing_wait_does_not_explain_another_buffer(program):
    run = program.run("--disable=leak", arguments=["unawaited_and_unwritten"])
    mistakes = [finding["kind"] for finding in run.report["findings"] if not finding["follows"]]
    assert sorted(mistakes) == ["global-uninit", "stream-race"]


def test_a_second_free_names_the_first(program):
    (warning,) = program.run("--disable=leak", arguments=["freed_twice"]).findings("warning")
    assert warning["cause"] == "freed-twice"
    assert with_lines("at line {first free}") in warning["explanation"]


def test_saved_reports_fold_and_those_without_causes_still_open(program, tmp_path):
    report = program.run("--disable=leak", arguments=["padded_rows"]).report
    (tmp_path / "new.json").write_text(json.dumps(report))
    for finding in report["findings"]:
        for key in ("id", "cause", "explanation", "evidence", "follows"):
            del finding[key]
    (tmp_path / "old.json").write_text(json.dumps(report))
    new, old = (execute(CUEMU, "merge", tmp_path / f"{age}.json").stderr for age in ("new", "old"))
    assert "cause: each row" in new and "cuemu: 1 error," in new
    assert "cause:" not in old and "cuemu: 2 errors," in old


def test_leaks_take_one_line_and_count_once(program):
    run = program.run()
    assert [leak["count"] for leak in run.findings("warning")] == [2, 1]
    line, summary = filter(None, run.stderr.splitlines())
    assert "warning: 3 allocations were never freed" in line
    assert line.count("call_mistakes.cu:") == 2
    assert summary == "cuemu: 0 errors, 1 warning"


def test_the_sanitizer_counts_each_leak_and_failed_call_but_a_fault_once(program):
    done = execute(CUEMU, "sanitize", "--leak-check", "full", program.path, "size_in_elements")
    assert "leaked in 4 allocations" in done.stdout
    assert "ERROR SUMMARY: 6 errors" in done.stdout


KERNEL_LEAKS = """
__device__ int *kept[4];
__global__ void take() { kept[threadIdx.x] = new int[25]; }
__global__ void give_back() { delete[] kept[threadIdx.x]; }
int main(int count, char **) {
  take<<<1, 4>>>();
  give_back<<<1, count == 1 ? 4 : 1>>>();
  cudaDeviceSynchronize();
}
"""


def test_what_kernels_allocate_and_do_not_free_is_a_leak(tmp_path):
    (tmp_path / "leaks.cu").write_text(KERNEL_LEAKS)
    leaky = build(tmp_path, tmp_path / "leaks.cu")
    assert leaky.run().report["findings"] == []
    run = leaky.run(arguments=["some"])
    (leak,) = run.findings("warning")
    assert (leak["kind"], leak["count"], run.report["leaked_bytes"]) == ("leak", 3, 300)
    assert "leaks.cu:3" in run.stderr
    assert "delete in device code" in leak["help"]
