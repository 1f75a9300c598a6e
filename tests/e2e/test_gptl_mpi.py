"""GPTL's summary, barrier and MPI timers, and the examples that use them, under each MPI."""

import random
import re
import sqlite3
import statistics
from contextlib import closing

import pytest

from gptl_report import summary_of, threads_of
from harness import BUILD, PROGRAMS, run

ABORT_ON_ERROR, DOPR_MEMUSAGE, ONLYPRINT_RANK0 = 3, 27, 52


def step(verb, name="-", thread=0, number=0):
    return f"{verb} {name} {thread} {number}\n"


INITIALIZE = step("initialize")


@pytest.fixture
def obey(mpi, tmp_path):
    """Runs one script on each rank; returns the finished job."""
    program = mpi.compile("gptl_mpi/script.c", "-fopenmp", "-Werror=implicit-function-declaration",
                          package=f"sonde-gptl-{mpi.name}")

    def start(*scripts, status=0):
        for rank, script in enumerate(scripts):
            (tmp_path / f"script.{rank}").write_text("".join(script))
        return mpi.run(len(scripts), "env", "OMP_WAIT_POLICY=passive", program, cwd=tmp_path,
                       timeout=60, status=status)
    return start


def results(folder, rank):
    return [int(word) for word in (folder / f"results.{rank}").read_text().split()]


def summary(folder, name="timing.summary"):
    return summary_of((folder / name).read_text())


def naive_summary(calls_by_rank):
    """From a table of every rank's (name, thread, seconds)."""
    rows = {}
    for name in {name for calls in calls_by_rank for name, _, _ in calls}:
        times = {}
        for rank, calls in enumerate(calls_by_rank):
            for _, thread, seconds in (call for call in calls if call[0] == name):
                times.setdefault((rank, thread), []).append(seconds)
        totals = [(sum(seconds), *place) for place, seconds in times.items()]
        slowest = [max(total[0] for total in totals if total[1] == rank)
                   for rank in {rank for rank, _ in times}]
        rows[name] = {"ncalls": sum(map(len, times.values())), "nranks": len(slowest),
                      "mean_time": statistics.mean(slowest),
                      "std_dev": statistics.stdev(slowest) if slowest[1:] else 0,
                      "wallmax": max(totals), "wallmin": min(totals)}
    return rows


def test_summary_matches_a_naive_model(obey, tmp_path):
    chance = random.Random(6)
    calls = [[(f"t{chance.randrange(80)}".ljust(chance.choice([1, 1, 1, 63]), "x"),
               chance.randrange(3), chance.uniform(0, 9)) for _ in range(count)]
             for count in (0, 150, 3, 200, 0, 90, 120)]
    obey(*([INITIALIZE, *(step("call", *call) for call in own), step("summary", "all"),
            step("split", thread=rank % 2), step("summary", f"half{rank % 2}")]
           for rank, own in enumerate(calls)))
    for file, members in [("all", calls), ("half0", calls[::-2]), ("half1", calls[-2::-2])]:
        assert f"Total ranks in communicator={len(members)}\n" in (tmp_path / file).read_text()
        rows, expected = summary(tmp_path, file), naive_summary(members)
        assert file == "all" or rows.pop("MPI_Comm_split")["ncalls"] == len(members)
        assert list(rows) == list(dict.fromkeys(
            name for own in members for name, _, _ in sorted(own, key=lambda call: call[1])))
        for name, row in rows.items():
            assert row == {key: pytest.approx(value, abs=0.002)
                           for key, value in expected[name].items()}, name


def test_layout_running_timers_and_a_pending_receive(obey, tmp_path):
    obey([INITIALIZE, step("call", "a", 0, 1), step("call", "open", 0, 1), step("receiving")],
         [INITIALIZE, step("call", "a", 0, 3), step("start", "open"), step("receiving")])
    assert results(tmp_path, 0) == results(tmp_path, 1) == [0] * 4
    assert """
name        ncalls nranks mean_time   std_dev   wallmax (rank  )   wallmin (rank  )
a                2      2     2.000     1.414     3.000 (     1)     1.000 (     0)
open      NOT PRINTED: a call has not ended on rank 1
""" in (tmp_path / "timing.summary").read_text()


def test_ranks_may_count_different_events(obey, tmp_path):
    def script(events, pages):
        return [*(step("event", event) for event in events), INITIALIZE, step("start", "touch"),
                step("touch", number=pages), step("stop", "touch"), step("summary", "out")]

    obey(script(["page-faults"], 1000), script(["task-clock", "page-faults"], 3000))
    row = summary(tmp_path, "out")["touch"]
    assert row["page-faultsmax"] == (pytest.approx(3000, abs=50), 1)
    assert row["page-faultsmin"] == (pytest.approx(1000, abs=50), 0)
    assert row["task-clockmax"] == row["task-clockmin"] and row["task-clockmax"][1] == 1


def test_an_error_on_one_rank_holds_up_no_other(obey, tmp_path):
    def script(begin, name, path, colour):
        return [begin, step("barrier", name), step("summary", "out"), step("summary", path),
                step("split", thread=colour), step("summary", "rest")]

    done = obey(script(INITIALIZE, "meet", "NULL", 0), script(INITIALIZE, "x" * 64, "NULL", -1),
                script(step("touch", number=1), "meet", "-", 0), script(INITIALIZE, "meet", "-", 0))
    assert [results(tmp_path, rank) for rank in range(4)] == [
        [0, 0, 0, -1, 0, 0], [0, -1, 0, 0, 0, -1], [0, -1, -1, -1, 0, -1], [0] * 6]
    for cause in ("the limit is 63", "GPTLinitialize has not been called", "communicator is null"):
        assert cause in done.stderr
    assert "left out after an error: 1. The first is rank 2." in (tmp_path / "out").read_text()
    assert summary(tmp_path, "out")["meet"]["nranks"] == 2


def test_summary_is_written_before_an_error_ends_the_job(obey, tmp_path):
    done = obey([INITIALIZE, step("call", "a"), step("summary", "out")],
                [step("option", "-", ABORT_ON_ERROR, 1), step("summary", "out")], status=None)
    assert done.returncode != 0 and list(summary(tmp_path, "out")) == ["a"]


def test_warnings_from_rank_0_only_and_a_memory_log_for_each(obey, tmp_path):
    (tmp_path / "procsiz.000001").write_text("an earlier run\n")
    done = obey(*([step("option", "-", ONLYPRINT_RANK0, 1), step("option", "-", DOPR_MEMUSAGE, 1),
                   INITIALIZE, step("start", f"outer{rank}"), step("start", "inner"),
                   step("touch", number=4000), step("stop", f"outer{rank}")] for rank in range(2)))
    assert re.findall(r'GPTL warning: GPTLstop: "inner" .* "(\w+)"', done.stderr) == ["outer0"]
    assert "RSS" not in done.stderr
    for rank in range(2):
        log = (tmp_path / f"procsiz.{rank:06}").read_text()
        assert log.startswith(f"Begin outer{rank} RSS grew to") and f"End outer{rank} RSS" in log


def test_plain_lgptl_serves_either_mpi_and_refuses_calls_outside_it(mpi, sonde):
    script = f'eval "$("$0" env)"; mpicc.{mpi.name} "$1" -lgptl; shift; "$@" ./a.out'
    done = run(["sh", "-ec", script, sonde.path, PROGRAMS / "gptl_mpi/outside.c",
                *mpi.launcher(1)], cwd=sonde.folder)
    assert done.stderr.count("must come between MPI_Init and MPI_Finalize") == 2
    assert summary(sonde.folder) == {}


@pytest.mark.parametrize("source", ["traffic.c", "traffic.f90"])
@pytest.mark.parametrize("is_recorded", [False, True])
def test_mpi_timers(mpi, sonde, source, is_recorded):
    program = mpi.compile(f"gptl_mpi/{source}", package=f"sonde-gptl-{mpi.name}")
    recorder = [sonde.path, "record", "-o", "run.sonde", "--"] if is_recorded else []
    run([*recorder, *mpi.launcher(2), program], cwd=sonde.folder, timeout=60)
    for rank, (transfer, broadcasts) in enumerate([("MPI_Send", 4), ("MPI_Recv", 3)]):
        rows = threads_of((sonde.folder / f"timing.{rank:06}").read_text())[0]
        assert [(row.name, row.cells["Called"], row.cells["AVG_MPI_BYTES"]) for row in rows] == [
            ("total", 1, 0), (transfer, 2, 800), ("MPI_Irecv", 1, 0), ("MPI_Ssend", 1, 28),
            ("MPI_Wait", 1, 28), ("sync_Bcast", broadcasts, 0),
            ("MPI_Bcast", broadcasts, 80), ("sync_Allreduce", 2, 0), ("MPI_Allreduce", 2, 40),
            ("meet", 1, 0)]
    rows = summary(sonde.folder, "summary")
    assert rows["sync_Bcast"]["wallmax"][1] == 1
    assert rows["sync_Bcast"]["wallmax"][0] > max(0.2, rows["MPI_Bcast"]["wallmax"][0])
    if is_recorded:
        # The barriers are the program's two and GPTLbarrier; the summary leaves no trace.
        with closing(sqlite3.connect(sonde.folder / "run.sonde")) as result:
            calls = result.execute("SELECT name, sum(calls) FROM stored_mpi_calls GROUP BY name")
            assert dict(calls) == {
                "MPI_Init": 2, "MPI_Finalize": 2, "MPI_Send": 2, "MPI_Recv": 2, "MPI_Irecv": 2,
                "MPI_Ssend": 2, "MPI_Wait": 2, "MPI_Bcast": 8, "MPI_Allreduce": 4, "MPI_Barrier": 6}


def test_program_that_uses_only_wrapped_calls_still_loads_its_mpi(mpi, tmp_path):
    mpi.run(1, mpi.compile("gptl_mpi/outside.c", package=f"sonde-gptl-{mpi.name}"), cwd=tmp_path)
    assert summary(tmp_path) == {}


def test_recording_adds_no_timers_to_a_program_without_the_wrappers(mpi, sonde):
    program = mpi.compile("gptl_mpi/traffic.c", package="sonde-gptl")
    sonde.record(*mpi.launcher(2), program)
    assert list(summary(sonde.folder, "summary")) == ["total", "meet"]


def test_hybrid_summary(mpi, tmp_path):
    mpi.run(2, "env", "OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=passive",
            BUILD / f"examples/hybrid-summary-{mpi.name}", "-p", "PAPI_TOT_CYC", "-u", 200000,
            cwd=tmp_path)
    rows = summary(tmp_path)
    assert list(rows) == ["total", "sub", "sleep", "work", "add", "madd", "div"]
    assert rows == summary(tmp_path, "timing.summary.duplicate")
    assert rows["sleep"]["wallmax"][0] >= 0.399 and rows["sleep"]["wallmax"][1:] == (1, 1)
    assert rows["sleep"]["wallmin"][1] == 0 and rows["sleep"]["ncalls"] == 4
    assert rows["work"]["TOT_CYCmax"][1] == 1 and rows["work"]["TOT_CYCmin"][1] == 0
    assert len(threads_of((tmp_path / "timing.000001").read_text())) == 2


def solve(mpi, folder, *flags):
    done = mpi.run(2, BUILD / f"examples/distributed-solver-{mpi.name}", *flags, cwd=folder)
    iterations, error = re.match(r"(\d+) iterations, greatest error (\S+)", done.stdout).groups()
    rows = summary(folder)
    assert float(error) < 1e-6 and rows["aprod"]["ncalls"] == 4 * (int(iterations) + 1)
    return rows


def test_distributed_solver_names_the_slow_rank_by_its_timers(mpi, tmp_path):
    rows = solve(mpi, tmp_path, "-s", 1)
    assert rows["aprod1_spmv"]["wallmax"][1] == rows["aprod2_spmvT"]["wallmax"][1] == 1


@pytest.mark.accuracy
def test_distributed_solver_names_the_slow_rank_by_its_waits(mpi, tmp_path):
    # On busy cores a rank also waits for the other to be scheduled; more rows outweigh that.
    for size in (1_000_000, 4_000_000, 16_000_000):
        wait = solve(mpi, tmp_path, "-s", 0, "-b", "-n", size)["wait_spmv"]
        if wait["wallmin"][1] == 0 and wait["wallmin"][0] < 0.6 * wait["wallmax"][0]:
            return
    pytest.fail(f"rank 1 should wait for rank 0: {wait}")
