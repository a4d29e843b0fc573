"""The manual's lists of what is supported agree with the tables in the code."""

import re

import pytest
from harness import CUEMU, NVCC, ROOT, execute


def section(page, heading):
    """The text under a heading of the manual, up to the next heading."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", text, re.DOTALL | re.MULTILINE)[1]


def column(page, heading, index):
    """The cells in one column of the first table under a heading."""
    table = re.search(r"(^\|.*\n)+", section(page, heading), re.MULTILINE)[0]
    return [re.split(r"(?<!\\)\|", row)[index + 1].strip() for row in table.splitlines()[2:]]


def names_in(cells):
    return set(re.findall(r"`([^`]+)`", " ".join(cells)))


def source_with(folder, text):
    """Finds a table by what it contains, so that its file may move."""
    sources = (path.read_text() for path in (ROOT / folder).rglob("*.c"))
    (source,) = (source for source in sources if text in source)
    return source


def test_ptx_instructions():
    table = source_with("compiler", '{"mul24",')
    names = set(re.findall(r'\{"([\w.]+)", (?:"\w+"|NULL), \d', table))
    for video in re.findall(r'VIDEO_ROWS\("(\w+)"', table):
        names |= {video, video + "2", video + "4"}
    # A branch needs the statement's labels, so it is compiled outside the table.
    assert names_in(column("libraries.md", "Supported instructions", 1)) == names | {"bra"}


def test_ptx_special_registers():
    names = set(re.findall(r'\{"(%\w+)",', source_with("compiler", '{"%lanemask_eq",')))
    assert names_in(column("libraries.md", "Special registers", 1)) == names


# An instruction that extends the name of a supported one is refused only once the rest is valid.
STATEMENTS = {
    "wgmma.mma_async.sp": "wgmma.mma_async.sp.sync.aligned.m64n8k32.f32.f16.f16"
    " {r, r, r, r}, d, d, r, 0, p, 1, 1, 0, 0"
}


@pytest.mark.parametrize(
    "name", sorted(names_in(column("libraries.md", "Unsupported instructions", 0)))
)
def test_ptx_that_is_called_unsupported_is_refused(name, tmp_path):
    statement = STATEMENTS.get(name, name)
    (tmp_path / "a.cu").write_text(
        '__global__ void kernel() { asm volatile("{ .reg .b32 r; .reg .b64 d; .reg .pred p; '
        + statement
        + '; }"); }\n'
    )
    done = execute(NVCC, "-c", "-arch=sm_90a", "a.cu", cwd=tmp_path)
    assert done.returncode == 2
    assert f"'{statement.split()[0]}' is not supported" in done.stderr


def unsupported_calls():
    """What the runtime and driver APIs lack, by function. Libraries have pages of their own."""
    paths = (ROOT / "include/cuemu").glob("*_unsupported.def")
    tables = "".join(path.read_text() for path in paths)
    return dict(re.findall(r'CUEMU_UNSUPPORTED\((\w+),\s*"(.*)"\)', tables))


def test_unsupported_api_features():
    calls = {name: feature.lower() for name, feature in unsupported_calls().items()}
    features = [cell.lower() for cell in column("api.md", "Not supported", 0)]
    assert set(features) == set(calls.values())
    for feature, examples in zip(features, column("api.md", "Not supported", 1), strict=True):
        named = [name for name in names_in([examples]) if re.fullmatch(r"\w+", name)]
        assert {calls.get(name) for name in named} == {feature}


def test_api_calls_that_are_called_supported_are_declared():
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    names = set(re.findall(r"`(cu(?:da)?[A-Z]\w+)`", section("api.md", "Supported")))
    assert names and names.isdisjoint(unsupported_calls())
    assert names <= set(re.findall(r"\w+", headers))


def test_unsupported_libraries():
    table = source_with("compiler", "{LINK_UNSUPPORTED,")
    titles = re.findall(r'\{LINK_UNSUPPORTED, "[^"]+", "([^"]+)"\}', table)
    listed = " ".join(column("compatibility.md", "Not supported", 0)).lower()
    assert titles and [title for title in titles if title.lower() not in listed] == []


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def test_run_options():
    helped = options_in(execute(CUEMU, "run", "--help").stdout)
    assert options_in(" ".join(column("running.md", "Options", 0))) == helped


@pytest.mark.parametrize(
    ("command", "page"),
    [
        ("compare", "comparing.md"),
        ("debug", "debugging.md"),
        ("env", "compatibility.md"),
        ("explore", "checks.md"),
        ("fix", "fixing.md"),
        ("grade", "grading.md"),
        ("ncu", "profiling.md"),
        ("nsys", "profiling.md"),
        ("nvprof", "profiling.md"),
        ("record", "comparing.md"),
        ("verify", "verifying.md"),
    ],
)
def test_options_of_other_commands(command, page):
    own = options_in(execute(CUEMU, command, "--help").stdout.split("Run options:")[0])
    assert own and own <= options_in((ROOT / "docs" / page).read_text())


def test_commands():
    helped = re.findall(r"^  ([a-z]+) ", execute(CUEMU, "--help").stdout, re.MULTILINE)
    listed = names_in(column("running.md", "Commands", 0))
    assert {name.split()[0] for name in listed} == set(helped)


def test_kinds_of_finding():
    kinds = re.findall(r"^  ([a-z-]+) ", execute(CUEMU, "explain").stdout, re.MULTILINE)
    page = (ROOT / "docs/checks.md").read_text()
    assert kinds and [kind for kind in kinds if f"`{kind}`" not in page] == []
