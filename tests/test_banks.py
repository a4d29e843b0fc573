"""--banks against Nsight Compute's counts, which tests/banks/ holds."""

import pytest
from harness import CUEMU, ROOT, build, execute

DATA = ROOT / "tests" / "banks"
SCHEDULES = [
    ["--schedule=warp"],
    ["--schedule=lockstep"],
    ["--schedule=deviceemu"],
    ["--schedule=random", "--seed=1"],
    ["--schedule=random", "--seed=3"],
]
SHARED = ("requests", "wavefronts", "conflicts")


def rows(name):
    lines = (DATA / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def measured(name):
    return {row[0]: [int(count) for count in row[-1].split()] for row in rows(name)}


def counts(launch):
    shared = [launch[f"shared_{op}"][key] for op in ("loads", "stores") for key in SHARED]
    return shared + [
        launch[f"global_{op}"][key] for op in ("loads", "stores") for key in ("requests", "sectors")
    ]


def counted(program, names, *options, arguments=()):
    launches = program.run("--banks", *options, arguments=arguments).report["launches"]
    return {name: counts(launch) for name, launch in zip(names, launches, strict=True)}


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    return build(tmp_path_factory.mktemp("flow"), DATA / "flow.cu")


def test_address_patterns_equal_the_gpus(tmp_path):
    probe = build(tmp_path, DATA / "probe.cu")
    expected = measured("probe.tsv")
    for schedule in SCHEDULES:
        ours = counted(probe, expected, *schedule, arguments=[DATA / "probe.tsv"])
        assert ours == expected, schedule
        for name, *loads in rows("h100.tsv")[1:]:
            assert ours[name][:3] == [int(count) for count in loads], (name, schedule)


def test_branches_loops_and_calls_group_as_on_the_gpu(flow):
    expected = measured("flow.tsv")
    for schedule in SCHEDULES:
        assert counted(flow, expected, *schedule) == expected, schedule


@pytest.mark.parametrize(
    ("name", "known_differences"),
    [("merging", set()), ("textbook", {"triangle"}), ("varied", {"doubling_scan", "butterflies"})],
)
def test_optimised_kernels_count_as_on_the_gpu(tmp_path, name, known_differences):
    """docs/measurements.md explains the differences."""
    program, expected = build(tmp_path, DATA / f"{name}.cu"), measured(f"{name}.tsv")
    ours = counted(program, expected)
    assert {kernel for kernel in expected if ours[kernel] != expected[kernel]} == known_differences
    assert counted(program, expected, "--schedule=random", "--seed=1") == ours


def test_merged_loads_keep_their_padding_and_are_not_merged_for_debugging(tmp_path):
    source = """
        __global__ void row_sums(float *out) {
          __shared__ float tile[32][32];
          for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = row;
          __syncthreads();
          float sum = 0;
          for (int column = 0; column < 32; column++) sum += tile[threadIdx.x][column];
          out[threadIdx.x] = sum;
        }
        int main() { float *out; cudaMalloc(&out, 128); row_sums<<<1, 32>>>(out); cudaFree(out); }
    """
    for flags, loads in (([], [8, 256, 224]), (["-G"], [32, 1024, 992])):
        (launch,) = build(tmp_path, source, *flags).run("--banks").report["launches"]
        assert counts(launch)[:3] == loads
        assert [(p["add"], p["conflicts_left"]) for p in launch["padding"]] == [(1, 0)]


def test_lines_worst_lanes_and_padding(flow):
    run = flow.run("--banks", "--kernels=transpose")
    plain, padded = run.report["launches"]
    source = (DATA / "flow.cu").read_text().splitlines()
    (line,) = [line for line in plain["lines"] if line.get("conflicts")]
    assert "tile[threadIdx.x][threadIdx.y]" in source[line["line"] - 1]
    assert (line["kind"], line["variable"], line["conflicts"]) == ("shared_loads", "tile", 1984)
    assert line["worst"]["banks"] == [0] * 32
    assert [(p["add"], p["conflicts_left"]) for p in plain["padding"]] == [(1, 0)]
    assert padded["padding"] == []
    assert "bank  0 <- lanes " + " ".join(map(str, range(32))) in run.stderr
    assert "tile[32][32 + 1]" in run.stderr
    assert "predicts nothing" in run.stderr


def test_calls_that_are_not_inlined_count_the_same(tmp_path, flow):
    names = measured("flow.tsv")
    assert counted(build(tmp_path, DATA / "flow.cu", "-G"), names) == counted(flow, names)


def test_fast_is_refused(flow):
    done = execute(CUEMU, "run", "--banks", "--fast", flow.path)
    assert done.returncode == 2
    assert "leave out --fast" in done.stderr
