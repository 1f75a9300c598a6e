"""Each finding names its planted fault and bounds the remedy, and is gone once that is applied."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from pytest import approx

from harness import PROGRAMS, run
from profiles import without_functions

CPUS = sorted(os.sched_getaffinity(0))[:2]
PINNED = ["taskset", "-c", ",".join(map(str, CPUS))]
SOURCES = PROGRAMS / "findings"
PYTHON = "/usr/bin/python3"
# Threads that yield as they spin, as libomp's do, get no CPU time on a busy machine.
NO_YIELDING = {"KMP_USE_YIELD": "0"}

pytestmark = [pytest.mark.accuracy, pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")]


def record(sonde, compiler, mode, *words):
    return sonde.record(compiler("findings/threads.c"), mode, *words, prefix=PINNED).stderr


def findings_of(sonde, *command, prefix=PINNED, **environment):
    """Records the command, and checks that the screen and the summary agree with the view."""
    screen = sonde.record(*command, prefix=prefix, env={**os.environ, **environment}).stderr
    view = sonde.view("findings")
    assert view["summary"]["findings"] == view["rows"]
    for finding in view["rows"]:
        assert 0 <= finding["saving_s"] <= view["summary"]["wall_s"]
        assert finding["text"] in " ".join(screen.split())
    # The commands that it suggests are never cut.
    assert max(map(len, screen.split("\nNext ")[0].splitlines())) <= 80
    return view["rows"]


def line_of(source, comment):
    lines = (SOURCES / source).read_text().splitlines()
    number, = (i + 1 for i, line in enumerate(lines) if re.search(rf"/[*/] {comment}( |$)", line))
    return number


@contextmanager
def load(*cpus):
    spin = ["timeout", "30", "sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen(["taskset", "-c", str(cpu), *spin]) for cpu in cpus]
    try:
        yield
    finally:
        for loop in loops:
            loop.terminate()
            loop.wait()


# `saved_s` is what the remedy saves on two idle CPUs, from the program's own figures. Two threads
# that each hold a lock for 20 x 5 ms are through in 0.1 s once they need not take turns.
@pytest.mark.parametrize("mode, kind, function, comment, words, saved_s", [
    ("sleep", "lock_across_sleep", "update_table", "the lock's call",
     "holds the lock table_lock across usleep", 0.1),
    ("io", "lock_across_io", "update_table", "the lock's call",
     "holds the lock table_lock across read", 0),
    ("contended", "contended_lock", "update_table", "the lock's call",
     "while update_table holds it", 0.1),
    # Its threads meet at the lock only if both have a CPU.
    pytest.param("turns", "contended_lock", "update_table", "the lock's call", "lock table_lock",
                 0.1, marks=pytest.mark.alone),
    ("helper", "contended_lock", "update_table", "the helper's call", "lock table_lock", 0.1),
    ("helper_sleep", "lock_across_sleep", "update_table", "the helper's call", "across usleep",
     0.1),
    ("spin_lock", "contended_lock", "spin_on_table", "the spin lock's call", "a spin lock", 0.2),
    ("uneven", "thread_imbalance", "worker", None, "2 threads of worker", 0.14),
    ("serial", "serial_part", "prepare", "the serial call", "computes alone", 0.125),
    ("serial_pool", "serial_part", "prepare", "the serial call", "computes alone", 0.12),
])
def test_a_fault_of_threads_is_found(sonde, compiler, mode, kind, function, comment, words,
                                     saved_s):
    program = compiler("findings/threads.c")
    finding, = findings_of(sonde, program, mode)
    assert (finding["kind"], finding["function"]) == (kind, function)
    assert not comment or finding["line"] == line_of("threads.c", comment)
    assert words in finding["text"] and "enter_table" not in finding["text"]
    assert finding["saving_s"] >= saved_s - 0.005  # one thread starts before the other
    if mode not in ("turns", "helper", "helper_sleep"):  # these vary the others
        assert len(sonde("report", "--view", "summary").stdout.splitlines()) <= 28
        assert findings_of(sonde, program, mode, "fixed") == []


@pytest.mark.parametrize("mode, kind", [("io", "lock_across_io"), ("uneven", "thread_imbalance"),
                                        ("contended", "contended_lock"), ("pool", None)])
def test_other_peoples_load_changes_no_finding(sonde, compiler, mode, kind):
    program = compiler("findings/threads.c")
    with load(CPUS[0], CPUS[0], CPUS[1]):
        findings = findings_of(sonde, program, mode)
    assert [finding["kind"] for finding in findings] == [kind] * bool(kind)


@pytest.mark.parametrize("mode, threads, each_s", [("crowded", 8, 0.04), ("brief", 200, 0.005)])
def test_the_bound_for_a_crowd_is_that_of_a_cpu_for_each(sonde, compiler, mode, threads, each_s):
    finding, = findings_of(sonde, compiler("findings/threads.c"), mode,
                           prefix=["taskset", "-c", str(CPUS[0])])
    assert finding["kind"] == "oversubscription" and "busy threads share 1" in finding["text"]
    assert finding["saving_s"] >= (threads - 1) * each_s - 0.005


@pytest.mark.parametrize("source, flags, function", [
    ("guard.cpp", ["-O0"], "update_table"), ("guard.cpp", ["-O2"], "update_table"),
    ("guard.rs", [], "guard::update_table"), ("guard.rs", ["-O"], "guard::update_table")])
def test_a_lock_of_a_language_is_named_at_the_users_line(sonde, compiler, source, flags, function):
    if source.endswith(".rs"):
        program = sonde.folder / "guard"
        run(["rustc", "-g", *flags, SOURCES / source, "-o", program])
    else:
        program = compiler(f"findings/{source}", *flags)
    finding, = findings_of(sonde, program)
    place = function, line_of(source, "the guard")
    assert (finding["kind"], finding["function"], finding["line"]) == ("lock_across_sleep", *place)
    assert place in [(row["caller"], row["line"]) for row in sonde.view("waits")["rows"]]


@pytest.mark.parametrize("mode", ["idles", "works"])
def test_a_start_gate_is_contention_only_if_it_holds_up_work(sonde, compiler, mode):
    kinds = [finding["kind"] for finding in findings_of(sonde, compiler("findings/gate.c"), mode)]
    assert ("contended_lock" in kinds) == (mode == "works")


def test_pythons_own_lock_is_named(sonde):
    finding, = findings_of(sonde, PYTHON, SOURCES / "interpreter.py", "threads")
    assert finding["kind"] == "contended_lock" and "(GIL)" in finding["text"]
    assert findings_of(sonde, PYTHON, SOURCES / "interpreter.py", "threads", "fixed") == []


def test_a_lock_in_python_is_told_from_a_queue(sonde):
    finding, = findings_of(sonde, PYTHON, SOURCES / "interpreter.py", "lock")
    assert finding["kind"] == "contended_lock" and "threading.Lock" in finding["text"]
    assert findings_of(sonde, PYTHON, SOURCES / "interpreter.py", "queue") == []


def test_page_faults_name_the_function_with_the_most_on_all_its_lines(sonde, compiler):
    program = compiler("findings/memory.c")
    finding, = findings_of(sonde, program, "churn")
    assert (finding["kind"], finding["function"]) == ("page_faults", "use_blocks")
    assert finding["line"] == line_of("memory.c", "the release")
    assert "most in fill (" in finding["text"]
    faulting_s = sonde.view()["summary"]["cpu_s"]
    assert findings_of(sonde, program, "churn", "fixed") == []
    assert finding["saving_s"] >= faulting_s - sonde.view()["summary"]["cpu_s"]


@pytest.mark.parametrize("mode", ["once", "children"])
def test_memory_that_each_process_touches_once_is_no_finding(sonde, compiler, mode):
    assert findings_of(sonde, compiler("findings/memory.c"), mode) == []


def test_a_scalar_loop_is_found(sonde, compiler):
    finding, = findings_of(sonde, compiler("findings/memory.c", "-fno-tree-vectorize"), "loop")
    assert (finding["kind"], finding["function"]) == ("scalar_loop", "scale")
    assert findings_of(sonde, compiler("findings/memory.c", "-O3"), "loop") == []


@pytest.fixture(params=["gcc", "clang"])
def openmp(request, compiler):
    return compiler("findings/openmp.c", "-fopenmp", driver=request.param)


@pytest.mark.parametrize("mode, kind, comment, saved_s", [
    ("critical", "contended_lock", "the critical section", 0.15),
    ("lock", "contended_lock", "the lock's call", 0.15),
    ("serial", "serial_part", "the serial call", 0.12),
    ("uneven", "openmp_imbalance", "the directive", 0.12)])
def test_a_fault_of_openmp_is_found(sonde, openmp, mode, kind, comment, saved_s):
    finding, = findings_of(sonde, openmp, mode)
    assert (finding["kind"], finding["line"]) == (kind, line_of("openmp.c", comment))
    assert finding["saving_s"] >= saved_s - 0.005
    assert not [row for row in sonde.view()["rows"]
                if "omp" in row["object"].replace("openmp", "") and row["self_percent"] > 10]
    assert findings_of(sonde, openmp, mode, "fixed") == []


def test_a_critical_section_is_named_whether_its_waiters_spin_or_sleep(sonde, openmp):
    for policy in "passive", "active":
        finding, = findings_of(sonde, openmp, "critical", OMP_WAIT_POLICY=policy, **NO_YIELDING)
        assert "an OpenMP critical section" in finding["text"]
    assert "[spinning: OpenMP lock]" in [row["name"] for row in sonde.view()["rows"][:3]]


def test_waiting_for_tasks_is_no_finding(sonde, openmp):
    assert findings_of(sonde, openmp, "tasks") == []


def test_openmps_idle_threads_are_shown_spinning(sonde, openmp):
    finding, = findings_of(sonde, openmp, "idle", OMP_WAIT_POLICY="active", **NO_YIELDING)
    assert finding["kind"] == "spinning" and "OMP_WAIT_POLICY=passive" in finding["text"]
    assert sonde.view()["rows"][0]["name"] == "[spinning: OpenMP idle]"
    threads = sonde.view("threads")["rows"]
    assert threads[0]["tid"] == threads[0]["pid"]
    assert findings_of(sonde, openmp, "idle", OMP_WAIT_POLICY="passive") == []


@pytest.mark.alone  # a thread that yields gets no CPU time beside others
def test_openblass_idle_workers_are_shown_spinning(sonde):
    findings = findings_of(sonde, PYTHON, SOURCES / "blas.py", OPENBLAS_NUM_THREADS="2")
    view = sonde.view()
    own_s = {row["name"]: row["self_cpu_s"] for row in view["rows"]}
    assert not [name for name in own_s if "sched_yield" in name]
    # Its workers yield, so beside other work they get next to no CPU time to spin in.
    if findings or view["summary"]["queued_s"] < 0.1 * view["summary"]["cpu_s"]:
        finding, = findings
        assert finding["kind"] == "spinning" and "OPENBLAS_THREAD_TIMEOUT=4" in finding["text"]
        assert view["summary"]["spinning_s"] >= own_s["[spinning: OpenBLAS idle]"] * 0.99
    else:
        assert view["summary"]["spinning_s"] < 0.3 * view["summary"]["cpu_s"]
    assert findings_of(sonde, PYTHON, SOURCES / "blas.py", OPENBLAS_NUM_THREADS="2",
                       OPENBLAS_THREAD_TIMEOUT="4") == []


def test_the_stub_of_sched_yield_is_spinning_too(sonde, compiler):
    finding, = findings_of(sonde, compiler("findings/yield_stub.c", "-fno-pic", "-no-pie",
                                           "-fcf-protection=none", "-Wl,-z,lazy"))
    assert (finding["kind"], finding["function"]) == ("spinning", "await_signal")
    names = [row["name"] for row in sonde.view()["rows"]]
    assert names[0] == "[spinning: sched_yield]" and "sched_yield@plt" not in names


def test_a_loop_that_pauses_is_spinning_in_its_own_function(sonde, compiler):
    finding, = findings_of(sonde, compiler("findings/threads.c"), "pause")
    assert (finding["kind"], finding["function"]) == ("spinning", "await_flag")
    view = sonde.view()
    assert view["rows"][0]["name"] == "await_flag" and view["summary"]["spinning_s"] > 0.2


def test_idle_threads_and_joins_lead_no_view(sonde, compiler):
    screen = record(sonde, compiler, "pool")
    assert re.search(r"plus\s+\S+\s+m?s\s+idle", screen) and "Blocked s" not in screen
    rows = {row["kind"]: row for row in sonde.view("waits")["rows"]}
    assert (rows["semaphore"]["waiters"], rows["semaphore"]["caller"]) == (8, "pool_thread")
    assert all(rows[kind]["idle_s"] == rows[kind]["blocked_s"] for kind in ("join", "semaphore"))
    tree = {row["name"]: row for row in sonde.view("calltree", "--metric", "wall")["rows"]}
    assert tree["worker"]["id"] < tree["pool_thread"]["id"]
    assert tree["pool_thread"]["total_idle_s"] == rows["semaphore"]["idle_s"]


def test_a_server_that_mostly_waits_leads_its_own_waits(sonde, compiler):
    screen = record(sonde, compiler, "server")
    assert "pool_thread" not in without_functions(screen)
    assert "serve" in screen.split("Blocked s")[1]
    waits = sonde.view("waits")["rows"]
    assert (waits[0]["caller"], waits[0]["idle_s"]) == ("serve", 0)
    names = [row["name"] for row in sonde.view("calltree", "--metric", "blocked")["rows"]]
    assert names.index("serve") < names.index("pool_thread")


def test_a_sleep_after_the_work_is_not_idle(sonde, compiler):
    sonde.record("sh", "-c", f"{compiler('findings/threads.c')} uneven; sleep 0.1; true")
    wait = sonde.view("waits")["rows"][0]
    assert (wait["kind"], wait["idle_s"]) == ("sleep", 0)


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
        ("use_table", 40, 40)]
    with closing(sqlite3.connect(sonde.folder / "run.sonde")) as db:
        assert db.execute("SELECT caller, calls, bytes FROM io WHERE kind = 'read'").fetchall() == [
            ("use_table", 40, 40)]
        held_s, = db.execute("SELECT total(wall_s) FROM waits WHERE holder = 'update_table'"
                             ).fetchone()
    assert held_s == approx(sum(row["wall_s"] for row in sonde.view("waits")["rows"]
                                if row["holder"] == "update_table"))
    assert "cannot follow --time" in sonde("report", "--view", "waits", "--time", "0.1:").stdout
    assert "cannot follow --time" in sonde("report", "--view", "calltree", "--metric", "wall",
                                           "--time", "0.1:", status=1).stderr
    assert "needs --view calltree" in sonde("report", "--metric", "wall", status=2).stderr
