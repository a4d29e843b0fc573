"""Each mistake in programs/mistakes.cu is one error, which names its cause and a repair that helps."""

import re
from pathlib import Path

import pytest
from harness import build

SOURCE = Path(__file__).parent / "programs" / "mistakes.cu"
KERNEL = re.compile(r"^// ([a-z-]+): (.*)\n// help: (.*)\n__global__ void (\w+)", re.MULTILINE)


def expectations():
    text = SOURCE.read_text()
    for match in KERNEL.finditer(text):
        start = text.count("\n", 0, match.end()) + 1
        texts = [
            re.sub(r"\+(\d+)", lambda offset, start=start: str(start + int(offset[1])), match[i])
            for i in (2, 3)
        ]
        yield match[4], match[1], *texts


def errors_of(run, kernel):
    return [
        finding
        for finding in run.report["findings"]
        if finding["severity"] == "error" and finding["kernel"].startswith(f"{kernel}(")
    ]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("mistakes"), SOURCE)


def test_each_mistake_is_one_error_with_its_cause_and_its_repair(program):
    run = program.run("--disable=leak")
    expected = list(expectations())
    assert len(expected) == SOURCE.read_text().count("__global__")
    for kernel, cause, explanation, repair in expected:
        errors = errors_of(run, kernel)
        (error,) = (finding for finding in errors if not finding["follows"])
        assert error["cause"] == cause, kernel
        assert explanation in error["explanation"], kernel
        assert repair in error["help"], kernel
        assert {finding["follows"] for finding in errors} <= {None, error["id"]}
    assert run.stderr.count(": error: ") == run.stderr.count("\ncause: ") == len(expected)
    assert f"cuemu: {len(expected)} errors" in run.stderr


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_cause_does_not_depend_on_the_schedule(program, seed):
    run = program.run("--schedule=random", f"--seed={seed}")
    for kernel, cause, _, _ in expectations():
        assert [error["cause"] for error in errors_of(run, kernel) if not error["follows"]] == [
            cause
        ], kernel


def test_consequences_stay_in_the_report(program):
    run = program.run()
    assert {finding["kind"] for finding in errors_of(run, "reverse")} == {
        "shared-race",
        "shared-uninit",
    }
    assert len(errors_of(run, "warp_tail")) > 4
    assert (
        "note: from the same mistake: use of uninitialised shared memory [shared-uninit]"
        in run.stderr
    )


def test_a_swap_that_was_not_inlined_is_not_split(tmp_path):
    source = tmp_path / "swap.cu"
    source.write_text(
        "__device__ __noinline__ void move(int &to, int &from) { to = from; }\n"
        "__global__ void shift() {\n"
        "  __shared__ int s[64];\n"
        "  s[threadIdx.x] = threadIdx.x;\n"
        "  __syncthreads();\n"
        "  if (threadIdx.x) move(s[threadIdx.x], s[threadIdx.x - 1]);\n"
        "}\n"
        "int main() { shift<<<1, 64>>>(); }\n"
    )
    (error,) = build(tmp_path, source).run().findings("error")
    assert (error["kind"], error["cause"]) == ("shared-race", None)


def test_no_barrier_is_advised_where_it_cannot_help(program):
    findings = program.run().report["findings"]
    hopeless = [
        f for f in findings if f["cause"] in ("across-blocks", "several-writers", "needs-atomic")
    ]
    assert len(hopeless) >= 7
    assert not [finding["help"] for finding in hopeless if "__syncthreads" in finding["help"]]


def test_an_array_that_only_its_updates_wrote_is_not_called_partly_set(tmp_path):
    (tmp_path / "count.cu").write_text(
        "#include <cstdio>\n"
        '__global__ void count() { __shared__ int n[1]; printf("%d", ++n[0]); }\n'
        "int main() { count<<<1, 1>>>(); cudaDeviceSynchronize(); }\n"
    )
    (error,) = build(tmp_path, tmp_path / "count.cu").run().findings("error")
    assert error["explanation"] == "'n[0]' has no starting value"
