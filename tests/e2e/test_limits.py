"""The limits of docs/limits.md that no feature's own tests meet."""

import re
import shutil

import pytest

from harness import HASTY, PROGRAMS, ROOT
from promised import PROMISES, sample
from stored import Stored

# A row's first words, and the constant that holds its figure.
CONSTANTS = {
    "sampling rate": "RECORD_MOST_HZ", "events of `-e`": "RAW_MOST_EVENTS",
    "stack depth": "RAW_MAX_DEPTH", "frames walked": "MAX_FRAMES_WALKED", "MPI ranks": "MOST_RANKS",
    "rows of waits": "MOST_NAMED_ROWS", "counters of": "COUNTERS_MOST",
    "the name of a traced": "NAME_MOST", "the name or meaning": "LONGEST_TEXT",
    "a [region's]": "REGION_NAME_MOST", "events in one": "COUNTER_SET_MOST",
    "a [GPTL]": "GPTL_NAME_MOST", "nested GPTL": "GPTL_DEPTH_MOST",
    "notes of one kind": "MOST_NOTES_OF_A_KIND", "the SQL view": "TOTALS_MOST_CALLS",
    "levels in": "DEEPEST_PATH", "calls on one stack": "DEEPEST_STACK",
    "what a block": "PACK_GREATEST_RATIO",
}


def test_the_page_has_the_figures_of_the_code():
    code = "".join(file.read_text() for file in (ROOT / "src").rglob("*.[ch]"))
    page = (ROOT / "docs" / "limits.md").read_text()
    for row, constant in CONSTANTS.items():
        (number, shift), = re.findall(rf"\b{constant} = (\d+)(?: << (\d+))?", code)
        limit, = re.findall(rf"^\| {re.escape(row)}[^|]*\|([^|]*)\|", page, re.M)
        assert f" {int(number) << int(shift or 0):,} " in limit, row


def notes(sonde, file="run.sonde"):
    return [note["kind"] for note in sonde.view(file=file)["summary"]["notes"]]


@pytest.mark.parametrize("flags, words", [
    (["-F", "20001"], "20000"), (["--max-raw", "2T"], "--max-raw"),
    (["-e", ",".join(f"sde:::lib::e{n}" for n in range(33))], "at most 32 events")])
def test_refused_before_the_program_starts(sonde, flags, words):
    done = sonde.record("echo", "started", flags=flags, status=125)
    assert words in done.stderr and not done.stdout


def test_a_long_command_is_marked_as_cut(sonde):
    sonde.record("true", "x" * 5000)
    view = sonde.view("processes")
    assert view["summary"]["command"] == ["true", "x" * 5000]
    assert ("true " + "x" * 5000)[:1535] + "..." in [row["command"] for row in view["rows"]]


def test_a_long_function_name_is_kept_whole(sonde, compiler):
    name = "f" * 100000
    sonde.record(compiler(PROMISES / "subject.c", f"-Drelax={name}", package="sonde"), "200000")
    assert name in [row["name"] for row in sonde.view()["rows"]]


def test_too_large_a_source_is_left_out_with_a_note(sonde, compiler):
    source = sonde.folder / "large.c"
    source.write_text((PROGRAMS / "annotated.c").read_text() + "\n" + " " * (16 << 20) + "\n")
    sonde.record(compiler(source, HASTY, f"-I{PROGRAMS}"))
    assert "source_left_out" in notes(sonde)


def test_a_merge_counts_the_notes_that_it_leaves_out(sonde):
    with Stored(shutil.copyfile(sample("threads"), sonde.folder / "part.sonde")) as stored:
        note = stored.records("stored_notes")[0]
        stored.put("stored_notes", [note | {"text": f"Note {n}."} for n in range(20)])
    sonde("merge", "part.sonde", "-q", "-o", "run.sonde")
    assert notes(sonde) == [note["kind"]] * 8 + ["more_notes"]
