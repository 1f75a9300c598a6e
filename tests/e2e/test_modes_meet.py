"""Known answers where two of sonde's modes meet. test_stress.py tries all of them at random."""

import os

import pytest

from perfetto import Trace

ALL = ["-F", "5000", "--heap", "--trace", "-e", "page-faults"]


@pytest.fixture
def program(compiler):
    """With -fexceptions it loads the unwinder, for which an exact count may start a thread."""
    return compiler("stress/meetings.c", "-fexceptions", package="sonde")


def total(sonde, view, key, **wanted):
    return sum(row[key] for row in sonde.view(view)["rows"] if wanted.items() <= row.items())


def test_a_trace_takes_no_descriptor_from_other_threads(sonde, program):
    sonde.record(program, "lowest_descriptor", flags=["--trace", "--trigger", "timer"], input="")


def test_a_trace_has_the_memory_between_start_and_end(sonde, program):
    sonde.record(program, "passing_memory", flags=["--trace", "-e", "read-bytes"])
    assert total(sonde, "counters", "value", event="read-bytes") == 0
    sonde("export", "run.sonde", "-o", "run.pftrace")
    with Trace(sonde.folder / "run.pftrace") as trace:
        values = [value for value, in trace.query(
            "select value from counter c join process_counter_track t on t.id = c.track_id "
            "where name = 'Resident memory' order by ts")]
    assert max(values[0], values[-1]) < 16 << 20 and 64 << 20 < max(values) < 80 << 20


@pytest.mark.parametrize("exact", [[], ["-e", "flops"]], ids=["native", "exact"])
def test_fork_cancellation_and_exit(sonde, program, exact):
    sonde.record(program, "fork_cancel_exit", flags=[*ALL, *exact])
    summary = sonde.view()["summary"]
    assert summary["processes"] == 21 and 41 <= summary["threads"] <= 43
    assert total(sonde, "heap", "leaked_bytes", name="in_child") == 20 * 77
    assert total(sonde, "regions", "calls", name="child") == 20
    assert total(sonde, "waits", "calls", caller="in_child") == 20


@pytest.mark.parametrize("threads", [20, 2000])
def test_totals_at_the_cap_are_right_or_marked(sonde, program, threads):
    sonde.record(program, "late_threads", flags=[*ALL, "--max-raw", "1M"],
                 env={**os.environ, "LATE_THREADS": str(threads)})
    view = sonde.view("counters")
    is_lacking = threads > 20
    assert "no_space" in view["summary"]["dropped"]
    assert ("totals" in view["summary"]["dropped"]) == view["rows"][0]["incomplete"] == is_lacking
    assert (total(sonde, "regions", "calls", name="late") < threads) == is_lacking
    assert total(sonde, "heap", "allocations") >= 1 << 14


def test_thousands_of_threads_at_one_allocation(sonde, compiler):
    sonde.record(compiler("stress/crowd.c"), flags=["--heap"])
    assert total(sonde, "heap", "allocations", name="jostle") == 600000
