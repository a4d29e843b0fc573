"""An installed tree, moved elsewhere, used the ways that docs/installing.md describes."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, FINDINGS_STATUS, ROOT, execute

RACY = ROOT / "samples/left_neighbour_bug.cu"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    done = execute("cmake", "--install", BUILD, "--prefix", folder / "first")
    assert done.returncode == 0, done.stderr
    return Path(shutil.move(folder / "first", folder / "moved"))


def test_nothing_leads_back_to_the_checkout(prefix):
    for path in prefix.rglob("*"):
        assert path.exists() and path.resolve().is_relative_to(prefix), path
        if path.is_file() and not (data := path.read_bytes()).startswith(
            (b"\x7fELF", b"!<arch>", b"BC")
        ):
            assert os.fsencode(f"{ROOT}/lib") not in data and os.fsencode(BUILD) not in data, path


def test_it_runs_and_passes_the_doctor(prefix):
    assert execute(prefix / "bin/cuemu", "run", RACY).returncode == FINDINGS_STATUS
    doctor = execute(prefix / "bin/cuemu", "doctor")
    assert doctor.returncode == 0 and "its race is found" in doctor.stdout
    assert "shared\\-fill" in (prefix / "share/man/man1/cuemu.1").read_text()


def test_doctor_names_what_is_missing(prefix, tmp_path):
    shutil.copytree(prefix / "bin", tmp_path / "bin")
    doctor = execute(tmp_path / "bin/cuemu", "doctor")
    assert doctor.returncode == 2 and f"MISSING  {tmp_path}/lib/cuemu/libcuemu.a" in doctor.stdout


def test_find_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(course NONE)\nfind_package(cuemu 0.1 REQUIRED)\n"
        f'cuemu_add_executable(app "{RACY}" FLAGS -O2)\n'
    )
    for command in (["-S.", "-Bb", f"-DCMAKE_PREFIX_PATH={prefix}"], ["--build", "b"]):
        done = execute("cmake", *command, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert execute(tmp_path / "b/app").returncode == FINDINGS_STATUS


def test_pkg_config_builds_a_kernel_in_c(prefix, tmp_path):
    def flags(which):
        return shlex.split(
            execute(
                "pkg-config", which, "cuemu", env={"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
            ).stdout
        )

    source = ROOT / "samples/plain_c_reverse.c"
    for command in (
        [
            "-g",
            "-fsanitize=thread",
            "-DFORGET_BARRIER",
            *flags("--cflags"),
            "-c",
            source,
            "-o",
            "a.o",
        ],
        ["a.o", *flags("--libs")],
    ):
        done = execute("cc", *command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert "plain_c_reverse.c:14" in execute(tmp_path / "a.out").stderr


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("exp", "explain explore"),
        ("explain dead", "deadlock"),
        ("run --sch", "--schedule"),
        ("run --schedule = r", "random"),
    ],
)
def test_completion(prefix, words, offered):
    script = 'source "$1"; COMP_WORDS=(cuemu $3); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cuemu "$2"; echo "${COMPREPLY[@]}"'
    done = execute(
        "bash",
        "-c",
        script,
        "-",
        prefix / "share/bash-completion/completions/cuemu",
        prefix / "bin/cuemu",
        words,
    )
    assert done.stdout.strip() == offered
