"""sonde report on a real recording, read back by Python's json and csv."""

import csv
import fcntl
import io
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import termios

import pytest

from harness import PROGRAMS, Sonde, run
from profiles import Profile

VIEWS = ["functions", "lines", "calltree", "callers", "threads", "processes", "objects"]
SOURCES = {"hardware", "kernel", "exact", "program", "sampled", "timed", "estimate", "perturbed"}
# Symbol: its new name, and that name in JSON and in CSV.
AWKWARD = {
    "shared": (b'=SUM(A1,"x")', '=SUM(A1,"x")', "'=SUM(A1,\"x\")"),
    "holder": (b"\x1b[2Jtwo\nlines\\", "\x1b[2Jtwo\nlines\\", "\\x1b[2Jtwo\\nlines\\"),
    "in_child": (b"caf\xe9 \x9b\xe2\x80\xae", "caf\xe9 \x9b\u202e", "caf\xe9 \\x9b\\u202e"),
}


def record(program, tmp_path_factory):
    sonde = Sonde(tmp_path_factory.mktemp("report"))
    sonde.first_screen = sonde.record(program).stderr
    return sonde


@pytest.fixture(scope="module")
def subject(compiler, tmp_path_factory):
    return record(compiler("report_subject.c"), tmp_path_factory)


@pytest.fixture(scope="module")
def awkward(compiler, tmp_path_factory):
    program = tmp_path_factory.mktemp("awkward") / "@odd\a name"
    renames = [f"--redefine-sym={old}={os.fsdecode(new[0])}" for old, new in AWKWARD.items()]
    run(["objcopy", "--strip-debug", *renames, compiler("report_subject.c"), program])
    return record(program, tmp_path_factory)


def by_name(view):
    return {row["name"]: row for row in view["rows"]}


def csv_rows(sonde, view):
    text = sonde("report", "--view", view, "--format", "csv").stdout
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def on_terminal(sonde, *arguments, columns=80, **variables):
    """What `sonde report` prints on a terminal."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    with subprocess.Popen([sonde.path, "report", *arguments], cwd=sonde.folder, stdout=theirs,
                          env=environment) as process:
        os.close(theirs)
        printed = b""
        try:
            while more := os.read(ours, 65536):
                printed += more
        except OSError:  # how a closed terminal ends
            pass
    os.close(ours)
    assert process.returncode == 0
    return printed.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("name", VIEWS)
def test_json_keeps_the_contract(subject, name):
    view = subject.view(name)
    assert list(view) == ["schema", "view", "sources", "summary", "rows"]
    assert (view["schema"], view["view"]) == (1, name)
    assert set(view["sources"].values()) <= SOURCES
    assert view["rows"]
    for row in view["rows"]:
        assert set(row) - {"id", "parent", "depth"} == set(view["sources"])
    summary = view["summary"]
    assert (summary["processes"], summary["threads"], summary["dropped"]) == (2, 4, {})
    assert summary["triggers"] and set(summary["triggers"]) <= {"perf", "timer"}
    assert summary["wall_s"] > 0.3 and summary["asked_hz"] > 0
    assert 0 < summary["attributed_cpu_s"] <= summary["cpu_s"]
    assert summary["achieved_hz"] == pytest.approx(summary["samples"] / summary["cpu_s"], abs=0.01)


@pytest.mark.parametrize("name", VIEWS)
def test_csv_says_what_json_says(subject, name):
    for line, row in zip(csv_rows(subject, name), subject.view(name)["rows"], strict=True):
        assert list(line) == list(row)
        for key, value in row.items():
            if isinstance(value, (int, float)):
                assert json.loads(line[key]) == value
            else:
                assert line[key] == ("/".join(value) if isinstance(value, list) else value or "")


@pytest.mark.parametrize("name", ["functions", "lines", "calltree", "objects"])
def test_rows_add_up_to_the_kernels_account(subject, name):
    view = subject.view(name)
    assert sum(row["self_cpu_s"] for row in view["rows"]) == pytest.approx(view["summary"]["cpu_s"])


@pytest.mark.accuracy
def test_callers_share_a_functions_time(subject):
    function, *others = subject.view("callers", "--function", "shared")["rows"]
    callers = {row["name"]: row["total_cpu_s"] for row in others if row["relation"] == "caller"}
    assert list(callers) == ["right", "left"]
    error_s = Profile(subject).stretch_error(1)
    assert callers == pytest.approx({"right": 0.2, "left": 0.1}, abs=error_s)
    assert sum(callers.values()) == pytest.approx(function["total_cpu_s"])


def test_a_tree_lists_parents_first_and_can_start_at_a_function(subject):
    rows = subject.view("calltree")["rows"]
    assert [row["id"] for row in rows] == list(range(len(rows)))
    callers = [rows[row["parent"]]["name"] for row in rows if row["name"] == "shared"]
    assert sorted(callers) == ["left", "right"]
    rooted = subject.view("calltree", "--function", "holder")["rows"]
    assert [(row["name"], row["depth"]) for row in rooted[:2]] == [("holder", 0), ("inlined", 1)]


def test_inlined_code_has_its_own_name_and_line_unless_asked(subject):
    source = (PROGRAMS / "report_subject.c").read_text().splitlines()
    lines = [row for row in subject.view("lines")["rows"] if row["name"] == "inlined"]
    assert "BURN(60 * MS)" in source[lines[0]["line"] - 1]
    apart, joined = by_name(subject.view()), by_name(subject.view("functions", "--no-inline"))
    assert "inlined" not in joined
    assert joined["holder"]["self_cpu_s"] >= apart["inlined"]["self_cpu_s"] > 0


def test_threads_are_chosen_by_id_name_or_pattern(subject):
    threads = by_name(subject.view("threads"))
    left = subject.view("functions", "--thread", threads["worker-left"]["tid"])
    assert "left" in by_name(left) and "right" not in by_name(left)
    assert left["summary"]["cpu_s"] == threads["worker-left"]["cpu_s"]
    for flags in (["--thread", "worker*"], ["--thread", "worker-left,worker-right"],
                  ["--thread", "worker-left", "--thread", "worker-right"]):
        assert list(by_name(subject.view("threads", *flags))) == ["worker-right", "worker-left"]


def test_a_process_and_a_time_can_be_chosen(subject):
    parent, child = subject.view("processes", "--sort", "start_s")["rows"][:2]
    assert child["parent_pid"] == parent["pid"]
    assert subject.view("functions", "--process", child["pid"])["rows"][0]["name"] == "in_child"
    before = subject.view("functions", "--time", f":{child['start_s']}")
    after = subject.view("functions", "--time", f"{child['start_s'] * 1000}ms:")
    assert "shared" in by_name(before) and "in_child" not in by_name(before)
    assert "in_child" in by_name(after) and after["rows"][0]["name"] == "in_child"
    for key in ("samples", "cpu_s", "wall_s"):
        whole = subject.view()["summary"][key]
        assert before["summary"][key] + after["summary"][key] == pytest.approx(whole)
    assert subject.view("functions", "--time", "1h:")["rows"] == []


def test_sort_and_limit(subject):
    rows = subject.view()["rows"]
    assert subject.view("functions", "--limit", "2")["rows"] == rows[:2]
    names = [row["name"] for row in subject.view("functions", "--sort", "name")["rows"]]
    assert names == sorted(row["name"] for row in rows)
    totals = [row["total_cpu_s"] for row in subject.view("functions", "--sort", "total")["rows"]]
    assert totals == sorted(totals, reverse=True)
    assert f"{len(rows) - 2} more rows" in subject("report", "--limit", "2").stdout


def test_the_first_screen_fits_and_its_commands_work(subject):
    screen = subject.first_screen
    assert screen == subject("report", "run.sonde", "--view", "summary").stdout
    assert len(screen.splitlines()) <= 30 and max(map(len, screen.splitlines())) <= 80
    assert re.search(r"shared +report_subject\.c:\d+", screen)
    assert "run.sonde (holds source and machine code)" in screen
    commands = re.findall(r"^(?:Next)? +sonde (.*)", screen, re.MULTILINE)
    assert len(commands) == 3
    for command in commands:
        assert subject(*command.split()).stdout


def test_colour_is_for_terminals_that_want_it(subject):
    assert "\x1b[" in on_terminal(subject)
    assert "\x1b" not in subject("report").stdout + subject.first_screen
    assert "\x1b" not in on_terminal(subject, NO_COLOR="1") + on_terminal(subject, TERM="dumb")
    assert re.sub("\x1b.*?m", "", on_terminal(subject)) == on_terminal(subject, NO_COLOR="1")


@pytest.mark.parametrize("name", VIEWS)
def test_text_fits_a_terminal(subject, name):
    assert max(map(len, on_terminal(subject, "--view", name, NO_COLOR="1").splitlines())) <= 80


def test_names_arrive_as_plain_text(awkward):
    assert {names[1] for names in AWKWARD.values()} <= set(by_name(awkward.view()))
    rows = {row["name"]: row for row in csv_rows(awkward, "functions")}
    for names in AWKWARD.values():
        assert rows[names[2]]["object"] == "'@odd\\x07 name"
    outputs = [awkward("report", "--view", view, "--format", form).stdout
               for view in VIEWS for form in ("text", "json", "csv")]
    for text in [awkward.first_screen, *outputs]:
        assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("flags, status, words", [
    (["--function", "shraed"], 1, "did you mean 'shared'?"),
    (["--thread", "worker-lfet"], 1, "did you mean 'worker-left'"),
    (["--process", "0"], 1, "no process matches '0'"),
    (["--sort", "speed"], 2, "self_cpu_s"),
])
def test_what_the_result_lacks_is_named(subject, flags, status, words):
    done = subject("report", *flags, status=status)
    assert words in done.stderr and not done.stdout


def test_the_newest_result_is_the_default(subject, awkward, sonde):
    for age, (name, source) in enumerate([("a new.sonde", subject), ("z.sonde", awkward)]):
        os.utime(shutil.copy(source.folder / "run.sonde", sonde.folder / name), (0, 1000 - age))
    assert sonde("report").stdout == subject("report").stdout


def test_a_full_disk_is_reported(subject):
    done = subject("report", prefix=["sh", "-c", '"$@" >/dev/full', "sh"], status=1)
    assert "cannot write the output" in done.stderr
