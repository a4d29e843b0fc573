"""Recordings that are damaged, newer, foreign or huge, and a wrong command line."""

import gzip
import os
import subprocess

import pytest
from comparing import (
    DATA,
    compare,
    of_kind,
    read_records,
    record_on_cpu,
    refusal,
    write_records,
)
from harness import CUEMU, build

GPU = DATA / "kinds.rec"
EMULATED = DATA / "kinds_emulated.rec"


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 16]) + data[at:][1:]


@pytest.mark.parametrize("whole", [GPU, EMULATED], ids=["gzip", "zstd"])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"<html>" + data, "is not a cuemu recording"),
        (lambda data: data[:20], "is truncated"),
        (lambda data: data[: len(data) // 2], "is truncated"),
        (lambda data: data[:-1], "is truncated"),
        (lambda data: flipped(data, len(data) // 2), "is damaged"),
        (lambda data: flipped(data, len(data) - 3), "is damaged"),
        (lambda data: data + b"\n", "is damaged"),
    ],
)
def test_harmed_files(tmp_path, whole, harm, cause):
    (tmp_path / "a.rec").write_bytes(harm(whole.read_bytes()))
    assert f"'a.rec' {cause}" in refusal("compare", "a.rec", whole, cwd=tmp_path)
    assert f"'a.rec' {cause}" in refusal("compare", "--against=a.rec", "a.cu", cwd=tmp_path)


def with_field(records, kind, **fields):
    of_kind(records, kind)[0].update(fields)
    return records


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda records: records[:-1], "is truncated"),
        (lambda records: records + records, "is damaged"),
        (lambda records: with_field(records, "data", id=999), "is damaged"),
        (lambda records: with_field(records, "data", offset=1 << 40), "is damaged"),
        (lambda records: with_field(records, "buffer", size=-1), "is damaged"),
        (lambda records: [{"record": "later", "needed": True}, *records], "holds a kind of record"),
    ],
)
def test_records_that_make_no_sense(tmp_path, harm, cause):
    write_records(tmp_path / "a.rec", harm(read_records(GPU)))
    assert f"'a.rec' {cause}" in refusal("compare", "a.rec", GPU, cwd=tmp_path)


def test_other_formats(tmp_path):
    write_records(tmp_path / "a.rec", [], b"cuemu-recording 2\n\xff")
    assert "format 2, which is newer" in refusal("compare", "a.rec", GPU, cwd=tmp_path)
    (tmp_path / "a.rec").write_bytes(gzip.compress(b"some archive"))
    assert "is not a cuemu recording" in refusal("compare", "a.rec", GPU, cwd=tmp_path)


def test_format_1_still_opens(tmp_path):
    """Both files are as the first release wrote them, and are never recorded again."""
    verdict = compare(tmp_path, GPU, EMULATED)
    assert (verdict.report["first_difference"], verdict.report["launches_compared"]) == (None, 7)
    assert verdict.excused("undecided") == {(3, "kept"), (4, "weighted")}
    first = compare(tmp_path, "--exact", GPU, EMULATED).first
    assert (first["launch"], first["buffer"], first["type"]) == (0, "out", "float")
    assert first["writer"]["thread"] == [first["index"], 0, 0]


def test_what_a_later_version_adds_is_skipped(tmp_path):
    records = with_field(read_records(GPU), "launch", state="paused")
    later = {"record": "later", "payload": b'{"record":"end"}\n'}
    extended = [part for record in records for part in ({**record, "more": [1]}, later)]
    verdict = compare(tmp_path, write_records(tmp_path / "a.rec", extended), EMULATED)
    assert (verdict.report["first_difference"], verdict.report["launches_compared"]) == (None, 6)
    assert (0, None) in verdict.excused("undecided")


def test_a_recording_of_another_program(tmp_path):
    cause = "is a recording of another program: it launched compact and others"
    assert cause in refusal("compare", GPU, DATA / "drift.rec")
    assert cause in refusal("compare", f"--against={GPU}", DATA / "drift.cu")


def test_run_options_cannot_change_a_recording(tmp_path):
    text = compare(tmp_path, "--seed=1", GPU, GPU).text
    assert "'--seed=1' has no effect" in text and "--json" not in text


def test_control_characters_stay_off_the_terminal(tmp_path):
    records = with_field(read_records(GPU), "device", name="\x1b[2Jgone")
    assert "?[2Jgone" in compare(tmp_path, write_records(tmp_path / "a.rec", records), GPU).text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.rec missing.rec", "cannot read 'missing.rec'"),
        ("a.rec .", "not an ordinary file"),
        ("a.rec a.cu", "say --against=a.rec"),
        ("--resync a.rec a.rec", "has to run the program"),
        ("--against=a.rec a.rec", "for two recordings"),
        ("--exact --ulp=1 a.rec a.rec", "--exact cannot go with"),
        ("--rtol=-1 a.rec a.rec", "--rtol takes a number"),
        ("--atol=nan a.rec a.rec", "--atol takes a number"),
        ("--ulp=0.5 a.rec a.rec", "--ulp takes a whole number"),
        ("--ignore-lines=( a.rec a.rec", "--ignore-lines"),
        ("--json=a.rec a.rec a.rec", "would overwrite"),
        ("--json=./a.rec --against=a.rec a.cu", "would overwrite"),
        ("--json=no/a.json a.rec a.rec", "cannot write the report"),
    ],
)
def test_bad_usage(tmp_path, words, cause):
    (tmp_path / "a.rec").write_bytes(GPU.read_bytes())
    assert cause in refusal("compare", *words.split(), cwd=tmp_path)
    assert (tmp_path / "a.rec").read_bytes() == GPU.read_bytes()


@pytest.mark.slow
def test_a_gigabyte_in_bounded_memory(tmp_path):
    program = build(tmp_path, DATA / "large.cu").path
    spoiled = record_on_cpu(tmp_path / "a.rec", "--fast", program, "--", "spoil")
    assert spoiled.stat().st_size < 1 << 20
    command = [CUEMU, "compare", DATA / "large.rec", spoiled]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        verdict = process.stderr.read()
        usage = os.wait4(process.pid, 0)[2]
    assert f"words[{(1 << 28) - 1}] is 1 for the GPU and 2 for the emulator" in verdict
    assert usage.ru_maxrss < 200 << 10
