"""`cuemu compare` excuses a difference only on evidence about that very value."""

import pytest
from comparing import DATA, compare, record_on_cpu, refusal
from harness import ROOT, build

SOURCE = ROOT / "tests/programs/compare_excuses.cu"
SCHEDULE = ("--schedule=random", "--seed=41")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("right"), SOURCE, "-DWRONG=0").path


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wrong"), SOURCE, "-DWRONG=1").path


@pytest.mark.parametrize(
    ("case", "conclusion", "culprit"),
    [
        ("huge", "alike", "out[0]"),
        ("store", "alike", "out[7]"),
        ("rank", "alike", "out[64]"),
        ("pairs", "alike", "0 goes with 3"),
        ("counts", "alike", "cycles: 99"),
        ("timing", "alike", "simulated time 4.25"),
        ("clock", "partial", "the sum is 8"),
        ("line", "alike", "Test FAILED"),
        ("order", "alike", "this run: b"),
        ("tickets", "alike", "this run: block"),
        ("later", "alike", "launch 1, scale"),
        ("far", "partial", "starts[0]"),
        ("element", "partial", "starts[9]"),
        ("swaps", "alike", "count[0]"),
        ("float", "alike", "sum[0]"),
    ],
)
def test_right_and_wrong(program, faulty, tmp_path, case, conclusion, culprit):
    record_on_cpu(tmp_path / "a.rec", *SCHEDULE, program, "--", case)
    right = compare(tmp_path, "--against=a.rec", program, "--", case)
    assert (right.status, right.report["conclusion"]) == (0, conclusion), right.text
    assert ("are alike" in right.text) == (conclusion == "alike")
    wrong = compare(tmp_path, "--against=a.rec", faulty, "--", case)
    assert wrong.status == 1 and culprit in wrong.text, wrong.text


def test_cancellation_is_undecided_until_a_bound_is_given(program, faulty, tmp_path):
    record_on_cpu(tmp_path / "a.rec", program, "--", "cancel")
    words = ("--against=a.rec", faulty, "--", "cancel")
    verdict = compare(tmp_path, *words)
    assert verdict.status == 3 and verdict.excused("undecided") == {(0, "out")}
    assert "alike" not in verdict.text
    assert compare(tmp_path, "--atol=2e-4", *words).report["conclusion"] == "alike"
    assert compare(tmp_path, "--rtol=1e-5", *words).first["index"] == 7


def test_a_sum_whose_error_bound_could_hide_a_term_is_undecided(program, faulty, tmp_path):
    record_on_cpu(tmp_path / "a.rec", *SCHEDULE, program, "--", "long")
    assert compare(tmp_path, "--against=a.rec", program, "--", "long").status == 0
    assert compare(tmp_path, "--against=a.rec", faulty, "--", "long").status == 3


@pytest.mark.parametrize(
    ("case", "status"),
    [("rank", 3), ("pairs", 3), ("later", 3), ("far", 3), ("line", 1), ("counts", 1)],
)
def test_two_recordings_call_nothing_alike_that_they_cannot_judge(
    program, faulty, tmp_path, case, status
):
    record_on_cpu(tmp_path / "a.rec", *SCHEDULE, program, "--", case)
    record_on_cpu(tmp_path / "b.rec", faulty, "--", case)
    verdict = compare(tmp_path, "a.rec", "b.rec")
    assert verdict.status == status and "alike" not in verdict.text, verdict.text


@pytest.mark.parametrize(
    ("kernel", "arguments", "lacked"),
    [("add(int *, const int *)", "0, 0", "square<"), ("add(int)", "0", "add(int*, int const*)")],
)
def test_another_program_that_shares_a_kernels_name(tmp_path, kernel, arguments, lacked):
    source = f"__global__ void {kernel} {{}}\nint main() {{ add<<<1, 1>>>({arguments}); }}\n"
    text = refusal("compare", f"--against={DATA / 'order.rec'}", build(tmp_path, source).path)
    assert "is a recording of another program" in text and lacked in text
