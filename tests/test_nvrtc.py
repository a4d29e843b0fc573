"""Compiling and linking at run time, without Python's packages."""

import pytest
from harness import NVCC, ROOT, build, execute

START = "// cuemu relocatable code, format 1: LLVM IR, not PTX.\n// from libnvvm -opt=3\n"


def test_a_c_program_compiles_and_links_at_run_time(tmp_path, monkeypatch):
    program = build(tmp_path, ROOT / "tests/programs/nvrtc.c", "-lnvrtc", "-lnvJitLink", "-lcuda")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    run = program.run()
    assert run.stdout.splitlines() == [
        "0",
        "9",
        "NVRTC_ERROR_INVALID_OPTION: cuemu: error: NVRTC's option '--run' is not supported",
        "NVRTC_ERROR_COMPILATION: ./made up.cu:1:23: error: use of undeclared identifier 'oops'",
        "3",
        "5",
    ]
    assert run.kinds() == {"global-oob"}
    assert "made up.cu:3:8: error: write outside" in run.stderr
    assert "    3 |   p[1] = 6;" in run.stderr
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".target sm_90", "is not relocatable code"),
        (START + "define", "not valid LLVM IR"),
        (
            START + "declare void @f()\ndefine void @k() { call void @f() ret void }\n"
            '!nvvm.annotations = !{!0}\n!0 = !{void ()* @k, !"kernel", i32 1}',
            "the device function 'f' is not defined",
        ),
    ],
)
def test_bad_relocatable_code(tmp_path, text, message):
    (tmp_path / "code.ltoir").write_text(text)
    done = execute(NVCC, "-cubin", "code.ltoir", cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
