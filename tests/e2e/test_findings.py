"""Each finding fires on its planted fault, and none on the healthy twins."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from pytest import approx

CPUS = sorted(os.sched_getaffinity(0))[:2]
PINNED = ["taskset", "-c", ",".join(map(str, CPUS))]
SCALAR, VECTOR = "-fno-tree-vectorize", "-O3"

pytestmark = [pytest.mark.accuracy, pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")]


def record(sonde, compiler, mode, flag=VECTOR):
    return sonde.record(compiler("findings.c", flag), mode, prefix=PINNED).stderr


@pytest.mark.parametrize("mode, kind, function, words", [
    ("sleep", "lock_across_sleep", "update_table", "holds the lock table_lock across usleep"),
    ("io", "lock_across_io", "update_table", "holds the lock table_lock across read"),
    ("contended", "contended_lock", "update_table", "while update_table holds it"),
    ("churn", "page_faults", "use_blocks", "most in fill"),
    ("uneven", "thread_imbalance", "worker", "2 threads of worker"),
    ("crowded", "oversubscription", None, "busy threads share 2"),
    ("loop", "scalar_loop", "scale", "is not vectorised"),
])
def test_a_planted_fault_is_found(sonde, compiler, mode, kind, function, words):
    screen = record(sonde, compiler, mode, SCALAR)
    view = sonde.view("findings")
    finding, = view["rows"]
    assert (finding["kind"], finding["function"]) == (kind, function)
    assert words in finding["text"]
    assert 0 < finding["saving_s"] <= view["summary"]["wall_s"]
    assert sonde.view("functions")["summary"]["findings"] == [finding]
    assert " ".join(screen.split()).startswith("Finding " + finding["text"])
    assert len(screen.splitlines()) <= 28 and max(map(len, screen.splitlines())) <= 80


@pytest.mark.parametrize("mode", ["unlocked_sleep", "allocate_once", "pool", "loop"])
def test_a_healthy_program_has_none(sonde, compiler, mode):
    assert "Finding" not in record(sonde, compiler, mode)


def test_other_peoples_load_is_no_finding(sonde, compiler):
    compiler("findings.c", VECTOR)
    spin = ["taskset", "-c", str(CPUS[0]), "timeout", "30", "sh", "-c", "while :; do :; done"]
    load = [subprocess.Popen(spin) for _ in range(3)]
    try:
        screen = record(sonde, compiler, "pool")
    finally:
        for process in load:
            process.terminate()
            process.wait()
    assert "Finding" not in screen and "waiting for a CPU" in " ".join(screen.split())


def test_idle_threads_and_joins_stay_off_the_first_screen(sonde, compiler):
    screen = record(sonde, compiler, "pool")
    assert re.search(r"plus\s+\S+\s+m?s\s+idle", screen) and "Blocked s" not in screen
    rows = {row["kind"]: row for row in sonde.view("waits")["rows"]}
    assert (rows["semaphore"]["waiters"], rows["semaphore"]["caller"]) == (8, "pool_thread")
    assert all(rows[kind]["idle_s"] == rows[kind]["blocked_s"] for kind in ("join", "semaphore"))


def test_the_views_of_wall_time_agree(sonde, compiler):
    record(sonde, compiler, "io")
    threads = sonde.view("threads")
    parts = "user_wall_s", "kernel_wall_s", "spinning_s", "blocked_s", "queued_s"
    for part in parts:
        assert threads["summary"][part] == approx(sum(row[part] or 0 for row in threads["rows"]))
    for metric, key in ("wall", "thread_wall_s"), ("blocked", "blocked_s"):
        tree = sonde.view("calltree", "--metric", metric)["rows"]
        assert sum(row[f"self_{metric}_s"] for row in tree) == (
            approx(threads["summary"][key], abs=0.02))
    reads = [row for row in sonde.view("io")["rows"] if row["kind"] == "read"]
    assert [(row["caller"], row["calls"], row["bytes"]) for row in reads] == [
        ("update_table", 40, 40)]
    with closing(sqlite3.connect(sonde.folder / "run.sonde")) as db:
        assert db.execute("SELECT caller, calls, bytes FROM io WHERE kind = 'read'").fetchall() == [
            ("update_table", 40, 40)]
        held_s, = db.execute("SELECT total(wall_s) FROM waits WHERE holder = 'update_table'"
                             ).fetchone()
    assert held_s == approx(sum(row["wall_s"] for row in sonde.view("waits")["rows"]
                                if row["holder"] == "update_table"))
    assert "cannot follow --time" in sonde("report", "--view", "waits", "--time", "0.1:").stdout
    assert "cannot follow --time" in sonde("report", "--view", "calltree", "--metric", "wall",
                                           "--time", "0.1:", status=1).stderr
    assert "needs --view calltree" in sonde("report", "--metric", "wall", status=2).stderr
