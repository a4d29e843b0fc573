"""What the lessons, the README and `cuemu explain` show is what happens."""

import re
import shlex
import subprocess
import textwrap

import pytest
from harness import CUEMU, ROOT, TIMEOUT, build, execute

LESSONS = ROOT / "samples/lessons"
# Each page, and the folder that its commands are typed in.
PAGES = {LESSONS / "README.md": LESSONS} | {
    ROOT / name: ROOT
    for name in (
        "README.md",
        "docs/checks.md",
        "docs/comparing.md",
        "docs/grading.md",
        "docs/plain-c.md",
    )
}
KINDS = re.findall(r'X\(\w+, "([a-z-]+)"\)', (ROOT / "base/kinds.h").read_text())


def transcripts():
    for page, folder in PAGES.items():
        for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL):
            for step in block.split("$ ")[1:]:
                command, output = step.split("\n", 1)
                yield pytest.param(folder, command, output, id=command)


@pytest.mark.parametrize(("folder", "command", "quoted"), list(transcripts()))
def test_quoted_output(folder, command, quoted, tmp_path):
    for entry in [*folder.glob("*.cu"), *folder.glob("samples"), *folder.glob("tests")]:
        (tmp_path / entry.name).symlink_to(entry)
    words = [CUEMU, *shlex.split(command)[1:]]
    done = subprocess.run(
        words,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    pattern = re.escape(quoted).replace("\\.\\.\\.\\\n", "(?:.*\n)*").replace("\\.\\.\\.", ".*")
    assert re.fullmatch(pattern, done.stdout), done.stdout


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


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_run_option_and_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    options = re.findall(r"^  (--[a-z-]+)", execute(CUEMU, "run", "--help").stdout, re.MULTILINE)
    commands = re.findall(r"^  ([a-z]+) ", execute(CUEMU, "--help").stdout, re.MULTILINE)
    assert options and commands
    assert [name for name in options if name not in manual] == []
    assert [name for name in commands if f"`{name}" not in manual] == []
