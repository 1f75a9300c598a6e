"""Records programs whose waits are known, and checks that their calls behave as they do bare."""

import re
import signal
import sqlite3
from contextlib import closing

import pytest

from harness import run

PARTS = ("user_wall_s", "kernel_wall_s", "spinning_s", "blocked_s", "queued_s")
FORTIFIED = ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64", "-w")


def rows_of(sonde, view):
    return sonde.view(view)["rows"]


def longest_by_caller(sonde):
    rows = sorted(rows_of(sonde, "waits"), key=lambda row: row["wall_s"])
    return {row["caller"]: row for row in rows}


def moved(sonde, kind, name, key="bytes"):
    return sum(row[key] for row in rows_of(sonde, "io")
               if row["kind"] == kind and row["path"] == str(sonde.folder / name))


def query(sonde, sql):
    with closing(sqlite3.connect(sonde.folder / "run.sonde")) as result:
        return result.execute(sql).fetchall()


def check_lives(sonde):
    threads = rows_of(sonde, "threads")
    for thread in threads:
        if thread["tid"] is not None:
            assert sum(thread[part] for part in PARTS) == pytest.approx(thread["wall_s"], abs=1e-5)
    blocked_s = sum(row["blocked_s"] for row in rows_of(sonde, "waits"))
    assert blocked_s == pytest.approx(sum(thread["blocked_s"] or 0 for thread in threads))
    return threads


@pytest.mark.accuracy
def test_lock_is_named_with_its_holder(sonde, compiler):
    sonde.record(compiler("lock_wait.c"))
    waits = longest_by_caller(sonde)
    lock = waits["wait_for_lock"]
    assert (lock["kind"], lock["target"], lock["holder"], lock["calls"]) == (
        "mutex", "lock", "main", 1)
    assert lock["blocked_s"] == pytest.approx(0.6, abs=0.05)
    assert waits["wait_in_sleep"]["blocked_s"] == pytest.approx(0.4, abs=0.05)
    check_lives(sonde)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["plain", "fortified"])
def test_every_kind_of_wait(sonde, compiler, flags):
    printed = sonde.record(compiler("waits/kinds.c", *flags), "every_kind").stdout
    lasted = {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}
    lasted["[blocked elsewhere]"] = lasted["in_unwrapped"]
    queued_s = max(thread["queued_s"] for thread in check_lives(sonde)
                   if thread["tid"] != thread["pid"])
    waits = longest_by_caller(sonde)
    # That row is a sum, and each thread also blocks a little as it starts.
    [[waits["[blocked elsewhere]"]["blocked_s"]]] = query(
        sonde, "select max(blocked_ns) / 1e9 from stored_waits where call = ''")
    for caller, (kind, on, holder) in {
        "in_mutex": ("mutex", "mutex", "take_all"),
        "in_c11_mutex": ("mutex", "0x[0-9a-f]+", "take_all"),
        "in_reader": ("rwlock", r"table\+0x8", "take_all"),
        "in_condition": ("condition", "condition", None),
        "in_barrier": ("barrier", "barrier", None),
        "in_semaphore": ("semaphore", "semaphore", None),
        "in_futex": ("futex", "word", None),
        "in_sleep": ("sleep", "", None),
        "in_join": ("join", "", None),
        "in_poll": ("poll", "", None),
        "in_select": ("poll", "", None),
        "in_epoll": ("poll", "", None),
        "in_child": ("child", "", None),
        "in_signal": ("signal", "", None),
        "in_read": ("read", "pipe", None),
        "in_fgets": ("read", "pipe", None),
        "in_recv": ("read", "socket", None),
        "in_flock": ("file_lock", ".*/locked", None),
        "in_fcntl": ("file_lock", ".*/locked", None),
        "in_printf": ("mutex", ".*stderr.*", None),
        "[blocked elsewhere]": ("unwrapped", "", None),
    }.items():
        wait = waits[caller]
        assert (wait["kind"], wait["holder"]) == (kind, holder), caller
        assert re.fullmatch(on, wait["target"] or ""), caller
        assert wait["blocked_s"] == pytest.approx(lasted[caller], abs=0.06 + queued_s), caller


@pytest.mark.parametrize("case, status", [
    ("stuck_at_exit", 0), ("stuck_until_killed", -signal.SIGKILL), ("stuck_in_child", 0)])
def test_deadlock_is_kept(sonde, compiler, case, status):
    sonde.record(compiler("waits/kinds.c"), case, status=status)
    waits = longest_by_caller(sonde)
    for caller, on, holder in [("left_first", "guard", "right_first"),
                               ("right_first", "mutex", "left_first"), ("in_read", "pipe", None)]:
        wait = waits[caller]
        assert (wait["target"], wait["holder"], wait["open_calls"]) == (on, holder, 1)
        assert wait["blocked_s"] > 0.15
    check_lives(sonde)


@pytest.mark.accuracy
def test_waiting_for_a_cpu_is_not_blocked_time(sonde, compiler):
    sonde.record(compiler("waits/kinds.c"), "crowded")
    workers = [thread for thread in check_lives(sonde) if thread["tid"] != thread["pid"]]
    assert len(workers) == 4
    for worker in workers:
        assert worker["user_wall_s"] + worker["kernel_wall_s"] == pytest.approx(0.06, abs=0.005)
        assert worker["blocked_s"] == pytest.approx(0.1, abs=0.015)
        assert worker["queued_s"] > 0.1


def test_cpu_time_in_a_call_is_not_blocked_time(sonde, compiler):
    sonde.record(compiler("waits/kinds.c"), "busy_reads")
    read = longest_by_caller(sonde)["busy_reads"]
    assert read["calls"] == 500 and read["blocked_s"] < 0.05 * read["wall_s"]


def test_short_calls_are_all_counted_in_few_rows(sonde, compiler):
    sonde.record(compiler("waits/kinds.c"), "short_writes")
    assert [moved(sonde, "write", name, key) for name in ("first", "second")
            for key in ("calls", "bytes")] == [100000, 300000, 1000, 5000]
    assert len(query(sonde, "select * from stored_waits")) < 12


@pytest.mark.parametrize("flags", [(), FORTIFIED, ("-O0",)], ids=["plain", "fortified", "O0"])
def test_stdio_bytes_are_those_of_the_file(sonde, compiler, flags):
    sonde.record(compiler("waits/kinds.c", *flags), "streams")
    size = (sonde.folder / "text").stat().st_size
    assert moved(sonde, "write", "text") == size
    assert moved(sonde, "read", "text") == 5 * size
    assert moved(sonde, "write", "text", "calls") < 1000


def writers(sonde, name):
    return {row["caller"] for row in rows_of(sonde, "io")
            if row["kind"] == "write" and row["path"] == str(sonde.folder / name)}


def test_fortran_has_its_bytes_and_callers(sonde, compiler):
    sonde.record(compiler("waits/records.f90", "-fno-optimize-sibling-calls"))
    assert moved(sonde, "write", "records") == (sonde.folder / "records").stat().st_size
    assert writers(sonde, "records") == {"write_records"}
    wait = longest_by_caller(sonde)["rest"]
    assert (wait["kind"], wait["line"]) == ("child", 23) and wait["wall_s"] >= 0.1


@pytest.mark.parametrize("driver, level", [("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O0")])
def test_cpp_holders_and_writers_are_the_programs_functions(sonde, compiler, driver, level):
    sonde.record(compiler("waits/guards.cpp", level, driver=driver))
    waits = longest_by_caller(sonde)
    cases = "direct", "guard", "unique", "tried", "recursive", "reader", "writer"
    assert [waits[f"want_{case}"]["holder"] for case in cases] == [
        f"hold_{case}" for case in cases]
    assert writers(sonde, "lines") == {"write_lines", "write_title"}
    assert [sum(row["bytes"] for row in rows_of(sonde, "io") if row["caller"] == caller)
            for caller in ("write_lines", "write_title")] == [5 * 20000, 6 * 2000]


def test_a_refused_condition_wait_takes_no_lock(sonde, compiler):
    sonde.record(compiler("waits/refused.c"), "refused_waits")
    assert {row["holder"] for row in rows_of(sonde, "waits") if row["kind"] == "mutex"} == {"take"}


def test_a_library_may_have_its_own_getline(sonde, compiler):
    library = compiler("waits/own_getline.c", "-DLIBRARY", "-shared", "-fPIC", name="libown.so")
    sonde.record(compiler("waits/own_getline.c", library))


def on_cpu(thread):
    return sum(thread[part] or 0 for part in ("user_wall_s", "kernel_wall_s", "spinning_s"))


@pytest.mark.accuracy
def test_waiting_in_mpi_is_spinning(sonde, mpi):
    sonde.record(*mpi.launcher(2), mpi.compile("mpi/imbalance.c"), "burn", 1, 0, 400)
    early, late = (max(sonde.view("threads", "--rank", rank)["rows"], key=on_cpu) for rank in "01")
    assert late["user_wall_s"] + late["kernel_wall_s"] == pytest.approx(0.4, abs=0.12)
    assert early["user_wall_s"] + early["kernel_wall_s"] < 0.12
    assert early["spinning_s"] + early["queued_s"] > 0.3


def test_files_past_the_limit_share_a_name(sonde, compiler):
    sonde.record(compiler("waits/kinds.c"), "many_files")
    writes = [row for row in rows_of(sonde, "io") if row["kind"] == "write"]
    assert sum(row["bytes"] for row in writes) == 6000
    assert "[others]" in {row["path"] for row in writes} and len(writes) < 4096


@pytest.mark.parametrize("flags", [(), ("--trace",)], ids=["plain", "traced"])
def test_single_waits_are_kept_only_when_traced(sonde, compiler, flags):
    sonde.record(compiler("waits/kinds.c"), "crowded", flags=flags)
    assert bool(query(sonde, "select * from stored_timeline")) == bool(flags)


@pytest.mark.parametrize("case, sanitizer", [
    ("odd_locks", None), ("bad_calls", None), ("contended", None), ("contended", "thread"),
    ("contended", "address"), ("cancelled", "address")])
def test_calls_behave_as_bare(sonde, compiler, case, sanitizer):
    program = compiler("waits/manners.c", *([f"-fsanitize={sanitizer}"] if sanitizer else []))
    bare, recorded = run([program, case]), sonde.record(program, case, flags=["-q"])
    assert (sorted(recorded.stdout), recorded.stderr) == (sorted(bare.stdout), bare.stderr)


def test_cancelled_waits_end_with_their_thread(sonde, compiler):
    sonde.record(compiler("waits/manners.c"), "cancelled")
    waits = longest_by_caller(sonde)
    for caller in ("await_condition", "await_line"):
        assert (waits[caller]["calls"], waits[caller]["open_calls"]) == (1, 0)
        assert waits[caller]["blocked_s"] > 0.03


@pytest.mark.accuracy
def test_handlers_may_write_interrupt_and_jump(sonde, compiler):
    assert sonde.record(compiler("waits/manners.c"), "signalled").stdout == "...."
    waits = longest_by_caller(sonde)
    for caller, seconds in [("read_on", 0.2), ("read_interrupted", 0.05), ("read_abandoned", 0.05)]:
        assert (waits[caller]["calls"], waits[caller]["open_calls"]) == (1, 0)
        assert waits[caller]["blocked_s"] == pytest.approx(seconds, abs=0.035)
    assert sum(row["calls"] for row in rows_of(sonde, "io") if row["kind"] == "write") == 5


def test_a_wait_stays_open_through_its_handlers_calls(sonde, compiler):
    sonde.record(compiler("waits/manners.c"), "stuck_signalled", status=-signal.SIGKILL)
    wait = longest_by_caller(sonde)["read_on"]
    assert (wait["calls"], wait["open_calls"]) == (1, 1) and wait["wall_s"] > 0.175


def test_vfork_child_leaves_its_parent_alone(sonde, compiler):
    sonde.record(compiler("waits/manners.c"), "vforked")
    assert moved(sonde, "write", "parent") == 2
    check_lives(sonde)


def test_old_condition_variables_are_timed(sonde, compiler):
    sonde.record(compiler("waits/manners.c"), "old_condition")
    assert longest_by_caller(sonde)["old_condition"]["call"] == "pthread_cond_wait"


def test_count_has_the_real_calls_and_repeats(sonde, compiler):
    def count():
        sonde("count", "-q", "-o", "run.sonde", "--", compiler("waits/kinds.c"), "short_writes")
        return {row["name"]: row["instructions"] for row in rows_of(sonde, "functions")
                if row["instructions"]}

    counts = count()
    assert counts["write"] % 101000 == 0
    assert {name: count()[name] for name in ("write", "short_writes")} == {
        name: counts[name] for name in ("write", "short_writes")}


@pytest.mark.accuracy
@pytest.mark.parametrize("driver", ["gcc", "clang"])
def test_an_active_wait_in_openmp_is_spinning(sonde, compiler, driver):
    sonde.record("env", "OMP_WAIT_POLICY=active", "GOMP_SPINCOUNT=infinite", "KMP_USE_YIELD=0",
                 compiler("waits/spinning.c", "-fopenmp", driver=driver))
    threads = [thread for thread in check_lives(sonde) if thread["tid"]]
    waiter, = (thread for thread in threads if thread["tid"] != thread["pid"])
    assert waiter["spinning_s"] > 0.8 * on_cpu(waiter) and waiter["blocked_s"] < 0.05
    assert sum(on_cpu(thread) - thread["spinning_s"] for thread in threads) == pytest.approx(
        0.3, abs=0.08)
