"""What a report says, and the ways to narrow it."""

import json
import os
import signal
import subprocess

import pytest
from harness import CUEMU, FINDINGS_STATUS, NVCC, TIMEOUT, build, execute

SOURCE = """\
#include <unistd.h>
__device__ __noinline__ void put(int *to, int at) { to[at] = at; }
__global__ void racy() {
  __shared__ int tile[2][4];
  tile[1][2] = threadIdx.x;
}
__global__ void beyond(int *data) { put(data, 8); }
int main(int argc, char **argv) {
  int *data;
  cudaMalloc(&data, 32);
  racy<<<1, 2>>>();
  beyond<<<1, 1>>>(data);
  cudaDeviceSynchronize();
  if (argc == 1) return 7;
  if (*argv[1] == 'c') *(volatile int *)(size_t)argc = 0;
  puts("waiting");
  fflush(stdout);
  pause();
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("reports"), SOURCE)


def test_report_reads_like_a_compilers(program):
    run = program.run()
    for text in [
        (
            "case.cu:5:14: error: data race on shared memory [shared-race]\n"
            "cause: thread 0 and thread 1 both write 'tile[1][2]'"
        ),
        (
            "    5 |   tile[1][2] = threadIdx.x;\n"
            "      |              ^ 4-byte write by thread (1,0,0) of block (0,0,0)\n"
        ),
        "note: 'tile[1][2]' was written by thread (0,0,0) of block (0,0,0)",
        "error: write outside the 32-byte allocation behind 'to' [global-oob]",
        "= in put, called at",
        "case.cu:10:3: note: it was allocated here",
        "2 errors, 1 warning",
    ]:
        assert text in run.stderr
    race = next(f for f in run.findings("error") if f["kind"] == "shared-race")
    assert (race["kernel"], race["variable"], race["count"]) == ("racy()", "tile", 1)
    assert [(s["access"], s["thread"]) for s in race["sites"]] == [
        ("write", [1, 0, 0]),
        ("write", [0, 0, 0]),
    ]


def test_kinds_and_kernels_can_be_left_out(program):
    assert program.run("--disable=shared-race,leak").kinds() == {"global-oob"}
    assert program.run("--kernels=ra*").kinds() == {"shared-race"}
    assert program.run("--disable", "shared-race,global-oob").status == 7
    fast = program.run("--fast")
    assert (fast.status, fast.report["findings"]) == (7, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_suppressions_as_people_save_them(program, tmp_path, encoding):
    rules = tmp_path / "règles.supp"
    text = "# déjà vu\r\n\r\n*-race\u00a0case.cu:5 \r\nglobal-oob\tcase.cu:7 # its caller"
    rules.write_bytes(text.encode(encoding))
    run = program.run(f"--suppressions={rules}")
    assert (run.status, run.kinds(), run.report["suppressed"]) == (7, set(), 2)


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [("shared-rice a.cu", "shared-rice"), ("leak", "KIND FILE"), ("leak a.cu:x", "line number")],
)
def test_bad_suppression_names_its_line(program, tmp_path, rule, complaint):
    (tmp_path / "s").write_text(f"\n{rule}\n")
    done = execute(CUEMU, "run", "--suppressions=s", program.path, cwd=tmp_path)
    assert done.returncode == 2 and "s:2:" in done.stderr and complaint in done.stderr


def test_sarif(program, tmp_path):
    program.run(f"--sarif={tmp_path}/out.sarif")
    results = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    found = {
        (r["ruleId"], r["level"], r["locations"][0]["physicalLocation"]["region"]["startLine"])
        for r in results
    }
    assert found == {
        ("global-oob", "error", 2),
        ("shared-race", "error", 5),
        ("leak", "warning", 10),
    }


def test_sarif_locations_resolve_and_count_characters(tmp_path):
    (tmp_path / "my src").mkdir()
    line = "__global__ void k(int *p) { /* déjà 日本 */ *p = threadIdx.x; }"
    main = "int main() { int *p = get(); k<<<1, 2>>>(p); }"
    (tmp_path / "my src/k.cu").write_text(f"int *get();\n{line}\n{main}\n")
    # A call through a pointer has no line.
    (tmp_path / "my src/get.cpp").write_text(
        "#include <cuda_runtime.h>\n"
        "cudaError_t (*volatile allocate)(void **, size_t) = cudaMalloc;\n"
        "int *get() { void *p; allocate(&p, 4); return (int *)p; }\n"
    )
    execute(NVCC, "k.cu", "get.cpp", "-o", "../app", cwd=tmp_path / "my src")
    execute(CUEMU, "run", "--sarif=out.sarif", "app", cwd=tmp_path)
    run = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]
    assert run["originalUriBaseIds"] == {"SRCROOT": {"uri": tmp_path.as_uri() + "/"}}
    assert run["columnKind"] == "unicodeCodePoints"
    race, leak = (r["locations"][0]["physicalLocation"] for r in run["results"])
    assert race["artifactLocation"] == {"uri": "my%20src/k.cu", "uriBaseId": "SRCROOT"}
    assert race["region"] == {"startLine": 2, "startColumn": line.index("=") + 1}
    assert leak == {"artifactLocation": {"uri": "app", "uriBaseId": "SRCROOT"}}


@pytest.mark.parametrize(
    ("option", "note"),
    [
        ("--disable=shared-race,global-oob,leak", "turned off global-oob, leak, shared-race"),
        ("--kernels=racy", "left unchecked beyond(int*)"),
    ],
)
def test_what_was_left_out_is_said(program, option, note):
    assert note in program.run(option).stderr
    assert note in execute(CUEMU, "explore", "--seeds=1", option, program.path).stderr


def test_a_forgotten_fast_is_said(program):
    done = execute(CUEMU, "run", program.path, env={"CUEMU_OPTIONS": "--fast"})
    assert "--fast in CUEMU_OPTIONS" in done.stderr


@pytest.mark.parametrize("patterns", ["Racy", "beyond,Racy", "Racy, beyond(int*)"])
def test_a_pattern_that_matches_nothing(program, patterns):
    bare = execute(program.path, env={"CUEMU_OPTIONS": f"--kernels='{patterns}'"})
    for done in bare, execute(CUEMU, "run", f"--kernels={patterns}", program.path):
        assert done.returncode == 2 and done.stderr.count("matches no kernel") == 1
        assert "'Racy' matches no kernel" in done.stderr and "racy()" in done.stderr


def test_findings_survive_a_crash(program):
    run = program.run(arguments=["crash"])
    assert run.kinds() == {"shared-race", "global-oob"}
    assert "Segmentation fault" in run.stderr


def test_findings_survive_an_interrupt(program, tmp_path):
    command = [CUEMU, "run", f"--json={tmp_path}/r.json", program.path, "--", "wait"]
    command = ["env", "--default-signal=INT", *command]  # a background job inherits it ignored
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"[shared-race]" in child.communicate(timeout=TIMEOUT)[1]
    assert child.returncode == FINDINGS_STATUS
    assert os.listdir(tmp_path) == ["r.json"]
    report = json.loads((tmp_path / "r.json").read_text())
    assert (len(report["findings"]), report["complete"]) == (2, False)


def test_a_full_disk_loses_no_finding(program):
    done = execute(CUEMU, "run", "--json=/dev/full", program.path)
    assert done.returncode == 2
    assert "[shared-race]" in done.stderr and "No space left" in done.stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--schedule=rondom"], "warp|random|lockstep|deviceemu"),
        (["--jobs=0"], "from 1 to"),
        (["--seed=-1"], "whole number"),
        (["--fats"], "unknown option '--fats'"),
        (["--json=/no/such/folder/r.json"], "No such file"),
        (["extra"], "go after --"),
    ],
)
def test_bad_options(program, words, complaint):
    done = execute(CUEMU, "run", program.path, *words)
    assert done.returncode == 2 and complaint in done.stderr


def test_sarif_of_a_class(tmp_path):
    (tmp_path / "class/ann").mkdir(parents=True)
    line = "__global__ void k(int *p) { /* 日本 */ *p = threadIdx.x; }"
    main = "int main() { int *p; cudaMalloc(&p, 4); k<<<1, 2>>>(p); cudaFree(p); }"
    (tmp_path / "class/ann/k.cu").write_text(f"{line}\n{main}\n")
    (tmp_path / "a.ini").write_text("[assignment]\n[test one]\npoints = 1\n")
    done = execute(CUEMU, "grade", "a.ini", "class", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    run = json.loads((tmp_path / "grades/findings.sarif").read_text())["runs"][0]
    assert "uri" not in run["originalUriBaseIds"]["SRCROOT"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "ann/k.cu", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 1, "startColumn": line.index("=") + 1},
    }
