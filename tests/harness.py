"""Building and running CUDA programs with the cuemu under test."""

import json
import os
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CUEMU_BUILD", ROOT / "build")).resolve()
CUEMU = BUILD / "bin" / "cuemu"
NVCC = BUILD / "bin" / "cuemu-nvcc"
FINDINGS_STATUS = 66
# Only there to end a hang; no test judges speed.
TIMEOUT = 600


def execute(*command, cwd=None, env=None):
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT,
        check=False,
    )


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict

    def findings(self, severity):
        return [f for f in self.report["findings"] if f["severity"] == severity]

    def kinds(self, severity="error"):
        return {f["kind"] for f in self.findings(severity)}

    def lines(self, severity="error"):
        """Each (kind, line) that a finding names."""
        return {(f["kind"], s["line"]) for f in self.findings(severity) for s in f["sites"]}


@dataclass
class Program:
    path: Path

    def run(self, *options, arguments=()):
        report = self.path.with_suffix(".json")
        report.unlink(missing_ok=True)
        done = execute(CUEMU, "run", f"--json={report}", *options, self.path, "--", *arguments)
        assert report.exists(), f"no report; exit {done.returncode}\n{done.stderr}"
        return Run(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))


def build(folder, source, *flags, name="case"):
    """`source` is a file, or the text of one."""
    if isinstance(source, str):
        text, source = textwrap.dedent(source), folder / f"{name}.cu"
        source.write_text(text)
    done = execute(NVCC, *flags, source, "-o", folder / name, cwd=folder)
    assert done.returncode == 0, done.stderr
    return Program(folder / name)
