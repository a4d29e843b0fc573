"""The stand-ins for ncu, nsys and nvprof."""

import csv
import json
import re

import pytest
from harness import BUILD, FINDINGS_STATUS, ROOT, build, execute

TOOLS = BUILD / "lib/cuemu/toolkit/bin"
SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"
SHARED_EFFICIENCY = "smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct"
UNPADDED = "void tiles::transpose<0>(const double *, double *, int)"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("profilers"), ROOT / "tests/profilers/lessons.cu").path


@pytest.fixture
def tool(program, tmp_path):
    """Runs a command line in an empty folder. APP stands for the program."""

    def run(line, status=0):
        name, *words = [program if word == "APP" else word for word in line.split()]
        done = execute(TOOLS / name, *words, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done

    return run


def rows(text):
    return list(csv.DictReader(line for line in text.splitlines() if not line.startswith("==")))


def values(text, metric):
    return [row["Metric Value"] for row in rows(text) if row["Metric Name"] == metric]


def test_ncu_gives_what_an_h200_counted(tool):
    done = tool(f"ncu --csv --metrics {SECTORS},{CONFLICTS} --metrics {SHARED_EFFICIENCY},nil APP")
    assert values(done.stdout, SECTORS) == ["1,024", "1,024", "8", "32"]
    assert values(done.stdout, CONFLICTS) == ["3,840", "0", "0", "0"]
    assert values(done.stdout, SHARED_EFFICIENCY) == ["11.76", "100", "0", "0"]
    assert set(values(done.stdout, "nil")) == {"n/a"} and "metric nil" in done.stderr
    assert rows(done.stdout)[0]["Kernel Name"] == UNPADDED
    assert done.stdout.splitlines()[2].startswith('"ID","Process ID"')
    assert "Modelled" not in done.stderr


def test_ncu_labels_what_is_modelled_or_sampled(tool):
    text = tool("nv-nsight-cu-cli --set full APP").stdout
    assert f"  {UNPADDED} (2, 2, 1)x(32, 32, 1), Context 1, Stream 7, Device 0, CC 9.0\n" in text
    assert len(re.findall(r"^    Duration +us +\d+\.\d\d$", text, re.MULTILINE)) == 4
    assert text.count("Duration") == text.count("Warning: Modelled") == 4
    assert "Sampled" not in text
    assert re.search(r"lessons.cu:12: the stores of tile have bank conflicts", text)
    assert text.count("are not coalesced") == 1
    assert re.search(r"Sampled: .* \d+ of 2,048 blocks", tool("ncu APP faults").stdout)
    warnings = tool("ncu --csv APP faults").stderr
    assert "Modelled" in warnings and "2 of 2 launches are scaled up" in warnings


def test_few_long_blocks_stand_for_all(tool):
    text = tool(f"ncu --metrics {SECTORS} APP long").stdout
    assert "scaled up from 8 of 32 blocks" in text and f" {32 * 4 << 17:,}\n" in text


def test_every_listed_metric_has_a_value(tool):
    names = [line.split()[0] for line in tool("ncu --query-metrics").stdout.splitlines()[2:]]
    listed = rows(tool("ncu --csv -c 1 --metrics regex:. APP").stdout)
    assert [row["Metric Name"] for row in listed if row["Metric Value"] != "n/a"] == names
    classic = rows(tool("nvprof --csv --log-file %1 --metrics all --kernels strided APP").stdout)
    assert len(classic) > 50 and "n/a" not in {row["Avg"] for row in classic}


@pytest.mark.parametrize(
    ("options", "launches"),
    [
        ("-k transpose", [0, 1]),
        ("-k regex:^s -s 1", [3]),
        ("-k trans", []),
        ("--kernel-name-base demangled -k regex:<1>", [1]),
        ("--launch-skip=1 -c2", [1, 2]),
        ("--kernel-id ::strided:1", [2]),
        ("--profile-from-start off", [3]),
        ("--nvtx --nvtx-include kernels/tiles/", [0, 1]),
        ("--nvtx --nvtx-include tiles/kernels/", []),
        ("--nvtx --nvtx-exclude library@padded/", [0, 2, 3]),
        ("--devices 1", []),
    ],
)
def test_ncu_filters(tool, options, launches):
    everything = [("3,840", "1,024"), ("0", "1,024"), ("0", "8"), ("0", "32")]
    text = tool(f"ncu --csv --page raw --metrics {CONFLICTS},{SECTORS} {options} APP").stdout
    if launches:
        shown = [(row[CONFLICTS], row[SECTORS]) for row in rows(text)[1:]]
        assert shown == [everything[i] for i in launches]
    else:
        assert "No kernels were profiled.\nAvailable Kernels:\n" in text


def test_ncu_saves_and_sums_up(tool, tmp_path):
    assert "Section" not in tool(f"ncu -o saved --metrics {SECTORS} APP").stdout
    assert "add -f" in tool("ncu -o saved APP", 2).stderr
    summary = rows(tool("ncu -i saved.ncu-rep --csv --print-summary per-kernel -k strided").stdout)
    assert [(row["Minimum"], row["Maximum"], row["Average"]) for row in summary] == [
        ("8.00", "32.00", "20.00")
    ]
    for _ in range(2):
        tool("ncu --log-file log --print-units base -i saved.ncu-rep --section SpeedOfLight")
    assert re.search(r"Duration +ns +[\d,]+\n", (tmp_path / "log").read_text())


def report(tool, name, file="report1.nsys-rep"):
    return rows(tool(f"nsys stats -q --format csv --report {name} {file}").stdout)


def test_nsys_sums_up_calls_kernels_copies_and_ranges(tool, tmp_path):
    done = tool("nsys profile --stats=true APP")
    assert UNPADDED in done.stdout and "modelled for an H100" in done.stderr
    calls = {row["Name"]: row["Num Calls"] for row in report(tool, "cuda_api_sum")}
    assert calls == {"cudaMalloc": "2", "cudaMemcpy": "2", "cudaLaunchKernel": "4", "cudaFree": "2"}
    assert {(row["Style"], row["Range"]) for row in report(tool, "nvtx_sum")} == {
        ("PushPop", ":kernels"),
        ("PushPop", ":tiles"),
        ("PushPop", "library:padded"),
        ("StartEnd", ":first stride"),
    }
    sizes = {row["Operation"]: row["Total (MB)"] for row in report(tool, "gpumemsizesum")}
    assert sizes == {
        f"[CUDA memcpy {way}]": "0.033" for way in ("Host-to-Device", "Device-to-Host")
    }
    slices = json.loads((tmp_path / "report1.nsys-rep").read_text())["traceEvents"]
    assert sum(each["name"] == UNPADDED and each["dur"] > 0 for each in slices) == 1
    tool("nsys profile -c cudaProfilerApi APP")
    kept = [row["Name"][:14] for row in report(tool, "cuda_gpu_trace", "report2.sqlite")]
    assert kept == ["strided(const ", "[CUDA memcpy D"]


def test_a_prefetch_saves_a_kernel_its_page_faults(tool):
    def profile(lesson):
        assert tool(f"nsys profile -o {lesson} APP {lesson}").stdout.startswith("2\n")
        kernel, totals = (
            report(tool, name, f"{lesson}.nsys-rep")[0]
            for name in ("cuda_gpu_kern_sum", "um_total_sum")
        )
        return int(kernel["Max (ns)"]) / int(kernel["Min (ns)"]), list(totals.values())

    slowdown, totals = profile("faults")
    assert slowdown > 20 and totals == ["2.097", "0.066", "7", "6"]
    slowdown, totals = profile("prefetch")
    assert slowdown < 3 and totals == ["2.097", "0.066", "7", "0"]
    assert "Total CPU Page faults: 7" in tool("nvprof APP faults").stderr


def test_nsys_shows_whether_streams_overlap(tool):
    assert "Nothing overlapped" in tool("nsys profile -o serial.qdrep APP serial").stdout
    assert "Without overlap" in tool("nsys profile -o streams.qdrep APP streams").stdout


def test_nvprof(tool):
    summary = tool("nvprof APP").stderr
    assert re.search(r"^ GPU activities: +\d+\.\d\d% +[\d.]{6}us +[12] ", summary, re.MULTILINE)
    assert "      API calls:" in summary and "modelled for an H100" in summary
    trace = rows(tool("nvprof --print-gpu-trace --csv --log-file %1 APP").stdout)
    assert [(row["Block Y"], row["SrcMemType"]) for row in trace[1:3]] == [
        ("", "Pageable"),
        ("32", ""),
    ]
    metrics = tool("nvprof -m gld_efficiency,stall_other --kernels strided APP").stderr
    assert re.search(r" 2 +gld_efficiency .* 25\.00% +100\.00% +62\.50%\n", metrics)
    assert re.search(r"stall_other( +n/a){4}\n", metrics) and "transpose" not in metrics


def test_the_processes_of_a_script_are_kept_apart(tool, tmp_path, program):
    (tmp_path / "both.sh").write_text(f"{program} & {program} faults; wait\n")
    listed = rows(tool(f"ncu --csv --log-file stderr --metrics {SECTORS} sh both.sh").stderr)
    assert len(listed) == 6 and len({row["Process ID"] for row in listed}) == 2
    (tmp_path / "each.sh").write_text(f"{program}; {program} faults\n")
    assert "Each of the 2 processes" in tool("nsys profile sh each.sh").stderr


@pytest.mark.parametrize("command", ["ncu -k other", "nsys profile", "nvprof"])
def test_checks_and_exit_status(tool, command):
    assert "[global-race]" in tool(f"{command} APP race", FINDINGS_STATUS).stderr
    tool(f"{command} APP failure", 3)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("ncu --call-stack --list-sets", 0, "does not support --call-stack"),
        ("ncu --section Nvlink -c 1 APP", 0, "does not support these sections: Nvlink"),
        ("ncu --section Speed APP", 2, "no section 'Speed'"),
        ("ncu -k regex:( APP", 2, "in --kernel-name"),
        ("ncu -c many APP", 2, "whole number"),
        ("ncu --log-file APP APP", 2, "would overwrite"),
        ("ncu -i APP", 2, "did not write"),
        ("ncu true", 2, "left no report"),
        ("nsys profile -t cuda,osrt APP", 0, "does not support --trace=osrt"),
        ("nsys profile -o missing/report APP", 2, "cannot write"),
        ("nsys analyze x", 2, "does not support 'nsys analyze'"),
        ("nvprof -o x.nvvp APP", 0, "does not support --export-profile"),
    ],
)
def test_what_cannot_be_done_is_named(tool, line, status, message):
    done = tool(line, status)
    assert message in done.stdout + done.stderr
