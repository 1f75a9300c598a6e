"""sonde record --trace and sonde export, judged by Perfetto's own trace processor."""

import signal
import sqlite3
from collections import Counter

import pytest
from harness import package_flags, run
from perfetto import Trace

TRACED = ["-q", "--trace"]
UNFINISHED = " (unfinished)"
MONOTONIC = 3  # among Perfetto's clocks


@pytest.fixture
def program(compiler):
    return compiler("trace/slices.c", package="sonde")


def load(sonde):
    sonde("export", "run.sonde", "--format", "perfetto", "-o", "run.pftrace")
    return Trace(sonde.folder / "run.pftrace")


def sondes_calls(sonde):
    calls = Counter()
    for row in sonde.view("regions")["rows"]:
        calls[row["name"]] += row["calls"]
    return calls


def slice_counts(trace, category):
    return dict(trace.query(f"select replace(name, '{UNFINISHED}', ''), count(*) from slice "
                            f"where category = '{category}' group by 1"))


def check_counts(sonde, trace):
    summary = sonde.view()["summary"]
    assert trace.problems() == {}
    assert trace.value("select count(*) from thread where tid > 0") == summary["threads"]
    assert trace.value("select count(*) from process where pid > 0") == summary["processes"]
    assert trace.value("select count(callsite_id) from perf_sample") == summary["samples"]
    assert trace.value("select count(distinct utid) from slice s join thread_track t on "
                       "t.id = track_id where category = 'thread'") == summary["threads"]


def test_8000_threads_nested_and_random_regions(sonde, program):
    sonde.record("sh", "-c", '"$0" threads 8000; "$0" pairs 5000; "$0" random 4000', program,
                 flags=TRACED)
    with load(sonde) as trace:
        check_counts(sonde, trace)
        counts = slice_counts(trace, "region")
        assert counts == sondes_calls(sonde)
        assert (counts["task"], counts["step"], counts["inner"]) == (8000, 5000, 10000)
        assert {name for name, in trace.query(
            "select t.name from slice s join thread_track k on k.id = s.track_id "
            "join thread t using (utid) where s.name = 'task'")} == {
                f"worker-{i}" for i in range(8000)}
        assert set(trace.query(
            "select s.name, p.name from slice s left join slice p on p.id = s.parent_id "
            "where s.name in ('step', 'inner')")) == {("step", None), ("inner", "step")}
        # Crossed slices on one track would swap their ends, and so their times.
        totals = Counter()
        for row in sonde.view("regions")["rows"]:
            totals[row["name"]] += row["total_wall_s"]
        for name, total_ns in trace.query("select name, sum(dur) from slice where category = "
                                          "'region' and length(name) = 1 group by 1"):
            open_ns = trace.value("select total(dur) from slice "
                                  f"where name = '{name}{UNFINISHED}'")
            assert (total_ns + open_ns) / 1e9 == pytest.approx(totals[name], rel=0.01, abs=3e-6)


def test_a_killed_program_with_awkward_regions(sonde, program):
    sonde.record(program, "awkward", flags=TRACED, status=-signal.SIGKILL)
    with load(sonde) as trace:
        check_counts(sonde, trace)
        rows = {name: rest for name, *rest in trace.query(
            "select s.name, p.name, extract_arg(s.arg_set_id, 'debug.unfinished'), "
            "extract_arg(s.arg_set_id, 'debug.crossed') from slice s "
            "left join slice p on p.id = s.parent_id where s.category = 'region'")}
        assert rows == {
            "first": [None, None, None], "second": [None, None, 1],
            'café\\n"': [None, None, None], "step": [None, None, None],
            "inner": ["step", None, None], "thread's own" + UNFINISHED: [None, 1, None],
            "around" + UNFINISHED: [None, 1, None],
            "last" + UNFINISHED: ["around" + UNFINISHED, 1, None]}
        assert trace.value("select dur from slice where name = 'second'") >= 30e6
        assert trace.value("select max(dur) from slice where category = 'wait' and "
                           "name like '%sleep%'") >= 30e6
        inside, burning = trace.query(
            "select total(m.ts between s.ts and s.ts + s.dur), count(*) from perf_sample m "
            "join stack_profile_callsite c on c.id = m.callsite_id "
            "join stack_profile_frame f on f.id = c.frame_id, slice s "
            "where f.name = 'burn_here' and s.name like 'last%'")[0]
        assert inside == burning > 5
        peaks = dict(trace.query("select name, max(value) from counter c join "
                                 "process_counter_track t on t.id = c.track_id group by 1"))
        assert 64 << 20 < peaks["Resident memory"] < 80 << 20
        assert 0.02 < peaks["CPUs busy"] < 1.5


def test_every_message_has_its_arrow(sonde, mpi):
    program = mpi.compile("trace/messages.c", *package_flags("sonde"))
    mpi.run(2, sonde.path, "record", *TRACED, "-o", "run.sonde", program, cwd=sonde.folder)
    with load(sonde) as trace:
        check_counts(sonde, trace)
        calls = Counter()
        for row in sonde.view("mpi")["rows"]:
            calls[row["call"]] += row["calls"]
        assert slice_counts(trace, "mpi") == calls
        arrows = trace.query(
            "select a.name, b.name, s.track_id != r.track_id and s.ts < r.ts + r.dur from flow "
            "join slice s on s.id = slice_out join slice a on a.id = s.parent_id "
            "join slice r on r.id = slice_in join slice b on b.id = r.parent_id")
        assert len(arrows) == 18
        assert [(sent, sent, 1) for sent, *_ in arrows] == arrows


def test_totals_stay_right_at_the_cap(sonde, program):
    done = sonde.record(program, "pairs", 100000, flags=["--trace", "--max-raw", "1M"])
    assert "timeline lacks" in done.stderr
    assert sondes_calls(sonde) == {"step": 100000, "inner": 200000}
    dropped = sonde.view()["summary"]["dropped"]
    assert "no_space" not in dropped
    said = sonde("export", "run.sonde", "-o", "run.pftrace").stderr
    assert f"lacks {dropped['trace_events']} event" in said
    with Trace(sonde.folder / "run.pftrace") as trace:
        check_counts(sonde, trace)
        assert sum(slice_counts(trace, "region").values()) + dropped["trace_events"] == 300000
        assert "Trace full: later events are lost" in slice_counts(trace, "note")


def test_an_untraced_result_has_threads_and_samples(sonde, program):
    sonde.record(program, "awkward", flags=["-q"], status=-signal.SIGKILL)
    assert "without --trace" in sonde("export", "--format", "perfetto").stderr
    with Trace(sonde.folder / "run.pftrace") as trace:
        check_counts(sonde, trace)
        assert slice_counts(trace, "region") == {}
        assert any("without --trace" in note for note in slice_counts(trace, "note"))
        build_id = trace.value("select distinct build_id from stack_profile_mapping "
                               f"where name = '{program}'")
        assert f"Build ID: {build_id}\n" in run(["readelf", "-n", program]).stdout


def test_the_trace_names_its_clock(sonde, program):
    sonde.record(program, "pairs", 1, flags=TRACED)
    with sqlite3.connect(sonde.folder / "run.sonde") as database:
        (monotonic, real), = database.execute("select start_clock_ns, start_unix_ns "
                                              "from stored_run")
    with load(sonde) as trace:
        assert trace.value("select int_value from metadata "
                           "where name = 'trace_time_clock_id'") == MONOTONIC
        assert trace.value(f"select to_realtime({monotonic})") == real
        assert 0 < trace.value("select ts from slice where name = 'step'") - monotonic < 60e9


def test_every_long_wait_is_on_its_threads_track(sonde, program):
    sonde.record(program, "naps", 300, flags=TRACED)
    with load(sonde) as trace:
        check_counts(sonde, trace)
        assert trace.query(
            "select t.name, count(*), min(dur) >= 1e6 from slice s join thread_track t on "
            "t.id = track_id where s.name like '%sleep%' group by utid") == [("waits", 300, 1)] * 2


def test_a_failed_export_leaves_the_old_file(sonde, program):
    sonde.record(program, "pairs", 20000, flags=TRACED)
    old = sonde.folder / "old.pftrace"
    sonde("export", "run.sonde", "-o", old)
    precious = old.read_bytes()
    limited = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh"]
    assert "too large" in sonde("export", "run.sonde", "-o", old, prefix=limited, status=1).stderr
    (sonde.folder / "link").symlink_to("run.sonde")
    for output, why in ("run.sonde", "name of a result"), ("link", "being exported"):
        assert why in sonde("export", "run.sonde", "--format", "perfetto", "-o", output,
                            status=1).stderr
    assert "perfetto" in sonde("export", "run.sonde", "--format", "xml", status=2).stderr
    with sqlite3.connect(sonde.folder / "run.sonde") as database:
        database.execute("update stored_timeline set origin_ns = 5")
    assert "damaged" in sonde("export", "run.sonde", "-o", old, status=1).stderr
    assert sondes_calls(sonde)["step"] == 20000  # a report never reads the timeline
    assert old.read_bytes() == precious
    assert {file.name for file in sonde.folder.iterdir()} == {"old.pftrace", "run.sonde", "link"}
