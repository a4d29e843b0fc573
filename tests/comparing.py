"""Running `cuemu compare`, and reading and writing recordings as docs/recording-format.md says."""

import gzip
import json
from dataclasses import dataclass

from harness import CUEMU, ROOT, execute

DATA = ROOT / "tests/recordings"
MAGIC = b"cuemu-recording 1\n"


@dataclass
class Verdict:
    status: int
    stdout: str
    text: str
    report: dict

    @property
    def first(self):
        assert self.status == 1, self.text
        return self.report["first_difference"]

    def place(self):
        return self.first["launch"], self.first["kernel"].split("(")[0], self.first["index"]

    def is_alike(self):
        return self.status == 0 and self.report["first_difference"] is None

    def excused(self, kind):
        return {(e["launch"], e["buffer"]) for e in self.report["excused"] if e["kind"] == kind}


def compare(folder, *words, env=None):
    report = folder / "verdict.json"
    report.unlink(missing_ok=True)
    done = execute(CUEMU, "compare", f"--json={report}", *words, cwd=folder, env=env)
    assert done.returncode in (0, 1, 3), done.stderr
    return Verdict(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))


def refusal(*words, cwd=None, env=None):
    """What cuemu says as it fails."""
    done = execute(CUEMU, *words, cwd=cwd, env=env)
    assert done.returncode == 2, done.stderr
    return done.stderr


def record_on_cpu(path, *words):
    done = execute(CUEMU, "record", "--cpu", "-o", path, *words)
    assert done.returncode == 0, done.stderr
    return path


def read_records(path):
    """Of a GPU's recording. A record's payload is in its field of that name."""
    rest, records = gzip.decompress(path.read_bytes()).removeprefix(MAGIC), []
    while rest:
        line, rest = rest.split(b"\n", 1)
        record = json.loads(line)
        if "bytes" in record:
            size = record.pop("bytes")
            record["payload"], rest = rest[:size], rest[size:]
        records.append(record)
    return records


def write_records(path, records, magic=MAGIC):
    parts = [magic]
    for record in records:
        head = {key: value for key, value in record.items() if key != "payload"}
        if "payload" in record:
            head["bytes"] = len(record["payload"])
        parts += [json.dumps(head).encode(), b"\n", record.get("payload", b"")]
    path.write_bytes(gzip.compress(b"".join(parts)))
    return path


def of_kind(records, kind):
    return [record for record in records if record["record"] == kind]


def line_of(source, text):
    [number] = [n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number
