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


def test_ptx_carries_its_ir_and_may_not_be_edited(tmp_path):
    kernel = "define void @k(i32* %p) { store i32 1234, i32* %p ret void }\n"
    kernel += '!nvvm.annotations = !{!0}\n!0 = !{void (i32*)* @k, !"kernel", i32 1}'
    (tmp_path / "code.ltoir").write_text(START + kernel)
    assert execute(NVCC, "-ptx", "code.ltoir", cwd=tmp_path).returncode == 0
    ptx = (tmp_path / "code.ptx").read_text()
    assert ".entry k(" in ptx and "st.global" in ptx

    def link(text):
        (tmp_path / "again.ltoir").write_text(text)
        return execute(NVCC, "-cubin", "again.ltoir", cwd=tmp_path)

    assert link(ptx.replace("\n", "\r\n")).returncode == 0
    assert "this PTX was edited" in link(ptx.replace("1234", "4321", 1)).stderr
    assert "lacks the IR" in link(ptx[: ptx.rindex("// cuemu")]).stderr
