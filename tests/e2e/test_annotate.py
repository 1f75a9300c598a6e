"""sonde annotate, against a program's known costs, sonde report, objdump and addr2line."""

import csv
import io
import json
import re
import shutil

import pytest

from harness import PROGRAMS, Sonde, run
from profiles import Profile

SOURCE = (PROGRAMS / "annotated.c").read_text()


def line_of(marker):
    return 1 + SOURCE[:SOURCE.index(f"/* {marker} */")].count("\n")


def annotate(sonde, *arguments):
    return json.loads(sonde("annotate", *arguments, "--format", "json").stdout)["rows"]


def prose(done):
    """The output with its wrapped lines joined."""
    return " ".join(done.stdout.split())


def record_text(sonde, text, *flags, record_flags=()):
    """Records a program built from `text`, then deletes the source and moves the program."""
    source = sonde.folder / "my prog.c"
    source.write_bytes(text.encode("latin-1"))
    run(["gcc", "-O2", "-I", PROGRAMS, *flags, source, "-o", "prog"], cwd=sonde.folder)
    sonde.record("./prog", flags=record_flags)
    source.unlink()
    return shutil.move(sonde.folder / "prog", sonde.folder / "moved")


def quick(text):
    return text.replace("round < 4", "round < 1")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    sonde = Sonde(tmp_path_factory.mktemp("annotate"))
    record_text(sonde, SOURCE, "-g")
    return sonde


def objdump(program, function, *flags):
    """The function's instructions, as (address, bytes, text)."""
    text = run(["objdump", f"--disassemble={function}", "--insn-width=15", *flags, program]).stdout
    return [(int(address, 16), raw.strip(), words) for address, raw, words
            in re.findall(r"^ *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)$", text, re.M)]


@pytest.mark.accuracy
def test_lines_have_their_known_shares(recorded):
    rows = {row["line"]: row for row in annotate(recorded, "work")}
    known = {"heavy": 0.24, "light": 0.08, "inlined call": 0.08, "real call": 0.08}
    error_s = Profile(recorded).stretch_error(4)
    for marker, seconds in known.items():
        assert rows[line_of(marker)]["total_cpu_s"] == pytest.approx(seconds, abs=error_s)
    assert rows[line_of("inlined call")]["callees"] == ["folded"]
    assert rows[line_of("real call")]["callees"] == ["called"]
    assert rows[line_of("inlined call")]["self_cpu_s"] < 0.01


def test_the_listing_is_the_whole_function(recorded):
    lines = SOURCE.splitlines()
    first = lines.index("NAMED static void work(void)")
    rows = annotate(recorded, "run.sonde", "work")
    assert [row["source"] for row in rows] == lines[first:line_of("end of work")]
    assert [row["line"] for row in rows] == list(range(first + 1, line_of("end of work") + 1))


@pytest.mark.parametrize("flags", [(), ("--no-inline",), ("--time", "0.1:0.3")])
def test_costs_equal_the_report(recorded, flags):
    work, = [row for row in recorded.view("functions", *flags)["rows"] if row["name"] == "work"]
    source, code = annotate(recorded, "work", *flags), annotate(recorded, "work", "-d", *flags)
    for rows in source, code:
        assert sum(row["total_cpu_s"] for row in rows) == pytest.approx(work["total_cpu_s"])
    assert {row["line"]: row["self_cpu_s"] for row in source if row["self_cpu_s"]} == {
        row["line"]: row["self_cpu_s"] for row in recorded.view("lines", *flags)["rows"]
        if row["name"] == "work" and row["self_cpu_s"]}


@pytest.mark.parametrize("flag, objdump_flags", [("--disasm", ()), ("--intel", ("-Mintel",))])
def test_instructions_equal_objdump(recorded, flag, objdump_flags):
    rows = annotate(recorded, "work", flag)
    expected = objdump(recorded.folder / "moved", "work", *objdump_flags)
    assert [(int(row["address"], 16), row["bytes"]) for row in rows] == [e[:2] for e in expected]
    for row, (_, _, text) in zip(rows, expected):
        name = text.split()[0]
        if "nop" not in row["instruction"]:
            assert row["instruction"].split()[0] == name.replace("movabs", "mov" if objdump_flags
                                                                 else "movabs")
            assert re.findall(r"%\w+", row["instruction"]) == re.findall(r"%\w+", text)
        if name == "call":
            assert f"<{row['target']}>" in text


def test_instructions_have_addr2lines_lines(recorded):
    rows = annotate(recorded, "work", "--disasm")
    found = run(["addr2line", "-e", recorded.folder / "moved", *(row["address"] for row in rows)])
    assert [row["line"] for row in rows] == [int(n) for n in re.findall(r":(\d+)", found.stdout)]


def test_an_inlined_function(recorded):
    hottest = max(annotate(recorded, "folded"), key=lambda row: row["self_cpu_s"])
    assert hottest["line"] == line_of("in folded")
    rows = annotate(recorded, "folded", "--disasm")
    assert {row["outermost"] for row in rows} == {"work"}
    assert max(rows, key=lambda row: row["self_cpu_s"])["innermost"] == "folded"
    assert len(rows) < len(annotate(recorded, "work", "--disasm"))
    assert "Inlined in work" in prose(recorded("annotate", "folded", "--disasm"))


def test_text(recorded):
    source = recorded("annotate", "work").stdout
    assert re.search(rf"^ *\d+\.\d% +0\.\d+ +0\.\d+ +{line_of('heavy')} +BURN\(60", source, re.M)
    assert "in folded (inlined)" in source
    hot, whole = (recorded("annotate", "work", "-d", *flag).stdout for flag in ((), ("--all",)))
    assert f"// my prog.c:{line_of('heavy')}  BURN(60 * MS);" in hot
    assert re.search(r"call +0x[0-9a-f]+ <called>", hot)
    assert re.search(r"\.\.\. \d+ instructions", hot) and "--all" in hot
    assert len(re.findall(r"^.{25} *[0-9a-f]+ [ >] \w", whole, re.M)) == len(
        objdump(recorded.folder / "moved", "work"))


def test_csv_has_the_rows_of_json(recorded):
    text = recorded("annotate", "work", "--disasm", "--format", "csv").stdout
    assert [(row["instruction"], float(row["total_cpu_s"]))
            for row in csv.DictReader(io.StringIO(text))] == [
        (row["instruction"], row["total_cpu_s"]) for row in annotate(recorded, "work", "--disasm")]


def test_a_long_function_with_crlf_latin1_tabs_and_escapes(sonde):
    text = quick(SOURCE).replace("    BURN(60 * MS); /* heavy */",
                                 "    /* cold */\n" * 60 + "\tBURN(60 * MS); /* caf\xe9 \x1b[2J */")
    record_text(sonde, text.replace("\n", "\r\n"), "-g")
    hottest = max(annotate(sonde, "work"), key=lambda row: row["self_cpu_s"])
    assert hottest["source"] == "\tBURN(60 * MS); /* caf\xe9 \x1b[2J */"
    assert hottest["line"] == line_of("heavy") + 60
    shown = sonde("annotate", "work").stdout
    assert "        BURN(60 * MS); /* caf\xe9 \\x1b[2J */\n" in shown and "\\r" not in shown
    assert shown.count("cold") < 10 and "void work(void)" in shown
    assert sonde("annotate", "work", "--all").stdout.count("cold") == 60


def test_an_ambiguous_name_shows_each_function(sonde, compiler):
    sonde.record(compiler("overloads.cpp"))
    text = prose(sonde("annotate", "step"))
    assert text.index("Function grid::step(double)") < text.index("Function grid::step(int)")
    assert "2 functions have this name" in text
    assert {row["full_name"] for row in annotate(sonde, "grid::step(int)")} == {"grid::step(int)"}


def test_without_stored_source_the_costs_remain(sonde):
    record_text(sonde, quick(SOURCE), "-g", record_flags=["--no-source"])
    for flags in (), ("--disasm",):
        assert re.search("is not stored in this result: .*--no-source",
                         prose(sonde("annotate", "work", *flags)))
        assert "not stored" in sonde("annotate", "work", *flags, "--format", "csv").stderr
        assert sum(row["total_cpu_s"] for row in annotate(sonde, "work", *flags)) > 0.05


def test_without_debug_information_the_code_remains(sonde):
    program = record_text(sonde, quick(SOURCE))
    text = prose(sonde("annotate", "work"))
    assert "build it with -g" in text and "--disasm shows" in text
    assert len(annotate(sonde, "work", "--disasm")) == len(objdump(program, "work"))


@pytest.mark.parametrize("arguments, status, words", [
    (["wrok"], 1, "did you mean 'work'"),
    (["none.sonde", "work"], 1, "No such file"),
    (["moved", "work"], 1, "not a sonde result"),
    ([], 2, "name a function"),
    (["run.sonde"], 2, "name a function"),
    (["a", "b", "c"], 2, "one function"),
    (["work", "--format", "xml"], 2, "xml"),
])
def test_mistakes_are_named(recorded, arguments, status, words):
    done = recorded("annotate", *arguments, status=status)
    assert words in done.stderr and done.stdout == ""
