"""`cuemu run` on sources: the compile cache, and what it says about bad input."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import CUEMU, execute


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("CUEMU_CACHE", str(tmp_path / "cache"))


def programs(tmp_path):
    return {p: p.stat().st_ino for p in tmp_path.glob("cache/*/" + "?" * 32)}


def test_cache_is_used_and_never_stale(tmp_path):
    header = tmp_path / "a b.h"
    header.write_text("#define VALUE 1\n")
    (tmp_path / "a.cu").write_text('#include "a b.h"\nint main() { printf("%d", VALUE + MORE); }\n')

    def run(*flags):
        return execute(CUEMU, "run", "a.cu", *flags, cwd=tmp_path).stdout

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, ["-DMORE=10"] * 3)) == ["11"] * 3
    built = programs(tmp_path)
    assert built and run("-DMORE=10") == "11" and programs(tmp_path) == built
    assert stat.S_IMODE((tmp_path / "cache").stat().st_mode) == 0o700

    before = header.stat()
    header.write_text("#define VALUE 2\n")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("-DMORE=10") == "12"
    assert run("-DMORE=20") == "22"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def program(prologue):
    """Plain C builds fastest, and goes through the same cache."""
    return f'{prologue}\nint printf(const char *, ...);\nint main() {{ printf("%d", V); }}\n'


def output(folder, *words, env=None):
    done = execute(CUEMU, "run", *words, cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


# Long comments and literals, and the start of a comment inside a literal.
DISTRACTIONS = "/" + "*" * 100000 + '/ char a[] = "' + "\\n" * 100000 + """/*", b = '"';"""


def asks(question, before=""):
    return f"{before}\n#if {question}\n#define V 2\n#else\n#define V 1\n#endif"


@pytest.mark.parametrize(
    ("prologue", "flags", "new_file"),
    [
        ('#include "v.h"', "-Ilate", "v.h"),
        ("#include <v.h>", "-Imissing -Ilate", "missing/v.h"),
        ("#include <sub/v.h>", "-Iearly -isystem late", "early/sub/v.h"),
        ('#define NAME "v.h"\n#include NAME', "-Ilate", "v.h"),
        ("#include <sub/outer.h>", "-Ilate", "late/sub/inner.h"),
        ("", "-include v.h -Ilate", "v.h"),
        ("#include <v.h>", "-Xcompiler -idirafter,late", "in_cpath/v.h"),
        ("#include <iso646.h>\n#ifndef V\n#define V 1\n#endif", "-Iearly", "early/iso646.h"),
        (asks('__has_include("new.h")'), "", "new.h"),
        pytest.param(asks('__has_include("new.h")', DISTRACTIONS), "", "new.h", id="distractions"),
        (asks("__has_include(<sub/new.h>)"), "-Iearly", "early/sub/new.h"),
        (asks("HAS(<new.h>)", "#define HAS(x) __has_include(x)"), "-Iearly", "early/new.h"),
    ],
)
def test_header_that_appears_where_the_build_looked(tmp_path, prologue, flags, new_file):
    one = "#define V 1\n"
    write(tmp_path, {"late/v.h": one, "late/sub/v.h": one, "late/inner.h": one})
    write(tmp_path, {"late/sub/outer.h": '#include "inner.h"\n', "early/sub/other.h": ""})
    write(tmp_path, {"a.c": program(prologue)})
    words, env = ["a.c", *flags.split()], {"CPATH": "in_cpath"}
    assert output(tmp_path, *words, env=env) == "1"
    assert bool(programs(tmp_path)) != ("HAS(" in prologue)
    write(tmp_path, {new_file: "#define V 2\n"})
    assert output(tmp_path, *words, env=env) == "2"


def test_warnings_are_repeated_until_the_source_is_fixed(tmp_path):
    def warnings():
        done = execute(CUEMU, "run", "a.cu", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stderr

    write(tmp_path, {"a.cu": "int main() { cudaThreadSynchronize(); }"})
    first, built = warnings(), programs(tmp_path)
    assert first.count("warning:") == 1 and "nvcc" in first
    assert built and warnings() == first and programs(tmp_path) == built
    write(tmp_path, {"a.cu": "int main() { cudaDeviceSynchronize(); }"})
    assert warnings() == ""


def test_header_that_goes_away(tmp_path):
    write(tmp_path, {"a.cu": asks('__has_include("old.h")') + "\nint main() { return V; }"})
    write(tmp_path, {"old.h": ""})
    assert execute(CUEMU, "run", "a.cu", cwd=tmp_path).returncode == 2
    (tmp_path / "old.h").unlink()
    assert execute(CUEMU, "run", "a.cu", cwd=tmp_path).returncode == 1


def test_files_that_the_build_never_sought_keep_the_cache(tmp_path):
    write(tmp_path, {"a.cu": "#include <vector>\nint main() {}", "lib/notes.txt": ""})
    output(tmp_path, "a.cu", "-I.", "-Llib")
    built = programs(tmp_path)
    write(tmp_path, {"result.txt": "", "other.h": "", "lib/libother.a": ""})
    output(tmp_path, "a.cu", "-I.", "-Llib")
    assert built and programs(tmp_path) == built and not list(tmp_path.glob("cache/*/*.program"))


@pytest.mark.parametrize(
    ("flags", "first", "second"),
    [
        ("-Llib -lk", "ar rcs lib/libk.a k.o", "ar rcs lib/libk.a k.o"),
        ("-Xlinker -Llib,-l:k.a", "ar rcs lib/k.a k.o", "ar rcs lib/k.a k.o"),
        ("-lk", "ar rcs 'in path/libk.a' k.o", "ar rcs 'in path/libk.a' k.o"),
        ("-Lnew -Llib -lk", "ar rcs lib/libk.a k.o", "mkdir new; ar rcs new/libk.a k.o"),
        ("-Llib -lk -Xlinker -rpath=lib", "ar rcs lib/libk.a k.o", "cc -shared k.o -o lib/libk.so"),
        ("-Llib -lk", "ar rcsT lib/libk.a k.o", "true"),
    ],
)
def test_library_that_is_rebuilt_or_shadowed(tmp_path, flags, first, second):
    write(tmp_path, {"a.c": program("int value(void);\n#define V value()")})
    for value, command in [(1, first), (2, second)]:
        write(tmp_path, {"k.c": f"int value(void) {{ return {value}; }}"})
        script = f"mkdir -p lib 'in path'; cc -fPIC -c k.c; {command}"
        assert execute("sh", "-ec", script, cwd=tmp_path).returncode == 0
        printed = output(tmp_path, "a.c", *flags.split(), env={"LIBRARY_PATH": "in path"})
        assert printed == str(value) and bool(programs(tmp_path)) != ("rcsT" in first)


@pytest.mark.parametrize("flags", ["-optf=options", "-Xcompiler=@options"])
def test_options_file_that_changes(tmp_path, flags):
    write(tmp_path, {"a.c": program("")})
    for value in "12":
        write(tmp_path, {"options": f"-DV={value}"})
        assert output(tmp_path, "a.c", flags) == value


def test_program_that_shows_when_it_was_built_is_not_kept(tmp_path):
    write(tmp_path, {"a.c": program("#define V (int)sizeof __TIME__")})
    assert output(tmp_path, "a.c") == "9" and not programs(tmp_path)


@pytest.mark.parametrize("home", ["absent", "a.c", "blocked"])
def test_temporary_cache_without_a_home(tmp_path, monkeypatch, home):
    monkeypatch.delenv("CUEMU_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    write(tmp_path, {"a.c": program("#define V 1"), "blocked/.cache": ""})
    env = {"HOME": str(tmp_path / home), "TMPDIR": str(tmp_path)}
    assert output(tmp_path, "a.c", env=env) == "1"
    cache = tmp_path / f"cuemu-cache-{os.geteuid()}"
    assert list(cache.glob("*/files")) and stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert not (tmp_path / "absent").exists()


def test_cache_is_bounded(tmp_path):
    for number in range(230):
        entry = tmp_path / "cache" / f"{number:032x}"
        entry.mkdir(parents=True, mode=0o700)
        (entry / "files").touch()
        for path in (entry / "files", entry):
            os.utime(path, (number, number))
    (tmp_path / "a.cu").write_text("int main() {}")
    assert execute(CUEMU, "run", "a.cu", cwd=tmp_path).returncode == 0
    left = sorted(p.name for p in tmp_path.glob("cache/" + "?" * 32))
    assert len(left) == 200 and f"{0:032x}" not in left and f"{229:032x}" in left


def test_cache_that_others_can_write_is_refused(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)
    (tmp_path / "a.cu").write_text("int main() {}")
    done = execute(CUEMU, "run", "a.cu", cwd=tmp_path)
    assert done.returncode == 2 and "other users" in done.stderr


def test_bad_sources(tmp_path):
    (tmp_path / "typo.cu").write_text(
        "\n__global__ void k() { __device__ __shared__ int x; x = y; }\n"
    )
    (tmp_path / "big.cu").write_text("__global__ void k() { __shared__ char a[49153]; a[0] = 0; }")
    for name, complaint in [
        ("missing.cu", "'missing.cu': No such file"),
        ("typo.cu", "typo.cu:2:56: error: use of undeclared identifier 'y'"),
        ("big.cu", "too much shared memory"),
    ]:
        done = execute(CUEMU, "run", name, cwd=tmp_path)
        assert done.returncode == 2 and complaint in done.stderr
