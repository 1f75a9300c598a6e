"""The bytes of the `io` view, against the sizes of files and against strace."""

import re
from collections import Counter

import pytest

from harness import run

FORTIFIED = ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64", "-w")
CALL = re.compile(r"p?(read|write)(?:64|v)?\(\d+<(/[^>]*)>.* = (\d+)$")

SCRIPT = r"""
seq 30000 > numbers
sort -r numbers | sed s/1/one/ | awk '{ print > "awk" NR % 3 }'
for i in 1 2 3; do echo $i >> shell; printf '%s\n' $i >&3; done 3> shell3
while read -r line; do echo "$line"; done < shell > copy
gzip -c numbers > numbers.gz
sqlite3 table.db 'create table t(x); insert into t select * from generate_series(1, 9000)'
sqlite3 table.db 'select * from t' > rows
/usr/bin/python3 -c 'print(open("numbers").read().upper())' > python
tar cf archive.tar awk0 awk1
"""


def counted(sonde, kind):
    moved = Counter()
    for row in sonde.view("io")["rows"]:
        if row["kind"] == kind and row["path"].startswith(f"{sonde.folder}/"):
            moved[row["path"]] += row["bytes"]
    return +moved


def sizes(sonde):
    return {str(path): path.stat().st_size for path in sonde.folder.rglob("*")
            if path.is_file() and path.name != "run.sonde"}


@pytest.mark.parametrize("case", ["flushes", "closes_all"])
@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["plain", "fortified"])
def test_whatever_flushes_a_stream_its_bytes_count(sonde, compiler, case, flags):
    sonde.record(compiler("waits/bytes.c", *flags), case)
    assert counted(sonde, "write") == sizes(sonde)


@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["plain", "fortified"])
def test_aio_syscall_and_a_vfork_child_count_once(sonde, compiler, flags):
    sonde.record(compiler("waits/bytes.c", *flags), "detours")
    assert counted(sonde, "write") == sizes(sonde)
    assert counted(sonde, "read") == {str(sonde.folder / "aio"): 3000}
    view = sonde.view("io")
    assert {row["call"]: row["bytes"] for row in view["rows"] if row["path"] == "pipe"} == {
        "aio_read": 70, "aio_write": 70}
    assert view["sources"]["bytes"] == view["sources"]["calls"] == "exact"


def test_bytes_that_pass_libc_by_make_the_view_an_estimate(sonde, compiler):
    static = compiler("waits/bytes.c", "-static")
    sonde.record("sh", "-c", 'echo counted > first; "$0" flushes; true', static)
    view = sonde.view("io")
    assert "unseen_io" in {note["kind"] for note in view["summary"]["notes"]}
    assert view["sources"]["bytes"] == view["sources"]["calls"] == "estimate"


def test_a_flush_is_named_for_its_cause(sonde, compiler):
    sonde.record(compiler("waits/bytes.c"), "flushes")
    found = {(row["path"], row["call"]) for row in sonde.view("io")["rows"]}
    for call in "fflush", "fclose", "fseek", "rewind", "freopen", "dprintf", "exit":
        assert (str(sonde.folder / call), call) in found


def test_reused_descriptors_and_paths_keep_files_apart(sonde, compiler):
    sonde.record(compiler("waits/bytes.c"), "reuses")
    assert counted(sonde, "write") == sizes(sonde)
    rows = sonde.view("io")["rows"]
    assert [sum(row["bytes"] for row in rows if row["path"] == name)
            for name in ("pipe", "socket")] == [3 * 1429] * 2


def test_real_programs_move_what_strace_sees(sonde, tmp_path_factory):
    folder, logs = tmp_path_factory.mktemp("traced"), tmp_path_factory.mktemp("logs")
    run(["strace", "-ff", "-y", "-s0", "-o", logs / "log", "-e", "trace=/^p?(read|write)",
         "bash", "-c", SCRIPT], cwd=folder)
    seen = {"read": Counter(), "write": Counter()}
    for log in logs.iterdir():
        for kind, path, size in (found.groups() for line in log.read_text().splitlines()
                                 if (found := CALL.match(line))):
            if path.startswith(f"{folder}/"):
                seen[kind][path.replace(str(folder), str(sonde.folder))] += int(size)
    sonde.record("bash", "-c", SCRIPT)
    assert len(seen["write"]) >= 12
    assert {kind: counted(sonde, kind) for kind in seen} == {
        kind: +moved for kind, moved in seen.items()}
