"""What the manual, the lessons and `cuemu explain` show is what happens."""

import os
import re
import subprocess
import textwrap

import pytest
from harness import CUEMU, ROOT, TIMEOUT, build, execute

LESSONS = ROOT / "samples/lessons"
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("samples/**/README.md")]
KINDS = re.findall(r'X\(\w+, "([a-z-]+)"\)', (ROOT / "base/kinds.h").read_text())


def code_blocks(page):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def steps(transcript):
    """Each command, with the output that is quoted for it."""
    return [step.split("\n", 1) for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]]


def transcripts():
    """The tutorial's steps depend on each other, so it has a test of its own."""
    for page in PAGES:
        folder = LESSONS if page.parent == LESSONS else ROOT
        for language, text in code_blocks(page):
            if language == "console" and page != TUTORIAL:
                for command, quoted in steps(text):
                    yield pytest.param(folder, command, quoted, id=command)


def link_inputs(folder, scratch):
    for entry in [*folder.glob("*.cu"), *folder.glob("samples"), *folder.glob("tests")]:
        (scratch / entry.name).symlink_to(entry)


def assert_prints(command, quoted, folder):
    """In the quoted output, three dots stand for any text, or alone on a line for any lines."""
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": f"{CUEMU.parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    pattern = re.escape(quoted).replace("\\.\\.\\.\\\n", "(?:.*\n)*").replace("\\.\\.\\.", ".*")
    assert re.fullmatch(pattern, done.stdout), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize(("folder", "command", "quoted"), list(transcripts()))
def test_quoted_output(folder, command, quoted, tmp_path):
    link_inputs(folder, tmp_path)
    assert_prints(command, quoted, tmp_path)


def apply_edit(diff, source):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if line[0] != "+")
    after = "".join(line[1:] for line in lines if line[0] != "-")
    assert source.read_text().count(before) == 1, diff
    source.write_text(source.read_text().replace(before, after))


def test_tutorial_leads_from_the_race_to_its_fix(tmp_path):
    link_inputs(ROOT, tmp_path)
    source = tmp_path / "scan.cu"
    for language, text in code_blocks(TUTORIAL):
        if language == "console":
            for command, quoted in steps(text):
                assert_prints(command, quoted, tmp_path)
        elif language == "diff":
            apply_edit(text, source)
        elif language == "cuda":
            assert text in source.read_text()
    assert_prints("cuemu run scan.cu", "last sum 2080\n", tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_example_of_each_kind_has_that_fault_alone(kind, tmp_path):
    page = execute(CUEMU, "explain", kind).stdout
    example = re.search(r"Example:\n(.*)The usual fix:\n\n\S", page, re.DOTALL)[1]
    run = build(tmp_path, textwrap.dedent(example)).run()
    assert run.kinds("warning" if kind in ("leak", "local-uninit") else "error") == {kind}, (
        run.stderr
    )


def test_explain_lists_the_kinds_and_refuses_others():
    assert all(kind in execute(CUEMU, "explain").stdout for kind in KINDS)
    done = execute(CUEMU, "explain", "shared-rice")
    assert done.returncode == 2 and "shared-rice" in done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


@pytest.mark.parametrize(("index", "pattern"), [(".", "docs/*.md"), ("samples", "samples/*.c*")])
def test_every_page_and_sample_is_in_its_index(index, pattern):
    linked = {target for target, _ in links(ROOT / index / "README.md")}
    assert set(ROOT.glob(pattern)) - linked == set()
