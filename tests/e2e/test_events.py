"""sonde events, sonde record -e, and the counts in a result."""

import csv
import io
import json
import signal
import sqlite3
from contextlib import closing

import pytest

from harness import HASTY, package_flags

SLACK = 60  # faults of a thread's stack and of sonde's own pages


@pytest.fixture(scope="module")
def program(compiler):
    return compiler("counted.c", *package_flags("sonde-sde"), package="sonde")


def counters(sonde, *flags):
    return {row["event"]: row for row in sonde.view("counters", *flags)["rows"]}


def regions(sonde):
    return {"/".join(row["path"]): row for row in sonde.view("regions")["rows"]}


def listed(sonde, *words):
    rows = json.loads(sonde("events", "--format", "json", *words).stdout)["rows"]
    return {row["name"]: row for row in rows}


def query(sonde, sql):
    with closing(sqlite3.connect(sonde.folder / "run.sonde")) as database:
        return database.execute(sql).fetchall()


def test_listing_agrees_with_record(user):
    events = listed(user)
    assert events["page-faults"]["source"] == "kernel"
    assert all(bool(row["reason"]) != row["available"] for row in events.values())
    text = user("events").stdout
    assert all(name in text for name in events)
    assert len(list(csv.DictReader(io.StringIO(user("events", "--format", "csv").stdout)))) == (
        len(events))
    missing = [row for row in events.values() if not row["available"]]
    for row in missing[:1] + missing[-1:]:
        done = user.record("touch", "ran", flags=["-e", row["name"]], status=125)
        assert row["name"] in done.stderr and row["reason"] in done.stderr
    assert not (user.folder / "ran").exists()
    names = [name for name, row in events.items() if row["source"] in ("kernel", "estimate")]
    user.record("true", flags=["-e", ",".join(names)])
    assert {name: (row["source"], row["incomplete"]) for name, row in counters(user).items()} == {
        name: (events[name]["source"], False) for name in names}


def test_patterns(sonde):
    assert set(listed(sonde, "M*R-FAULTS")) == {"minor-faults", "major-faults"}
    assert set(listed(sonde, "papi_tot_ins")) == {"instructions"}
    assert "'page-faults'" in sonde("events", "page-fualts", status=1).stderr


@pytest.mark.parametrize("events, words", [
    ("page-fualts", ["page-fualts", "page-faults"]), (" , ", ["no event"]),
    ("x" * 300, ["too long"])])
def test_bad_events_are_refused_before_the_start(sonde, events, words):
    done = sonde.record("touch", "ran", flags=["-e", events], status=125)
    assert all(word in done.stderr for word in words)
    assert list(sonde.folder.iterdir()) == []


def test_pages_touched_in_a_region(user, program):
    done = user.record(user.take(program), "regions",
                       flags=["-e", " Page-Faults , faults", "-e", "resident-memory"])
    assert "page-faults" in done.stderr
    rows = regions(user)
    assert 1500 <= rows["outer/inner"]["page-faults"] <= 1500 + SLACK
    assert rows["outer/inner"]["page-faults"] <= rows["outer"]["page-faults"] <= 1500 + SLACK
    assert rows["outer/inner"]["resident-memory"] == pytest.approx(1500 * 4096, rel=0.2)
    assert rows["outer"]["incomplete_events"] == []
    assert user.view("regions")["sources"]["page-faults"] == "kernel"
    assert list(counters(user)) == ["page-faults", "resident-memory"]
    for name, path in ("outer", "outer"), ("inner", "outer/inner"):
        assert counters(user, "--region", name)["page-faults"]["value"] == rows[path]["page-faults"]
    assert counters(user, "--time", "0:100") == {}


def test_threads_and_children(sonde, program):
    sonde.record(program, "family", flags=["-e", "page-faults,peak-memory"])
    total = counters(sonde)["page-faults"]
    assert 14500 <= total["value"] <= 15500 and not total["incomplete"]
    threads = [row for row in sonde.view("threads")["rows"] if row["tid"]]
    assert sum(row["page-faults"] for row in threads) == total["value"]
    assert not any("peak-memory" in row for row in threads)
    asleep, = [row for row in threads if 3000 <= row["page-faults"] <= 3000 + SLACK]
    assert counters(sonde, "--thread", asleep["tid"])["page-faults"]["value"] == (
        asleep["page-faults"])
    peaks = [row["value"] for row in sonde.view("counters")["rows"] if row["scope"] == "process"]
    assert len(peaks) == 3 and 9000 * 4096 * 0.9 < peaks[0] < 2 * 9000 * 4096
    work = regions(sonde)["work"]
    assert 6000 <= work["page-faults"] <= 6000 + SLACK and work["peak-memory"] is None
    assert query(sonde, "SELECT value FROM counters ORDER BY event, process_id") == [
        (value,) for value in [total["value"], *peaks]]


def test_counts_outlive_a_kill(sonde, program):
    sonde.record(program, "killed", flags=["-e", "page-faults"], status=-signal.SIGKILL)
    total = counters(sonde)["page-faults"]
    assert total["value"] >= 1500 and total["incomplete"]
    rows = regions(sonde)
    assert rows["outer"]["page-faults"] >= 1500 and rows["outer"]["incomplete_events"] == []
    assert rows["cut"]["page-faults"] is None and rows["cut"]["incomplete_events"]


def test_published_events_need_no_option(sonde, program):
    sonde.record(program, "publish")
    rows = counters(sonde)
    expected = {"sde:::Solver::steps": 2**60 + 6, "sde:::Solver::residual": 0.125,
                "sde:::Solver::gone": 7, "sde:::Solver::answer": 42}
    assert {name: row["value"] for name, row in rows.items()} == expected
    assert dict(query(sonde, "SELECT event, value FROM counters")) == expected
    assert rows["sde:::Solver::steps"]["meaning"] == "steps taken"
    assert {(row["source"], row["incomplete"]) for row in rows.values()} == {("program", False)}


def test_published_events_in_regions_and_after_a_kill(sonde, program):
    done = sonde.record(program, "publish-killed", status=-signal.SIGKILL,
                        flags=["-e", "sde:::Solver::STEPS,sde:::Solver::residual,sde:::No::such"])
    assert "No library published 'sde:::No::such'" in " ".join(done.stderr.split())
    solve = regions(sonde)["solve"]
    assert "sde:::No::such" not in solve
    assert (solve["sde:::Solver::STEPS"], solve["sde:::Solver::residual"]) == (5, 0.125)
    assert {name: (row["value"], row["incomplete"]) for name, row in counters(sonde).items()} == {
        "sde:::Solver::STEPS": (2**60 + 6, True), "sde:::Solver::residual": (0.125, True),
        "sde:::No::such": (None, True), "sde:::Solver::gone": (7, False),
        "sde:::Solver::answer": (None, True)}


def test_a_tick_leaves_the_last_value_of_a_withdrawn_event_final(sonde, compiler):
    sonde.record(compiler("withdrawn.c", package="sonde-sde"))
    assert {name: (row["value"], row["incomplete"]) for name, row in counters(sonde).items()} == {
        "sde:::Solver::first": (1, False), "sde:::Mesh::second": (2, False),
        "sde:::Solver::slow": (42, False)}


def test_library_is_listed_through_its_hook(sonde, compiler):
    library = compiler("listing_hook.c", "-shared", "-fPIC", package="sonde-sde")
    assert {name: row["meaning"] for name, row in listed(sonde, "--library", library).items()} == {
        "sde:::Solver::steps": "steps taken"}
    assert "nothing.so" in sonde("events", "--library", "nothing.so", status=1).stderr
    assert "papi_sde_hook" in sonde("events", "--library", "libm.so.6", status=1).stderr


@pytest.mark.parametrize("source", ["live_threads.c", "closes_fds.c"])
def test_program_keeps_its_descriptors(sonde, compiler, source):
    if not listed(sonde)["cpu-migrations"]["available"]:
        pytest.skip("needs perf events")
    sonde.record(compiler(source, HASTY), flags=["-e", "cpu-migrations,page-faults"])
    rows = counters(sonde)
    assert not rows["page-faults"]["incomplete"]
    # Thousands of threads would lock more memory than sonde allows itself.
    if source == "closes_fds.c":
        assert not rows["cpu-migrations"]["incomplete"]
    elif rows["cpu-migrations"]["incomplete"]:
        assert "locked memory" in " ".join(sonde("report", "--view", "counters").stdout.split())
