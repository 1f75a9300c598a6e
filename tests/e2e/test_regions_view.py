"""Regions under sonde record: their view, the filter, the first screen and the SQL views."""

import csv
import io
import sqlite3
from contextlib import closing

import pytest

from harness import BUILD, ROOT, Sonde
from profiles import Profile


@pytest.fixture(scope="module")
def program(compiler):
    return compiler("recorded_regions.c", f"-I{ROOT}/include", f"-L{BUILD}/lib", "-lsonde",
                    f"-Wl,-rpath,{BUILD}/lib")


@pytest.fixture(scope="module")
def threaded(program, tmp_path_factory):
    sonde = Sonde(tmp_path_factory.mktemp("threaded"))
    sonde.record(program, "threads")
    return sonde


def regions(sonde, *flags):
    return {"/".join(row["path"]): row for row in sonde.view("regions", *flags)["rows"]}


def test_threads_merge_by_path(threaded):
    rows = regions(threaded)
    assert {path: (row["calls"], row["threads"]) for path, row in rows.items()} == {
        "setup": (1, 1), "join": (1, 1), "work": (3, 3), "work/solve": (12, 3)}
    work, solve = rows["work"], rows["work/solve"]
    assert work["self_wall_s"] == pytest.approx(work["total_wall_s"] - solve["total_wall_s"])
    assert solve["min_wall_s"] >= 0.0149 and solve["max_wall_s"] >= 0.0449
    assert 0.179 <= solve["thread_max_wall_s"] <= threaded.view()["summary"]["wall_s"]
    assert solve["total_wall_s"] >= solve["thread_max_wall_s"] + 2 * solve["thread_min_wall_s"]
    alone = regions(threaded, "--thread", solve["slowest_tid"])
    assert set(alone) == {"work", "work/solve"}
    assert alone["work/solve"]["total_wall_s"] == solve["thread_max_wall_s"]


def test_text_tells_sums_from_elapsed_time(threaded):
    text = threaded("report", "--view", "regions").stdout
    assert "Thread-s" in text and "Slowest s" in text and "Wall s" not in text
    text = threaded("report", "--view", "regions", "--region", "setup").stdout
    assert "Wall s" in text and "Thread-s" not in text
    screen = threaded("report", "--view", "summary").stdout.splitlines()
    assert any(line.endswith(" solve") for line in screen)
    # Findings, which a busy machine may bring, add to the usual 25 lines.
    assert len(screen) <= 36 and max(map(len, screen)) <= 80


@pytest.mark.accuracy
def test_samples_fall_in_their_regions(threaded):
    rows = regions(threaded)
    error = Profile(threaded).stretch_error
    assert rows["work"]["total_cpu_s"] == pytest.approx(0.36, abs=error(3))
    assert rows["setup"]["total_cpu_s"] == pytest.approx(0.1, abs=error(1))
    assert rows["join"]["total_cpu_s"] < error(1)


@pytest.mark.parametrize("name", ["work", "solve", "work/solve", "/work/solve"])
def test_the_filter_keeps_what_ran_inside(threaded, name):
    report = threaded.view("functions", "--region", name)
    names = {row["name"] for row in report["rows"]}
    assert "in_solve" in names and "in_setup" not in names
    whole = regions(threaded)["work" if name == "work" else "work/solve"]
    assert report["summary"]["cpu_s"] == whole["total_cpu_s"]


def test_the_filter_elsewhere(threaded):
    assert "BURN" in threaded("annotate", "run.sonde", "in_solve", "--region", "solve").stdout
    assert len(threaded.view("threads", "--region", "solve")["rows"]) == 3
    for name in "slove", "work/slove", "/solve":
        assert "did you mean 'solve'" in threaded("report", "--region", name, status=1).stderr


def test_a_part_of_the_run_has_no_timer_figures(threaded):
    rows = regions(threaded, "--function", "in_setup")
    assert list(rows) == ["setup"]
    assert rows["setup"]["total_wall_s"] is None and rows["setup"]["total_cpu_s"] > 0


def test_sql_agrees_with_the_view(threaded):
    rows = regions(threaded)
    with closing(sqlite3.connect(threaded.folder / "run.sonde")) as db:
        db.row_factory = sqlite3.Row
        found = db.execute("SELECT * FROM regions JOIN region_paths ON region_id = id").fetchall()
        calls = db.execute("SELECT calls FROM region_threads WHERE name = 'solve'").fetchall()
    assert [row["calls"] for row in calls] == [4, 4, 4]
    assert {row["path"] for row in found} == set(rows)
    for row in found:
        for key in set(row.keys()) - {"id", "parent_id", "region_id", "path"}:
            assert row[key] == pytest.approx(rows[row["path"]][key], abs=1e-9), key


def test_a_child_counts_only_its_own_calls(sonde, program):
    sonde.record(program, "fork")
    calls = [regions(sonde, "--process", row["pid"])["outer/step"]["calls"]
             for row in sonde.view("processes")["rows"] if row["pid"]]
    assert sorted(calls) == [2, 5]
    assert regions(sonde)["outer/step"]["calls"] == 7


@pytest.mark.parametrize("how", ["kill", "exit", "exec"])
def test_open_regions_are_timed_and_marked(sonde, program, how):
    sonde.record(program, how, status=None)
    rows, summary = regions(sonde), sonde.view()["summary"]
    assert {path: (row["calls"], row["open_calls"]) for path, row in rows.items()} == {
        "outer": (1, 1), "outer/step": (3, 0), "outer/stuck": (1, 1)}
    stuck = rows["outer/stuck"]
    assert 0.199 <= stuck["total_wall_s"] <= summary["wall_s"] - (0.3 if how == "exec" else 0)
    assert stuck["mean_wall_s"] is None
    assert "open_regions" in [note["kind"] for note in summary["notes"]]
    lines = sonde("report", "--view", "regions").stdout.splitlines()
    if summary["attributed_cpu_s"] < 0.8 * summary["cpu_s"]:
        assert any("CPU s may be too low" in line for line in lines)
    assert any(line.split()[-1:] == ["open"] and "stuck" in line for line in lines)


def test_slips_become_notes(sonde, program):
    sonde.record(program, "slips")
    rows = regions(sonde)
    forgotten = rows["outer/forgotten"]
    assert (forgotten["calls"], forgotten["unended_calls"], forgotten["open_calls"]) == (2, 2, 0)
    assert 0.0199 <= forgotten["total_wall_s"] <= rows["outer"]["total_wall_s"]
    text = sonde("report").stdout
    assert text.count("'forgotten'") == 1 and "stray\\x1b[2J" in text


def test_awkward_names_stay_text(sonde, program):
    names = ['say "hi", it\'s', "two\nlines", "\033[31mred", "=SUM(A1)", "a/b", "café", "x" * 5000]
    sonde.record(program, "names", *names)
    assert set(regions(sonde)) == set(names)
    text = sonde("report", "--view", "regions").stdout
    assert "two\\nlines" in text and "\033" not in text
    table = sonde("report", "--view", "regions", "--format", "csv").stdout
    assert {row["name"] for row in csv.DictReader(io.StringIO(table))} == {
        names[0], "two\\nlines", "\\x1b[31mred", "'=SUM(A1)", *names[4:]}
    for name in names:
        assert list(regions(sonde, "--region", name)) == [name]


def test_a_deep_tree_stays_short(sonde, program):
    sonde.record(program, "deep")
    lines = sonde("report", "--view", "regions").stdout.splitlines()
    assert any(line.startswith("49,960 more rows") for line in lines)
    assert max(len(line) for line in lines if "level" in line) <= 80


def test_a_program_without_regions(sonde):
    sonde.record("true")
    assert "timed no regions" in sonde("report", "--view", "regions").stdout
    assert "timed none" in sonde("report", "--region", "x", status=1).stderr
