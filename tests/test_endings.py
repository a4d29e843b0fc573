"""No finding is lost, however a program ends and however many processes a run has."""

import json
import os
import signal
import subprocess
import sys

import pytest
from harness import CUEMU, FINDINGS_STATUS, TIMEOUT, build, execute

# Each argument is one step.
SOURCE = """\
#include <csignal>
#include <cstring>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
__global__ void racy(int *p) { *p = threadIdx.x; }
__global__ void endless(volatile int *p) { *p = threadIdx.x; for (;;) atomicAdd((int *)p + 1, 1); }
int *data() {
  static int *p;
  if (!p) cudaMalloc(&p, 8), cudaMemset(p, 0, 8);
  return p;
}
void *race_after(void *other) {
  pthread_join(pthread_t(other), nullptr);
  racy<<<1, 2>>>(data());
  return nullptr;
}
int main(int, char **step) {
  pthread_t thread;
#define ON(name) if (!strcmp(*step, name))
  while (*++step) {
    ON("race") racy<<<1, 2>>>(data());
    ON("clean") racy<<<1, 1>>>(data());
    ON("endless") endless<<<1, 2>>>(data());
    ON("refused") racy<<<1, 4096>>>(nullptr);
    ON("sync") cudaDeviceSynchronize();
    ON("free") cudaFree(data());
    ON("fail") if (cudaSetDevice(77) == cudaSuccess) return 1;
    ON("say") puts("said");
    ON("write9") if (write(9, "nine", 4) != 4) return 1;
    ON("fork") if (fork()) return wait(nullptr), 0;
    ON("helper") { if (fork()) wait(nullptr); else _exit(0); }
    ON("orphan") { pid_t parent = getpid(); if (fork()) return 0; while (getppid() == parent) usleep(1000); }
    ON("heir") pthread_create(&thread, nullptr, race_after, (void *)pthread_self());
    ON("pthread_exit") pthread_exit(nullptr);
    ON("_exit") _exit(0);
    ON("_Exit") _Exit(0);
    ON("quick_exit") quick_exit(0);
    ON("abort") abort();
    ON("kill") raise(SIGKILL);
    ON("exec") execlp("true", "true", nullptr);
  }
}
"""
RACE = "error: data race on global memory [global-race]"
INTERRUPTED = "this report is incomplete"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("endings"), SOURCE)


def bare(program, folder, steps):
    done = execute(program.path, *steps, cwd=folder, env={"CUEMU_OPTIONS": "--json=r.json"})
    return done, json.loads((folder / "r.json").read_text())


def script(folder, text):
    (folder / "script").write_text(f"#!/bin/bash\n{text}\n")
    (folder / "script").chmod(0o755)
    return folder / "script"


@pytest.mark.parametrize(
    ("steps", "complete"),
    [
        ("race sync _exit", True),
        ("race _exit", True),
        ("race sync _Exit", True),
        ("race sync quick_exit", True),
        ("race sync pthread_exit", True),
        ("race pthread_exit", True),
        ("heir pthread_exit", True),
        ("race sync abort", False),
        ("race sync kill", False),
        ("race sync exec", False),
        ("fork race", True),
        ("fork fork race sync _exit", True),
        ("fork race sync kill", False),
        ("race sync fork", True),
        ("race sync helper", True),
    ],
)
def test_a_finding_is_reported_once(program, tmp_path, steps, complete):
    run = program.run(arguments=steps.split())
    assert (run.status, run.report["complete"]) == (FINDINGS_STATUS, complete), run.stderr
    assert [f["count"] for f in run.findings("error")] == [1]
    assert run.stderr.count(RACE) == run.stderr.count("cuemu: 1 error") == 1
    assert (INTERRUPTED in run.stderr) != complete
    done, report = bare(program, tmp_path, steps.split())
    assert done.stderr.count(RACE) == 1
    assert (report["findings"][0]["kind"], report["complete"]) == ("global-race", complete)
    if steps not in ("race sync kill", "race sync exec"):
        assert done.returncode == FINDINGS_STATUS


@pytest.mark.parametrize("steps", ["say helper clean free", "fork clean free say", "say"])
def test_a_clean_run_stays_silent(program, steps):
    run = program.run(arguments=steps.split())
    assert (run.status, run.stdout, run.stderr, run.report["complete"]) == (0, "said\n", "", True)


@pytest.mark.parametrize("steps", ["refused abort", "clean sync fork refused"])
def test_an_unchecked_launch_is_not_forgotten(program, steps):
    assert program.run(arguments=steps.split()).kinds() == {"api-error"}


def test_a_launch_still_running_at_exit(program):
    run = program.run(arguments=["endless", "_exit"])
    assert not run.report["complete"] and INTERRUPTED in run.stderr


@pytest.mark.parametrize("start", ["ulimit -f 0;", "ulimit -f 1;", f"ulimit -f 1; {CUEMU} run"])
def test_a_limit_on_files_hides_nothing(program, start):
    steps = "-- race free"
    done = execute("bash", "-c", f"{start} {program.path} {steps}")
    assert done.returncode == FINDINGS_STATUS and RACE in done.stderr


def test_a_signal_stays_the_exit_status(program):
    run = program.run(arguments=["clean", "sync", "kill"])
    assert run.status == -signal.SIGKILL and INTERRUPTED in run.stderr


@pytest.mark.parametrize(
    ("ending", "schedule"), [(signal.SIGTERM, "warp"), (signal.SIGKILL, "lockstep")]
)
def test_a_launch_that_never_ends(program, tmp_path, ending, schedule):
    options = [f"--json={tmp_path}/r.json", f"--schedule={schedule}"]
    command = [CUEMU, "run", *options, program.path, "--", "endless", "sync"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert RACE in child.stderr.readline()
        finally:
            child.send_signal(ending)
        rest = child.stderr.read()
    assert "so far" in rest and RACE not in rest
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["findings"][0]["kind"], report["complete"]) == ("global-race", False)
    if ending == signal.SIGTERM:
        assert child.returncode == FINDINGS_STATUS and INTERRUPTED in rest


def test_findings_come_when_their_launch_ends(program):
    steps = "say race sync say race race free"
    done = subprocess.run(
        [CUEMU, "run", program.path, "--", *steps.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    before, between, after = done.stdout.split("said\n")
    assert not before and RACE in between and "seen 1 time in" in between
    assert RACE not in after and "times in all" in after


def test_a_script_is_one_run(program, tmp_path):
    app = program.path
    # Python closes the descriptors of the programs that it starts.
    spawn = f"{sys.executable} -c 'import subprocess, sys; subprocess.run(sys.argv[1:])'"
    lines = (
        f"{app} clean; cd /; {spawn} {app} race free 2>/dev/null; {CUEMU} run {app} -- race free"
    )
    options = ["--json=r.json", "--sarif=r.sarif"]
    done = execute(CUEMU, "run", *options, script(tmp_path, f"{lines}; {app}"), cwd=tmp_path)
    assert done.returncode == FINDINGS_STATUS and done.stderr.count(RACE) == 2
    report = json.loads((tmp_path / "r.json").read_text())
    assert [(f["kind"], f["count"]) for f in report["findings"]] == [
        ("global-race", 2),
        ("leak", 1),
    ]
    assert report["complete"]
    assert len(json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"]) == 2
    assert sorted(os.listdir(tmp_path)) == ["r.json", "r.sarif", "script"]


@pytest.mark.parametrize("command", ["run", "sanitize"])
@pytest.mark.parametrize(
    "line",
    [
        "env -i {app} race free; true",
        '{python} -c \'import subprocess as s; s.run(["{app}", "race"], env={{}}, capture_output=True)\'',
        "(sleep 0.1; env -i {app} race free) >/dev/null 2>&1 &",
        "{app} orphan race free",
    ],
)
def test_no_process_of_a_script_escapes(program, tmp_path, command, line):
    line = line.format(app=program.path, python=sys.executable)
    done = execute(CUEMU, command, script(tmp_path, f"{program.path}\n{line}"))
    assert done.returncode == FINDINGS_STATUS and (done.stdout + done.stderr).count(RACE) == 1


def test_run_options_survive_a_cleared_environment(program, tmp_path):
    cleared = script(tmp_path, f"env -i {program.path} race free")
    assert execute(CUEMU, "run", "--disable=global-race", cleared).returncode == 0


def test_a_daemon_is_not_waited_for_and_leaves_the_report_incomplete(program, tmp_path):
    daemon = script(tmp_path, f"{program.path}; setsid sleep 60 >&- 2>&- & echo $!")
    done = execute(CUEMU, "run", "--json=r.json", daemon, cwd=tmp_path)
    os.kill(int(done.stdout), signal.SIGKILL)
    assert "left 1 process running" in done.stderr and INTERRUPTED in done.stderr
    assert not json.loads((tmp_path / "r.json").read_text())["complete"]


@pytest.mark.parametrize(("pattern", "status"), [("racy", 0), ("zzz", 2)])
def test_a_pattern_has_to_match_without_checks_too(program, pattern, status):
    done = execute(CUEMU, "run", "--fast", f"--kernels={pattern}", program.path, "--", "race")
    assert (done.returncode, "matches no kernel" in done.stderr) == (status, bool(status))


def test_a_pattern_may_match_in_any_program_of_a_script(program, tmp_path):
    both = script(tmp_path, f"{program.path}; {program.path} clean free")
    done = execute(CUEMU, "run", "--kernels=racy", both)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_program_that_is_not_ours_is_no_all_clear(tmp_path):
    done = execute(CUEMU, "run", script(tmp_path, "true"))
    assert done.returncode == 2 and "there is no report" in done.stderr


# ---- The stand-in for compute-sanitizer ----


@pytest.mark.parametrize(
    ("options", "steps", "status", "ending"),
    [
        ("", "clean free", 0, "========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n"),
        ("--error-exit 4", "race sync _exit", 4, "ERROR SUMMARY: 1 error\n"),
        ("--error-exitcode=9", "fork race", 9, "ERROR SUMMARY: 1 error\n"),
        ("", "fail fail fail", 66, "ERROR SUMMARY: 3 errors\n"),
        ("--report-api-errors no", "fail", 0, "ERROR SUMMARY: 0 errors\n"),
        ("--report-api-errors=extended --check-tensor-ops on", "fail", 66, "SUMMARY: 1 error\n"),
        ("--check-exit-code true --nvtx-include a", "say", 0, "ERROR SUMMARY: 0 errors\n"),
        ("--tool initcheck", "fail", 0, "ERROR SUMMARY: 0 errors\n"),
        ("", "clean", 0, "ERROR SUMMARY: 0 errors\n"),
        (
            "--leak-check full",
            "clean",
            66,
            "LEAK SUMMARY: 8 bytes leaked in 1 allocations\n========= ERROR SUMMARY: 1 error\n",
        ),
        ("--prefix XX", "say", 0, "XX COMPUTE-SANITIZER\nsaid\nXX ERROR SUMMARY: 0 errors\n"),
        ("--language c --xml -c 1 -s2 --kill --mode launch", "say", 0, "SUMMARY: 0 errors\n"),
    ],
)
def test_sanitizer(program, options, steps, status, ending):
    words = [*options.split(), program.path, *steps.split()]
    done = execute(CUEMU, "sanitize", *words, env={"CUEMU_OPTIONS": "--fast"})
    assert (done.returncode, done.stderr) == (status, "")
    assert done.stdout.endswith(ending)
    assert (RACE in done.stdout) == ("race" in steps)


def test_sanitizer_log_and_descriptors(program, tmp_path):
    inner = script(tmp_path, f"echo own >&2; {program.path} write9 say race")
    line = f"echo $$; exec {CUEMU} sanitize --log-file '%q{{WHO}}.%p.%%' {inner} 9>nine"
    done = execute("bash", "-c", line, cwd=tmp_path, env={"WHO": "me"})
    process, said = done.stdout.split()
    assert (said, done.stderr, (tmp_path / "nine").read_text()) == ("said", "own\n", "nine")
    log = (tmp_path / f"me.{process}.%").read_text()
    assert log.count(RACE) == 1 and log.endswith("ERROR SUMMARY: 1 error\n")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--bogus", "unknown option"),
        ("--check", "ambiguous"),
        ("--leak-check", "full|no"),
        ("--log-file a%z", "%p"),
        ("--log-file %q{NO_SUCH_VARIABLE}", "not set"),
    ],
)
def test_sanitizer_refuses(program, tmp_path, words, complaint):
    done = execute(CUEMU, "sanitize", *words.split(), program.path, cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr
