"""Calls and OpenMP regions that are timed by sample: exact counts, and times within their error."""

import math
import os
import signal

import pytest

from profiles import Profile

# No chosen call stands for more than this, nor does one into which a tick fell.
GRAIN_S = 0.016


def error_of(seconds):
    """Four standard deviations of an estimate that is a sum of such grains."""
    return 4 * math.sqrt(GRAIN_S * seconds)


def total(rows, key, **wanted):
    return sum(row[key] for row in rows if all(row[name] == wanted[name] for name in wanted))


@pytest.fixture(scope="module")
def hot(compiler):
    return compiler("waits/hot.c")


@pytest.fixture(params=["gcc", "clang"], scope="module")
def hot_openmp(request, compiler):
    return compiler("openmp/hot.c", "-fopenmp", driver=request.param)


def test_rare_long_calls_are_neither_lost_nor_multiplied(sonde, hot):
    long_s, rest_s = map(float, sonde.record(hot, "rare_long").stdout.split())
    view = sonde.view("io")
    read, = (row for row in view["rows"] if row["caller"] == "get_byte")
    assert (read["calls"], read["bytes"], read["is_estimate"]) == (300000, 300000, True)
    assert long_s - 0.001 <= read["wall_s"] <= long_s + rest_s + error_of(rest_s)
    assert 0.25 < read["blocked_s"] < long_s + 0.01
    assert [view["sources"][key] for key in ("calls", "bytes", "wall_s", "blocked_s")] == [
        "exact", "exact", "estimate", "estimate"]


def test_few_calls_are_all_timed(sonde):
    sonde.record("head", "-c", "100000", "/dev/zero")
    view = sonde.view("io")
    assert view["sources"]["wall_s"] == "timed"
    assert view["rows"] and not any(row["is_estimate"] for row in view["rows"])


def test_a_period_in_the_calls_does_not_bias_their_time(sonde, hot):
    loop_s = float(sonde.record(hot, "periodic").stdout)
    read, = (row for row in sonde.view("io")["rows"] if row["calls"] == 600000)
    # A wait for a CPU may lie in a call or between two.
    running_s = loop_s - Profile(sonde).summary["queued_s"]
    # About 600 of the large reads are chosen, so four deviations are a sixth. The loop itself and
    # the wrapper take under a twelfth.
    assert read["is_estimate"] and 0.75 * running_s < read["wall_s"] < loop_s + error_of(loop_s)


def test_a_hot_call_that_never_returns_has_its_stack(sonde, hot):
    sonde.record(hot, "stuck", status=-signal.SIGKILL)
    stuck, = sonde.view("io", "--function", "stuck_caller")["rows"]
    usual, = sonde.view("io", "--function", "usual_caller")["rows"]
    assert (stuck["calls"], stuck["open_calls"], usual["calls"], usual["open_calls"]) == (
        1, 1, 300000, 0)
    assert stuck["blocked_s"] > 0.05


def test_many_short_sleeps_stay_with_their_calls(sonde, hot):
    sonde.record(hot, "ping_pong")
    rows = sonde.view("waits")["rows"]
    assert (total(rows, "calls", caller="get_byte"), total(rows, "calls", caller="answer",
                                                           kind="read")) == (20000, 20001)
    elsewhere_s = total(rows, "blocked_s", kind="write") + total(rows, "blocked_s",
                                                                 kind="unwrapped")
    assert elsewhere_s < 0.1 * total(rows, "wall_s", kind="read")


def test_calls_of_signal_handlers_are_counted(sonde, hot):
    sonde.record(hot, "interrupted")
    rows = sonde.view("io")["rows"]
    handled = (sonde.folder / "signals").stat().st_size
    assert [total(rows, key, kind="write", path=str(sonde.folder / name))
            for name in ("loop", "signals") for key in ("calls", "bytes")] == [
                300000, 600000, handled, handled]


def test_a_long_wait_in_a_flood_of_processes_has_its_stack(sonde, hot):
    sonde.record(hot, "flood")
    assert total(sonde.view("io")["rows"], "calls", caller="get_byte") == 300
    assert total(sonde.view("io", "--function", "stuck_caller")["rows"], "calls") == 1


def test_rare_long_regions_are_neither_lost_nor_multiplied(sonde, hot_openmp):
    long_s, rest_s = map(float, sonde.record(hot_openmp, "rare_long").stdout.split())
    view = sonde.view("openmp")
    row, = view["rows"]
    assert (row["instances"], row["mean_threads"], row["is_estimate"]) == (200000, 1, True)
    assert (view["sources"]["instances"], view["sources"]["wall_s"]) == ("exact", "estimate")
    for key in "wall_s", "work_s":
        assert long_s - 0.001 <= row[key] <= long_s + rest_s + error_of(rest_s)


@pytest.mark.alone
def test_a_late_thread_shows_among_tiny_regions_and_barriers(sonde, hot_openmp):
    sonde.record(hot_openmp, "tiny")
    rows = sorted(sonde.view("openmp")["rows"], key=lambda row: row["line"])
    assert [(row["instances"], row["mean_threads"]) for row in rows] == [(10000, 2), (1, 2)]
    for row in rows:
        # Threads that queue for a CPU meet seldom enough for each meeting to be timed.
        assert row["is_estimate"] or row["wall_s"] > 0.1 + 10000 * 10e-6
        assert row["work_s"] >= 0.1 and row["barrier_s"] >= 0.095
        assert 0.045 <= row["imbalance_s"] <= row["barrier_s"] / 2


def test_waits_for_openmps_locks_have_their_callers_and_holders(sonde, hot_openmp):
    sonde.record(hot_openmp, "locks", env={**os.environ, "OMP_WAIT_POLICY": "passive"})
    rows = {row["caller"]: row for row in sonde.view("waits")["rows"]
            if row["call"].startswith("omp")}
    assert "try_lock" not in rows
    for name, call in ("critical", "omp critical"), ("lock", "omp_set_lock"):
        row = rows[f"want_{name}"]
        assert (row["kind"], row["call"], row["holder"], row["calls"], row["open_calls"]) == (
            "openmp", call, f"hold_{name}", 1, 0)
        assert row["wall_s"] > 0.05
