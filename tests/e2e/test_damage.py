"""No reader may crash, hang or run out of memory on a damaged file.

SONDE_DAMAGE_SEEDS=FIRST:END runs other rounds than the usual few."""

import os
import random
import shutil

import pytest

from damage import (FIRST_CHUNK, Capped, cut_off, flip_bytes, forge_cells, forge_contents, raw_data,
                    readers, spoil_raw)
from harness import Sonde, run
from promised import PROMISES, SAMPLES, sample
from stored import Stored, compress, pack

SEEDS = range(*map(int, os.environ.get("SONDE_DAMAGE_SEEDS", "0:5").split(":")))


@pytest.fixture
def capped(sonde):
    return Capped(sonde)


@pytest.fixture
def bad(sonde):
    return shutil.copyfile(sample("threads"), sonde.folder / "bad.sonde")


@pytest.mark.parametrize("seed", SEEDS)
def test_spoiled_files(capped, bad, seed):
    chance, good = random.Random(seed), SAMPLES[seed % len(SAMPLES)]
    for spoil in flip_bytes, cut_off, forge_cells, flip_bytes, forge_cells:
        shutil.copyfile(good, bad)
        spoil(bad, chance)
        for command in chance.sample(readers(chance), 3):
            done = capped(command, BAD=bad, GOOD=good)
            assert spoil is not cut_off or "bad.sonde is" in done.stderr


@pytest.mark.parametrize("seed", SEEDS)
def test_wrong_contents_under_right_checksums(capped, bad, seed):
    chance, good = random.Random(seed), SAMPLES[seed % len(SAMPLES)]
    shutil.copyfile(good, bad)
    forge_contents(bad, chance, lambda: not capped("report BAD --view roofs", BAD=bad).returncode)
    for command in readers(chance):
        capped(command, BAD=bad, GOOD=good)


def endless_view(stored):
    stored.db.executescript(
        "DROP TABLE stored_notes; CREATE VIEW stored_notes AS WITH RECURSIVE n(id) AS"
        " (SELECT 0 UNION ALL SELECT id + 1 FROM n) SELECT id, 'a' kind, 'b' text FROM n")


def endless_checksums(stored):
    stored.db.executescript(
        "DROP TABLE checksums; CREATE VIEW checksums AS WITH RECURSIVE n(id) AS"
        " (SELECT 0 UNION ALL SELECT id + 1 FROM n) SELECT id name, 0 checksum FROM n")


def generated_column(stored):
    stored.edit("stored_notes", "ALTER TABLE stored_notes ADD x AS (length(zeroblob(9)))")


def inflating_source(stored):
    stored.edit("stored_files", "UPDATE stored_files SET content = ?",
                compress(bytes(1 << 26), padded=False))


def inflating_block(stored):
    stored.db.executescript("DROP TABLE stored_heap_totals;"
                            "CREATE TABLE stored_heap_totals(records, heap)")
    stored.edit("stored_heap_totals", "INSERT INTO stored_heap_totals VALUES(65536, ?)",
                pack([0] * 65536))


def changed(table, **fields):
    def change(stored):
        stored.put(table, [record | fields for record in stored.records(table)])
    return change


def chain(table, length, **fields):
    def change(stored):
        records = stored.records(table)
        stored.put(table, records + [records[-1] | fields | {"parent": len(records) - 1 + i}
                                     for i in range(length)])
    return change


def long_inline_chains(stored):
    frames, locations = stored.records("stored_frames"), stored.records("stored_locations")
    stored.put("stored_frames", frames + frames[:1] * 5000)
    stored.put("stored_locations",
               [*locations, locations[0] | {"first_frame": len(frames), "frame_count": 5000}])
    chain("stored_stacks", 5000, location=len(locations))(stored)


REFUSED = {
    "an endless view": (endless_view, "stored_notes is missing"),
    "endless checksums": (endless_checksums, "checksums"),
    "a generated column": (generated_column, "stored_notes cannot be read"),
    "a source that inflates": (inflating_source, "stored_files cannot be read"),
    "a block that inflates": (inflating_block, "stored_heap_totals cannot be read"),
    "a ring of stacks": (changed("stored_stacks", parent=1), "before its caller"),
    "a ring of regions": (changed("stored_region_paths", parent=1), "before the one around it"),
    "shared frames": (changed("stored_locations", first_frame=0, frame_count=9), "out of range"),
    "too many ranks": (changed("stored_job", size=2**20 + 1), "more than 1048576 ranks"),
    "too deep a stack": (chain("stored_stacks", 16384), "more than 16384 calls deep"),
    "too much inlining": (long_inline_chains, "inlined calls"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(capped, bad, case):
    forge, words = REFUSED[case]
    with Stored(bad) as stored:
        forge(stored)
    done = capped("report BAD", BAD=bad)
    assert done.returncode == 1 and "is damaged" in done.stderr and words in done.stderr


def test_pages_that_link_in_a_ring(capped, bad):
    """The table of checksums gets inner pages whose every child is the next one: 60^9 leaves."""
    with Stored(bad) as stored:
        stored.db.execute("DELETE FROM checksums WHERE rowid > 3 OR name = 'stored_run'")
        (root,), = stored.db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'checksums'")
    data = bytearray(bad.read_bytes())
    count = len(data) // 1024

    def inner(child):
        cell = child.to_bytes(4) + b"\1"
        head = b"\5\0\0\0\x3c" + (1024 - 300).to_bytes(2) + b"\0" + child.to_bytes(4)
        places = b"".join((1024 - 5 * n).to_bytes(2) for n in range(1, 61))
        return (head + places).ljust(1024 - 300, b"\0") + cell * 60

    leaf = b"\x0d\0\0\0\1\x03\xfb\0\x03\xfb".ljust(1019, b"\0") + b"\3\1\3\0\0"
    data += b"".join(inner(count + 2 + n) for n in range(8)) + leaf
    data[(root - 1) * 1024:root * 1024] = inner(count + 1)
    data[28:32] = (count + 9).to_bytes(4)
    bad.write_bytes(data)
    assert "is damaged" in capped("report BAD", BAD=bad).stderr


def deepest_stack(stored):
    chain("stored_stacks", 8192)(stored)
    changed("stored_samples", stack=len(stored.records("stored_stacks")) - 1, thread=0)(stored)


def deep_regions(stored):
    first, timers = len(stored.records("stored_region_paths")), stored.records(
        "stored_region_timers")
    chain("stored_region_paths", 1000)(stored)
    stored.put("stored_region_timers", timers + [
        timers[0] | {"path": first + i} for i in range(1000)])


@pytest.mark.parametrize("name, forge", [
    ("threads", deepest_stack), ("threads", deep_regions),
    ("job", changed("stored_job", size=2**20))], ids=["stack", "regions", "ranks"])
def test_results_at_the_limits(capped, bad, name, forge):
    with Stored(shutil.copyfile(sample(name), bad)) as stored:
        forge(stored)
    for command in ("report BAD --view summary", "report BAD --view calltree --unfold --limit 9",
                    "report BAD --view regions --format json", "report BAD --view mpi",
                    "export BAD --format perfetto -o out.pftrace", "merge BAD -q -o out.sonde"):
        assert capped(command, BAD=bad).returncode == 0


@pytest.fixture(scope="module")
def raw_folders(compiler, tmp_path_factory):
    """Of runs whose results could not be saved."""
    sonde, program = Sonde(tmp_path_factory.mktemp("raw")), compiler(
        PROMISES / "subject.c", "-fopenmp", package="sonde")
    folders = []
    for command, *words in (["record", "--trace", "-e", "page-faults", program, "threads"],
                            ["record", "--trace", "--heap", program, "team"],
                            ["count", program, "100"]):
        (place := sonde.folder / str(len(folders))).mkdir()
        sonde(command, "-o", "/dev/full", *words, status=125,
              env={**os.environ, "SONDE_TMPDIR": str(place)})
        folders += place.iterdir()
    return folders


@pytest.mark.parametrize("seed", SEEDS)
def test_spoiled_raw_data(sonde, capped, raw_folders, seed):
    """A damaged stream loses its own records, and never the whole run."""
    chance = random.Random(seed)
    for number, folder in enumerate(raw_folders):
        copy = sonde.folder / f"raw{number}"
        run(["cp", "-r", "--sparse=always", folder, copy])
        in_streams = chance.random() >= 0.2
        spoil_raw(copy / "run", chance, in_streams)
        done = capped("recover RAW -o out.sonde", RAW=copy)
        assert not in_streams or done.returncode == 0, done.stderr
        assert "fault in sonde" not in done.stderr
        for command in chance.sample(readers(chance), 2) if done.returncode == 0 else []:
            capped(command, BAD="out.sonde", GOOD="out.sonde")


@pytest.mark.parametrize("value", [2**63 - 1, 2**64 - 1, 2**29 * (2**32 + 1)])
def test_each_number_of_the_run_file_at_its_greatest(sonde, capped, raw_folders, value):
    """Only a wrong magic number, version or size makes the run unreadable. The halves of the last
    value are sizes that fit in the hole at the file's end."""
    good = raw_data(raw_folders[0] / "run")
    numbers = [at for at in range(0, good.index(FIRST_CHUNK), 8)
               if any(byte and not 32 <= byte < 127 for byte in good[at:at + 8])]
    refused = 0
    for at in numbers:
        copy = sonde.folder / f"raw{at}"
        copy.mkdir()
        (copy / "run").write_bytes(good[:at] + value.to_bytes(8, "little") + good[at + 8:])
        os.truncate(copy / "run", (raw_folders[0] / "run").stat().st_size)
        done = capped("recover RAW -o out.sonde", RAW=copy)
        assert "fault in sonde" not in done.stderr, at
        refused += done.returncode
        assert done.returncode or sonde.view(file="out.sonde")["summary"]["cpu_s"] < 60, at
    assert refused <= 3 < len(numbers)


@pytest.mark.parametrize("name, table, field", [
    ("threads", "stored_waits", "blocked_ns"), ("team", "stored_heap_totals", "bytes"),
    ("counted", "stored_executions", "runs")])
def test_sums_that_overflow(capped, bad, name, table, field):
    """It takes the sanitizers to see a signed overflow."""
    with Stored(shutil.copyfile(sample(name), bad)) as stored:
        changed(table, **{field: 2**63 - 1})(stored)
    for command in ("report BAD --view summary", "export BAD --format pprof -o out.pprof",
                    "export BAD --format folded -o out.folded", "diff BAD GOOD"):
        assert capped(command, BAD=bad, GOOD=sample(name)).returncode == 0
